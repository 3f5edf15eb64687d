#include "nodes/shape/shape.h"

typedef struct box {
    double center[3], size[3];
} box;

BRINE_INLINE vdual box_at(const box *self, vvec3 p) {
    vdual sides[] = {brine_slab(p.x, 0, self->size[0] / 2), brine_slab(p.y, 1, self->size[1] / 2),
                     brine_slab(p.z, 2, self->size[2] / 2)};
    return brine_corner(sides, 3);
}

BRINE_SHAPE_KERNEL(box, center)

static void range(brine_bound *bound) {
    const box *self = bound->node->parameters;
    const double *size = self->size;
    brine_reach reach = brine_reach_from(bound, self->center);
    double ends[2];
    for (int end = 0; end < 2; end++) {
        for (int axis = 0; axis < 3; axis++)
            reach.ends[end][axis] -= size[axis] / 2;
        ends[end] = brine_corner_exact(reach.ends[end], 3);
    }
    brine_shape_range(bound, ends, size[0] + size[1] + size[2],
                      brine_min(size[0], brine_min(size[1], size[2])));
}

static const brine_parameter parameters[] = {
    BRINE_CENTER(box),
    {BRINE_PARAMETER(box, size, BRINE_TRIPLE), .unit = "m", .doc = "The full lengths of its edges.",
     .flags = BRINE_POSITIVE | BRINE_VARIES, .initial = {1, 1, 1}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(box) = {
    .name = "box",
    .doc = "A box along the axes.",
    .example = "b.box { size = { 3, 1, 2 } }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(box), parameters},
    .expand = brine_expand_shape,
    .channel = brine_shape_channel,
    .range = range,
    .evaluate = box_evaluate,
};
