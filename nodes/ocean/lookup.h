/* Reading a sea state's tiles, with cubic B-splines. */
#pragma once

#include "brine_kernel.h"
#include "nodes/ocean/cascade.h"

/* Motion along y, x and z, and its derivatives along world x and z. */
typedef struct brine_motion {
    vfloat value[3], along_x[3], along_z[3];
} brine_motion;

typedef struct brine_spline {
    vfloat weight[4], slope[4];
} brine_spline;

BRINE_INLINE brine_spline brine_spline_at(vfloat t) {
    vfloat s = 1.0F - t, t2 = t * t, s2 = s * s, twothirds = vsplat(2.0F / 3);
    return (brine_spline){
        {s2 * s * (1.0F / 6), vfma(t2, vfma(t, vsplat(0.5F), vsplat(-1)), twothirds),
         vfma(s2, vfma(s, vsplat(0.5F), vsplat(-1)), twothirds), t2 * t * (1.0F / 6)},
        {s2 * -0.5F, t * vfma(t, vsplat(1.5F), vsplat(-2)), s * vfma(s, vsplat(-1.5F), vsplat(2)),
         t2 * 0.5F}};
}

/* One tile's motion, and its derivatives per texel. */
typedef struct brine_filtered {
    vfloat value[4], by_column[4], by_row[4];
} brine_filtered;

/* Both ways of filtering do the same arithmetic in the same order, so they give the same bits. */
BRINE_INLINE vfloat brine_weigh(const vfloat items[4], const vfloat weights[4]) {
    return vfma(items[3], weights[3],
                vfma(items[2], weights[2], vfma(items[1], weights[1], items[0] * weights[0])));
}

BRINE_INLINE void brine_filter_across(brine_filtered *result, int k, const vfloat heights[4],
                                      const vfloat slopes[4], const brine_spline *across) {
    result->value[k] = brine_weigh(heights, across->weight);
    result->by_column[k] = brine_weigh(heights, across->slope);
    result->by_row[k] = brine_weigh(slopes, across->weight);
}

/* For samples that share a cell, as neighbours mostly do in the long bands. */
BRINE_INLINE brine_filtered brine_filter_shared(const float *cell, const brine_spline *across,
                                                const brine_spline *down) {
    brine_filtered result;
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++) {
        vfloat heights[4], slopes[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            vfloat taps[4];
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++)
                taps[j] = vsplat(cell[4 * (j * BRINE_TILE_PITCH + i) + (size_t)c]);
            heights[i] = brine_weigh(taps, down->weight);
            slopes[i] = brine_weigh(taps, down->slope);
        }
        brine_filter_across(&result, c, heights, slopes, across);
    }
    return result;
}

BRINE_INLINE brine_spline brine_spline_of_quads(const brine_spline *spline, int k) {
    brine_spline result;
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) {
        result.weight[j] = vquad_splat(spline->weight[j], k);
        result.slope[j] = vquad_splat(spline->slope[j], k);
    }
    return result;
}

/* For any samples. A texel is a quad, so each round filters all three components of a quarter of
 * them. */
BRINE_INLINE brine_filtered brine_filter_apart(const float *texels, const int32_t *offsets,
                                               const brine_spline *across,
                                               const brine_spline *down) {
    brine_filtered result;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        brine_spline own = brine_spline_of_quads(down, k);
        vfloat heights[4], slopes[4], taps[4][4];
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++)
            vload_quad_rows(taps[j], texels + 4 * j * BRINE_TILE_PITCH, offsets + k);
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            vfloat column[] = {taps[0][i], taps[1][i], taps[2][i], taps[3][i]};
            heights[i] = brine_weigh(column, own.weight);
            slopes[i] = brine_weigh(column, own.slope);
        }
        own = brine_spline_of_quads(across, k);
        brine_filter_across(&result, k, heights, slopes, &own);
    }
    vquad_transpose(result.value);
    vquad_transpose(result.by_column);
    vquad_transpose(result.by_row);
    return result;
}

/* Adds one tile's motion at (x, z) to the sum. */
BRINE_INLINE void brine_add_tile(brine_motion *sum, const brine_tile *tile, const float *texels,
                                 vdouble x, vdouble z) {
    const double(*map)[2] = tile->to_texels;
    vint column, row;
    brine_spline across =
        brine_spline_at(vsplit(vdouble_fma(x, map[0][0], vdouble_scale(z, map[0][1])), &column));
    brine_spline down =
        brine_spline_at(vsplit(vdouble_fma(x, map[1][0], vdouble_scale(z, map[1][1])), &row));
    vint cells =
        ((row & (BRINE_TILE_SIZE - 1)) * BRINE_TILE_PITCH + (column & (BRINE_TILE_SIZE - 1))) * 4;
    int32_t offsets[BRINE_LANES];
    vstore_int(offsets, cells);
    brine_filtered own = vany(cells != cells[0])
                             ? brine_filter_apart(texels, offsets, &across, &down)
                             : brine_filter_shared(texels + cells[0], &across, &down);
    for (int c = 0; c < 3; c++) {
        sum->value[c] += own.value[c];
        sum->along_x[c] = vfma(own.by_column[c], vsplat((float)map[0][0]),
                               vfma(own.by_row[c], vsplat((float)map[1][0]), sum->along_x[c]));
        sum->along_z[c] = vfma(own.by_column[c], vsplat((float)map[0][1]),
                               vfma(own.by_row[c], vsplat((float)map[1][1]), sum->along_z[c]));
    }
}
