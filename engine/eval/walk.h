/* A ray on its way through a sampler's cells. */
#pragma once

#include "engine/eval/sampler.h"

#define BRINE_LEAST_STEP 1e-5 /* metres, for a ray without width */

typedef struct brine_ray_walk {
    const brine_ray *ray;
    double direction[3], inverse_direction[3];
    double distance, end; /* where it is, and where the search ends */
    double cell_exit;     /* just beyond the wall */
    int level;            /* of the current cell */
    int16_t flatness;
    bool leaves_parent; /* the ray also leaves the cell of twice the size there */
} brine_ray_walk;

/* Fails unless the output is a float field, and the rays are sound. */
bool brine_check_rays(const brine_sampler *sampler, size_t output, const brine_ray *rays,
                      size_t count, brine_error *error);

/* False if the ray misses the output's bounds. */
bool brine_walk_start(brine_ray_walk *walk, brine_sampler *sampler, size_t output,
                      const brine_ray *ray);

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
