/* Copying a tile's surroundings into a block, and extrapolation. Extrapolation is the breadth-first
 * kind of Bridson, Fluid Simulation for Computer Graphics: it adds one layer at a time, and skips
 * the tiles that are away from the front. */
#include "brine_stencil.h"

#include <assert.h>

BRINE_DISPATCHED(void, brine_block_fill,
                 (brine_block * block, const brine_tiles *tiles, const float *cells, size_t tile,
                  brine_margin margin),
                 (block, tiles, cells, tile, margin), tiles->isa) {
    assert(tile < tiles->count && margin.along[0] <= 8 && margin.along[1] <= 8);
    for (ptrdiff_t x = 8 - margin.along[0]; x < 16 + margin.along[0]; x++) {
        for (ptrdiff_t y = 8 - margin.along[1]; y < 16 + margin.along[1]; y++) {
            const uint32_t *column = &tiles->around[tile][(x >> 3) * 9 + (y >> 3) * 3];
            const float *from = cells + (x & 7) * 64 + (y & 7) * 8;
            float *row = block->values + x * BRINE_BLOCK_X + y * BRINE_BLOCK_Y;
            for (size_t z = 0; z < 3; z++)
                memcpy(row + 8 * z, from + (size_t)column[z] * BRINE_CELLS, 8 * sizeof *row);
        }
    }
}

typedef struct extrapolation {
    const brine_tiles *tiles;
    float *cells, *scratch;
    const uint8_t *limits;
    int layer;
} extrapolation;

/* What a tile's mark tells of the last layer. */
enum {
    UNCHANGED,
    GREW,
    FULL
};

/* A tile beside the halo counts as at the front, since marks are not exchanged. */
static bool is_at_front(const extrapolation *job, size_t tile) {
    const brine_tiles *tiles = job->tiles;
    if (job->limits && job->layer >= job->limits[tile])
        return false;
    if (job->layer == 0 || tiles->marks[tile] != UNCHANGED)
        return job->layer == 0 || tiles->marks[tile] == GREW;
    for (int face = 0; face < 6; face++) {
        size_t other = brine_tile_beside(tiles, tile, face / 2, face % 2 * 2 - 1);
        if (other && (other < tiles->first || other >= tiles->end || tiles->marks[other] == GREW))
            return true;
    }
    return false;
}

/* The tile's next mark waits in `partials`, since other tiles are still reading the marks. */
static void grow_tile(void *user, size_t tile) {
    const extrapolation *job = user;
    if (!is_at_front(job, tile)) {
        job->tiles->partials[tile] =
            job->layer > 0 && job->tiles->marks[tile] == FULL ? FULL : UNCHANGED;
        return;
    }
    brine_star star = brine_star_of(job->tiles, job->cells, tile);
    float *out = brine_cells_of(job->scratch, tile);
    vint any_unknown = {0}, any_grew = {0};
    for (size_t slice = 0; slice < BRINE_CELLS; slice += 64) {
#pragma GCC unroll 4
        for (size_t within = 0; within < 64; within += BRINE_LANES) {
            size_t i = slice | within;
            vfloat own = vload(star.own + i), sum = {0};
            vint count = {0}, is_unknown = ~vis_known(own);
            if (vany(is_unknown)) {
                BRINE_EACH_AXIS (axis) {
                    vfloat low = vbeside(&star, i, axis, -1), high = vbeside(&star, i, axis, 1);
                    sum += vwhere(vis_known(low), low) + vwhere(vis_known(high), high);
                    count -= vis_known(low) + vis_known(high);
                }
                own = vselect(is_unknown & (count > 0), sum / vfrom_int(count), own);
                any_unknown |= is_unknown;
                any_grew |= is_unknown & (count > 0);
            }
            vstore(out + i, own);
        }
    }
    job->tiles->partials[tile] = vany(any_grew) ? GREW : vany(any_unknown) ? UNCHANGED : FULL;
}

static void keep_growth(void *user, size_t tile) {
    const extrapolation *job = user;
    if ((job->tiles->marks[tile] = (uint8_t)job->tiles->partials[tile]) == GREW)
        brine_cells_copy(job->cells, job->scratch, tile);
}

BRINE_DISPATCHED(void, brine_extrapolate,
                 (const brine_tiles *tiles, float *cells, float *scratch, int layers,
                  const uint8_t *limits),
                 (tiles, cells, scratch, layers, limits), tiles->isa) {
    extrapolation job = {tiles, .limits = limits};
    job.cells = cells;
    job.scratch = scratch;
    for (; job.layer < layers; job.layer++) {
        brine_each_tile(tiles, grow_tile, &job);
        brine_each_tile(tiles, keep_growth, &job);
        brine_exchange_halo(tiles, cells);
    }
}
