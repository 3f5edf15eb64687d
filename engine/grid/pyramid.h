/* A volume at every resolution. Voxel i of a level lies on voxel 2i of the one below, and is a tent
 * filter of its neighbours there.
 *
 * A level set's pyramid is also its extension to true distance. Each coarser level is again a
 * narrow band, measured from the finest surface, so it reaches twice as far as the one below.
 * Beyond the last, the distance is that to the surface's bounding box. */
#pragma once

#include "engine/base/affine.h"
#include "engine/grid/volume.h"

enum {
    BRINE_MAX_LEVELS = 29
};

typedef struct brine_pyramid {
    brine_volume levels[BRINE_MAX_LEVELS];
    int level_count;
    brine_affine to_world, to_voxels; /* of the finest level */
    double voxel_size;                /* its longest edge, in metres */
    double voxels_per_metre;          /* along its shortest */
    bool is_level_set;
    brine_interval bands[BRINE_MAX_LEVELS]; /* values at or beyond these say only "far" */
    brine_box surface_box;                  /* empty if there is no surface */
} brine_pyramid;

/* Sets its maps and voxel sizes. False if the map is singular. */
bool brine_pyramid_place(brine_pyramid *pyramid, const brine_affine *to_world);
/* Adds the coarser levels to a pyramid that has its first, its maps and is_level_set. Unless it is
 * a level set, it gets only those that filters up to `widest` metres need. */
bool brine_pyramid_raise(brine_pyramid *pyramid, double widest, brine_context *context,
                         brine_error *error);
void brine_pyramid_release(brine_pyramid *pyramid);
size_t brine_pyramid_bytes(const brine_pyramid *pyramid);

/* The extension hands over from one level to the next between these shares of a band, where no
 * stencil reaches the band's edge yet. */
#define BRINE_HANDOVER_START 0.45
#define BRINE_HANDOVER_END 0.75

typedef struct brine_pyramid_query {
    const brine_pyramid *pyramid;
    brine_interpolation interpolation;
    int coarsest; /* the last level that width can choose */
    bool extends;
} brine_pyramid_query;

/* Of the field that brine_pyramid_sample gives; only the first component is set. */
brine_range brine_pyramid_range(const brine_pyramid_query *query, const brine_region *region);
