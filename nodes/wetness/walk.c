#include "nodes/wetness/walk.h"

#include "brine_base.h"

#define BEND_LENGTH 0.012 /* m, between changes of a meander */
#define INERTIA 0.003     /* m, over which a path takes up a new direction */
#define LEAST_DROP 0.02   /* of a step's length */
#define LEAST_STRIDE 0.3

static void land(const brine_slope *slope, const double near[3], brine_footstep *step) {
    brine_mesh_place place;
    brine_mesh_tree_nearest(slope->tree, near, &place);
    brine_skin_vector(slope->mesh, slope->mesh->attributes, &place, step->position);
    brine_skin_vector(slope->mesh, slope->normals, &place, step->normal);
    brine_normalize(step->normal);
}

/* Anticlockwise about a unit normal. */
static void turn(const double tangent[3], const double normal[3], double degrees,
                 double result[3]) {
    double side[3], angle = degrees * BRINE_PI / 180;
    brine_cross(normal, tangent, side);
    for (int axis = 0; axis < 3; axis++)
        result[axis] = cos(angle) * tangent[axis] + sin(angle) * side[axis];
}

/* Smooth in `at`, and from -1 to 1. */
static double waver(uint64_t seed, double at) {
    double share = at - floor(at);
    share = share * share * (3 - 2 * share);
    return 2 * ((1 - share) * brine_random_share(seed, (uint64_t)at) +
                share * brine_random_share(seed, (uint64_t)at + 1)) -
           1;
}

/* ---- Earlier paths ---- */

typedef struct lure {
    const brine_slope *slope;
    const brine_footstep *from;
    const brine_attribute *normals;
    double distance;
    size_t point;
} lure;

/* The nearest point that is lower, and on this side of the mesh. */
static bool find_lure(void *user, const brine_candidates *run) {
    lure *lure = user;
    const brine_neighbours *index = &lure->slope->index;
    for (size_t i = run->first; i < run->end; i++) {
        double away[3], normal[3];
        for (int axis = 0; axis < 3; axis++)
            away[axis] = index->local[axis][i] + run->offset[axis];
        if (brine_dot(away, away) >= lure->distance * lure->distance ||
            brine_dot(away, lure->slope->down) <= 0)
            continue;
        brine_attribute_vector(lure->normals, index->order[i], normal);
        if (brine_dot(normal, lure->from->normal) > 0.3) {
            lure->distance = brine_length(away);
            lure->point = index->order[i];
        }
    }
    return true;
}

/* It aims down the other path, and so joins it at a shallow angle. */
static void attract(const brine_slope *slope, const brine_footstep *from, double wanted[3]) {
    double reach = slope->options->attraction, aim[3], tangent[3];
    lure lure = {slope, from, brine_geometry_find(slope->earlier, "normal"), reach};
    brine_neighbours_visit(&slope->index, from->position, reach, find_lure, &lure);
    if (lure.distance >= reach)
        return;
    brine_point_position(slope->earlier, lure.point, aim);
    brine_attribute_vector(brine_geometry_find(slope->earlier, "tangent"), lure.point, tangent);
    for (int axis = 0; axis < 3; axis++)
        aim[axis] += (lure.distance + slope->options->step) * tangent[axis] - from->position[axis];
    brine_flatten(aim, from->normal);
    double share = 1 - pow(lure.distance / reach, 2);
    for (int axis = 0; axis < 3; axis++)
        wanted[axis] += share * (aim[axis] - wanted[axis]);
}

/* ---- Steps ---- */

static void choose_heading(const brine_slope *slope, const brine_footstep *from, uint64_t seed,
                           double heading[3]) {
    double downhill[] = {slope->down[0], slope->down[1], slope->down[2]};
    double at = from->along / BEND_LENGTH, kept = exp(-slope->options->step / INERTIA);
    brine_flatten(downhill, from->normal);
    turn(downhill, from->normal,
         slope->options->meander * (0.65 * waver(seed, at) + 0.35 * waver(~seed, 0.3 * at)),
         heading);
    if (slope->earlier)
        attract(slope, from, heading);
    for (int axis = 0; axis < 3; axis++)
        heading[axis] += kept * (from->tangent[axis] - heading[axis]);
    brine_flatten(heading, from->normal);
}

static bool stride(const brine_slope *slope, const brine_footstep *from, const double heading[3],
                   brine_footstep *to) {
    double step = slope->options->step, ahead[3];
    for (int axis = 0; axis < 3; axis++)
        ahead[axis] = from->position[axis] + step * heading[axis];
    land(slope, ahead, to);
    for (int axis = 0; axis < 3; axis++)
        to->tangent[axis] = to->position[axis] - from->position[axis];
    double length = brine_length(to->tangent), drop = brine_dot(to->tangent, slope->down);
    to->along = from->along + length;
    brine_flatten(to->tangent, to->normal);
    return length > LEAST_STRIDE * step && drop > LEAST_DROP * length;
}

static bool test_mask(brine_sampler *mask, const double at[3], bool *is_open, brine_error *error) {
    float value = 0;
    bool ok =
        brine_sample(mask, &(brine_batch){1, at, at + 1, at + 2}, &(brine_result){&value}, error);
    *is_open = value > 0.5F;
    return ok;
}

/* Where its own way is shut or level, it tries ever wider turns to each side. */
static bool advance(const brine_slope *slope, brine_sampler *mask, const brine_footstep *from,
                    uint64_t seed, brine_footstep *to, bool *has_moved, brine_error *error) {
    static const double turns[] = {0, 25, -25, 50, -50, 80, -80, 120, -120};
    double heading[3], turned[3];
    choose_heading(slope, from, seed, heading);
    *has_moved = false;
    for (size_t i = 0; !*has_moved && i < BRINE_COUNT_OF(turns); i++) {
        turn(heading, from->normal, seed & 1 ? turns[i] : -turns[i], turned);
        if (stride(slope, from, turned, to) && !test_mask(mask, to->position, has_moved, error))
            return false;
    }
    return true;
}

bool brine_walk_down(const brine_slope *slope, brine_sampler *mask, const double start[3],
                     double length, uint64_t seed, brine_footsteps *path, brine_error *error) {
    brine_footstep step = {.tangent = {slope->down[0], slope->down[1], slope->down[2]}};
    bool goes_on = false;
    land(slope, start, &step);
    brine_flatten(step.tangent, step.normal);
    if (!test_mask(mask, step.position, &goes_on, error))
        return false;
    while (goes_on && step.along <= length) {
        if (!BRINE_PUSH(*path, step))
            return brine_fail_memory(error);
        if (!advance(slope, mask, &path->items[path->count - 1], seed, &step, &goes_on, error))
            return false;
    }
    return true;
}
