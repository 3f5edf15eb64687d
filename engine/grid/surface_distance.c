/* Distances to surface points; compiled for each instruction set. */
#include "engine/grid/paint.h"
#include "engine/grid/surface_points.h"

BRINE_INLINE vfloat paint_cubic(const void *shape, vvec3 offset, vfloat old) {
    return vmin(old, vdot(offset, offset));
}

BRINE_INLINE vfloat paint_skewed(const void *shape, vvec3 offset, vfloat old) {
    const vvec3 *rows = shape;
    return paint_cubic(
        NULL, (vvec3){vdot(rows[0], offset), vdot(rows[1], offset), vdot(rows[2], offset)}, old);
}

/* The voxels' size if they are cubes along the axes; else 0. */
static double cubic_size(const brine_affine *to_world) {
    double size = brine_length(to_world->rows[0]);
    for (int i = 0; i < 9; i++)
        if (to_world->rows[i / 3][i % 3] != 0 && fabs(to_world->rows[i / 3][i % 3]) != size)
            return 0;
    return size;
}

BRINE_DISPATCHED(void, brine_surface_points_measure,
                 (brine_isa isa, const brine_surface_points *points, brine_coordinate leaf,
                  const brine_affine *to_world, const double reach[3], float limit,
                  float *distances),
                 (isa, points, leaf, to_world, reach, limit, distances), isa) {
    const vvec3 rows[] = {vvec3_splat(to_world->rows[0]), vvec3_splat(to_world->rows[1]),
                          vvec3_splat(to_world->rows[2])};
    const float size = (float)cubic_size(to_world),
                reaches[] = {(float)reach[0], (float)reach[1], (float)reach[2]};
    brine_coordinate around = {(int32_t)(reach[0] / 8 + 1.1), (int32_t)(reach[1] / 8 + 1.1),
                               (int32_t)(reach[2] / 8 + 1.1)};
    brine_span bricks = {brine_coordinate_add(leaf, brine_coordinate_scale(around, -1)),
                         brine_coordinate_add(leaf, around)};
    brine_fill_leaf(distances, INFINITY);
    BRINE_EACH_CELL (brick, bricks) {
        for (uint32_t i = brine_lattice_get(&points->first_in_brick, brick); i;
             i = points->points.items[i - 1].next) {
            const double *voxel = points->points.items[i - 1].voxel;
            const float center[] = {(float)(voxel[0] - 8.0 * leaf.x),
                                    (float)(voxel[1] - 8.0 * leaf.y),
                                    (float)(voxel[2] - 8.0 * leaf.z)};
            if (fabsf(center[2] - 3.5F) > reaches[2] + 3.5F)
                continue;
            if (size > 0)
                brine_paint(distances, center, reaches, paint_cubic, NULL);
            else
                brine_paint(distances, center, reaches, paint_skewed, rows);
        }
    }
    BRINE_EACH_VECTOR (i, BRINE_LEAF_VOXELS)
        vstore(distances + i,
               vmin(vsqrt(vload(distances + i)) * (size > 0 ? size : 1), vsplat(limit)));
}
