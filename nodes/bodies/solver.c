/* The rigid bodies as a solver. Between frames, each is a particle of the rank that it is in, which
 * carries its whole state; so checkpoints and the balancing of ranks need know nothing of bodies.
 */
#include "nodes/bodies/bodies.h"

#include "engine/graph/builder.h"

#include <stdio.h>

#define LEAST_SOLID 1.5 /* voxels across, below which a body is only carried */
#define ADDED_SHARE 0.8 /* of a body's volume over its area: the depth of water that it moves */
#define SHEET_THICKNESS 0.01 /* of the longest side, if it is not given */
#define ARM_MARGIN 3         /* voxels */

enum {
    FEW_BALLS = 26,
    MOST_STRIDES = 16, /* in a drift */
    STATE_COLUMNS = sizeof(body_state) / sizeof(float),
    LISTED_BODIES = 8 /* that have statistics of their own */
};

enum {
    KINETIC_ENERGY,
    POTENTIAL_ENERGY,
    MOMENTUM,
    CONTACTS = MOMENTUM + 3,
    LISTED /* then nine for each */
};

#define EACH_BODY(one, self)                                                                       \
    for (body * (one) = (self)->all; (one) < (self)->all + (self)->count; (one)++)

/* ---- Setting up ---- */

static const brine_geometry *points_of(const bodies *self, const body_group *group) {
    return body_has(group, BODY_POINTS)
               ? brine_solver_geometry(&self->solver, group->inputs + BODY_POINTS)
               : NULL;
}

static double scale_of(const brine_geometry *points, size_t point) {
    return points ? brine_attribute_get(brine_geometry_find(points, BODY_SCALE_ATTRIBUTE), 0, point)
                  : 1;
}

static bool open_group(bodies *self, body_group *group, brine_error *error) {
    brine_solver *solver = &self->solver;
    brine_box *box = &group->shape.box;
    double middle[3];
    if (!brine_solver_open(solver, group->inputs + BODY_SHAPE, NULL, NULL, error) ||
        !brine_solver_bounds(solver, group->inputs + BODY_SHAPE, box, error) ||
        (body_has(group, BODY_POINTS) &&
         !brine_solver_open(solver, group->inputs + BODY_POINTS, NULL, NULL, error)))
        return false;
    if (brine_box_is_empty(box) || !(brine_box_center(box, middle) < BRINE_WORLD_LIMIT / 4))
        return brine_fail(error, "'shape' must have an inside, and an end");
    const brine_geometry *points = points_of(self, group);
    group->first = self->count;
    self->count += group->count = points ? points->point_count : 1;
    for (size_t i = 0; i < group->count; i++)
        if (!(scale_of(points, i) > 0))
            return brine_fail(error, "'scale' is %g at a point, and must be above 0",
                              scale_of(points, i));
    return self->count <= BODIES_MOST ||
           brine_fail(error, "a liquid can have %d bodies, not %zu", BODIES_MOST, self->count);
}

static bool survey_group(void *user, size_t index, int worker, brine_error *error) {
    const bodies *self = user;
    const double *gravity = self->options->gravity;
    body_group *group = &self->groups[index];
    body_survey survey = {{&self->solver, 0, worker, error},
                          group->inputs + BODY_SHAPE,
                          .voxel = INFINITY,
                          .up = 2,
                          .shape = &group->shape};
    for (size_t i = 0; i < group->count; i++)
        survey.voxel =
            brine_min(survey.voxel, self->options->voxel / scale_of(points_of(self, group), i));
    for (int c = 0; c < 3; c++) {
        survey.longest =
            brine_max(survey.longest, group->shape.box.high[c] - group->shape.box.low[c]);
        if (fabs(gravity[c]) > 0.7 * brine_length(gravity))
            survey.up = gravity[c] < 0 ? c + 1 : -c - 1;
    }
    survey.thickness = isnan(group->options->thickness) ? SHEET_THICKNESS * survey.longest
                                                        : group->options->thickness;
    if (!body_survey_shape(&survey))
        return brine_error_at(error, &group->node->origin);
    for (int c = 0; c < 3; c++)
        group->rest[c] = group->shape.centre[c] + group->options->ballast[c];
    for (size_t i = 0; i < group->shape.balls.count; i++) {
        const body_ball *ball = &group->shape.balls.items[i];
        group->radius = brine_max(
            group->radius, 1.02 * (brine_distance(ball->centre, group->rest) + ball->radius));
    }
    return true;
}

/* The liquid cannot feel a speck or a twig, but it can a sheet. */
static bool is_solid(const bodies *self, const body *one) {
    const brine_box *box = &one->group->shape.box;
    int wide = 0;
    for (int c = 0; c < 3; c++)
        wide += one->scale * (box->high[c] - box->low[c]) > LEAST_SOLID * self->options->voxel;
    return wide >= 2;
}

static void place_body(const bodies *self, body *one, size_t point) {
    const body_group *group = one->group;
    const brine_geometry *points = points_of(self, group);
    const brine_attribute *velocity =
        points ? brine_geometry_find_sized(points, "velocity", 3) : NULL;
    double degrees[3] = {0};
    body_pose pose;
    if (points)
        brine_attribute_vector(brine_geometry_find(points, BODY_ROTATE_ATTRIBUTE), point, degrees);
    brine_affine turn = brine_affine_turning(degrees, "xyz");
    body_quaternion_of(&turn, pose.turn);
    for (int c = 0; c < 3; c++) {
        pose.position[c] = one->scale * brine_dot(turn.rows[c], group->rest) +
                           (points ? points->position[c][point] : 0);
        one->launch[c] =
            group->options->velocity[c] + (velocity ? brine_attribute_get(velocity, c, point) : 0);
        one->launch[3 + c] = group->options->spin[c] * BRINE_PI / 180;
    }
    body_set_pose(one, &pose);
    one->target = pose;
}

static bool make_bodies(bodies *self, body_group *group, brine_error *error) {
    const body_parameters *options = group->options;
    for (size_t i = 0; i < group->count; i++) {
        body *one = &self->all[group->first + i];
        double scale = scale_of(points_of(self, group), i);
        *one = (body){.seen = &self->seen[group->first + i],
                      .group = group,
                      .scale = scale,
                      .mass = pow(scale, 3) * (isnan(options->mass)
                                                   ? options->density * group->shape.volume
                                                   : options->mass),
                      .radius = scale * group->radius};
        one->seen->radius = is_solid(self, one) ? one->radius : 0;
        one->seen->volume = pow(scale, 3) * group->shape.bulk;
        one->ball_count = body_is_solid(one)
                              ? group->shape.balls.count
                              : (size_t)brine_min(FEW_BALLS, (double)group->shape.balls.count);
        place_body(self, one, i);
        group->start = one->state.pose;
    }
    return body_path_at(self, group, self->solver.time, &group->start, error);
}

static bool is_listed(const bodies *self, const body_group *group) {
    return !body_has(group, BODY_POINTS) && group - self->groups < LISTED_BODIES;
}

static bool name_statistics(bodies *self, brine_error *error) {
    struct {
        const char *names[LISTED + 9 * LISTED_BODIES + 1];
        char texts[9 * LISTED_BODIES][32];
    } *all = brine_setup_allocate(&self->solver.setup, sizeof *all, error);
    if (!all)
        return false;
    memcpy(all->names, bodies_solver.statistics, LISTED * sizeof *all->names);
    for (size_t group = 0, next = 0; group < self->group_count; group++) {
        for (int k = 0; is_listed(self, &self->groups[group]) && k < 9; k++, next++) {
            snprintf(all->texts[next], sizeof *all->texts, "body%d_%s_%c", (int)group + 1,
                     (const char *[]){"translate", "rotate", "pivot"}[k / 3], 'x' + k % 3);
            all->names[LISTED + next] = all->texts[next];
        }
    }
    self->solver.statistic_names = all->names;
    return true;
}

static bool configure(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    const brine_clock *clock = solver->leader->parameters;
    size_t count = (solver->setup.node->input_count - BODIES_GROUPS) / BODY_STRIDE;
    self->options = solver->parameters;
    solver->state.voxel = self->options->voxel;
    solver->time = brine_setup_frame_time(&solver->setup, clock->start - clock->preroll);
    if (!(self->groups = calloc(count, sizeof *self->groups)))
        return brine_fail_memory(error);
    for (self->group_count = 0; self->group_count < count; self->group_count++) {
        size_t inputs = BODIES_GROUPS + self->group_count * BODY_STRIDE;
        const brine_node *node = brine_solver_node(solver, inputs + BODY_NODE);
        self->groups[self->group_count] = (body_group){node, node->parameters, inputs};
        if (!open_group(self, &self->groups[self->group_count], error))
            return brine_error_at(error, &node->origin);
    }
    self->all = calloc(self->count + 1, sizeof *self->all);
    self->seen = calloc(self->count + 1, sizeof *self->seen);
    bool ok = ((self->all && self->seen) || brine_fail_memory(error)) &&
              brine_try_all(solver->setup.context, count, survey_group, self, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = make_bodies(self, &self->groups[i], error);
    return ok && name_statistics(self, error);
}

static void release(brine_solver *solver) {
    bodies *self = (bodies *)solver;
    for (size_t i = 0; i < self->group_count; i++)
        body_shape_release(&self->groups[i].shape);
    free(self->groups);
    free(self->all);
    free(self->seen);
}

/* ---- The first frame ---- */

/* A body that is held starts on its path, or along its course, and at that speed. */
static bool start_held(bodies *self, body *one, brine_error *error) {
    const double instant = 1e-3 / self->solver.setup.fps,
                 *course = one->orders[BODY_COURSE - BODY_FORCE];
    body_pose pose = one->state.pose, ahead;
    if (body_has(one->group, BODY_PATH)) {
        if (!body_path_at(self, one->group, self->solver.time + instant, &ahead, error))
            return false;
        body_velocity_between(&pose, &ahead, instant, one->travel);
    } else if (body_has(one->group, BODY_COURSE) && body_grip(self, one) > 0) {
        one->travel[0] = course[0];
        one->travel[2] = course[2];
        pose = body_advance(&pose, (double[]){0, 0, 0, 0, atan2(-course[2], course[0]), 0}, 1);
        body_set_pose(one, &pose);
    }
    if (body_grip(self, one) < 1 || body_is_leaving(self, one))
        brine_add6(one->travel, one->launch, 1);
    return true;
}

static bool start(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    self->began = solver->time;
    EACH_BODY (one, self) {
        if (body_has(one->group, BODY_PATH))
            body_set_pose(one, &one->group->start);
        one->started = one->state.pose;
    }
    if (!bodies_take_orders(self, error))
        return false;
    EACH_BODY (one, self) {
        if (!start_held(self, one, error))
            return false;
        memcpy(one->seen->velocity, one->travel, sizeof one->travel);
        body_drift(one, 0);
        memcpy(one->travel, one->seen->velocity, sizeof one->travel);
        one->started = one->state.pose;
        body_inertia_of(one, one->state.ease);
        body_invert(one, one->state.ease);
    }
    return true;
}

/* ---- Between frames ---- */

static bool load(bodies *self, brine_error *error) {
    const brine_state *state = &self->solver.state;
    body_state *states = calloc(self->count + 1, sizeof *states);
    if (!states)
        return brine_fail_memory(error);
    for (size_t tile = state->tiles.first; tile < state->tiles.end; tile++) {
        const brine_bucket *bucket = &state->particles.buckets[tile];
        for (size_t i = 0; i < bucket->count; i++)
            for (size_t k = 0; k < STATE_COLUMNS && brine_particle_id(bucket, i) < self->count; k++)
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

static brine_coordinate tile_of(const bodies *self, const double at[3]) {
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
    size_t tile = brine_tiles_find(&state->tiles, tile_of(self, one->seen->centre));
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
    for (size_t k = 0; k < STATE_COLUMNS; k++)
        memcpy(brine_column(bucket, self->state_column + k) + bucket->count - 1,
               (const char *)&one->state + k * sizeof(float), sizeof(float));
    return true;
}

/* A listed body's statistics are the parameters of a transform. */
static void set_statistics(bodies *self) {
    double *sums = self->solver.statistics, *next = sums + LISTED;
    EACH_BODY (one, self) {
        double velocity[6], inertia[6][6], momentum[6] = {0};
        present_velocity(self, one, velocity);
        body_inertia_of(one, inertia);
        brine_add_product6(momentum, inertia, velocity, 1);
        sums[KINETIC_ENERGY] += brine_dot6(momentum, velocity) / 2;
        sums[POTENTIAL_ENERGY] -= one->mass * brine_dot(self->options->gravity, one->seen->centre);
        for (int c = 0; c < 3; c++)
            sums[MOMENTUM + c] += momentum[c];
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

static bool store(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    brine_state *state = &solver->state;
    brine_places wanted = {0};
    bool ok = BRINE_RESERVE(wanted, self->count + 1) || brine_fail_memory(error);
    for (size_t tile = 0; tile < state->tiles.count; tile++)
        state->particles.buckets[tile].count = 0;
    for (size_t i = 0; ok && i < self->count; i++)
        wanted.items[wanted.count++] = tile_of(self, self->seen[i].centre);
    ok = ok && brine_state_retile(state, &wanted, error);
    EACH_BODY (one, self)
        ok = ok && (add_particle(self, one) || brine_fail_memory(error));
    set_statistics(self);
    return ok;
}

/* ---- A substep ---- */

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

static bool drift(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    bool ok = solver->substep > 1 || load(self, error);
    self->began = solver->time - solver->step;
    EACH_BODY (one, self) {
        one->started = one->state.pose;
        memcpy(one->travel, one->seen->velocity, sizeof one->travel);
    }
    ok = ok && bodies_take_orders(self, error);
    EACH_BODY (one, self)
        ok = ok && aim(self, one, error);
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
static bool kick(brine_solver *solver, double seconds, brine_error *error) {
    bodies *self = (bodies *)solver;
    self->kick = seconds;
    EACH_BODY (one, self)
        one->state.was_touched =
            one->seen->wetted[0][0] + one->seen->wetted[1][1] + one->seen->wetted[2][2] > 0;
    return solver->substep == 0 || kick_some(self, true, error);
}

static bool find_wet(brine_solver *solver, brine_error *error) {
    return bodies_float((bodies *)solver, true, error) &&
           bodies_float((bodies *)solver, false, error);
}

/* Small bodies take their kick from the flow that the pressure has left. */
static bool rest(brine_solver *solver, brine_error *error) {
    bodies *self = (bodies *)solver;
    body_contacts contacts = {0};
    bool ok = kick_some(self, false, error) && open_world(self, solver->time, error) &&
              bodies_find_contacts(self, 0, &contacts, error) &&
              (bodies_rest(self, &contacts) || brine_fail_memory(error));
    solver->statistics[CONTACTS] = (double)contacts.count;
    free(contacts.items);
    EACH_BODY (one, self)
        brine_add6(one->gain, one->seen->velocity, 1);
    return ok;
}

/* ---- What the liquid asks ---- */

static const brine_node *make_solid(brine_builder *builder, const brine_node *simulation) {
    const bodies_parameters *options = brine_simulation_of(simulation)->parameters;
    size_t count = brine_unbundle(simulation->inputs, simulation->input_count, NULL), groups = 0;
    const brine_node **inputs = calloc(count, sizeof(const brine_node *));
    brine_value *solids = calloc(count, sizeof *solids);
    if (inputs && solids)
        brine_unbundle(simulation->inputs, simulation->input_count, inputs);
    else
        brine_fail_memory(brine_builder_error(builder));
    for (size_t first = BODIES_GROUPS; inputs && solids && first < count; first += BODY_STRIDE) {
        brine_node felt = *inputs[first + BODY_NODE];
        felt.output = BODY_SOLIDS;
        solids[groups++].node =
            BRINE_MAKE(builder, "rigid_copies", {.node = inputs[first + BODY_SHAPE]},
                       {.node = brine_make_like(builder, &felt)},
                       BRINE_NAMED_NUMBER("margin", ARM_MARGIN * options->voxel));
    }
    const brine_node *solid =
        groups == 1 ? solids->node : brine_make(builder, "union", solids, groups);
    free(inputs);
    free(solids);
    return solid;
}

static brine_body *list_bodies(const brine_solver *solver, size_t *count) {
    *count = ((const bodies *)solver)->count;
    return ((const bodies *)solver)->seen;
}

static void shelter_hull(const body *one, const brine_state *liquid, size_t tile,
                         bool is_dry[BRINE_CELLS]) {
    double at[3], local[3];
    brine_box box = brine_tile_box(liquid, tile);
    if (brine_box_center(&box, at) + one->radius < brine_distance(at, one->seen->centre))
        return;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        for (int c = 0; c < 3; c++)
            at[c] = brine_state_coordinate(liquid, tile, c, (double)brine_cell_place(i, c) + 0.5);
        body_local_of(one, at, local);
        is_dry[i] |= body_holds_dry(&one->group->shape.hold, local);
    }
}

static void shelter(const brine_solver *solver, size_t tile, bool is_dry[BRINE_CELLS]) {
    const bodies *self = (const bodies *)solver;
    for (const body_group *group = self->groups; group < self->groups + self->group_count; group++)
        for (size_t i = group->first; group->shape.hold.marks && i < group->first + group->count;
             i++)
            if (body_is_solid(&self->all[i]) && self->all[i].state.flooded < 0.5)
                shelter_hull(&self->all[i], &solver->leader->state, tile, is_dry);
}

/* Water seeps between a wet body and what it rests on, where the liquid may have no tiles of its
 * own. */
static bool want_tiles(const brine_solver *solver, brine_places *wanted) {
    const bodies *self = (const bodies *)solver;
    for (const body *one = self->all; one < self->all + self->count; one++) {
        bool seeps = body_is_solid(one) && brine_length(one->state.support) > 0 &&
                     one->state.was_touched > 0;
        for (size_t i = 0; seeps && i < one->ball_count; i++) {
            const body_ball *ball = &one->group->shape.balls.items[i];
            double foot[3], at[3];
            for (int c = 0; c < 3; c++)
                foot[c] = ball->centre[c] + (ball->radius + (i % 2 ? 1.5 : -1.5) *
                                                                self->options->voxel / one->scale) *
                                                ball->normal[c];
            body_arm_of(one, foot, at);
            for (int c = 0; c < 3; c++)
                at[c] += one->seen->centre[c];
            if (!BRINE_PUSH(*wanted, tile_of(self, at)))
                return false;
        }
    }
    return true;
}

/* ---- The descriptor ---- */

static const brine_quantity state[] = {
    {BRINE_ATTRIBUTE("turn", BODY_TURN, 3)},
    {BRINE_ATTRIBUTE("turn_w", BODY_TURN_W, 1)},
    {BRINE_ATTRIBUTE("spin", BODY_SPIN, 3)},
    {BRINE_ATTRIBUTE("rest", BODY_REST, 3)},
    {BRINE_ATTRIBUTE("low", BODY_LOW, 3)},
    {BRINE_ATTRIBUTE("high", BODY_HIGH, 3)},
    {BRINE_ATTRIBUTE("radius", BODY_RADIUS, 1)},
    {BRINE_ATTRIBUTE("group", BODY_GROUP, 1)},
    {BRINE_COLUMNS("state", BRINE_NEXT_COLUMN, STATE_COLUMNS),
     .member = offsetof(bodies, state_column)},
    {0},
};

/* The kick comes between the drift and the rest, in the liquid's pressure solve. */
static const brine_phase phases[] = {
    {"start", start, .when = BRINE_STARTING | BRINE_EARLY},
    {"wet", find_wet, .when = BRINE_STARTING},
    {"drift", drift, .reads = "particles", .when = BRINE_STEPPING | BRINE_EARLY, .timer = "bodies"},
    {"rest", rest, .timer = "bodies"},
    {"store", store, .writes = "particles", .when = BRINE_FINISHING},
    {0},
};

const brine_solver_type bodies_solver = {
    BRINE_SOLVER(bodies),
    .name = "rigid_bodies",
    .version = 1,
    .flags = BRINE_DISTRIBUTED | BRINE_REPLICATED,
    .gradient_inputs = ~UINT64_C(0) << BODIES_GROUPS | 1 << BODIES_SOLID,
    .configure = configure,
    .state = state,
    .phases = phases,
    .statistics =
        (const char *const[]){"body_kinetic_energy", "body_potential_energy", "body_momentum_x",
                              "body_momentum_y", "body_momentum_z", "contacts", NULL},
    .release = release,
    .coupling = {.want_tiles = want_tiles,
                 .rigid = &(const brine_rigid_coupling){make_solid, list_bodies, kick, shelter}},
};
