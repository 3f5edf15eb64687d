/* Reading and bounding a volume's voxels. */
#include "engine/grid/volume.h"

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
                for (int32_t z = 0; z < length; z++)
                    to[z] = values[constant ? 0 : row + z];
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

/* The slope takes in the cells just before the brick too, which may belong to a constant. Other
 * threads are reading the leaf itself, so only its border is written. */
static void finish_brick(void *user, size_t index, int worker) {
    const brine_volume *volume = user;
    float voxels[AROUND * AROUND * AROUND] = {0},
                                   *brick = volume->bricks + index * BRINE_BRICK_FLOATS;
    brine_coordinate origin = brine_coordinate_scale(volume->places[index], 8);
    brine_volume_read(volume, brine_coordinate_add(origin, (brine_coordinate){-1, -1, -1}), AROUND,
                      voxels);
    for (size_t x = 0; x < 9; x++)
        for (size_t y = 0; y < 9; y++)
            for (size_t z = x == 8 || y == 8 ? 0 : 8; z < 9; z++)
                brick[x * BRINE_BRICK_STEP_X + y * BRINE_BRICK_STEP_Y + z] =
                    voxels[((x + 1) * AROUND + y + 1) * AROUND + z + 1];
    brine_voxel_bound bound = {brick[0], brick[0], slope_within(voxels, AROUND), true};
    for (size_t i = 0; i < BRINE_BRICK_FLOATS; i++)
        include(&bound, &(brine_voxel_bound){brick[i], brick[i]});
    volume->brick_bounds[index] = bound;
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
        for (size_t i = 0; i < BRINE_TABLE_ENTRIES; i++)
            include_entry(&volume->table_bounds[table], volume,
                          volume->entries.items[table * BRINE_TABLE_ENTRIES + i]);
        include(&volume->bound, &volume->table_bounds[table]);
    }
    return true;
}

static brine_voxel_bound bound_cube(const brine_volume *volume, brine_coordinate first, int size) {
    float voxels[MOST_VOXELS_ACROSS * MOST_VOXELS_ACROSS * MOST_VOXELS_ACROSS] = {0};
    brine_volume_read(volume, first, size, voxels);
    brine_voxel_bound bound = {voxels[0], voxels[0], slope_within(voxels, (size_t)size)};
    for (int i = 0; i < size * size * size; i++)
        include(&bound, &(brine_voxel_bound){voxels[i], voxels[i]});
    return bound;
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
