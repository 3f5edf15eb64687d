/* Finding contacts: each body's balls against the distance of the world's solids, and of the bodies
 * near it. A contact is found before it closes, with its gap (Catto, Continuous Collision, 2013),
 * so nothing passes through a thin wall. */
#include "nodes/bodies/bodies.h"

#include "engine/spatial/kd_tree.h"

#define SKIN 0.02 /* of a voxel, or of a smaller body's radius */

enum {
    BATCH = 16,     /* bodies in a task */
    MOST_KEPT = 10, /* contacts from one body's balls to one other solid */
    MOST_DEPTH = 64
};

typedef struct search {
    bodies *self;
    double seconds;
    brine_kd_tree tree;
    body_contacts *found; /* by task */
} search;

/* One body's balls, against another body or the world. */
typedef struct meeting {
    const search *job;
    brine_probe probe;
    body *one, *other;
    double skin, margin; /* the last is the widest gap that may close */
    BRINE_ARRAY(struct candidate) candidates;
} meeting;

typedef struct candidate {
    double at[3], normal[3], gap;
    double radius; /* of its ball */
    double worth;  /* in choosing: less for one that will still be open */
    double apart;  /* from those that are chosen */
} candidate;

double body_skin(const bodies *self, const body *one) {
    return SKIN * brine_min(self->options->voxel, one->radius);
}

static const brine_solid world = {BODIES_SOLID, BODIES_SOLID_VELOCITY};

/* ---- Sampling the other solid ---- */

static void add_sample(const meeting *pair, brine_samples *samples, const double place[3]) {
    double local[3];
    if (pair->other)
        body_local_of(pair->other, place, local);
    for (int c = 0; c < 3; c++)
        samples->at[c][samples->count] = pair->other ? local[c] : place[c];
    samples->width[samples->count++] = 0;
}

static bool measure(const meeting *pair, const brine_samples *samples, brine_contact *contact) {
    const body *other = pair->other;
    if (!brine_probe_contact(&pair->probe, other ? other->group->inputs + BODY_SHAPE : BODIES_SOLID,
                             samples, contact))
        return false;
    for (size_t i = 0; other && i < samples->count; i++) {
        const double local[] = {contact->normal[0][i], contact->normal[1][i],
                                contact->normal[2][i]};
        contact->distance[i] *= (float)other->scale;
        for (int c = 0; c < 3; c++)
            contact->normal[c][i] = (float)brine_dot(other->axes.rows[c], local);
    }
    return true;
}

static bool is_near_box(const meeting *pair, const brine_samples *samples, double radius) {
    size_t last = samples->count - 1;
    const double local[] = {samples->at[0][last], samples->at[1][last], samples->at[2][last]};
    return !pair->other || sqrt(brine_squares_to_box(&pair->other->group->shape.box, local).low) *
                                   pair->other->scale <
                               radius + pair->margin;
}

static void centre_of(const body *one, const body_ball *ball, double place[3]) {
    body_arm_of(one, ball->centre, place);
    for (int c = 0; c < 3; c++)
        place[c] += one->state.pose.position[c];
}

/* A ball whose own surface faces the same way is only beside the solid, as where two boxes' edges
 * line up. */
static bool try_balls(meeting *pair, size_t first, size_t end) {
    const body *one = pair->one;
    const body_ball *balls = one->group->shape.balls.items;
    uint16_t sampled[BRINE_CELLS] = {0};
    brine_samples samples;
    brine_contact contact;
    samples.count = 0;
    for (const body_ball *ball = balls + first; ball < balls + end; ball++) {
        double place[3];
        centre_of(one, ball, place);
        sampled[samples.count] = (uint16_t)(ball - balls);
        add_sample(pair, &samples, place);
        samples.count -= !is_near_box(pair, &samples, one->scale * ball->radius);
    }
    size_t count = samples.count;
    if (count && !measure(pair, &samples, &contact))
        return false;
    for (size_t i = 0; i < count; i++) {
        const body_ball *ball = &balls[sampled[i]];
        candidate found = {
            .normal = {contact.normal[0][i], contact.normal[1][i], contact.normal[2][i]},
            .radius = one->scale * ball->radius};
        double own[3];
        found.gap = contact.distance[i] - found.radius;
        brine_affine_point(&one->axes, ball->normal, own);
        if (found.gap > pair->margin || brine_length(found.normal) == 0 ||
            brine_dot(own, found.normal) > 0.1)
            continue;
        centre_of(one, ball, found.at);
        for (int c = 0; c < 3; c++)
            found.at[c] -= found.radius * found.normal[c];
        if (!BRINE_PUSH(pair->candidates, found))
            return brine_fail_memory(pair->probe.error);
    }
    return true;
}

/* ---- Keeping a few ---- */

static void relative_velocity(const meeting *pair, const double at[3], double velocity[3]) {
    const body *both[] = {pair->one, pair->other};
    memset(velocity, 0, 3 * sizeof *velocity);
    for (int k = 0; k < 2 && both[k]; k++) {
        double arm[3], own[3];
        for (int c = 0; c < 3; c++)
            arm[c] = at[c] - both[k]->state.pose.position[c];
        brine_point_velocity(both[k]->seen->velocity, arm, own);
        for (int c = 0; c < 3; c++)
            velocity[c] += k ? -own[c] : own[c];
    }
}

/* Moves the chosen ones to the front: the one that will be deepest, and then always the one that is
 * furthest from those, in place and in normal. */
static size_t choose(const meeting *pair) {
    candidate *all = pair->candidates.items;
    size_t count = pair->candidates.count, kept = 0;
    for (candidate *each = all; each < all + count; each++) {
        double velocity[3];
        relative_velocity(pair, each->at, velocity);
        double soon =
            each->gap + brine_min(brine_dot(velocity, each->normal), 0) * pair->job->seconds;
        each->worth = -4 * brine_max(soon, 0);
        each->apart = -soon;
    }
    for (; kept < count && kept < MOST_KEPT; kept++) {
        candidate *best = NULL;
        for (candidate *each = all + kept; each < all + count; each++)
            if ((!kept || each->apart > pair->skin) &&
                (!best || each->apart + each->worth > best->apart + best->worth))
                best = each;
        if (!best)
            break;
        candidate chosen = *best;
        *best = all[kept];
        all[kept] = chosen;
        for (candidate *each = all + kept + 1; each < all + count; each++) {
            double apart = brine_distance(each->at, chosen.at) +
                           pair->one->radius * brine_distance(each->normal, chosen.normal);
            each->apart = kept ? brine_min(each->apart, apart) : apart;
        }
    }
    return kept;
}

static body_contact contact_of(const meeting *pair, const candidate *found) {
    const body_parameters *own = pair->one->group->options,
                          *other = pair->other ? pair->other->group->options : own;
    body_contact contact = {{pair->one, pair->other},
                            .gap = found->gap - pair->skin,
                            .friction = sqrt(own->friction * other->friction),
                            .bounce = brine_max(own->bounce, other->bounce)};
    memcpy(contact.normal, found->normal, sizeof contact.normal);
    for (int k = 0; k < 2 && contact.bodies[k]; k++)
        for (int c = 0; c < 3; c++)
            contact.arms[k][c] = found->at[c] - contact.bodies[k]->state.pose.position[c];
    return contact;
}

/* A field may be a true distance only near its surface, so each gap is measured again from the
 * ball's nearest point; unless that has passed through a thin wall. */
static bool add_contacts(const meeting *pair, body_contacts *contacts) {
    brine_samples samples;
    brine_contact again;
    brine_triples drive;
    const candidate *chosen = pair->candidates.items;
    size_t count = chosen ? choose(pair) : 0;
    bool is_driven =
        !pair->other && brine_solver_node(pair->probe.solver, BODIES_SOLID)->traits.animated;
    samples.count = 0;
    for (size_t i = 0; i < count; i++)
        add_sample(pair, &samples, chosen[i].at);
    if (count && (!measure(pair, &samples, &again) ||
                  (is_driven && !brine_probe_motion(&pair->probe, world, &samples, drive))))
        return false;
    for (size_t i = 0; i < count; i++) {
        candidate found = chosen[i];
        const double normal[] = {again.normal[0][i], again.normal[1][i], again.normal[2][i]};
        if (brine_dot(normal, found.normal) > (found.gap < again.distance[i] ? -0.1 : 0.9) &&
            found.gap + found.radius > 0)
            found.gap = again.distance[i];
        body_contact contact = contact_of(pair, &found);
        for (int c = 0; is_driven && c < 3; c++)
            contact.drive[c] = drive[c][i];
        if (!BRINE_PUSH(*contacts, contact))
            return brine_fail_memory(pair->probe.error);
    }
    return true;
}

static bool meet(meeting *pair, body *one, body *other, body_contacts *contacts) {
    pair->one = one;
    pair->other = other;
    pair->candidates.count = 0;
    for (size_t first = 0; first < one->ball_count; first += BRINE_CELLS)
        if (!try_balls(pair, first,
                       first + BRINE_CELLS < one->ball_count ? first + BRINE_CELLS
                                                             : one->ball_count))
            return false;
    return add_contacts(pair, contacts);
}

/* ---- Pairs ---- */

static bool meet_world(meeting *pair, body *one, body_contacts *contacts) {
    const bodies *self = pair->job->self;
    brine_samples centre;
    brine_triples drive;
    float distance = 0;
    double speed = body_top_speed(one);
    if (!brine_solver_has(&self->solver, BODIES_SOLID))
        return true;
    pair->other = NULL;
    centre.count = 0;
    add_sample(pair, &centre, one->state.pose.position);
    if (brine_solver_node(&self->solver, BODIES_SOLID)->traits.animated) {
        if (!brine_probe_motion(&pair->probe, world, &centre, drive))
            return false;
        speed += brine_length((double[]){*drive[0], *drive[1], *drive[2]});
    }
    pair->skin = body_skin(self, one);
    pair->margin = 4 * pair->skin + 1.5 * speed * pair->job->seconds;
    return brine_probe_floats(&pair->probe, BODIES_SOLID, &centre, &distance) &&
           (distance > 1.25 * (one->radius + pair->margin) || meet(pair, one, NULL, contacts));
}

/* Another contact may stop either, so a part of the speed that they share counts too. */
static bool meet_body(meeting *pair, body *one, body *other, body_contacts *contacts) {
    const bodies *self = pair->job->self;
    const double *own = one->seen->velocity, *theirs = other->seen->velocity;
    double speed = brine_distance(own, theirs) + one->radius * brine_length(own + 3) +
                   other->radius * brine_length(theirs + 3) +
                   0.25 * brine_min(brine_length(own), brine_length(theirs));
    pair->skin = brine_min(body_skin(self, one), body_skin(self, other));
    pair->margin = 4 * pair->skin + speed * pair->job->seconds;
    return brine_distance(one->seen->centre, other->seen->centre) >
               one->radius + other->radius + pair->margin ||
           (meet(pair, one, other, contacts) && meet(pair, other, one, contacts));
}

static double reach_of(const search *job, const body *one) {
    return one->radius + 4 * body_skin(job->self, one) + 1.25 * body_top_speed(one) * job->seconds;
}

/* Each pair is found by the body that reaches further. */
static bool meet_neighbours(meeting *pair, body *one, body_contacts *contacts) {
    const search *job = pair->job;
    const brine_kd_tree *tree = &job->tree;
    double reach = reach_of(job, one);
    size_t stack[MOST_DEPTH] = {1};
    for (size_t count = 1; count;) {
        size_t index = stack[--count];
        const brine_kd_box *box = &tree->boxes[index];
        if (brine_squares_to_box(&box->bounds, one->seen->centre).low > 4 * reach * reach)
            continue;
        if (index < tree->leaves) {
            stack[count++] = 2 * index + 1;
            stack[count++] = 2 * index;
            continue;
        }
        for (size_t i = box->first; i < box->end; i++) {
            body *other = &job->self->all[tree->order[i]];
            double theirs = reach_of(job, other);
            if ((theirs < reach || (theirs == reach && other < one)) &&
                !meet_body(pair, one, other, contacts))
                return false;
        }
    }
    return true;
}

static bool search_batch(void *user, size_t task, int worker, brine_error *error) {
    const search *job = user;
    meeting pair = {job, {&job->self->solver, 0, worker, error}};
    body_contacts *contacts = &job->found[task];
    bool ok = true;
    for (size_t i = task * BATCH; ok && i < (task + 1) * BATCH && i < job->self->count; i++) {
        body *one = &job->self->all[i];
        body_contact line;
        ok = meet_world(&pair, one, contacts) && meet_neighbours(&pair, one, contacts) &&
             (!body_mooring(one, &line) || BRINE_PUSH(*contacts, line) || brine_fail_memory(error));
    }
    free(pair.candidates.items);
    return ok;
}

bool bodies_find_contacts(bodies *self, double seconds, body_contacts *contacts,
                          brine_error *error) {
    size_t tasks = (self->count + BATCH - 1) / BATCH;
    search job = {self, seconds, .found = calloc(tasks + 1, sizeof *job.found)};
    brine_geometry *centres = brine_geometry_create(self->count);
    bool ok = (job.found && centres) || brine_fail_memory(error);
    for (size_t i = 0; ok && i < 3 * self->count; i++)
        centres->position[i % 3][i / 3] = self->seen[i / 3].centre[i % 3];
    ok = ok && brine_kd_tree_build(&job.tree, self->solver.setup.context, centres, error) &&
         brine_try_all(self->solver.setup.context, tasks, search_batch, &job, error);
    contacts->count = 0;
    for (size_t task = 0; job.found && task < tasks; task++) {
        for (size_t i = 0; ok && i < job.found[task].count; i++)
            ok = BRINE_PUSH(*contacts, job.found[task].items[i]) || brine_fail_memory(error);
        free(job.found[task].items);
    }
    free(job.found);
    brine_kd_tree_release(&job.tree);
    brine_geometry_destroy(centres);
    return ok;
}
