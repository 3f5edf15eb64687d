#include "nodes/shape/shape.h"

#include "engine/base/affine.h"

typedef struct capsule {
    double from[3], to[3], radius;
} capsule;

/* Sets the capsule's axis, and returns 1 / length^2, or 0 if it has no length. */
static inline double axis_of(const capsule *self, double axis[3]) {
    for (int c = 0; c < 3; c++)
        axis[c] = self->to[c] - self->from[c];
    return brine_dot(axis, axis) > 1e-30 ? 1 / brine_dot(axis, axis) : 0;
}

BRINE_INLINE vdual capsule_at(const capsule *self, vvec3 p) {
    double axis[3], scale = axis_of(self, axis);
    vfloat along = vclamp(vdot(p, vvec3_splat(axis)) * (float)scale, 0, 1);
    vdual distance = brine_length_of(vvec3_fma(vvec3_splat(axis), -along, p));
    distance.value -= (float)self->radius;
    return distance;
}

BRINE_SHAPE_KERNEL(capsule, from)

/* The distance at the centre bounds a small region well, and the axis's box a large one. */
static void range(brine_bound *bound) {
    const capsule *self = bound->node->parameters;
    double axis[3], scale = axis_of(self, axis), middle[3], p[3];
    double radius = brine_box_center(&bound->region->box, p);
    for (int c = 0; c < 3; c++) {
        middle[c] = self->from[c] + axis[c] / 2;
        p[c] -= self->from[c];
    }
    double along = brine_clamp(brine_dot(p, axis) * scale, 0, 1);
    brine_reach reach = brine_reach_from(bound, middle);
    for (int c = 0; c < 3; c++) {
        p[c] -= along * axis[c];
        reach.ends[0][c] -= fabs(axis[c]) / 2;
    }
    double nearest = brine_max(brine_length(p) - radius, brine_corner_exact(reach.ends[0], 3));
    double ends[] = {brine_max(nearest, 0) - self->radius, brine_length(p) + radius - self->radius};
    brine_shape_range(bound, ends, self->radius + brine_length(axis), self->radius);
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(capsule, from, BRINE_TRIPLE), .unit = "m", .doc = "The centre of one end.",
     .flags = BRINE_VARIES},
    {BRINE_PARAMETER(capsule, to, BRINE_TRIPLE), .unit = "m", .doc = "The centre of the other.",
     .flags = BRINE_VARIES, .initial = {0, 1, 0}},
    {BRINE_PARAMETER(capsule, radius, BRINE_NUMBER), .unit = "m", .doc = "Its radius.",
     .flags = BRINE_POSITIVE | BRINE_VARIES, .initial = {0.5}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(capsule) = {
    .name = "capsule",
    .doc = "A rod with round ends.",
    .example = "b.capsule { from = { -1, 0, 0 }, to = { 1, 1, 0.5 }, radius = 0.5 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(capsule), parameters},
    .expand = brine_expand_shape,
    .channel = brine_shape_channel,
    .range = range,
    .evaluate = capsule_evaluate,
};
