/* From rigid_body nodes to the solver's bodies, as they are on the first frame. */
#include "nodes/bodies/bodies.h"

#include "engine/graph/nodes.h"

#define LEAST_SOLID 1.5      /* voxels across, below which a body is only carried */
#define LEAST_DRAFT 0.75     /* voxels. A shallower bottom may have no wet cell under it */
#define SHEET_THICKNESS 0.01 /* of the longest side, if it is not given */

enum {
    FEW_BALLS = 26 /* of a body that is only carried */
};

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
static bool is_large(const bodies *self, const body *one) {
    const brine_box *box = &one->group->shape.box;
    int wide = 0;
    for (int c = 0; c < 3; c++)
        wide += one->scale * (box->high[c] - box->low[c]) > LEAST_SOLID * self->options->voxel;
    return wide >= 2;
}

/* A hull's floor is padded, and so is never shallow on the grid. */
static void measure_body(const bodies *self, body *one) {
    const body_shape *shape = &one->group->shape;
    double lightness = one->mass / (self->options->density * shape->displaced * pow(one->scale, 3));
    one->thinnest = INFINITY;
    for (int c = 0; c < 3; c++)
        one->thinnest =
            brine_min(one->thinnest, one->scale * brine_max(shape->box.high[c] - shape->box.low[c],
                                                            shape->volume / shape->area));
    one->is_large = is_large(self, one);
    one->may_skim = lightness < 1 &&
                    lightness * one->thinnest < LEAST_DRAFT * self->options->voxel &&
                    !shape->is_open && !body_is_hinged(one);
    one->seen->radius = one->is_large ? one->radius : 0;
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
        measure_body(self, one);
        one->seen->volume = pow(scale, 3) * group->shape.bulk;
        one->ball_count = one->is_large
                              ? group->shape.balls.count
                              : (size_t)brine_min(FEW_BALLS, (double)group->shape.balls.count);
        place_body(self, one, i);
        group->start = one->state.pose;
    }
    return body_path_at(self, group, self->solver.time, &group->start, error);
}

bool bodies_configure(brine_solver *solver, brine_error *error) {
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
    return ok && bodies_name_statistics(self, error);
}

void bodies_release(brine_solver *solver) {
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

bool bodies_start(brine_solver *solver, brine_error *error) {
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
    return bodies_find_skimming(self, error);
}
