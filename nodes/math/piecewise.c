/* Operations that have corners or steps. */
#include "nodes/math/operation.h"

static double abs_exact(double a, double b) {
    return fabs(a);
}

static brine_spread abs_spread(brine_interval a, brine_interval b) {
    return (brine_spread){brine_absolute(a), 1};
}

BRINE_INLINE vdual abs_vector(vdual a, vdual b) {
    return vdual_scale(a, vflip(vsplat(1), a.value));
}

BRINE_OPERATION(abs);

BRINE_ONCE brine_node_type BRINE_TYPE(abs) = {
    .name = "abs",
    .doc = "The absolute value.",
    .example = "b.abs(b.position())",
    BRINE_OPERATION_CALLBACKS(abs),
    .inputs = brine_one_operand,
};

/* One of the two inputs at a time, so the slope is the steeper input's and not their sum. */
static void extreme_range(brine_bound *bound) {
    brine_operation_range(bound);
    bound->result->lipschitz = brine_max(bound->inputs[0]->lipschitz, bound->inputs[1]->lipschitz);
}

#define EXTREME_CALLBACKS(name)                                                                    \
    .flags = BRINE_POINTWISE, .inputs = brine_two_operands, .variant = &name##_operation,          \
    .fold = brine_operation_fold, .range = extreme_range, .evaluate = name##_evaluate

static brine_spread min_spread(brine_interval a, brine_interval b) {
    return (brine_spread){{brine_min(a.low, b.low), brine_min(a.high, b.high)}};
}

BRINE_INLINE vdual min_vector(vdual a, vdual b) {
    return vdual_select(b.value < a.value, b, a);
}

#define min_exact brine_min
BRINE_OPERATION(min);

BRINE_ONCE brine_node_type BRINE_TYPE(min) = {
    .name = "min",
    .doc = "The smaller of two fields. For surfaces, use union.",
    .example = "b.min(b.position(), b.noise {})",
    EXTREME_CALLBACKS(min),
};

static brine_spread max_spread(brine_interval a, brine_interval b) {
    return (brine_spread){{brine_max(a.low, b.low), brine_max(a.high, b.high)}};
}

BRINE_INLINE vdual max_vector(vdual a, vdual b) {
    return vdual_select(b.value > a.value, b, a);
}

#define max_exact brine_max
BRINE_OPERATION(max);

BRINE_ONCE brine_node_type BRINE_TYPE(max) = {
    .name = "max",
    .doc = "The larger of two fields. For surfaces, use intersection.",
    .example = "b.max(b.position().x, b.noise {})",
    EXTREME_CALLBACKS(max),
};

static const brine_input clamp_inputs[] = {
    {"input", BRINE_FIELD, "Any field."},
    {"min", BRINE_FIELD, "The least result.", BRINE_DEFAULTED, 0},
    {"max", BRINE_FIELD, "The greatest result.", BRINE_DEFAULTED, 1},
    {0},
};

static int fold_clamp(const brine_node *node, double value[3]) {
    const brine_node *const *in = node->inputs;
    for (int c = 0; c < 3; c++)
        value[c] = brine_clamp(in[0]->value[c], in[1]->value[c], in[2]->value[c]);
    return brine_components(in[0]) * brine_components(in[1]) * brine_components(in[2]) > 1 ? 3 : 1;
}

static const brine_node *expand_clamp(brine_builder *builder, const brine_node *node) {
    const brine_node *raised =
        BRINE_MAKE(builder, "max", {.node = node->inputs[0]}, {.node = node->inputs[1]});
    return BRINE_MAKE(builder, "min", {.node = raised}, {.node = node->inputs[2]});
}

BRINE_ONCE brine_node_type BRINE_TYPE(clamp) = {
    .name = "clamp",
    .doc = "Holds a field between two limits.",
    .example = "b.position():clamp { min = -0.5, max = 0.5 }",
    .inputs = clamp_inputs,
    .fold = fold_clamp,
    .expand = expand_clamp,
};

/* Level where both ends give the same step, and infinitely steep otherwise. */
static brine_spread steps(double low, double high) {
    double slope = low == high ? 0 : INFINITY;
    return (brine_spread){{low, high}, slope, slope};
}

static double floor_exact(double a, double b) {
    return floor(a);
}

static brine_spread floor_spread(brine_interval a, brine_interval b) {
    return steps(floor(a.low), floor(a.high));
}

BRINE_INLINE vdual floor_vector(vdual a, vdual b) {
    return vdual_constant(vfloor(a.value));
}

BRINE_OPERATION(floor);

BRINE_ONCE brine_node_type BRINE_TYPE(floor) = {
    .name = "floor",
    .doc = "Rounds down to a whole number.",
    .example = "b.floor(b.position())",
    BRINE_OPERATION_CALLBACKS(floor),
    .inputs = brine_one_operand,
};

static double modulo_exact(double a, double b) {
    return b == 0 ? 0 : a - b * floor(a / b);
}

static brine_spread modulo_spread(brine_interval a, brine_interval b) {
    return (brine_spread){{brine_min(b.low, 0), brine_max(b.high, 0)}, INFINITY, INFINITY};
}

BRINE_INLINE vdual modulo_vector(vdual a, vdual b) {
    vint valid = vabs(b.value) > 1e-30F;
    vfloat wraps = vwhere(valid, vfloor(a.value / b.value));
    vfloat rest = vmax(a.value - b.value * wraps, vmin(b.value, vsplat(0)));
    return vdual_chain2(vmin(rest, vmax(b.value, vsplat(0))), a, vwhere(valid, vsplat(1)), b,
                        -wraps);
}

BRINE_OPERATION(modulo);

BRINE_ONCE brine_node_type BRINE_TYPE(modulo) = {
    .name = "modulo",
    .doc = "a % b, with the sign of b; and 0 where b is 0.",
    .example = "b.position() % 1.5",
    BRINE_OPERATION_CALLBACKS(modulo),
    .inputs = brine_two_operands,
};

static double less_exact(double a, double b) {
    return a < b;
}

static brine_spread less_spread(brine_interval a, brine_interval b) {
    return steps(a.high < b.low, a.low < b.high);
}

BRINE_INLINE vdual less_vector(vdual a, vdual b) {
    return vdual_constant(vwhere(a.value < b.value, vsplat(1)));
}

BRINE_OPERATION(less);

BRINE_ONCE brine_node_type BRINE_TYPE(less) = {
    .name = "less",
    .doc = "1 where a < b, and 0 elsewhere.",
    .example = "b.less(b.position().y, b.noise {})",
    BRINE_OPERATION_CALLBACKS(less),
    .inputs = brine_two_operands,
};

#define greater_vector(a, b) less_vector(b, a)

static double greater_exact(double a, double b) {
    return a > b;
}

static brine_spread greater_spread(brine_interval a, brine_interval b) {
    return steps(a.low > b.high, a.high > b.low);
}

BRINE_OPERATION(greater);

BRINE_ONCE brine_node_type BRINE_TYPE(greater) = {
    .name = "greater",
    .doc = "1 where a > b, and 0 elsewhere.",
    .example = "b.greater(b.position(), 0.25)",
    BRINE_OPERATION_CALLBACKS(greater),
    .inputs = brine_two_operands,
};
