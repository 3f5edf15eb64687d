/* From particles to cells, by the same trilinear weights with which they read them. */
#pragma once

#include "engine/solve/particles.h"
#include "engine/solve/stencil.h"

BRINE_INLINE void vload_positions(const brine_bucket *bucket, size_t i, vfloat at[3]) {
    BRINE_EACH_AXIS (axis)
        at[axis] = vload(brine_column(bucket, (size_t)axis) + i);
}

/* The cells of the particles at `i`, in their tile. */
BRINE_INLINE vint vparticle_cells(const brine_bucket *bucket, size_t i) {
    vint cell = {0};
    BRINE_EACH_AXIS (axis)
        cell = cell << 3 | vto_int(vclamp(vload(brine_column(bucket, (size_t)axis) + i), 0, 7));
    return cell;
}

/* Sums for a tile and one cell around it. Each is a value and then a weight. */
enum {
    BRINE_SUMS_Y = 10,
    BRINE_SUMS_X = 10 * BRINE_SUMS_Y
};

typedef struct brine_sums {
    _Alignas(64) float pairs[10 * BRINE_SUMS_X][2];
} brine_sums;

/* From a particle's modes to the values at the eight faces around it. */
BRINE_INLINE void vspread_modes(const vspot *spot, vfloat values[8]) {
    BRINE_EACH_AXIS (axis) {
#pragma GCC unroll 8
        for (int mode = 0; mode < 8; mode++) {
            int bit = 4 >> axis;
            if (mode & bit)
                continue;
            values[mode] = vfma(values[mode | bit], -spot->share[axis], values[mode]);
            values[mode | bit] += values[mode];
        }
    }
}

/* `values` are modes, as in vmodes, and are overwritten. */
BRINE_INLINE void brine_sum_particles(brine_sums *sums, const vfloat at[3], brine_site site,
                                      vfloat values[8], vint present) {
    vspot spot = {(vint){0} + BRINE_SUMS_X + BRINE_SUMS_Y + 1};
    BRINE_EACH_AXIS (axis) {
        vfloat held = vclamp(at[axis], 0, 8 - 0x1p-21F) - brine_site_offset(site, axis);
        spot.share[axis] = held - vfloor(held);
        spot.index += vto_int(vfloor(held)) * (axis == 0   ? BRINE_SUMS_X
                                               : axis == 1 ? BRINE_SUMS_Y
                                                           : 1);
    }
    vspread_modes(&spot, values);
    union {
        vfloat vectors[4][4];
        vquad quads[4][4][BRINE_QUADS];
    } rows;
#pragma GCC unroll 4
    for (size_t row = 0; row < 4; row++) {
        vfloat weight = (row & 2 ? spot.share[0] : 1.0F - spot.share[0]) *
                        (row & 1 ? spot.share[1] : 1.0F - spot.share[1]);
        vfloat high = vwhere(present, weight * spot.share[2]), low = vwhere(present, weight) - high;
        vfloat *parts = rows.vectors[row];
        parts[0] = vwhere(present, low * values[2 * row]);
        parts[1] = low;
        parts[2] = vwhere(present, high * values[2 * row + 1]);
        parts[3] = high;
        vquad_transpose(parts);
    }
    int32_t indices[BRINE_LANES];
    vspill(indices, spot.index);
    for (size_t lane = 0; lane < BRINE_LANES; lane++) {
#pragma GCC unroll 4
        for (size_t row = 0; row < 4; row++)
            *(vquad *)sums->pairs[(size_t)indices[lane] + (row >> 1) * BRINE_SUMS_X +
                                  (row & 1) * BRINE_SUMS_Y] += rows.quads[row][lane % 4][lane / 4];
    }
}

/* Other threads may be at the far side of the tiles around. */
static inline void brine_add_sums(const brine_tiles *tiles, size_t tile, const brine_sums *sums,
                                  int part, float *cells) {
    for (size_t x = 7; x < 17; x++) {
        for (size_t y = 7; y < 17; y++) {
            const uint32_t *column = &tiles->around[tile][(x >> 3) * 9 + (y >> 3) * 3];
            const float(*from)[2] = &sums->pairs[(x - 7) * BRINE_SUMS_X + (y - 7) * BRINE_SUMS_Y];
            float *row = cells + (x & 7) * 64 + (y & 7) * 8;
            if (column[0])
                brine_cells_of(row, column[0])[7] += from[0][part];
            for (size_t z = 0; column[1] && z < 8; z++)
                brine_cells_of(row, column[1])[z] += from[z + 1][part];
            if (column[2])
                brine_cells_of(row, column[2])[0] += from[9][part];
        }
    }
}

/* Adds one column of a tile's particles, and their weights. */
static inline void brine_splat_column(const brine_tiles *tiles, size_t tile,
                                      const brine_bucket *bucket, size_t column, brine_site site,
                                      float *values, float *weights) {
    if (!bucket->count)
        return;
    brine_sums sums = {{{0}}};
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3], modes[8] = {vload(brine_column(bucket, column) + i)};
        vload_positions(bucket, i, at);
        brine_sum_particles(&sums, at, site, modes, vwithin(i, bucket->count));
    }
    brine_add_sums(tiles, tile, &sums, 0, values);
    brine_add_sums(tiles, tile, &sums, 1, weights);
}

/* Clears the arrays, and has a task add each tile's sums to them. */
static inline void brine_splat(const brine_tiles *tiles, brine_tile_task *task, void *user,
                               float *const *arrays, size_t count) {
    for (size_t i = 0; i < count; i++)
        memset(brine_cells_of(arrays[i], 1), 0, (tiles->count - 1) * BRINE_CELLS * sizeof(float));
    brine_each_tile_apart(tiles, task, user);
    for (size_t i = 0; i < count; i++)
        brine_tiles_collect(tiles, arrays[i]);
}
