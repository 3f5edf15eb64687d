/* One float per voxel, laid out for sampling. A brick holds an 8^3 leaf and the next voxel along
 * each axis, so a trilinear stencil never leaves it. A block is 16^3 bricks; a hash table leads to
 * each block's table of entries, and an entry names either a brick or a constant. */
#pragma once

#include "brine_node.h"
#include "engine/base/memory.h"
#include "engine/grid/leaves.h"

enum {
    BRINE_BRICK_STEP_Y = 9,
    BRINE_BRICK_STEP_X = 81,
    BRINE_BRICK_FLOATS = 729,
    BRINE_TABLE_ENTRIES = 4096,
};

#define BRINE_ENTRY_CONSTANT 0x80000000U
#define BRINE_ENTRY_SEAM 0x40000000U /* on a constant: some next brick holds other values */
#define BRINE_ENTRY_INDEX 0x3fffffffU

typedef struct brine_voxel_bound {
    float low, high;
    float slope;    /* bounds the trilinear gradient, per voxel */
    bool has_brick; /* and so detail */
} brine_voxel_bound;

typedef struct brine_volume {
    brine_lattice blocks;          /* to table numbers; table 0 is all background */
    BRINE_ARRAY(uint32_t) entries; /* the tables, one after another */
    BRINE_ARRAY(float) constants;  /* the first is the background */
    float *bricks;
    brine_coordinate *places; /* of the bricks */
    size_t brick_count;
    brine_voxel_bound *brick_bounds, *table_bounds, bound;
    float seam_slope; /* between neighbouring constants */
} brine_volume;

/* One component of the leaves, times `scale`. Fails on values that are not finite. */
bool brine_volume_build(brine_volume *volume, brine_context *context, const brine_leaves *leaves,
                        int component, float scale, brine_error *error);
void brine_volume_release(brine_volume *volume);
size_t brine_volume_bytes(const brine_volume *volume);

/* Copies a cube of `size`^3 voxels, z fastest. */
void brine_volume_read(const brine_volume *volume, brine_coordinate first, int size, float *voxels);

/* Covers the voxels of the span, and the trilinear field between them. */
brine_voxel_bound brine_volume_bound(const brine_volume *volume, brine_span voxels);
/* The step of building that fills in the bricks' borders and all bounds. */
bool brine_volume_finish(brine_volume *volume, brine_context *context);

/* Where a brick's entry is within its block's table. */
static inline size_t brine_entry_place(brine_coordinate brick) {
    return (size_t)((brick.x & 15) << 8 | (brick.y & 15) << 4 | (brick.z & 15));
}

static inline uint32_t brine_volume_entry(const brine_volume *volume, brine_coordinate brick) {
    size_t table = brine_lattice_get(&volume->blocks, brine_coordinate_coarsen(brick, 4));
    return volume->entries.items[table * BRINE_TABLE_ENTRIES + brine_entry_place(brick)];
}

static inline float brine_entry_constant(const brine_volume *volume, uint32_t entry) {
    return volume->constants.items[entry & BRINE_ENTRY_INDEX];
}
