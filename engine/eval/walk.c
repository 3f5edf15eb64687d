#include "engine/eval/walk.h"

static bool check_ray(const brine_ray *ray, brine_error *error) {
    double square = brine_dot(ray->direction, ray->direction);
    if (!(brine_dot(ray->origin, ray->origin) <= BRINE_WORLD_LIMIT * BRINE_WORLD_LIMIT &&
          square > 0 && isfinite(square)))
        return brine_fail(error,
                          "a ray needs a finite origin, and a finite direction that is not 0");
    if (!(ray->start >= 0 && ray->reach >= 0 && ray->width >= 0 && ray->spread >= 0 &&
          ray->radius >= 0 && ray->flare >= 0))
        return brine_fail(
            error, "a ray's start, reach, width, spread, radius and flare must be at least 0");
    return true;
}

bool brine_check_rays(const brine_sampler *sampler, size_t output, const brine_ray *rays,
                      size_t count, brine_error *error) {
    const brine_program *program = sampler->program;
    if (!brine_program_check_field(program, output, error))
        return false;
    if (brine_program_kind(program, output) != BRINE_FLOAT)
        return brine_fail(error, "the output '%s' is a vec3 field, not a surface",
                          program->requests[output].output);
    for (size_t i = 0; i < count; i++)
        if (!check_ray(&rays[i], error))
            return false;
    return brine_context_proceeds(sampler->snapshot->context, error);
}

bool brine_check_surface(const brine_program *program, size_t output, brine_error *error) {
    return brine_program_is_surface(program, output) ||
           brine_fail(error, "the output '%s' is not a surface; request it with true_distance",
                      program->requests[output].output);
}

const brine_box *brine_ray_bounds(brine_sampler *sampler, size_t output) {
    brine_box *bounds = &sampler->ray_bounds[output];
    if (!isnan(bounds->low[0]))
        return bounds;
    *bounds = brine_sampler_bounds(sampler, output, INFINITY, 0);
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] -= 1e-3;
        bounds->high[axis] += 1e-3;
    }
    *bounds = brine_box_intersection(bounds, &sampler->snapshot->options.region);
    return bounds;
}

const brine_cell *brine_walk_enter(brine_ray_walk *walk, brine_sampler *sampler, size_t output) {
    brine_cell_key key = {
        .level = (int16_t)walk->level, .flatness = walk->flatness, .output = (int16_t)output};
    double exit = walk->end;
    for (int axis = 0; axis < 3; axis++) {
        int level = brine_cell_level(&key, axis);
        double along = brine_walk_coordinate(walk, axis) * brine_power_of_two(-level);
        key.index[axis] = (int64_t)along - (along < (double)(int64_t)along);
        int64_t wall = key.index[axis] + (walk->direction[axis] > 0);
        double distance = ((double)wall * brine_power_of_two(level) - walk->ray->origin[axis]) *
                          walk->inverse_direction[axis];
        bool is_nearer = walk->direction[axis] != 0 && distance < exit;
        walk->leaves_parent = is_nearer ? wall % 2 == 0 : walk->leaves_parent;
        exit = is_nearer ? distance : exit;
    }
    walk->cell_exit =
        brine_max(exit, walk->distance) + BRINE_LEAST_STEP / 4 + 1e-9 * walk->distance;
    key.least_width = brine_width_class((float)brine_walk_width(walk, walk->distance));
    key.most_width = brine_width_class((float)brine_walk_width(walk, walk->cell_exit));
    return brine_cells_find(&sampler->cells, &key);
}
