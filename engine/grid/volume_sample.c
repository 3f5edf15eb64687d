/* Sampling is bound by memory, so it goes in passes over a whole block: addresses, then look-ups
 * that prefetch their bricks, then loads, and arithmetic last. */
#include "engine/grid/sample.h"

typedef struct addresses {
    _Alignas(vfloat) int32_t block[3][BRINE_BLOCK];
    int32_t hash[BRINE_BLOCK];   /* of the block */
    int32_t place[BRINE_BLOCK];  /* of the entry in its table */
    int32_t offset[BRINE_BLOCK]; /* of the voxel in its brick */
} addresses;

BRINE_INLINE vfloat fraction_at(const brine_voxel_points *points, int level, int axis, size_t i) {
    vfloat fraction = vload(points->fraction[axis] + i);
    if (level == 0)
        return fraction;
    vint within = vload_int(points->cell[axis] + i) & ((1 << level) - 1);
    return (vfrom_int(within) + fraction) * (1.0F / (float)(1 << level));
}

BRINE_INLINE void find_addresses(const brine_volume *volume, int level,
                                 const brine_voxel_points *points, size_t i, addresses *found) {
    vint x = vload_int(points->cell[0] + i) >> level, y = vload_int(points->cell[1] + i) >> level,
         z = vload_int(points->cell[2] + i) >> level;
    vstore_int(found->block[0] + i, x >> 7);
    vstore_int(found->block[1] + i, y >> 7);
    vstore_int(found->block[2] + i, z >> 7);
    vstore_int(found->hash + i, (vint)BRINE_LATTICE_HASH(&volume->blocks, (vuint)(x >> 7),
                                                         (vuint)(y >> 7), (vuint)(z >> 7)));
    vstore_int(found->place + i, (x & 0x78) << 5 | (y & 0x78) << 1 | (z & 0x78) >> 3);
    vstore_int(found->offset + i,
               (x & 7) * BRINE_BRICK_STEP_X + (y & 7) * BRINE_BRICK_STEP_Y + (z & 7));
}

BRINE_INLINE uint32_t entry_at(const brine_volume *volume, const addresses *found, size_t i) {
    brine_coordinate block = {found->block[0][i], found->block[1][i], found->block[2][i]};
    size_t table = brine_lattice_probe(&volume->blocks, block, (uint32_t)found->hash[i])->value;
    return volume->entries.items[table * BRINE_TABLE_ENTRIES + (uint32_t)found->place[i]];
}

BRINE_INLINE brine_coordinate voxel_at(const brine_voxel_points *points, int level, size_t i) {
    return brine_coordinate_coarsen(
        (brine_coordinate){points->cell[0][i], points->cell[1][i], points->cell[2][i]}, level);
}

/* Whether the cell at `voxel` starts in a constant, and may end in other values. */
BRINE_INLINE bool crosses_seam(uint32_t entry, brine_coordinate voxel) {
    return (entry & BRINE_ENTRY_SEAM) &&
           ((voxel.x & 7) == 7 || (voxel.y & 7) == 7 || (voxel.z & 7) == 7);
}

/* Copies the cell at `voxel` into a cube of `size`^3 floats. */
BRINE_INLINE void fetch_cell(const brine_volume *volume, uint32_t entry, brine_coordinate voxel,
                             size_t size, float *to) {
    bool constant = entry & BRINE_ENTRY_CONSTANT;
    int offset =
        (voxel.x & 7) * BRINE_BRICK_STEP_X + (voxel.y & 7) * BRINE_BRICK_STEP_Y + (voxel.z & 7);
    for (size_t x = 0; x < 2; x++) {
        for (size_t y = 0; y < 2; y++) {
            float *pair = to + (x * size + y) * size;
            if (constant)
                pair[0] = pair[1] = brine_entry_constant(volume, entry);
            else
                memcpy(pair,
                       volume->bricks + (size_t)entry * BRINE_BRICK_FLOATS + offset +
                           x * BRINE_BRICK_STEP_X + y * BRINE_BRICK_STEP_Y,
                       2 * sizeof *pair);
        }
    }
}

/* The same for a cell whose corners may lie in different bricks. */
static void fetch_across_seam(const brine_volume *volume, brine_coordinate voxel, size_t size,
                              float *to) {
    int crossed = ((voxel.x & 7) == 7) << 2 | ((voxel.y & 7) == 7) << 1 | ((voxel.z & 7) == 7);
    uint32_t entries[8] = {0};
    BRINE_UNROLL_ON_CPU
    for (int corner = 0; corner < 8; corner++) {
        brine_coordinate step = brine_coordinate_in_cube(corner, 2, 0),
                         at = brine_coordinate_add(voxel, step);
        uint32_t entry = entries[corner] =
            corner & ~crossed ? entries[corner & crossed]
                              : brine_volume_entry(volume, brine_coordinate_coarsen(at, 3));
        int offset = (at.x & 7) * BRINE_BRICK_STEP_X + (at.y & 7) * BRINE_BRICK_STEP_Y + (at.z & 7);
        to[((size_t)step.x * size + (size_t)step.y) * size + (size_t)step.z] =
            entry & BRINE_ENTRY_CONSTANT
                ? brine_entry_constant(volume, entry)
                : volume->bricks[(size_t)entry * BRINE_BRICK_FLOATS + (size_t)offset];
    }
}

BRINE_INLINE void read_cell(const brine_volume *volume, uint32_t entry, brine_coordinate voxel,
                            size_t size, float *to) {
    if (crosses_seam(entry, voxel))
        fetch_across_seam(volume, voxel, size, to);
    else
        fetch_cell(volume, entry, voxel, size, to);
}

/* ---- Nearest and linear ---- */

/* The corners of each sample's cell: [2 * x + y][sample][z]. */
typedef float corner_pairs[4][BRINE_BLOCK][2];

static void fetch_at_once(const brine_volume *volume, uint32_t entry, brine_coordinate voxel,
                          corner_pairs corners, size_t i) {
    float cell[4][2];
    read_cell(volume, entry, voxel, 2, cell[0]);
    for (int pair = 0; pair < 4; pair++)
        memcpy(corners[pair][i], cell[pair], sizeof cell[pair]);
}

BRINE_INLINE void fetch_corners(const brine_volume *volume, int level,
                                const brine_voxel_points *points, const unsigned *active,
                                corner_pairs corners) {
    static const size_t pair_offsets[] = {0, BRINE_BRICK_STEP_Y, BRINE_BRICK_STEP_X,
                                          BRINE_BRICK_STEP_X + BRINE_BRICK_STEP_Y};
    addresses found;
    const float *cells[BRINE_BLOCK];
    uint16_t samples[BRINE_BLOCK];
    size_t count = 0;
    BRINE_EACH_VECTOR (i, brine_count_of(points))
        if (active[i / BRINE_LANES])
            find_addresses(volume, level, points, i, &found);
    BRINE_EACH_VECTOR (first, brine_count_of(points)) {
        BRINE_EACH_LANE (lane, active[first / BRINE_LANES]) {
            size_t i = first + lane;
            uint32_t entry = entry_at(volume, &found, i);
            if (BRINE_LANES == 1 || entry & BRINE_ENTRY_CONSTANT) {
                fetch_at_once(volume, entry, voxel_at(points, level, i), corners, i);
                continue;
            }
            const float *cell =
                volume->bricks + (size_t)entry * BRINE_BRICK_FLOATS + (uint32_t)found.offset[i];
            for (int pair = 0; pair < 4; pair++)
                __builtin_prefetch(cell + pair_offsets[pair] + pair % 2);
            cells[count] = cell;
            samples[count++] = (uint16_t)i;
        }
    }
    for (size_t k = 0; k < count; k++) {
        const float *cell = cells[k];
        size_t i = samples[k];
        for (int pair = 0; pair < 4; pair++)
            memcpy(corners[pair][i], cell + pair_offsets[pair], sizeof corners[pair][i]);
    }
}

/* A lerp along one axis of two values that may vary along the others. */
BRINE_INLINE vdual lerp_along(vdual a, vdual b, vfloat t, int axis, bool nearest) {
    if (nearest)
        return vdual_select(t < 0.5F, a, b);
    vdual result = {
        vlerp(a.value, b.value, t),
        {vsplat(0), vlerp(a.gradient.y, b.gradient.y, t), vlerp(a.gradient.z, b.gradient.z, t)}};
    *(axis == 0   ? &result.gradient.x
      : axis == 1 ? &result.gradient.y
                  : &result.gradient.z) = b.value - a.value;
    return result;
}

BRINE_INLINE void finish(vdual *to, vdual value, int level, bool gradient) {
    to->value = value.value;
    if (gradient)
        to->gradient = vvec3_scale(value.gradient, vsplat(1.0F / (float)(1 << level)));
}

/* Corners are numbered 4 x + 2 y + z. */
BRINE_INLINE vdual interpolate(const vfloat corners[8], vvec3 fraction, bool nearest) {
    vdual edges[4];
    for (size_t pair = 0; pair < 4; pair++)
        edges[pair] = lerp_along(vdual_constant(corners[2 * pair]),
                                 vdual_constant(corners[2 * pair + 1]), fraction.z, 2, nearest);
    return lerp_along(lerp_along(edges[0], edges[1], fraction.y, 1, nearest),
                      lerp_along(edges[2], edges[3], fraction.y, 1, nearest), fraction.x, 0,
                      nearest);
}

BRINE_INLINE void sample_cells(const brine_volume *volume, int level, bool nearest,
                               const brine_voxel_points *points, const unsigned *active,
                               bool gradient, vdual *results) {
    _Alignas(vfloat) corner_pairs pairs;
    fetch_corners(volume, level, points, active, pairs);
    BRINE_EACH_VECTOR (i, brine_count_of(points)) {
        if (!active[i / BRINE_LANES])
            continue;
        vfloat corners[8];
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            corners[k] =
                valternate(vload(pairs[k / 2][i]), vload(pairs[k / 2][i] + BRINE_LANES), k % 2);
        vvec3 fraction = {fraction_at(points, level, 0, i), fraction_at(points, level, 1, i),
                          fraction_at(points, level, 2, i)};
        finish(&results[i / BRINE_LANES], interpolate(corners, fraction, nearest), level, gradient);
    }
}

vfloat BRINE_ISA(brine_volume_sample_one)(const brine_volume *volume, brine_coordinate voxel,
                                          vfloat x, vfloat y, vfloat z) {
    uint32_t entry = brine_volume_entry(volume, brine_coordinate_coarsen(voxel, 3));
    float cell[8];
    read_cell(volume, entry, voxel, 2, cell);
    vfloat corners[8];
    for (int k = 0; k < 8; k++)
        corners[k] = vsplat(cell[k]);
    return interpolate(corners, (vvec3){x, y, z}, false).value;
}

/* ---- Cubic ---- */

/* Catmull and Rom's spline through four values along one axis. Equal values give that value. */
BRINE_INLINE vdual spline_along(const vdual v[4], vfloat t, int axis) {
    vfloat s = 1.0F - t;
    vfloat weights[] = {-0.5F * t * s * s,
                        t * vfma(t, vfma(t, vsplat(-1.5F), vsplat(2)), vsplat(0.5F)),
                        -0.5F * t * t * s};
    vfloat slopes[] = {s * vfma(t, vsplat(1.5F), vsplat(-0.5F)),
                       vfma(t, vfma(t, vsplat(-4.5F), vsplat(4)), vsplat(0.5F)),
                       t * vfma(t, vsplat(1.5F), vsplat(-1))};
    vdual result = v[1];
    vfloat slope = {0};
    for (int k = 0; k < 3; k++) {
        vdual rise = vdual_subtract(v[k + (k > 0)], v[1]);
        result.value = vfma(rise.value, weights[k], result.value);
        result.gradient = vvec3_fma(rise.gradient, weights[k], result.gradient);
        slope = vfma(rise.value, slopes[k], slope);
    }
    *(axis == 0 ? &result.gradient.x : axis == 1 ? &result.gradient.y : &result.gradient.z) = slope;
    return result;
}

/* False unless the entry of the first voxel holds all 4^3. */
BRINE_INLINE bool fetch_whole_stencil(const brine_volume *volume, uint32_t entry,
                                      brine_coordinate first, float *stencil) {
    int x = first.x & 7, y = first.y & 7, z = first.z & 7, most = entry & BRINE_ENTRY_SEAM ? 4 : 5;
    if (x > most || y > most || z > most)
        return false;
    if (entry & BRINE_ENTRY_CONSTANT) {
        BRINE_EACH_VECTOR (i, 64)
            vstore(stencil + i, vsplat(brine_entry_constant(volume, entry)));
        return true;
    }
    const float *from = volume->bricks + (size_t)entry * BRINE_BRICK_FLOATS +
                        (x * BRINE_BRICK_STEP_X + y * BRINE_BRICK_STEP_Y + z);
#pragma GCC unroll 16
    for (size_t row = 0; row < 16; row++)
        memcpy(stencil + 4 * row,
               from + row / 4 * BRINE_BRICK_STEP_X + row % 4 * BRINE_BRICK_STEP_Y,
               4 * sizeof *from);
    return true;
}

/* The 4^3 voxels that start one before `voxel`. They are eight cells, and a brick holds any cell.
 */
static void fetch_stencil(const brine_volume *volume, brine_coordinate voxel, float *stencil) {
    brine_coordinate first = brine_coordinate_add(voxel, (brine_coordinate){-1, -1, -1});
    bool one_block = (first.x & 127) < 126 && (first.y & 127) < 126 && (first.z & 127) < 126;
    size_t table = brine_lattice_get(&volume->blocks, brine_coordinate_coarsen(first, 7));
    const uint32_t *entries = volume->entries.items + table * BRINE_TABLE_ENTRIES;
    if (fetch_whole_stencil(volume, entries[brine_entry_place(brine_coordinate_coarsen(first, 3))],
                            first, stencil))
        return;
    BRINE_UNROLL_ON_CPU
    for (int corner = 0; corner < 8; corner++) {
        brine_coordinate part = brine_coordinate_scale(brine_coordinate_in_cube(corner, 2, 0), 2);
        brine_coordinate cell = brine_coordinate_add(first, part),
                         brick = brine_coordinate_coarsen(cell, 3);
        uint32_t entry =
            one_block ? entries[brine_entry_place(brick)] : brine_volume_entry(volume, brick);
        read_cell(volume, entry, cell, 4, &stencil[16 * part.x + 4 * part.y + part.z]);
    }
}

BRINE_INLINE void sample_splines(const brine_volume *volume, int level,
                                 const brine_voxel_points *points, const unsigned *active,
                                 bool gradient, vdual *results) {
    float stencils[BRINE_LANES][64];
    int32_t offsets[BRINE_LANES];
    vstore_int(offsets, vlane_numbers() * 64);
    BRINE_EACH_VECTOR (i, brine_count_of(points)) {
        if (!active[i / BRINE_LANES])
            continue;
        brine_coordinate last = {0};
        int32_t fetched = -1; /* the rays of one pixel often share a voxel */
        BRINE_EACH_LANE (lane, active[i / BRINE_LANES]) {
            brine_coordinate voxel = voxel_at(points, level, i + lane);
            if (fetched < 0 || voxel.x != last.x || voxel.y != last.y || voxel.z != last.z)
                fetch_stencil(volume, last = voxel, stencils[fetched = (int32_t)lane]);
            offsets[lane] = 64 * fetched;
        }
        vdual planes[4];
        for (size_t x = 0; x < 4; x++) {
            vdual rows[4];
            vfloat taps[4][4];
            vgather_sixteen(taps, stencils[0] + 16 * x, offsets);
            for (size_t y = 0; y < 4; y++) {
                const vfloat *row = taps[y];
                vdual along[] = {vdual_constant(row[0]), vdual_constant(row[1]),
                                 vdual_constant(row[2]), vdual_constant(row[3])};
                rows[y] = spline_along(along, fraction_at(points, level, 2, i), 2);
            }
            planes[x] = spline_along(rows, fraction_at(points, level, 1, i), 1);
        }
        finish(&results[i / BRINE_LANES], spline_along(planes, fraction_at(points, level, 0, i), 0),
               level, gradient);
    }
}

void BRINE_ISA(brine_volume_sample)(const brine_volume *volume, int level,
                                    brine_interpolation interpolation,
                                    const brine_voxel_points *points, const unsigned *active,
                                    bool gradient, vdual *results) {
    if (interpolation == BRINE_CUBIC && gradient)
        sample_splines(volume, level, points, active, true, results);
    else if (interpolation == BRINE_CUBIC)
        sample_splines(volume, level, points, active, false, results);
    else if (interpolation == BRINE_NEAREST || gradient)
        sample_cells(volume, level, interpolation == BRINE_NEAREST, points, active, gradient,
                     results);
    else
        sample_cells(volume, level, false, points, active, false, results);
}
