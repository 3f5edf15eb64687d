#include "engine/nodekit/pose.h"

#include "engine/geometry/geometry.h"

enum {
    TRANSLATE,
    ROTATE,
    SCALE,
    CHANNELS
};

typedef struct channels {
    double values[CHANNELS][3];
} channels;

static const double *channel_of(const brine_pose_key *key, int channel) {
    return channel == TRANSLATE ? key->translate : channel == ROTATE ? key->rotate : key->scale;
}

static double time_of(const brine_pose_key *key, double fps) {
    return isnan(key->time) ? (key->frame - 1) / fps : key->time;
}

bool brine_transform_check(const brine_transform *transform, brine_error *error) {
    const brine_pose_key *keys = transform->keys.rows;
    for (size_t i = 0; i < transform->keys.count; i++) {
        if (!isnan(keys[i].time) == !isnan(keys[i].frame))
            return brine_fail(error, "'keys' row %zu needs either a 'time' or a 'frame'", i + 1);
        if (!isnan(keys[i].time) != !isnan(keys[0].time))
            return brine_fail(error, "'keys' must all have a 'time', or all a 'frame'");
        if (i > 0 && time_of(&keys[i], 1) <= time_of(&keys[i - 1], 1))
            return brine_fail(error, "'keys' row %zu must come later than the one before", i + 1);
    }
    const double *scale = transform->scale;
    return scale[0] * scale[1] * scale[2] != 0 || brine_fail(error, "'scale' must not be 0");
}

/* Four successive keys of one channel, with the time between the middle two if any pair has it.
 * Missing neighbours repeat the nearest. False if the channel has no keys. */
static bool find_span(const brine_transform *transform, int channel, double time, double fps,
                      const brine_pose_key *span[4]) {
    const brine_pose_key *keys = transform->keys.rows;
    size_t seen = 0;
    for (size_t i = 0; i < transform->keys.count; i++) {
        if (isnan(channel_of(&keys[i], channel)[0]))
            continue;
        if (seen >= 2 && time < time_of(span[2], fps)) {
            span[3] = &keys[i];
            break;
        }
        span[0] = seen ? span[1] : &keys[i];
        span[1] = seen ? span[2] : &keys[i];
        span[2] = span[3] = &keys[i];
        seen++;
    }
    return seen != 0;
}

/* A cubic Hermite span. With straight tangents it is a line. Outside the keys the ends are held;
 * on the first and last key themselves, the rate is that of the motion. */
static void interpolate(const brine_pose_key *const span[4], int channel, bool smooth, double time,
                        double fps, double *values, double *rates) {
    double times[4];
    for (int i = 0; i < 4; i++)
        times[i] = time_of(span[i], fps);
    double length = times[2] - times[1];
    double unclamped = length > 0 ? (time - times[1]) / length : -1,
           t = brine_clamp(unclamped, 0, 1);
    for (int c = 0; c < 3; c++) {
        double v[4];
        for (int i = 0; i < 4; i++)
            v[i] = channel_of(span[i], channel)[c];
        double rise = v[2] - v[1], start = rise, end = rise;
        if (smooth && length > 0) {
            start = (v[2] - v[0]) / (times[2] - times[0]) * length;
            end = (v[3] - v[1]) / (times[3] - times[1]) * length;
        }
        double square = 3 * rise - 2 * start - end, cube = start + end - 2 * rise;
        values[c] = v[1] + t * (start + t * (square + t * cube));
        rates[c] =
            fabs(unclamped - t) < 1e-9 ? (start + t * (2 * square + 3 * t * cube)) / length : 0;
    }
}

static void evaluate_channels(const brine_transform *transform, double time, double fps,
                              channels *now, channels *rates) {
    const double *still[] = {transform->translate, transform->rotate, transform->scale};
    *rates = (channels){{{0}}};
    for (int channel = 0; channel < CHANNELS; channel++) {
        const brine_pose_key *span[4] = {0};
        for (int c = 0; c < 3; c++)
            now->values[channel][c] = still[channel][c];
        if (find_span(transform, channel, time, fps, span))
            interpolate(span, channel, transform->interpolation == BRINE_EASE_SMOOTH, time, fps,
                        now->values[channel], rates->values[channel]);
    }
}

/* About x, then y, then z. */
static brine_affine rotation_of(const double degrees[3]) {
    brine_affine rotation = brine_affine_scaling(1);
    for (int axis = 0; axis < 3; axis++) {
        double angle = fmod(degrees[axis], 360) * BRINE_PI / 180;
        int a = (axis + 1) % 3, b = (axis + 2) % 3;
        brine_affine turn = brine_affine_scaling(1);
        turn.rows[a][a] = turn.rows[b][b] = cos(angle);
        turn.rows[b][a] = sin(angle);
        turn.rows[a][b] = -sin(angle);
        rotation = brine_affine_then(&rotation, &turn);
    }
    return rotation;
}

/* The map after `seconds` of motion at constant rates. */
static brine_affine map_of(const channels *now, const channels *rates, double seconds,
                           const double pivot[3]) {
    channels then;
    for (int channel = 0; channel < CHANNELS; channel++)
        for (int c = 0; c < 3; c++)
            then.values[channel][c] = now->values[channel][c] + seconds * rates->values[channel][c];
    brine_affine map = rotation_of(then.values[ROTATE]);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            map.rows[row][column] *= then.values[SCALE][column];
        map.rows[row][3] =
            then.values[TRANSLATE][row] + (pivot[row] - brine_dot(map.rows[row], pivot));
    }
    return map;
}

static bool keyed_pose(const brine_transform *transform, double time, double fps, brine_pose *pose,
                       brine_error *error) {
    const double instant = 1e-5; /* seconds */
    channels now, rates;
    evaluate_channels(transform, time, fps, &now, &rates);
    pose->to_world = map_of(&now, &rates, 0, transform->pivot);
    if (!brine_affine_invert(&pose->to_world, &pose->to_local))
        return brine_fail(error, "the scale is 0 at time %g s", time);
    brine_affine rate = map_of(&now, &rates, instant, transform->pivot);
    brine_affine before = map_of(&now, &rates, -instant, transform->pivot);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rate.rows[row][column] =
                (rate.rows[row][column] - before.rows[row][column]) / (2 * instant);
    pose->velocity = brine_affine_then(&pose->to_local, &rate);
    const double *scale = now.values[SCALE];
    pose->least_scale = brine_min(fabs(scale[0]), brine_min(fabs(scale[1]), fabs(scale[2])));
    pose->rotation = rotation_of(now.values[ROTATE]);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            pose->rotation.rows[row][column] *= copysign(1, scale[column]);
    return true;
}

/* ---- Following a point ---- */

typedef struct body {
    double position[3], velocity[3], spin[3], rest[3], axes[3][3];
} body;

static void read_vector(const brine_geometry *points, const char *name, double *vector) {
    const brine_attribute *attribute = brine_geometry_find_sized(points, name, 3);
    for (int c = 0; attribute && c < 3; c++)
        vector[c] = brine_attribute_get(attribute, c, 0);
}

static body body_of(const brine_geometry *points, brine_turn turn) {
    body body = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    read_vector(points, "position", body.position);
    read_vector(points, "velocity", body.velocity);
    read_vector(points, "rest", body.rest);
    for (int c = 0; c < 3; c++)
        body.position[c] += points->age * body.velocity[c];
    if (turn == BRINE_TURN_NEVER)
        return body;
    read_vector(points, "spin", body.spin);
    for (int axis = 0; axis < 3; axis++)
        read_vector(points, (const char *[]){"axis_x", "axis_y", "axis_z"}[axis], body.axes[axis]);
    if (turn == BRINE_TURN_FULLY)
        return body;
    double angle = atan2(body.axes[2][0] - body.axes[0][2], body.axes[0][0] + body.axes[2][2]);
    double level[3][3] = {{cos(angle), 0, -sin(angle)}, {0, 1, 0}, {sin(angle), 0, cos(angle)}};
    memcpy(body.axes, level, sizeof level);
    body.spin[0] = body.spin[2] = 0;
    return body;
}

static bool followed_pose(const brine_geometry *points, brine_turn turn, brine_pose *pose,
                          brine_error *error) {
    if (points->point_count != 1)
        return brine_fail(error, "'motion' must be one point, not %zu", points->point_count);
    body body = body_of(points, turn);
    *pose = (brine_pose){.least_scale = 1};
    for (int row = 0; row < 3; row++) {
        double *moving = pose->velocity.rows[row];
        for (int column = 0; column < 3; column++)
            pose->rotation.rows[row][column] = body.axes[column][row];
        memcpy(pose->to_world.rows[row], pose->rotation.rows[row], sizeof pose->rotation.rows[row]);
        pose->to_world.rows[row][3] =
            body.position[row] - brine_dot(pose->rotation.rows[row], body.rest);
        moving[(row + 1) % 3] = -body.spin[(row + 2) % 3];
        moving[(row + 2) % 3] = body.spin[(row + 1) % 3];
        moving[3] = body.velocity[row] - brine_dot(moving, body.position);
    }
    if (!brine_affine_invert(&pose->to_world, &pose->to_local))
        return brine_fail(error, "the axes of 'motion' lie in one plane");
    pose->least_scale = 1 / brine_affine_stretch(&pose->to_local);
    return true;
}

bool brine_pose_at(const brine_setup *setup, const brine_node *node, double time, brine_pose *pose,
                   brine_error *error) {
    const brine_transform *self = node->parameters;
    if (node->input_count == 1)
        return keyed_pose(self, time, setup->fps, pose, error);
    brine_setup then = *setup;
    then.time = time;
    const brine_geometry *motion = brine_setup_geometry(&then, node->inputs[1], error);
    return motion && followed_pose(motion, (brine_turn)self->turn, pose, error);
}

bool brine_is_rigid_motion(const brine_node *node) {
    const brine_transform *transform = node->parameters;
    if (strcmp(node->type->name, "transform") != 0 || !transform->keys.count)
        return false;
    bool rigid = transform->scale[0] == 1 && transform->scale[1] == 1 && transform->scale[2] == 1;
    for (size_t i = 0; i < transform->keys.count; i++)
        rigid &= isnan(((const brine_pose_key *)transform->keys.rows)[i].scale[0]);
    return rigid;
}

const brine_node *brine_make_moved_after(brine_builder *builder, const brine_node *field) {
    brine_node inner = *field, motion = *field->inputs[0];
    inner.inputs = motion.inputs;
    motion.inputs = (const brine_node *[]){brine_make_like(builder, &inner)};
    return brine_make_like(builder, &motion);
}
