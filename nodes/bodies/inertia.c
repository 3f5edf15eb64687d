/* The mechanics of one rigid body. */
#include "nodes/bodies/bodies.h"

/* ---- Turns ---- */

/* `first`, then `second`. */
static void compose(const double first[4], const double second[4], double result[4]) {
    brine_cross(second, first, result);
    for (int c = 0; c < 3; c++)
        result[c] += second[3] * first[c] + first[3] * second[c];
    result[3] = first[3] * second[3] - brine_dot(first, second);
}

static void normalize(double turn[4]) {
    double length = sqrt(brine_dot(turn, turn) + turn[3] * turn[3]);
    for (int c = 0; c < 4; c++)
        turn[c] /= length;
}

brine_affine body_axes_of(const double turn[4]) {
    return brine_affine_of_parts((double[3]){0}, turn, (double[]){1, 1, 1});
}

/* Each row of this symmetric matrix is a multiple of the quaternion; the largest is the surest. */
void body_quaternion_of(const brine_affine *rotation, double turn[4]) {
    const double(*m)[4] = rotation->rows;
    double trace = m[0][0] + m[1][1] + m[2][2], rows[4][4];
    int best = 3;
    rows[3][3] = 1 + trace;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            rows[i][j] = m[i][j] + m[j][i] + (i == j ? 1 - trace : 0);
        rows[i][3] = rows[3][i] = m[(i + 2) % 3][(i + 1) % 3] - m[(i + 1) % 3][(i + 2) % 3];
        best = rows[i][i] > rows[best][best] ? i : best;
    }
    memcpy(turn, rows[best], sizeof rows[best]);
    normalize(turn);
}

body_pose body_advance(const body_pose *pose, const double velocity[6], double seconds) {
    body_pose result;
    double rate = brine_length(velocity + 3), step[4] = {0, 0, 0, cos(rate * seconds / 2)};
    for (int c = 0; c < 3; c++) {
        result.position[c] = pose->position[c] + seconds * velocity[c];
        step[c] = rate > 0 ? velocity[3 + c] / rate * sin(rate * seconds / 2) : 0;
    }
    compose(pose->turn, step, result.turn);
    if (rate > 0)
        normalize(result.turn);
    return result;
}

void body_velocity_between(const body_pose *from, const body_pose *to, double seconds,
                           double velocity[6]) {
    double step[4];
    compose((double[]){-from->turn[0], -from->turn[1], -from->turn[2], from->turn[3]}, to->turn,
            step);
    double sine = brine_length(step), angle = copysign(2 * atan2(sine, fabs(step[3])), step[3]);
    for (int c = 0; c < 3; c++) {
        velocity[c] = (to->position[c] - from->position[c]) / seconds;
        velocity[3 + c] = sine > 0 ? step[c] / sine * angle / seconds : 0;
    }
}

/* ---- Places ---- */

void body_set_pose(body *self, const body_pose *pose) {
    self->state.pose = *pose;
    self->axes = body_axes_of(pose->turn);
    memcpy(self->seen->centre, pose->position, sizeof pose->position);
    body_arm_of(self, self->group->shape.bulk_centre, self->seen->lift_arm);
}

void body_arm_of(const body *self, const double local[3], double arm[3]) {
    double offset[3];
    for (int c = 0; c < 3; c++)
        offset[c] = self->scale * (local[c] - self->group->rest[c]);
    for (int c = 0; c < 3; c++)
        arm[c] = brine_dot(self->axes.rows[c], offset);
}

void body_local_of(const body *self, const double place[3], double local[3]) {
    memcpy(local, self->group->rest, sizeof self->group->rest);
    for (int row = 0; row < 3; row++)
        for (int c = 0; c < 3; c++)
            local[c] += self->axes.rows[row][c] * (place[row] - self->state.pose.position[row]) /
                        self->scale;
}

/* ---- Inertia ---- */

/* Ballast moves the centre of mass, and leaves the inertia as it is. */
void body_inertia_of(const body *self, double inertia[6][6]) {
    double factor = self->mass * self->scale * self->scale;
    memset(inertia, 0, sizeof(double[6][6]));
    for (int i = 0; i < 3; i++) {
        double turned[3];
        for (int k = 0; k < 3; k++)
            turned[k] = brine_dot(self->group->shape.gyration[k], self->axes.rows[i]);
        inertia[i][i] = self->mass;
        for (int j = 0; j < 3; j++)
            inertia[3 + i][3 + j] = factor * brine_dot(turned, self->axes.rows[j]);
    }
}

/* Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting. */
static void invert(double matrix[6][6]) {
    for (int k = 0; k < 6; k++) {
        double pivot = 1 / matrix[k][k];
        matrix[k][k] = 1;
        for (int j = 0; j < 6; j++)
            matrix[k][j] *= pivot;
        for (int i = 0; i < 6; i++) {
            double factor = matrix[i][k];
            if (i == k)
                continue;
            matrix[i][k] = 0;
            brine_add6(matrix[i], matrix[k], -factor);
        }
    }
}

/* Its velocity when it turns on its hinge at a radian a second. */
static void swing_of(const body *self, double swing[6]) {
    const body_parameters *options = self->group->options;
    double arm[3];
    for (int c = 0; c < 3; c++) {
        swing[3 + c] = options->hinge_axis[c] / brine_length(options->hinge_axis);
        arm[c] = self->state.pose.position[c] - options->hinge[c];
    }
    brine_cross(swing + 3, arm, swing);
}

void body_invert(const body *self, double matrix[6][6]) {
    double swing[6], momentum[6] = {0};
    if (!body_is_hinged(self)) {
        invert(matrix);
        return;
    }
    swing_of(self, swing);
    brine_add_product6(momentum, matrix, swing, 1);
    memset(matrix, 0, sizeof(double[6][6]));
    brine_add_square6(matrix, swing, 1 / brine_dot6(swing, momentum));
}

/* ---- Moving ---- */

static void swing_on_hinge(body *self, double seconds) {
    const double *hinge = self->group->options->hinge;
    double swing[6], *velocity = self->seen->velocity;
    swing_of(self, swing);
    double rate = brine_dot(swing + 3, velocity + 3), local[3], arm[3];
    body_local_of(self, hinge, local);
    body_pose pose = body_advance(&self->state.pose, swing, rate * seconds);
    body_set_pose(self, &pose);
    body_arm_of(self, local, arm);
    for (int c = 0; c < 3; c++)
        pose.position[c] = hinge[c] - arm[c];
    body_set_pose(self, &pose);
    swing_of(self, swing);
    for (int k = 0; k < 6; k++)
        velocity[k] = rate * swing[k];
}

/* The spin that this angular momentum gives it as it is now. */
static void spin_from(const body *self, const double momentum[6], double velocity[6]) {
    double ease[6][6];
    body_inertia_of(self, ease);
    invert(ease);
    for (int c = 3; c < 6; c++)
        velocity[c] = brine_dot6(ease[c], momentum);
}

/* It turns at the spin that it has halfway. A fast spin would gain energy even so, and is capped.
 */
void body_drift(body *self, double seconds) {
    double *velocity = self->seen->velocity, inertia[6][6], momentum[6] = {0};
    const body_pose from = self->state.pose;
    if (body_is_hinged(self)) {
        swing_on_hinge(self, seconds);
        return;
    }
    body_inertia_of(self, inertia);
    brine_add_product6(momentum, inertia, velocity, 1);
    double energy = brine_dot(velocity + 3, momentum + 3);
    for (int half = 1; half <= 2; half++) {
        body_pose pose = body_advance(&from, velocity, seconds * half / 2);
        body_set_pose(self, &pose);
        spin_from(self, momentum, velocity);
    }
    double reached = brine_dot(velocity + 3, momentum + 3);
    for (int c = 3; reached > energy && c < 6; c++)
        velocity[c] *= sqrt(energy / reached);
}
