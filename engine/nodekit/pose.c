#include "engine/nodekit/pose.h"

#include "engine/eval/snapshot.h"
#include "engine/geometry/geometry.h"
#include "engine/graph/builder.h"
#include "engine/graph/context.h"

#define INSTANT 1e-5 /* seconds */

enum {
    TRANSLATE,
    ROTATE,
    SCALE,
    CHANNELS
};

typedef struct channels {
    double values[CHANNELS][3];
} channels;

static brine_keys keys_of(const brine_transform *transform) {
    return (brine_keys){transform->keys, sizeof(brine_pose_key), transform->interpolation};
}

bool brine_transform_check(const brine_transform *transform, brine_error *error) {
    brine_keys keys = keys_of(transform);
    const double *scale = transform->scale;
    return brine_keys_check(&keys, error) &&
           (scale[0] * scale[1] * scale[2] != 0 || brine_fail(error, "'scale' must not be 0"));
}

static channels parameters_at(const brine_node *node, const brine_tempo *tempo, double time) {
    brine_transform then = *(const brine_transform *)node->parameters;
    brine_parameters_at(node, tempo, time, &then);
    channels result;
    memcpy(result.values[TRANSLATE], then.translate, sizeof then.translate);
    memcpy(result.values[ROTATE], then.rotate, sizeof then.rotate);
    memcpy(result.values[SCALE], then.scale, sizeof then.scale);
    return result;
}

/* The node's own keys override its parameters, which may be keyed too. */
static void evaluate_channels(const brine_node *node, const brine_tempo *tempo, double time,
                              channels *now, channels *rates) {
    static const size_t offsets[] = {offsetof(brine_pose_key, translate),
                                     offsetof(brine_pose_key, rotate),
                                     offsetof(brine_pose_key, scale)};
    brine_keys keys = keys_of(node->parameters);
    channels soon = parameters_at(node, tempo, time + INSTANT);
    *now = parameters_at(node, tempo, time);
    for (int channel = 0; channel < CHANNELS; channel++) {
        for (int c = 0; c < 3; c++)
            rates->values[channel][c] =
                (soon.values[channel][c] - now->values[channel][c]) / INSTANT;
        brine_keys_at(&keys, tempo, offsets[channel], 3, time, now->values[channel],
                      rates->values[channel]);
    }
}

/* The map after `seconds` of motion at constant rates. */
static brine_affine map_of(const channels *now, const channels *rates, double seconds,
                           const double pivot[3]) {
    channels then;
    for (int channel = 0; channel < CHANNELS; channel++)
        for (int c = 0; c < 3; c++)
            then.values[channel][c] = now->values[channel][c] + seconds * rates->values[channel][c];
    brine_affine map = brine_affine_turning(then.values[ROTATE], "xyz");
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            map.rows[row][column] *= then.values[SCALE][column];
        map.rows[row][3] =
            then.values[TRANSLATE][row] + (pivot[row] - brine_dot(map.rows[row], pivot));
    }
    return map;
}

static bool keyed_pose(const brine_node *node, const brine_tempo *tempo, double time,
                       brine_pose *pose, brine_error *error) {
    const brine_transform *transform = node->parameters;
    channels now, rates;
    evaluate_channels(node, tempo, time, &now, &rates);
    pose->to_world = map_of(&now, &rates, 0, transform->pivot);
    if (!brine_affine_invert(&pose->to_world, &pose->to_local))
        return brine_fail(error, "the scale is 0 at time %g s", time);
    brine_affine rate = map_of(&now, &rates, INSTANT, transform->pivot);
    brine_affine before = map_of(&now, &rates, -INSTANT, transform->pivot);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rate.rows[row][column] =
                (rate.rows[row][column] - before.rows[row][column]) / (2 * INSTANT);
    pose->velocity = brine_affine_then(&pose->to_local, &rate);
    const double *scale = now.values[SCALE];
    pose->least_scale = brine_min(fabs(scale[0]), brine_min(fabs(scale[1]), fabs(scale[2])));
    pose->rotation = brine_affine_turning(now.values[ROTATE], "xyz");
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            pose->rotation.rows[row][column] *= copysign(1, scale[column]);
    return true;
}

/* ---- Following a point ---- */

typedef struct body {
    double position[3], velocity[3], spin[3], rest[3], axes[3][3];
} body;

/* The mean over the points. */
static void read_vector(const brine_geometry *points, const char *name, double *vector) {
    const brine_attribute *attribute = brine_geometry_find_sized(points, name, 3);
    for (int c = 0; attribute && c < 3; c++) {
        vector[c] = 0;
        for (size_t i = 0; i < points->point_count; i++)
            vector[c] += brine_attribute_get(attribute, c, i) / (double)points->point_count;
    }
}

static body body_of(const brine_geometry *points, brine_turn turn) {
    body body = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    read_vector(points, "position", body.position);
    read_vector(points, "velocity", body.velocity);
    if (points->point_count == 1)
        read_vector(points, "rest", body.rest);
    for (int c = 0; c < 3; c++)
        body.position[c] += points->age * body.velocity[c];
    if (turn == BRINE_TURN_NEVER || points->point_count > 1)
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

bool brine_followed_pose(const brine_geometry *points, brine_turn turn, brine_pose *pose,
                         brine_error *error) {
    if (!points->point_count)
        return brine_fail(error, "what it follows has no points");
    body body = body_of(points, turn);
    *pose = (brine_pose){.least_scale = 1};
    memcpy(pose->middle, body.position, sizeof pose->middle);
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
        return keyed_pose(node, brine_setup_tempo(setup), time, pose, error);
    brine_setup then = *setup;
    then.time = time;
    const brine_geometry *motion = brine_setup_geometry(&then, node->inputs[1], error);
    return motion && brine_followed_pose(motion, (brine_turn)self->turn, pose, error);
}

bool brine_keeps_size(const brine_node *node) {
    const brine_transform *transform = node->parameters;
    if (strcmp(node->type->name, "transform") != 0 || brine_varying_argument(node, "scale"))
        return false;
    bool rigid = transform->scale[0] == 1 && transform->scale[1] == 1 && transform->scale[2] == 1;
    for (size_t i = 0; i < transform->keys.count; i++)
        rigid &= isnan(((const brine_pose_key *)transform->keys.rows)[i].scale[0]);
    return rigid;
}

bool brine_is_many_bodies(const brine_builder *builder, const brine_node *motion) {
    const brine_context *context = builder->nodes.context;
    const brine_node *body =
        motion->type == brine_context_type(context, "stored_bodies") ? motion->inputs[1] : motion;
    return body->type == brine_context_type(context, "rigid_body") && !body->inputs[1]->uniform;
}

const brine_node *brine_make_moved_after(brine_builder *builder, const brine_node *field) {
    brine_node inner = *field, motion = *field->inputs[0];
    inner.inputs = motion.inputs;
    motion.inputs = (const brine_node *[]){brine_make_like(builder, &inner)};
    return brine_make_like(builder, &motion);
}

const brine_node *brine_make_solid_box(brine_builder *builder, const brine_node *surface) {
    brine_node model = *surface;
    const brine_node *inputs[2] = {NULL};
    if (surface->uniform || surface->output)
        return NULL;
    if (surface->type->variant == &brine_transform_operation) {
        memcpy(inputs, surface->inputs, surface->input_count * sizeof(const brine_node *));
        model.inputs = inputs;
        return (*inputs = brine_make_solid_box(builder, *inputs)) ? brine_make_like(builder, &model)
                                                                  : NULL;
    }
    model.output = BRINE_SOLIDS_BOX;
    return strcmp(surface->type->name, "mesh_solid") == 0 ? brine_make_like(builder, &model) : NULL;
}
