/* Where along a ray a field matters, from the ranges of the cells that it passes. */
#include "engine/eval/walk.h"

enum {
    DETAILS_PER_CELL = 32,
    DETAILS_IN_SIGHT = 512, /* no detail counts as smaller than the distance over this */
};

/* Whether smaller cells would tell little more. */
static bool is_fine_enough(const brine_ray_walk *walk, const brine_cell *cell, bool is_surface) {
    double detail = brine_max(brine_walk_width(walk, walk->distance),
                              brine_clamp(cell->feature_size / 2, 1e-3, 1. / 16));
    detail = brine_max(detail, walk->distance / DETAILS_IN_SIGHT);
    return brine_power_of_two(walk->level) <= DETAILS_PER_CELL * detail ||
           (!is_surface && cell->value.low >= cell->value.high / 2);
}

/* A density's spans stay apart where one majorant would be loose. */
static bool join(brine_ray_span *last, brine_ray_span next, bool is_surface) {
    if (last->end < next.start ||
        (!is_surface && (next.high > last->high || next.high < last->high / 2)))
        return false;
    *last = (brine_ray_span){last->start, next.end, fminf(last->low, next.low),
                             fmaxf(last->high, next.high),
                             fminf(last->feature_size, next.feature_size)};
    return true;
}

static size_t find_spans(brine_sampler *sampler, size_t output, const brine_ray *ray,
                         brine_ray_span *spans, size_t capacity) {
    bool is_surface = brine_program_is_surface(sampler->program, output);
    brine_ray_walk walk;
    size_t count = 0;
    if (!brine_walk_start(&walk, brine_ray_bounds(sampler, output), ray))
        return 0;
    walk.level = brine_level_above(brine_clamp((walk.end - walk.distance) / 4, 0.1, 16));
    while (walk.distance < walk.end) {
        const brine_cell *cell = brine_walk_enter(&walk, sampler, output);
        bool matters = is_surface ? cell->value.low <= 0 && cell->value.high >= 0
                                  : brine_magnitude(cell->value) > 0;
        if (matters && !is_fine_enough(&walk, cell, is_surface)) {
            walk.level--;
            continue;
        }
        brine_ray_span span = {walk.distance, brine_min(walk.cell_exit, walk.end),
                               (float)cell->value.low, (float)cell->value.high, cell->feature_size};
        if (matters && !(count && join(&spans[count - 1], span, is_surface))) {
            if (count == capacity)
                break;
            spans[count++] = span;
        }
        brine_walk_leave(&walk);
    }
    return count;
}

bool brine_ray_spans(brine_sampler *sampler, size_t output, const brine_ray *rays, size_t count,
                     brine_ray_span *spans, size_t capacity, size_t *counts, brine_error *error) {
    if (!brine_check_rays(sampler, output, rays, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        counts[i] = find_spans(sampler, output, &rays[i], spans + i * capacity, capacity);
    return true;
}
