/* Rigid bodies as points for `follow`: as their solver has them now, or from its frames. */
#include "nodes/bodies/bodies.h"

#include "brine_kernel.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/share.h"
#include "engine/sim/stored.h"

typedef struct placement {
    body_pose pose;
    double velocity[6], scale, id;
    double rest[3], low[3], high[3]; /* in the shape's space */
} placement;

typedef struct placements {
    BRINE_ARRAY(placement) all;
    bool are_many;
} placements;

/* One body's point is its centre of mass. Those of many are their shapes' origins, as `instance`
 * and other programs expect. */
static void set_point(brine_geometry *points, size_t i, const placement *one, bool are_many) {
    brine_affine axes = body_axes_of(one->pose.turn);
    double vectors[10][3] = {{0}}, arm[3];
    for (int c = 0; c < 3; c++)
        arm[c] = are_many ? -one->scale * brine_dot(axes.rows[c], one->rest) : 0;
    brine_point_velocity(one->velocity, arm, vectors[1]);
    body_angles_of(&axes, vectors[6]);
    for (int c = 0; c < 3; c++) {
        vectors[0][c] = one->pose.position[c] + arm[c];
        vectors[2][c] = one->velocity[3 + c];
        for (int axis = 0; axis < 3; axis++)
            vectors[3 + axis][c] = axes.rows[c][axis];
        vectors[7][c] = are_many ? 0 : one->rest[c];
        vectors[8][c] = one->low[c];
        vectors[9][c] = one->high[c];
    }
    for (size_t k = 0; k < BRINE_COUNT_OF(vectors); k++)
        brine_attribute_set_vector(&points->attributes[k], i, vectors[k]);
    brine_attribute_set(&points->attributes[BRINE_COUNT_OF(vectors)], 0, i, one->scale);
    brine_attribute_set(&points->attributes[BRINE_COUNT_OF(vectors) + 1], 0, i, one->id);
}

static brine_geometry *make_points(const void *user, brine_error *error) {
    const placements *given = user;
    const char *const names[] = {"velocity", "spin", "axis_x", "axis_y", "axis_z",
                                 "rotate",   "rest", "low",    "high"};
    brine_geometry *points = brine_geometry_create(given->all.count);
    bool ok = points;
    for (size_t k = 0; ok && k < BRINE_COUNT_OF(names); k++)
        ok = brine_geometry_add(points, names[k],
                                k ? BRINE_ATTRIBUTE_DOUBLE : BRINE_ATTRIBUTE_FLOAT, 3);
    if (!ok || !brine_geometry_add(points, "scale", BRINE_ATTRIBUTE_FLOAT, 1) ||
        !brine_geometry_add(points, "id", BRINE_ATTRIBUTE_INTEGER, 1))
        return brine_geometry_abandon(points, error);
    for (size_t i = 0; i < given->all.count; i++)
        set_point(points, i, &given->all.items[i], given->are_many);
    return points;
}

/* It frees the placements. */
static const brine_geometry *share_points(const brine_setup *setup, placements *given,
                                          bool is_whole, brine_error *error) {
    brine_key key =
        brine_key_add(setup->node->key, given->all.items, given->all.count * sizeof(placement));
    const brine_geometry *points = is_whole || brine_fail_memory(error)
                                       ? brine_share_geometry(setup, key, make_points, given, error)
                                       : NULL;
    free(given->all.items);
    return points;
}

/* ---- Live. Within a substep, a body keeps its mean velocity. ---- */

static const body_group *find_live(const brine_setup *setup, const bodies **owner) {
    const brine_solver *solver = setup->snapshot->solver;
    while (solver && solver->type != &bodies_solver)
        solver = solver->next;
    *owner = (const bodies *)solver;
    for (size_t i = 0; solver && (*owner)->all && i < (*owner)->group_count; i++)
        if (body_is_same((*owner)->groups[i].node, setup->node))
            return &(*owner)->groups[i];
    return NULL;
}

const brine_geometry *body_build_live(const brine_setup *setup, brine_error *error) {
    const bodies *self = NULL;
    const body_group *group = find_live(setup, &self);
    if (!group) {
        brine_fail(error, "it moves only within the inputs of the liquid that has it among its "
                          "'bodies': elsewhere, use water:motion(body)");
        return NULL;
    }
    placements given = {.are_many = body_has(group, BODY_POINTS)};
    bool ok = true;
    for (const body *one = self->all + group->first;
         ok && one < self->all + group->first + group->count; one++) {
        placement added = {body_advance(&one->started, one->travel, setup->time - self->began),
                           .scale = one->scale, .id = (double)(one - self->all)};
        memcpy(added.velocity, one->travel, sizeof added.velocity);
        memcpy(added.rest, group->rest, sizeof added.rest);
        memcpy(added.low, group->shape.box.low, sizeof added.low);
        memcpy(added.high, group->shape.box.high, sizeof added.high);
        ok = (setup->node->output == BODY_SOLIDS && !body_is_solid(one)) ||
             BRINE_PUSH(given.all, added);
    }
    return share_points(setup, &given, ok, error);
}

/* ---- Stored ---- */

typedef struct stored_bodies {
    int place, group;
} stored_bodies;

static int compare_ids(const void *a, const void *b) {
    double first = ((const placement *)a)->id, second = ((const placement *)b)->id;
    return (first > second) - (first < second);
}

static bool read_frame(const brine_setup *setup, int frame, placements *found, brine_error *error) {
    const stored_bodies *self = setup->node->parameters;
    const brine_geometry *points = brine_stored_points(setup, frame, self->place, error);
    const char *const names[] = {"turn", "velocity", "spin",   "rest", "low",
                                 "high", "turn_w",   "radius", "id",   "group"};
    const brine_attribute *attributes[BRINE_COUNT_OF(names)];
    for (size_t k = 0; k < BRINE_COUNT_OF(names); k++)
        if (!points ||
            !(attributes[k] = brine_geometry_require(points, names[k], k < 6 ? 3 : 1, error)))
            return false;
    for (size_t i = 0; i < points->point_count; i++) {
        placement one;
        double *const members[] = {one.pose.turn,     one.velocity, one.velocity + 3,
                                   one.rest,          one.low,      one.high,
                                   one.pose.turn + 3, &one.scale,   &one.id};
        if (brine_attribute_get(attributes[BRINE_COUNT_OF(members)], 0, i) != self->group)
            continue;
        brine_point_position(points, i, one.pose.position);
        for (size_t k = 0; k < BRINE_COUNT_OF(members); k++)
            for (int c = 0; c < attributes[k]->components; c++)
                members[k][c] = brine_attribute_get(attributes[k], c, i);
        if (!BRINE_PUSH(found->all, one))
            return brine_fail_memory(error);
    }
    if (found->all.count)
        qsort(found->all.items, found->all.count, sizeof(placement), compare_ids);
    return true;
}

/* The centre takes a cubic through both ends, with their velocities. Across an impact that would
 * dip into the floor, so each is held to what a smooth move could have. The turn is a blend of
 * where each end's spin would take it, which holds for any number of turns in a frame. */
static body_pose pose_between(const placement ends[2], double seconds, double t) {
    body_pose first = body_advance(&ends[0].pose, ends[0].velocity, t * seconds);
    body_pose last = body_advance(&ends[1].pose, ends[1].velocity, (t - 1) * seconds);
    double way[6];
    body_velocity_between(&first, &last, 1, way);
    body_pose pose = body_advance(&first, way, t * t * (3 - 2 * t));
    for (int c = 0; c < 3; c++) {
        double move = ends[1].pose.position[c] - ends[0].pose.position[c], rates[2];
        double most = 3 * fabs(move) + BRINE_GRAVITY * seconds * seconds;
        for (int end = 0; end < 2; end++)
            rates[end] = brine_clamp(ends[end].velocity[c] * seconds, -most, most);
        pose.position[c] = ends[0].pose.position[c] + t * t * (3 - 2 * t) * move +
                           t * (1 - t) * ((1 - t) * rates[0] - t * rates[1]);
    }
    return pose;
}

static const brine_geometry *build_stored(const brine_setup *setup, brine_error *error) {
    const double instant = 1e-4; /* of a frame */
    const brine_tempo *tempo = brine_setup_tempo(setup);
    double age = 0;
    int frame =
        brine_frame_before(brine_first_frame(setup->node->inputs[0]), setup->time, tempo, &age);
    double length = brine_frame_length(tempo, frame + 1);
    placements now = {.are_many = !brine_is_absent(setup->node->inputs[1], BODY_POINTS)},
               next = {{0}};
    bool ok = read_frame(setup, frame, &now, error) &&
              (age == 0 || read_frame(setup, frame + 1, &next, error));
    for (size_t i = 0; ok && i < now.all.count && i < next.all.count; i++) {
        const placement ends[] = {now.all.items[i], next.all.items[i]};
        double t = brine_min(age / length, 1 - instant);
        body_pose pose = pose_between(ends, length, t),
                  soon = pose_between(ends, length, t + instant);
        now.all.items[i].pose = pose_between(ends, length, age / length);
        body_velocity_between(&pose, &soon, instant * length, now.all.items[i].velocity);
    }
    free(next.all.items);
    if (ok)
        return share_points(setup, &now, true, error);
    free(now.all.items);
    return NULL;
}

#define A_MOTION A_POOL(A_BODY) ":motion(" A_BODY ")"

const brine_node_type BRINE_TYPE(stored_bodies) = {
    .name = "stored_bodies",
    .doc = "The points of one rigid_body, on smooth curves between a liquid's frames.",
    .example = A_MOTION,
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"simulation", BRINE_GEOMETRY, "The liquid.", BRINE_UNSAMPLED},
                                    {"body", BRINE_GEOMETRY, "The rigid_body.", BRINE_UNSAMPLED},
                                    {0}},
    .parameters = {sizeof(stored_bodies),
                   (const brine_parameter[]){{BRINE_PARAMETER(stored_bodies, place, BRINE_INTEGER),
                                              .doc = "Of the bodies' solver among the companions."},
                                             {BRINE_PARAMETER(stored_bodies, group, BRINE_INTEGER),
                                              .doc = "Of the rigid_body among the bodies."},
                                             {0}}},
    .build = build_stored,
};

/* ---- motion ---- */

/* Where a body is in a simulation, counting from 0; or -1. */
static int find_group(const brine_node *simulation, const brine_node *wanted, bool *is_starved) {
    const brine_simulation *leader = brine_simulation_of(simulation);
    const brine_node *last =
        leader && leader->companion_count ? leader->companions[leader->companion_count - 1] : NULL;
    if (!last || brine_simulation_of(last)->type != &bodies_solver)
        return -1;
    size_t count = brine_unbundle(last->inputs, last->input_count, NULL);
    const brine_node **inputs = calloc(count, sizeof(const brine_node *));
    int group = -1;
    if (!(*is_starved = !inputs))
        brine_unbundle(last->inputs, last->input_count, inputs);
    for (size_t first = BODIES_GROUPS; inputs && first < count; first += BODY_STRIDE)
        if (body_is_same(inputs[first + BODY_NODE], wanted))
            group = (int)((first - BODIES_GROUPS) / BODY_STRIDE);
    free(inputs);
    return group;
}

static const brine_node *expand_motion(brine_builder *builder, const brine_node *node) {
    const brine_node *water = node->inputs[0], *wanted = node->inputs[1];
    bool is_starved = false;
    if (strcmp(water->type->name, "liquid_result") != 0) {
        brine_fail(brine_builder_error(builder),
                   "'liquid' must be a b.liquid itself, and not one of its outputs");
        return NULL;
    }
    const brine_node *simulation = water->inputs[1];
    int group = find_group(simulation, wanted, &is_starved);
    if (is_starved)
        brine_fail_memory(brine_builder_error(builder));
    else if (group < 0)
        brine_fail(brine_builder_error(builder),
                   "'body' must be a b.rigid_body that is among the liquid's 'bodies'");
    return BRINE_MAKE(
        builder, "stored_bodies", {.node = simulation}, {.node = wanted},
        BRINE_NAMED_NUMBER("place", (double)brine_simulation_of(simulation)->companion_count),
        BRINE_NAMED_NUMBER("group", group));
}

const brine_node_type BRINE_TYPE(motion) = {
    .name = "motion",
    .doc = "How a rigid body moves in a liquid, as a point for `follow`: shape:follow { "
           "water:motion(body) }. A body with `points` gives one for each, with its `rotate` and "
           "`scale`.",
    .example = A_MOTION,
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = (const brine_input[]){{"liquid", BRINE_FLOAT, "A b.liquid.", BRINE_UNSAMPLED},
                                    {"body", BRINE_GEOMETRY, "One of its `bodies`.",
                                     BRINE_UNSAMPLED},
                                    {0}},
    .expand = expand_motion,
};
