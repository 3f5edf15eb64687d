/* A ray's steps to its first hit. Each sample clears the ray on both sides as far as the Lipschitz
 * bound allows. A step aims to leave no gap between two samples' clearances, and is taken back if
 * it does. Where the bound is cautious, a step may instead go as far as the surface seems to be, up
 * to half the feature size. A change of sign is then narrowed by regula falsi.
 *
 * The stepping is an over-relaxed form of Hart, Sphere Tracing, 1996. */
#pragma once

#include "engine/eval/walk.h"

#define CAUTION 0.15 /* a step allows for the field to fall this much faster than it did */
/* The share by which a distance that is extended from a grid may be too long, far away. */
#define DOUBT 0.15
#define TIGHT 0.9        /* the inverse of a Lipschitz bound that is not cautious */
#define NEAR_ENOUGH 0.25 /* widths */

enum {
    RISKED_WIDTHS = 8,
    MOST_REFINEMENTS = 24
};

/* Half the width, or less where the field has detail that it does not filter, like a thin shell. */
static inline double brine_march_least_step(const brine_march *march) {
    double width = brine_walk_width(&march->walk, march->walk.distance);
    return brine_max(0.5 * brine_clamp(march->feature_size, width / 16, width),
                     BRINE_LEAST_STEP + 1e-6 * march->walk.distance);
}

static inline double brine_march_radius(const brine_march *march, double distance) {
    return march->walk.ray->radius + march->walk.ray->flare * distance;
}

/* Whoever includes this defines these three. The last moves on to the next cell that may hold the
 * surface, enters it, and gives false if the ray ends first. */
typedef struct brine_scout brine_scout;
static void brine_scout_start(const brine_scout *scout, brine_march *march, double value);
static bool brine_scout_on(const brine_scout *scout, brine_march *march);

static inline void brine_march_enter(brine_march *march, double lipschitz, double feature_size) {
    march->inverse_lipschitz =
        1 / brine_clamp(lipschitz, 1e-30, march->walk.ray->trust_distance ? 1 : INFINITY);
    march->feature_size = feature_size;
}

/* The next three take the sample at march->walk.distance, and tell whether another is needed. */

static inline bool refine(brine_march *march, brine_mark sample) {
    int side = sample.value > 0 ? 1 : -1;
    *(side > 0 ? &march->before : &march->after) = sample;
    if (side == march->streak) /* the Illinois rule, so that one end cannot stick */
        (side > 0 ? &march->after : &march->before)->value /= 2;
    march->streak = side;
    brine_mark a = march->before, b = march->after;
    double share = brine_clamp(a.value / (a.value - b.value), 0, 1);
    march->walk.distance = *march->result = a.distance + share * (b.distance - a.distance);
    double tolerance = brine_march_least_step(march) / 4;
    bool settled = march->refinements++ &&
                   fabs(march->walk.distance - sample.distance) < tolerance &&
                   (fabs(sample.value) < tolerance || b.distance - a.distance < 4 * tolerance);
    return !settled && sample.value != 0 && march->refinements < MOST_REFINEMENTS;
}

/* A trusting ray need not bracket the surface: it has arrived once the secant through its last two
 * samples has little way left to go. */
static inline bool arrives(brine_march *march, brine_mark sample) {
    double width = brine_walk_width(&march->walk, sample.distance);
    double run = sample.distance - march->last.distance, drop = march->last.value - sample.value;
    march->last = sample;
    if (!march->walk.ray->trust_distance || brine_march_radius(march, sample.distance) > 0 ||
        !(fabs(sample.value) < NEAR_ENOUGH * brine_min(width, 4 * march->feature_size) &&
          drop * run > 0 && fabs(sample.value) < 0.5 * fabs(drop) &&
          fabs(run) < 4 * RISKED_WIDTHS * width))
        return false;
    double distance = sample.distance + sample.value * run / drop;
    if (distance > march->walk.end) /* the secant may overshoot a face that lies on the bounds */
        return false;
    *march->result = brine_max(distance, march->walk.ray->start);
    return true;
}

static inline bool leaves_gap(const brine_march *march, brine_mark sample) {
    if (march->walk.ray->trust_distance && sample.value <= 0 &&
        sample.distance - march->before.distance <
            RISKED_WIDTHS * brine_walk_width(&march->walk, sample.distance))
        return false;
    double cleared = (march->before.value + sample.value) * march->inverse_lipschitz;
    return march->fallback > 0 &&
           (sample.value <= 0 ||
            sample.distance - march->before.distance > cleared + brine_march_least_step(march));
}

/* As far as the surface seems to be, but not past a detail. Close to it, a trusting ray risks a few
 * widths more, which saves most of its steps where it skims. */
static inline double likely_step(const brine_march *march, brine_mark sample, double fall) {
    double step =
        brine_min(sample.value / (fall > 0 ? brine_min(fall, 1) : 1), march->feature_size / 2);
    if (march->inverse_lipschitz > TIGHT) /* CSG makes walls that are thinner than any feature */
        step = brine_min(step, sample.value);
    if (brine_march_radius(march, sample.distance) > 0) /* others count on a beam to miss nothing */
        return brine_min(step, sample.value + brine_march_radius(march, sample.distance));
    if (!march->walk.ray->trust_distance)
        return step;
    double width = brine_walk_width(&march->walk, sample.distance);
    double risk = brine_min(RISKED_WIDTHS * width - sample.value, 2 * width + 4 * sample.value);
    return brine_max(step, brine_min(sample.value + brine_max(risk, 0),
                                     fall > 0 ? sample.value / fall : INFINITY));
}

static inline bool stride(const brine_scout *scout, brine_march *march, brine_mark sample,
                          double doubt) {
    double run = sample.distance - march->before.distance, least = brine_march_least_step(march);
    double fall = run > 0 ? (march->before.value - sample.value) / run : 1;
    if (march->walk.ray->trust_distance && run > 0) /* or it would aim beyond the surface */
        fall = brine_min(fall + (march->doubt - doubt) / run, brine_max(fall, 1));
    march->before = sample;
    march->doubt = doubt;
    if (march->walk.distance + (march->walk.ray->trust_distance ? 0.7 * sample.value : 0) >=
        march->walk.end)
        return false;
    if (march->walk.distance >= march->walk.cell_exit) {
        if (!brine_scout_on(scout, march))
            return false;
        if (march->walk.distance > sample.distance)
            return true;
    }
    double clear = sample.value * march->inverse_lipschitz;
    double likely = likely_step(march, sample, fall);
    double room =
        march->walk.ray->trust_distance ? INFINITY : march->walk.cell_exit - march->walk.distance;
    double safe = brine_max(brine_min(brine_max(clear, likely), room), least);
    double bold =
        (2 * clear + least) / brine_max(1 + fall * march->inverse_lipschitz + CAUTION, 0.25);
    bold = brine_min(bold, room);
    march->fallback = bold > safe ? brine_min(march->walk.distance + safe, march->walk.end) : 0;
    march->walk.distance = brine_min(march->walk.distance + brine_max(bold, safe), march->walk.end);
    return true;
}

static inline bool brine_march_advance(const brine_scout *scout, brine_march *march, double value) {
    if (march->side == 0) {
        const brine_ray *ray = march->walk.ray;
        march->side = ray->side ? ray->side : value < 0 ? -1 : 1;
        if (value * march->side <= brine_march_radius(march, march->walk.distance)) {
            *march->result = march->walk.distance;
            return false;
        }
        brine_scout_start(scout, march, value);
        march->before.distance = march->last.distance = march->walk.distance;
    }
    brine_mark sample = {march->walk.distance,
                         value * march->side - brine_march_radius(march, march->walk.distance)};
    double far = sample.value - 2 * RISKED_WIDTHS * brine_walk_width(&march->walk, sample.distance);
    double doubt = march->walk.ray->trust_distance ? DOUBT * brine_max(far, 0) : 0;
    sample.value -= doubt;
    if (arrives(march, sample))
        return false;
    if (leaves_gap(march, sample)) {
        march->walk.distance = march->fallback;
        march->fallback = 0;
        return true;
    }
    march->fallback = 0;
    if (march->refinements || sample.value <= 0)
        return refine(march, sample);
    return stride(scout, march, sample, doubt);
}

/* False if the ray misses the bounds. */
static inline bool brine_march_start(brine_march *march, const brine_box *bounds,
                                     const brine_ray *ray, double *result) {
    *march = (struct brine_march){.result = result, .feature_size = INFINITY};
    *result = INFINITY;
    return brine_walk_start(&march->walk, bounds, ray);
}
