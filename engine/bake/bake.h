/* Turning a field into sparse voxels. Cubes are halved until their range shows that they hold
 * nothing, or one value, or until they are leaves; only the leaves are sampled. */
#pragma once

#include "engine/base/memory.h"
#include "engine/bridge/vdb.h"
#include "engine/eval/workers.h"

typedef enum brine_bake_purpose {
    BRINE_BAKE_VALUES,
    BRINE_BAKE_CROSSINGS, /* a surface only where it crosses 0, and there not held to the band */
    BRINE_BAKE_LAYOUT,    /* the places and tiles, with no voxels */
} brine_bake_purpose;

typedef struct brine_bake_options {
    double voxel_size; /* 0 for 1/256 of the longest side */
    float width;
    const brine_box *bounds; /* NULL for the field's own */
    brine_bake_purpose purpose;
    /* If not NULL, sample where this has leaves, on its voxels, and ignore the ranges. */
    const struct brine_bake *like;
    /* For the estimate of its cost: the node to name, or NULL; and what the caller will go on to
     * spend on each voxel. */
    const brine_node *node;
    double later_seconds, later_bytes;
} brine_bake_options;

typedef struct brine_bake {
    brine_baked_grid grid;
    brine_box box;
    BRINE_ARRAY(brine_coordinate) places;
    BRINE_ARRAY(brine_tile_fill) tiles;
    float **voxels; /* by leaf, with each voxel's components together */
} brine_bake;

/* Bakes the snapshot's first output. The bake must stay where it is, and be released in any case.
 */
bool brine_bake_field(brine_bake *bake, const brine_snapshot *snapshot,
                      const brine_bake_options *options, brine_error *error);
void brine_bake_release(brine_bake *bake);
