/* Sampling a field at the position plus an offset. */
#include "brine_kernel.h"

enum {
    INPUT,
    OFFSET
};

/* Half the span, in seconds, over which an offset's rate of change is measured. */
#define RATE_STEP 5e-3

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
    return vsqrt(
        vmax(vdot(rows[0], rows[0]), vmax(vdot(rows[1], rows[1]), vdot(rows[2], rows[2]))));
}

BRINE_PLAIN_KERNEL(warp_by_field) {
    const brine_lanes *offset = call->inputs[OFFSET];
    BRINE_EACH_VECTOR (i, call->count) {
        for (int c = 0; c < 3; c++)
            vstore_double(call->warped->position[c] + i,
                          vdouble_add(vload_double(call->frame->position[c] + i),
                                      vwiden(vload(offset->value[c] + i))));
        vfloat width = vload(call->frame->width + i);
        vstore(call->warped->width + i,
               stretches_width(call->node) ? width * stretch_at(offset, i) : width);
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

BRINE_KERNEL(evaluate_warp) {
    for (int c = 0; c < brine_components(call->node); c++) {
        BRINE_EACH_VECTOR (i, call->count) {
            vdual value = vdual_load(call->inputs[INPUT], c, i, gradient);
            vvec3 slope = value.gradient, rows[3];
            if (gradient) {
                jacobian_at(call->inputs[OFFSET], i, rows);
                value.gradient = vvec3_fma(
                    rows[0], slope.x, vvec3_fma(rows[1], slope.y, vvec3_scale(rows[2], slope.z)));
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
    range->feature_size =
        brine_min(range->feature_size / brine_min(stretch, 4), offset->feature_size);
}

static bool infer_warp(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->gradient_inputs = node->inputs[INPUT]->traits.filtered ? 1 << OFFSET : 0;
    return brine_infer_like_first(node, traits, error);
}

static const brine_node *apply(brine_builder *builder, const char *type, const brine_node *a,
                               const brine_node *b) {
    return BRINE_MAKE(builder, type, {.node = a}, {.node = b});
}

static const brine_node *rate_of(brine_builder *builder, const brine_node *field) {
    if (!field->traits.animated)
        return brine_make_number(builder, 0);
    const brine_node *ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = BRINE_MAKE(builder, "time_shift", {.node = field},
                             {.type = BRINE_VALUE_NUMBER, .number = i ? RATE_STEP : -RATE_STEP});
    return apply(builder, "divide", apply(builder, "subtract", ends[1], ends[0]),
                 brine_make_number(builder, 2 * RATE_STEP));
}

/* Solves (I + grad offset) result = vector, by Cramer's rule. */
static const brine_node *unwarped(brine_builder *builder, const brine_node *vector,
                                  const brine_node *offset) {
    static const char *const axes[] = {"x", "y", "z"};
    const brine_node *moved =
        apply(builder, "add", brine_make(builder, "position", NULL, 0), offset);
    const brine_node *rows[3], *parts[3], *sum = brine_make_number(builder, 0), *column = NULL;
    for (int c = 0; c < 3; c++) {
        brine_value axis = {.type = BRINE_VALUE_TEXT, .text = axes[c]};
        rows[c] = BRINE_MAKE(builder, "gradient",
                             {.node = BRINE_MAKE(builder, "component", {.node = moved}, axis)});
        parts[c] = BRINE_MAKE(builder, "component", {.node = vector}, axis);
    }
    for (int c = 0; c < 3; c++) {
        column = apply(builder, "cross", rows[(c + 1) % 3], rows[(c + 2) % 3]);
        sum = apply(builder, "add", sum, apply(builder, "multiply", column, parts[c]));
    }
    return apply(builder, "divide", sum, apply(builder, "dot", rows[2], column));
}

/* Material moves through the warped frame at v, so through ours at (I + grad d)^-1 (v - dd/dt). */
static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    bool moves = strcmp(name, "velocity") == 0 && (found || inputs[OFFSET]->traits.animated);
    const brine_node *carried = brine_channel_alike(builder, node, name, inputs, found || moves);
    if (!moves)
        return carried;
    const brine_node *relative =
        apply(builder, "subtract", carried, rate_of(builder, inputs[OFFSET]));
    return unwarped(builder, relative, inputs[OFFSET]);
}

static const brine_input inputs[] = {
    {"input", BRINE_FIELD, "Any field.", BRINE_WARPED | BRINE_CARRIES},
    {"offset", BRINE_VEC3, "Metres, added to the position before the input is read."},
    {0},
};

#define WARP_CALLBACKS                                                                             \
    .inputs = inputs, .warp_region = warp_region, .range = range, .warp = warp_by_field,           \
    .evaluate = evaluate_warp

BRINE_ONCE brine_node_type BRINE_TYPE(warp) = {
    .name = "warp",
    .doc = "Reads a field at the position plus an offset. The filter width follows the stretch.",
    .example = "b.box { size = 2 }:warp { b.noise { vector = true, size = 2, amplitude = 0.3, "
               "drift = 0.1 } }",
    WARP_CALLBACKS,
    .infer = infer_warp,
    .channel = channel,
};

BRINE_ONCE brine_node_type BRINE_TYPE(carry) = {
    .name = "carry",
    .doc = "A warp that only looks elsewhere: it changes neither widths nor velocities.",
    .example = "b.noise {}:on_surface { b.plane {}, iterations = 1 }",
    .flags = BRINE_INTERNAL,
    WARP_CALLBACKS,
    .infer = brine_infer_like_first,
    .channel = brine_channel_alike,
};

/* ---- read_at ---- */

static const brine_node *expand_read_at(brine_builder *builder, const brine_node *node) {
    return BRINE_MAKE(builder, "warp", {.node = node->inputs[0]},
                      {.node = BRINE_MAKE(builder, "subtract", {.node = node->inputs[1]},
                                          {.node = brine_make(builder, "position", NULL, 0)})});
}

BRINE_ONCE brine_node_type BRINE_TYPE(read_at) = {
    .name = "read_at",
    .doc = "Reads a field at the position that another gives, such as a fluid texture.",
    .example = "b.noise {}:read_at { 2 * b.position() }",
    .inputs = (const brine_input[]){{"input", BRINE_FIELD, "Any field."},
                                    {"position", BRINE_VEC3, "In metres."},
                                    {0}},
    .infer = brine_infer_like_first,
    .expand = expand_read_at,
};
