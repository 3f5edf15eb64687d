/* Reading a band's textures, with cubic B-splines. */
#pragma once

#include "brine_kernel.h"
#include "nodes/ocean/textures.h"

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
                taps[j] = vsplat_of_quad(cell + 4 * (j * BRINE_TILE_PITCH + i), c);
            heights[i] = brine_weigh(taps, down->weight);
            slopes[i] = brine_weigh(taps, down->slope);
        }
        brine_filter_across(&result, c, heights, slopes, across);
    }
    return result;
}

#if BRINE_LANES > 1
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
#endif

/* Where a vector of samples falls in a tile. */
typedef struct brine_texel_location {
    brine_spline across, down;
    int32_t offsets[BRINE_LANES]; /* of the first of each sample's 4 by 4 texels, in floats */
    bool scattered;
} brine_texel_location;

BRINE_INLINE vdouble brine_texel_along(const brine_tile *tile, int axis, vdouble x, vdouble z) {
    return vdouble_fma(x, tile->to_texels[axis][0], vdouble_scale(z, tile->to_texels[axis][1]));
}

BRINE_INLINE void brine_locate(brine_texel_location *location, const brine_tile *tile, vdouble x,
                               vdouble z) {
    const int32_t wrap = BRINE_TILE_SIZE - 1;
    vint column, row;
    location->down = brine_spline_at(vsplit(brine_texel_along(tile, 0, x, z), &row));
    location->across = brine_spline_at(vsplit(brine_texel_along(tile, 1, x, z), &column));
    vint cells = (((row - 1) & wrap) * BRINE_TILE_PITCH + ((column - 1) & wrap)) * 4;
    vstore_int(location->offsets, cells);
    location->scattered = vany(cells != cells[0]);
}

BRINE_INLINE brine_filtered brine_filter(const brine_texel_location *location,
                                         const float *texels) {
#if BRINE_LANES > 1
    if (location->scattered)
        return brine_filter_apart(texels, location->offsets, &location->across, &location->down);
#endif
    return brine_filter_shared(texels + location->offsets[0], &location->across, &location->down);
}

/* From derivatives along a tile's axes to those along x and z. */
BRINE_INLINE vvec3 brine_untile(const brine_tile *tile, vfloat by_row, vfloat by_column) {
    const double(*map)[2] = tile->to_texels;
    return (vvec3){vfma(by_row, vsplat((float)map[0][0]), by_column * (float)map[1][0]), vsplat(0),
                   vfma(by_row, vsplat((float)map[0][1]), by_column * (float)map[1][1])};
}

BRINE_INLINE vfloat brine_random_turn(vuint hash) {
    hash *= 0x2c1b3c6dU;
    hash = (hash ^ (hash >> 15)) * 0x297a2d39U;
    return vfrom_int((vint)(hash >> 8)) * 0x1p-24F;
}

/* The shares of a band's two tiles. Their angle is value noise with cells of the smaller tile's
 * size, so it is new at every repeat. An eighth of a turn treats the two tiles alike. */
BRINE_INLINE void brine_mix_tiles(const brine_band *band, vdouble x, vdouble z, vdual shares[2]) {
    static const uint32_t primes[] = {0x9e3779b1U, 0x85ebca77U};
    const brine_tile *tile = &band->tiles[1];
    vuint hashes[2][2];
    vfloat ease[2], slope[2], corners[2][2];
    for (int axis = 0; axis < 2; axis++) {
        vint cell;
        vfloat t = vsplit(vdouble_scale(brine_texel_along(tile, axis, x, z), 1.0 / BRINE_TILE_SIZE),
                          &cell);
        hashes[axis][0] = (vuint)cell * primes[axis] + band->mixing_seed;
        hashes[axis][1] = hashes[axis][0] + primes[axis];
        ease[axis] = t * t * vfma(t, vsplat(-2), vsplat(3));
        slope[axis] = t * (1.0F - t) * (float)(6 * 2 * BRINE_PI / BRINE_TILE_SIZE);
    }
    for (int i = 0; i < 4; i++)
        corners[i / 2][i % 2] = brine_random_turn(hashes[0][i / 2] ^ hashes[1][i % 2]);
    vfloat near = vlerp(corners[0][0], corners[0][1], ease[1]);
    vfloat far = vlerp(corners[1][0], corners[1][1], ease[1]), sine, cosine;
    vfloat rise = vlerp(corners[0][1] - corners[0][0], corners[1][1] - corners[1][0], ease[0]);
    vdual angle = {.gradient = brine_untile(tile, (far - near) * slope[0], rise * slope[1])};
    vsincos_turns(vlerp(near, far, ease[0]) + 0.125F, &sine, &cosine);
    shares[0] = vdual_chain(cosine, angle, -sine);
    shares[1] = vdual_chain(sine, angle, cosine);
}

/* Adds a share of one tile's motion to the sum. */
BRINE_INLINE void brine_add_tile(brine_motion *sum, const brine_tile *tile,
                                 const brine_filtered *own, vdual share) {
    for (int c = 0; c < 3; c++) {
        vvec3 slope = brine_untile(tile, own->by_row[c], own->by_column[c]);
        sum->value[c] = vfma(own->value[c], share.value, sum->value[c]);
        sum->along_x[c] =
            vfma(slope.x, share.value, vfma(own->value[c], share.gradient.x, sum->along_x[c]));
        sum->along_z[c] =
            vfma(slope.z, share.value, vfma(own->value[c], share.gradient.z, sum->along_z[c]));
    }
}

/* Where a vector of samples falls in both tiles of a band. All the band's textures can be read
 * there. */
typedef struct brine_site {
    brine_texel_location locations[2];
    vdual shares[2];
} brine_site;

BRINE_INLINE void brine_find_site(brine_site *site, const brine_band *band, vdouble x, vdouble z) {
#pragma GCC unroll 2
    for (int t = 0; t < 2; t++)
        brine_locate(&site->locations[t], &band->tiles[t], x, z);
    brine_mix_tiles(band, x, z, site->shares);
}

/* Adds the texture's components, each with its own weight, to the sums. */
static inline void brine_add_texture(vfloat sums[3], const brine_site *site,
                                     const brine_texture *texture, const vfloat weights[3]) {
    for (int t = 0; t < 2; t++) {
        brine_filtered own = brine_filter(&site->locations[t], texture->texels[t]);
        for (int c = 0; c < 3; c++)
            sums[c] = vfma(own.value[c], site->shares[t].value * weights[c], sums[c]);
    }
}
