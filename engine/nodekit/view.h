/* Culling a secondary solver to what the camera may see. */
#pragma once

#include "engine/graph/builder.h"

/* clang-format off */
#define BRINE_VIEW_INPUT \
    {"view", BRINE_FLOAT, \
     "A shape outside which none are born or kept: b.frustum { camera = shot, reach = 60 }:offset(3) " \
     "is what a camera sees within 60 m, with a margin of 3.", \
     BRINE_UNSAMPLED | BRINE_OPTIONAL, -BRINE_NOWHERE}
/* clang-format on */

/* The field inside a shape, and 0 outside it. */
static inline const brine_node *brine_make_within(brine_builder *builder, const brine_node *shape,
                                                  const brine_node *field) {
    return brine_apply(builder, "select", BRINE_MAKE(builder, "mask", {.node = shape}), field);
}

/* The union of a shape with all that is outside the view. */
static inline const brine_node *
brine_make_with_outside(brine_builder *builder, const brine_node *shape, const brine_node *view) {
    return brine_apply(builder, "min", shape, BRINE_MAKE(builder, "negate", {.node = view}));
}
