/* Remaking a level set that has cubic voxels. Each of these replaces the volume, which must be
 * released even if they fail. */
#pragma once

#include "engine/bake/bake.h"
#include "engine/grid/volume.h"

/* About what a voxel takes to redistance or to smooth once, and the memory that either adds. */
#define BRINE_REMAKING_SECONDS 7e-8
#define BRINE_REMAKING_BYTES 12

/* What redistancing leaves as it is. */
typedef enum brine_keeping {
    BRINE_KEEP_SIGNS,
    BRINE_KEEP_SURFACE, /* the voxels on either side of it */
    BRINE_KEEP_OUTSIDE, /* those, and all that are outside */
} brine_keeping;

/* Makes it a true distance, in a band of BRINE_BAND_VOXELS. */
bool brine_redistance(brine_volume *volume, brine_context *context, double voxel_size,
                      brine_keeping keeping, brine_error *error);

/* Each pass is a binomial filter; or, to keep the volume, one that leaves quadratics alone. */
bool brine_smooth(brine_volume *volume, brine_context *context, double voxel_size, int passes,
                  bool keep_volume, brine_error *error);

/* ---- For level_set_leaves.c, which is compiled for each instruction set ---- */

typedef struct brine_remaking {
    const brine_volume *old;
    brine_isa isa;
    float voxel_size;
    brine_keeping keeping;
    bool keep_volume;
    brine_place_set leaves;
} brine_remaking;

/* As the `read` of brine_leaves, whose user is a brine_remaking. */
typedef void brine_leaf_maker(const void *user, size_t leaf, int component, float *voxels);
brine_leaf_maker brine_redistance_leaf, brine_smooth_leaf;
