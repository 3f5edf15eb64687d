/* Points on a level set's surface, at least one per voxel of some level, for measuring distance. */
#pragma once

#include "engine/grid/pyramid.h"

typedef struct brine_surface_point {
    double voxel[3]; /* in voxels of the current level */
    uint32_t next;   /* in the same brick, plus 1 */
} brine_surface_point;

typedef struct brine_surface_points {
    BRINE_ARRAY(brine_surface_point) points;
    brine_lattice first_in_brick; /* plus 1 */
} brine_surface_points;

/* For level 1, from where the finest level's edges cross 0. Also sets the pyramid's surface_box. */
bool brine_surface_points_find(brine_surface_points *points, brine_pyramid *pyramid);
/* For `level`, from those of the level below. */
bool brine_surface_points_coarsen(brine_surface_points *points, int level);
void brine_surface_points_release(brine_surface_points *points);

/* The distance from each voxel of a leaf to the nearest point, held to `limit`. `to_world` has the
 * level's voxel edges as columns, and `reach` is the limit in voxels along each axis. */
void brine_surface_points_measure(brine_isa isa, const brine_surface_points *points,
                                  brine_coordinate leaf, const brine_affine *to_world,
                                  const double reach[3], float limit, float *distances);
