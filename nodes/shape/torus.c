#include "nodes/shape/shape.h"

typedef struct torus {
    double center[3], radius, tube_radius;
} torus;

BRINE_INLINE vdual torus_at(const torus *self, vvec3 p) {
    vdual radial = brine_radial(p);
    vdual tube = brine_length_of((vvec3){radial.value - (float)self->radius, p.y, vsplat(0)});
    vdual distance = vdual_chain(tube.value - (float)self->tube_radius, radial, tube.gradient.x);
    distance.gradient.y = tube.gradient.y;
    return distance;
}

BRINE_SHAPE_KERNEL(torus, center)

static void range(brine_bound *bound) {
    const torus *self = bound->node->parameters;
    brine_reach reach = brine_reach_from(bound, self->center);
    const double *near = reach.ends[0], *far = reach.ends[1];
    brine_interval radial = brine_absolute((brine_interval){hypot(near[0], near[2]) - self->radius,
                                                            hypot(far[0], far[2]) - self->radius});
    double ends[] = {hypot(radial.low, near[1]) - self->tube_radius,
                     hypot(radial.high, far[1]) - self->tube_radius};
    brine_shape_range(bound, ends, self->radius + self->tube_radius, self->tube_radius);
}

static const brine_parameter parameters[] = {
    BRINE_CENTER(torus),
    {BRINE_PARAMETER(torus, radius, BRINE_NUMBER), .unit = "m",
     .doc = "From its centre to the middle of the tube.", .flags = BRINE_POSITIVE | BRINE_VARIES,
     .initial = {1}},
    {BRINE_PARAMETER(torus, tube_radius, BRINE_NUMBER), .unit = "m",
     .doc = "The tube's own radius.", .flags = BRINE_POSITIVE | BRINE_VARIES, .initial = {0.25}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(torus) = {
    .name = "torus",
    .doc = "A ring that lies flat.",
    .example = "b.torus { radius = 1.5, tube_radius = 0.5 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(torus), parameters},
    .expand = brine_expand_shape,
    .channel = brine_shape_channel,
    .range = range,
    .evaluate = torus_evaluate,
};
