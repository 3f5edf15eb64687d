/* Reseeding. A cell where the flow is given has all its particles replaced, which makes the flux
 * through a boundary that of the given velocity (Stomakhin and Selle, Fluxed Animated Boundary
 * Method, 2017). Elsewhere only crowded and sparse cells change. */
#include "nodes/liquid/liquid.h"

#define BAND 3.0F /* the depth of a narrow band's particles */

enum {
    FEWEST = 4, /* in a cell that is full of liquid */
    MOST = 16,
    NOBODY = -1
};

typedef enum fate {
    KEEP,
    EMPTY,
    RENEW,  /* all its particles are replaced, with attributes from the inputs */
    TOP_UP, /* it gains particles if it has too few; they take after their neighbours */
    RESPACE /* it is given one in each octant, since another level's are too uneven */
} fate;

typedef struct seeding {
    liquid *self;
    size_t tile;
    brine_bucket *bucket;
    uint64_t seed;
    bool respaces; /* some cell does */
    int32_t fates[BRINE_CELLS];
    uint16_t counts[BRINE_CELLS];
    uint8_t octants[BRINE_CELLS]; /* a bit for each that has a particle */
} seeding;

static void decide_fates(seeding *job) {
    const liquid *self = job->self;
    float band = liquid_is(self, LIQUID_NARROW) ? BAND : INFINITY;
    float reach = (float)brine_clamp(liquid_reach(self) + 1.5, 3, 6);
    BRINE_EACH_CELL_VECTOR (i, cell, job->tile) {
        vfloat surface = vload(self->surface + cell), clearance = vload(self->clearance + cell);
        vint empties = (surface < -band) | (clearance < -1);
        vint renews = (vint){0} - (self->solver.substep == 0);
        if (liquid_is(self, LIQUID_DRAINS))
            empties |= vload(self->sources.sink + cell) < 0;
        if (liquid_is(self, LIQUID_GUIDED))
            empties |= vload(self->sources.driven + cell) < -reach;
        if (liquid_is(self, LIQUID_DRIVEN) && vany(vload(self->sources.pull + cell) > 0)) {
            vfloat chance;
            for (int lane = 0; lane < BRINE_LANES; lane++)
                chance[lane] = brine_random_share(~job->seed, i + (size_t)lane);
            renews |= chance < vload(self->sources.pull + cell);
        }
        vint tops_up = (surface < -1) & (clearance > 0) &
                       ~(liquid_may_peel(self, cell) & (vload(self->pressure + cell) < 0));
        if (liquid_is(self, LIQUID_IMMERSED))
            tops_up = (vint){0};
        if (liquid_is(self, LIQUID_EMITS))
            tops_up |= vload(self->sources.emitter + cell) < 0;
        vint fates = tops_up & TOP_UP;
        if (liquid_is(self, LIQUID_ADAPTIVE)) {
            fates = vselect_int((vload(self->rim + cell) > 0) & (surface < 0.9F) & (clearance > 0),
                                (vint){0} + RESPACE, fates);
            empties |= ~vis_leaf(&self->solver.state, cell);
            job->respaces |= vany((fates == RESPACE) & ~empties);
        }
        fates = vselect_int(renews, (vint){0} + RENEW, fates);
        vstore_int(job->fates + i, vselect_int(empties, (vint){0} + EMPTY, fates));
    }
}

/* For each particle: eight times its cell, plus its octant in that cell. */
BRINE_INLINE vint place_of(const brine_bucket *bucket, size_t i) {
    vint place = {0};
    BRINE_EACH_AXIS (axis) {
        vint half = vto_int(vclamp(2.0F * vload(brine_column(bucket, (size_t)axis) + i), 0, 15));
        place |= (half >> 1) << (9 - 3 * axis) | (half & 1) << (2 - axis);
    }
    return place;
}

/* Counts the particles in each cell, and returns whether any must be removed. */
static bool count_particles(seeding *job) {
    size_t count = job->bucket->count;
    BRINE_EACH_VECTOR (i, count) {
        int32_t places[BRINE_LANES];
        vstore_int(places, place_of(job->bucket, i));
        for (size_t lane = 0; lane < BRINE_LANES && i + lane < count; lane++) {
            job->counts[places[lane] >> 3] += job->counts[places[lane] >> 3] < UINT16_MAX;
            job->octants[places[lane] >> 3] |= (uint8_t)(1 << (places[lane] & 7));
        }
    }
    int doomed = 0;
    for (size_t cell = 0; cell < BRINE_CELLS; cell++)
        doomed |=
            job->counts[cell] > (job->fates[cell] == EMPTY || job->fates[cell] == RENEW ? 0 : MOST);
    return doomed || job->respaces;
}

/* Spray, films and bubbles are never thinned, since they consist of nothing but their particles. */
static bool dies(const seeding *job, size_t particle, size_t place, bool is_dry, uint8_t *taken) {
    size_t cell = place >> 3;
    if (job->fates[cell] == RESPACE) {
        bool is_taken = taken[cell] >> (place & 7) & 1;
        taken[cell] |= (uint8_t)(!is_dry << (place & 7));
        return is_taken || is_dry;
    }
    if (job->fates[cell] == EMPTY || job->fates[cell] == RENEW)
        return true;
    return !liquid_is(job->self, LIQUID_IMMERSED) && job->counts[cell] > MOST &&
           brine_cells_of(job->self->surface, job->tile)[cell] < -1 &&
           brine_random_share(job->seed, brine_particle_id(job->bucket, particle)) *
                   (float)job->counts[cell] >
               MOST - 2;
}

/* A random point of an octant. `place` is as from place_of. */
static void jitter(size_t place, uint64_t seed, float position[3]) {
    uint64_t bits = brine_scramble(seed);
    for (int axis = 0; axis < 3; axis++)
        position[axis] = (float)brine_cell_place(place >> 3, axis) +
                         0.5F * (float)(place >> (2 - axis) & 1) +
                         (float)(bits >> 20 * axis & 0xffff) * 0x1p-17F;
}

/* An octant that is respaced has a particle only if one fixed point of it is wet. With a new chance
 * in every substep, even one that is barely wet would get a particle in the end. */
BRINE_INLINE vint is_unwanted(const seeding *job, const brine_block *surface, size_t first,
                              vint places) {
    vfloat at[3], fixed[3] = {{0}};
    vload_positions(job->bucket, first, at);
    vfloat own = vinterpolate(surface, at, BRINE_CENTRE, BRINE_ONE_CELL);
    if (!vany(own > -0.9F))
        return (vint){0};
    for (int lane = 0; lane < BRINE_LANES; lane++) {
        float point[3];
        jitter((size_t)places[lane], (uint64_t)places[lane] + 1, point);
        for (int axis = 0; axis < 3; axis++)
            fixed[axis][lane] = point[axis];
    }
    return (own > 0) | (vinterpolate(surface, fixed, BRINE_CENTRE, BRINE_ONE_CELL) > 0);
}

/* Backwards, so that a particle which fills a gap has been seen already. */
static void remove_dead(seeding *job) {
    uint8_t taken[BRINE_CELLS] = {0};
    brine_block surface;
    if (job->respaces)
        liquid_fill_block(job->self, &surface, job->self->surface, job->tile);
    for (size_t end = job->bucket->count; end > 0;) {
        size_t first = (end - 1) / BRINE_LANES * BRINE_LANES;
        vint places = place_of(job->bucket, first);
        vint is_dry = job->respaces ? is_unwanted(job, &surface, first, places) : (vint){0};
        for (; end > first; end--)
            if (dies(job, end - 1, (size_t)places[end - 1 - first], is_dry[end - 1 - first], taken))
                brine_bucket_remove(&job->self->solver.state.particles, job->bucket, end - 1);
    }
    for (size_t cell = 0; job->respaces && cell < BRINE_CELLS; cell++)
        job->octants[cell] = job->fates[cell] == RESPACE ? taken[cell] : job->octants[cell];
}

/* ---- Births ---- */

static unsigned octants_to_seed(const seeding *job, size_t cell) {
    if (job->fates[cell] == RENEW)
        return brine_cells_of(job->self->surface, job->tile)[cell] < 0.9F ? 0xff : 0;
    return job->fates[cell] == RESPACE || (job->fates[cell] == TOP_UP && job->counts[cell] < FEWEST)
               ? ~job->octants[cell] & 0xffU
               : 0;
}

/* Adds a particle at a random place in an octant. Its velocity and attributes are not known yet. */
static void seed_particle(const seeding *job, size_t cell, size_t octant) {
    brine_particles *particles = &job->self->solver.state.particles;
    uint64_t place = 8 * cell + octant, id = brine_random_bits(job->seed, place);
    float position[3];
    jitter(place, job->fates[cell] == RESPACE ? place + 1 : id, position);
    if (!brine_bucket_add(particles, job->bucket, position, id & BRINE_ID_MASK))
        return;
    for (size_t column = BRINE_VELOCITY; column < particles->width; column++)
        if (column < BRINE_OWN_COLUMNS || column >= job->self->attribute_column)
            brine_column(job->bucket, column)[job->bucket->count - 1] = NAN;
    if (liquid_is(job->self, LIQUID_ADAPTIVE))
        brine_column(job->bucket, job->self->size_column)[job->bucket->count - 1] =
            liquid_voxel(job->self, job->tile);
}

/* Removes the new particles that lie in the air or in a solid. Either the corners or the centres
 * may miss a narrow gap. */
static void reject(const seeding *job, size_t first) {
    brine_block surface, solid, clearance;
    liquid_fill_block(job->self, &clearance, job->self->clearance, job->tile);
    liquid_fill_block(job->self, &surface, job->self->surface, job->tile);
    liquid_fill_block(job->self, &solid, job->self->solid, job->tile);
    for (size_t end = job->bucket->count; end > first;) {
        size_t start = (end - 1) / BRINE_LANES * BRINE_LANES;
        vfloat at[3];
        vload_positions(job->bucket, start, at);
        vint stays = (vinterpolate(&surface, at, BRINE_CENTRE, BRINE_ONE_CELL) < 0) &
                     ((vinterpolate(&solid, at, BRINE_CORNER, BRINE_ONE_CELL) > 0) |
                      (vinterpolate(&clearance, at, BRINE_CENTRE, BRINE_ONE_CELL) > 0));
        for (; end > start && end > first; end--)
            if (!stays[end - 1 - start])
                brine_bucket_remove(&job->self->solver.state.particles, job->bucket, end - 1);
    }
}

/* ---- Attributes ---- */

static size_t cell_of(const brine_bucket *bucket, size_t particle) {
    return (size_t)place_of(bucket, particle / BRINE_LANES * BRINE_LANES)[particle % BRINE_LANES] >>
           3;
}

/* An older particle in the same cell, or else in one that touches it. */
static int32_t parent_near(const int32_t *parents, size_t cell) {
    brine_coordinate at = brine_coordinate_in_cube((int32_t)cell, 8, 0);
    for (int32_t i = 0; i < 27; i++) {
        brine_coordinate other =
            brine_coordinate_add(at, brine_coordinate_in_cube((i + BRINE_ITSELF) % 27, 3, -1));
        int32_t index = other.x * 64 + other.y * 8 + other.z;
        if (brine_span_holds(&(brine_span){{0}, {7, 7, 7}}, other) && parents[index] != NOBODY)
            return parents[index];
    }
    return NOBODY;
}

static void inherit(const seeding *job, size_t first) {
    const liquid *self = job->self;
    const brine_particle_attribute *age = LIQUID(tracer)(self, "age");
    int32_t parents[BRINE_CELLS];
    memset(parents, NOBODY, sizeof parents);
    for (size_t particle = 0; particle < first; particle++)
        parents[cell_of(job->bucket, particle)] = (int32_t)particle;
    for (size_t particle = first; particle < job->bucket->count; particle++) {
        size_t cell = cell_of(job->bucket, particle);
        bool is_emitted = job->fates[cell] == RENEW ||
                          (liquid_is(self, LIQUID_EMITS) &&
                           brine_cells_of(self->sources.emitter, job->tile)[cell] < 0);
        if (liquid_is(self, LIQUID_TEXTURED))
            brine_column(job->bucket, self->inherits_column)[particle] = !is_emitted;
        int32_t parent = is_emitted ? NOBODY : parent_near(parents, cell);
        if (age && !is_emitted) /* water from the depths has been there from the start */
            brine_column(job->bucket, age->column)[particle] =
                (float)(self->solver.time -
                        brine_setup_frame_time(&self->solver.setup,
                                               self->options->start - self->options->preroll));
        for (size_t c = self->attribute_column;
             parent != NOBODY && c < self->solver.state.particles.width; c++)
            brine_column(job->bucket, c)[particle] = brine_column(job->bucket, c)[parent];
    }
}

static bool sample_attributes(const seeding *job, size_t first, size_t count, int worker,
                              brine_error *error) {
    const brine_solver *solver = &job->self->solver;
    double at[3][BRINE_CELLS];
    float values[3][BRINE_CELLS];
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < count; i++)
            at[axis][i] =
                brine_state_coordinate(&solver->state, job->tile, axis,
                                       brine_column(job->bucket, (size_t)axis)[first + i]);
    for (size_t a = 1; a < solver->state.attribute_count; a++) {
        const brine_particle_attribute *attribute = &solver->state.attributes[a];
        if (!brine_solver_sample(solver, LIQUID_ATTRIBUTES + a - 1, worker,
                                 &(brine_batch){count, at[0], at[1], at[2]},
                                 (float *const[]){values[0], values[1], values[2]},
                                 (int)attribute->components, error))
            return false;
        for (size_t c = 0; c < attribute->components; c++) {
            float *column = brine_column(job->bucket, attribute->column + c) + first;
            for (size_t i = 0; i < count; i++)
                column[i] = isnan(column[i]) ? values[c][i] : column[i];
        }
    }
    return true;
}

static bool give_attributes(const seeding *job, size_t first, int worker, brine_error *error) {
    inherit(job, first);
    for (; first < job->bucket->count; first += BRINE_CELLS) {
        size_t left = job->bucket->count - first;
        if (!sample_attributes(job, first, left < BRINE_CELLS ? left : BRINE_CELLS, worker, error))
            return false;
    }
    return true;
}

static bool reseed_tile(void *user, size_t tile, int worker, brine_error *error) {
    liquid *self = user;
    brine_state *state = &self->solver.state;
    if (!state->particles.buckets[tile].count && !brine_tile_has_leaves(state, tile))
        return true;
    seeding job = {self, tile, &state->particles.buckets[tile],
                   brine_random_bits(brine_solver_seed(&self->solver, tile),
                                     (uint64_t)self->hop + ((uint64_t)self->options->seed << 32))};
    decide_fates(&job);
    if (count_particles(&job))
        remove_dead(&job);
    size_t first = job.bucket->count, births = 0;
    for (size_t cell = 0; cell < BRINE_CELLS; cell++)
        births +=
            (size_t)__builtin_popcount(job.octants[cell] = (uint8_t)octants_to_seed(&job, cell));
    if (!births || !brine_bucket_reserve(&state->particles, job.bucket, first + births))
        return true;
    for (size_t cell = 0; cell < BRINE_CELLS; cell++)
        BRINE_EACH_LIVE (octant, job.octants[cell])
            seed_particle(&job, cell, octant);
    reject(&job, first);
    return self->attribute_column == state->particles.width ||
           give_attributes(&job, first, worker, error);
}

BRINE_PHASE(liquid_reseed) {
    if (!brine_try_tiles(&solver->state.tiles, reseed_tile, solver, error))
        return false;
    if (brine_has_features(solver, LIQUID_TEXTURED))
        LIQUID(inherit_references)((liquid *)solver);
    return true;
}
