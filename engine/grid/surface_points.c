#include "engine/grid/surface_points.h"

/* Keeps the point nearest to each node of a lattice. On a plane along the axes, distances are then
 * exact. */
typedef struct thinning {
    brine_surface_points *kept;
    double density;        /* nodes per voxel */
    brine_lattice by_node; /* plus 1 */
} thinning;

static brine_coordinate nearest_node(const double voxel[3], double density,
                                     double *offset_squared) {
    double whole[3], offset[3];
    for (int axis = 0; axis < 3; axis++) {
        whole[axis] = floor(voxel[axis] * density + 0.5);
        offset[axis] = voxel[axis] * density - whole[axis];
    }
    *offset_squared = brine_dot(offset, offset);
    return (brine_coordinate){(int32_t)whole[0], (int32_t)whole[1], (int32_t)whole[2]};
}

/* `finer` is in voxels of the level below. */
static bool offer(thinning *thinning, const double finer[3]) {
    brine_surface_point point = {{finer[0] / 2, finer[1] / 2, finer[2] / 2}};
    double offset = 0, rival_offset = 0;
    brine_coordinate voxel = nearest_node(point.voxel, thinning->density, &offset);
    uint32_t rival = brine_lattice_get(&thinning->by_node, voxel);
    if (!rival)
        return BRINE_PUSH(thinning->kept->points, point) &&
               brine_lattice_set(&thinning->by_node, voxel, (uint32_t)thinning->kept->points.count);
    nearest_node(thinning->kept->points.items[rival - 1].voxel, thinning->density, &rival_offset);
    if (offset < rival_offset - 1e-4) /* so that rounding does not settle a tie */
        thinning->kept->points.items[rival - 1] = point;
    return true;
}

static bool finish(thinning *thinning, bool ok) {
    brine_surface_points *points = thinning->kept;
    brine_lattice_release(&thinning->by_node);
    ok = ok && brine_lattice_start(&points->first_in_brick);
    for (size_t i = 0; ok && i < points->points.count; i++) {
        double offset = 0;
        brine_surface_point *point = &points->points.items[i];
        brine_coordinate brick =
            brine_coordinate_coarsen(nearest_node(point->voxel, 1, &offset), 3);
        point->next = brine_lattice_get(&points->first_in_brick, brick);
        ok = brine_lattice_set(&points->first_in_brick, brick, (uint32_t)i + 1);
    }
    return ok;
}

static bool offer_crossings(thinning *thinning, const float *brick, brine_coordinate origin,
                            brine_box *box) {
    static const int steps[] = {BRINE_BRICK_STEP_X, BRINE_BRICK_STEP_Y, 1};
    for (int32_t i = 0; i < BRINE_LEAF_VOXELS; i++) {
        brine_coordinate local = brine_coordinate_in_cube(i, 8, 0),
                         voxel = brine_coordinate_add(origin, local);
        const float *here = &brick[local.x * steps[0] + local.y * steps[1] + local.z];
        for (int axis = 0; axis < 3; axis++) {
            if ((*here < 0) == (here[steps[axis]] < 0))
                continue;
            double p[] = {voxel.x, voxel.y, voxel.z};
            p[axis] += *here / (*here - here[steps[axis]]);
            brine_box_include(box, &(brine_box){{p[0], p[1], p[2]}, {p[0], p[1], p[2]}});
            if (!offer(thinning, p))
                return false;
        }
    }
    return true;
}

bool brine_surface_points_find(brine_surface_points *points, brine_pyramid *pyramid) {
    const brine_volume *volume = &pyramid->levels[0];
    thinning thinning = {points, 1};
    brine_box box = brine_box_empty();
    bool ok = brine_lattice_start(&thinning.by_node);
    for (size_t i = 0; ok && i < volume->brick_count; i++)
        if (volume->brick_bounds[i].low < 0 && volume->brick_bounds[i].high >= 0)
            ok = offer_crossings(&thinning, volume->bricks + i * BRINE_BRICK_FLOATS,
                                 brine_coordinate_scale(volume->places[i], 8), &box);
    pyramid->surface_box = points->points.count ? brine_affine_box(&pyramid->to_world, &box) : box;
    return finish(&thinning, ok);
}

bool brine_surface_points_coarsen(brine_surface_points *points, int level) {
    brine_surface_points finer = *points;
    *points = (brine_surface_points){0};
    /* Thinning can drop a small feature's nearest point, so the cheap levels keep more. */
    thinning thinning = {points, ldexp(1, (int)brine_clamp(level - 2, 0, 3))};
    bool ok = brine_lattice_start(&thinning.by_node);
    for (size_t i = 0; ok && i < finer.points.count; i++)
        ok = offer(&thinning, finer.points.items[i].voxel);
    brine_surface_points_release(&finer);
    return finish(&thinning, ok);
}

void brine_surface_points_release(brine_surface_points *points) {
    free(points->points.items);
    brine_lattice_release(&points->first_in_brick);
}
