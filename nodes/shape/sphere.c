#include "nodes/shape/shape.h"

#include "engine/base/affine.h"

typedef struct sphere {
    double center[3], radius;
} sphere;

BRINE_INLINE vdual sphere_at(const sphere *self, vvec3 p) {
    vdual distance = brine_length_of(p);
    distance.value -= (float)self->radius;
    return distance;
}

BRINE_SHAPE_KERNEL(sphere, center)

static void range(brine_bound *bound) {
    const sphere *self = bound->node->parameters;
    brine_reach reach = brine_reach_from(bound, self->center);
    double ends[] = {brine_length(reach.ends[0]) - self->radius,
                     brine_length(reach.ends[1]) - self->radius};
    brine_shape_range(bound, ends, self->radius, self->radius);
}

static const brine_parameter parameters[] = {
    BRINE_CENTER(sphere),
    {BRINE_PARAMETER(sphere, radius, BRINE_NUMBER), .unit = "m", .doc = "Its radius.",
     .flags = BRINE_POSITIVE | BRINE_VARIES, .initial = {1}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(sphere) = {
    .name = "sphere",
    .doc = "A ball.",
    .example = "b.sphere { center = { 0, 0.5, 0 }, radius = 1.5 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(sphere), parameters},
    .expand = brine_expand_shape,
    .channel = brine_shape_channel,
    .range = range,
    .evaluate = sphere_evaluate,
};
