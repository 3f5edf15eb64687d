#include "engine/grid/bake.h"

#include "engine/base/error.h"
#include "engine/eval/crew.h"
#include "engine/eval/sampler.h"

#include <stdatomic.h>
#include <string.h>

#define BAND_VOXELS 3.0

typedef enum verdict {
    EMPTY,
    FILLED,
    VARIED
} verdict;

/* A cube, with the value that it is filled with. */
typedef struct cube {
    brine_tile_fill tile;
    verdict verdict;
    bool surely_varied; /* its corners differ, so the verdict is not just a cautious range */
} cube;

typedef struct baking {
    brine_bake *bake;
    const brine_bake_options *options;
    brine_crew crew;
    bool is_surface;
    float band;
    brine_span leaf_bounds;
    BRINE_ARRAY(cube) cubes; /* all of one size */
    verdict *verdicts;       /* by leaf, once it is sampled */
    size_t most_leaves;
    atomic_size_t leaves_kept;
} baking;

static brine_coordinate last_of(const brine_tile_fill *tile) {
    return brine_coordinate_add(tile->first,
                                (brine_coordinate){tile->size - 1, tile->size - 1, tile->size - 1});
}

static bool fail_too_large(const baking *job, double leaves, brine_error *error) {
    double gigabytes = (double)brine_memory_available() * 1e-9;
    return brine_fail(error,
                      "at a voxel size of %g m, the bake needs about %.3g GB of memory or more, "
                      "and there is %.3g GB (use a larger --voxel or smaller --bounds)",
                      job->bake->grid.voxel_size, gigabytes * leaves / (double)job->most_leaves,
                      gigabytes);
}

/* ---- Finding the leaves ---- */

/* It includes a voxel more on each side, so a surface that passes between two leaves is in both. */
static brine_region region_of(const baking *job, const brine_tile_fill *tile) {
    const int32_t first[] = {tile->first.x, tile->first.y, tile->first.z};
    brine_region region = {.width = {job->options->width, job->options->width}};
    for (int axis = 0; axis < 3; axis++) {
        region.box.low[axis] = (8.0 * first[axis] - 1) * job->bake->grid.voxel_size;
        region.box.high[axis] =
            8.0 * ((double)first[axis] + tile->size) * job->bake->grid.voxel_size;
    }
    return region;
}

static bool corners_differ(const baking *job, const brine_box *cube, brine_sampler *sampler) {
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
    const baking *job = user;
    cube *cube = &job->cubes.items[index];
    brine_region region = region_of(job, &cube->tile);
    const brine_interval *value = brine_sampler_range(sampler, 0, &region)->value;
    float *fill = cube->tile.value;
    bool varied = false, filled = false;
    for (int c = 0; c < 3; c++) {
        fill[c] = job->is_surface ? -job->bake->grid.leaves.background[0] : (float)value[c].low;
        varied |= job->is_surface ? value[c].low <= job->band && value[c].high >= -job->band
                                  : value[c].low < value[c].high;
        filled |= job->is_surface ? value[c].high < 0 : value[c].low != 0;
    }
    bool inside = brine_span_holds(&job->leaf_bounds, cube->tile.first) &&
                  brine_span_holds(&job->leaf_bounds, last_of(&cube->tile));
    cube->verdict = varied || (filled && !inside) ? VARIED : filled ? FILLED : EMPTY;
    cube->surely_varied = cube->verdict == VARIED && cube->tile.size > 4 &&
                          (!varied || corners_differ(job, &region.box, sampler));
    return true;
}

static bool add_cubes(baking *job, brine_span leaves, int level) {
    brine_span span = brine_span_coarsen(leaves, level),
               allowed = brine_span_coarsen(job->leaf_bounds, level);
    BRINE_EACH_CELL (cell, span)
        if (brine_span_holds(&allowed, cell) &&
            !BRINE_PUSH(job->cubes, (cube){{brine_coordinate_scale(cell, 1 << level), 1 << level}}))
            return false;
    return true;
}

/* Keeps the cubes that are settled, and replaces the others with their eighths. */
static bool descend(baking *job, int level, brine_error *error) {
    cube *cubes = job->cubes.items;
    size_t count = job->cubes.count;
    double sure = 0;
    for (size_t i = 0; i < count; i++)
        sure += cubes[i].surely_varied;
    /* A surface's leaves grow with its area, and a volume's at least as fast. */
    double expected = brine_max(sure > 500 ? ldexp(sure, 2 * level) / 2 : 0, (double)count / 16);
    if (expected > (double)job->most_leaves)
        return fail_too_large(job, expected, error);
    memset(&job->cubes, 0, sizeof job->cubes);
    bool ok = true;
    for (const cube *cube = cubes; ok && cube < cubes + count; cube++) {
        if (cube->verdict == FILLED)
            ok = BRINE_PUSH(job->bake->tiles, cube->tile);
        else if (cube->verdict == VARIED && level == 0)
            ok = BRINE_PUSH(job->bake->places, cube->tile.first);
        else if (cube->verdict == VARIED)
            ok = add_cubes(job, (brine_span){cube->tile.first, last_of(&cube->tile)}, level - 1);
    }
    free(cubes);
    return ok || brine_fail_memory(error);
}

static bool find_leaves(baking *job, brine_error *error) {
    int level = 0;
    job->leaf_bounds = brine_span_coarsen(job->bake->grid.bounds, 3);
    for (brine_span top = job->leaf_bounds; brine_span_size(&top) > 8;
         top = brine_span_coarsen(top, 1))
        level++;
    bool ok = add_cubes(job, job->leaf_bounds, level) || brine_fail_memory(error);
    for (; ok && level >= 0; level--)
        ok = brine_crew_run(&job->crew, job->cubes.count, judge, job, error) &&
             descend(job, level, error);
    return ok;
}

/* ---- Sampling them ---- */

/* Holds a surface to its band, and tells what the leaf turns out to be. */
static verdict settle(const baking *job, float *voxels, size_t count) {
    float background = job->bake->grid.leaves.background[0];
    bool outside = true, inside = job->is_surface;
    for (size_t i = 0; i < count; i++) {
        if (job->is_surface && !job->options->for_mesh)
            voxels[i] = (float)brine_clamp(voxels[i], -background, background);
        outside &= voxels[i] >= background && (job->is_surface || voxels[i] == 0);
        inside &= voxels[i] <= -background;
    }
    return outside ? EMPTY : inside ? FILLED : VARIED;
}

static bool sample_leaf(void *user, size_t leaf, brine_sampler *sampler, brine_error *error) {
    baking *job = user;
    const brine_baked_grid *grid = &job->bake->grid;
    double p[3][BRINE_LEAF_VOXELS];
    float widths[BRINE_LEAF_VOXELS], voxels[3 * BRINE_LEAF_VOXELS];
    brine_coordinate origin = brine_coordinate_scale(job->bake->places.items[leaf], 8);
    for (int32_t i = 0; i < BRINE_LEAF_VOXELS; i++) {
        brine_coordinate voxel = brine_coordinate_add(origin, brine_coordinate_in_cube(i, 8, 0));
        p[0][i] = voxel.x * grid->voxel_size;
        p[1][i] = voxel.y * grid->voxel_size;
        p[2][i] = voxel.z * grid->voxel_size;
        widths[i] = job->options->width;
    }
    if (!brine_sample(sampler, &(brine_batch){BRINE_LEAF_VOXELS, p[0], p[1], p[2], widths},
                      &(brine_result){voxels}, error))
        return false;
    size_t count = (size_t)grid->components * BRINE_LEAF_VOXELS;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(voxels[i]))
            return brine_fail(error, "the field is not finite near (%g, %g, %g)", *p[0], *p[1],
                              *p[2]);
    job->verdicts[leaf] = settle(job, voxels, count);
    if (job->verdicts[leaf] != VARIED)
        return true;
    if (++job->leaves_kept > job->most_leaves)
        return fail_too_large(job, (double)job->bake->places.count, error);
    float *kept = job->bake->voxels[leaf] = malloc(count * sizeof *voxels);
    return kept ? memcpy(kept, voxels, count * sizeof *voxels) != NULL : brine_fail_memory(error);
}

static bool drop_plain_leaves(const baking *job) {
    brine_bake *bake = job->bake;
    size_t count = bake->places.count;
    bake->places.count = 0;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        brine_tile_fill tile = {bake->places.items[i], 1, {-bake->grid.leaves.background[0]}};
        ok &= job->verdicts[i] != FILLED || BRINE_PUSH(bake->tiles, tile);
        if (job->verdicts[i] != VARIED)
            continue;
        bake->voxels[bake->places.count] = bake->voxels[i];
        bake->places.items[bake->places.count++] = tile.first;
    }
    return ok;
}

static bool sample_leaves(baking *job, brine_error *error) {
    brine_bake *bake = job->bake;
    bake->voxels = calloc(bake->places.count + 1, sizeof *bake->voxels);
    job->verdicts = calloc(bake->places.count + 1, sizeof *job->verdicts);
    if (!bake->voxels || !job->verdicts)
        return brine_fail_memory(error);
    return brine_crew_run(&job->crew, bake->places.count, sample_leaf, job, error) &&
           (drop_plain_leaves(job) || brine_fail_memory(error));
}

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const brine_bake *bake = user;
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++)
        voxels[i] = bake->voxels[leaf][i * (size_t)bake->grid.components + (size_t)component];
}

/* ---- Where, and how finely ---- */

static bool choose_box(const baking *job, brine_error *error) {
    brine_box *box = &job->bake->box;
    *box = job->options->bounds
               ? *job->options->bounds
               : brine_sampler_bounds(job->crew.samplers[0], 0, job->options->width, true);
    for (int axis = 0; axis < 3 && !brine_box_is_empty(box); axis++)
        if (isinf(box->high[axis] - box->low[axis]))
            return brine_fail(
                error, "the output '%s' has no end along %c%s; give --bounds x0,y0,z0,x1,y1,z1",
                job->bake->grid.name, "xyz"[axis],
                job -> is_surface ? ""
                                  : " (it is not a surface, so it counts wherever it is not 0)");
    return true;
}

static bool choose_voxels(baking *job, brine_error *error) {
    brine_bake *bake = job->bake;
    double longest = 0, size = job->options->voxel_size;
    for (int axis = 0; axis < 3; axis++)
        longest = brine_max(longest, bake->box.high[axis] - bake->box.low[axis]);
    bake->grid.voxel_size = size = size > 0 ? size : longest > 0 ? longest / 256 : 1;
    bake->grid.leaves.background[0] = job->is_surface ? (float)(BAND_VOXELS * size) : 0;
    job->band = job->options->for_mesh ? 0 : bake->grid.leaves.background[0];
    if (brine_box_is_empty(&bake->box))
        return true;
    int32_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        brine_interval side = brine_box_side(&bake->box, axis);
        side = brine_widen(side, job->options->bounds ? 0 : (BAND_VOXELS + 1) * size);
        bake->box.low[axis] = side.low;
        bake->box.high[axis] = side.high;
        side = brine_widen((brine_interval){side.low / size, side.high / size},
                           job->options->for_mesh ? 3 : 1e-6);
        if (!(brine_magnitude(side) < BRINE_VOXEL_LIMIT - 8))
            return brine_fail(error,
                              "at a voxel size of %g m, the bounds reach over 2^29 voxels from the "
                              "origin (use a larger --voxel)",
                              size);
        low[axis] = (int32_t)ceil(side.low);
        high[axis] = (int32_t)brine_max(floor(side.high), low[axis]);
    }
    bake->grid.bounds = (brine_span){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    return find_leaves(job, error);
}

static bool copy_layout(brine_bake *bake, const brine_bake *like, brine_error *error) {
    bake->grid.voxel_size = like->grid.voxel_size;
    bake->grid.bounds = like->grid.bounds;
    for (size_t i = 0; i < like->places.count; i++)
        if (!BRINE_PUSH(bake->places, like->places.items[i]))
            return brine_fail_memory(error);
    return true;
}

bool brine_bake_field(brine_bake *bake, const brine_snapshot *snapshot,
                      const brine_bake_options *options, brine_error *error) {
    const brine_program *program = snapshot->program;
    baking job = {bake, options, .is_surface = brine_program_is_surface(program, 0)};
    *bake = (brine_bake){{program->requests[0].output, brine_components(program->nodes[0])}};
    bake->grid.grid_class = job.is_surface                                    ? BRINE_GRID_LEVEL_SET
                            : brine_program_role(program, 0) == BRINE_DENSITY ? BRINE_GRID_FOG
                                                                              : BRINE_GRID_UNKNOWN;
    /* A leaf is held here, and by OpenVDB, and a mesh of it takes about as much again. */
    job.most_leaves = brine_memory_available() /
                      (3 * sizeof(float) * BRINE_LEAF_VOXELS * (size_t)bake->grid.components);
    bool ok = brine_crew_start(&job.crew, snapshot, error) &&
              (options->like ? copy_layout(bake, options->like, error)
                             : choose_box(&job, error) && choose_voxels(&job, error)) &&
              sample_leaves(&job, error);
    bake->grid.leaves = (brine_leaves){{bake->grid.leaves.background[0]},
                                       bake->places.items,
                                       bake->places.count,
                                       bake->tiles.items,
                                       bake->tiles.count,
                                       read_leaf,
                                       bake};
    brine_crew_release(&job.crew);
    free(job.cubes.items);
    free(job.verdicts);
    return ok;
}

void brine_bake_release(brine_bake *bake) {
    for (size_t i = 0; bake->voxels && i < bake->places.count; i++)
        free(bake->voxels[i]);
    free(bake->voxels);
    free(bake->places.items);
    free(bake->tiles.items);
}
