/* The rigid bodies' term in the pressure's system, and what the solution does to them. */
#include "nodes/liquid/bodies.h"

#define NEARBY 32 /* voxels from the tiles, within which a body's speed limits the substep */

/* ---- The system ---- */

static bool list_rows(liquid_bodies *job) {
    EACH_TOUCH (each, job) {
        entry added = {each->cell, each->body};
        for (int k = 0; k < 6; k++)
            added.row[k] = (float)each->row[k];
        if (each->kind == WET && brine_dot6(each->row, each->row) > 0 &&
            !BRINE_PUSH(job->wet, added))
            return false;
    }
    return true;
}

/* Sets the sums to J times `input`. */
static void gather(const liquid_bodies *job, const float *input) {
    memset(job->sums, 0, job->count * sizeof *job->sums);
    for (const entry *each = job->wet.items; each < job->wet.items + job->wet.count; each++)
        for (int k = 0; k < 6; k++)
            job->sums[each->body][k] += (double)each->row[k] * input[each->cell];
    brine_all_reduce(liquid_tiles(job->self)->ranks, BRINE_SUM, *job->sums, 6 * job->count);
}

/* Adds `factor` times J^T times the sums to `output`. */
static void scatter(const liquid_bodies *job, float *output, double factor) {
    for (const entry *each = job->wet.items; each < job->wet.items + job->wet.count; each++) {
        double flux = 0;
        for (int k = 0; k < 6; k++)
            flux += each->row[k] * job->sums[each->body][k];
        output[each->cell] += (float)(factor * flux);
    }
}

static double add_term(void *user, const float *input, float *output, double factor) {
    const liquid_bodies *job = user;
    double dot = 0;
    gather(job, input);
    for (size_t i = 0; i < job->count; i++) {
        double change[6] = {0};
        if (job->bodies[i].radius == 0)
            continue;
        brine_add_product6(change, job->bodies[i].mobility, job->sums[i], job->cell_mass);
        dot += brine_dot6(change, job->sums[i]);
        memcpy(job->sums[i], change, sizeof change);
    }
    scatter(job, output, factor);
    return dot;
}

static void release(liquid_bodies *job) {
    for (size_t tile = 0; job->by_tile && tile < liquid_tiles(job->self)->count; tile++)
        free(job->by_tile[tile].items);
    free(job->by_tile);
    free(job->wet.items);
    free(job->sums);
    free(job);
}

liquid_bodies *liquid_couple_bodies(liquid *self, bool corrects, brine_poisson *problem,
                                    brine_error *error) {
    brine_solver *companion = liquid_last_companion(self);
    const brine_rigid_coupling *coupling = companion->type->coupling.rigid;
    size_t count = 0;
    brine_body *bodies = coupling->bodies(companion, &count);
    liquid_bodies *job = calloc(1, sizeof *job);
    if (!job) {
        brine_fail_memory(error);
        return NULL;
    }
    *job = (liquid_bodies){self,
                           bodies,
                           count,
                           self->options->density * pow(self->options->voxel, 3),
                           calloc(liquid_tiles(self)->count + 1, sizeof(touches)),
                           .sums = calloc(count + 1, sizeof *job->sums)};
    if (!((job->by_tile && job->sums) || brine_fail_memory(error)) ||
        !brine_try_tiles(liquid_tiles(self), liquid_touch_bodies, job, error) ||
        !((liquid_load_bodies(job) && list_rows(job)) || brine_fail_memory(error)) ||
        (!corrects && !coupling->kick(companion, self->kick, error))) {
        release(job);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(job->sums[i], bodies[i].velocity, sizeof *job->sums);
    scatter(job, self->system.right, -1);
    problem->add_term = add_term;
    problem->user = job;
    return job;
}

/* ---- Afterwards ---- */

static void move_walls(void *user, size_t tile) {
    const liquid_bodies *job = user;
    const liquid *self = job->self;
    for (size_t cell = tile * BRINE_CELLS; cell < (tile + 1) * BRINE_CELLS; cell++) {
        if (!(self->owner[cell] > 0))
            continue;
        size_t body = (size_t)self->owner[cell] - 1;
        double arm[3], velocity[3];
        find_arm(job, cell, body, arm);
        brine_point_velocity(job->bodies[body].velocity, arm, velocity);
        for (int axis = 0; axis < 3; axis++)
            self->solid_velocity[axis][cell] = (float)velocity[axis];
    }
}

static double fastest_nearby(const liquid_bodies *job) {
    const brine_state *state = &job->self->solver.state;
    brine_box near = brine_state_box(state, brine_tiles_span(&state->tiles), NEARBY);
    double fastest = 0;
    for (const brine_body *body = job->bodies;
         state->tiles.count > 1 && body < job->bodies + job->count; body++) {
        bool is_near = body->radius > 0;
        double speed = 0;
        for (int axis = 0; axis < 3; axis++) {
            is_near &= body->centre[axis] + body->radius > near.low[axis] &&
                       body->centre[axis] - body->radius < near.high[axis];
            speed = brine_max(speed, fabs(body->velocity[axis]));
        }
        if (is_near)
            fastest = brine_max(fastest, speed + body->radius * brine_length(body->velocity + 3));
    }
    return brine_all_total(state->tiles.ranks, BRINE_MOST, fastest);
}

void liquid_push_bodies(liquid_bodies *job) {
    liquid *self = job->self;
    double *speed = &self->solver.state.numbers[LIQUID_SOLID_SPEED];
    gather(job, self->unknown);
    for (size_t i = 0; i < job->count; i++)
        brine_add_product6(job->bodies[i].velocity, job->bodies[i].mobility, job->sums[i],
                           job->cell_mass);
    brine_each_tile(liquid_tiles(self), move_walls, job);
    brine_exchange_halos(liquid_tiles(self), self->solid_velocity, 3);
    *speed = brine_max(*speed, fastest_nearby(job));
    release(job);
}
