/* Making, splitting and combining vec3 fields. */
#include "brine_kernel.h"

static const brine_input one_vector[] = {
    {"input", BRINE_VEC3, "A vec3 field."},
    {0},
};

static const brine_input two_vectors[] = {
    {"a", BRINE_VEC3, "A vec3 field."},
    {"b", BRINE_VEC3, "A vec3 field."},
    {0},
};

static const brine_input vector_inputs[] = {
    {"x", BRINE_FLOAT, "The first component.", BRINE_DEFAULTED},
    {"y", BRINE_FLOAT, "The second.", BRINE_DEFAULTED},
    {"z", BRINE_FLOAT, "The third.", BRINE_DEFAULTED},
    {0},
};

static int fold_vector(const brine_node *node, double value[3]) {
    for (int c = 0; c < 3; c++) {
        if (brine_components(node->inputs[c]) != 1)
            return 0; /* compiling reports it */
        value[c] = node->inputs[c]->value[0];
    }
    return 3;
}

static void range_vector(brine_bound *bound) {
    bound->result->lipschitz = 0;
    for (int c = 0; c < 3; c++) {
        bound->result->value[c] = bound->inputs[c]->value[0];
        bound->result->lipschitz = brine_max(bound->result->lipschitz, bound->inputs[c]->lipschitz);
    }
}

BRINE_KERNEL(evaluate_vector) {
    for (int c = 0; c < 3; c++)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, c, i, vdual_load(call->inputs[c], 0, i, gradient), gradient);
}

BRINE_ONCE brine_node_type BRINE_TYPE(vector) = {
    .name = "vector",
    .doc = "A vec3 from three floats. A table of three does the same wherever a field is expected.",
    .example = "b.vector { b.noise {}, 1, b.sphere {} }",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_VEC3},
    .inputs = vector_inputs,
    .fold = fold_vector,
    .range = range_vector,
    .evaluate = evaluate_vector,
};

typedef struct component {
    int axis;
} component;

static const brine_parameter component_parameters[] = {
    {BRINE_PARAMETER(component, axis, BRINE_CHOICE), .doc = "Which one.", .flags = BRINE_REQUIRED,
     .choices = (const char *const[]){"x", "y", "z", NULL}},
    {0},
};

static int axis_of(const brine_node *node) {
    return ((const component *)node->parameters)->axis;
}

static int fold_component(const brine_node *node, double value[3]) {
    value[0] = node->inputs[0]->value[axis_of(node)];
    return 1;
}

static void range_component(brine_bound *bound) {
    bound->result->value[0] = bound->inputs[0]->value[axis_of(bound->node)];
    bound->result->lipschitz = bound->inputs[0]->lipschitz;
}

BRINE_KERNEL(evaluate_component) {
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i,
                    vdual_load(call->inputs[0], axis_of(call->node), i, gradient), gradient);
}

BRINE_ONCE brine_node_type BRINE_TYPE(component) = {
    .name = "component",
    .doc = "One component of a vec3, also written v.x, v.y or v.z.",
    .example = "b.position().y",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT},
    .inputs = one_vector,
    .parameters = {sizeof(component), component_parameters},
    .fold = fold_component,
    .range = range_component,
    .evaluate = evaluate_component,
};

/* With one input, these three give its product with itself. */
static int fold_dot(const brine_node *node, double value[3]) {
    const double *a = node->inputs[0]->value, *b = node->inputs[node->input_count - 1]->value;
    value[0] = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    return 1;
}

BRINE_INLINE vdual dot_at(const brine_call *call, size_t i, bool gradient) {
    const brine_lanes *a = call->inputs[0], *b = call->inputs[call->node->input_count - 1];
    vdual sum = vdual_constant(vsplat(0));
    for (int c = 0; c < 3; c++)
        sum = vdual_add(
            sum, vdual_multiply(vdual_load(a, c, i, gradient), vdual_load(b, c, i, gradient)));
    return sum;
}

static void range_dot(brine_bound *bound) {
    const brine_range *a = bound->inputs[0], *b = bound->inputs[1];
    brine_interval sum = {0, 0};
    bound->result->lipschitz = 0;
    for (int c = 0; c < 3; c++) {
        brine_interval term = brine_product(a->value[c], b->value[c]);
        term = brine_round_out(term, brine_magnitude(term));
        sum = (brine_interval){sum.low + term.low, sum.high + term.high};
        bound->result->lipschitz += brine_times(brine_magnitude(a->value[c]), b->lipschitz) +
                                    brine_times(brine_magnitude(b->value[c]), a->lipschitz);
    }
    bound->result->value[0] = sum;
}

BRINE_KERNEL(evaluate_dot) {
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i, dot_at(call, i, gradient), gradient);
}

BRINE_ONCE brine_node_type BRINE_TYPE(dot) = {
    .name = "dot",
    .doc = "The dot product.",
    .example = "b.dot(b.position(), b.noise { vector = true })",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT},
    .inputs = two_vectors,
    .fold = fold_dot,
    .range = range_dot,
    .evaluate = evaluate_dot,
};

static int fold_length(const brine_node *node, double value[3]) {
    fold_dot(node, value);
    value[0] = sqrt(value[0]);
    return 1;
}

static void range_length(brine_bound *bound) {
    brine_interval sum = {0, 0};
    for (int c = 0; c < 3; c++) {
        brine_interval size = brine_absolute(bound->inputs[0]->value[c]);
        sum = (brine_interval){sum.low + size.low * size.low, sum.high + size.high * size.high};
    }
    bound->result->value[0] = (brine_interval){sum.low < 1e-30 ? 0 : sqrt(sum.low) * (1 - 1e-6),
                                               sqrt(sum.high) * (1 + 1e-6)};
    bound->result->lipschitz = sqrt(3) * bound->inputs[0]->lipschitz;
}

BRINE_KERNEL(evaluate_length) {
    BRINE_EACH_VECTOR (i, call->count) {
        vdual square = dot_at(call, i, gradient);
        vfloat length = vsqrt(square.value);
        vdual_store(call->result, 0, i, vdual_chain(length, square, 0.5F * vinverse(length)),
                    gradient);
    }
}

BRINE_ONCE brine_node_type BRINE_TYPE(length) = {
    .name = "length",
    .doc = "The length of a vec3.",
    .example = "b.length(b.position())",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT},
    .inputs = one_vector,
    .fold = fold_length,
    .range = range_length,
    .evaluate = evaluate_length,
};

static int fold_normalize(const brine_node *node, double value[3]) {
    fold_length(node, value);
    double length = value[0];
    for (int c = 0; c < 3; c++)
        value[c] = length > 0 ? node->inputs[0]->value[c] / length : 0;
    return 3;
}

static const brine_node *expand_normalize(brine_builder *builder, const brine_node *node) {
    const brine_node *length = BRINE_MAKE(builder, "length", {.node = node->inputs[0]});
    const brine_node *unit =
        BRINE_MAKE(builder, "divide", {.node = node->inputs[0]}, {.node = length});
    /* The clamp changes no value, but gives a finite range around zero vectors. */
    return BRINE_MAKE(builder, "clamp", {.node = unit}, {.node = brine_make_number(builder, -1)});
}

BRINE_ONCE brine_node_type BRINE_TYPE(normalize) = {
    .name = "normalize",
    .doc = "A vec3 scaled to length 1, or 0 where it has no length.",
    .example = "b.normalize(b.position())",
    .inputs = one_vector,
    .fold = fold_normalize,
    .expand = expand_normalize,
};

static int fold_cross(const brine_node *node, double value[3]) {
    const double *a = node->inputs[0]->value, *b = node->inputs[1]->value;
    for (int c = 0; c < 3; c++)
        value[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
    return 3;
}

/* Components `first`, `first` + 1 and `first` + 2, wrapping around. */
static const brine_node *rolled(brine_builder *builder, const brine_node *vector, int first) {
    const brine_node *parts[3];
    for (int c = 0; c < 3; c++)
        parts[c] = BRINE_MAKE(
            builder, "component", {.node = vector},
            {.type = BRINE_VALUE_TEXT, .text = component_parameters->choices[(first + c) % 3]});
    return BRINE_MAKE(builder, "vector", {.node = parts[0]}, {.node = parts[1]},
                      {.node = parts[2]});
}

static const brine_node *expand_cross(brine_builder *builder, const brine_node *node) {
    const brine_node *terms[2];
    for (int i = 0; i < 2; i++)
        terms[i] =
            BRINE_MAKE(builder, "multiply", {.node = rolled(builder, node->inputs[0], 1 + i)},
                       {.node = rolled(builder, node->inputs[1], 2 - i)});
    return BRINE_MAKE(builder, "subtract", {.node = terms[0]}, {.node = terms[1]});
}

BRINE_ONCE brine_node_type BRINE_TYPE(cross) = {
    .name = "cross",
    .doc = "The cross product.",
    .example = "b.cross(b.position(), { 0, 1, 0 })",
    .inputs = two_vectors,
    .fold = fold_cross,
    .expand = expand_cross,
};

static const brine_input gradient_inputs[] = {
    {"input", BRINE_FLOAT, "A float field."},
    {0},
};

static void range_gradient(brine_bound *bound) {
    for (int c = 0; c < 3; c++)
        bound->result->value[c] =
            brine_widen((brine_interval){0}, bound->inputs[0]->lipschitz * 1.001);
}

BRINE_PLAIN_KERNEL(evaluate_gradient) {
    BRINE_EACH_VECTOR (i, call->count)
        vvec3_store(call->result->value, i, vvec3_load(call->inputs[0]->gradient[0], i));
}

BRINE_ONCE brine_node_type BRINE_TYPE(gradient) = {
    .name = "gradient",
    .doc = "A field's gradient, per metre. On a surface it points outward.",
    .example = "b.gradient(b.noise { size = 2 })",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_VEC3, .numeric_gradient = true, .gradient_inputs = 1},
    .inputs = gradient_inputs,
    .range = range_gradient,
    .evaluate = evaluate_gradient,
};
