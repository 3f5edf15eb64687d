/* The whitewater node. */
#include "nodes/whitewater/whitewater.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/view.h"
#include "engine/sim/stored.h"

extern const brine_solver_type whitewater_solver;

enum {
    REGION = WHITEWATER_SURFACE, /* among the node's inputs */
    VIEW,
    VELOCITY = 6 /* among its outputs */
};

/* Neighbours are sought one tile away, and two interact within four of foam's largest radii. */
static bool check_voxel(const whitewater_parameters *self, double voxel, brine_error *error) {
    double least = self->feature_size * brine_min(self->size_ratio, WHITEWATER_LARGEST_FOAM) / 2;
    return !(voxel < least) ||
           brine_fail(
               error,
               "voxels of %g m are too small for bubbles of radius %g m: lower 'feature_size'",
               voxel, 2 * least);
}

static bool check(const brine_node *node, brine_error *error) {
    const whitewater_parameters *self = node->parameters;
    return brine_check_clock(node, error) && check_voxel(self, self->voxel, error);
}

static const brine_node *within_region(brine_builder *builder, const brine_node *node, size_t input,
                                       const brine_node *share) {
    if (share && share->traits.role == BRINE_SURFACE) {
        brine_fail(brine_builder_error(builder),
                   "'%s' is a share from 0 to 1, not a surface: try 0.05 * shape:mask {}",
                   node->type->inputs[input].name);
        return NULL;
    }
    for (size_t shape = REGION; shape <= VIEW; shape++)
        if (share && !brine_is_absent(node, shape) && !(share->uniform && share->value[0] == 0))
            share = brine_make_within(builder, node->inputs[shape], share);
    return share;
}

/* `options` stand in for the node's parameters. */
static const brine_node *simulate(brine_builder *builder, const brine_node *node,
                                  const whitewater_parameters *options, const brine_node *water,
                                  const brine_node *collider) {
    const brine_node *inputs[WHITEWATER_INPUTS], *air = node->inputs[WHITEWATER_AIR];
    memcpy(inputs, node->inputs, REGION * sizeof(const brine_node *));
    if (brine_is_absent(node, WHITEWATER_AIR))
        air = brine_is_absent(node, WHITEWATER_COVER)
                  ? BRINE_MAKE(builder, "entrainment", {.node = water})
                  : brine_make_number(builder, 0);
    inputs[WHITEWATER_WATER] = inputs[WHITEWATER_SURFACE] = water;
    inputs[WHITEWATER_COLLIDER] = collider;
    inputs[WHITEWATER_AIR] = within_region(builder, node, WHITEWATER_AIR, air);
    inputs[WHITEWATER_COVER] =
        within_region(builder, node, WHITEWATER_COVER, node->inputs[WHITEWATER_COVER]);
    if (!brine_is_absent(node, VIEW))
        inputs[WHITEWATER_LIFE] =
            brine_make_within(builder, node->inputs[VIEW], inputs[WHITEWATER_LIFE]);
    inputs[WHITEWATER_VELOCITY] = water ? brine_make_channel(builder, water, "velocity") : NULL;
    brine_node settled = *node;
    if (!(settled.parameters = brine_arena_copy(&builder->nodes.arena, options, sizeof *options)))
        brine_fail_memory(brine_builder_error(builder));
    return brine_make_simulation(builder, &settled, &whitewater_solver, inputs, WHITEWATER_INPUTS);
}

static const brine_node *join(brine_builder *builder, const brine_node *const *states, size_t count,
                              const brine_leader *liquid) {
    const brine_node *state = states[0];
    if (count > 1)
        brine_fail(brine_builder_error(builder),
                   "'states' takes one each of its kinds, but has two of b.whitewater");
    whitewater_parameters options = *(const whitewater_parameters *)state->parameters;
    options.voxel = liquid->voxel;
    memcpy(options.gravity, liquid->gravity, sizeof options.gravity);
    if (!check_voxel(&options, options.voxel, builder->error))
        builder->failed = true;
    brine_node joined = *state;
    joined.parameters_key =
        brine_key_add(brine_key_add(state->parameters_key, &options.voxel, sizeof options.voxel),
                      options.gravity, sizeof options.gravity);
    return simulate(builder, &joined, &options, liquid->water,
                    brine_apply(builder, "min", liquid->solid, state->inputs[WHITEWATER_COLLIDER]));
}

#define NO_WATER                                                                                   \
    "it needs 'water'; or else put it in a liquid's 'states', and read the liquid's outputs"

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (brine_is_absent(node, WHITEWATER_WATER)) {
        if (node->output)
            brine_fail(brine_builder_error(builder), NO_WATER);
        return node;
    }
    whitewater_parameters options = *(const whitewater_parameters *)node->parameters;
    if (isnan(options.voxel))
        options.voxel = options.feature_size * brine_max(WHITEWATER_VOXEL, options.size_ratio / 2);
    const brine_node *simulation = simulate(builder, node, &options, node->inputs[WHITEWATER_WATER],
                                            node->inputs[WHITEWATER_COLLIDER]);
    return brine_apply(builder, "whitewater_result",
                       brine_make_stored_points(builder, simulation, 0), simulation);
}

static const brine_geometry *refuse(const brine_setup *setup, brine_error *error) {
    brine_fail(error, NO_WATER);
    return NULL;
}

/* ---- Outputs ---- */

static const brine_output outputs[] = {
    {"foam", BRINE_GEOMETRY, "The particles on the surface."},
    {"bubbles", BRINE_GEOMETRY, "Those under it."},
    {"aeration", BRINE_FLOAT, "The bubbles as a fog: the share of the water that is air."},
    {"small_bubbles", BRINE_GEOMETRY, "The bubbles that are round: up to four times the smallest."},
    {"large_bubbles", BRINE_FLOAT, "The others, as a surface of flattened shapes that wobble."},
    {"velocity", BRINE_VEC3, "The water's, with what the bubbles have added to it."},
    {0},
};

static const brine_node *expand_output(brine_builder *builder, const brine_node *node) {
    const brine_node *simulation = node->inputs[1];
    const whitewater_parameters *options = brine_simulation_of(simulation)->parameters;
    if (node->output == 0)
        return node;
    if (node->output != VELOCITY)
        return whitewater_output(builder, &(brine_solver_frames){simulation},
                                 outputs[node->output - 1].name);
    const brine_node *given = simulation->inputs[WHITEWATER_VELOCITY];
    return !options->two_way
               ? given
               : brine_apply(builder, "add", given,
                             brine_make_stored_grid(builder, simulation, "stirring",
                                                    BRINE_STORED_VECTOR, BRINE_LINEAR));
}

#define EXAMPLE "b.whitewater { b.plane {}, air = 0.02 * b.sphere {}:mask {}, feature_size = 0.02 }"

const brine_node_type BRINE_TYPE(whitewater_result) = {
    .name = "whitewater_result",
    .doc = "Whitewater's particles, with its other outputs.",
    .example = EXAMPLE,
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = brine_result_inputs,
    .outputs = outputs,
    .expand = expand_output,
    .build = brine_build_result,
};

/* ---- The descriptor ---- */

static const brine_input inputs[] = {
    {"water", BRINE_FLOAT,
     "Any surface with a velocity. Leave it out in a liquid's 'states', which then gives the "
     "voxel, gravity and the clock too, and needs no guiding.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, BRINE_NOWHERE},
    {"air", BRINE_FLOAT,
     "The share of the water that bubbles are added to fill. If both this and 'foam' are absent, "
     "the water's entrainment.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_ZERO_TO_ONE, -BRINE_HUGE},
    {"foam", BRINE_FLOAT,
     "The share of the surface that foam is added to cover, such as an ocean's whitecaps.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED | BRINE_ZERO_TO_ONE},
    {"collider", BRINE_FLOAT | BRINE_GEOMETRY,
     "Solids, which both keep out of: a surface or a mesh.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_SOLID, BRINE_NOWHERE},
    {"life", BRINE_FLOAT,
     "The mean seconds that foam lasts in a raft. A lone bubble lasts a third as long.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, 4},
    {"drift", BRINE_VEC3, "Foam's velocity over the water, as from wind, in m/s.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"region", BRINE_FLOAT, "A shape that they are born within. They may leave it.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, -BRINE_NOWHERE},
    BRINE_VIEW_INPUT,
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(whitewater_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(feature_size, BRINE_NUMBER), .unit = "m",
     .doc = "The smallest radius: 0.001 for a close-up, and up to 0.015 from afar. It scales the "
            "sizes, the voxel, the drag and the stiffness.",
     .initial = {0.005}, .minimum = 1e-5, .maximum = 10},
    {PARAMETER(size_ratio, BRINE_NUMBER), .doc = "The largest bubble's radius over the smallest's.",
     .initial = {10}, .minimum = 1, .maximum = 100},
    {PARAMETER(exponent, BRINE_NUMBER), .doc = "Their number falls as the radius to minus this.",
     .initial = {2.7}, .maximum = 20},
    {PARAMETER(two_way, BRINE_BOOLEAN),
     .doc = "Let bubbles move the water around them, which makes plumes and boils.",
     .initial = {true}},
    {PARAMETER(guiding, BRINE_NUMBER), .unit = "1/s",
     .doc = "The rate at which that water returns to its given velocity.", .initial = {0.3},
     .maximum = 1e6},
    {PARAMETER(voxel, BRINE_NUMBER), .unit = "m",
     .doc = "Of that water, and of emission. If absent, 20 times the feature size.",
     .flags = BRINE_OPEN, .minimum = 1e-6, .maximum = 1e6},
    {PARAMETER(gravity, BRINE_TRIPLE), .unit = "m/s²", .doc = "Bubbles rise against it.",
     .initial = {0, -BRINE_GRAVITY, 0}},
    {PARAMETER(stiffness, BRINE_NUMBER), .doc = "Scales the pressure in foam that is squeezed.",
     .initial = {1}, .maximum = 1e4},
    {PARAMETER(cohesion, BRINE_NUMBER), .unit = "m/s²",
     .doc = "How hard foam draws together into rafts.", .initial = {0.2}, .maximum = 1e4},
    {PARAMETER(mutual_drag, BRINE_NUMBER), .unit = "1/s",
     .doc = "The rate at which foam takes up its neighbours' velocity.", .initial = {10},
     .maximum = 1e6},
    {PARAMETER(drag, BRINE_NUMBER), .unit = "1/s",
     .doc = "The rate at which it takes up the water's.", .initial = {3}, .maximum = 1e6},
    {PARAMETER(life_spread, BRINE_NUMBER),
     .doc = "The standard deviation of the logarithm of its life.", .initial = {0.6}, .maximum = 3},
    {PARAMETER(budget, BRINE_INTEGER), .unit = "particles",
     .doc = "Beyond this it thins them all alike, and warns.", .initial = {5e6}, .minimum = 100,
     .maximum = 2e9},
    {PARAMETER(seed, BRINE_INTEGER), .doc = "Gives other births."},
    BRINE_CLOCK_PARAMETERS(whitewater_parameters, 1, 16),
    {0},
};

const brine_node_type BRINE_TYPE(whitewater) = {
    .name = "whitewater",
    .doc =
        "Simulates bubbles in any water, and the foam that they leave on it. Its value is all of "
        "the particles, with radius, age, is_foam, wear, crowding and travel.",
    .example = EXAMPLE,
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = inputs,
    .outputs = outputs,
    .parameters = {sizeof(whitewater_parameters), parameters},
    .flags = BRINE_JOINS,
    .variant = &(const brine_joiner){join, -1},
    .check = check,
    .expand = expand,
    .build = refuse,
};
