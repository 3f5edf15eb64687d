/* Where to bake, and how finely. */
#include "engine/bake/baking.h"

#include "engine/bake/cost.h"
#include "engine/eval/sampler.h"

#include <string.h>

#define SECONDS_PER_VOXEL 4e-8 /* to sample a plain field, and to store it */

enum {
    WARN_FROM = 200000 /* cubes: by then the estimate is good, and the search itself takes time */
};

/* A cube, with the value that it is filled with. */
typedef struct cube {
    brine_tile_fill tile;
    brine_verdict verdict;
    bool surely_varied; /* its corners differ, so the verdict is not just a cautious range */
} cube;

typedef struct search {
    brine_baking *job;
    float band;
    brine_span leaf_bounds;
    BRINE_ARRAY(cube) cubes; /* all of one size */
} search;

static brine_coordinate last_of(const brine_tile_fill *tile) {
    return brine_coordinate_add(tile->first,
                                (brine_coordinate){tile->size - 1, tile->size - 1, tile->size - 1});
}

static brine_grid_cost cost_of(const brine_baking *job, double leaves) {
    double voxels = leaves * BRINE_LEAF_VOXELS;
    return (brine_grid_cost){
        job->bake->grid.voxel_size, voxels,
        leaves * (double)brine_leaf_bytes(job->bake) + voxels * job->options->later_bytes,
        voxels * (SECONDS_PER_VOXEL + job->options->later_seconds), ", or smaller bounds"};
}

bool brine_check_leaves_fit(const brine_baking *job, double leaves, brine_error *error) {
    brine_grid_cost cost = cost_of(job, leaves);
    return brine_check_grid_fits(&cost, error);
}

/* A layout has no voxels, and its caller knows what it costs to fill. */
static void warn_if_long(brine_baking *job, double leaves) {
    brine_grid_cost cost = cost_of(job, leaves);
    job->has_warned = job->has_warned || job->options->purpose == BRINE_BAKE_LAYOUT ||
                      brine_warn_of_long_grid(job->context, job->options->node, &cost);
}

/* ---- Finding the leaves ---- */

/* It includes a voxel more on each side, so a surface that passes between two leaves is in both. */
static brine_region region_of(const brine_baking *job, const brine_tile_fill *tile) {
    const int32_t first[] = {tile->first.x, tile->first.y, tile->first.z};
    brine_region region = {.width = {job->options->width, job->options->width}};
    for (int axis = 0; axis < 3; axis++) {
        region.box.low[axis] = (8.0 * first[axis] - 1) * job->bake->grid.voxel_size;
        region.box.high[axis] =
            8.0 * ((double)first[axis] + tile->size) * job->bake->grid.voxel_size;
    }
    return region;
}

static bool corners_differ(const brine_baking *job, const brine_box *cube, brine_sampler *sampler) {
    brine_box box = brine_box_intersection(cube, &job->bake->box);
    float values[8][3] = {{0}};
    bool differ = false;
    for (int corner = 0; corner < 8; corner++) {
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = corner >> axis & 1 ? box.high[axis] : box.low[axis];
        brine_sample_one(sampler, p, job->options->width, &(brine_result){values[corner], NULL},
                         NULL);
        differ |= job->is_surface ? (*values[corner] < 0) != (*values[0] < 0)
                                  : *values[corner] != *values[0];
    }
    return differ;
}

static bool judge(void *user, size_t index, brine_sampler *sampler, brine_error *error) {
    const search *search = user;
    const brine_baking *job = search->job;
    cube *cube = &search->cubes.items[index];
    brine_region region = region_of(job, &cube->tile);
    const brine_interval *value = brine_sampler_range(sampler, 0, &region)->value;
    float *fill = cube->tile.value;
    bool varied = false, filled = false;
    for (int c = 0; c < 3; c++) {
        fill[c] = job->is_surface ? -job->bake->grid.leaves.background[0] : (float)value[c].low;
        varied |= job->is_surface ? value[c].low <= search->band && value[c].high >= -search->band
                                  : value[c].low < value[c].high;
        filled |= job->is_surface ? value[c].high < 0 : value[c].low != 0;
    }
    bool inside = brine_span_holds(&search->leaf_bounds, cube->tile.first) &&
                  brine_span_holds(&search->leaf_bounds, last_of(&cube->tile));
    cube->verdict = varied || (filled && !inside) ? BRINE_VARIED
                    : filled                      ? BRINE_FILLED
                                                  : BRINE_EMPTY;
    cube->surely_varied = cube->verdict == BRINE_VARIED && cube->tile.size > 4 &&
                          (!varied || corners_differ(job, &region.box, sampler));
    return true;
}

static bool add_cubes(search *search, brine_span leaves, int level) {
    brine_span span = brine_span_coarsen(leaves, level),
               allowed = brine_span_coarsen(search->leaf_bounds, level);
    BRINE_EACH_CELL (cell, span)
        if (brine_span_holds(&allowed, cell) &&
            !BRINE_PUSH(search->cubes,
                        (cube){{brine_coordinate_scale(cell, 1 << level), 1 << level}}))
            return false;
    return true;
}

static bool add_leaves(brine_bake *bake, const brine_tile_fill *cube) {
    bool ok = true;
    for (int32_t i = 0; ok && i < cube->size * cube->size * cube->size; i++)
        ok = BRINE_PUSH(bake->places, brine_coordinate_add(
                                          cube->first, brine_coordinate_in_cube(i, cube->size, 0)));
    return ok;
}

/* Keeps the cubes that are settled, and replaces the others with their eighths. */
static bool descend(search *search, int level, brine_error *error) {
    brine_baking *job = search->job;
    cube *cubes = search->cubes.items;
    size_t count = search->cubes.count;
    double sure = 0, varied = 0;
    for (size_t i = 0; i < count; i++) {
        sure += cubes[i].surely_varied;
        varied += cubes[i].verdict == BRINE_VARIED;
    }
    /* A surface's leaves grow with its area, and a volume's at least as fast. */
    double expected = brine_max(sure > 500 ? ldexp(sure, 2 * level) / 2 : 0, (double)count / 16);
    if (!brine_check_leaves_fit(job, expected, error))
        return false;
    if (count > WARN_FROM)
        warn_if_long(job, brine_max(expected, ldexp(varied, 2 * level)));
    memset(&search->cubes, 0, sizeof search->cubes);
    bool ok = true;
    for (const cube *cube = cubes; ok && cube < cubes + count; cube++) {
        if (cube->verdict == BRINE_FILLED)
            ok = BRINE_PUSH(job->bake->tiles, cube->tile);
        else if (cube->verdict == BRINE_VARIED && level == job->finest_level)
            ok = add_leaves(job->bake, &cube->tile);
        else if (cube->verdict == BRINE_VARIED)
            ok = add_cubes(search, (brine_span){cube->tile.first, last_of(&cube->tile)}, level - 1);
    }
    free(cubes);
    return ok || brine_fail_memory(error);
}

static bool find_leaves(brine_baking *job, brine_error *error) {
    search search = {
        job,
        job->options->purpose == BRINE_BAKE_CROSSINGS ? 0 : job->bake->grid.leaves.background[0],
        brine_span_coarsen(job->bake->grid.bounds, 3)};
    int level = job->finest_level;
    for (brine_span top = brine_span_coarsen(search.leaf_bounds, level); brine_span_size(&top) > 8;
         top = brine_span_coarsen(top, 1))
        level++;
    bool ok = add_cubes(&search, search.leaf_bounds, level) || brine_fail_memory(error);
    for (; ok && level >= job->finest_level; level--)
        ok = brine_workers_run(&job->workers, search.cubes.count, judge, &search, error) &&
             descend(&search, level, error);
    free(search.cubes.items);
    if (ok)
        warn_if_long(job, (double)job->bake->places.count);
    return ok;
}

/* ---- Where, and how finely ---- */

static bool choose_box(const brine_baking *job, brine_error *error) {
    brine_box *box = &job->bake->box;
    *box = job->options->bounds ? *job->options->bounds
                                : brine_sampler_bounds(job->workers.samplers[0], 0,
                                                       job->options->width, BRINE_TIGHT);
    for (int axis = 0; axis < 3 && !brine_box_is_empty(box); axis++)
        if (isinf(box->high[axis] - box->low[axis]))
            return brine_fail(
                error,
                "the field has no end along %c%s; give it bounds (in a command, --bounds "
                "x0,y0,z0,x1,y1,z1)",
                "xyz"[axis],
                job -> is_surface ? ""
                                  : " (it is not a surface, so it counts wherever it is not 0)");
    return true;
}

static bool choose_voxels(brine_baking *job, brine_error *error) {
    brine_bake *bake = job->bake;
    double longest = 0, size = job->options->voxel_size;
    for (int axis = 0; axis < 3; axis++)
        longest = brine_max(longest, bake->box.high[axis] - bake->box.low[axis]);
    bake->grid.voxel_size = size = size > 0 ? size : longest > 0 ? longest / 256 : 1;
    bake->grid.leaves.background[0] = job->is_surface ? (float)(BRINE_BAND_VOXELS * size) : 0;
    if (brine_box_is_empty(&bake->box))
        return true;
    int32_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        brine_interval side = brine_box_side(&bake->box, axis);
        side = brine_widen(side, job->options->bounds ? 0 : (BRINE_BAND_VOXELS + 1) * size);
        bake->box.low[axis] = side.low;
        bake->box.high[axis] = side.high;
        side = brine_widen((brine_interval){side.low / size, side.high / size},
                           job->options->purpose == BRINE_BAKE_CROSSINGS ? 3 : 1e-6);
        if (!(brine_magnitude(side) < BRINE_VOXEL_LIMIT - 8))
            return brine_fail(error,
                              "at a voxel size of %g m, the bounds reach over 2^29 voxels from the "
                              "origin (use a larger voxel)",
                              size);
        low[axis] = (int32_t)ceil(side.low);
        high[axis] = (int32_t)brine_max(floor(side.high), low[axis]);
    }
    bake->grid.bounds = (brine_span){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    return find_leaves(job, error);
}

bool brine_plan_bake(brine_baking *job, brine_error *error) {
    return choose_box(job, error) && choose_voxels(job, error);
}
