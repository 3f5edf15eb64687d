/* The nodes behind + - * / and unary minus. */
#include "nodes/math/operation.h"

static bool is_surface(const brine_node *node) {
    return node->traits.role == BRINE_SURFACE;
}

/* A surface plus or minus a scalar is a surface. */
static bool infer_sum(const brine_node *node, brine_traits *traits, brine_error *error) {
    const brine_node *a = node->inputs[0], *b = node->inputs[1];
    if (traits->kind == BRINE_FLOAT && is_surface(a) != is_surface(b)) {
        traits->role = BRINE_SURFACE;
        traits->needs_distance = true;
    }
    return true;
}

static const brine_node *channel_of_sum(brine_builder *builder, const brine_node *node,
                                        const char *name, const brine_node *const *inputs,
                                        bool found) {
    bool second = is_surface(node->inputs[1]) ? !is_surface(node->inputs[0])
                                              : !is_surface(node->inputs[0]) && inputs[0]->uniform;
    return found ? inputs[second] : NULL;
}

static double add_exact(double a, double b) {
    return a + b;
}

static brine_spread add_spread(brine_interval a, brine_interval b) {
    return (brine_spread){{a.low + b.low, a.high + b.high}, 1, 1};
}

#define add_vector vdual_add
BRINE_OPERATION(add);

BRINE_ONCE brine_node_type BRINE_TYPE(add) = {
    .name = "add",
    .doc = "a + b. A surface plus a scalar is that surface, shrunk by it.",
    .example = "b.sphere {} + b.noise { amplitude = 0.1 }",
    BRINE_OPERATION_CALLBACKS(add),
    .inputs = brine_two_operands,
    .infer = infer_sum,
    .channel = channel_of_sum,
};

static double subtract_exact(double a, double b) {
    return a - b;
}

static brine_spread subtract_spread(brine_interval a, brine_interval b) {
    return (brine_spread){{a.low - b.high, a.high - b.low}, 1, 1};
}

static const brine_node *expand_subtract(brine_builder *builder, const brine_node *node) {
    if (!is_surface(node->inputs[0]) || !is_surface(node->inputs[1]))
        return node;
    return BRINE_MAKE(builder, "difference", {.node = node->inputs[0]}, {.node = node->inputs[1]});
}

#define subtract_vector vdual_subtract
BRINE_OPERATION(subtract);

BRINE_ONCE brine_node_type BRINE_TYPE(subtract) = {
    .name = "subtract",
    .doc = "a - b. Between two surfaces it is their difference as solids.",
    .example = "b.position() - b.noise {}",
    BRINE_OPERATION_CALLBACKS(subtract),
    .inputs = brine_two_operands,
    .infer = infer_sum,
    .expand = expand_subtract,
    .channel = channel_of_sum,
};

static const brine_input displace_inputs[] = {
    {"surface", BRINE_FLOAT, "The surface to move.", BRINE_CARRIES},
    {"amount", BRINE_FIELD, "Metres outward along the normal, or a vec3 to move by."},
    {0},
};

static const brine_node *expand_displace(brine_builder *builder, const brine_node *node) {
    if (brine_components(node->inputs[1]) == 1)
        return node;
    const brine_node *back = BRINE_MAKE(builder, "negate", {.node = node->inputs[1]});
    return BRINE_MAKE(builder, "warp", {.node = node->inputs[0]}, {.node = back});
}

/* A subtraction that keeps its meaning when the amount is a surface too. */
BRINE_ONCE brine_node_type BRINE_TYPE(displace) = {
    .name = "displace",
    .doc = "Moves a surface by a field.",
    .example = "b.box {}:displace { b.noise { size = 0.5, amplitude = 0.1 } }",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .needs_distance = true},
    .inputs = displace_inputs,
    .variant = &subtract_operation,
    .expand = expand_displace,
    .range = brine_operation_range,
    .evaluate = subtract_evaluate,
};

static double multiply_exact(double a, double b) {
    return a * b;
}

static brine_spread multiply_spread(brine_interval a, brine_interval b) {
    return (brine_spread){brine_product(a, b), brine_magnitude(b), brine_magnitude(a)};
}

/* A scaled or masked density is still a density, and a surface times a number is a surface. */
static bool infer_product(const brine_node *node, brine_traits *traits, brine_error *error) {
    for (int i = 0; i < 2 && traits->kind == BRINE_FLOAT; i++)
        if (node->inputs[i]->traits.role == BRINE_DENSITY ||
            (is_surface(node->inputs[i]) && node->inputs[1 - i]->uniform))
            traits->role = node->inputs[i]->traits.role;
    return true;
}

static bool infer_quotient(const brine_node *node, brine_traits *traits, brine_error *error) {
    if (traits->kind == BRINE_FLOAT && node->inputs[1]->uniform)
        traits->role = node->inputs[0]->traits.role;
    return true;
}

#define multiply_vector vdual_multiply
BRINE_OPERATION(multiply);

BRINE_ONCE brine_node_type BRINE_TYPE(multiply) = {
    .name = "multiply",
    .doc = "a * b.",
    .example = "b.position() * b.noise {}",
    BRINE_OPERATION_CALLBACKS(multiply),
    .inputs = brine_two_operands,
    .infer = infer_product,
};

static double divide_exact(double a, double b) {
    return b == 0 ? 0 : a / b;
}

static brine_spread divide_spread(brine_interval a, brine_interval b) {
    if (b.low <= 1e-30 && b.high >= -1e-30)
        return (brine_spread){{-INFINITY, INFINITY}, INFINITY, INFINITY};
    brine_interval inverse = brine_between(1 / b.low, 1 / b.high);
    brine_interval value = brine_product(a, inverse);
    double most = brine_magnitude(inverse);
    return (brine_spread){brine_round_out(value, brine_magnitude(value)), most,
                          brine_times(brine_magnitude(a), most * most)};
}

BRINE_INLINE vdual divide_vector(vdual a, vdual b) {
    vfloat inverse = vinverse(b.value);
    vfloat quotient = vwhere(inverse != 0, a.value / b.value);
    return vdual_chain2(quotient, a, inverse, b, -quotient * inverse);
}

BRINE_OPERATION(divide);

BRINE_ONCE brine_node_type BRINE_TYPE(divide) = {
    .name = "divide",
    .doc = "a / b, and 0 where b is 0.",
    .example = "b.position() / (b.noise {} + 3)",
    BRINE_OPERATION_CALLBACKS(divide),
    .inputs = brine_two_operands,
    .infer = infer_quotient,
};

static double negate_exact(double a, double b) {
    return -a;
}

static brine_spread negate_spread(brine_interval a, brine_interval b) {
    return (brine_spread){{-a.high, -a.low}, 1};
}

BRINE_INLINE vdual negate_vector(vdual a, vdual b) {
    return vdual_scale(a, vsplat(-1));
}

BRINE_OPERATION(negate);

BRINE_ONCE brine_node_type BRINE_TYPE(negate) = {
    .name = "negate",
    .doc = "-input. It turns a surface inside out.",
    .example = "-b.sphere {}",
    BRINE_OPERATION_CALLBACKS(negate),
    .inputs = brine_one_operand,
    .infer = brine_infer_like_first,
};
