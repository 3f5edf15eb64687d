/* Projection onto a surface by Newton's method. The iterations are unrolled into ordinary nodes, so
 * they are pruned and differentiated like any others, and each runs only on the samples that are
 * still moving. */
#include "brine_kernel.h"

/* Where the gradient is shorter than this, a step is cut short rather than flung far. */
#define LEAST_SLOPE 0.25F

BRINE_PLAIN_KERNEL(evaluate_step) {
    BRINE_EACH_VECTOR (i, call->count) {
        vdual distance = vdual_load(call->inputs[0], 0, i, true);
        vfloat square =
            vmax(vdot(distance.gradient, distance.gradient), vsplat(LEAST_SLOPE * LEAST_SLOPE));
        vvec3_store(call->result->value, i,
                    vvec3_scale(distance.gradient, -distance.value / square));
    }
}

static void range_step(brine_bound *bound) {
    double most = brine_magnitude(bound->inputs[0]->value[0]) / LEAST_SLOPE * 1.001;
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = (brine_interval){-most, most};
}

static const brine_input one_surface[] = {
    {"surface", BRINE_FLOAT, "The surface to project onto."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(newton_step) = {
    .name = "newton_step",
    .doc = "The move that would reach a surface if it were flat.",
    .example = "b.project(b.sphere { center = { 9, 0, 0 }, radius = 8 })",
    .flags = BRINE_INTERNAL | BRINE_POINTWISE,
    .traits = {BRINE_VEC3, .needs_distance = true, .numeric_gradient = true, .gradient_inputs = 1},
    .inputs = one_surface,
    .range = range_step,
    .evaluate = evaluate_step,
};

typedef struct projection {
    int iterations;
    double tolerance;
} projection;

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(projection, iterations, BRINE_INTEGER), .doc = "The most steps to take.",
     .initial = {6}, .minimum = 1, .maximum = 32},
    {BRINE_PARAMETER(projection, tolerance, BRINE_NUMBER), .unit = "m",
     .doc = "A sample stops after a step this short.", .flags = BRINE_POSITIVE, .initial = {1e-4}},
    {0},
};

static const brine_node *sample_on(brine_builder *builder, const projection *self,
                                   const brine_node *surface, const brine_node *field) {
    const brine_node *newton = BRINE_MAKE(builder, "newton_step", {.node = surface});
    const brine_node *step = newton, *offset = newton;
    for (int i = 1; i < self->iterations; i++) {
        const brine_node *moving =
            BRINE_MAKE(builder, "greater", {.node = BRINE_MAKE(builder, "length", {.node = step})},
                       {.node = brine_make_number(builder, self->tolerance)});
        const brine_node *next = BRINE_MAKE(builder, "carry", {.node = newton}, {.node = offset});
        step = BRINE_MAKE(builder, "select", {.node = moving}, {.node = next});
        offset = BRINE_MAKE(builder, "add", {.node = offset}, {.node = step});
    }
    return BRINE_MAKE(builder, "carry", {.node = field}, {.node = offset});
}

static const brine_node *expand_project(brine_builder *builder, const brine_node *node) {
    return sample_on(builder, node->parameters, node->inputs[0],
                     brine_make(builder, "position", NULL, 0));
}

BRINE_ONCE brine_node_type BRINE_TYPE(project) = {
    .name = "project",
    .doc = "The point on a surface that the sample reaches by following its gradient.",
    .example =
        "b.project(b.plane { normal = { 1, 3, 0 } } + b.noise { size = 4, amplitude = 0.2 })",
    .inputs = one_surface,
    .parameters = {sizeof(projection), parameters},
    .expand = expand_project,
};

static const brine_node *expand_on_surface(brine_builder *builder, const brine_node *node) {
    return sample_on(builder, node->parameters, node->inputs[1], node->inputs[0]);
}

static const brine_input on_surface_inputs[] = {
    {"input", BRINE_FIELD, "The field to read."},
    {"surface", BRINE_FLOAT, "The surface to project onto."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(on_surface) = {
    .name = "on_surface",
    .doc = "A field, read where the sample projects onto a surface.",
    .example = "b.noise {}:on_surface { b.plane {} }",
    .inputs = on_surface_inputs,
    .parameters = {sizeof(projection), parameters},
    .expand = expand_on_surface,
};
