/* First hits. Rays advance together, one sample each per round, so that every round is one batch. A
 * ray skips the cells whose range rules the surface out. In the others, each sample clears the ray
 * on both sides as far as the Lipschitz bound allows. A step aims to leave no gap between two
 * samples' clearances, and is taken back if it does. Where the bound is cautious, a step may
 * instead go as far as the surface seems to be, up to half the feature size. A change of sign is
 * then narrowed by regula falsi.
 *
 * The stepping is an over-relaxed form of Hart, Sphere Tracing, 1996. */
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

typedef struct mark {
    double distance, value;
} mark;

typedef struct march {
    brine_ray_walk walk; /* its distance is that of the next sample */
    double *result;
    double side;        /* the field's sign at the start; 0 until sampled */
    mark before, after; /* the last samples on each side, with values times `side` */
    mark last;          /* the last of all */
    double fallback;    /* where to go if the next sample leaves a gap; 0 if it cannot */
    int refinements, streak;
    double
        doubt; /* what has been taken off the value of `before`; infinite if that is only a bound */
    double inverse_lipschitz, feature_size;
} march;

/* Half the width, or less where the field has detail that it does not filter, like a thin shell. */
static double least_step(const march *march) {
    double width = brine_walk_width(&march->walk, march->walk.distance);
    return brine_max(0.5 * brine_clamp(march->feature_size, width / 16, width),
                     BRINE_LEAST_STEP + 1e-6 * march->walk.distance);
}

static double radius_at(const march *march, double distance) {
    return march->walk.ray->radius + march->walk.ray->flare * distance;
}

/* A cell is split while it is wider than this many of the smallest steps. Small cells have tighter
 * Lipschitz bounds, which a trusting ray has no use for. */
static double steps_per_cell(const march *march) {
    return march->walk.ray->trust_distance ? 256 : 32;
}

/* Moves on to the next cell that may hold the surface. False if the ray ends first. */
static bool find_cell(brine_sampler *sampler, size_t output, march *march) {
    march->walk.level += march->walk.level < BRINE_COARSEST_LEVEL;
    while (march->walk.distance <= march->walk.end) {
        const brine_cell *cell = brine_walk_enter(&march->walk, sampler, output);
        double clearance = (march->side > 0 ? cell->value.low : -cell->value.high) -
                           radius_at(march, march->walk.cell_exit);
        if (clearance > 0) {
            march->before = (mark){march->walk.cell_exit - BRINE_LEAST_STEP / 2, clearance};
            march->doubt = INFINITY;
            brine_walk_leave(&march->walk);
            continue;
        }
        double detail = brine_max(least_step(march), brine_min(cell->feature_size / 2, 1));
        if (brine_power_of_two(march->walk.level) <= steps_per_cell(march) * detail) {
            march->inverse_lipschitz =
                1 /
                brine_clamp(cell->lipschitz, 1e-30, march->walk.ray->trust_distance ? 1 : INFINITY);
            march->feature_size = cell->feature_size;
            return true;
        }
        march->walk.level--;
    }
    return false;
}

/* The next three take the sample at march->walk.distance, and tell whether another is needed. */

static bool refine(march *march, mark sample) {
    int side = sample.value > 0 ? 1 : -1;
    *(side > 0 ? &march->before : &march->after) = sample;
    if (side == march->streak) /* the Illinois rule, so that one end cannot stick */
        (side > 0 ? &march->after : &march->before)->value /= 2;
    march->streak = side;
    mark a = march->before, b = march->after;
    double share = brine_clamp(a.value / (a.value - b.value), 0, 1);
    march->walk.distance = *march->result = a.distance + share * (b.distance - a.distance);
    double tolerance = least_step(march) / 4;
    bool settled = march->refinements++ &&
                   fabs(march->walk.distance - sample.distance) < tolerance &&
                   (fabs(sample.value) < tolerance || b.distance - a.distance < 4 * tolerance);
    return !settled && sample.value != 0 && march->refinements < MOST_REFINEMENTS;
}

/* A trusting ray need not bracket the surface: it has arrived once the secant through its last two
 * samples has little way left to go. */
static bool arrives(march *march, mark sample) {
    double width = brine_walk_width(&march->walk, sample.distance);
    double run = sample.distance - march->last.distance, drop = march->last.value - sample.value;
    march->last = sample;
    if (!march->walk.ray->trust_distance || radius_at(march, sample.distance) > 0 ||
        !(fabs(sample.value) < NEAR_ENOUGH * brine_min(width, 4 * march->feature_size) &&
          drop * run > 0 && fabs(sample.value) < 0.5 * fabs(drop) &&
          fabs(run) < 4 * RISKED_WIDTHS * width))
        return false;
    double distance = sample.distance + sample.value * run / drop;
    *march->result =
        distance <= march->walk.end ? brine_max(distance, march->walk.ray->start) : INFINITY;
    return true;
}

static bool leaves_gap(const march *march, mark sample) {
    if (march->walk.ray->trust_distance && sample.value <= 0 &&
        sample.distance - march->before.distance <
            RISKED_WIDTHS * brine_walk_width(&march->walk, sample.distance))
        return false;
    double cleared = (march->before.value + sample.value) * march->inverse_lipschitz;
    return march->fallback > 0 && (sample.value <= 0 || sample.distance - march->before.distance >
                                                            cleared + least_step(march));
}

/* As far as the surface seems to be, but not past a detail. Close to it, a trusting ray risks a few
 * widths more, which saves most of its steps where it skims. */
static double likely_step(const march *march, mark sample, double fall) {
    double step =
        brine_min(sample.value / (fall > 0 ? brine_min(fall, 1) : 1), march->feature_size / 2);
    if (march->inverse_lipschitz > TIGHT) /* CSG makes walls that are thinner than any feature */
        step = brine_min(step, sample.value);
    if (radius_at(march, sample.distance) > 0) /* others count on a beam to miss nothing */
        return brine_min(step, sample.value + radius_at(march, sample.distance));
    if (!march->walk.ray->trust_distance)
        return step;
    double width = brine_walk_width(&march->walk, sample.distance);
    double risk = brine_min(RISKED_WIDTHS * width - sample.value, 2 * width + 4 * sample.value);
    return brine_max(step, brine_min(sample.value + brine_max(risk, 0),
                                     fall > 0 ? sample.value / fall : INFINITY));
}

static bool stride(brine_sampler *sampler, size_t output, march *march, mark sample, double doubt) {
    double run = sample.distance - march->before.distance, least = least_step(march);
    double fall = run > 0 ? (march->before.value - sample.value) / run : 1;
    if (march->walk.ray->trust_distance && run > 0) /* or it would aim beyond the surface */
        fall = brine_min(fall + (march->doubt - doubt) / run, brine_max(fall, 1));
    march->before = sample;
    march->doubt = doubt;
    if (march->walk.distance + (march->walk.ray->trust_distance ? 0.7 * sample.value : 0) >=
        march->walk.end)
        return false;
    if (march->walk.distance >= march->walk.cell_exit) {
        if (!find_cell(sampler, output, march))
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

static bool advance(brine_sampler *sampler, size_t output, march *march, double value) {
    if (march->side == 0) {
        const brine_ray *ray = march->walk.ray;
        march->side = ray->side ? ray->side : value < 0 ? -1 : 1;
        if (value * march->side <= radius_at(march, march->walk.distance)) {
            *march->result = march->walk.distance;
            return false;
        }
        march->walk.level =
            brine_level_above(brine_max(fabs(value), steps_per_cell(march) * least_step(march)));
        march->before.distance = march->last.distance = march->walk.distance;
    }
    mark sample = {march->walk.distance,
                   value * march->side - radius_at(march, march->walk.distance)};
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
    return stride(sampler, output, march, sample, doubt);
}

/* False if the ray misses the bounds. */
static bool start(brine_sampler *sampler, size_t output, march *march, const brine_ray *ray,
                  double *result) {
    *march = (struct march){.result = result, .feature_size = INFINITY};
    *result = INFINITY;
    return brine_walk_start(&march->walk, sampler, output, ray);
}

/* Samples every ray once, and drops those that are done. */
static bool run_round(brine_sampler *sampler, size_t output, march **active, size_t *count,
                      brine_error *error) {
    const brine_box *region = &sampler->snapshot->options.region;
    double positions[3][BRINE_BLOCK];
    float widths[BRINE_BLOCK], offsets[BRINE_BLOCK], values[BRINE_BLOCK];
    for (size_t i = 0; i < *count; i++) {
        const brine_ray_walk *walk = &active[i]->walk;
        for (int axis = 0; axis < 3; axis++)
            positions[axis][i] = brine_clamp(brine_walk_coordinate(walk, axis), region->low[axis],
                                             region->high[axis]);
        widths[i] = (float)brine_walk_width(walk, walk->distance);
        offsets[i] = walk->ray->time_offset;
    }
    brine_batch batch = {*count, positions[0], positions[1], positions[2], widths, offsets};
    if (!brine_sample_output(sampler, output, &batch, (brine_result){values, NULL}, error))
        return false;
    for (size_t i = *count; i-- > 0;) {
        if (!isnan(values[i]) && advance(sampler, output, active[i], values[i]))
            continue;
        march *done = active[i];
        active[i] = active[--*count];
        active[*count] = done;
    }
    return true;
}

bool brine_raycast(brine_sampler *sampler, size_t output, const brine_ray *rays, size_t count,
                   double *distances, brine_error *error) {
    const brine_program *program = sampler->program;
    if (!brine_check_rays(sampler, output, rays, count, error))
        return false;
    if (!brine_program_is_surface(program, output))
        return brine_fail(error, "the output '%s' is not a surface; request it with true_distance",
                          program->requests[output].output);
    march marches[BRINE_BLOCK], *active[BRINE_BLOCK];
    for (size_t i = 0; i < BRINE_BLOCK; i++)
        active[i] = &marches[i];
    for (size_t next = 0, running = 0; next < count || running;) {
        for (; next < count && running < BRINE_BLOCK; next++)
            running += start(sampler, output, active[running], &rays[next], &distances[next]);
        if (!run_round(sampler, output, active, &running, error))
            return false;
    }
    return true;
}
