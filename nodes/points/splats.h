/* Painting a shape for each point into sparse voxels. Each leaf is painted whole, by one thread,
 * from the blocks of points that reach it; so the result does not depend on the threads. */
#pragma once

#include "engine/base/memory.h"
#include "engine/grid/paint.h"
#include "engine/grid/volume.h"
#include "engine/spatial/neighbours.h"

enum {
    BRINE_SPLAT_ARRAYS = 14
};

typedef struct brine_splats {
    brine_context *context;
    const brine_node *node; /* that a warning names */
    brine_neighbours index;
    double voxel_size;

    /* In the index's order, and in voxels. */
    float *center[3]; /* from the corner of the point's block */
    float *reach[3];  /* along each axis; below 0 for a point that has no shape */
    float *shape[BRINE_SPLAT_ARRAYS - 6];
    float *memory;

    brine_place_set leaves;
    uint32_t *starts, *blocks; /* blocks[starts[i]] up to blocks[starts[i + 1]] reach leaf i */
} brine_splats;

/* Sorts the points, and sets their centres, with room for `shape_arrays`. With a `round` shape, the
 * three reaches are one array. The splats must be released even if this fails. */
bool brine_splats_start(brine_splats *splats, const brine_geometry *points, double cell_size,
                        bool round, size_t shape_arrays, brine_error *error);
/* Once the shapes are set. `paint` is the leaves' `read`, and its user is `user`. */
bool brine_splats_build(brine_splats *splats, brine_volume *volume, float background,
                        void (*paint)(const void *user, size_t leaf, int component, float *voxels),
                        const void *user, brine_error *error);
void brine_splats_release(brine_splats *splats);

/* The nearest of ten sizes a decade, so that it seldom changes from frame to frame. */
double brine_usual_voxel(double mean_radius);

/* The corner of a block, in voxels. */
static inline void brine_block_corner(const brine_splats *splats, size_t block, double corner[3]) {
    brine_coordinate place = splats->index.places[block];
    double scale = 4 * splats->index.cell_size / splats->voxel_size;
    corner[0] = place.x * scale;
    corner[1] = place.y * scale;
    corner[2] = place.z * scale;
}

/* Paints one sorted point. */
typedef void brine_painter(const brine_splats *splats, size_t point, const brine_stroke *stroke,
                           float *voxels);

/* A box of a leaf's voxels, from its first. */
typedef struct brine_patch {
    float middle[3], half[3];
} brine_patch;

#define BRINE_WHOLE_LEAF ((brine_patch){{3.5F, 3.5F, 3.5F}, {3.5F, 3.5F, 3.5F}})

/* The least that holds the voxels above a level. False if there are none. */
static inline bool brine_patch_above(const float *voxels, float level, brine_patch *patch) {
    uint64_t slabs = 0, places = 0, rows = 0, columns = 0;
    for (size_t x = 0; x < 8; x++) {
        uint64_t own = 0;
        BRINE_EACH_VECTOR (i, 64)
            own |= (uint64_t)vbits(vload(voxels + 64 * x + i) > level) << i;
        slabs |= (uint64_t)(own != 0) << x;
        places |= own;
    }
    for (size_t y = 0; y < 8; y++) {
        rows |= (uint64_t)((places >> 8 * y & 0xff) != 0) << y;
        columns |= places >> 8 * y & 0xff;
    }
    for (int axis = 0; slabs && axis < 3; axis++) {
        uint64_t bits = (const uint64_t[]){slabs, rows, columns}[axis];
        float first = (float)__builtin_ctzll(bits), last = (float)(63 - __builtin_clzll(bits));
        patch->middle[axis] = (first + last) / 2;
        patch->half[axis] = (last - first) / 2;
    }
    return slabs;
}

/* Paints those points of the leaf's block at `entry` that come within their reach, less `spare`, of
 * the patch along every axis. Rows far outside it are left alone. */
BRINE_INLINE void brine_paint_block(const brine_splats *splats, size_t leaf, size_t entry,
                                    const brine_patch *patch, float spare, brine_painter *paint,
                                    float *voxels) {
    const int32_t place[] = {splats->leaves.places.items[leaf].x,
                             splats->leaves.places.items[leaf].y,
                             splats->leaves.places.items[leaf].z};
    size_t block = splats->blocks[entry],
           end = splats->index.starts[(block + 1) * BRINE_BLOCK_CELLS];
    double corner[3];
    brine_block_corner(splats, block, corner);
    for (size_t i = splats->index.starts[block * BRINE_BLOCK_CELLS]; i < end; i += BRINE_LANES) {
        float centers[3][BRINE_LANES];
        int32_t firsts[3][BRINE_LANES], ends[3][BRINE_LANES];
        vint hits = vwithin(0, end - i < BRINE_LANES ? end - i : BRINE_LANES);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vfloat center =
                vload(splats->center[axis] + i) + (float)(corner[axis] - 8.0 * place[axis]);
            vfloat reach = vload(splats->reach[axis] + i) - spare;
            hits &= vabs(center - patch->middle[axis]) <= reach + patch->half[axis];
            vstore(centers[axis], center);
            float low = patch->middle[axis] - patch->half[axis],
                  high = patch->middle[axis] + patch->half[axis] + 1;
            vstore_int(firsts[axis], vto_int(vclamp(center - reach + 1.0F, low, high)));
            vstore_int(ends[axis], vto_int(vclamp(center + reach + 1.0F, low, high)));
        }
        BRINE_EACH_LIVE (lane, vbits(hits))
            paint(splats, i + lane,
                  &(brine_stroke){{centers[0][lane], centers[1][lane], centers[2][lane]},
                                  {firsts[0][lane], firsts[1][lane]},
                                  {ends[0][lane], ends[1][lane]}},
                  voxels);
    }
}
