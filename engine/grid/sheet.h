/* A sparse grid in plan, ready to be sampled as a cubic B-spline. It is 0 where it has no tiles.
 *
 * Its coordinates count cells, and are whole at their centres. A knot interval runs from one centre
 * to the next, and each tile holds all the cells that its intervals read. */
#pragma once

#include "brine_sheets.h"
#include "engine/grid/leaves.h"

enum {
    BRINE_SHEET_PITCH = BRINE_SHEET_LENGTH + 4, /* from one row of a tile to the next */
    BRINE_SHEET_FLOATS = (BRINE_SHEET_ROWS + 3) * BRINE_SHEET_PITCH,
    BRINE_SHEET_BLOCK = 4 /* intervals along each side of what has a bound of its own */
};

typedef struct brine_sheet_bound {
    float low, high;
    float rise[2]; /* the most from one cell to the next, along x and z */
} brine_sheet_bound;

typedef struct brine_sheet_bounds {
    brine_sheet_bound whole;
    brine_sheet_bound blocks[BRINE_SHEET_ROWS / BRINE_SHEET_BLOCK]
                            [BRINE_SHEET_LENGTH / BRINE_SHEET_BLOCK];
} brine_sheet_bounds;

/* Tiles are numbered from 1, and tile 0 is all zeros. */
typedef struct brine_sheet {
    double cell; /* m */
    int components;
    brine_place_set tiles;
    float *values[3]; /* by component; a tile starts one cell before its first along each axis */
    brine_sheet_bounds *bounds[3];
} brine_sheet;

/* From leaves that are each a solver's tile, as in brine_sheets.h. NULL if out of memory. */
brine_sheet *brine_sheet_build(brine_context *context, const brine_leaves *leaves, int components,
                               double cell);
void brine_sheet_destroy(void *sheet);
size_t brine_sheet_bytes(const brine_sheet *sheet);

/* What holds for a component over a box, which is in metres. */
brine_sheet_bound brine_sheet_range(const brine_sheet *sheet, int component, const brine_box *box);
