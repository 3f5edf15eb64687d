/* Meshes in files. */
#pragma once

#include "engine/base/affine.h"
#include "engine/base/memory.h"
#include "engine/geometry/finish.h"
#include "engine/geometry/geometry.h"

/* ---- Reading ---- */

/* Another file that a reader opened, or looked for. */
typedef struct brine_mesh_reference {
    char *path;
    brine_key version; /* from brine_key_add_file just before; 0 if there was no such file */
} brine_mesh_reference;

typedef struct brine_mesh_file {
    const char *path;
    bool may_lack_end; /* a text that may have been cut off is taken to be whole */
    bool keeps_srgb;   /* colours are left as they are stored, and not made linear */
    bool is_alone;     /* no other file may be opened, as when its content is made up by a fuzzer */
    BRINE_ARRAY(brine_mesh_reference) references; /* set by reading, even if that fails */
    brine_finish_set *finishes;                   /* likewise */
} brine_mesh_file;

bool brine_is_ply(const char *path);

/* OBJ, PLY, STL or OFF: one object, which does not move. */
bool brine_is_plain_mesh(const char *path);
brine_geometry *brine_plain_mesh_read(brine_mesh_file *file, brine_error *error);
void brine_mesh_file_release(brine_mesh_file *file);

/* ---- Units and axes ---- */

/* The names of a file's axes, as a parameter's choices. */
#define BRINE_AXIS_NAMES "y", "z", "x", "-y", "-z", "-x"

typedef struct brine_mesh_space {
    double unit; /* in metres */
    int up;      /* the axis that becomes y, among BRINE_AXIS_NAMES */
    int front;   /* 1 + the one that becomes z, or 0 for the one that is usual with that `up` */
    bool left_handed; /* x is then the opposite of y cross z */
} brine_mesh_space;

/* From a file's axes, of which `front` and `right` are -1 if it does not state them. */
brine_mesh_space brine_mesh_space_of(double unit, int up, int front, int right);
/* Fails if `front` lies along `up`. */
bool brine_mesh_space_to_world(const brine_mesh_space *space, brine_affine *map,
                               brine_error *error);
