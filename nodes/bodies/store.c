/* Between frames, each body is a particle of the rank that it is in, which carries its whole state.
 * So checkpoints and the balancing of ranks need know nothing of bodies. */
#include "nodes/bodies/bodies.h"

#include <stdio.h>

enum {
    LISTED_BODIES = 8 /* that have statistics of their own */
};

bool bodies_load(bodies *self, brine_error *error) {
    const brine_state *state = &self->solver.state;
    body_state *states = calloc(self->count + 1, sizeof *states);
    if (!states)
        return brine_fail_memory(error);
    for (size_t tile = state->tiles.first; tile < state->tiles.end; tile++) {
        const brine_bucket *bucket = &state->particles.buckets[tile];
        for (size_t i = 0; i < bucket->count; i++)
            for (size_t k = 0; k < BODY_STATE_COLUMNS && brine_particle_id(bucket, i) < self->count;
                 k++)
                memcpy((char *)&states[brine_particle_id(bucket, i)] + k * sizeof(float),
                       brine_column(bucket, self->state_column + k) + i, sizeof(float));
    }
    brine_all_reduce(state->tiles.ranks, BRINE_SUM, (double *)states,
                     self->count * sizeof *states / sizeof(double));
    EACH_BODY (one, self) {
        one->state = states[one - self->all];
        one->started = one->state.pose;
        body_set_pose(one, &one->started);
        memcpy(one->seen->velocity, one->state.velocity, sizeof one->state.velocity);
    }
    free(states);
    return true;
}

brine_coordinate bodies_tile_of(const bodies *self, const double at[3]) {
    double side = 8 * self->options->voxel;
    return (brine_coordinate){(int32_t)floor(at[0] / side), (int32_t)floor(at[1] / side),
                              (int32_t)floor(at[2] / side)};
}

/* The state's velocity is half a substep ahead. This is that of the frame itself. */
static void present_velocity(const bodies *self, const body *one, double velocity[6]) {
    memcpy(velocity, one->seen->velocity, sizeof one->seen->velocity);
    if (self->kick > 0)
        brine_add6(velocity, one->gain, -self->solver.step / (2 * self->kick));
}

static void put(const brine_bucket *bucket, size_t column, const double *values, size_t count) {
    for (size_t k = 0; k < count; k++)
        brine_column(bucket, column + k)[bucket->count - 1] = (float)values[k];
}

static bool add_particle(bodies *self, body *one) {
    brine_state *state = &self->solver.state;
    const body_group *group = one->group;
    size_t tile = brine_tiles_find(&state->tiles, bodies_tile_of(self, one->seen->centre));
    float local[3];
    double velocity[6];
    if (tile < state->tiles.first || tile >= state->tiles.end)
        return true;
    brine_bucket *bucket = &state->particles.buckets[tile];
    for (int c = 0; c < 3; c++)
        local[c] = (float)((one->seen->centre[c] - brine_state_coordinate(state, tile, c, 0)) /
                           state->voxel);
    if (!brine_bucket_add(&state->particles, bucket, local, (uint64_t)(one - self->all)))
        return false;
    present_velocity(self, one, velocity);
    put(bucket, BRINE_VELOCITY, velocity, 3);
    put(bucket, BODY_TURN, one->state.pose.turn, 4);
    put(bucket, BODY_SPIN, velocity + 3, 3);
    put(bucket, BODY_REST, group->rest, 3);
    put(bucket, BODY_LOW, group->shape.box.low, 3);
    put(bucket, BODY_HIGH, group->shape.box.high, 3);
    put(bucket, BODY_RADIUS, (double[]){one->scale, (double)(group - self->groups)}, 2);
    memcpy(one->state.velocity, one->seen->velocity, sizeof one->state.velocity);
    for (size_t k = 0; k < BODY_STATE_COLUMNS; k++)
        memcpy(brine_column(bucket, self->state_column + k) + bucket->count - 1,
               (const char *)&one->state + k * sizeof(float), sizeof(float));
    return true;
}

static bool is_listed(const bodies *self, const body_group *group) {
    return !body_has(group, BODY_POINTS) && group - self->groups < LISTED_BODIES;
}

bool bodies_name_statistics(bodies *self, brine_error *error) {
    struct {
        const char *names[BODIES_LISTED + 9 * LISTED_BODIES + 1];
        char texts[9 * LISTED_BODIES][32];
    } *all = brine_setup_allocate(&self->solver.setup, sizeof *all, error);
    if (!all)
        return false;
    memcpy(all->names, bodies_solver.statistics, BODIES_LISTED * sizeof *all->names);
    for (size_t group = 0, next = 0; group < self->group_count; group++) {
        for (int k = 0; is_listed(self, &self->groups[group]) && k < 9; k++, next++) {
            snprintf(all->texts[next], sizeof *all->texts, "body%d_%s_%c", (int)group + 1,
                     (const char *[]){"translate", "rotate", "pivot"}[k / 3], 'x' + k % 3);
            all->names[BODIES_LISTED + next] = all->texts[next];
        }
    }
    self->solver.statistic_names = all->names;
    return true;
}

/* A listed body's statistics are the parameters of a transform. */
static void set_statistics(bodies *self) {
    double *sums = self->solver.statistics, *next = sums + BODIES_LISTED;
    EACH_BODY (one, self) {
        double velocity[6], inertia[6][6], momentum[6] = {0};
        present_velocity(self, one, velocity);
        body_inertia_of(one, inertia);
        brine_add_product6(momentum, inertia, velocity, 1);
        sums[BODIES_KINETIC_ENERGY] += brine_dot6(momentum, velocity) / 2;
        sums[BODIES_POTENTIAL_ENERGY] -=
            one->mass * brine_dot(self->options->gravity, one->seen->centre);
        for (int c = 0; c < 3; c++)
            sums[BODIES_MOMENTUM + c] += momentum[c];
        if (!is_listed(self, one->group))
            continue;
        for (int c = 0; c < 3; c++) {
            next[c] = one->seen->centre[c] - one->group->rest[c];
            next[6 + c] = one->group->rest[c];
        }
        body_angles_of(&one->axes, next + 3);
        next += 9;
    }
}

bool bodies_store(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    brine_state *state = &solver->state;
    brine_places wanted = {0};
    bool ok = BRINE_RESERVE(wanted, self->count + 1) || brine_fail_memory(error);
    for (size_t tile = 0; tile < state->tiles.count; tile++)
        state->particles.buckets[tile].count = 0;
    for (size_t i = 0; ok && i < self->count; i++)
        wanted.items[wanted.count++] = bodies_tile_of(self, self->seen[i].centre);
    ok = ok && brine_state_retile(state, &wanted, error);
    EACH_BODY (one, self)
        ok = ok && (add_particle(self, one) || brine_fail_memory(error));
    set_statistics(self);
    return ok;
}
