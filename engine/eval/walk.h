/* A ray on its way through a sampler's cells. */
#pragma once

#include "engine/eval/sampler.h"

#define BRINE_LEAST_STEP 1e-5 /* metres, for a ray without width */
#define BRINE_FURTHEST 1e9

typedef struct brine_ray_walk {
    const brine_ray *ray;
    double direction[3], inverse_direction[3];
    double distance, end; /* where it is, and where the search ends */
    double cell_exit;     /* just beyond the wall */
    int level;            /* of the current cell */
    int16_t flatness;
    bool leaves_parent; /* the ray also leaves the cell of twice the size there */
} brine_ray_walk;

/* A ray that is looking for its first hit; see march.h. */
typedef struct brine_mark {
    double distance, value;
} brine_mark;

typedef struct brine_march {
    brine_ray_walk walk; /* its distance is that of the next sample */
    double *result;
    double side;              /* the field's sign at the start; 0 until sampled */
    brine_mark before, after; /* the last samples on each side, with values times `side` */
    brine_mark last;          /* the last of all */
    double fallback;          /* where to go if the next sample leaves a gap; 0 if it cannot */
    int refinements, streak;
    double
        doubt; /* what has been taken off the value of `before`; infinite if that is only a bound */
    double inverse_lipschitz, feature_size;
} brine_march;

/* Fails unless the output is a float field, and the rays are sound. */
bool brine_check_rays(const brine_sampler *sampler, size_t output, const brine_ray *rays,
                      size_t count, brine_error *error);

bool brine_check_surface(const brine_program *program, size_t output, brine_error *error);

/* Of the output. They are slightly loose, so that a ray's first sample lies clear of a flat
 * surface. */
const brine_box *brine_ray_bounds(brine_sampler *sampler, size_t output);

/* Keeps the distances d for which rate * d is at least `least`. */
static inline void brine_walk_clip(brine_ray_walk *walk, double rate, double least) {
    if (rate > 0)
        walk->distance = brine_max(walk->distance, least / rate);
    else if (rate < 0)
        walk->end = brine_min(walk->end, least / rate);
    else if (least > 0)
        walk->end = -1;
}

/* False if the ray misses the bounds. */
static inline bool brine_walk_start(brine_ray_walk *walk, const brine_box *bounds,
                                    const brine_ray *ray) {
    *walk =
        (brine_ray_walk){ray, .distance = ray->start, .end = brine_min(ray->reach, BRINE_FURTHEST)};
    double scale = 1 / brine_length(ray->direction);
    for (int axis = 0; axis < 3; axis++) {
        double along = ray->direction[axis] * scale, origin = ray->origin[axis];
        walk->direction[axis] = along = fabs(along) > 1e-300 ? along : 0;
        walk->inverse_direction[axis] = 1 / along;
        if (bounds->low[axis] > bounds->high[axis])
            return false;
        brine_walk_clip(walk, ray->flare + along, bounds->low[axis] - origin - ray->radius);
        brine_walk_clip(walk, ray->flare - along, origin - bounds->high[axis] - ray->radius);
    }
    double climb = fabs(walk->direction[1]);
    walk->flatness = (int16_t)(climb < 1. / 64 ? 6 : climb < 1. / 8 ? 3 : 0);
    return walk->distance <= walk->end;
}

static inline double brine_walk_width(const brine_ray_walk *walk, double distance) {
    return walk->ray->width + walk->ray->spread * distance;
}

static inline double brine_walk_coordinate(const brine_ray_walk *walk, int axis) {
    return walk->ray->origin[axis] + walk->direction[axis] * walk->distance;
}

/* The cell at the ray's place and level; also sets where the ray leaves it. */
const brine_cell *brine_walk_enter(brine_ray_walk *walk, brine_sampler *sampler, size_t output);

/* Moves on to the next cell, which is first tried at twice the size if that is new too. */
static inline void brine_walk_leave(brine_ray_walk *walk) {
    walk->distance = walk->cell_exit;
    walk->level += walk->leaves_parent && walk->level < BRINE_COARSEST_LEVEL;
}
