/* Meshes in files. */
#pragma once

#include "engine/base/affine.h"
#include "engine/base/memory.h"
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
} brine_mesh_file;

bool brine_is_ply(const char *path);

/* All the faces of the file's objects, in their places, in the file's own units and axes. */
brine_geometry *brine_mesh_import(brine_mesh_file *file, brine_error *error);
void brine_mesh_file_release(brine_mesh_file *file);

/* Takes an imported mesh over, and returns what it makes of it. */
typedef brine_geometry *brine_mesh_finisher(brine_geometry *mesh, const brine_setup *setup,
                                            const char *path, brine_error *error);

/* The finished mesh, from the context's cache if neither the file nor those that it refers to have
 * changed. Either way, each of them goes through brine_setup_file. `key` identifies `finish`. */
brine_geometry *brine_share_mesh(const brine_setup *setup, brine_key key, brine_mesh_file file,
                                 brine_mesh_finisher *finish, brine_error *error);

/* ---- Units and axes ---- */

/* The names of a file's axes, as a parameter's choices. */
#define BRINE_AXIS_NAMES "y", "z", "x", "-y", "-z", "-x"

typedef struct brine_mesh_space {
    double unit; /* in metres */
    int up;      /* the axis that becomes y, among BRINE_AXIS_NAMES */
    int front;   /* 1 + the one that becomes z, or 0 for the one that is usual with that `up` */
    bool left_handed; /* x is then the opposite of y cross z */
} brine_mesh_space;

/* Whether files of this name state units and axes that importing does not apply. */
bool brine_mesh_states_space(const char *path);
/* From the file's header. Metres with y up if it states nothing, or cannot be opened. */
bool brine_mesh_read_space(const char *path, brine_mesh_space *space, brine_error *error);
/* Fails if `front` lies along `up`. */
bool brine_mesh_space_to_world(const brine_mesh_space *space, brine_affine *map,
                               brine_error *error);
