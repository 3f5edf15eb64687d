/* First hits. Rays advance together, one sample each per round, so that every round is one batch. A
 * ray skips the cells whose range rules the surface out, and marches through the others. */
#include "engine/eval/march.h"

struct brine_scout {
    brine_sampler *sampler;
    size_t output;
};

/* A cell is split while it is wider than this many of the smallest steps. Small cells have tighter
 * Lipschitz bounds, which a trusting ray has no use for. */
static double steps_per_cell(const brine_march *march) {
    return march->walk.ray->trust_distance ? 256 : 32;
}

static void brine_scout_start(const brine_scout *scout, brine_march *march, double value) {
    march->walk.level = brine_level_above(
        brine_max(fabs(value), steps_per_cell(march) * brine_march_least_step(march)));
}

static bool brine_scout_on(const brine_scout *scout, brine_march *march) {
    march->walk.level += march->walk.level < BRINE_COARSEST_LEVEL;
    while (march->walk.distance <= march->walk.end) {
        const brine_cell *cell = brine_walk_enter(&march->walk, scout->sampler, scout->output);
        double clearance = (march->side > 0 ? cell->value.low : -cell->value.high) -
                           brine_march_radius(march, march->walk.cell_exit);
        if (clearance > 0) {
            march->before = (brine_mark){march->walk.cell_exit - BRINE_LEAST_STEP / 2, clearance};
            march->doubt = INFINITY;
            brine_walk_leave(&march->walk);
            continue;
        }
        double detail =
            brine_max(brine_march_least_step(march), brine_min(cell->feature_size / 2, 1));
        if (brine_power_of_two(march->walk.level) <= steps_per_cell(march) * detail) {
            brine_march_enter(march, cell->lipschitz, cell->feature_size);
            return true;
        }
        march->walk.level--;
    }
    return false;
}

/* Samples every ray once, and drops those that are done. */
static bool run_round(brine_sampler *sampler, size_t output, brine_march **active, size_t *count,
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
        if (!isnan(values[i]) &&
            brine_march_advance(&(brine_scout){sampler, output}, active[i], values[i]))
            continue;
        brine_march *done = active[i];
        active[i] = active[--*count];
        active[*count] = done;
    }
    return true;
}

bool brine_raycast(brine_sampler *sampler, size_t output, const brine_ray *rays, size_t count,
                   double *distances, brine_error *error) {
    if (!brine_check_rays(sampler, output, rays, count, error) ||
        !brine_check_surface(sampler->program, output, error))
        return false;
    brine_march marches[BRINE_BLOCK], *active[BRINE_BLOCK];
    for (size_t i = 0; i < BRINE_BLOCK; i++)
        active[i] = &marches[i];
    for (size_t next = 0, running = 0; next < count || running;) {
        for (; next < count && running < BRINE_BLOCK; next++)
            running += brine_march_start(active[running], brine_ray_bounds(sampler, output),
                                         &rays[next], &distances[next]);
        if (!run_round(sampler, output, active, &running, error))
            return false;
    }
    return true;
}
