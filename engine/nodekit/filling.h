/* Making points in a surface, one leaf of 8^3 voxels at a time. */
#pragma once

#include "brine_base.h"
#include "engine/base/error.h"
#include "engine/geometry/geometry.h"
#include "engine/nodekit/fields.h"
#include "engine/nodekit/grid_field.h"

typedef struct brine_filling {
    brine_fields fields;      /* of the one surface that `fill` samples; not yet started */
    const brine_node *region; /* the part of it that has points; NULL for all */
    double voxel, spacing;    /* of the leaves, and of the points */
    brine_rows bounds;
    bool skips_inside;
    /* A leaf's points; or without a leaf, none, but with all their attributes. */
    brine_geometry *(*fill)(const void *user, const brine_coordinate *leaf, brine_sampler *sampler,
                            brine_error *error);
    const void *user;
} brine_filling;

/* As a `build` callback does. */
const brine_geometry *brine_fill_leaves(const brine_setup *setup, brine_filling *filling,
                                        brine_error *error);

/* Fails if so many would not fit in memory. */
bool brine_check_point_count(double spacing, double count, brine_error *error);

/* One id from several numbers, a bit of each in turn, so that it is small if they all are. */
uint64_t brine_interleave(const uint32_t *numbers, int count);
/* Small for cells near the origin, on either side of it. */
uint64_t brine_cell_id(brine_coordinate cell);

/* Passes geometry on, and reports that memory ran out if it is NULL. */
static inline brine_geometry *brine_made(brine_geometry *geometry, brine_error *error) {
    if (!geometry)
        brine_fail_memory(error);
    return geometry;
}
