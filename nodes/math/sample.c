/* The sample's own position, time and filter width, as fields. */
#include "brine_kernel.h"

BRINE_KERNEL(evaluate_position) {
    for (int c = 0; c < 3; c++) {
        vvec3 axis = vvec3_splat((const double[]){c == 0, c == 1, c == 2});
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, c, i,
                        (vdual){vnarrow(vload_double(call->frame->position[c] + i)), axis},
                        gradient);
    }
}

static void range_position(brine_bound *bound) {
    const brine_box *box = &bound->region->box;
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = (brine_interval){(float)box->low[c], (float)box->high[c]};
    bound->result->lipschitz = 1;
}

BRINE_ONCE brine_node_type BRINE_TYPE(position) = {
    .name = "position",
    .doc = "Where the sample is, in metres, rounded to single precision.",
    .example = "b.position()",
    .traits = {BRINE_VEC3},
    .range = range_position,
    .evaluate = evaluate_position,
};

static const void *prepare_time(const brine_setup *setup, brine_error *error) {
    brine_setup *copy = brine_setup_allocate(setup, sizeof *copy, error);
    if (copy)
        *copy = *setup;
    return copy;
}

BRINE_KERNEL(evaluate_time) {
    vdouble time = vdouble_splat(((const brine_setup *)call->state)->time);
    BRINE_EACH_VECTOR (i, call->count) {
        vfloat value = vnarrow(vdouble_add(time, vwiden(vtime_offset(call->frame, i))));
        vdual_store(call->result, 0, i, vdual_constant(value), gradient);
    }
}

static void range_time(brine_bound *bound) {
    const brine_setup *setup = bound->state;
    bound->result->value[0] = (brine_interval){(float)(setup->time + (float)setup->shutter.low),
                                               (float)(setup->time + (float)setup->shutter.high)};
    bound->result->lipschitz = 0;
}

BRINE_ONCE brine_node_type BRINE_TYPE(time) = {
    .name = "time",
    .doc = "The sample's time, in seconds, rounded to single precision.",
    .example = "b.time()",
    .traits = {BRINE_FLOAT, .animated = true},
    .prepare = prepare_time,
    .range = range_time,
    .evaluate = evaluate_time,
};

BRINE_KERNEL(evaluate_offset) {
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i, vdual_constant(vtime_offset(call->frame, i)), gradient);
}

static void range_offset(brine_bound *bound) {
    const brine_setup *setup = bound->state;
    bound->result->value[0] =
        (brine_interval){(float)setup->shutter.low, (float)setup->shutter.high};
    bound->result->lipschitz = 0;
}

BRINE_ONCE brine_node_type BRINE_TYPE(time_offset) = {
    .name = "time_offset",
    .doc = "The sample's time within the shutter, in seconds.",
    .example = "b.sphere {}:with_channel('velocity', { 1, 0, 0 }):voxelize { voxel = 0.1 }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_FLOAT},
    .prepare = prepare_time,
    .range = range_offset,
    .evaluate = evaluate_offset,
};

BRINE_KERNEL(evaluate_width) {
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i, vdual_constant(vload(call->frame->width + i)), gradient);
}

static void range_width(brine_bound *bound) {
    brine_interval width = bound->region->width;
    bound->result->value[0] = (brine_interval){(float)width.low, (float)width.high};
    bound->result->lipschitz = 0;
}

BRINE_ONCE brine_node_type BRINE_TYPE(width) = {
    .name = "width",
    .doc = "The sample's filter width, in metres.",
    .example = "b.width()",
    .traits = {BRINE_FLOAT, .filtered = true},
    .range = range_width,
    .evaluate = evaluate_width,
};
