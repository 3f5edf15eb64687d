/* Reading and bounding a volume's voxels. */
#include "engine/grid/volume.h"

#include "brine_simd.h"

#include <string.h>

enum {
    MOST_VOXELS_ACROSS = 5,
    MOST_BRICKS_SCANNED = 256
};

void brine_volume_release(brine_volume *volume) {
    brine_lattice_release(&volume->blocks);
    free(volume->entries.items);
    free(volume->constants.items);
    free(volume->bricks);
    free(volume->places);
    free(volume->brick_bounds);
    free(volume->table_bounds);
}

size_t brine_volume_bytes(const brine_volume *volume) {
    size_t per_brick =
        BRINE_BRICK_FLOATS * sizeof(float) + sizeof *volume->places + sizeof volume->bound;
    return volume->brick_count * per_brick +
           volume->blocks.capacity * sizeof *volume->blocks.slots +
           volume->entries.count * sizeof(uint32_t) + volume->constants.count * sizeof(float);
}

static int32_t least(int32_t a, int32_t b) {
    return a < b ? a : b;
}

/* The part of a cube, from `first` for `size`, that lies in a brick; in the cube's coordinates. */
static brine_span overlap(brine_coordinate brick, brine_coordinate first, int size) {
    brine_coordinate low = {8 * brick.x - first.x, 8 * brick.y - first.y, 8 * brick.z - first.z};
    return (brine_span){
        {-least(-low.x, 0), -least(-low.y, 0), -least(-low.z, 0)},
        {least(low.x + 7, size - 1), least(low.y + 7, size - 1), least(low.z + 7, size - 1)}};
}

void brine_volume_read(const brine_volume *volume, brine_coordinate first, int size,
                       float *voxels) {
    brine_coordinate last =
        brine_coordinate_add(first, (brine_coordinate){size - 1, size - 1, size - 1});
    brine_span bricks = brine_span_coarsen((brine_span){first, last}, 3);
    BRINE_EACH_CELL (brick, bricks) {
        uint32_t entry = brine_volume_entry(volume, brick);
        brine_span part = overlap(brick, first, size);
        int32_t length = part.high.z - part.low.z + 1, start = (first.z + part.low.z) & 7;
        bool constant = entry & BRINE_ENTRY_CONSTANT;
        const float *values = constant
                                  ? &volume->constants.items[entry & BRINE_ENTRY_INDEX]
                                  : volume->bricks + (size_t)entry * BRINE_BRICK_FLOATS + start;
        for (int32_t x = part.low.x; x <= part.high.x; x++) {
            for (int32_t y = part.low.y; y <= part.high.y; y++) {
                float *to = &voxels[(x * size + y) * size + part.low.z];
                int32_t row = ((first.x + x) & 7) * BRINE_BRICK_STEP_X +
                              ((first.y + y) & 7) * BRINE_BRICK_STEP_Y;
                if (constant)
                    for (int32_t z = 0; z < length; z++)
                        to[z] = *values;
                else if (length == 8)
                    memcpy(to, values + row, 8 * sizeof *to);
                else if (length == 1)
                    *to = values[row];
                else
                    for (int32_t z = 0; z < length; z++)
                        to[z] = values[row + z];
            }
        }
    }
}

static void include(brine_voxel_bound *bound, const brine_voxel_bound *other) {
    bound->low = other->low < bound->low ? other->low : bound->low;
    bound->high = other->high > bound->high ? other->high : bound->high;
    bound->slope = other->slope > bound->slope ? other->slope : bound->slope;
    bound->has_brick |= other->has_brick;
}

static void include_entry(brine_voxel_bound *bound, const brine_volume *volume, uint32_t entry) {
    if (!(entry & BRINE_ENTRY_CONSTANT)) {
        include(bound, &volume->brick_bounds[entry]);
        return;
    }
    float value = brine_entry_constant(volume, entry);
    include(bound,
            &(brine_voxel_bound){value, value, entry & BRINE_ENTRY_SEAM ? volume->seam_slope : 0});
}

static const brine_voxel_bound no_voxels = {INFINITY, -INFINITY};

enum {
    AROUND = 10
}; /* a leaf, and one more voxel on every side */

static vfloat load_up_to(const float *values, size_t i, size_t count) {
    return vload(values + (i + BRINE_LANES <= count ? i : count - BRINE_LANES));
}

static brine_voxel_bound bound_values(const float *values, size_t count, float slope) {
    vfloat low = vsplat(*values), high = low;
    for (size_t i = 0; count >= BRINE_LANES && i < count; i += BRINE_LANES) {
        low = vmin(low, load_up_to(values, i, count));
        high = vmax(high, load_up_to(values, i, count));
    }
    brine_voxel_bound bound = {*values, *values, slope};
    for (int lane = 0; lane < BRINE_LANES; lane++)
        include(&bound, &(brine_voxel_bound){low[lane], high[lane]});
    return bound;
}

/* Bounds the trilinear gradient in a cube of `size`^3 voxels. */
static float slope_within(const float *voxels, size_t size) {
    const size_t count = size * size * size;
    double square = 0;
    for (size_t step = 1; step < count; step *= size) {
        /* The bits of magnitudes order as integers do, and a maximum of those vectorises. */
        int32_t most = 0;
        for (size_t start = 0; start < count; start += step * size) {
            for (size_t i = start; i + step < start + step * size; i++) {
                union {
                    float number;
                    int32_t bits;
                } rise = {fabsf(voxels[i + step] - voxels[i])};
                most = rise.bits > most ? rise.bits : most;
            }
        }
        union {
            int32_t bits;
            float number;
        } rise = {most};
        square += (double)rise.number * rise.number;
    }
    return (float)sqrt(square);
}

/* A row is too short for the wider vectors. */
typedef float four __attribute__((vector_size(16)));
typedef int32_t four_bits __attribute__((vector_size(16)));

BRINE_INLINE void raise_four(four *most, const float *from, const float *to) {
    four ends[2];
    memcpy(&ends[0], from, sizeof(four));
    memcpy(&ends[1], to, sizeof(four));
    four_bits rise = (four_bits)(ends[1] - ends[0]) & INT32_MAX, keeps = *most > (four)rise;
    *most = (four)(((four_bits)*most & keeps) | (rise & ~keeps));
}

/* The same for a leaf with its border. Three overlapping vectors cover a row. */
static float slope_around(const float *voxels) {
    const size_t strides[] = {(size_t)AROUND * AROUND, AROUND};
    four most[3][3] = {{{0}}};
    for (size_t x = 0; x < AROUND; x++) {
        for (size_t y = 0; y < AROUND; y++) {
            const float *row = voxels + x * strides[0] + y * strides[1];
            const float *next[] = {row + (x + 1 < AROUND) * strides[0],
                                   row + (y + 1 < AROUND) * strides[1]};
#pragma GCC unroll 3
            for (size_t k = 0; k < 3; k++) {
                size_t z = 3 * k, before = k < 2 ? z : z - 1;
                raise_four(&most[0][k], row + z, next[0] + z);
                raise_four(&most[1][k], row + z, next[1] + z);
                raise_four(&most[2][k], row + before, row + before + 1);
            }
        }
    }
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double rise = 0;
        for (size_t i = 0; i < 12; i++)
            rise = brine_max(rise, most[axis][i / 4][i % 4]);
        square += rise * rise;
    }
    return (float)sqrt(square);
}

/* The slope takes in the cells just before the brick too, which may belong to a constant. Other
 * threads are reading the leaf itself, so only its border is written. */
static void finish_brick(void *user, size_t index, int worker) {
    const brine_volume *volume = user;
    float voxels[AROUND * AROUND * AROUND], *brick = volume->bricks + index * BRINE_BRICK_FLOATS;
    brine_coordinate origin = brine_coordinate_scale(volume->places[index], 8);
    brine_volume_read(volume, brine_coordinate_add(origin, (brine_coordinate){-1, -1, -1}), AROUND,
                      voxels);
    for (size_t x = 0; x < 9; x++) {
        for (size_t y = 0; y < 9; y++) {
            float *row = brick + x * BRINE_BRICK_STEP_X + y * BRINE_BRICK_STEP_Y;
            const float *from = voxels + ((x + 1) * AROUND + y + 1) * AROUND + 1;
            if (x == 8 || y == 8)
                memcpy(row, from, 8 * sizeof *row);
            row[8] = from[8];
        }
    }
    volume->brick_bounds[index] = bound_values(brick, BRINE_BRICK_FLOATS, slope_around(voxels));
    volume->brick_bounds[index].has_brick = true;
}

bool brine_volume_finish(brine_volume *volume, brine_context *context) {
    size_t table_count = volume->entries.count / BRINE_TABLE_ENTRIES;
    volume->brick_bounds = calloc(volume->brick_count + 1, sizeof *volume->brick_bounds);
    volume->table_bounds = calloc(table_count + 1, sizeof *volume->table_bounds);
    if (!volume->brick_bounds || !volume->table_bounds)
        return false;
    brine_parallel_for(context, volume->brick_count, finish_brick, volume);
    volume->bound = no_voxels;
    for (size_t table = 0; table < table_count; table++) {
        volume->table_bounds[table] = no_voxels;
        const uint32_t *entries = volume->entries.items + table * BRINE_TABLE_ENTRIES;
        for (size_t i = 0; i < BRINE_TABLE_ENTRIES; i++)
            if (i == 0 || entries[i] != entries[i - 1])
                include_entry(&volume->table_bounds[table], volume, entries[i]);
        include(&volume->bound, &volume->table_bounds[table]);
    }
    return true;
}

static brine_voxel_bound bound_cube(const brine_volume *volume, brine_coordinate first, int size) {
    float voxels[MOST_VOXELS_ACROSS * MOST_VOXELS_ACROSS * MOST_VOXELS_ACROSS] = {0};
    brine_volume_read(volume, first, size, voxels);
    return bound_values(voxels, (size_t)size * (size_t)size * (size_t)size,
                        slope_within(voxels, (size_t)size));
}

brine_voxel_bound brine_volume_bound(const brine_volume *volume, brine_span voxels) {
    double across = 1 + brine_max((double)voxels.high.x - voxels.low.x,
                                  brine_max((double)voxels.high.y - voxels.low.y,
                                            (double)voxels.high.z - voxels.low.z));
    if (across <= MOST_VOXELS_ACROSS)
        return bound_cube(volume, voxels.low, (int)across);
    brine_voxel_bound bound = no_voxels;
    brine_span bricks = brine_span_coarsen(voxels, 3), blocks = brine_span_coarsen(bricks, 4);
    if (brine_span_size(&bricks) <= MOST_BRICKS_SCANNED) {
        BRINE_EACH_CELL (brick, bricks)
            include_entry(&bound, volume, brine_volume_entry(volume, brick));
        return bound;
    }
    if (brine_span_size(&blocks) <= (double)volume->blocks.capacity) {
        BRINE_EACH_CELL (block, blocks)
            include(&bound, &volume->table_bounds[brine_lattice_get(&volume->blocks, block)]);
        return bound;
    }
    bound = volume->table_bounds[0];
    for (size_t i = 0; i < volume->blocks.capacity; i++)
        if (brine_span_holds(&blocks, volume->blocks.slots[i].cell))
            include(&bound, &volume->table_bounds[volume->blocks.slots[i].value]);
    return bound;
}
