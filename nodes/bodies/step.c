/* The three parts of the bodies' substep: the drift, the kick and the rest. */
#include "nodes/bodies/bodies.h"

#define ADDED_SHARE 0.8 /* of a body's volume over its area: the depth of water that it moves */

enum {
    MOST_STRIDES = 16 /* in a drift */
};

static bool open_world(bodies *self, double time, brine_error *error) {
    brine_solver *solver = &self->solver;
    double end = solver->time;
    solver->time = time;
    bool ok = brine_solver_open(solver, BODIES_SOLID, NULL, NULL, error) &&
              brine_solver_open(solver, BODIES_SOLID_VELOCITY, NULL, NULL, error) &&
              brine_solver_open_solid(solver, (brine_solid){BODIES_SOLID, BODIES_SOLID_VELOCITY},
                                      false, error);
    solver->time = end;
    return ok;
}

/* A contact is a plane, which holds only so far. */
static int count_strides(const bodies *self) {
    double most = 1;
    for (const body *one = self->all; one < self->all + self->count; one++) {
        double stride = brine_max(one->radius / 2, self->options->voxel);
        most = brine_max(most, body_top_speed(one) * self->solver.step / stride);
    }
    return (int)brine_min(ceil(most), MOST_STRIDES);
}

/* The liquid's velocity leads by half of the last substep, and on the first frame not at all. A
 * body in the air is brought to half of this one, so that its fall is exact. */
static void lead_fall(const bodies *self, body *one) {
    const body_state *state = &one->state;
    one->falls = state->was_wet == 0 && state->was_touched == 0 &&
                 brine_length(state->support) == 0 && body_grip(self, one) == 0 &&
                 !body_is_hinged(one);
    for (int c = 0; one->falls && c < 3; c++)
        one->seen->velocity[c] += self->options->gravity[c] * (self->solver.step / 2 - state->lead);
}

static bool aim(bodies *self, body *one, brine_error *error) {
    if (body_has(one->group, BODY_PATH) &&
        !body_path_at(self, one->group, self->solver.time, &one->target, error))
        return false;
    if (body_is_pinned(self, one)) {
        body_velocity_between(&one->state.pose, &one->target, self->solver.step,
                              one->seen->velocity);
        memset(one->state.ease, 0, sizeof one->state.ease);
    }
    lead_fall(self, one);
    return true;
}

bool bodies_drift(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    bool ok = solver->substep > 1 || bodies_load(self, error);
    self->began = solver->time - solver->step;
    EACH_BODY (one, self) {
        one->started = one->state.pose;
        memcpy(one->travel, one->seen->velocity, sizeof one->travel);
    }
    ok = ok && bodies_take_orders(self, error);
    EACH_BODY (one, self) {
        body_choose_model(self, one);
        ok = ok && aim(self, one, error);
    }
    body_contacts contacts = {0};
    int strides = count_strides(self);
    for (int k = 0; ok && k < strides; k++)
        ok = open_world(self, self->began + solver->step * k / strides, error) &&
             bodies_find_contacts(self, solver->step / strides, &contacts, error) &&
             (bodies_collide(self, &contacts, solver->step / strides) || brine_fail_memory(error));
    free(contacts.items);
    EACH_BODY (one, self) {
        body_velocity_between(&one->started, &one->state.pose, solver->step, one->travel);
        if (ok && !(brine_length(one->seen->centre) + body_top_speed(one) <
                    BRINE_VOXEL_LIMIT * self->options->voxel / 4))
            ok = brine_fail(error, "the solve has diverged: a rigid body is %g m from the origin",
                            brine_length(one->seen->centre));
    }
    return ok;
}

/* Contacts do not see the liquid, so they take a body to be heavier by an estimate of its added
 * mass. That is too low if anything, which is safe. The water gets its share of their impulse here.
 */
static bool kick_body(bodies *self, body *one, brine_error *error) {
    brine_body *seen = one->seen;
    const body_shape *shape = &one->group->shape;
    brine_load load = one->afloat;
    double inertia[6][6];
    double added = one->coupling * self->options->density * ADDED_SHARE *
                   brine_max(one->scale * shape->displaced / shape->area, self->options->voxel / 2);
    for (int i = 0; i < 6; i++)
        brine_add6(load.inertia[i], seen->load.inertia[i], one->coupling);
    for (int c = 0; one->falls && brine_length(one->state.jolt) == 0 && c < 3; c++)
        seen->velocity[c] -= self->options->gravity[c] * (self->kick - self->solver.step);
    one->state.lead = body_is_leaving(self, one) ? 0 : self->solver.step / 2;
    brine_add6(load.impulse, seen->load.impulse, one->coupling);
    brine_add6(load.impulse, one->state.support, self->kick);
    brine_add_product6(load.impulse, seen->wetted, one->state.jolt, added);
    memset(one->state.jolt, 0, sizeof one->state.jolt);
    for (int c = 0; c < 3; c++)
        load.impulse[c] += one->mass * self->options->gravity[c] * self->kick;
    if (!body_direct(self, one, &load, error))
        return false;
    body_inertia_of(one, inertia);
    for (int i = 0; i < 6; i++) {
        brine_add6(inertia[i], load.inertia[i], 1);
        memcpy(one->state.ease[i], inertia[i], sizeof inertia[i]);
        brine_add6(one->state.ease[i], seen->wetted[i], added);
    }
    body_invert(one, one->state.ease);
    body_invert(one, inertia);

    memset(one->gain, 0, sizeof one->gain);
    brine_add6(one->gain, seen->velocity, -1);
    brine_add_product6(seen->velocity, inertia, load.impulse, 1);
    for (int i = 0; i < 36; i++)
        seen->mobility[i / 6][i % 6] = one->coupling * inertia[i / 6][i % 6];
    return true;
}

static bool kick_some(bodies *self, bool are_solid, brine_error *error) {
    bool ok = bodies_float(self, are_solid, error);
    EACH_BODY (one, self)
        ok = ok && (body_is_solid(one) != are_solid || kick_body(self, one, error));
    return ok;
}

/* On the first frame they have no mobility, and so keep the velocities that they were given. */
bool bodies_kick(brine_solver *solver, double seconds, brine_error *error) {
    bodies *self = (bodies *)solver;
    self->kick = seconds;
    EACH_BODY (one, self)
        one->state.was_touched =
            one->seen->wetted[0][0] + one->seen->wetted[1][1] + one->seen->wetted[2][2] > 0;
    return solver->substep == 0 || kick_some(self, true, error);
}

bool bodies_find_wet(brine_solver *solver, brine_error *error) {
    return bodies_float((bodies *)solver, true, error) &&
           bodies_float((bodies *)solver, false, error);
}

/* Small bodies take their kick from the flow that the pressure has left. */
bool bodies_rest(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    body_contacts contacts = {0};
    bool ok = kick_some(self, false, error) && open_world(self, solver->time, error) &&
              bodies_find_contacts(self, 0, &contacts, error) &&
              (bodies_support(self, &contacts) || brine_fail_memory(error));
    solver->statistics[BODIES_CONTACTS] = (double)contacts.count;
    free(contacts.items);
    EACH_BODY (one, self)
        brine_add6(one->gain, one->seen->velocity, 1);
    return ok;
}
