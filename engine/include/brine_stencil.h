/* Vector kernels on a solver's tiles: stencils on the MAC grid, grid-to-particle interpolation and
 * the particle-to-grid transfer. */
#ifndef BRINE_STENCIL_H
#define BRINE_STENCIL_H

#include "brine_kernel.h"
#include "brine_tiles.h"

/* Steps `i` through a tile's cells a vector at a time, and `cell` through the same in an array. */
#define BRINE_EACH_CELL_VECTOR(i, cell, tile)                                                      \
    for (size_t i = 0, cell = (tile)*BRINE_CELLS; i < BRINE_CELLS;                                 \
         i += BRINE_LANES, cell += BRINE_LANES)

#define BRINE_EACH_AXIS(axis) _Pragma("GCC unroll 3") for (int axis = 0; (axis) < 3; (axis)++)

typedef float vquad __attribute__((vector_size(16), aligned(4)));

/* Where the cells of the vector at `i` lie in their tile, from 0 to 7. */
BRINE_INLINE vint vcell_place(size_t i, int axis) {
    return (vlane_numbers() + (int32_t)i) >> (6 - 3 * axis) & 7;
}

/* NaN marks a value that is not known. */
BRINE_INLINE vint vis_known(vfloat a) {
    return ((vint)a & INT32_MAX) <= 0x7f800000;
}

BRINE_INLINE vfloat vknown_or(vfloat a, vfloat otherwise) {
    return vselect(vis_known(a), a, otherwise);
}

/* 1 under the mask, and 0 elsewhere. */
BRINE_INLINE vfloat vcount(vint mask) {
    return vwhere(mask, vsplat(1));
}

BRINE_INLINE float vlargest(vfloat a) {
    float most = a[0];
    for (int lane = 1; lane < BRINE_LANES; lane++)
        most = a[lane] > most ? a[lane] : most;
    return most;
}

/* Whether any of a tile's cells has a magnitude above `size`. */
BRINE_INLINE bool brine_cells_exceed(float *cells, size_t tile, float size) {
    vint exceeds = {0};
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        exceeds |= vabs(vload(brine_cells_of(cells, tile) + i)) > size;
    return vany(exceeds);
}

/* Whether any of a tile's cells is below `limit`. */
BRINE_INLINE bool brine_cells_below(const float *cells, size_t tile, float limit) {
    vint is_below = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        is_below |= vload(cells + cell) < limit;
    return vany(is_below);
}

/* A brine_tile_measure: the sum of the cells of a grid, which is a `float *`. */
static inline double brine_cells_sum(void *grid, size_t tile) {
    vfloat sum = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        sum += vload((const float *)grid + cell);
    return vsum(sum);
}

/* A brine_tile_measure: the greatest magnitude in a grid of three components, a `float *[3]`. */
static inline double brine_largest_component(void *grid, size_t tile) {
    vfloat most = {0};
    for (int axis = 0; axis < 3; axis++)
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            most = vmax(most, vabs(vload(brine_cells_of(((float **)grid)[axis], tile) + i)));
    return vlargest(most);
}

/* ---- Stars: a tile and the six that share its faces, read in place ---- */

typedef struct brine_star {
    const float *own, *beside[3][2];
} brine_star;

BRINE_INLINE brine_star brine_star_of(const brine_tiles *tiles, float *cells, size_t tile) {
    brine_star star = {brine_cells_of(cells, tile)};
    BRINE_EACH_AXIS (axis) {
        star.beside[axis][0] = brine_cells_of(cells, brine_tile_beside(tiles, tile, axis, -1));
        star.beside[axis][1] = brine_cells_of(cells, brine_tile_beside(tiles, tile, axis, 1));
    }
    return star;
}

/* The cells one step from those at `i`. `side` is -1 or 1. */
BRINE_INLINE vfloat vbeside(const brine_star *star, size_t i, int axis, int side) {
    int stride = 64 >> (3 * axis), edge = side > 0 ? 7 : 0;
    const float *near = star->own + i + (ptrdiff_t)(side * stride);
    const float *far = star->beside[axis][side > 0] + i - (ptrdiff_t)(7 * side * stride);
    int last = side > 0 ? BRINE_LANES - 1 : 0; /* the lane that is nearest to the edge */
    if ((((int)i + last) >> (6 - 3 * axis) & 7) != edge)
        return vload(near);
    if (stride >= BRINE_LANES)
        return vload(far);
    return vselect(vcell_place(i, axis) == edge, vload(far), vload(near));
}

/* The mean of the cells at `i` and those one step away. It takes centred values to the faces, or
 * face values to the centres. */
BRINE_INLINE vfloat vbetween(const brine_star *star, size_t i, int axis, int side) {
    return 0.5F * (vload(star->own + i) + vbeside(star, i, axis, side));
}

/* The seven-point Laplacian, in voxels. It is summed from differences, to keep its precision. */
BRINE_INLINE vfloat vlaplacian(const brine_star *star, size_t i) {
    vfloat own = vload(star->own + i), sum = {0};
    BRINE_EACH_AXIS (axis)
        sum += (vbeside(star, i, axis, -1) - own) + (vbeside(star, i, axis, 1) - own);
    return sum;
}

/* ---- Blocks: a copy of a tile and its surroundings, for wider stencils and for particles ---- */

enum {
    BRINE_BLOCK_Y = 24, /* strides */
    BRINE_BLOCK_X = BRINE_BLOCK_Y * 24,
    BRINE_BLOCK_ORIGIN = 8 * (BRINE_BLOCK_X + BRINE_BLOCK_Y + 1)
};

typedef struct brine_block {
    _Alignas(64) float values[24 * BRINE_BLOCK_X];
} brine_block;

BRINE_INLINE int brine_block_stride(int axis) {
    return axis == 0 ? BRINE_BLOCK_X : axis == 1 ? BRINE_BLOCK_Y : 1;
}

/* How many cells beyond its tile a block has along each axis: 8 at most. */
typedef struct brine_margin {
    int along[3];
} brine_margin;

#define BRINE_ONE_CELL ((brine_margin){{1, 1, 1}})

BRINE_API void brine_block_fill(brine_block *block, const brine_tiles *tiles, const float *cells,
                                size_t tile, brine_margin margin);

/* The cells that lie `offset`, a sum of strides, from those at `i` in the tile. */
BRINE_INLINE vfloat vblock(const brine_block *block, size_t i, int offset) {
    const float *row = block->values + BRINE_BLOCK_ORIGIN + offset + (i >> 6) * BRINE_BLOCK_X +
                       (i >> 3 & 7) * BRINE_BLOCK_Y + (i & 7);
#if BRINE_LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(row)),
                              _mm256_loadu_ps(row + BRINE_BLOCK_Y), 1);
#else
    return vload(row);
#endif
}

/* Where points fall among a block's values, for interpolation. */
typedef struct vlocation {
    vint index; /* of the lowest of the eight values around each point */
    vfloat share[3];
} vlocation;

/* `at` is in voxels from the tile's corner, and is clamped to the block's margin. */
BRINE_INLINE vlocation vlocate(const vfloat at[3], brine_site site, brine_margin margin) {
    vlocation location = {(vint){0} + BRINE_BLOCK_ORIGIN};
    BRINE_EACH_AXIS (axis) {
        float shift = brine_site_offset(site, axis);
        float beyond = (float)margin.along[axis];
        vfloat held = vclamp(at[axis] - shift, -beyond, 7 + beyond - 0x1p-20F);
        vfloat whole = vfloor(held);
        location.share[axis] = held - whole;
        location.index += vto_int(whole) * brine_block_stride(axis);
    }
    return location;
}

/* Reading lanes back from memory is faster than extracting them, which the compiler would do. */
BRINE_INLINE void vspill(int32_t to[BRINE_LANES], vint a) {
    vstore_int(to, a);
    __asm__("" : "+m"(*(int32_t(*)[BRINE_LANES])to));
}

/* Loads two adjacent floats from each of two addresses. */
BRINE_INLINE vquad vpair_of_pairs(const float *first, const float *second) {
    typedef double pairs __attribute__((vector_size(16)));
    double low = 0, high = 0;
    memcpy(&low, first, sizeof low);
    memcpy(&high, second, sizeof high);
    return (vquad)(pairs){low, high};
}

/* For each lane, the floats at from + its index + the four offsets. Plain loads and a transpose are
 * faster than the gather instructions. With `apart` = 2 the four lie side by side; or else they are
 * two pairs that far apart. */
BRINE_INLINE void vgather_fours(const float *from, const int32_t *indices, int apart,
                                vfloat fours[4]) {
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        vquad quads[BRINE_QUADS];
#pragma GCC unroll 4
        for (int q = 0; q < BRINE_QUADS; q++) {
            const float *at = from + indices[4 * q + k];
            quads[q] = apart == 2 ? *(const vquad *)at : vpair_of_pairs(at, at + apart);
        }
#if BRINE_LANES == 16
        fours[k] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(quads[1], quads[0])),
                                      _mm256_set_m128(quads[3], quads[2]), 1);
#elif BRINE_LANES == 8
        fours[k] = _mm256_set_m128(quads[1], quads[0]);
#else
        fours[k] = quads[0];
#endif
    }
    vquad_transpose(fours);
}

/* The trilinear interpolant and all of its derivatives. Bits 4, 2 and 1 of a mode's index tell
 * whether it is differentiated along x, y and z. */
BRINE_INLINE void vmodes(const brine_block *block, const vlocation *location, vfloat modes[8]) {
    int32_t indices[BRINE_LANES];
    vspill(indices, location->index);
    vgather_fours(block->values, indices, BRINE_BLOCK_Y, modes);
    vgather_fours(block->values + BRINE_BLOCK_X, indices, BRINE_BLOCK_Y, modes + 4);
    BRINE_EACH_AXIS (axis) {
#pragma GCC unroll 8
        for (int mode = 0; mode < 8; mode++) {
            int bit = 4 >> axis;
            if (mode & bit)
                continue;
            modes[mode | bit] -= modes[mode];
            modes[mode] = vfma(modes[mode | bit], location->share[axis], modes[mode]);
        }
    }
}

BRINE_INLINE vfloat vinterpolate(const brine_block *block, const vfloat at[3], brine_site site,
                                 brine_margin margin) {
    vlocation location = vlocate(at, site, margin);
    vfloat modes[8];
    vmodes(block, &location, modes);
    return modes[0];
}

/* The position of each value of the vector at `i`. */
BRINE_INLINE void vsite_position(size_t i, brine_site site, vfloat at[3]) {
    BRINE_EACH_AXIS (axis)
        at[axis] = vfrom_int(vcell_place(i, axis)) + brine_site_offset(site, axis);
}

/* ---- Extrapolation ---- */

/* Extrapolates by layers (Bridson, Fluid Simulation for Computer Graphics): each unknown value
 * takes the mean of its known neighbours. Tile 0 must be unknown, and `scratch` is overwritten.
 * `limits`, if not NULL, gives each tile its own number of layers. */
BRINE_API void brine_extrapolate(const brine_tiles *tiles, float *cells, float *scratch, int layers,
                                 const uint8_t *limits);

/* ---- Particle-to-grid, by the same trilinear weights with which particles read the grid ---- */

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

/* The particle-to-grid sums for a tile and one cell around it, as pairs of a value and a weight. */
enum {
    BRINE_SUMS_Y = 10,
    BRINE_SUMS_X = 10 * BRINE_SUMS_Y
};

typedef struct brine_sums {
    _Alignas(64) float pairs[10 * BRINE_SUMS_X][2];
} brine_sums;

/* From a particle's modes to the values at the eight faces around it. */
BRINE_INLINE void vspread_modes(const vlocation *location, vfloat values[8]) {
    BRINE_EACH_AXIS (axis) {
#pragma GCC unroll 8
        for (int mode = 0; mode < 8; mode++) {
            int bit = 4 >> axis;
            if (mode & bit)
                continue;
            values[mode] = vfma(values[mode | bit], -location->share[axis], values[mode]);
            values[mode | bit] += values[mode];
        }
    }
}

/* Adds a vector of particles to the sums. `values` are modes, as in vmodes, and are overwritten. */
BRINE_INLINE void brine_sum_particles(brine_sums *sums, const vfloat at[3], brine_site site,
                                      vfloat values[8], vint present) {
    vlocation location = {(vint){0} + BRINE_SUMS_X + BRINE_SUMS_Y + 1};
    BRINE_EACH_AXIS (axis) {
        vfloat held = vclamp(at[axis], 0, 8 - 0x1p-21F) - brine_site_offset(site, axis);
        location.share[axis] = held - vfloor(held);
        location.index += vto_int(vfloor(held)) * (axis == 0   ? BRINE_SUMS_X
                                                   : axis == 1 ? BRINE_SUMS_Y
                                                               : 1);
    }
    vspread_modes(&location, values);
    union {
        vfloat vectors[4][4];
        vquad quads[4][4][BRINE_QUADS];
    } rows;
#pragma GCC unroll 4
    for (size_t row = 0; row < 4; row++) {
        vfloat weight = (row & 2 ? location.share[0] : 1.0F - location.share[0]) *
                        (row & 1 ? location.share[1] : 1.0F - location.share[1]);
        vfloat high = vwhere(present, weight * location.share[2]),
               low = vwhere(present, weight) - high;
        vfloat *parts = rows.vectors[row];
        parts[0] = vwhere(present, low * values[2 * row]);
        parts[1] = low;
        parts[2] = vwhere(present, high * values[2 * row + 1]);
        parts[3] = high;
        vquad_transpose(parts);
    }
    int32_t indices[BRINE_LANES];
    vspill(indices, location.index);
    for (size_t lane = 0; lane < BRINE_LANES; lane++) {
#pragma GCC unroll 4
        for (size_t row = 0; row < 4; row++)
            *(vquad *)sums->pairs[(size_t)indices[lane] + (row >> 1) * BRINE_SUMS_X +
                                  (row & 1) * BRINE_SUMS_Y] += rows.quads[row][lane % 4][lane / 4];
    }
}

/* Adds the sums' values (`part` 0) or weights (1) to a grid. It writes one cell into the
 * neighbouring tiles, so it must run under brine_each_tile_apart. */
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

/* Transfers one column of a tile's particles to the grid, along with their weights. */
static inline void brine_column_to_grid(const brine_tiles *tiles, size_t tile,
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

/* The particle-to-grid transfer: clears the arrays, has `task` add each tile's sums to them, and
 * completes the sums across ranks. */
static inline void brine_particles_to_grid(const brine_tiles *tiles, brine_tile_task *task,
                                           void *user, float *const *arrays, size_t count) {
    for (size_t i = 0; i < count; i++)
        memset(brine_cells_of(arrays[i], 1), 0, (tiles->count - 1) * BRINE_CELLS * sizeof(float));
    brine_each_tile_apart(tiles, task, user);
    for (size_t i = 0; i < count; i++)
        brine_sum_halo(tiles, arrays[i]);
}

#endif
