/* Finding the tiles where a field may put something. An octree is descended, and each cube that the
 * field's interval range rules out is dropped. Each rank searches only its own slabs. */
#include "brine_solver.h"

#include "engine/sparse/tiles.h"

enum {
    ESTIMATE_FROM = 20000, /* cubes */
    MOST_CUBES = 4000000
};

typedef struct descent {
    const brine_state *state;
    const brine_tile_search *search;
    brine_places cubes;
    int level; /* a cube is 2^level tiles wide */
} descent;

static brine_box box_of(const descent *job, brine_coordinate cube) {
    int32_t size = 1 << job->level;
    brine_coordinate low = brine_coordinate_scale(cube, size),
                     across = {size - 1, size - 1, size - 1};
    return brine_state_box(job->state, (brine_span){low, brine_coordinate_add(low, across)}, 0);
}

/* Estimates how many tiles will be found, by testing one tile in each of about 2,000 cubes. */
static double estimate_tiles(const descent *job) {
    descent finest = {job->state, .level = job->search->level};
    int above = job->level - finest.level;
    size_t stride = job->cubes.count / 2000 + 1;
    int32_t size = 1 << above;
    double held = 0;
    for (size_t i = 0; i < job->cubes.count; i += stride) {
        int32_t turn = (int32_t)(i / stride);
        brine_coordinate within = {turn * 7919 % size, turn * 104729 % size, turn * 611953 % size};
        brine_box box =
            box_of(&finest,
                   brine_coordinate_add(brine_coordinate_scale(job->cubes.items[i], size), within));
        held += job->search->may_hold(job->search->user, &box, 0) ? (double)stride : 0;
    }
    return ldexp(held, 3 * above);
}

static bool may_hold_source(const void *user, const brine_box *box, int worker) {
    const brine_source *source = user;
    if (!(brine_solver_range(source->solver, source->amount, worker, box).high > 0))
        return false;
    brine_interval water = brine_solver_range(source->solver, source->water, worker, box);
    double voxel = source->solver->state.voxel;
    return source->is_on_surface ? water.low < voxel && water.high > -voxel : water.low < 0;
}

static bool check_room(const descent *job, brine_error *error) {
    double tiles = estimate_tiles(job), voxel = job->state->voxel;
    const brine_communicator *ranks = job->state->tiles.ranks;
    double needed = tiles * job->search->tile_bytes, available = (double)brine_memory_available();
    if (ranks->cuts[1] == ranks->cuts[ranks->size]) /* they have yet to be divided */
        needed /= ranks->size;
    if (needed > available && job->search->may_hold == may_hold_source)
        return brine_fail(
            error, "its source would need %.3g GB of the %.3g GB here: try a smaller 'region'",
            needed / 1e9, available / 1e9);
    if (needed > available)
        return brine_fail(error,
                          "voxels of %g m make about %.2g cells, which need %.3g GB of the %.3g GB "
                          "here: try a 'voxel' of %.2g or more%s",
                          voxel, tiles * BRINE_CELLS, needed / 1e9, available / 1e9,
                          voxel * brine_max(job->search->detail, 1) * cbrt(2 * needed / available),
                          job->search->detail ? ", or less 'detail'" : "");
    return job->cubes.count < MOST_CUBES / 8 || job->level == job->search->level ||
           brine_fail(error, "there are too many voxels of %g m to search", voxel);
}

/* Whether this rank owns any part of the cube. */
static bool is_owned(const descent *job, brine_coordinate cube) {
    const brine_communicator *ranks = job->state->tiles.ranks;
    return brine_slab_of(ranks, cube) >= ranks->cuts[ranks->rank] >> job->level &&
           brine_slab_of(ranks, cube) < brine_rank_cut(ranks, ranks->rank + 1, job->level);
}

typedef struct halving {
    const descent *descent;
    const brine_coordinate *parents;
    uint8_t *kept; /* by parent: a bit for each of its eighths */
} halving;

static brine_coordinate eighth_of(brine_coordinate parent, int32_t eighth) {
    return brine_coordinate_add(brine_coordinate_scale(parent, 2),
                                brine_coordinate_in_cube(eighth, 2, 0));
}

static void test_eighths(void *user, size_t parent, int worker) {
    const halving *job = user;
    const brine_tile_search *search = job->descent->search;
    for (int32_t eighth = 0; eighth < 8; eighth++) {
        brine_coordinate cube = eighth_of(job->parents[parent], eighth);
        brine_box box = box_of(job->descent, cube);
        if (is_owned(job->descent, cube) && search->may_hold(search->user, &box, worker))
            job->kept[parent] |= (uint8_t)(1 << eighth);
    }
}

static bool halve(descent *job) {
    brine_places parents = job->cubes;
    job->cubes = (brine_places){0};
    job->level--;
    uint8_t *kept = calloc(parents.count + 1, sizeof *kept);
    bool ok = kept;
    if (ok)
        brine_parallel_for(job->state->tiles.context, parents.count, test_eighths,
                           &(halving){job, parents.items, kept});
    for (size_t i = 0; ok && i < parents.count; i++)
        BRINE_EACH_LIVE (eighth, kept[i])
            ok = ok && BRINE_PUSH(job->cubes, eighth_of(parents.items[i], (int32_t)eighth));
    free(kept);
    free(parents.items);
    return ok;
}

static bool start(descent *job, brine_error *error) {
    const brine_box *box = &job->search->box;
    double voxel = job->state->voxel, margin = ldexp(job->search->margin, job->search->level);
    int32_t ends[2][3];
    for (int axis = 0; axis < 3; axis++) {
        double furthest = brine_magnitude(brine_box_side(box, axis));
        if (!(furthest < BRINE_WORLD_LIMIT))
            return brine_fail(error, "%s", job->search->endless);
        if (furthest / voxel > BRINE_VOXEL_LIMIT / 2.0)
            return brine_fail(error,
                              "it reaches %g m from the origin, which is too many voxels of %g m",
                              furthest, voxel);
        ends[0][axis] = (int32_t)floor((box->low[axis] / voxel - margin) / 8);
        ends[1][axis] = (int32_t)floor((box->high[axis] / voxel + margin) / 8);
    }
    brine_span span = {{ends[0][0], ends[0][1], ends[0][2]}, {ends[1][0], ends[1][1], ends[1][2]}};
    for (job->level = 0; job->level <= job->search->level || brine_span_size(&span) > 64;
         job->level++)
        span = brine_span_coarsen(span, 1);
    BRINE_EACH_CELL (cube, span)
        if (!BRINE_PUSH(job->cubes, cube))
            return brine_fail_memory(error);
    return true;
}

bool brine_search_tiles(const brine_state *state, const brine_tile_search *search,
                        brine_places *found, brine_error *error) {
    descent job = {state, search};
    bool ok = brine_box_is_empty(&search->box) || start(&job, error);
    while (ok && job.level > search->level)
        ok = (halve(&job) || brine_fail_memory(error)) &&
             (job.cubes.count < ESTIMATE_FROM || check_room(&job, error));
    for (size_t i = 0; ok && i < job.cubes.count; i++)
        ok = BRINE_PUSH(*found, brine_place_on_level(job.cubes.items[i], search->level)) ||
             brine_fail_memory(error);
    free(job.cubes.items);
    return ok;
}

typedef struct emission {
    const brine_solver *solver;
    size_t input;
} emission;

static bool may_emit(const void *user, const brine_box *box, int worker) {
    const emission *self = user;
    return brine_solver_range(self->solver, self->input, worker, box).high > 0;
}

bool brine_search_emission(const brine_solver *solver, size_t input, brine_places *found,
                           brine_error *error) {
    brine_tile_search search = {.may_hold = may_emit,
                                .user = &(emission){solver, input},
                                .tile_bytes = 1000 + (double)solver->state.array_count *
                                                         sizeof(float[BRINE_CELLS]),
                                .endless = "'emission' is endless: multiply it by a mask"};
    return brine_solver_bounds(solver, input, &search.box, error) &&
           brine_search_tiles(&solver->state, &search, found, error);
}

bool brine_search_source(const brine_source *source, brine_places *found, brine_error *error) {
    const brine_state *state = &source->solver->state;
    return brine_search_tiles(
        state,
        &(brine_tile_search){
            brine_solver_loose_bounds(source->solver, source->amount, source->water), 1,
            may_hold_source, source, (double)(state->array_count + 1) * sizeof(float[BRINE_CELLS]),
            source->endless},
        found, error);
}
