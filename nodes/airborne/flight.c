/* Drops move, slide along colliders, and fall back into the bulk. */
#include "nodes/airborne/airborne.h"

#define FRICTION 5 /* 1/s */
#define RESTING 1  /* m/s along a collider */

/* ---- Colliders ---- */

static void slide(const brine_probe *probe, size_t particle, const float normal[3],
                  const float solid[3]) {
    const brine_bucket *bucket = airborne_bucket(probe);
    float slip[3], across = 0, square = 0, kept = 1 / (1 + FRICTION * (float)probe->solver->step);
    for (size_t axis = 0; axis < 3; axis++) {
        slip[axis] = brine_column(bucket, BRINE_VELOCITY + axis)[particle] - solid[axis];
        across += slip[axis] * normal[axis];
        square += slip[axis] * slip[axis];
    }
    if (((const airborne *)probe->solver)->options->pools &&
        square - across * across < RESTING * RESTING)
        brine_column(bucket, AIRBORNE_RESTS)[particle] = 1;
    for (size_t axis = 0; across < 0 && axis < 3; axis++)
        brine_column(bucket, BRINE_VELOCITY + axis)[particle] =
            solid[axis] + kept * (slip[axis] - across * normal[axis]);
}

/* Pushes samples out of the collider, and sets `moved` if there were any. */
static bool push_out(const brine_probe *probe, size_t first, brine_samples *samples, bool *moved) {
    const float *radii = brine_column(airborne_bucket(probe), AIRBORNE_RADIUS) + first;
    brine_contact contact;
    brine_triples solid;
    *moved = false;
    if (brine_probe_range(probe, AIRBORNE_COLLIDER, samples).low > probe->solver->state.voxel)
        return true;
    if (!brine_probe_contact(probe, AIRBORNE_COLLIDER, samples, &contact))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        if (!(contact.distance[i] < 0.99F * radii[i]))
            continue;
        if (!*moved && !brine_probe_motion(probe, AIRBORNE_SOLID, samples, solid))
            return false;
        *moved = true;
        const float normal[] = {contact.normal[0][i], contact.normal[1][i], contact.normal[2][i]};
        for (int axis = 0; axis < 3; axis++)
            samples->at[axis][i] += (radii[i] - contact.distance[i]) * normal[axis];
        slide(probe, first + i, normal, (float[]){solid[0][i], solid[1][i], solid[2][i]});
    }
    return true;
}

/* A corner takes a push from each of its three walls. */
bool AIRBORNE(leave_colliders)(const brine_probe *probe, size_t first) {
    size_t end = airborne_bucket(probe)->count;
    for (; first < end; first += BRINE_CELLS) {
        brine_samples samples;
        bool moved = true;
        brine_samples_of_particles(probe, first, end, &samples);
        for (int round = 0; moved && round < 3; round++)
            if (!push_out(probe, first, &samples, &moved))
                return false;
        brine_samples_to_particles(probe, first, &samples, AIRBORNE_RADIUS);
    }
    return true;
}

/* ---- Moving ---- */

static bool mark_lost(const brine_probe *probe, size_t first) {
    const brine_bucket *bucket = airborne_bucket(probe);
    float life = (float)((const airborne *)probe->solver)->options->spray.life;
    bool stays[BRINE_CELLS];
    brine_samples samples;
    brine_samples_of_particles(probe, first, bucket->count, &samples);
    memset(stays, true, sizeof stays);
    if (!AIRBORNE(require)(probe, AIRBORNE_DRAIN, &samples, NULL, -1, stays))
        return false;
    for (size_t i = 0; i < samples.count; i++)
        if (!stays[i] || brine_column(bucket, AIRBORNE_AGE)[first + i] > life)
            brine_column(bucket, AIRBORNE_RADIUS)[first + i] = 0;
    return true;
}

/* The velocity is already that at the substep's end, which is ahead of its mean. */
static bool fly_run(const brine_probe *probe, size_t first) {
    const brine_bucket *bucket = airborne_bucket(probe);
    float step = (float)probe->solver->step;
    brine_samples starts, ends;
    brine_samples_of_particles(probe, first, bucket->count, &starts);
    ends = starts;
    for (size_t i = 0; i < ends.count; i++) {
        brine_column(bucket, AIRBORNE_AGE)[first + i] += step;
        brine_column(bucket, AIRBORNE_RESTS)[first + i] = 0;
    }
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < ends.count; i++)
            ends.at[axis][i] +=
                step * (brine_column(bucket, BRINE_VELOCITY + axis)[first + i] -
                        0.5F * brine_column(bucket, AIRBORNE_GAIN + axis)[first + i]);
    if (!brine_probe_travel(probe, AIRBORNE_SOLID, &starts, &ends,
                            brine_column(bucket, AIRBORNE_RADIUS) + first))
        return false;
    brine_samples_to_particles(probe, first, &ends, AIRBORNE_RADIUS);
    return true;
}

static bool fly_tile(void *user, size_t tile, int worker, brine_error *error) {
    brine_probe probe = {user, tile, worker, error};
    const brine_bucket *bucket = airborne_bucket(&probe);
    for (size_t first = 0; first < bucket->count; first += BRINE_CELLS)
        if (!fly_run(&probe, first))
            return false;
    if (!AIRBORNE(leave_colliders)(&probe, 0))
        return false;
    for (size_t first = 0; first < bucket->count; first += BRINE_CELLS)
        if (!mark_lost(&probe, first))
            return false;
    airborne_remove_marked(&probe);
    return true;
}

bool AIRBORNE(fly)(brine_solver *solver, brine_error *error) {
    return brine_try_tiles(&solver->state.tiles, fly_tile, solver, error);
}

/* ---- Returning ---- */

typedef struct rain {
    float volume[BRINE_CELLS];
    brine_triples momentum;
} rain;

static void add_to_rain(const brine_probe *probe, size_t i, rain *rain) {
    const brine_bucket *bucket = airborne_bucket(probe);
    size_t cell = brine_particle_cell(bucket, i);
    float volume = (float)airborne_volume(brine_column(bucket, AIRBORNE_RADIUS)[i] /
                                          probe->solver->state.voxel);
    rain->volume[cell] += volume;
    for (size_t axis = 0; axis < 3; axis++)
        rain->momentum[axis][cell] += volume * brine_column(bucket, BRINE_VELOCITY + axis)[i];
    brine_column(bucket, AIRBORNE_RADIUS)[i] = 0;
}

static bool catch_run(const brine_probe *probe, size_t first, rain *rain) {
    const brine_bucket *bucket = airborne_bucket(probe);
    const brine_node *limit = brine_solver_node(probe->solver, AIRBORNE_SPRAY + SPRAY_RETURN_DEPTH);
    float depth[BRINE_CELLS];
    bool returns[BRINE_CELLS];
    brine_samples samples;
    brine_samples_of_particles(probe, first, bucket->count, &samples);
    const airborne *self = (const airborne *)probe->solver;
    bool may_pool =
        self->options->pools && brine_tiles_find(&self->solver.leader->state.tiles,
                                                 self->solver.state.tiles.places[probe->tile]);
    if (!may_pool && limit->uniform &&
        brine_probe_range(probe, AIRBORNE_WATER, &samples).low > -limit->value[0])
        return true;
    if (!brine_probe_floats(probe, AIRBORNE_WATER, &samples, depth))
        return false;
    for (size_t i = 0; i < samples.count; i++) {
        depth[i] =
            may_pool && brine_column(bucket, AIRBORNE_RESTS)[first + i] > 0 ? INFINITY : -depth[i];
        returns[i] = true;
    }
    if (!AIRBORNE(require)(probe, AIRBORNE_SPRAY + SPRAY_RETURN_DEPTH, &samples, depth, 1,
                           returns) ||
        !AIRBORNE(require)(probe, AIRBORNE_SPRAY + SPRAY_RETURN_AGE, &samples,
                           brine_column(bucket, AIRBORNE_AGE) + first, 1, returns))
        return false;
    for (size_t i = 0; i < samples.count; i++)
        if (returns[i])
            add_to_rain(probe, first + i, rain);
    return true;
}

static bool land_tile(void *user, size_t tile, int worker, brine_error *error) {
    brine_probe probe = {user, tile, worker, error};
    const airborne_bulk *bulk = airborne_bulk_of(user);
    rain rain = {{0}};
    for (size_t first = 0; first < airborne_bucket(&probe)->count; first += BRINE_CELLS)
        if (!catch_run(&probe, first, &rain))
            return false;
    airborne_remove_marked(&probe);
    return !bulk->absorb || bulk->absorb(&probe, rain.volume, rain.momentum);
}

bool AIRBORNE(land)(brine_solver *solver, brine_error *error) {
    return brine_try_tiles(&solver->state.tiles, land_tile, solver, error);
}
