/* The liquid's side of an exchange of mass and momentum with a companion. It gives up its own
 * particles, and takes volume back into its level set, with particles to mark it. */
#include "nodes/liquid/liquid.h"

/* ---- Finding the tiles with a surface or stray particles, and clearing the losses ---- */

static void mark_tile(void *user, size_t tile) {
    const liquid *self = user;
    vint is_wet = (vint){0} - (self->solver.state.particles.buckets[tile].count > 0), is_dry = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        is_dry |= (vload(self->surface + cell) > -1) & (vload(self->clearance + cell) > 0);
    brine_cells_fill(self->loss, tile, 0);
    liquid_tiles(self)->marks[tile] =
        vany(is_wet & is_dry) && !brine_tile_level(liquid_tiles(self), tile);
}

BRINE_DISPATCHED(bool, liquid_begin_exchange, (brine_solver * solver, brine_places *wanted),
                 (solver, wanted), solver->state.tiles.isa) {
    const brine_tiles *tiles = &solver->state.tiles;
    brine_each_tile(tiles, mark_tile, solver);
    for (size_t tile = tiles->first; tile < tiles->end; tile++)
        if (tiles->marks[tile] && !BRINE_PUSH(*wanted, tiles->places[tile]))
            return false;
    return true;
}

BRINE_DISPATCHED(void, liquid_look,
                 (const brine_solver *solver, brine_coordinate place, brine_leader_tile *seen),
                 (solver, place, seen), solver->state.tiles.isa) {
    const liquid *self = (const liquid *)solver;
    size_t tile = brine_tiles_find(liquid_tiles(self), place);
    seen->exists = tile;
    seen->surface = brine_cells_of(self->surface, tile);
    seen->clearance = brine_cells_of(self->clearance, tile);
    for (int axis = 0; axis < 3; axis++) {
        brine_star faces = liquid_star(self, self->velocity[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(seen->velocity[axis] + i,
                   tile ? vknown_or(vbetween(&faces, i, axis, 1), vsplat(0)) : vsplat(0));
    }
}

/* ---- Giving up parcels ---- */

typedef struct shedding {
    const brine_parcel_request *request;
    liquid *self;
    size_t tile;
    brine_bucket *bucket;
    bool has_blocks;
    brine_block surface, solid, fill, after[3], before[3];
    brine_parcels parcels;
    uint32_t particles[BRINE_CELLS]; /* of the parcels */
} shedding;

static void fill_blocks(shedding *job) {
    const liquid *self = job->self;
    job->has_blocks = true;
    liquid_fill_block(self, &job->surface, self->surface, job->tile);
    liquid_fill_block(self, &job->solid, self->solid, job->tile);
    liquid_fill_block(self, &job->fill, self->fill, job->tile);
    for (int axis = 0; axis < 3; axis++) {
        liquid_fill_block(self, &job->after[axis], self->velocity[axis], job->tile);
        liquid_fill_block(self, &job->before[axis], self->before[axis], job->tile);
    }
}

/* Estimates the pressure gradient from the liquid's acceleration besides gravity. Unlike the
 * pressure, the velocity is extrapolated through the surface. */
BRINE_INLINE vfloat pressure_gradient(const shedding *job, const vfloat at[3], vfloat surface) {
    const liquid_parameters *options = job->self->options;
    vfloat square = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat gain = vinterpolate(&job->after[axis], at, (brine_site)axis, BRINE_ONE_CELL) -
                      vinterpolate(&job->before[axis], at, (brine_site)axis, BRINE_ONE_CELL);
        vfloat push = gain / (float)job->self->kick - (float)options->gravity[axis];
        square += vknown_or(push * push, vsplat(0));
    }
    return (float)options->density * vsqrt(square) * (1.0F - vairborne(surface));
}

static void add_parcel(shedding *job, size_t particle, const vfloat *measures, int lane) {
    brine_parcels *parcels = &job->parcels;
    size_t k = parcels->samples.count++;
    job->particles[k] = (uint32_t)particle;
    parcels->ids[k] = brine_particle_id(job->bucket, particle);
    parcels->samples.width[k] = 0;
    for (int axis = 0; axis < 3; axis++) {
        parcels->samples.at[axis][k] =
            brine_state_coordinate(&job->self->solver.state, job->tile, axis,
                                   brine_column(job->bucket, (size_t)axis)[particle]);
        parcels->velocity[axis][k] =
            brine_column(job->bucket, BRINE_VELOCITY + (size_t)axis)[particle];
    }
    for (size_t m = 0; m < BRINE_PARCEL_MEASURES; m++)
        parcels->measures[m][k] = measures[m][lane];
}

static void measure_particles(shedding *job, size_t i) {
    float voxel = (float)job->self->options->voxel;
    vfloat at[3], square = {0}, measures[BRINE_PARCEL_MEASURES];
    for (size_t axis = 0; axis < 3; axis++) {
        vfloat speed = vload(brine_column(job->bucket, BRINE_VELOCITY + axis) + i);
        at[axis] = vload(brine_column(job->bucket, axis) + i);
        square += speed * speed;
    }
    measures[BRINE_PARCEL_SPEED] = vsqrt(square);
    vint may_go =
        vwithin(i, job->bucket->count) & (measures[BRINE_PARCEL_SPEED] > job->request->slowest);
    if (!vany(may_go))
        return;
    if (!job->has_blocks)
        fill_blocks(job);
    vfloat surface = vknown_or(vinterpolate(&job->surface, at, BRINE_CENTRE, BRINE_ONE_CELL),
                               vsplat(LIQUID_FAR));
    measures[BRINE_PARCEL_DEPTH] = -voxel * surface;
    if (!vany(may_go &= measures[BRINE_PARCEL_DEPTH] < job->request->deepest))
        return;
    measures[BRINE_PARCEL_AGE] = vload(brine_column(job->bucket, job->self->age_column) + i);
    measures[BRINE_PARCEL_CLEARANCE] =
        voxel * vinterpolate(&job->solid, at, BRINE_CORNER, BRINE_ONE_CELL);
    measures[BRINE_PARCEL_FILL] = vinterpolate(&job->fill, at, BRINE_CENTRE, BRINE_ONE_CELL);
    measures[BRINE_PARCEL_PRESSURE_GRADIENT] = pressure_gradient(job, at, surface);
    for (unsigned rest = vbits(may_go); rest; rest &= rest - 1)
        add_parcel(job, i + (size_t)__builtin_ctz(rest), measures, __builtin_ctz(rest));
}

static void give_up(const shedding *job, size_t particle) {
    brine_cells_of(job->self->loss, job->tile)[brine_particle_cell(job->bucket, particle)] +=
        1.0F / LIQUID_PER_CELL;
    brine_bucket_remove(&job->self->solver.state.particles, job->bucket, particle);
}

/* Backwards, so that no removal moves a particle that is still to be seen. */
static bool shed_from(shedding *job) {
    for (size_t run = (job->bucket->count + BRINE_CELLS - 1) / BRINE_CELLS; run-- > 0;) {
        job->parcels.samples.count = 0;
        for (size_t i = run * BRINE_CELLS; i < (run + 1) * BRINE_CELLS && i < job->bucket->count;
             i += BRINE_LANES)
            measure_particles(job, i);
        if (!job->request->choose(job->request->user, &job->parcels))
            return false;
        for (size_t k = job->parcels.samples.count; k-- > 0;)
            if (job->parcels.is_taken[k])
                give_up(job, job->particles[k]);
    }
    return true;
}

/* A job is too large for a thread's stack. */
BRINE_DISPATCHED(bool, liquid_offer,
                 (brine_solver * solver, brine_coordinate place,
                  const brine_parcel_request *request, brine_error *error),
                 (solver, place, request, error), solver->state.tiles.isa) {
    size_t tile = brine_tiles_find(&solver->state.tiles, place);
    if (!solver->state.particles.buckets[tile].count)
        return true;
    shedding *job = aligned_alloc(_Alignof(shedding), sizeof *job);
    if (!job)
        return brine_fail_memory(error);
    job->request = request;
    job->self = (liquid *)solver;
    job->tile = tile;
    job->bucket = &solver->state.particles.buckets[tile];
    job->has_blocks = false;
    bool ok = shed_from(job);
    free(job);
    return ok;
}

/* ---- Taking volume back ---- */

/* What a cell has no room for goes to the one above, as far as the tile does. */
static void pile_up(const liquid *self, size_t tile, float *volume) {
    const double *gravity = self->options->gravity;
    int axis = liquid_upright_axis(self);
    int stride = 64 >> 3 * axis, way = gravity[axis] < 0 ? 1 : -1;
    for (int k = 0; gravity[axis] != 0 && k < BRINE_CELLS; k++) {
        int cell = way > 0 ? k : BRINE_CELLS - 1 - k, above = cell + way * stride;
        if (volume[cell] == 0 || cell / stride % 8 == (way > 0 ? 7 : 0) ||
            brine_cells_of(self->clearance, tile)[above] < 0)
            continue;
        double room = brine_clamp(0.5 + brine_cells_of(self->surface, tile)[cell], 0, 1);
        float excess = (float)brine_max(volume[cell] - room, 0);
        volume[cell] -= excess;
        volume[above] += excess;
    }
}

/* Adds a marker particle for each eighth of a cell that has returned, so that none adds water. It
 * copies the attributes of a random particle in its tile. */
static void add_markers(liquid *self, size_t tile, const float *volume,
                        const float flow[3][BRINE_CELLS], uint64_t seed) {
    brine_particles *particles = &self->solver.state.particles;
    brine_bucket *bucket = &particles->buckets[tile];
    float owed = brine_random_share(seed, 0);
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        int count = (int)(owed += LIQUID_PER_CELL * volume[cell]);
        owed -= (float)count;
        for (int i = 0; i < count; i++) {
            uint64_t id = brine_random_bits(seed, bucket->count) & BRINE_ID_MASK;
            float at[3];
            for (size_t axis = 0; axis < 3; axis++)
                at[axis] = (float)brine_cell_place(cell, (int)axis) +
                           0.999F * brine_random_share(axis, id);
            if (!brine_bucket_add(particles, bucket, at, id))
                return;
            size_t added = bucket->count - 1;
            if (liquid_is(self, LIQUID_ADAPTIVE))
                brine_column(bucket, self->size_column)[added] = liquid_voxel(self, tile);
            for (size_t axis = 0; axis < 3; axis++)
                brine_column(bucket, BRINE_VELOCITY + axis)[added] = flow[axis][cell];
            for (size_t column = self->attribute_column; added && column < particles->width;
                 column++)
                brine_column(bucket, column)[added] = brine_column(bucket, column)[id % added];
        }
    }
}

BRINE_DISPATCHED(void, liquid_absorb,
                 (brine_solver * solver, brine_coordinate place, float *volume,
                  const brine_leader_tile *seen, uint64_t seed),
                 (solver, place, volume, seen, seed), solver->state.tiles.isa) {
    liquid *self = (liquid *)solver;
    size_t tile = brine_tiles_find(&solver->state.tiles, place);
    pile_up(self, tile, volume);
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->loss + cell, -vload(volume + i));
    add_markers(self, tile, volume, seen->velocity, seed);
}

static void age_tile(void *user, size_t tile) {
    const liquid *self = user;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    BRINE_EACH_VECTOR (i, bucket->count) {
        float *age = brine_column(bucket, self->age_column) + i;
        vstore(age, vload(age) + (float)self->solver.step);
    }
}

/* A loss is spread over 3 x 3 cells of the surface, whichever way that faces. */
static void move_surface(void *user, size_t tile) {
    const liquid *self = user;
    brine_block loss;
    bool is_near = false;
    for (int step = 0; step < 27; step++)
        is_near |= liquid_tiles(self)->around[tile][step] &&
                   liquid_tiles(self)->marks[liquid_tiles(self)->around[tile][step]];
    if (!is_near)
        return;
    liquid_fill_block(self, &loss, self->loss, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat sum = {0};
        for (int step = 0; step < 27; step++)
            sum += vblock(&loss, i,
                          (step / 9 - 1) * BRINE_BLOCK_X + (step / 3 % 3 - 1) * BRINE_BLOCK_Y +
                              step % 3 - 1);
        vstore(self->surface + cell,
               vclamp(vload(self->surface + cell) + sum / 9, -self->deepest, LIQUID_FAR));
        vstore(self->fill + cell,
               vmax(vload(self->fill + cell) - vmax(vblock(&loss, i, 0), vsplat(0)), vsplat(0)));
    }
}

BRINE_DISPATCHED(void, liquid_end_exchange, (brine_solver * solver, double gained),
                 (solver, gained), solver->state.tiles.isa) {
    liquid *self = (liquid *)solver;
    self->solver.state.numbers[LIQUID_TARGET] += gained / pow(self->options->voxel, 3);
    const brine_tiles *tiles = liquid_tiles(self);
    brine_each_tile(tiles, age_tile, self);
    brine_exchange_halo(tiles, self->loss);
    for (size_t tile = 1; tile < tiles->count; tile++)
        tiles->marks[tile] = brine_cells_exceed(self->loss, tile, 0);
    brine_each_tile(tiles, move_surface, self);
    brine_exchange_halo(tiles, self->surface);
}

BRINE_ONCE brine_exchange liquid_exchange = {liquid_begin_exchange, liquid_look, liquid_absorb,
                                             liquid_offer, liquid_end_exchange};
