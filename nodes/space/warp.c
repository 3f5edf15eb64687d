/* Sampling a field at the position plus an offset. */
#include "brine_kernel.h"

enum { INPUT, OFFSET };

#define RATE_STEP 1e-3 /* seconds: half the span over which an offset's rate of change is measured */

static bool stretches_width(const brine_node *node) {
    return node->traits.gradient_inputs != 0;
}

/* The rows of the identity plus the offset's gradient. */
BRINE_INLINE void jacobian_at(const brine_lanes *offset, size_t i, vvec3 rows[3]) {
    for (int c = 0; c < 3; c++)
        rows[c] = vvec3_add(vvec3_load(offset->gradient[c], i),
                            vvec3_splat((const double[]){c == 0, c == 1, c == 2}));
}

/* How much the axis that is stretched most is stretched. */
BRINE_INLINE vfloat stretch_at(const brine_lanes *offset, size_t i) {
    vvec3 rows[3];
    jacobian_at(offset, i, rows);
    return vsqrt(vmax(vdot(rows[0], rows[0]), vmax(vdot(rows[1], rows[1]), vdot(rows[2], rows[2]))));
}

static void warp(const brine_call *call) {
    const brine_lanes *offset = call->inputs[OFFSET];
    BRINE_EACH_VECTOR (i, call->count) {
        for (int c = 0; c < 3; c++)
            vstore_double(call->warped->position[c] + i,
                          vdouble_add(vload_double(call->frame->position[c] + i),
                                      vwiden(vload(offset->value[c] + i))));
        vfloat width = vload(call->frame->width + i);
        vstore(call->warped->width + i, stretches_width(call->node) ? width * stretch_at(offset, i) : width);
    }
}

static void warp_region(const brine_bound *bound, brine_region *warped) {
    const brine_range *offset = bound->inputs[OFFSET];
    *warped = *bound->region;
    for (int c = 0; c < 3; c++) {
        warped->box.low[c] += offset->value[c].low;
        warped->box.high[c] += offset->value[c].high;
    }
    if (stretches_width(bound->node)) {
        double change = offset->lipschitz * 1.01 + 1e-3;
        warped->width.low *= brine_max(1 - change, 0);
        warped->width.high = brine_times(warped->width.high, 1 + change);
    }
}

BRINE_KERNEL(evaluate) {
    for (int c = 0; c < brine_components(call->node); c++) {
        BRINE_EACH_VECTOR (i, call->count) {
            vdual value = vdual_load(call->inputs[INPUT], c, i, gradient);
            vvec3 slope = value.gradient, rows[3];
            if (gradient) {
                jacobian_at(call->inputs[OFFSET], i, rows);
                value.gradient = vvec3_fma(rows[0], slope.x,
                                           vvec3_fma(rows[1], slope.y, vvec3_scale(rows[2], slope.z)));
            }
            vdual_store(call->result, c, i, value, gradient);
        }
    }
}

static void range(brine_bound *bound) {
    const brine_range *offset = bound->inputs[OFFSET];
    double stretch = 1 + sqrt(3) * offset->lipschitz;
    brine_range *range = bound->result;
    *range = *bound->inputs[INPUT];
    range->lipschitz = brine_times(range->lipschitz, stretch);
    range->feature_size = brine_min(range->feature_size / brine_min(stretch, 4), offset->feature_size);
}

static bool infer_warp(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->gradient_inputs = node->inputs[INPUT]->traits.filtered ? 1 << OFFSET : 0;
    return brine_infer_like_first(node, traits, error);
}

static const brine_node *rate_of(brine_builder *builder, const brine_node *field) {
    if (!field->traits.animated)
        return brine_make_number(builder, 0);
    const brine_node *ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = BRINE_MAKE(builder, "time_shift", {.node = field},
                             {.type = BRINE_VALUE_NUMBER, .number = i ? RATE_STEP : -RATE_STEP});
    const brine_node *change = BRINE_MAKE(builder, "subtract", {.node = ends[1]}, {.node = ends[0]});
    return BRINE_MAKE(builder, "divide", {.node = change},
                      {.node = brine_make_number(builder, 2 * RATE_STEP)});
}

/* Material moves through the warped frame at v, so through ours at (I + grad d)^-1 (v - dd/dt). */
static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    bool moves = strcmp(name, "velocity") == 0 && (found || inputs[OFFSET]->traits.animated);
    const brine_node *carried = brine_channel_alike(builder, node, name, inputs, found || moves);
    if (!moves)
        return carried;
    const brine_node *relative =
        BRINE_MAKE(builder, "subtract", {.node = carried}, {.node = rate_of(builder, inputs[OFFSET])});
    return BRINE_MAKE(builder, "unwarp_vector", {.node = relative}, {.node = inputs[OFFSET]});
}

static const brine_input inputs[] = {
    {"input", BRINE_FIELD, "Any field.", BRINE_WARPED | BRINE_CARRIES},
    {"offset", BRINE_VEC3, "Metres, added to the position before the input is read."},
    {0},
};

#define WARP_CALLBACKS                                                                             \
    .inputs = inputs, .warp_region = warp_region, .range = range, .warp = warp, .evaluate = evaluate

const brine_node_type BRINE_TYPE(warp) = {
    "warp", "Reads a field at the position plus an offset. The filter width follows the stretch.",
    "b.box { size = 2 }:warp { b.noise { vector = true, size = 2, amplitude = 0.3 } }",
    WARP_CALLBACKS, .infer = infer_warp, .channel = channel,
};

const brine_node_type BRINE_TYPE(carry) = {
    "carry", "A warp that only looks elsewhere: it changes neither widths nor velocities.",
    "b.noise {}:on_surface { b.plane {}, iterations = 1 }", BRINE_INTERNAL,
    WARP_CALLBACKS, .infer = brine_infer_like_first, .channel = brine_channel_alike,
};

/* Cramer's rule. Where the warp folds, the determinant is held away from 0. */
static void evaluate_unwarp(const brine_call *call) {
    BRINE_EACH_VECTOR (i, call->count) {
        vvec3 rows[3], v = vvec3_load(call->inputs[INPUT]->value, i);
        jacobian_at(call->inputs[OFFSET], i, rows);
        vvec3 first = vcross(rows[1], rows[2]);
        vvec3 sum = vvec3_fma(first, v.x, vvec3_fma(vcross(rows[2], rows[0]), v.y,
                                                    vvec3_scale(vcross(rows[0], rows[1]), v.z)));
        vfloat determinant = vdot(rows[0], first);
        determinant = vflip(vmax(vabs(determinant), vsplat(1e-3F)), determinant);
        vvec3_store(call->result->value, i, vvec3_scale(sum, 1.0F / determinant));
    }
}

static void range_unwarp(brine_bound *bound) {
    const brine_interval *v = bound->inputs[INPUT]->value;
    double speed = brine_magnitude(v[0]) + brine_magnitude(v[1]) + brine_magnitude(v[2]);
    double slack = 1 - sqrt(3) * bound->inputs[OFFSET]->lipschitz;
    double most = brine_times(speed, slack > 0 ? 1.001 / slack : INFINITY);
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = (brine_interval){-most, most};
}

static const brine_input unwarp_inputs[] = {
    {"input", BRINE_VEC3, "A vector in the warped frame."},
    {"offset", BRINE_VEC3, "The warp's offset."},
    {0},
};

const brine_node_type BRINE_TYPE(unwarp_vector) = {
    "unwarp_vector", "Brings a vector out of a warp's frame.",
    "b.box {}:warp { b.noise { vector = true, size = 3, amplitude = 0.2, drift = 0.1 } }.velocity",
    BRINE_INTERNAL | BRINE_POINTWISE,
    {BRINE_VEC3, .numeric_gradient = true, .gradient_inputs = 1 << OFFSET}, unwarp_inputs,
    .range = range_unwarp, .evaluate = evaluate_unwarp,
};
