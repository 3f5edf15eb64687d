/* OpenVDB, behind C. */
#pragma once

#include "brine_node.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "engine/base/affine.h"
#include "engine/geometry/vector_names.h"
#include "engine/grid/leaves.h"

#pragma GCC visibility push(hidden)

#define BRINE_VDB_MAGIC " BDV"

typedef enum brine_grid_class {
    BRINE_GRID_UNKNOWN,
    BRINE_GRID_LEVEL_SET,
    BRINE_GRID_FOG,
    BRINE_GRID_STAGGERED,
} brine_grid_class;

/* What a file says of a grid, without reading its voxels. */
typedef struct brine_grid_header {
    const char *name;
    const char *type; /* "float", "half", "vec3s", "points", ... */
    int components;   /* 0 if it does not hold voxels that can be read */
    brine_grid_class grid_class;
    brine_vector_kind vectors; /* by its vector type, where most writers leave the default */
} brine_grid_header;

typedef struct brine_vdb_file brine_vdb_file;

/* Messages from these name the file. Grids are numbered from 0, in the file's order. */
brine_vdb_file *brine_vdb_open(const char *path, brine_error *error);
void brine_vdb_close(brine_vdb_file *file);
size_t brine_vdb_grid_count(const brine_vdb_file *file);
const brine_grid_header *brine_vdb_header(const brine_vdb_file *file, size_t index);

typedef struct brine_vdb_grid {
    brine_leaves leaves;
    brine_affine to_world; /* from voxels */
    brine_span active;     /* empty if active_voxels is 0 */
    uint64_t active_voxels;
    size_t bytes; /* that OpenVDB holds it in */
} brine_vdb_grid;

/* Reads that grid alone. It lasts until the next is read, or the file is closed. With
 * `crop`, all beyond its active voxels' box becomes background. */
const brine_vdb_grid *brine_vdb_read(brine_vdb_file *file, size_t index, bool crop,
                                     brine_error *error);

/* The same for the leaves in a box, which is in metres, and those beside them. No others are held
 * in memory at any time. */
const brine_vdb_grid *brine_vdb_read_within(brine_vdb_file *file, size_t index,
                                            const brine_box *box, brine_error *error);

/* A points grid, as a table for brine_gather_columns. `name` is its name, or its position from 1,
 * or NULL if the file has only one. */
brine_geometry *brine_vdb_read_points(const char *path, const char *name, brine_error *error);
/* A brine_writer, whose user is a geometry. */
bool brine_vdb_write_points(const char *path, const void *geometry, brine_error *error);

/* A grid to write or to mesh. */
typedef struct brine_baked_grid {
    const char *name;
    int components;
    brine_grid_class grid_class;
    double voxel_size;
    brine_span bounds; /* in voxels; none outside is active */
    brine_leaves leaves;
    bool all_active;  /* within the bounds, whatever their values */
    bool is_of_cells; /* voxel i lies at i + 1/2 voxels from the origin, and not at i */
    bool as_halves;   /* in a file */
} brine_baked_grid;

/* A level set's voxels are active within its band, and those of other grids where they are not 0.
 * A grid's name decides its vector type. `points` may be NULL. */
bool brine_vdb_write(const char *path, const brine_baked_grid *grids, size_t count,
                     const brine_geometry *points, brine_error *error);

/* Meshes the zero crossings, and keeps the faces whose centres lie in `box`. */
brine_geometry *brine_vdb_mesh(const brine_baked_grid *grid, const brine_box *box,
                               double adaptivity, brine_error *error);

/* Measures the distance to a mesh's faces, in voxels, out to `band` of them, and lends the result
 * to `use`. */
typedef bool brine_leaves_user(void *user, const brine_leaves *leaves, brine_error *error);
bool brine_vdb_measure_mesh(const brine_geometry *mesh, double voxel_size, float band,
                            bool is_signed, brine_leaves_user *use, void *user, brine_error *error);

/* For a program, which owns its standard streams. OpenVDB logs to C++'s standard output when it
 * meets some kinds of damage; this sends whatever any library prints there to standard error. */
void brine_divert_library_logs(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
