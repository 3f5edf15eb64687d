/* Copying a tile's surroundings into a block, and extrapolation. Extrapolation is the breadth-first
 * kind of Bridson, Fluid Simulation for Computer Graphics: it adds one layer at a time. The front
 * is found in masks of a bit for each cell, so only the vectors on it are worked out. */
#include "brine_stencil.h"

#include <assert.h>

/* Copies the rows that one column of three tiles gives, with `half` floats from each neighbour. */
BRINE_INLINE void fill_rows(brine_block *block, const float *const from[3], const int xs[2],
                            const int ys[2], size_t half) {
    for (int x = xs[0]; x < xs[1]; x++) {
        float *row = block->values + (ptrdiff_t)(x * BRINE_BLOCK_X + ys[0] * BRINE_BLOCK_Y);
        size_t at = (size_t)(x & 7) * 64 + (size_t)(ys[0] & 7) * 8;
        for (int y = ys[0]; y < ys[1]; y++, row += BRINE_BLOCK_Y, at += 8) {
            memcpy(row + 8 - half, from[0] + at + 8 - half, half * sizeof *row);
            memcpy(row + 8, from[1] + at, 8 * sizeof *row);
            memcpy(row + 16, from[2] + at, half * sizeof *row);
        }
    }
}

BRINE_DISPATCHED(void, brine_block_fill,
                 (brine_block * block, const brine_tiles *tiles, const float *cells, size_t tile,
                  brine_margin margin),
                 (block, tiles, cells, tile, margin), tiles->isa) {
    assert(tile < tiles->count && margin.along[0] <= 8 && margin.along[1] <= 8);
    const int xs[] = {8 - margin.along[0], 8, 16, 16 + margin.along[0]};
    const int ys[] = {8 - margin.along[1], 8, 16, 16 + margin.along[1]};
    for (size_t column = 0; column < 9; column++) {
        const uint32_t *around = &tiles->around[tile][3 * column];
        const float *from[] = {cells + (size_t)around[0] * BRINE_CELLS,
                               cells + (size_t)around[1] * BRINE_CELLS,
                               cells + (size_t)around[2] * BRINE_CELLS};
        if (margin.along[2] <= 4)
            fill_rows(block, from, xs + column / 3, ys + column % 3, 4);
        else
            fill_rows(block, from, xs + column / 3, ys + column % 3, 8);
    }
}

/* ---- Extrapolation ---- */

#define LANE_BITS ((1U << BRINE_LANES) - 1)
#define FIRST_Z 0x0101010101010101U /* the cells of a mask's word, which has one x */

/* A tile's masks. */
enum {
    KNOWN,
    FRONT /* the unknown cells that touch a known one */
};

typedef struct extrapolation {
    const brine_tiles *tiles;
    float *cells, *scratch;
    const uint8_t *limits;
    int layer;
} extrapolation;

static void find_known(void *user, size_t tile) {
    const extrapolation *job = user;
    const float *cells = brine_cells_of(job->cells, tile);
    for (size_t x = 0; x < 8; x++) {
        uint64_t known = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 64; i += BRINE_LANES)
            known |= (uint64_t)vbits(vis_known(vload(cells + 64 * x + i))) << i;
        job->tiles->masks[tile][KNOWN][x] = known;
    }
}

static void find_known_in_halo(extrapolation *job) {
    for (size_t tile = 1; tile < job->tiles->first; tile++)
        find_known(job, tile);
    for (size_t tile = job->tiles->end; tile < job->tiles->count; tile++)
        find_known(job, tile);
}

/* Returns whether the tile has any. */
static bool find_front(const brine_tiles *tiles, size_t tile) {
    const uint64_t *own = tiles->masks[tile][KNOWN], *beside[3][2];
    uint64_t any = 0;
    for (int face = 0; face < 6; face++)
        beside[face / 2][face % 2] =
            tiles->masks[brine_tile_beside(tiles, tile, face / 2, face % 2 * 2 - 1)][KNOWN];
    for (int x = 0; x < 8; x++) {
        uint64_t near =
            (x > 0 ? own[x - 1] : beside[0][0][7]) | (x < 7 ? own[x + 1] : beside[0][1][0]);
        near |= own[x] << 8 | beside[1][0][x] >> 56 | own[x] >> 8 | beside[1][1][x] << 56;
        near |= (own[x] << 1 & ~FIRST_Z) | (beside[2][0][x] >> 7 & FIRST_Z);
        near |= (own[x] & ~FIRST_Z) >> 1 | (beside[2][1][x] & FIRST_Z) << 7;
        any |= tiles->masks[tile][FRONT][x] = near & ~own[x];
    }
    return any;
}

/* The new values wait in the scratch, since other tiles are still reading the old. */
static void grow_tile(void *user, size_t tile) {
    const extrapolation *job = user;
    const brine_tiles *tiles = job->tiles;
    tiles->marks[tile] =
        (!job->limits || job->layer < job->limits[tile]) && find_front(tiles, tile);
    if (!tiles->marks[tile])
        return;
    brine_star star = brine_star_of(tiles, job->cells, tile);
    float *out = brine_cells_of(job->scratch, tile);
    for (size_t slice = 0; slice < BRINE_CELLS; slice += 64) {
        uint64_t front = tiles->masks[tile][FRONT][slice / 64];
#pragma GCC unroll 8
        for (size_t within = 0; within < 64; within += BRINE_LANES) {
            if (!(front >> within & LANE_BITS))
                continue;
            size_t i = slice | within;
            vfloat own = vload(star.own + i), sum = {0};
            vint count = {0};
            BRINE_EACH_AXIS (axis) {
                vfloat low = vbeside(&star, i, axis, -1), high = vbeside(&star, i, axis, 1);
                sum += vwhere(vis_known(low), low) + vwhere(vis_known(high), high);
                count -= vis_known(low) + vis_known(high);
            }
            vstore(out + i, vselect(~vis_known(own) & (count > 0), sum / vfrom_int(count), own));
        }
    }
}

static void keep_growth(void *user, size_t tile) {
    const extrapolation *job = user;
    for (size_t x = 0; job->tiles->marks[tile] && x < 8; x++) {
        uint64_t front = job->tiles->masks[tile][FRONT][x];
        job->tiles->masks[tile][KNOWN][x] |= front;
        while (front) {
            size_t within = (size_t)__builtin_ctzll(front) / BRINE_LANES * BRINE_LANES;
            size_t cell = tile * BRINE_CELLS + 64 * x + within;
            vstore(job->cells + cell, vload(job->scratch + cell));
            front &= ~((uint64_t)LANE_BITS << within);
        }
    }
}

BRINE_DISPATCHED(void, brine_extrapolate,
                 (const brine_tiles *tiles, float *cells, float *scratch, int layers,
                  const uint8_t *limits),
                 (tiles, cells, scratch, layers, limits), tiles->isa) {
    extrapolation job = {tiles, .limits = limits};
    job.cells = cells;
    job.scratch = scratch;
    if (layers > 0)
        brine_each_tile(tiles, find_known, &job);
    for (; job.layer < layers; job.layer++) {
        find_known_in_halo(&job);
        brine_each_tile(tiles, grow_tile, &job);
        brine_each_tile(tiles, keep_growth, &job);
        brine_exchange_halo(tiles, cells);
    }
}
