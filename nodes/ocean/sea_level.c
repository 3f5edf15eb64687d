/* Reading a mask in the plane y = 0, so that the sea stays a height field. */
#include "brine_kernel.h"

enum {
    INPUT,
    OFFSET
};

BRINE_PLAIN_KERNEL(warp_sea_level) {
    BRINE_EACH_VECTOR (i, call->count) {
        for (int axis = 0; axis < 3; axis += 2)
            vstore_double(call->warped->position[axis] + i,
                          vdouble_add(vload_double(call->frame->position[axis] + i),
                                      vwiden(vload(call->inputs[OFFSET]->value[axis] + i))));
        vstore_double(call->warped->position[1] + i, vdouble_splat(0));
        vstore(call->warped->width + i, vload(call->frame->width + i));
    }
}

static void warp_region(const brine_bound *bound, brine_region *warped) {
    *warped = *bound->region;
    for (int axis = 0; axis < 3; axis += 2) {
        warped->box.low[axis] += bound->inputs[OFFSET]->value[axis].low;
        warped->box.high[axis] += bound->inputs[OFFSET]->value[axis].high;
    }
    warped->box.low[1] = warped->box.high[1] = 0;
}

BRINE_KERNEL(evaluate_sea_level) {
    BRINE_EACH_VECTOR (i, call->count) {
        vdual value = vdual_load(call->inputs[INPUT], 0, i, gradient);
        value.gradient.y = vsplat(0);
        vdual_store(call->result, 0, i, value, gradient);
    }
}

static void range(brine_bound *bound) {
    *bound->result = *bound->inputs[INPUT];
    if (!bound->node->inputs[OFFSET]->uniform)
        bound->result->lipschitz = INFINITY;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->numeric_gradient = !node->inputs[OFFSET]->uniform;
    return true;
}

static const brine_input inputs[] = {
    {"input", BRINE_FLOAT, "A mask.", BRINE_WARPED},
    {"offset", BRINE_VEC3, "Metres, added to the position first.", BRINE_DEFAULTED},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(sea_level) = {
    .name = "sea_level",
    .doc = "A field's value straight above or below the sample, at y = 0.",
    .example =
        "b.ocean { min_wavelength = 2, mask = 1 - b.sphere { radius = 4 }:mask { feather = 4 "
        "} }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_FLOAT},
    .inputs = inputs,
    .infer = infer,
    .warp_region = warp_region,
    .range = range,
    .warp = warp_sea_level,
    .evaluate = evaluate_sea_level,
};
