/* Building the tiles of brine_tiles.h. */
#pragma once

#include "engine/base/lattice.h"
#include "engine/base/memory.h"
#include "engine/sparse/communicator.h"

/* Builds the tiles that any rank wants, in any order and with repeats. The caller has set the
 * members down to `coarsest`, and must release the tiles even if memory runs out. Sorts `wanted`.
 */
bool brine_tiles_build(brine_tiles *tiles, brine_places *wanted);
void brine_tiles_release(brine_tiles *tiles);

/* Replaces `places` with those that any rank lists within this rank's range and halo, sorted and
 * without repeats. False if out of memory. */
bool brine_tiles_share(const brine_tiles *tiles, brine_places *places);

typedef struct brine_tile_run {
    size_t first, end;
} brine_tile_run;

/* With `owned`, this rank's tiles that are in the halo of `rank`. Otherwise, the tiles of this
 * rank's halo that `rank` owns. */
brine_tile_run brine_tiles_border(const brine_tiles *tiles, int rank, bool owned);

/* Floats for every cell of `count` tiles, with room for vectors to read a little past either end.
 * They start as 0. */
float *brine_cells_allocate(size_t count);
void brine_cells_free(float *cells);

/* Whether all of a tile's cells have the same bits. */
static inline bool brine_cells_are_alike(const float *cells, size_t tile) {
    const char *first = (const char *)(cells + tile * BRINE_CELLS);
    return memcmp(first, first + sizeof *cells, (BRINE_CELLS - 1) * sizeof *cells) == 0;
}
