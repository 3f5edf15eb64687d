#include "brine_stencil.h"

BRINE_DISPATCHED(void, brine_block_fill,
                 (brine_block * block, const brine_tiles *tiles, const float *cells, size_t tile,
                  brine_margin margin),
                 (block, tiles, cells, tile, margin), tiles->isa) {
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

typedef struct extension {
    const brine_tiles *tiles;
    float *cells, *scratch;
    const uint8_t *limits;
    int layer;
} extension;

/* What a tile's mark tells of the last layer. */
enum {
    UNCHANGED,
    GREW,
    FULL
};

/* Nothing is known of what ghosts have done. */
static bool is_at_front(const extension *job, size_t tile) {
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

/* Leaves its next mark as its tally, since other tiles are still reading the marks. */
static void grow_tile(void *user, size_t tile) {
    const extension *job = user;
    if (!is_at_front(job, tile)) {
        job->tiles->tallies[tile] =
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
    job->tiles->tallies[tile] = vany(any_grew) ? GREW : vany(any_unknown) ? UNCHANGED : FULL;
}

static void keep_growth(void *user, size_t tile) {
    const extension *job = user;
    if ((job->tiles->marks[tile] = (uint8_t)job->tiles->tallies[tile]) == GREW)
        memcpy(brine_cells_of(job->cells, tile), brine_cells_of(job->scratch, tile),
               BRINE_CELLS * sizeof(float));
}

BRINE_DISPATCHED(void, brine_extrapolate,
                 (const brine_tiles *tiles, float *cells, float *scratch, int layers,
                  const uint8_t *limits),
                 (tiles, cells, scratch, layers, limits), tiles->isa) {
    extension job = {tiles, .limits = limits};
    job.cells = cells;
    job.scratch = scratch;
    for (; job.layer < layers; job.layer++) {
        brine_each_tile(tiles, grow_tile, &job);
        brine_each_tile(tiles, keep_growth, &job);
        brine_exchange_halo(tiles, cells);
    }
}
