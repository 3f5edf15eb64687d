#include "nodes/shape/shape.h"

typedef brine_rounded_box box;

BRINE_INLINE vdual box_at(const box *self, vvec3 p) {
    vdual sides[] = {brine_slab(p.x, 0, self->size[0] / 2), brine_slab(p.y, 1, self->size[1] / 2),
                     brine_slab(p.z, 2, self->size[2] / 2)};
    return brine_corner(sides, 3);
}

BRINE_SHAPE_KERNEL(box, center)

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
    .range = brine_range_rounded_box,
    .evaluate = box_evaluate,
};
