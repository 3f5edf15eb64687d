/* What an artist tells a body: forces, a path or a course that holds it, and a mooring line. */
#include "nodes/bodies/bodies.h"

#define HALF_HELD (2 * BRINE_PI) /* rad/s: the spring's natural frequency at a `hold` of 0.5 */
#define RIGID 1e9                /* the most that a spring multiplies an inertia by */

static const double *order_of(const body *one, size_t input) {
    return one->orders[input - BODY_FORCE];
}

/* ---- Fields at the bodies' centres ---- */

static bool sample_order(bodies *self, const body_group *group, size_t input,
                         double (*orders)[BODY_ORDERS][3], brine_error *error) {
    const brine_node *field = group->node->inputs[input];
    brine_samples samples = {0};
    brine_triples values;
    if (!field->uniform &&
        !brine_solver_open(&self->solver, group->inputs + input, NULL, NULL, error))
        return false;
    for (size_t first = group->first, end = first + group->count; first < end;
         first += samples.count) {
        samples.count = end - first < BRINE_CELLS ? end - first : BRINE_CELLS;
        for (size_t i = 0; i < 3 * samples.count; i++)
            samples.at[i % 3][i / 3] = self->seen[first + i / 3].centre[i % 3];
        if (!field->uniform && !brine_probe_vectors(&(brine_probe){&self->solver, .error = error},
                                                    group->inputs + input, &samples, values))
            return false;
        for (size_t i = 0; i < samples.count; i++)
            for (int c = 0; c < 3 && bodies_own(self, self->seen[first + i].centre); c++)
                orders[first + i][input - BODY_FORCE][c] =
                    field->uniform ? field->value[c] : values[c][i];
    }
    return true;
}

/* A field may read the live liquid, so each body's orders come from the rank that it is in. */
bool bodies_take_orders(bodies *self, brine_error *error) {
    double(*orders)[BODY_ORDERS][3] = calloc(self->count + 1, sizeof *orders);
    bool ok = orders || brine_fail_memory(error);
    for (const body_group *group = self->groups; group < self->groups + self->group_count; group++)
        for (size_t input = BODY_FORCE; ok && input < BODY_INPUTS; input++)
            ok = sample_order(self, group, input, orders, error);
    if (ok)
        brine_all_reduce(self->solver.state.tiles.ranks, BRINE_SUM, **orders,
                         self->count * BODY_ORDERS * 3);
    for (size_t i = 0; ok && i < self->count; i++)
        memcpy(self->all[i].orders, orders[i], sizeof *orders);
    free(orders);
    return ok;
}

/* ---- Paths ---- */

/* Three points that are far apart, and not in a line. */
static void find_corners(const brine_geometry *points, size_t corners[3]) {
    double first[3], edge[3] = {0};
    corners[0] = 0;
    for (int k = 0; k < 3; k++) {
        double most = -1, at[3], across[3];
        brine_point_position(points, corners[0], first);
        for (size_t i = 0; i < points->point_count; i++) {
            for (int c = 0; c < 3; c++)
                at[c] = points->position[c][i] - first[c];
            brine_cross(at, edge, across);
            double size = brine_length(k < 2 ? at : across);
            corners[k] = size > most ? i : corners[k];
            most = brine_max(size, most);
        }
        for (int c = 0; k == 1 && c < 3; c++)
            edge[c] = points->position[c][corners[1]] - first[c];
    }
}

/* From the frame of a triangle to the world. */
static brine_affine frame_of(const brine_geometry *points, const size_t corners[3]) {
    double axes[3][3];
    brine_affine frame;
    for (int i = 0; i < 6; i++)
        axes[i / 3][i % 3] =
            points->position[i % 3][corners[1 + i / 3]] - points->position[i % 3][corners[0]];
    brine_normalize(axes[0]);
    brine_flatten(axes[1], axes[0]);
    brine_cross(axes[0], axes[1], axes[2]);
    for (int row = 0; row < 3; row++) {
        frame.rows[row][3] = points->position[row][corners[0]];
        for (int c = 0; c < 3; c++)
            frame.rows[row][c] = axes[c][row];
    }
    return frame;
}

bool body_path_at(bodies *self, const body_group *group, double time, body_pose *pose,
                  brine_error *error) {
    brine_solver *solver = &self->solver;
    size_t corners[3];
    if (!body_has(group, BODY_PATH)) {
        *pose = group->start;
        return true;
    }
    if (!brine_solver_open_at(solver, group->inputs + BODY_PATH, time, error) ||
        !brine_solver_open_at(solver, group->inputs + BODY_REFERENCE, time, error))
        return false;
    const brine_geometry *now = brine_solver_geometry(solver, group->inputs + BODY_PATH);
    const brine_geometry *modelled = brine_solver_geometry(solver, group->inputs + BODY_REFERENCE);
    if (now->point_count != modelled->point_count || !now->point_count)
        return brine_fail(error, "a rigid_body's 'path' has %zu points, but its 'shape' has %zu",
                          now->point_count, modelled->point_count);
    find_corners(modelled, corners);
    brine_affine from = frame_of(modelled, corners), to = frame_of(now, corners), back;
    if (!brine_affine_invert(&from, &back))
        return brine_fail(error, "a rigid_body's 'shape' lies in a line");
    brine_affine map = brine_affine_then(&back, &to);
    brine_affine_point(&map, group->rest, pose->position);
    body_quaternion_of(&map, pose->turn);
    return true;
}

/* ---- Holding ---- */

/* The seconds until the end of the last substep in which it is held. NaN if there is no release. */
static double time_left(const bodies *self, const body *one) {
    double release = one->group->options->release;
    return isnan(release)
               ? NAN
               : brine_setup_frame_time(&self->solver.setup, round(release)) - self->solver.time;
}

double body_grip(const bodies *self, const body *one) {
    double left = time_left(self, one);
    bool is_held = isnan(left)
                       ? body_has(one->group, BODY_PATH) || body_has(one->group, BODY_COURSE)
                       : left > -1e-9;
    return is_held ? brine_clamp(*order_of(one, BODY_HOLD), 0, 1) : 0;
}

bool body_is_leaving(const bodies *self, const body *one) {
    return fabs(time_left(self, one)) <= 1e-9;
}

bool body_is_pinned(const bodies *self, const body *one) {
    return body_grip(self, one) == 1 && !body_has(one->group, BODY_COURSE);
}

/* The velocities that would keep it to its course, and that would bring its heading round at once.
 */
static void find_course(const bodies *self, const body *one, double kept[6], double error[6]) {
    const double *course = order_of(one, BODY_COURSE), wanted[] = {course[0], 0, course[2]};
    const double bow[] = {one->axes.rows[0][0], 0, one->axes.rows[2][0]};
    double across[3];
    brine_cross(bow, wanted, across);
    memcpy(kept, wanted, sizeof wanted);
    error[4] = brine_length(wanted) > 0 ? atan2(across[1], brine_dot(bow, wanted)) : 0;
}

/* A critically damped spring, by a backward Euler step. A course holds only its level motion and
 * its heading. */
static bool add_spring(bodies *self, body *one, brine_load *load, brine_error *error) {
    double grip = body_grip(self, one), step = self->solver.step;
    double kept[6] = {0}, behind[6] = {0}, inertia[6][6], change[6];
    bool has_course = body_has(one->group, BODY_COURSE);
    body_pose ahead = one->target;
    if (grip == 0)
        return true;
    if (has_course) {
        find_course(self, one, kept, behind);
    } else {
        if (body_has(one->group, BODY_PATH) &&
            !body_path_at(self, one->group, self->solver.time + step, &ahead, error))
            return false;
        body_velocity_between(&one->target, &ahead, step, kept);
        body_velocity_between(&one->state.pose, &one->target, 1, behind);
    }
    if (body_is_leaving(self, one))
        brine_add6(kept, one->launch, 1);
    double frequency = brine_min(HALF_HELD * grip / (1 - grip), RIGID);
    double firmness = brine_min(self->kick * frequency * (2 + frequency * step), RIGID);
    body_inertia_of(one, inertia);
    for (int i = 0; i < 6; i++) {
        change[i] =
            kept[i] + behind[i] * frequency / (2 + frequency * step) - one->seen->velocity[i];
        for (int j = 0; j < 6; j++)
            inertia[i][j] *= !has_course || (i == j && i % 2 == 0) ? firmness : 0;
        brine_add6(load->inertia[i], inertia[i], 1);
    }
    brine_add_product6(load->impulse, inertia, change, 1);
    return true;
}

bool body_direct(bodies *self, body *one, brine_load *load, brine_error *error) {
    const double *thrust_at = one->group->options->thrust_at;
    double arm[3] = {0}, thrust[3];
    brine_affine_point(&one->axes, order_of(one, BODY_THRUST), thrust);
    if (!isnan(*thrust_at))
        body_arm_of(one, thrust_at, arm);
    for (int c = 0; c < 3; c++) {
        thrust[c] *= self->kick;
        load->impulse[c] += self->kick * order_of(one, BODY_FORCE)[c];
        load->impulse[3 + c] += self->kick * order_of(one, BODY_TORQUE)[c];
    }
    brine_load_push(load, arm, thrust);
    return add_spring(self, one, load, error);
}

/* ---- Mooring ---- */

bool body_mooring(body *one, body_contact *contact) {
    const body_parameters *options = one->group->options;
    if (isnan(*options->mooring))
        return false;
    const double *cleat = isnan(*options->mooring_at) ? one->group->rest : options->mooring_at;
    body at_first = *one;
    double length = options->mooring_length, first[3];
    *contact = (body_contact){{one}};
    at_first.axes = body_axes_of(one->group->start.turn);
    body_arm_of(&at_first, cleat, first);
    body_arm_of(one, cleat, contact->arms[0]);
    for (int c = 0; c < 3; c++) {
        first[c] += one->group->start.position[c];
        contact->normal[c] =
            options->mooring[c] - one->state.pose.position[c] - contact->arms[0][c];
    }
    contact->gap = (isnan(length) ? brine_distance(first, options->mooring) : length) -
                   brine_length(contact->normal);
    brine_normalize(contact->normal);
    return true;
}
