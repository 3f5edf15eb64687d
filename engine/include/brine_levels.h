/* An adaptive grid: tiles in levels, each with twice the voxel of the one before. It is
 * block-structured refinement (Berger and Colella, Local Adaptive Mesh Refinement for Shock
 * Hydrodynamics, 1989), with one substep for all levels.
 *
 * All levels lie in one set of tiles, and a tile's neighbours are those of its own level. So a
 * kernel reads past the edge of its level as it reads anywhere else. It finds there either ghost
 * cells, which are interpolated from the coarser level, or covered cells, which are the means of
 * the finer one. Every tile but the coarsest has a parent that is no ghost, so levels that meet
 * differ by one.
 *
 * A solver asks for levels with brine_state_set_levels. Without that, all its cells are leaves. */
#ifndef BRINE_LEVELS_H
#define BRINE_LEVELS_H

#include "brine_stencil.h"

/* The values of a state's `roles`, which is NaN in absent tiles. A tile is a ghost as a whole, and
 * is covered by eighths. */
#define BRINE_LEAF 1.0F
#define BRINE_COVERED 0.0F
#define BRINE_GHOST (-1.0F)

/* For a solver's `configure`. `coarsest` is at most BRINE_COARSEST. */
BRINE_API void brine_state_set_levels(brine_state *state, int coarsest);

static inline bool brine_tile_is_ghost(const brine_state *state, size_t tile) {
    return state->roles && *brine_cells_of(state->roles, tile) == BRINE_GHOST;
}

/* The lowest cell of one of a tile's eighths. Bits 4, 2 and 1 are for x, y and z. */
static inline size_t brine_octant_cell(int octant) {
    return (size_t)((octant & 4) << 6 | (octant & 2) << 4 | (octant & 1) << 2);
}

static inline int brine_cell_octant(size_t cell) {
    return (int)((cell >> 6 & 4) | (cell >> 4 & 2) | (cell >> 2 & 1));
}

static inline bool brine_tile_has_leaves(const brine_state *state, size_t tile) {
    bool has_any = !state->roles;
    for (int octant = 0; !has_any && octant < 8; octant++)
        has_any = brine_cells_of(state->roles, tile)[brine_octant_cell(octant)] == BRINE_LEAF;
    return has_any;
}

/* Whether a tile, or one across a face of it, has cells that are not leaves. */
BRINE_API bool brine_tile_meets_levels(const brine_state *state, size_t tile);

BRINE_INLINE vint vis_leaf(const brine_state *state, size_t cell) {
    return state->roles ? vload(state->roles + cell) == BRINE_LEAF : (vint){0} - 1;
}

/* The volume that cells count for, in finest cells: 0 unless they are leaves. */
BRINE_INLINE vfloat vleaf_volume(const brine_state *state, size_t cell) {
    int level = brine_tile_level(&state->tiles, cell / BRINE_CELLS);
    return vwhere(vis_leaf(state, cell), vsplat((float)(1 << 3 * level)));
}

/* Whether faces lie within one level: between leaves, or between a leaf and no tile. */
BRINE_INLINE vint vis_plain_face(const brine_star *roles, size_t i, int axis, int side) {
    return ~((vload(roles->own + i) < BRINE_LEAF) | (vbeside(roles, i, axis, side) < BRINE_LEAF));
}

/* Whether a level decides its faces' values: they are plain, or on the fine side of a junction. */
BRINE_INLINE vint vis_own_face(const brine_star *roles, size_t i, int axis, int side) {
    return vis_plain_face(roles, i, axis, side) |
           (vload(roles->own + i) * vbeside(roles, i, axis, side) == BRINE_LEAF * BRINE_GHOST);
}

/* ---- Choosing the tiles ---- */

typedef struct brine_grading {
    brine_places wanted;  /* tiles of any levels, which may be ghosts */
    brine_places refined; /* those that may not */
    /* Whether a place beside a refined tile needs a ghost. The old tiles are still there. */
    bool (*needs_ghost)(const void *user, brine_coordinate place);
    const void *user;
} brine_grading;

/* brine_state_retile for an adaptive grid, which adds ghosts and parents, and sets the roles. It
 * frees both lists, and leaves the cells' earlier roles in the back buffer. */
BRINE_API bool brine_state_grade(brine_state *state, brine_grading *grading, brine_error *error);

/* ---- Passing values between levels. Unknown values are left out of means and slopes. ---- */

typedef struct brine_graded_grid {
    float *cells;
    brine_site site; /* the centres, or the faces across one axis */
    /* 0; or, for a distance in each level's own voxels, the depth at which it is clamped inside.
     * `outside` is then its clamp on the other side. */
    float inside, outside;
    bool is_stale; /* in ghosts, so that the coarser level decides their faces beside leaves too */
} brine_graded_grid;

/* Restricts grids to the covered cells, and prolongs them to the ghosts. Faces between a leaf and a
 * ghost belong to the finer level. It exchanges the halos. */
BRINE_API void brine_join_levels(const brine_state *state, const brine_graded_grid *grids,
                                 size_t count);
/* Prolongs grids to the ghosts of one level, and also to their faces beside its leaves. */
BRINE_API void brine_bound_level(const brine_state *state, int level,
                                 const brine_graded_grid *grids, size_t count);
/* Prolongs grids to the tiles that brine_state_grade has just added. */
BRINE_API void brine_fill_new_tiles(const brine_state *state, const brine_graded_grid *grids,
                                    size_t count);

/* ---- Junctions, where one face of a coarse leaf meets four fine leaves ---- */

/* Each cell is an index into the state's arrays. */
typedef struct brine_junction {
    size_t fine[4], ghosts[4]; /* on the two sides of each fine face */
    size_t coarse, covered;    /* on the two sides of the coarse face */
    int level;                 /* of the fine cells */
    int axis;
    int side; /* -1 or 1: from the fine cells to the coarse one */
} brine_junction;

/* Where the values of a junction's faces lie. */
static inline size_t brine_fine_face(const brine_junction *junction, int k) {
    return junction->side > 0 ? junction->ghosts[k] : junction->fine[k];
}

static inline size_t brine_coarse_face(const brine_junction *junction) {
    return junction->side > 0 ? junction->coarse : junction->covered;
}

/* Visits, in a fixed order, the junctions with a side that this rank owns. */
typedef void brine_junction_task(void *user, const brine_junction *junction);
BRINE_API void brine_each_junction(const brine_state *state, brine_junction_task *task, void *user);

static inline bool brine_owns_cell(const brine_tiles *tiles, size_t cell) {
    return cell / BRINE_CELLS >= tiles->first && cell / BRINE_CELLS < tiles->end;
}

#endif
