/* A file of objects that may move: meshes, points, curves and cameras, in a tree of transforms. An
 * open asset never changes, and any thread may read it. All of it is in the file's own units, axes
 * and seconds. */
#pragma once

#include "engine/io/file.h"
#include "engine/io/mesh/file.h"

#define BRINE_NO_OBJECT SIZE_MAX
#define BRINE_USUAL_CLIPS SIZE_MAX

typedef enum brine_object_kind {
    BRINE_GROUP_OBJECT = 1 << 0, /* a transform or a joint */
    BRINE_MESH_OBJECT = 1 << 1,
    BRINE_POINTS_OBJECT = 1 << 2,
    BRINE_CURVES_OBJECT = 1 << 3,
    BRINE_CAMERA_OBJECT = 1 << 4,
    BRINE_UNREAD_OBJECT = 1 << 5, /* a surface that is not of polygons */
} brine_object_kind;

typedef struct brine_object {
    const char *name;
    size_t parent; /* which comes before it */
    brine_object_kind kind;
    /* What changes with time: its own transform; whether it is visible; its points or its lens. */
    bool moves, blinks, deforms;
    bool is_skinned; /* its points are placed by their joints, and not by its transform */
} brine_object;

typedef struct brine_clip {
    const char *name; /* NULL for the one animation of a format that has no clips */
    brine_interval times;
    bool is_usual;       /* it plays if none is named */
    const char *problem; /* why it cannot be played, or NULL */
} brine_clip;

/* What to show. */
typedef struct brine_cue {
    size_t clip;
    double time;
    bool is_still; /* as it was modelled, with no animation, skins, morphs or hiding */
} brine_cue;

typedef struct brine_placement {
    brine_affine map, rate; /* the second is the first's derivative */
    bool is_hidden;
    bool is_absolute; /* it ignores its parent's transform */
} brine_placement;

/* A camera looks along its -z, with its y up. Sizes are on a screen at a distance of 1. */
typedef struct brine_lens {
    double half_width;      /* 0 if the file leaves it to the picture's shape, */
    double half_height;     /* and gives this */
    double shift[2];        /* of the picture's middle, to the right and up */
    double focus, aperture; /* lengths; 0 if the file has none */
    size_t target;          /* an object that it is turned to face, upright, */
    double roll;            /* and then by these degrees, anticlockwise */
} brine_lens;

typedef struct brine_asset brine_asset;

/* An asset on one cue. It remembers the objects that it has placed, and so is one thread's. */
typedef struct brine_posing {
    const brine_asset *asset;
    brine_cue cue;
    const bool *shown; /* by object: those that are visible whatever the file says; or NULL */
    brine_placement *placements;
    bool *is_placed;
} brine_posing;

typedef struct brine_asset_format {
    /* Within its parent. */
    bool (*place)(const brine_asset *asset, size_t object, brine_cue cue, brine_placement *local,
                  brine_error *error);
    /* In its own space unless it is skinned, with a velocity if it deforms. It may borrow arrays.
     */
    brine_geometry *(*shape)(brine_posing *posing, size_t object, brine_error *error);
    bool (*lens)(const brine_asset *asset, size_t object, brine_cue cue, brine_lens *lens,
                 brine_error *error);
    void (*release)(brine_asset *asset); /* what the format has added to it */
} brine_asset_format;

/* Each format's own struct starts with this. */
struct brine_asset {
    const brine_asset_format *format;
    const char *format_name;
    BRINE_ARRAY(brine_object) objects;
    BRINE_ARRAY(brine_clip) clips;
    brine_mesh_space space;
    double fps; /* that it was made at; 0 if it does not say */
    brine_arena arena;
    size_t bytes; /* besides the arena's */
};

/* Whether a file is of such a format. The others are plain meshes, or points. */
bool brine_is_asset(const char *path);
/* The same, of the formats that are read by sample: Alembic and USD. */
bool brine_is_cache_asset(const char *path);
brine_asset *brine_asset_open(brine_mesh_file *file, brine_error *error);
void brine_asset_destroy(brine_asset *asset);

/* Like "/rig/arm/hand". */
brine_path brine_object_path(const brine_asset *asset, size_t object);
const char *brine_object_kind_name(brine_object_kind kind);
/* The nearest of an object and its ancestors that moves, or BRINE_NO_OBJECT. */
size_t brine_object_mover(const brine_asset *asset, size_t object);

/* By its name, or its number from 1. NULL gives the usual ones. `times` is empty if nothing plays.
 */
bool brine_asset_clip(const brine_asset *asset, const char *name, size_t *clip,
                      brine_interval *times, brine_error *error);

/* As it was modelled, or else at its first sample. */
brine_cue brine_still_cue(const brine_asset *asset);

/* ---- Choosing objects ---- */

typedef struct brine_selection {
    BRINE_ARRAY(size_t) objects;
    bool *shown;         /* as in brine_posing: hidden objects that were asked for by name */
    bool moves, changes; /* the second: other than by moving rigidly */
} brine_selection;

/* Those of these kinds, that are or lie under objects which match. A pattern is the shell's. With a
 * slash it is matched with the ends of paths, and else with names; NULL matches all. Fails if there
 * are none. Release the selection in any case. */
bool brine_asset_select(const brine_asset *asset, const char *pattern, unsigned kinds,
                        brine_selection *selection, brine_error *error);
void brine_selection_release(brine_selection *selection);

/* ---- Posing ---- */

/* Fills in the rest of a posing. Release it in any case. */
bool brine_posing_start(brine_posing *posing, brine_error *error);
void brine_posing_release(brine_posing *posing);
/* In the world. NULL after a failure. */
const brine_placement *brine_posing_place(brine_posing *posing, size_t object, brine_error *error);
/* The visible ones among these objects, in the world, as one. Its velocities are those of a
 * playback at `speed`; and it has them if `has_velocity`, or if the file does. It `ages` if a part
 * jumps from sample to sample with none. */
brine_geometry *brine_posing_gather(brine_posing *posing, const size_t *objects, size_t count,
                                    double speed, bool has_velocity, brine_error *error);
