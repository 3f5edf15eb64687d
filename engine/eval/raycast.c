/* First hits. Rays advance together, one sample each per round, so that every round is one batch.
 * A ray skips the cells whose range rules the surface out. In the others, each sample clears the
 * ray on both sides as far as the Lipschitz bound allows. A step aims to leave no gap between two
 * samples' clearances, and is taken back if it does. Where the bound is cautious, a step may
 * instead go as far as the surface seems to be, up to half the feature size. A change of sign is
 * then narrowed by regula falsi. */
#include "engine/eval/sampler.h"

#include "engine/base/affine.h"
#include "engine/base/error.h"

#define FURTHEST 1e9    /* metres */
#define CAUTION 0.15    /* a step allows for the field to fall this much faster than it did */
#define LEAST_STEP 1e-5 /* metres, for a ray without width */

enum {
    MOST_REFINEMENTS = 24
};

typedef struct mark {
    double distance, value;
} mark;

typedef struct march {
    const brine_ray *ray;
    double *result;
    double direction[3], inverse_direction[3];
    double distance, end; /* of the next sample, and of the search */
    double side;          /* the field's sign at the start; 0 until sampled */
    mark before, after;   /* the last samples on each side, with values times `side` */
    double fallback;      /* where to go if the next sample leaves a gap; 0 if it cannot */
    int refinements, streak;
    int level; /* of the current cell */
    int16_t flatness;
    double cell_exit, inverse_lipschitz, feature_size;
} march;

static double width_at(const march *march, double distance) {
    return march->ray->width + march->ray->spread * distance;
}

/* Half the width, or less where the field has detail that it does not filter, like a thin shell. */
static double least_step(const march *march) {
    double width = width_at(march, march->distance);
    return brine_max(0.5 * brine_clamp(march->feature_size, width / 16, width),
                     LEAST_STEP + 1e-6 * march->distance);
}

/* A cell is split while it is wider than this many of the smallest steps. Small cells have tighter
 * Lipschitz bounds, which a trusting ray has no use for. */
static double steps_per_cell(const march *march) {
    return march->ray->trust_distance ? 256 : 32;
}

static double coordinate(const march *march, int axis) {
    return march->ray->origin[axis] + march->direction[axis] * march->distance;
}

/* The cell at the ray's place and level; also sets where the ray leaves it. */
static const brine_cell *enter_cell(brine_sampler *sampler, size_t output, march *march) {
    brine_cell_key key = {
        .level = (int16_t)march->level, .flatness = march->flatness, .output = (int16_t)output};
    double exit = march->end;
    for (int axis = 0; axis < 3; axis++) {
        int level = brine_cell_level(&key, axis);
        double along = coordinate(march, axis) * brine_power_of_two(-level);
        key.index[axis] = (int64_t)along - (along < (double)(int64_t)along);
        double wall =
            (double)(key.index[axis] + (march->direction[axis] > 0)) * brine_power_of_two(level);
        if (march->direction[axis] != 0)
            exit =
                brine_min(exit, (wall - march->ray->origin[axis]) * march->inverse_direction[axis]);
    }
    march->cell_exit = brine_max(exit, march->distance) + LEAST_STEP / 4 + 1e-9 * march->distance;
    key.least_width = brine_width_class((float)width_at(march, march->distance));
    key.most_width = brine_width_class((float)width_at(march, march->cell_exit));
    return brine_cells_find(&sampler->cells, &key);
}

/* Moves on to the next cell that may hold the surface. False if the ray ends first. */
static bool find_cell(brine_sampler *sampler, size_t output, march *march) {
    march->level += march->level < BRINE_COARSEST_LEVEL;
    while (march->distance <= march->end) {
        const brine_cell *cell = enter_cell(sampler, output, march);
        double clearance = march->side > 0 ? cell->value.low : -cell->value.high;
        if (clearance > 0) {
            march->before = (mark){march->cell_exit - LEAST_STEP / 2, clearance};
            march->distance = march->cell_exit;
            march->level += march->level < BRINE_COARSEST_LEVEL;
            continue;
        }
        double detail = brine_max(least_step(march), brine_min(cell->feature_size / 2, 1));
        if (brine_power_of_two(march->level) <= steps_per_cell(march) * detail) {
            march->inverse_lipschitz =
                1 / brine_clamp(cell->lipschitz, 1e-30, march->ray->trust_distance ? 1 : INFINITY);
            march->feature_size = cell->feature_size;
            return true;
        }
        march->level--;
    }
    return false;
}

/* The next three take the sample at march->distance, and tell whether another is needed. */

static bool refine(march *march, mark sample) {
    int side = sample.value > 0 ? 1 : -1;
    *(side > 0 ? &march->before : &march->after) = sample;
    if (side == march->streak) /* the Illinois rule, so that one end cannot stick */
        (side > 0 ? &march->after : &march->before)->value /= 2;
    march->streak = side;
    mark a = march->before, b = march->after;
    double share = brine_clamp(a.value / (a.value - b.value), 0, 1);
    march->distance = *march->result = a.distance + share * (b.distance - a.distance);
    double tolerance = least_step(march) / 4;
    bool settled = march->refinements++ && fabs(march->distance - sample.distance) < tolerance &&
                   (fabs(sample.value) < tolerance || b.distance - a.distance < 4 * tolerance);
    return !settled && sample.value != 0 && march->refinements < MOST_REFINEMENTS;
}

static bool leaves_gap(const march *march, mark sample) {
    double cleared = (march->before.value + sample.value) * march->inverse_lipschitz;
    return march->fallback > 0 && (sample.value <= 0 || sample.distance - march->before.distance >
                                                            cleared + least_step(march));
}

static bool stride(brine_sampler *sampler, size_t output, march *march, mark sample) {
    double run = sample.distance - march->before.distance, least = least_step(march);
    double fall = run > 0 ? (march->before.value - sample.value) / run : 1;
    march->before = sample;
    if (march->distance >= march->end)
        return false;
    if (march->distance >= march->cell_exit) {
        if (!find_cell(sampler, output, march))
            return false;
        if (march->distance > sample.distance)
            return true;
    }
    double clear = sample.value * march->inverse_lipschitz;
    double likely =
        brine_min(sample.value / (fall > 0 ? brine_min(fall, 1) : 1), march->feature_size / 2);
    double room = march->ray->trust_distance ? INFINITY : march->cell_exit - march->distance;
    double safe = brine_max(brine_min(brine_max(clear, likely), room), least);
    double bold =
        (2 * clear + least) / brine_max(1 + fall * march->inverse_lipschitz + CAUTION, 0.25);
    bold = brine_min(bold, room);
    march->fallback = bold > safe ? brine_min(march->distance + safe, march->end) : 0;
    march->distance = brine_min(march->distance + brine_max(bold, safe), march->end);
    return true;
}

static bool advance(brine_sampler *sampler, size_t output, march *march, double value) {
    if (march->side == 0) {
        march->side = value < 0 ? -1 : 1;
        march->level =
            brine_level_above(brine_max(fabs(value), steps_per_cell(march) * least_step(march)));
        march->before.distance = march->distance;
    }
    mark sample = {march->distance, value * march->side};
    if (leaves_gap(march, sample)) {
        march->distance = march->fallback;
        march->fallback = 0;
        return true;
    }
    march->fallback = 0;
    if (march->refinements || sample.value <= 0)
        return refine(march, sample);
    return stride(sampler, output, march, sample);
}

/* False if the ray misses the bounds. */
static bool start(march *march, const brine_ray *ray, const brine_box *bounds, double *result) {
    *march = (struct march){.ray = ray,
                            .result = result,
                            .feature_size = INFINITY,
                            .end = brine_min(ray->reach, FURTHEST)};
    *result = INFINITY;
    double length = brine_length(ray->direction);
    for (int axis = 0; axis < 3; axis++) {
        double origin = ray->origin[axis];
        march->direction[axis] = ray->direction[axis] / length;
        march->inverse_direction[axis] = 1 / march->direction[axis];
        if (!isfinite(march->inverse_direction[axis])) {
            march->direction[axis] = 0;
            if (origin < bounds->low[axis] || origin > bounds->high[axis])
                return false;
            continue;
        }
        brine_interval inside =
            brine_between((bounds->low[axis] - origin) * march->inverse_direction[axis],
                          (bounds->high[axis] - origin) * march->inverse_direction[axis]);
        march->distance = brine_max(march->distance, inside.low);
        march->end = brine_min(march->end, inside.high);
    }
    double climb = fabs(march->direction[1]);
    march->flatness = (int16_t)(climb < 1. / 64 ? 6 : climb < 1. / 8 ? 3 : 0);
    return march->distance <= march->end && !brine_box_is_empty(bounds);
}

static bool check_ray(const brine_ray *ray, brine_error *error) {
    double length = brine_length(ray->direction);
    if (!(brine_length(ray->origin) <= BRINE_WORLD_LIMIT && length > 0 && isfinite(length)))
        return brine_fail(error,
                          "a ray needs a finite origin, and a finite direction that is not 0");
    if (!(ray->reach >= 0 && ray->width >= 0 && ray->spread >= 0))
        return brine_fail(error, "a ray's reach, width and spread must be at least 0");
    return true;
}

/* Slightly loose, so that a ray's first sample lies clear of a flat surface. */
static const brine_box *bounds_for_rays(brine_sampler *sampler, size_t output) {
    brine_box *bounds = &sampler->ray_bounds[output];
    if (!isnan(bounds->low[0]))
        return bounds;
    *bounds = brine_sampler_bounds(sampler, output, INFINITY, false);
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] -= 1e-3;
        bounds->high[axis] += 1e-3;
    }
    *bounds = brine_box_intersection(bounds, &sampler->snapshot->options.region);
    return bounds;
}

/* Samples every ray once, and drops those that are done. */
static bool run_round(brine_sampler *sampler, size_t output, march **active, size_t *count,
                      brine_error *error) {
    const brine_box *region = &sampler->snapshot->options.region;
    double positions[3][BRINE_BLOCK];
    float widths[BRINE_BLOCK], offsets[BRINE_BLOCK], values[BRINE_BLOCK];
    for (size_t i = 0; i < *count; i++) {
        for (int axis = 0; axis < 3; axis++)
            positions[axis][i] =
                brine_clamp(coordinate(active[i], axis), region->low[axis], region->high[axis]);
        widths[i] = (float)width_at(active[i], active[i]->distance);
        offsets[i] = active[i]->ray->time_offset;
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
    if (!brine_program_check_field(program, output, error))
        return false;
    if (brine_program_kind(program, output) != BRINE_FLOAT)
        return brine_fail(error, "the output '%s' is a vec3 field, not a surface",
                          program->requests[output].output);
    if (!brine_program_is_surface(program, output))
        return brine_fail(error, "the output '%s' is not a surface; request it with true_distance",
                          program->requests[output].output);
    const brine_box *bounds = bounds_for_rays(sampler, output);
    march marches[BRINE_BLOCK], *active[BRINE_BLOCK];
    for (size_t i = 0; i < BRINE_BLOCK; i++)
        active[i] = &marches[i];
    for (size_t next = 0, running = 0; next < count || running;) {
        for (; next < count && running < BRINE_BLOCK; next++) {
            if (!check_ray(&rays[next], error))
                return false;
            running += start(active[running], &rays[next], bounds, &distances[next]);
        }
        if (!run_round(sampler, output, active, &running, error))
            return false;
    }
    return true;
}
