#include "nodes/shape/shape.h"

typedef brine_rounded_box sphere;

BRINE_INLINE vdual sphere_at(const sphere *self, vvec3 p) {
    vdual distance = brine_length_of(p);
    distance.value -= (float)self->radius;
    return distance;
}

BRINE_SHAPE_KERNEL(sphere, center)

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
    .range = brine_range_rounded_box,
    .evaluate = sphere_evaluate,
};
