/* A transform's parameters, and the maps that they give at a time. */
#pragma once

#include "engine/base/affine.h"

/* A channel that is NaN is not set by this key. */
typedef struct brine_pose_key {
    double time, frame;
    double translate[3], rotate[3], scale[3];
} brine_pose_key;

typedef enum brine_easing {
    BRINE_EASE_LINEAR,
    BRINE_EASE_SMOOTH
} brine_easing;

typedef struct brine_transform {
    double translate[3], rotate[3], scale[3], pivot[3];
    brine_rows keys; /* of brine_pose_key */
    int interpolation;
    bool rotate_vectors;
    int turn; /* of `follow`, which has no other parameter */
} brine_transform;

typedef enum brine_turn {
    BRINE_TURN_FULLY,
    BRINE_TURN_HEADING,
    BRINE_TURN_NEVER
} brine_turn;

typedef struct brine_pose {
    brine_affine to_world, to_local;
    brine_affine velocity; /* of the moving frame, as a function of world position */
    brine_affine rotation; /* to_world without scale or translation */
    double least_scale;
} brine_pose;

bool brine_transform_check(const brine_transform *transform, brine_error *error);
/* Of a `transform` or a `follow` node. */
bool brine_pose_at(const brine_setup *setup, const brine_node *node, double time, brine_pose *pose,
                   brine_error *error);

static inline bool brine_pose_changes(const brine_node *node) {
    return node->input_count > 1 || ((const brine_transform *)node->parameters)->keys.count > 0;
}

/* Whether a node is a keyed transform that does not scale. */
bool brine_is_rigid_motion(const brine_node *node);
/* For a field of one input, which is such a motion: the field of what that moves, moved afterwards.
 * Its data is then made only once. */
const brine_node *brine_make_moved_after(brine_builder *builder, const brine_node *field);

extern const struct brine_operation brine_transform_operation;
