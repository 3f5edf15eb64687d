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
    return (brine_spline){{s2 * s * (1.0F / 6), vfma(t2, vfma(t, vsplat(0.5F), vsplat(-1)), twothirds),
                           vfma(s2, vfma(s, vsplat(0.5F), vsplat(-1)), twothirds), t2 * t * (1.0F / 6)},
                          {s2 * -0.5F, t * vfma(t, vsplat(1.5F), vsplat(-2)),
                           s * vfma(s, vsplat(-1.5F), vsplat(2)), t2 * 0.5F}};
}

/* The sum of four vectors, each weighted by element k of a quad. */
BRINE_INLINE vfloat brine_weigh(const vfloat items[4], const vfloat weights[4], int k) {
    vfloat sum = items[0] * vquad_splat(weights[0], k);
    for (int j = 1; j < 4; j++)
        sum = vfma(items[j], vquad_splat(weights[j], k), sum);
    return sum;
}

/* Adds one tile's motion at (x, z) to the sum. A texel is a quad, so each of the four rounds
 * filters all three components of a quarter of the samples. */
BRINE_INLINE void brine_add_tile(brine_motion *sum, const brine_tile *tile, const float *texels,
                                 vdouble x, vdouble z) {
    const double(*map)[2] = tile->to_texels;
    vint column, row;
    brine_spline across = brine_spline_at(vsplit(vdouble_fma(x, map[0][0], vdouble_scale(z, map[0][1])), &column));
    brine_spline down = brine_spline_at(vsplit(vdouble_fma(x, map[1][0], vdouble_scale(z, map[1][1])), &row));
    int32_t offsets[BRINE_LANES];
    vstore_int(offsets, ((row & (BRINE_TILE_SIZE - 1)) * BRINE_TILE_PITCH + (column & (BRINE_TILE_SIZE - 1))) * 4);
    vfloat value[4], by_column[4], by_row[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        vfloat heights[4], slopes[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            vfloat taps[4];
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++)
                taps[j] = vload_quads(texels + 4 * (j * BRINE_TILE_PITCH + i), offsets + k);
            heights[i] = brine_weigh(taps, down.weight, k);
            slopes[i] = brine_weigh(taps, down.slope, k);
        }
        value[k] = brine_weigh(heights, across.weight, k);
        by_column[k] = brine_weigh(heights, across.slope, k);
        by_row[k] = brine_weigh(slopes, across.weight, k);
    }
    vquad_transpose(value);
    vquad_transpose(by_column);
    vquad_transpose(by_row);
    for (int c = 0; c < 3; c++) {
        sum->value[c] += value[c];
        sum->along_x[c] = vfma(by_column[c], vsplat((float)map[0][0]),
                               vfma(by_row[c], vsplat((float)map[1][0]), sum->along_x[c]));
        sum->along_z[c] = vfma(by_column[c], vsplat((float)map[0][1]),
                               vfma(by_row[c], vsplat((float)map[1][1]), sum->along_z[c]));
    }
}
