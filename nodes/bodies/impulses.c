/* Solving contacts by sequential impulses: projected Gauss-Seidel, with Coulomb's cone (Catto,
 * Iterative Dynamics with Temporal Coherence, 2005). No solve starts from an earlier one's
 * impulses, so the bodies' own state is all that a resumed run needs. */
#include "nodes/bodies/bodies.h"

#define TOLERANCE 2e-3 /* of a skin in a step: a change in velocity that is not passed on */
#define ROLLING 0.02   /* the coefficient of rolling resistance, over that of friction */
#define SETTLED                                                                                    \
    0.02 /* of the velocity that contacts take away: what is left below this is their error */
#define IMMOVABLE 1e-6 /* of a body's free mobility */

enum {
    MOST_SWEEPS = 256,
    CARRIED_SWEEPS = 32 /* where both bodies are smaller than the liquid can feel */
};

/* The velocity of the first body's point, relative to the other's. */
static void find_slip(const body_contact *contact, double slip[3]) {
    double other[3];
    brine_point_velocity(contact->bodies[0]->seen->velocity, contact->arms[0], slip);
    if (contact->bodies[1])
        brine_point_velocity(contact->bodies[1]->seen->velocity, contact->arms[1], other);
    for (int c = 0; c < 3; c++)
        slip[c] -= contact->bodies[1] ? other[c] : contact->drive[c];
}

static double opening_speed(const body_contact *contact) {
    double slip[3];
    find_slip(contact, slip);
    return brine_dot(slip, contact->normal);
}

static void find_response(const body_contact *contact, const double impulse[3],
                          double response[3]) {
    memset(response, 0, 3 * sizeof *response);
    for (int k = 0; k < 2 && contact->bodies[k]; k++) {
        double lever[6], change[6] = {0}, own[3];
        brine_lever(contact->arms[k], impulse, lever);
        brine_add_product6(change, contact->bodies[k]->state.ease, lever, 1);
        brine_point_velocity(change, contact->arms[k], own);
        for (int c = 0; c < 3; c++)
            response[c] += own[c];
    }
}

/* False if neither body can give way. */
static bool prepare(body_contact *contact) {
    double trace = 0, column[3], mass = contact->bodies[0]->mass;
    find_response(contact, contact->normal, contact->response);
    for (int axis = 0; axis < 3; axis++) {
        find_response(contact, (double[]){axis == 0, axis == 1, axis == 2}, column);
        trace += column[axis];
    }
    double along = brine_dot(contact->response, contact->normal);
    contact->sliding = brine_max(0.67 * (trace - along), 0.01 * along);
    for (int k = 0; k < 2 && contact->bodies[k]; k++)
        for (int c = 3; c < 6; c++)
            contact->rolling += contact->bodies[k]->state.ease[c][c];
    contact->approach = -opening_speed(contact);
    if (contact->bodies[1])
        mass = brine_max(mass, contact->bodies[1]->mass);
    return along * mass > IMMOVABLE;
}

/* `widest` is a gap, in skins. */
static void keep_prepared(const bodies *self, body_contacts *contacts, double widest) {
    size_t kept = 0;
    for (size_t i = 0; i < contacts->count; i++)
        if (contacts->items[i].gap < widest * body_skin(self, contacts->items[i].bodies[0]) &&
            prepare(&contacts->items[i]))
            contacts->items[kept++] = contacts->items[i];
    contacts->count = kept;
}

/* Shortens a vector to at most `most`. */
static void limit(double vector[3], double most) {
    double length = brine_length(vector);
    for (int c = 0; length > most && c < 3; c++)
        vector[c] *= most / length;
}

/* The six-vector of an impulse and a couple, on the first body or the second. */
static void lever_of(const body_contact *contact, int side, const double impulse[3],
                     const double couple[3], double lever[6]) {
    brine_lever(contact->arms[side], impulse, lever);
    for (int c = 0; c < 3; c++)
        lever[3 + c] += couple[c];
}

/* Returns about how much it has changed the velocity. */
static double relax(body_contact *contact) {
    const double *normal = contact->normal;
    double slip[3], impulse[3], couple[3], rub[3], brake[3],
        along = brine_dot(contact->response, normal);
    find_slip(contact, slip);
    double push = brine_max((contact->least - brine_dot(slip, normal)) / along, -contact->push);
    if (push == 0 && contact->push == 0)
        return 0;
    contact->push += push;
    for (int c = 0; c < 3; c++)
        slip[c] += push * contact->response[c];
    double opening = brine_dot(slip, normal);
    const body *one = contact->bodies[0], *other = contact->bodies[1];
    for (int c = 0; c < 3; c++) {
        double spin = one->seen->velocity[3 + c] - (other ? other->seen->velocity[3 + c] : 0);
        rub[c] = contact->rub[c] - (slip[c] - opening * normal[c]) / contact->sliding;
        brake[c] = contact->rolling > 0 ? contact->brake[c] - spin / contact->rolling : 0;
    }
    limit(rub, contact->friction * contact->push);
    limit(brake, ROLLING * contact->friction * contact->push *
                     brine_min(one->radius, other ? other->radius : INFINITY));
    for (int c = 0; c < 3; c++) {
        impulse[c] = push * normal[c] + rub[c] - contact->rub[c];
        couple[c] = brake[c] - contact->brake[c];
    }
    memcpy(contact->rub, rub, sizeof rub);
    memcpy(contact->brake, brake, sizeof brake);
    for (int k = 0; k < 2 && contact->bodies[k]; k++) {
        double lever[6];
        lever_of(contact, k, impulse, couple, lever);
        brine_add_product6(contact->bodies[k]->seen->velocity, contact->bodies[k]->state.ease,
                           lever, k ? -1 : 1);
    }
    return along * brine_length(impulse) + contact->rolling * brine_length(couple) * one->radius;
}

/* A sweep passes over the contacts of bodies that the last one left alone. What the solve changes
 * is added to each body's jolt. */
static bool solve(bodies *self, const body_contacts *contacts, double seconds) {
    int *stirred = calloc(self->count + 1, sizeof *stirred); /* the last sweep that each needs */
    if (!stirred)
        return false;
    for (body *one = self->all; one < self->all + self->count; one++)
        brine_add6(one->state.jolt, one->seen->velocity, -1);
    for (int sweep = 0, last = 0; sweep <= last && sweep < MOST_SWEEPS; sweep++) {
        for (size_t i = 0; i < contacts->count; i++) {
            body_contact *contact = &contacts->items[sweep % 2 ? contacts->count - 1 - i : i];
            const body *one = contact->bodies[0],
                       *other = contact->bodies[1] ? contact->bodies[1] : one;
            int *own = &stirred[one - self->all], *theirs = &stirred[other - self->all];
            if ((*own >= sweep || *theirs >= sweep) &&
                (sweep < CARRIED_SWEEPS || one->is_large || other->is_large) &&
                relax(contact) * seconds > TOLERANCE * body_skin(self, one))
                last = *own = *theirs = sweep + 1;
        }
    }
    for (body *one = self->all; one < self->all + self->count; one++)
        brine_add6(one->state.jolt, one->seen->velocity, 1);
    free(stirred);
    return true;
}

/* Bodies that overlap are eased apart, but keep none of that speed. */
static double least_speed(const bodies *self, const body_contact *contact, double seconds) {
    const body *one = contact->bodies[0];
    double overlap = -contact->gap - body_skin(self, one) / 4;
    return contact->gap > 0
               ? -contact->gap / seconds
               : brine_clamp(overlap / 2, 0, brine_min(self->options->voxel, one->radius) / 2) /
                     seconds;
}

/* A fall of a substep or two does not bounce. */
static double rebound_of(const bodies *self, const body_contact *contact) {
    double gentle = 2 * brine_length(self->options->gravity) * self->solver.step;
    return contact->push > 0 && contact->approach > gentle ? contact->bounce * contact->approach
                                                           : 0;
}

bool bodies_collide(bodies *self, body_contacts *contacts, double seconds) {
    keep_prepared(self, contacts, INFINITY);
    for (size_t i = 0; i < contacts->count; i++)
        contacts->items[i].least = least_speed(self, &contacts->items[i], seconds);
    if (!solve(self, contacts, seconds))
        return false;
    for (size_t i = 0; i < contacts->count; i++) {
        body_contact *contact = &contacts->items[i];
        double gap = contact->gap + seconds * opening_speed(contact);
        bool has_closed = contact->push > 0 || gap < body_skin(self, contact->bodies[0]);
        contact->least = has_closed ? rebound_of(self, contact) : -INFINITY;
    }
    for (body *one = self->all; one < self->all + self->count; one++) {
        if (body_is_pinned(self, one)) {
            body_pose pose = body_advance(&one->state.pose, one->seen->velocity, seconds);
            body_set_pose(one, &pose);
        } else {
            body_drift(one, seconds);
        }
    }
    return solve(self, contacts, seconds);
}

/* Without this, a stack would creep. */
static void settle(const bodies *self, body *one) {
    double taken[6] = {0};
    brine_add_product6(taken, one->state.ease, one->state.support, self->kick);
    if (body_top_speed(one) >= SETTLED * brine_length(taken))
        return;
    brine_add6(one->state.jolt, one->seen->velocity, -1);
    memset(one->seen->velocity, 0, sizeof one->seen->velocity);
}

/* The kick included each body's last support, so that the water saw it rest. That is taken out, and
 * found afresh. */
bool bodies_support(bodies *self, body_contacts *contacts) {
    keep_prepared(self, contacts, 3);
    for (size_t i = 0; i < contacts->count; i++)
        contacts->items[i].least = -brine_max(contacts->items[i].gap, 0) / self->solver.step;
    for (body *one = self->all; one < self->all + self->count; one++) {
        double change[6] = {0};
        brine_add_product6(change, one->state.ease, one->state.support, -self->kick);
        brine_add6(one->seen->velocity, change, 1);
        brine_add6(one->state.jolt, change, 1);
        memset(one->state.support, 0, sizeof one->state.support);
    }
    if (!solve(self, contacts, self->solver.step))
        return false;
    for (size_t i = 0; i < contacts->count; i++) {
        const body_contact *contact = &contacts->items[i];
        double impulse[3], lever[6];
        for (int c = 0; c < 3; c++)
            impulse[c] = contact->push * contact->normal[c] + contact->rub[c];
        for (int k = 0; k < 2 && contact->bodies[k]; k++) {
            lever_of(contact, k, impulse, contact->brake, lever);
            brine_add6(contact->bodies[k]->state.support, lever, (k ? -1 : 1) / self->kick);
        }
    }
    for (body *one = self->all; one < self->all + self->count; one++)
        settle(self, one);
    return true;
}
