/* The forces on bubbles, and the surfaces that they may touch in a substep. */
#include "nodes/soap/soap.h"

#define FREEBOARD 0.3F /* of a floating bubble's centre, in radii */
#define MARGIN 2.0F    /* radii by which a bubble may stray from its straight path */
#define EASING 0.1F    /* radii by which it comes out in a substep, once its centre is outside */

enum {
    LOOKOUTS = 32
};

/* Some of a tile's bubbles, where their velocity would take them. */
typedef struct group {
    const soap *self;
    brine_probe probe;
    const brine_bucket *bucket;
    size_t first;
    brine_samples samples;
} group;

static vquad vector_at(const brine_bucket *bucket, size_t column, size_t i) {
    return (vquad){brine_column(bucket, column)[i], brine_column(bucket, column + 1)[i],
                   brine_column(bucket, column + 2)[i]};
}

static vquad triple_at(brine_triples values, size_t i) {
    return (vquad){values[0][i], values[1][i], values[2][i]};
}

/* They reach the speed at which the drag balances them. */
static bool find_kicks(const group *group) {
    const soap *self = group->self;
    const double *gravity = self->options->gravity;
    double decay = self->options->drag * self->step, scale = self->step / self->solver.state.voxel;
    float carried = (float)(-expm1(-decay) * scale);
    float pushed = (float)(self->step * (decay > 0 ? carried / decay : scale));
    brine_triples force, wind;
    if (!brine_probe_vectors(&group->probe, SOAP_FORCE, &group->samples, force) ||
        !brine_probe_vectors(&group->probe, SOAP_WIND, &group->samples, wind))
        return false;
    vquad weight = {(float)gravity[0], (float)gravity[1], (float)gravity[2]};
    for (size_t i = 0; i < group->samples.count; i++)
        self->kicks[self->index.starts[group->probe.tile] + group->first + i] =
            (triple_at(force, i) + weight) * pushed + triple_at(wind, i) * carried;
    return true;
}

/* One that is too close already comes out by degrees, or it would be flung off. */
static bool add_touch(const group *group, size_t i, soap_touch touch, float distance) {
    const soap *self = group->self;
    soap_bonds *bonds = &self->bonds[group->probe.tile];
    float step = (float)self->solver.step;
    vquad velocity = vector_at(group->bucket, BRINE_VELOCITY, group->first + i) /
                     (float)self->solver.state.voxel;
    float earlier = distance - soap_dot(touch.normal, velocity - touch.velocity) * step;
    if (fminf(earlier, distance) > (1 + MARGIN) * touch.radius ||
        soap_dot(touch.normal, touch.normal) == 0)
        return true;
    float freed = (float)brine_clamp(-earlier, EASING * touch.radius, touch.radius);
    touch.offset = distance + fmaxf(touch.rest - earlier - freed, 0) -
                   soap_dot(touch.normal, self->now[touch.bubble] + velocity * step);
    return BRINE_PUSH(bonds->touches, touch) || brine_fail_memory(group->probe.error);
}

/* A collider is looked for where each bubble's path would stop at it, and so from the near side. */
static bool find_touches(const group *group, size_t surface, float rest) {
    const soap *self = group->self;
    const brine_probe *probe = &group->probe;
    float per_voxel = (float)(1 / self->solver.state.voxel);
    const float *radii = brine_column(group->bucket, SOAP_RADIUS) + group->first;
    brine_samples starts, stops = group->samples;
    brine_contact contact;
    brine_triples velocity;
    if (!soap_has(&self->solver, surface))
        return true;
    brine_samples_of_particles(probe, group->first, group->bucket->count, &starts);
    float cores[BRINE_CELLS];
    for (size_t i = 0; i < stops.count; i++)
        cores[i] = SOAP_CORE * radii[i];
    if (surface == SOAP_COLLIDER && !brine_probe_travel(probe, SOAP_SOLID, &starts, &stops, cores))
        return false;
    if (brine_probe_range(probe, surface, &stops).low > (2 + MARGIN) * self->index.widest)
        return true;
    if (!brine_probe_contact(probe, surface, &stops, &contact) ||
        !(surface == SOAP_COLLIDER
              ? brine_probe_motion(probe, SOAP_SOLID, &stops, velocity)
              : brine_probe_vectors(probe, SOAP_WATER_VELOCITY, &stops, velocity)))
        return false;
    for (size_t i = 0; i < stops.count; i++) {
        float radius = radii[i] * per_voxel, distance = contact.distance[i];
        for (int axis = 0; axis < 3; axis++)
            distance +=
                (float)(group->samples.at[axis][i] - stops.at[axis][i]) * contact.normal[axis][i];
        soap_touch touch = {triple_at(contact.normal, i), triple_at(velocity, i) * per_voxel,
                            .radius = radius, .rest = rest * radius,
                            .bubble =
                                (uint32_t)(self->index.starts[probe->tile] + group->first + i)};
        if (!add_touch(group, i, touch, distance * per_voxel))
            return false;
    }
    return true;
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const soap *self = user;
    group group = {
        self, {&self->solver, tile, worker, error}, &self->solver.state.particles.buckets[tile]};
    for (; group.first < group.bucket->count; group.first += BRINE_CELLS) {
        brine_samples_of_particles(&group.probe, group.first, group.bucket->count, &group.samples);
        for (size_t axis = 0; axis < 3; axis++)
            for (size_t i = 0; i < group.samples.count; i++)
                group.samples.at[axis][i] +=
                    self->solver.step *
                    brine_column(group.bucket, BRINE_VELOCITY + axis)[group.first + i];
        if (!find_kicks(&group) || !find_touches(&group, SOAP_WATER, FREEBOARD) ||
            !find_touches(&group, SOAP_COLLIDER, (float)self->options->rest))
            return false;
    }
    return true;
}

BRINE_PHASE(soap_find_touches) {
    return brine_try_tiles(&solver->state.tiles, sample_tile, solver, error);
}

/* ---- Looking ahead, from a few of each tile's bubbles ---- */

static bool raise_to_closing(const brine_probe *probe, const brine_samples *samples, size_t stride,
                             size_t surface, size_t motion) {
    const brine_solver *solver = probe->solver;
    const brine_bucket *bucket = &solver->state.particles.buckets[probe->tile];
    double *fastest = &solver->state.tiles.partials[probe->tile];
    double left = brine_solver_frame_end(solver) - solver->time;
    float distances[BRINE_CELLS];
    brine_triples velocity;
    if (!soap_has(solver, surface))
        return true;
    if (!brine_probe_floats(probe, surface, samples, distances) ||
        !brine_probe_vectors(probe, motion, samples, velocity))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        vquad slip = triple_at(velocity, i) - vector_at(bucket, BRINE_VELOCITY, i * stride);
        double speed = sqrtf(soap_dot(slip, slip));
        if (distances[i] < speed * left + 2 * solver->state.voxel)
            *fastest = brine_max(*fastest, speed);
    }
    return true;
}

static bool look_from_tile(void *user, size_t tile, int worker, brine_error *error) {
    const brine_solver *solver = user;
    const brine_bucket *bucket = &solver->state.particles.buckets[tile];
    brine_probe probe = {solver, tile, worker, error};
    size_t stride = bucket->count / LOOKOUTS + 1;
    brine_samples samples = {(bucket->count + stride - 1) / stride};
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < samples.count; i++)
            samples.at[axis][i] = brine_state_coordinate(
                &solver->state, tile, axis, brine_column(bucket, (size_t)axis)[i * stride]);
    solver->state.tiles.partials[tile] = 0;
    return raise_to_closing(&probe, &samples, stride, SOAP_WATER, SOAP_WATER_VELOCITY) &&
           raise_to_closing(&probe, &samples, stride, SOAP_COLLIDER, SOAP_COLLIDER_VELOCITY);
}

bool SOAP(closing_speed)(brine_solver *solver, double *speed, brine_error *error) {
    const brine_tiles *tiles = &solver->state.tiles;
    if (!SOAP(open_inputs)(solver, brine_solver_frame_end(solver), error) ||
        !brine_try_tiles(tiles, look_from_tile, solver, error))
        return false;
    for (size_t tile = 1; tile < tiles->count; tile++)
        *speed = brine_max(*speed, tiles->partials[tile]);
    return true;
}
