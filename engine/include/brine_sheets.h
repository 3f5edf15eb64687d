/* For solvers that work in plan, with one value for each vertical column of the world. Such a grid
 * is a sheet, and its solver is flagged BRINE_SHEETS.
 *
 * A tile's 512 cells are then 16 columns along x by 32 along z, z fastest, and its place has y = 0.
 * The state's `voxel` is a column's width. Loops, halos, checkpoints and ranks are those of
 * brine_tiles.h; its functions that give positions or boxes do not apply. */
#ifndef BRINE_SHEETS_H
#define BRINE_SHEETS_H

#include "brine_kernel.h"
#include "brine_solver.h"

enum {
    BRINE_SHEET_ROWS = 16,  /* of a tile, along x */
    BRINE_SHEET_LENGTH = 32 /* of each row, along z */
};

/* A sheet's two axes are 0 for x and 1 for z. */
#define BRINE_EACH_WAY(way) _Pragma("GCC unroll 2") for (int way = 0; (way) < 2; (way)++)

/* The world's x or z at the centre of a tile's cell. */
static inline double brine_sheet_coordinate(const brine_state *state, size_t tile, size_t cell,
                                            int way) {
    brine_coordinate place = state->tiles.places[tile];
    size_t within = way ? cell % BRINE_SHEET_LENGTH : cell / BRINE_SHEET_LENGTH;
    double first = way ? (double)place.z * BRINE_SHEET_LENGTH : (double)place.x * BRINE_SHEET_ROWS;
    return (first + (double)within + 0.5) * state->voxel;
}

/* Whether a tile lacks a neighbour along x or z. */
static inline bool brine_sheet_is_outermost(const brine_tiles *tiles, size_t tile) {
    bool lacks = false;
    for (int side = 0; side < 4; side++)
        lacks |= !brine_tile_beside(tiles, tile, side & 2, side % 2 ? 1 : -1);
    return lacks;
}

/* The box around a span of tiles, at these heights. */
BRINE_API brine_box brine_sheet_box(const brine_state *state, brine_span span,
                                    brine_interval heights);

/* ---- Patches: a tile's cells with those around them, for stencils ---- */

enum {
    BRINE_PATCH_MARGIN = 2,
    BRINE_PATCH_STRIDE = 48, /* from one row to the next, which keeps every row aligned */
    BRINE_PATCH_END = BRINE_SHEET_ROWS * BRINE_PATCH_STRIDE
};

typedef struct brine_patch {
    _Alignas(
        64) float values[(BRINE_SHEET_ROWS + 2 * BRINE_PATCH_MARGIN) * BRINE_PATCH_STRIDE + 32];
} brine_patch;

/* Steps `cell` through a tile's cells in an array a vector at a time, and `at` through the same in
 * a patch. */
#define BRINE_EACH_PATCH_VECTOR(at, cell, tile)                                                    \
    for (size_t cell = (tile)*BRINE_CELLS, at = 0; at < BRINE_PATCH_END;                           \
         cell += BRINE_LANES, at += BRINE_LANES + (cell % BRINE_SHEET_LENGTH ? 0 : 16))

/* Returns where the tile's first cell is in the patch. */
BRINE_INLINE const float *brine_patch_fill(brine_patch *patch, const brine_tiles *tiles,
                                           const float *cells, size_t tile) {
    const ptrdiff_t margin = BRINE_PATCH_MARGIN, length = BRINE_SHEET_LENGTH;
    float *first = patch->values + margin * BRINE_PATCH_STRIDE + 16;
#pragma GCC unroll 20
    for (ptrdiff_t row = -margin; row < BRINE_SHEET_ROWS + margin; row++) {
        const uint32_t *along = tiles->around[tile] + BRINE_ITSELF +
                                (row < 0                  ? -9
                                 : row < BRINE_SHEET_ROWS ? 0
                                                          : 9);
        const float *from = cells + (row & (BRINE_SHEET_ROWS - 1)) * length;
        float *to = first + row * BRINE_PATCH_STRIDE;
        BRINE_EACH_VECTOR (i, BRINE_SHEET_LENGTH)
            vstore(to + i, vload(from + (size_t)along[0] * BRINE_CELLS + i));
        memcpy(to - margin, from + (size_t)along[-1] * BRINE_CELLS + length - margin,
               margin * sizeof *to);
        memcpy(to + length, from + (size_t)along[1] * BRINE_CELLS, margin * sizeof *to);
    }
    return first;
}

/* From a cell of a patch to the next along an axis. */
BRINE_INLINE ptrdiff_t brine_patch_step(int way) {
    return way ? 1 : BRINE_PATCH_STRIDE;
}

/* ---- Inputs ---- */

/* The centres of a tile's cells, at one height and with one filter width. */
BRINE_API void brine_sheet_samples(const brine_probe *probe, double y, double width,
                                   brine_samples *samples);

/* Adds the tiles that come within `margin` metres of the inside of a surface, which is looked for
 * between two heights. `name` is the input's, for the message if it has no end or is too large. */
BRINE_API bool brine_search_sheet(const brine_solver *solver, size_t input, const char *name,
                                  brine_interval heights, double margin, brine_places *found,
                                  brine_error *error);

/* Replaces each sample's y with the height of the lowest face of a surface that looks upward; so a
 * bridge does not count if it has ground under it. An open mesh is such a face. That is NaN in a
 * column that has nothing, and the top of `heights` in one that is solid all the way up. Outside
 * `heights` it looks for a kilometre, and may miss thin things. */
BRINE_API bool brine_probe_ground(const brine_probe *probe, size_t input, brine_interval heights,
                                  brine_samples *samples);

/* ---- Outputs ---- */

/* An output sheet as a field that does not depend on y. It is a cubic B-spline through space,
 * linear between frames, and 0 beyond the tiles. */
BRINE_API const brine_node *brine_make_stored_sheet(brine_builder *builder,
                                                    const brine_node *simulation, const char *name,
                                                    brine_stored_kind kind);

#endif
