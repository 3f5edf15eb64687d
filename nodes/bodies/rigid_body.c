/* The node that describes a rigid body, and joins it to a liquid. */
#include "nodes/bodies/bodies.h"

#include "brine_kernel.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/pose.h"
#include "engine/nodekit/sizes.h"

static bool check(const brine_node *node, brine_error *error) {
    const body_parameters *self = node->parameters;
    bool has_path = !brine_is_absent(node, BODY_PATH),
         has_course = !brine_is_absent(node, BODY_COURSE);
    bool is_hinged = !isnan(*self->hinge), is_moored = !isnan(*self->mooring);
    if (brine_is_absent(node, BODY_POINTS) &&
        !(brine_is_absent(node, BODY_SCALE) && brine_is_absent(node, BODY_ROTATE)))
        return brine_fail(error,
                          "'scale' and 'rotate' need 'points': transform the 'shape' instead");
    if (!brine_is_absent(node, BODY_POINTS) && (has_path || is_hinged || is_moored))
        return brine_fail(error, "'points' does not go with 'path', 'hinge' or 'mooring'");
    if (has_path && has_course)
        return brine_fail(error, "it can have a 'path' or a 'course', but not both");
    if (!has_path && !has_course && isnan(self->release) && !brine_is_absent(node, BODY_HOLD))
        return brine_fail(error, "'hold' needs a 'path', a 'course' or a 'release'");
    if (!is_moored && !(isnan(*self->mooring_at) && isnan(self->mooring_length)))
        return brine_fail(error, "'mooring_at' and 'mooring_length' need a 'mooring'");
    if (!is_hinged && (self->hinge_axis[0] != 0 || self->hinge_axis[2] != 0))
        return brine_fail(error, "'hinge_axis' needs a 'hinge'");
    return brine_length(self->hinge_axis) > 0 || brine_fail(error, "'hinge_axis' must not be 0");
}

/* ---- Joining ---- */

/* The transforms between the path and the shape, applied to `marks` instead. It recurses as deep as
 * they nest. NULL if the path is not made so. */
static const brine_node *move_like(brine_builder *builder, const brine_node *path,
                                   const brine_node *shape, const brine_node *marks) {
    if (brine_keys_are_equal(path->key, shape->key))
        return marks;
    if (path->uniform || path->type->variant != &brine_transform_operation)
        return NULL;
    const brine_node *inputs[] = {move_like(builder, path->inputs[0], shape, marks),
                                  path->inputs[path->input_count - 1]};
    brine_node model = *path;
    model.inputs = inputs;
    return *inputs ? brine_make_like(builder, &model) : NULL;
}

static bool check_path(const brine_node *node, brine_error *error) {
    for (const brine_node *move = node->inputs[BODY_PATH];
         move != node->inputs[BODY_SHAPE] && !move->uniform &&
         move->type->variant == &brine_transform_operation;
         move = move->inputs[0]) {
        if (move->input_count == 1 && !brine_keeps_size(move))
            return brine_fail(error, "'path' must not scale the shape, which is rigid");
        if (move->input_count > 1 && move->inputs[1]->type == node->type)
            return brine_fail(error,
                              "'path' cannot follow another body: join the two shapes in one");
    }
    return true;
}

/* A path is read from how it moves three points: those of a mesh, or three that stand in for a
 * field. */
static void list_path(brine_builder *builder, const brine_node *node, const brine_node **inputs) {
    const brine_node *shape = node->inputs[BODY_SHAPE], *path = node->inputs[BODY_PATH];
    brine_value numbers[3][3], rows[3];
    inputs[BODY_REFERENCE] = path;
    if (brine_is_absent(node, BODY_PATH))
        return;
    if (!check_path(node, builder->error)) {
        builder->failed = true;
        return;
    }
    if (shape->traits.kind == BRINE_GEOMETRY && path->traits.kind == BRINE_GEOMETRY) {
        inputs[BODY_REFERENCE] = shape;
        return;
    }
    for (int i = 0; i < 9; i++) {
        numbers[i / 3][i % 3] =
            (brine_value){.type = BRINE_VALUE_NUMBER, .number = i / 3 == i % 3 + 1};
        rows[i / 3] = (brine_value){.type = BRINE_VALUE_LIST, .items = numbers[i / 3], .count = 3};
    }
    inputs[BODY_REFERENCE] =
        BRINE_MAKE(builder, "points", {"positions", BRINE_VALUE_LIST, .items = rows, .count = 3});
    if (!(inputs[BODY_PATH] = move_like(builder, path, shape, inputs[BODY_REFERENCE])) &&
        !builder->failed)
        brine_fail(brine_builder_error(builder),
                   "'path' must be the 'shape' itself, moved by `transform` or `follow`");
}

static void list_inputs(brine_builder *builder, const brine_node *node, const brine_node **inputs) {
    const brine_node *shape = node->inputs[BODY_SHAPE];
    memcpy(inputs, node->inputs, BODY_INPUTS * sizeof(const brine_node *));
    inputs[BODY_NODE] = node;
    if (shape->traits.animated)
        brine_fail(brine_builder_error(builder),
                   "'shape' must stand still: give its animation as the 'path', and a mesh's one "
                   "frame as mesh:hold {}");
    if (shape->traits.kind == BRINE_GEOMETRY)
        inputs[BODY_SHAPE] = BRINE_MAKE(builder, "mesh_solid", {.node = shape});
    if (!brine_is_absent(node, BODY_POINTS))
        inputs[BODY_POINTS] = brine_make_with_attribute(
            builder,
            brine_make_with_attribute(builder, inputs[BODY_POINTS], BODY_SCALE_ATTRIBUTE,
                                      inputs[BODY_SCALE]),
            BODY_ROTATE_ATTRIBUTE ":vec3", inputs[BODY_ROTATE]);
    list_path(builder, node, inputs);
}

static bool list_groups(brine_builder *builder, const brine_node *const *nodes, size_t count,
                        const brine_node **inputs) {
    brine_map seen = {0};
    struct brine_origin liquid = builder->nodes.origin;
    for (size_t i = 0; i < count && !builder->failed; i++) {
        builder->nodes.origin = nodes[i]->origin;
        if (brine_map_find(&seen, nodes[i]->key, &(size_t){0}))
            brine_fail(brine_builder_error(builder), "it is among the 'bodies' twice");
        else if (!brine_map_put(&seen, nodes[i]->key, 0))
            brine_fail_memory(brine_builder_error(builder));
        else
            list_inputs(builder, nodes[i], inputs + i * BODY_STRIDE);
        if (builder->failed)
            brine_error_at(builder->error, &nodes[i]->origin);
    }
    builder->nodes.origin = liquid;
    brine_map_release(&seen);
    return !builder->failed;
}

static const brine_node *join(brine_builder *builder, const brine_node *const *nodes, size_t count,
                              const brine_leader *liquid) {
    const double *gravity = liquid->gravity;
    bodies_parameters options = {liquid->voxel,
                                 liquid->density,
                                 {gravity[0], gravity[1], gravity[2]},
                                 liquid->is_guided ? liquid->edge : 0};
    const brine_node **groups = calloc(count * BODY_STRIDE, sizeof(const brine_node *)),
                     *simulation = NULL;
    brine_node model = {.parameters =
                            brine_arena_copy(&builder->nodes.arena, &options, sizeof options),
                        .parameters_key = BRINE_KEY_OF(options)};
    if (!groups || !model.parameters) {
        brine_fail_memory(brine_builder_error(builder));
    } else if (list_groups(builder, nodes, count, groups)) {
        const brine_node *inputs[] = {liquid->solid,
                                      brine_make_channel(builder, liquid->solid, "velocity"),
                                      liquid->water,
                                      brine_make_channel(builder, liquid->water, "velocity"),
                                      liquid->guide,
                                      brine_make_channel(builder, liquid->guide, "velocity"),
                                      liquid->region,
                                      liquid->initial,
                                      brine_make_bundle(builder, groups, count * BODY_STRIDE)};
        simulation =
            brine_make_simulation(builder, &model, &bodies_solver, inputs, BRINE_COUNT_OF(inputs));
    }
    free(groups);
    return simulation;
}

bool body_is_same(const brine_node *a, const brine_node *b) {
    bool is_same = a->type == b->type && brine_keys_are_equal(a->parameters_key, b->parameters_key);
    for (size_t i = 0; is_same && i < BODY_INPUTS; i++)
        is_same = brine_keys_are_equal(a->inputs[i]->key, b->inputs[i]->key);
    return is_same;
}

/* ---- The descriptor ---- */

#define ORDER BRINE_UNSAMPLED | BRINE_DEFAULTED

static const brine_input inputs[] = {
    {"shape", BRINE_FLOAT | BRINE_GEOMETRY,
     "A surface or a mesh, closed or open, where the body starts. It must not move.",
     BRINE_UNSAMPLED},
    {"points", BRINE_GEOMETRY,
     "A body starts on each of these, with the shape's origin on the point, and with the point's "
     "velocity.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {"scale", BRINE_FLOAT, "Of the shape, for each of the points.", ORDER | BRINE_ABOVE_ZERO, 1},
    {"rotate", BRINE_VEC3, "Degrees about x, then y, then z, for each of the points.", ORDER},
    {"path", BRINE_FLOAT | BRINE_GEOMETRY,
     "The shape as it is animated. The body starts there, and `hold` keeps it there.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {"force", BRINE_VEC3,
     "In newtons, on its centre of mass. This and the fields below are read there.", ORDER},
    {"thrust", BRINE_VEC3,
     "In newtons, along the shape's own axes, so that it turns with the body.", ORDER},
    {"torque", BRINE_VEC3, "In N·m, about the world's axes.", ORDER},
    {"course", BRINE_VEC3,
     "A level velocity that `hold` keeps it to, with its x axis pointing that way. It is still "
     "free to heave, pitch and roll.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {"hold", BRINE_FLOAT,
     "1 keeps it exactly to its path or course, and 0 lets it go. Between is a damped spring, of "
     "hold / (1 - hold) Hz.",
     ORDER | BRINE_ZERO_TO_ONE, 1},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(body_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(density, BRINE_NUMBER), .unit = "kg/m³",
     .doc = "Of what it is made of: for an open boat, its planks.", .initial = {500},
     .minimum = 1e-3, .maximum = 1e9},
    {PARAMETER(mass, BRINE_NUMBER), .unit = "kg",
     .doc = "In place of a density. With points, at a scale of 1.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(velocity, BRINE_TRIPLE), .unit = "m/s",
     .doc = "That it starts with, or gains on its `release`."},
    {PARAMETER(spin, BRINE_TRIPLE), .unit = "degrees/s",
     .doc = "Likewise, about the world's axes."},
    {PARAMETER(ballast, BRINE_TRIPLE), .unit = "m",
     .doc = "From the shape's centre to its centre of mass. A low one keeps a hull upright."},
    {PARAMETER(thickness, BRINE_NUMBER), .unit = "m",
     .doc = "That the open faces of a mesh are taken to have. If absent, 1/100 of the shape's "
            "longest side.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(friction, BRINE_NUMBER),
     .doc = "Coulomb's coefficient. Between two bodies, the geometric mean of theirs.",
     .initial = {0.5}, .maximum = 100},
    {PARAMETER(bounce, BRINE_NUMBER),
     .doc = "The share of its speed that an impact gives back. Between two bodies, the greater.",
     .initial = {0.2}, .maximum = 1},
    {PARAMETER(thrust_at, BRINE_TRIPLE), .unit = "m",
     .doc =
         "Where the thrust acts, on the shape as it was modelled. If absent, the centre of mass.",
     .flags = BRINE_OPEN},
    {PARAMETER(release, BRINE_NUMBER),
     .doc =
         "The frame until which it is held: on its path, on its course, or else where it starts.",
     .flags = BRINE_OPEN},
    {PARAMETER(hinge, BRINE_TRIPLE), .unit = "m",
     .doc = "A fixed point, about which it can only turn.", .flags = BRINE_OPEN},
    {PARAMETER(hinge_axis, BRINE_TRIPLE), .doc = "That it turns about.", .initial = {0, 1, 0}},
    {PARAMETER(mooring, BRINE_TRIPLE), .unit = "m",
     .doc = "A fixed point, to which a line ties it.", .flags = BRINE_OPEN},
    {PARAMETER(mooring_at, BRINE_TRIPLE), .unit = "m",
     .doc = "The line's other end, on the shape as it was modelled. If absent, the centre of mass.",
     .flags = BRINE_OPEN},
    {PARAMETER(mooring_length, BRINE_NUMBER), .unit = "m",
     .doc = "Of the line. If absent, it starts taut.", .flags = BRINE_OPEN | BRINE_POSITIVE},
    {0},
};

const brine_node_type BRINE_TYPE(rigid_body) = {
    .name = "rigid_body",
    .doc =
        "A solid among a liquid's `bodies`: it floats, sinks, makes waves and collides. b.motion "
        "reads its path. In that liquid's own inputs, it is itself a moving point for `follow`.",
    .example = A_POOL(A_BODY),
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = inputs,
    .parameters = {sizeof(body_parameters), parameters},
    .variant = &(const brine_joiner){join},
    .check = check,
    .build = body_build_live,
};
