/* How far the liquid moves, and so how long a substep may be and which tiles it needs. */
#include "nodes/liquid/tiling.h"

#define FURTHEST 1000 /* voxels in a frame, with one substep */

/* ---- How far things move ---- */

/* Speeds count more if a solid moves, as long substeps let it give the water too much energy. */
#define PUSHED_FACTOR 2.0
#define DROPLET_SHARE 0.41 /* of the greatest speed, that counts in the CFL condition */

/* Cells that are less than `height` out of the liquid. */
BRINE_INLINE vint is_flowing(const liquid *self, size_t cell, float height) {
    return (vload(self->surface + cell) < (liquid_is(self, LIQUID_IMMERSED) ? INFINITY : height)) &
           (vload(self->clearance + cell) > 0);
}

/* The greatest speed along each axis, of a tile's cells and particles. It is infinite if a
 * particle's velocity is NaN. */
static void find_top_speeds(const liquid *self, size_t tile, float speeds[3]) {
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    vfloat most[3] = {{0}};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vint counts = is_flowing(self, cell, 0.5F);
        if (vany(counts))
            BRINE_EACH_AXIS (axis)
                most[axis] =
                    vmax(vwhere(counts, vabs(vload(self->velocity[axis] + cell))), most[axis]);
    }
    BRINE_EACH_VECTOR (i, bucket->count) {
        BRINE_EACH_AXIS (axis) {
            vfloat speed = vabs(vload(brine_column(bucket, BRINE_VELOCITY + (size_t)axis) + i));
            most[axis] = vmax(vwhere(vwithin(i, bucket->count), vknown_or(speed, vsplat(INFINITY))),
                              most[axis]);
        }
    }
    BRINE_EACH_AXIS (axis)
        speeds[axis] = vlargest(most[axis]);
}

static double top_speed_in(void *self, size_t tile) {
    float speeds[3];
    if (!brine_tile_has_leaves(&((const liquid *)self)->solver.state, tile))
        return 0;
    find_top_speeds(self, tile, speeds);
    return brine_max(speeds[0], brine_max(speeds[1], speeds[2]));
}

typedef struct moment {
    const liquid *self;
    bool is_sixth; /* or else the fourth */
} moment;

/* Of the liquid cells' speeds along their fastest axes, as shares of the greatest. */
static double sum_moment(void *user, size_t tile) {
    const moment *job = user;
    const liquid *self = job->self;
    vfloat sum = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vint counts = is_flowing(self, cell, 0) & vis_leaf(&self->solver.state, cell);
        vfloat speed = {0};
        if (!vany(counts))
            continue;
        BRINE_EACH_AXIS (axis)
            speed = vmax(vabs(vload(self->velocity[axis] + cell)), speed);
        speed = vwhere(counts & (speed > 1e-4F * self->speed), speed * (1 / self->speed));
        sum += speed * speed * speed * speed * (job->is_sixth ? speed * speed : vsplat(1));
    }
    return vsum(sum);
}

/* The root mean square of the cells' speeds, weighted by their fourth powers. So it follows the
 * liveliest part of the water however much is calm, and is not raised by a few fast cells. */
static double leading_speed(const liquid *self) {
    double fourth =
        brine_reduce_tiles(liquid_tiles(self), BRINE_SUM, sum_moment, &(moment){self, false});
    double sixth =
        brine_reduce_tiles(liquid_tiles(self), BRINE_SUM, sum_moment, &(moment){self, true});
    return fourth > 0 ? self->speed * sqrt(sixth / fourth) : 0;
}

bool LIQUID(measure_speed)(const liquid *self, double *speed, brine_error *error) {
    *speed = brine_max(
        *speed, brine_reduce_tiles(liquid_tiles(self), BRINE_MOST, top_speed_in, (void *)self));
    double crossed = *speed / (self->solver.setup.fps * self->options->voxel);
    if (!isfinite(*speed))
        return brine_fail(error, "the solve has diverged: a velocity is not finite");
    return crossed <= FURTHEST + 100.0 * self->options->max_substeps ||
           brine_fail(
               error,
               "the solve has diverged: at %.3g m/s, the liquid would cross %.3g voxels in a frame",
               *speed, crossed);
}

/* The CFL condition holds for the bulk and for solids; the fastest water may take a whole hop.
 * Gravity and surface tension are explicit, so the shortest wave that each makes also limits the
 * substep.
 */
BRINE_PACE(liquid_pace) {
    liquid *self = (liquid *)solver;
    const liquid_parameters *options = self->options;
    double voxel = options->voxel, speed = solver->state.numbers[LIQUID_SOLID_SPEED];
    if (!LIQUID(measure_speed)(self, &speed, error))
        return false;
    self->speed = (float)speed;
    double leading = leading_speed(self);
    if (liquid_is(self, LIQUID_SOLIDS_MOVE))
        leading = brine_min(PUSHED_FACTOR * leading, speed);
    self->bulk_speed = (float)brine_max(solver->state.numbers[LIQUID_SOLID_SPEED], leading);
    double counted = brine_max(self->bulk_speed, DROPLET_SHARE * speed);
    *longest = brine_min(
        options->cfl * voxel / counted,
        brine_min(sqrt(0.6 * voxel /
                       (brine_length(options->gravity) + solver->state.numbers[LIQUID_STRONGEST])),
                  options->capillary_cfl * liquid_capillary_step(self)));
    return true;
}

typedef struct motion_search {
    const liquid *self;
    float scale;
    liquid_motion *own, *around;
} motion_search;

static void look_within(void *user, size_t tile) {
    const motion_search *job = user;
    const liquid *self = job->self;
    vfloat lowest = vsplat(LIQUID_FAR);
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        lowest = vmin(vload(self->surface + cell), lowest);
    job->own[tile].nearest = -vlargest(-lowest);
    float speeds[3];
    find_top_speeds(self, tile, speeds);
    for (size_t axis = 0; axis < 3; axis++) {
        double speed = brine_max(speeds[axis], self->solver.state.numbers[LIQUID_SOLID_SPEED]);
        job->own[tile].reach[axis] =
            (float)brine_min(speed, self->speed) * job->scale / liquid_size(self, tile);
    }
}

static void look_around(void *user, size_t tile) {
    const motion_search *job = user;
    liquid_motion all = job->own[tile];
    for (size_t i = 0; i < 27; i++) {
        const liquid_motion *other = &job->own[liquid_tiles(job->self)->around[tile][i]];
        all.nearest = (float)brine_min(all.nearest, other->nearest);
        for (int axis = 0; axis < 3; axis++)
            all.reach[axis] = (float)brine_max(all.reach[axis], other->reach[axis]);
    }
    job->around[tile] = all;
}

liquid_motion *LIQUID(find_motions)(const liquid *self, float scale) {
    const brine_tiles *tiles = liquid_tiles(self);
    motion_search job = {self, scale,
                         .around = calloc(2 * tiles->count + 1, sizeof(liquid_motion))};
    if (!job.around)
        return NULL;
    job.own = job.around + tiles->count;
    job.own[0].nearest = LIQUID_FAR;
    brine_each_tile(tiles, look_within, &job);
    brine_exchange_halo_items(tiles, job.own, sizeof *job.own);
    brine_each_tile(tiles, look_around, &job);
    return job.around;
}

/* ---- Around what there is ---- */

typedef struct outline {
    liquid *self;
    const liquid_motion *motions;
    uint32_t *wishes; /* by tile: a bit for each of those around it */
} outline;

static void outline_tile(void *user, size_t tile) {
    const outline *job = user;
    const liquid *self = job->self;
    if (brine_tile_is_ghost(&self->solver.state, tile))
        return;
    liquid_extent extent = {0};
    vfloat at[3];
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat surface = vload(self->surface + cell), clearance = vload(self->clearance + cell);
        vint matters = (surface < 0.5F) & (clearance > -1);
        if (liquid_is(self, LIQUID_GUIDED)) /* a crater or a hull must remember that it is dry */
            matters = (vmin(surface, vload(self->guide.surface + cell)) < 0.5F) &
                      (vload(self->sources.driven + cell) > -0.5F);
        vsite_position(i, BRINE_CENTRE, at);
        liquid_include(&extent, matters, at, job->motions[tile].reach, LIQUID_MARGIN);
    }
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    BRINE_EACH_VECTOR (i, bucket->count) {
        vload_positions(bucket, i, at);
        liquid_include(&extent, vwithin(i, bucket->count), at, job->motions[tile].reach,
                       LIQUID_MARGIN - 1);
    }
    job->wishes[tile] = liquid_tiles_of(&extent);
}

/* Tiles that exist are listed once. */
static bool want_around(liquid *self, const liquid_motion *motions, brine_places *wanted) {
    const brine_tiles *tiles = liquid_tiles(self);
    outline job = {self, motions, calloc(tiles->count + 1, sizeof(uint32_t))};
    bool *listed = calloc(tiles->count + 1, sizeof *listed);
    bool ok = job.wishes && listed;
    if (ok)
        brine_each_tile(tiles, outline_tile, &job);
    ok = ok && (!liquid_is(self, LIQUID_IMMERSED) ||
                LIQUID(want_band)(self, job.motions + tiles->count, wanted));
    for (size_t tile = tiles->first; ok && tile < tiles->end; tile++) {
        BRINE_EACH_LIVE (i, job.wishes[tile]) {
            uint32_t other = tiles->around[tile][i];
            if (!other || !listed[other])
                ok &= BRINE_PUSH(*wanted,
                                 brine_coordinate_add(tiles->places[tile],
                                                      brine_coordinate_in_cube((int32_t)i, 3, -1)));
            listed[other] = true;
        }
    }

    free(job.wishes);
    free(listed);
    return ok;
}

/* ---- Where the inputs put liquid ---- */

typedef struct source {
    const liquid *self;
    size_t input;
    int level;
} source;

static bool may_hold_liquid(const void *user, const brine_box *box, int worker) {
    const source *source = user;
    const liquid *self = source->self;
    const brine_solver *solver = &self->solver;
    double voxel = solver->state.voxel, margin = ldexp(LIQUID_MARGIN * voxel, source->level);
    brine_box grown = *box; /* a grid's range is far tighter at its surface than beyond it */
    for (int axis = 0; axis < 3; axis++) {
        grown.low[axis] -= margin;
        grown.high[axis] += margin;
    }
    if ((source->input == LIQUID_EMITTER &&
         brine_solver_range_within(solver, LIQUID_EMITTER, worker, &grown, 0).low > 0) ||
        brine_solver_range(solver, LIQUID_DOMAIN, worker, box).low > margin ||
        brine_solver_range(solver, source->input, worker, box).low > margin)
        return false;
    if (liquid_is(self, LIQUID_GUIDED) && source->input != LIQUID_EMITTER)
        return brine_solver_range(solver, LIQUID_GUIDE, worker, box).high >=
               -brine_max(self->guide.depth, 3 << source->level) * voxel - margin;
    return brine_solver_range(solver, LIQUID_COLLIDER, worker, box).high >= -margin;
}

typedef struct sifting {
    const liquid *self;
    const brine_coordinate *places;
    bool *is_kept;
} sifting;

/* The least and greatest of a surface's distances, in voxels, at every fourth corner of a tile. */
static bool span_tile(const brine_probe *probe, size_t input, brine_coordinate place,
                      brine_interval *span) {
    double voxel = ldexp(probe->solver->state.voxel, brine_place_level(place));
    brine_samples samples;
    float values[BRINE_CELLS];
    samples.count = 27;
    for (int32_t i = 0; i < 27; i++) {
        brine_coordinate at =
            brine_coordinate_add(brine_coordinate_scale(brine_place_on_level(place, 0), 2),
                                 brine_coordinate_in_cube(i, 3, 0));
        samples.width[i] = (float)voxel;
        for (int axis = 0; axis < 3; axis++)
            samples.at[axis][i] = 4 * voxel * brine_coordinate_along(at, axis);
    }
    if (!brine_probe_floats(probe, input, &samples, values))
        return false;
    *span = (brine_interval){INFINITY, -INFINITY};
    for (size_t i = 0; i < 27; i++)
        *span = brine_hull(*span, (brine_interval){values[i] / voxel, values[i] / voxel});
    return true;
}

/* No point is more than 3.5 voxels from one of those corners, so no water is missed. */
static bool sift_tile(void *user, size_t index, int worker, brine_error *error) {
    const sifting *job = user;
    const double margin = LIQUID_MARGIN + 0.5;
    brine_probe probe = {&job->self->solver, 0, worker, error};
    brine_interval domain, guide = {INFINITY, INFINITY};
    bool ok = span_tile(&probe, LIQUID_DOMAIN, job->places[index], &domain) &&
              (domain.low > margin || span_tile(&probe, LIQUID_GUIDE, job->places[index], &guide));
    job->is_kept[index] =
        guide.low <= margin &&
        guide.high >=
            -brine_max(ldexp(job->self->guide.depth, -brine_place_level(job->places[index])), 3) -
                margin;
    return ok;
}

/* A sea's ranges are loose, so a third of the tiles that they leave have none of the layer. */
static bool sift_guided(const liquid *self, brine_places *wanted, size_t first,
                        brine_error *error) {
    size_t count = wanted->count - first;
    if (!count)
        return true;
    sifting job = {self, wanted->items + first, calloc(count, sizeof(bool))};
    bool ok = (job.is_kept || brine_fail_memory(error)) &&
              brine_try_all(self->solver.setup.context, count, sift_tile, &job, error);
    wanted->count = first;
    for (size_t i = 0; ok && i < count; i++)
        if (job.is_kept[i])
            wanted->items[wanted->count++] = job.places[i];
    free(job.is_kept);
    return ok;
}

/* An emitter has the finest tiles, and the others start with the coarsest. A guide is readied only
 * near the domain, so its own bounds cannot be had. */
static bool want_source(const liquid *self, size_t input, brine_places *wanted,
                        brine_error *error) {
    const brine_solver *solver = &self->solver;
    brine_box domain, own = brine_box_world();
    if (!brine_solver_has(&self->solver, input))
        return true;
    if (input == LIQUID_EMITTER) /* its bounds are needed in every substep, so they must be quick */
        domain = brine_solver_loose_bounds(solver, input, LIQUID_DOMAIN);
    else if (input == LIQUID_GUIDE)
        domain = brine_solver_loose_bounds(solver, LIQUID_DOMAIN, LIQUID_DOMAIN);
    else if (!brine_solver_bounds(solver, LIQUID_DOMAIN, &domain, error) ||
             !brine_solver_bounds(solver, input, &own, error))
        return false;
    size_t floats =
        solver->state.array_count + 2 +
        (liquid_is(self, LIQUID_NARROW) ? 0 : LIQUID_PER_CELL * solver->state.particles.width);
    int level = input == LIQUID_EMITTER ? 0 : solver->state.tiles.coarsest;
    brine_tile_search search = {brine_box_intersection(&domain, &own),
                                LIQUID_MARGIN,
                                may_hold_liquid,
                                &(source){self, input, level},
                                (double)(floats * BRINE_CELLS * sizeof(float)),
                                "the liquid is endless: give it a finite 'domain'",
                                .level = level};
    size_t first = wanted->count;
    return brine_search_tiles(&solver->state, &search, wanted, error) &&
           (input != LIQUID_GUIDE || sift_guided(self, wanted, first, error));
}

/* Frees the lists. */
static bool change_tiles(liquid *self, const liquid_motion *motions, brine_grading *tiles, bool ok,
                         brine_error *error) {
    for (size_t i = 0; ok && !liquid_is(self, LIQUID_ADAPTIVE) && i < tiles->refined.count; i++)
        ok = BRINE_PUSH(tiles->wanted, tiles->refined.items[i]) || brine_fail_memory(error);
    ok = ok && (liquid_is(self, LIQUID_ADAPTIVE)
                    ? LIQUID(grade)(self, motions, tiles, error)
                    : brine_state_retile(&self->solver.state, &tiles->wanted, error));
    free(tiles->wanted.items);
    free(tiles->refined.items);
    return ok;
}

bool LIQUID(first_tiles)(liquid *self, brine_error *error) {
    brine_grading tiles = {{0}};
    bool ok = want_source(self, LIQUID_INITIAL, &tiles.wanted, error) &&
              want_source(self, LIQUID_GUIDE, &tiles.wanted, error) &&
              want_source(self, LIQUID_EMITTER, &tiles.refined, error);
    return change_tiles(self, NULL, &tiles, ok, error);
}

static bool want_for_companions(const liquid *self, brine_places *wanted) {
    for (const brine_solver *state = self->solver.next; state; state = state->next)
        if (state->type->coupling.want_tiles && !state->type->coupling.want_tiles(state, wanted))
            return false;
    return true;
}

bool LIQUID(retile)(liquid *self, float scale, bool searches, brine_error *error) {
    brine_grading tiles = {{0}};
    liquid_motion *motions = LIQUID(find_motions)(self, scale);
    bool ok = ((motions && want_around(self, motions, &tiles.wanted) &&
                want_for_companions(self, &tiles.refined)) ||
               brine_fail_memory(error)) &&
              want_source(self, LIQUID_EMITTER, &tiles.refined, error) &&
              (!searches || want_source(self, LIQUID_GUIDE, &tiles.wanted, error));
    ok = change_tiles(self, motions, &tiles, ok, error);
    free(motions);
    return ok;
}
