/* Sparse voxels on their way in or out: 8^3 leaves, and cubes of one value. */
#pragma once

#include "brine_base.h"

enum {
    BRINE_LEAF_VOXELS = 512
};

typedef struct brine_tile_fill {
    brine_coordinate first; /* in leaves, a multiple of `size` */
    int32_t size;           /* leaves along an edge, a power of 2 */
    float value[3];
} brine_tile_fill;

typedef struct brine_leaves {
    float background[3];
    const brine_coordinate *places; /* in leaves */
    size_t count;
    const brine_tile_fill *tiles;
    size_t tile_count;
    /* Writes one component of a leaf's voxels, z fastest. Safe from any thread. */
    void (*read)(const void *user, size_t leaf, int component, float *voxels);
    const void *user;
} brine_leaves;
