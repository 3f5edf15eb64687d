/* A transform's parameters, and the maps that they give at a time. */
#pragma once

#include "engine/base/affine.h"
#include "engine/graph/varying.h"

/* A channel that is NaN is not set by this key. */
typedef struct brine_pose_key {
    BRINE_KEY_MEMBERS;
    double translate[3], rotate[3], scale[3];
} brine_pose_key;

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
    double middle[3]; /* of the points that it follows */
} brine_pose;

bool brine_transform_check(const brine_transform *transform, brine_error *error);
bool brine_followed_pose(const brine_geometry *points, brine_turn turn, brine_pose *pose,
                         brine_error *error);
/* Of a `transform` or a `follow` node. */
bool brine_pose_at(const brine_setup *setup, const brine_node *node, double time, brine_pose *pose,
                   brine_error *error);

static inline bool brine_pose_changes(const brine_node *node) {
    return node->input_count > 1 || ((const brine_transform *)node->parameters)->keys.count > 0 ||
           brine_node_varies(node);
}

/* Whether a node is a transform that does not scale. */
bool brine_keeps_size(const brine_node *node);

static inline bool brine_is_rigid_motion(const brine_node *node) {
    return brine_keeps_size(node) && brine_pose_changes(node);
}
/* For a field of one input, which is such a motion: the field of what that moves, moved afterwards.
 * Its data is then made only once. */
const brine_node *brine_make_moved_after(brine_builder *builder, const brine_node *field);

enum {
    BRINE_SOLIDS_BOX = 1 /* as a mesh_solid's `output` */
};

/* For a mesh_solid, or a transform of one: a quick lower bound on it. Otherwise NULL. */
const brine_node *brine_make_solid_box(brine_builder *builder, const brine_node *surface);

/* Whether a node gives the points of a rigid_body that has `points`. */
bool brine_is_many_bodies(const brine_builder *builder, const brine_node *motion);

extern const struct brine_operation brine_transform_operation;
