/* The velocity of a shape whose parameters are keyed: that of its middle, and then whatever else
 * its surface does along its normal. */
#include "nodes/shape/shape.h"

#include "engine/graph/builder.h"
#include "engine/graph/varying.h"
#include "engine/nodekit/grid_field.h"

const brine_node *brine_expand_shape(brine_builder *builder, const brine_node *node) {
    return node->output || !brine_node_varies(node) ? node : brine_make_moving(builder, node);
}

const brine_node *brine_shape_channel(brine_builder *builder, const brine_node *node,
                                      const char *name, const brine_node *const *inputs,
                                      bool found) {
    const brine_node *drift = strcmp(name, "velocity") == 0 && brine_node_varies(node)
                                  ? BRINE_MAKE(builder, "shape_drift", {.node = node})
                                  : NULL;
    if (!drift)
        return NULL;
    brine_node model = *drift;
    model.output = 1;
    const brine_node *most = brine_make_like(builder, &model),
                     *now = BRINE_MAKE(builder, "as_scalar", {.node = node});
    const brine_node *soon =
        brine_apply(builder, "warp",
                    BRINE_MAKE(builder, "time_shift", {.node = now},
                               BRINE_NAMED_NUMBER("seconds", BRINE_SHAPE_INSTANT)),
                    brine_apply_number(builder, "multiply", drift, BRINE_SHAPE_INSTANT));
    const brine_node *growth = BRINE_MAKE(
        builder, "clamp",
        {.node = brine_apply_number(builder, "divide", brine_apply(builder, "subtract", now, soon),
                                    BRINE_SHAPE_INSTANT)},
        {.node = BRINE_MAKE(builder, "negate", {.node = most})}, {.node = most});
    return brine_apply(
        builder, "add", drift,
        brine_apply(builder, "multiply", growth, BRINE_MAKE(builder, "gradient", {.node = now})));
}
