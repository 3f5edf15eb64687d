/* An asset that is held whole in memory, and moved by curves, skins and morph targets. glTF and the
 * formats that Assimp reads fill one in. */
#pragma once

#include "engine/io/asset/formats.h"

/* ---- Curves ---- */

/* A span is the cubic Bezier curve between two keys. Its handles have these slopes, per second, and
 * reach these shares of the way along it: a third, unless they are weighted. */
typedef struct brine_curve_key {
    double time, value;
    float slopes[2], reaches[2]; /* coming in, and going out */
    enum {
        BRINE_STRAIGHT,
        BRINE_CURVED,
        BRINE_HELD,
        BRINE_HELD_AT_NEXT,
    } span; /* the one after it */
} brine_curve_key;

typedef struct brine_curve {
    brine_curve_key *keys; /* in order; at least one */
    size_t count;
} brine_curve;

/* On the span that holds `time`, `nudge` seconds after that. The ends are held. */
double brine_curve_at(const brine_curve *curve, double time, double nudge);
/* The same for four curves whose keys have the same times, as a quaternion that turns steadily. */
void brine_quaternion_at(const brine_curve curves[4], double time, double nudge, double result[4]);

/* ---- Nodes ---- */

/* The places of a node's values, which are what curves drive. */
enum {
    BRINE_TRANSLATION = 0,
    BRINE_ROTATION = 3, /* a quaternion with w last, or else three angles in degrees */
    BRINE_SCALE = 7,
    BRINE_VISIBILITY = 10,
    BRINE_ZOOM, /* as the camera's `zoom` says */
    BRINE_FOCUS,
    BRINE_ROLL,
    BRINE_SHIFT,                        /* two, on the film */
    BRINE_NODE_VALUES = BRINE_SHIFT + 2 /* the weights of its morphs follow */
};

typedef struct brine_track {
    size_t clip, value;
    brine_curve curves[4]; /* only a quaternion has more than one */
} brine_track;

/* How FBX places a node. Its pivots and offsets are Maya's. */
typedef struct brine_pivots {
    double rotation_offset[3], rotation_pivot[3], scaling_offset[3], scaling_pivot[3];
    brine_affine before, after; /* turns, in the order that a point meets them */
    const char *order;          /* of the angles, like "xyz" */
    enum {
        BRINE_SCALES_LAST, /* the parent's scale applies along this node's own axes */
        BRINE_SCALES_PLAINLY,
        BRINE_SCALES_NOT, /* it only moves the node: Maya's segment scale compensation */
    } inheritance;
} brine_pivots;

typedef struct brine_rig_camera {
    enum {
        BRINE_FOCAL_LENGTH, /* in the film's unit */
        BRINE_DEGREES_ACROSS,
        BRINE_RADIANS_UP,
        BRINE_DEGREES_UP,
        BRINE_ORTHOGRAPHIC
    } zoom;
    double film[2]; /* its width and height; the first is 0 if the picture sets it */
    size_t target;
} brine_rig_camera;

/* ---- Meshes ---- */

typedef struct brine_joint {
    const char *name;
    size_t object;
    brine_affine bind; /* from the mesh's space to the joint's, as they were bound */
} brine_joint;

/* It counts in full where the value is at its peak, and not at all at the values of its neighbours
 * among a morph's in-between shapes. The last has no upper neighbour, which is then 0. */
typedef struct brine_morph {
    const char *name;
    size_t value;
    double lower, peak, upper;
} brine_morph;

/* A point's weight for a joint, or its offset in a morph. */
typedef struct brine_influence {
    uint32_t point, source;
    float amounts[3];
} brine_influence;

typedef BRINE_ARRAY(brine_influence) brine_influences;

typedef struct brine_rig_mesh {
    brine_geometry *rest;
    brine_influences weights, offsets;
} brine_rig_mesh;

typedef struct brine_rig_node {
    double *values;
    size_t value_count;
    BRINE_ARRAY(brine_track) tracks;
    const brine_affine *matrix; /* in place of the values, unless they are driven; or NULL */
    const brine_pivots *pivots; /* or NULL */
    const brine_rig_mesh *mesh;
    BRINE_ARRAY(brine_joint) joints;
    BRINE_ARRAY(brine_morph) morphs;
    const brine_rig_camera *camera;
} brine_rig_node;

typedef struct brine_rig {
    brine_asset asset;
    BRINE_ARRAY(brine_rig_node) nodes; /* by object */
    BRINE_ARRAY(brine_rig_mesh *) meshes;
} brine_rig;

/* ---- Filling one in ---- */

brine_rig *brine_rig_create(const char *format_name, brine_asset **asset, brine_error *error);
/* Adds a group at rest. The pointer lasts until the next is added. */
brine_rig_node *brine_rig_add_node(brine_rig *rig, const char *name, size_t parent,
                                   size_t morph_count, brine_error *error);
bool brine_rig_set_matrix(brine_rig *rig, brine_rig_node *node, brine_affine matrix,
                          brine_error *error);
bool brine_rig_set_camera(brine_rig *rig, brine_rig_node *node, brine_rig_camera camera,
                          brine_error *error);
/* An empty mesh, which the rig owns. */
brine_rig_mesh *brine_rig_add_mesh(brine_rig *rig, brine_error *error);
/* One of 0 is left out. */
bool brine_rig_add_offset(brine_rig_mesh *mesh, size_t point, size_t morph, const double offset[3],
                          brine_error *error);
/* Finishes the draft as the mesh's. Its influences are given by the draft's points. */
bool brine_rig_finish_mesh(brine_rig *rig, brine_rig_mesh *mesh, brine_draft *draft, bool ok,
                           brine_vertex_identity identity, brine_error *error);
bool brine_rig_add_clip(brine_rig *rig, const char *name, brine_error *error);
/* Its keys are zeroed, with handles that reach a third of the way. */
bool brine_rig_make_curve(brine_rig *rig, size_t count, brine_curve *curve, brine_error *error);
/* To the last clip. Fails unless the keys are finite and in order. */
bool brine_rig_add_track(brine_rig *rig, size_t object, brine_track track, brine_error *error);
/* Works out the objects' kinds, what changes, and which clips are the usual ones. */
bool brine_rig_finish(brine_rig *rig, brine_error *error);

/* ---- Evaluating ---- */

/* Writes `count` of the node's values, from `first` on, as they are on a cue and a nudge. */
void brine_rig_values(const brine_rig *rig, size_t object, brine_cue cue, double nudge,
                      size_t first, size_t count, double *values);
brine_geometry *brine_rig_shape(brine_posing *posing, size_t object, brine_error *error);
