#include "nodes/shape/shape.h"

#include "engine/base/affine.h"

typedef struct plane {
    double center[3], normal[3];
} plane;

/* The first row gives the distance. */
static brine_affine equation_of(const plane *self) {
    brine_affine equation = {{{0}}};
    for (int axis = 0; axis < 3; axis++)
        equation.rows[0][axis] = self->normal[axis] / brine_length(self->normal);
    equation.rows[0][3] = -brine_dot(equation.rows[0], self->center);
    return equation;
}

BRINE_KERNEL(evaluate_plane) {
    brine_affine equation = equation_of(call->node->parameters);
    BRINE_EACH_VECTOR (i, call->count) {
        vfloat distance = vnarrow(vposition_along(call->frame, i, equation.rows[0]));
        vdual_store(call->result, 0, i, (vdual){distance, vvec3_splat(equation.rows[0])}, gradient);
    }
}

static void range(brine_bound *bound) {
    brine_affine equation = equation_of(bound->node->parameters);
    brine_box distances = brine_affine_box(&equation, &bound->region->box);
    brine_shape_range(bound, (const double[]){distances.low[0], distances.high[0]}, 0, INFINITY);
}

static bool check(const brine_node *node, brine_error *error) {
    return brine_length(((const plane *)node->parameters)->normal) > 0 ||
           brine_fail(error, "'normal' must not be 0");
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(plane, center, BRINE_TRIPLE), .unit = "m", .doc = "A point on it.",
     .flags = BRINE_VARIES},
    {BRINE_PARAMETER(plane, normal, BRINE_TRIPLE), .doc = "Points out of the solid; of any length.",
     .flags = BRINE_VARIES, .initial = {0, 1, 0}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(plane) = {
    .name = "plane",
    .doc = "Everything on one side of a plane. By default it is a flat sea.",
    .example = "b.plane { center = { 0, 0.5, 0 }, normal = { 1, 2, 0 } }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(plane), parameters},
    .check = check,
    .expand = brine_expand_shape,
    .channel = brine_shape_channel,
    .range = range,
    .evaluate = evaluate_plane,
};
