/* The bulk when it is the liquid of the same pass. It gives up its own particles, and is given back
 * volume and momentum. Its tiles have the same places as ours. */
#include "nodes/airborne/airborne.h"

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/geometry/geometry.h"
#include "nodes/liquid/liquid.h"

static liquid *liquid_of(const brine_solver *solver) {
    return (liquid *)solver->leader;
}

/* 0 if it has none there. */
static size_t its_tile(const brine_probe *probe) {
    return brine_tiles_find(liquid_tiles(liquid_of(probe->solver)),
                            probe->solver->state.tiles.places[probe->tile]);
}

/* For each of its cells, the volume that it has lost in this substep. */
static float *loss_of(const liquid *water) {
    return water->work[0];
}

/* About how much of the faces around each cell is water, and so takes up a kick. */
BRINE_INLINE vfloat wetness(const liquid *water, size_t cell) {
    return vclamp(0.5F - 0.5F * vknown_or(vload(water->surface + cell), vsplat(-1)), 0.3F, 1);
}

/* ---- Its tiles that have a surface, or particles outside it. This clears the losses. ---- */

static void mark_tile(void *user, size_t tile) {
    const liquid *water = user;
    vint is_wet = (vint){0} - (water->solver.state.particles.buckets[tile].count > 0), is_dry = {0};
    LIQUID_EACH_VECTOR (i, cell, tile)
        is_dry |= (vload(water->surface + cell) > -1) & (vload(water->clearance + cell) > 0);
    brine_cells_fill(loss_of(water), tile, 0);
    liquid_tiles(water)->marks[tile] = vany(is_wet & is_dry);
}

static bool want(const airborne *self, brine_places *wanted, brine_error *error) {
    const brine_tiles *tiles = liquid_tiles(liquid_of(&self->solver));
    brine_each_tile(tiles, mark_tile, liquid_of(&self->solver));
    for (size_t tile = tiles->first; tile < tiles->end; tile++)
        if (tiles->marks[tile] && !BRINE_PUSH(*wanted, tiles->places[tile]))
            return brine_fail_memory(error);
    return true;
}

/* ---- Shedding ---- */

typedef struct shedding {
    const brine_probe *probe;
    const liquid *water;
    size_t tile;
    brine_bucket *bucket;
    float slowest, deepest; /* of the thresholds in the tile */
    bool has_blocks;
    brine_block surface, solid, fill, after[3], before[3];
    airborne_parcels parcels;
    uint32_t particles[BRINE_CELLS]; /* of the parcels */
} shedding;

static void fill_blocks(shedding *job) {
    const liquid *water = job->water;
    job->has_blocks = true;
    liquid_fill_block(water, &job->surface, water->surface, job->tile);
    liquid_fill_block(water, &job->solid, water->solid, job->tile);
    liquid_fill_block(water, &job->fill, water->fill, job->tile);
    for (int axis = 0; axis < 3; axis++) {
        liquid_fill_block(water, &job->after[axis], water->velocity[axis], job->tile);
        liquid_fill_block(water, &job->before[axis], water->before[axis], job->tile);
    }
}

/* From what the liquid gained in the substep besides gravity, which unlike its pressure goes on
 * through the surface. */
BRINE_INLINE vfloat pressure_gradient(const shedding *job, const vfloat at[3], vfloat surface) {
    const liquid_parameters *options = job->water->options;
    vfloat square = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat gain = vinterpolate(&job->after[axis], at, (brine_site)axis, BRINE_ONE_CELL) -
                      vinterpolate(&job->before[axis], at, (brine_site)axis, BRINE_ONE_CELL);
        vfloat push = gain / (float)job->water->solver.step - (float)options->gravity[axis];
        square += vknown_or(push * push, vsplat(0));
    }
    return (float)options->density * vsqrt(square) * (1.0F - vairborne(surface));
}

static void add_parcel(shedding *job, size_t particle, const vfloat *measures, int lane) {
    airborne_parcels *parcels = &job->parcels;
    size_t k = parcels->spots.count++;
    job->particles[k] = (uint32_t)particle;
    parcels->seeds[k] = brine_particle_id(job->bucket, particle);
    parcels->spots.width[k] = 0;
    for (int axis = 0; axis < 3; axis++) {
        parcels->spots.at[axis][k] =
            brine_state_coordinate(&job->water->solver.state, job->tile, axis,
                                   brine_column(job->bucket, (size_t)axis)[particle]);
        parcels->velocity[axis][k] =
            brine_column(job->bucket, BRINE_VELOCITY + (size_t)axis)[particle];
    }
    for (size_t m = 0; m < SPRAY_WHERE; m++)
        parcels->measures[m][k] = measures[m][lane];
}

static void measure_particles(shedding *job, size_t i) {
    float voxel = (float)job->water->options->voxel;
    vfloat at[3], square = {0}, measures[SPRAY_WHERE];
    for (size_t axis = 0; axis < 3; axis++) {
        vfloat speed = vload(brine_column(job->bucket, BRINE_VELOCITY + axis) + i);
        at[axis] = vload(brine_column(job->bucket, axis) + i);
        square += speed * speed;
    }
    measures[SPRAY_SPEED] = vsqrt(square);
    vint may_go = vwithin(i, job->bucket->count) & (measures[SPRAY_SPEED] > job->slowest);
    if (!vany(may_go))
        return;
    if (!job->has_blocks)
        fill_blocks(job);
    vfloat surface = vknown_or(vinterpolate(&job->surface, at, BRINE_CENTRE, BRINE_ONE_CELL),
                               vsplat(LIQUID_FAR));
    measures[SPRAY_DEPTH] = -voxel * surface;
    if (!vany(may_go &= measures[SPRAY_DEPTH] < job->deepest))
        return;
    measures[SPRAY_AGE] = vload(brine_column(job->bucket, job->water->age_column) + i);
    measures[SPRAY_CLEARANCE] = voxel * vinterpolate(&job->solid, at, BRINE_CORNER, BRINE_ONE_CELL);
    measures[SPRAY_FILL] = vinterpolate(&job->fill, at, BRINE_CENTRE, BRINE_ONE_CELL);
    measures[SPRAY_GRADIENT] = pressure_gradient(job, at, surface);
    for (unsigned rest = vbits(may_go); rest; rest &= rest - 1)
        add_parcel(job, i + (size_t)__builtin_ctz(rest), measures, __builtin_ctz(rest));
}

static void give_up(const shedding *job, size_t particle) {
    brine_cells_of(loss_of(job->water), job->tile)[airborne_cell_of(job->bucket, particle)] +=
        1.0F / LIQUID_PER_CELL;
    brine_bucket_remove(&job->water->solver.state.particles, job->bucket, particle);
}

/* Backwards, so that no removal moves a particle that is still to be seen. */
static bool shed_from(shedding *job) {
    for (size_t run = (job->bucket->count + BRINE_CELLS - 1) / BRINE_CELLS; run-- > 0;) {
        job->parcels.spots.count = 0;
        for (size_t i = run * BRINE_CELLS; i < (run + 1) * BRINE_CELLS && i < job->bucket->count;
             i += BRINE_LANES)
            measure_particles(job, i);
        if (!AIRBORNE(shed_parcels)(job->probe, &job->parcels))
            return false;
        for (size_t k = job->parcels.spots.count; k-- > 0;)
            if (job->parcels.is_shed[k])
                give_up(job, job->particles[k]);
    }
    return true;
}

/* A job is too large for a thread's stack. */
static bool shed(const brine_probe *probe) {
    const liquid *water = liquid_of(probe->solver);
    size_t tile = its_tile(probe);
    if (!water->solver.state.particles.buckets[tile].count)
        return true;
    shedding *job = aligned_alloc(_Alignof(shedding), sizeof *job);
    if (!job)
        return brine_fail_memory(probe->error);
    brine_coordinate place = liquid_tiles(water)->places[tile];
    brine_box box = brine_state_box(&water->solver.state, (brine_span){place, place}, 0);
    job->probe = probe;
    job->water = water;
    job->tile = tile;
    job->bucket = &water->solver.state.particles.buckets[tile];
    job->has_blocks = false;
    job->slowest =
        (float)brine_solver_range(probe->solver, AIRBORNE_SPRAY + SPRAY_SPEED, probe->worker, &box)
            .low;
    job->deepest =
        (float)brine_solver_range(probe->solver, AIRBORNE_SPRAY + SPRAY_DEPTH, probe->worker, &box)
            .high;
    bool ok = shed_from(job);
    free(job);
    return ok;
}

/* ---- Taking back ---- */

/* What a cell has no room for goes to the one above, as far as the tile does. */
static void pile_up(const liquid *water, size_t tile, float *volume) {
    const double *gravity = water->options->gravity;
    int axis = fabs(gravity[0]) > fabs(gravity[1]) ? 0 : 1;
    axis = fabs(gravity[2]) > fabs(gravity[axis]) ? 2 : axis;
    int stride = 64 >> 3 * axis, way = gravity[axis] < 0 ? 1 : -1;
    for (int k = 0; gravity[axis] != 0 && k < BRINE_CELLS; k++) {
        int cell = way > 0 ? k : BRINE_CELLS - 1 - k, above = cell + way * stride;
        if (volume[cell] == 0 || cell / stride % 8 == (way > 0 ? 7 : 0) ||
            brine_cells_of(water->clearance, tile)[above] < 0)
            continue;
        double room = brine_clamp(0.5 + brine_cells_of(water->surface, tile)[cell], 0, 1);
        float excess = (float)brine_max(volume[cell] - room, 0);
        volume[cell] -= excess;
        volume[above] += excess;
    }
}

/* A marker for each eighth of a cell that has returned, so none adds water. It has the attributes
 * of some other in its tile. */
static void add_markers(const brine_probe *probe, size_t tile, const float *volume,
                        brine_triples flow) {
    liquid *water = liquid_of(probe->solver);
    brine_particles *particles = &water->solver.state.particles;
    brine_bucket *bucket = &particles->buckets[tile];
    uint64_t seed = brine_random_bits(brine_solver_seed(probe->solver, probe->tile), ~UINT64_C(0));
    float owed = brine_random_share(seed, 0);
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        int count = (int)(owed += LIQUID_PER_CELL * volume[cell]);
        owed -= (float)count;
        for (int i = 0; i < count; i++) {
            uint64_t id = brine_random_bits(seed, bucket->count) & BRINE_ID_MASK;
            float at[3];
            for (size_t axis = 0; axis < 3; axis++)
                at[axis] =
                    (float)(cell >> (6 - 3 * axis) & 7) + 0.999F * brine_random_share(axis, id);
            if (!brine_bucket_add(particles, bucket, at, id))
                return;
            size_t added = bucket->count - 1;
            for (size_t axis = 0; axis < 3; axis++)
                brine_column(bucket, BRINE_VELOCITY + axis)[added] = flow[axis][cell];
            for (size_t column = water->attribute_column; added && column < particles->width;
                 column++)
                brine_column(bucket, column)[added] = brine_column(bucket, column)[id % added];
        }
    }
}

/* The stress is the air's density times its squared speed, times `surface_drag`. It acts on the
 * voxel under the surface, and back on the one above. */
static bool drag_surface(const brine_probe *probe, size_t tile, brine_triples flow) {
    const airborne *self = (const airborne *)probe->solver;
    const liquid *water = liquid_of(probe->solver);
    float scale =
        (float)(self->options->air.surface_drag * self->solver.step / self->solver.state.voxel);
    float lightness = (float)(self->options->air.density / self->options->density);
    brine_triples air;
    if (!AIRBORNE(sample_air)(probe, air))
        return false;
    LIQUID_EACH_VECTOR (i, cell, tile) {
        vfloat surface = vload(water->surface + cell), square = {0};
        for (int axis = 0; axis < 3; axis++) {
            vstore(air[axis] + i, vload(air[axis] + i) - vload(flow[axis] + i));
            square += vload(air[axis] + i) * vload(air[axis] + i);
        }
        vfloat felt = vmin(vsqrt(square), vsplat(AIRBORNE_FASTEST_SLIP));
        vfloat grip = vwhere(vload(water->clearance + cell) > 0,
                             vmin(scale * felt * felt * vinverse_sqrt(square + 1e-12F), vsplat(1)));
        for (int axis = 0; axis < 3; axis++) {
            vfloat gain = grip * vload(air[axis] + i);
            float *kick = brine_cells_of(self->kick[axis], probe->tile) + i;
            vstore(kick, vload(kick) + lightness * gain *
                                           vclamp(1.0F - vabs(surface + 0.5F), 0, 1) /
                                           wetness(water, cell));
            float *push =
                self->air.room ? brine_cells_of(self->air.push[axis], probe->tile) + i : NULL;
            if (push)
                vstore(push, vload(push) - gain * vclamp(1.0F - vabs(surface - 1.0F), 0, 1));
        }
    }
    return true;
}

/* The drops take the velocity of the cell's own water, which gets the rest of their momentum. */
static bool absorb(const brine_probe *probe, float *volume, brine_triples momentum) {
    const airborne *self = (const airborne *)probe->solver;
    const liquid *water = liquid_of(probe->solver);
    size_t tile = its_tile(probe);
    brine_triples flow;
    for (int axis = 0; axis < 3; axis++) {
        brine_star faces = liquid_star(water, water->velocity[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            vfloat own = tile ? vknown_or(vbetween(&faces, i, axis, 1), vsplat(0)) : vsplat(0);
            vstore(flow[axis] + i, own);
            vstore(brine_cells_of(self->kick[axis], probe->tile) + i,
                   (vload(momentum[axis] + i) - vload(volume + i) * own) /
                       vmax(wetness(water, tile * BRINE_CELLS + i), vload(volume + i)));
        }
    }
    if (!tile)
        return true;
    pile_up(water, tile, volume);
    LIQUID_EACH_VECTOR (i, cell, tile)
        vstore(loss_of(water) + cell, -vload(volume + i));
    add_markers(probe, tile, volume, flow);
    return !self->options->has_air || drag_surface(probe, tile, flow);
}

static void age_tile(void *user, size_t tile) {
    const liquid *water = user;
    const brine_bucket *bucket = &water->solver.state.particles.buckets[tile];
    BRINE_EACH_VECTOR (i, bucket->count) {
        float *age = brine_column(bucket, water->age_column) + i;
        vstore(age, vload(age) + (float)water->solver.step);
    }
}

/* A loss is spread over 3 x 3 cells of the surface, whichever way that faces. */
static void move_surface(void *user, size_t tile) {
    const liquid *water = user;
    brine_block loss;
    bool is_near = false;
    for (int step = 0; step < 27; step++)
        is_near |= liquid_tiles(water)->around[tile][step] &&
                   liquid_tiles(water)->marks[liquid_tiles(water)->around[tile][step]];
    if (!is_near)
        return;
    liquid_fill_block(water, &loss, loss_of(water), tile);
    LIQUID_EACH_VECTOR (i, cell, tile) {
        vfloat sum = {0};
        for (int step = 0; step < 27; step++)
            sum += vblock(&loss, i,
                          (step / 9 - 1) * BRINE_BLOCK_X + (step / 3 % 3 - 1) * BRINE_BLOCK_Y +
                              step % 3 - 1);
        vstore(water->surface + cell,
               vclamp(vload(water->surface + cell) + sum / 9, -water->deepest, LIQUID_FAR));
        vstore(water->fill + cell,
               vmax(vload(water->fill + cell) - vmax(vblock(&loss, i, 0), vsplat(0)), vsplat(0)));
    }
}

static void account(const airborne *self, double gained) {
    liquid *water = liquid_of(&self->solver);
    water->solver.state.numbers[LIQUID_TARGET] += gained / pow(water->options->voxel, 3);
    const brine_tiles *tiles = liquid_tiles(water);
    brine_each_tile(tiles, age_tile, water);
    brine_cells_fill(loss_of(water), 0, 0);
    brine_tiles_share(tiles, loss_of(water));
    for (size_t tile = 1; tile < tiles->count; tile++)
        tiles->marks[tile] = brine_cells_exceed(loss_of(water), tile, 0);
    brine_each_tile(tiles, move_surface, water);
    brine_tiles_share(tiles, water->surface);
}

const airborne_bulk AIRBORNE(liquid_bulk) = {want, shed, absorb, account};
