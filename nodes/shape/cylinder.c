#include "nodes/shape/shape.h"

typedef struct cylinder {
    double center[3], radius, height;
} cylinder;

BRINE_INLINE vdual cylinder_at(const cylinder *self, vvec3 p) {
    vdual sides[] = {brine_radial(p), brine_slab(p.y, 1, self->height / 2)};
    sides[0].value -= (float)self->radius;
    return brine_corner(sides, 2);
}

BRINE_SHAPE_KERNEL(cylinder, center)

static void range(brine_bound *bound) {
    const cylinder *self = bound->node->parameters;
    brine_reach reach = brine_reach_from(bound, self->center);
    double ends[2];
    for (int end = 0; end < 2; end++) {
        const double *p = reach.ends[end];
        double sides[] = {sqrt(p[0] * p[0] + p[2] * p[2]) - self->radius, p[1] - self->height / 2};
        ends[end] = brine_corner_exact(sides, 2);
    }
    brine_shape_range(bound, ends, self->radius + self->height,
                      brine_min(self->radius, self->height));
}

static const brine_parameter parameters[] = {
    BRINE_CENTER(cylinder),
    {BRINE_PARAMETER(cylinder, radius, BRINE_NUMBER), .unit = "m", .doc = "Its radius.",
     .flags = BRINE_POSITIVE | BRINE_VARIES, .initial = {1}},
    {BRINE_PARAMETER(cylinder, height, BRINE_NUMBER), .unit = "m", .doc = "Its full height.",
     .flags = BRINE_POSITIVE | BRINE_VARIES, .initial = {1}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(cylinder) = {
    .name = "cylinder",
    .doc = "An upright cylinder with flat ends.",
    .example = "b.cylinder { radius = 1, height = 2 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(cylinder), parameters},
    .expand = brine_expand_shape,
    .channel = brine_shape_channel,
    .range = range,
    .evaluate = cylinder_evaluate,
};
