/* Gathering the airborne states into one simulation: a liquid's companion, or the airborne node. */
#include "nodes/airborne/airborne.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/view.h"
#include "engine/sim/stored.h"

#include <assert.h>

/* In m/s: over the voxel, the rate at which parcels are shed. They lie within a share of a voxel of
 * the surface, so that wears away at one speed whatever the voxel. */
#define LIQUID_SHEDDING 1.0
/* A surface lacks the thinnest water, which in a liquid's splash gives about half of the spray. */
#define FIELD_SHEDDING 2.0

enum {
    SPRAY,
    MIST,
    AIR,
    KINDS
};

static const char *const kinds[KINDS] = {"spray_state", "mist_state", "air_state"};

static const brine_node *speed_of(brine_builder *builder, const brine_node *spray) {
    if (!brine_is_absent(spray, SPRAY_SPEED))
        return spray->inputs[SPRAY_SPEED];
    /* An author's number is keyed by its value, and a node's own by its parameters. */
    const brine_node *former = brine_make_number(builder, 2.5);
    if (former && spray->inputs[SPRAY_SPEED] != brine_make_number(builder, BRINE_NOWHERE))
        former = brine_nodes_intern(&builder->nodes, former, builder->error);
    return BRINE_MAKE(builder, "revised", {.node = former},
                      {.node = brine_make_number(builder, 1.5)});
}

/* A node's place in `kinds`; or KINDS if it is not an airborne state. */
static size_t kind_of(const brine_node *node) {
    size_t kind = 0;
    while (kind < KINDS && strcmp(node->type->name, kinds[kind]) != 0)
        kind++;
    return kind;
}

/* Finds the node of each state. A state that is not listed is made with its defaults. */
static bool find_states(brine_builder *builder, const brine_node *const *listed, size_t count,
                        airborne_parameters *options, const brine_node *states[KINDS]) {
    bool *has[] = {&options->has_spray, &options->has_mist, &options->has_air};
    for (size_t kind = 0; kind < KINDS; kind++)
        if (!(states[kind] = brine_make(builder, kinds[kind], NULL, 0)))
            return false;
    for (size_t i = 0; i < count; i++) {
        size_t kind = kind_of(listed[i]);
        assert(kind < KINDS);
        if (*has[kind])
            return brine_fail(brine_builder_error(builder), "'states' has two of b.%s",
                              kinds[kind]);
        *has[kind] = true;
        states[kind] = listed[i];
    }
    return options->has_spray || !options->has_mist ||
           !brine_is_absent(states[MIST], MIST_INITIAL) ||
           brine_fail(brine_builder_error(builder),
                      "mist comes from spray: add b.spray_state {} to 'states'");
}

/* `model` has the parameters so far, and their key. `inputs` has the first four. */
static const brine_node *simulate(brine_builder *builder, brine_node model,
                                  const brine_node **inputs, const brine_node *const *listed,
                                  size_t count, bool is_alone) {
    airborne_parameters *options =
        brine_arena_copy(&builder->nodes.arena, model.parameters, sizeof *options);
    const brine_node *states[KINDS];
    if (!options)
        brine_fail_memory(brine_builder_error(builder));
    if (!options || !find_states(builder, listed, count, options, states))
        return NULL;
    options->spray = *(const spray_parameters *)states[SPRAY]->parameters;
    options->mist = *(const mist_parameters *)states[MIST]->parameters;
    options->air = *(const air_parameters *)states[AIR]->parameters;
    if (isnan(options->air.drag_scale))
        options->air.drag_scale = options->air.preset == AIR_PAHI ? 3 : 1;
    if (isnan(options->air.degree) && options->air.preset == AIR_PAHI)
        options->air.degree = 2.2;
    if (isnan(options->rate))
        options->rate = FIELD_SHEDDING / options->voxel;
    options->mist.radius =
        isnan(options->mist.radius) ? 0.07 * options->voxel : options->mist.radius;
    model.parameters = options;
    model.parameters_key =
        brine_key_add(model.parameters_key, &options->has_spray, KINDS * sizeof(bool));
    for (size_t kind = 0; kind < KINDS; kind++)
        model.parameters_key =
            brine_key_add(model.parameters_key, &states[kind]->parameters_key, sizeof(brine_key));
    memcpy(inputs + AIRBORNE_SPRAY, states[SPRAY]->inputs,
           SPRAY_INPUTS * sizeof(const brine_node *));
    memcpy(inputs + AIRBORNE_MIST, states[MIST]->inputs, MIST_INPUTS * sizeof(const brine_node *));
    if (brine_is_absent(states[SPRAY], SPRAY_DEPTH))
        inputs[AIRBORNE_SPRAY + SPRAY_DEPTH] = brine_make_number(builder, 0.4 * options->voxel);
    inputs[AIRBORNE_SPRAY + SPRAY_SPEED] = speed_of(builder, states[SPRAY]);
    inputs[AIRBORNE_WIND] = states[AIR]->inputs[0];
    for (size_t i = 0; i < 2; i++)
        inputs[i ? AIRBORNE_SOLID_VELOCITY : AIRBORNE_VELOCITY] =
            inputs[i] ? brine_make_channel(builder, inputs[i], "velocity") : NULL;
    inputs[AIRBORNE_EARLIER] = is_alone ? inputs[AIRBORNE_VELOCITY] : brine_make_number(builder, 0);
    inputs[AIRBORNE_MOTION] = BRINE_MAKE(
        builder, "select",
        {.node = brine_apply(builder, "less", inputs[AIRBORNE_WATER], inputs[AIRBORNE_COLLIDER])},
        {.node = inputs[AIRBORNE_VELOCITY]}, {.node = inputs[AIRBORNE_SOLID_VELOCITY]});
    return brine_make_simulation(builder, &model, &airborne_solver, inputs, AIRBORNE_INPUTS);
}

static const brine_node *join(brine_builder *builder, const brine_node *const *states, size_t count,
                              const brine_leader *liquid) {
    airborne_parameters options = {.voxel = liquid->voxel,
                                   .density = liquid->density,
                                   .rate = LIQUID_SHEDDING / liquid->voxel,
                                   .pools = !liquid->is_guided};
    memcpy(options.gravity, liquid->gravity, sizeof options.gravity);
    const brine_node *inputs[AIRBORNE_INPUTS] = {liquid->water, liquid->solid,
                                                 brine_make_number(builder, 1), liquid->drain};
    const double physics[] = {options.voxel, options.density, options.gravity[0],
                              options.gravity[1], options.gravity[2]};
    return simulate(builder,
                    (brine_node){.parameters = &options, .parameters_key = BRINE_KEY_OF(physics)},
                    inputs, states, count, false);
}

const brine_joiner airborne_joiner = {join, -2};

/* ---- The node ---- */

enum {
    VIEW = AIRBORNE_DRAIN + 1, /* among its inputs */
    STATES
};

static bool check(const brine_node *node, brine_error *error) {
    for (size_t i = STATES; i < node->input_count; i++)
        if (kind_of(node->inputs[i]) == KINDS)
            return brine_fail(error, "'states' takes b.spray_state, b.mist_state and b.air_state");
    return brine_check_clock(node, error);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *inputs[AIRBORNE_INPUTS], *usual[KINDS];
    memcpy(inputs, node->inputs, VIEW * sizeof(const brine_node *));
    const brine_node *mask = brine_is_absent(node, AIRBORNE_REGION)
                                 ? brine_find_channel(builder, inputs[AIRBORNE_WATER], "blend_mask")
                                 : BRINE_MAKE(builder, "mask", {.node = inputs[AIRBORNE_REGION]});
    inputs[AIRBORNE_REGION] = mask ? mask : brine_make_number(builder, 1);
    if (!brine_is_absent(node, VIEW)) {
        inputs[AIRBORNE_REGION] =
            brine_make_within(builder, node->inputs[VIEW], inputs[AIRBORNE_REGION]);
        inputs[AIRBORNE_DRAIN] =
            brine_make_with_outside(builder, inputs[AIRBORNE_DRAIN], node->inputs[VIEW]);
    }
    for (size_t kind = 0; kind < KINDS; kind++)
        if (!(usual[kind] = brine_make(builder, kinds[kind], NULL, 0)))
            return NULL;
    bool is_listed = node->input_count > STATES;
    const brine_node *simulation =
        simulate(builder, *node, inputs, is_listed ? node->inputs + STATES : usual,
                 is_listed ? node->input_count - STATES : KINDS, true);
    return brine_apply(builder, "airborne_result", brine_make_stored_points(builder, simulation, 0),
                       simulation);
}

static const brine_output outputs[] = {
    {"spray", BRINE_GEOMETRY, "The larger drops, with radius, age, crowding and neighbours."},
    {"mist", BRINE_GEOMETRY, "The smaller ones."},
    {"spray_surface", BRINE_FLOAT, "The spray as blobbies."},
    {"mist_fog", BRINE_FLOAT, "The mist as a fog: the share of the air that is water."},
    {"air", BRINE_VEC3, "The air's velocity."},
    {"roughened", BRINE_FLOAT, "The bulk, thinned and broken where it is shedding spray."},
    {0},
};

static const brine_node *expand_output(brine_builder *builder, const brine_node *node) {
    const brine_node *simulation = node->inputs[1];
    brine_solver_frames frames = {simulation, 0, simulation->inputs[AIRBORNE_WATER]};
    return node->output ? airborne_output(builder, &frames, outputs[node->output - 1].name) : node;
}

#define EXAMPLE                                                                                    \
    "b.airborne { b.sphere {}:with_channel('velocity', { 0, 9, 0 }), voxel = 0.3, preroll = 2, "   \
    "states = { b.spray_state { fill = 2 }, b.mist_state {}, b.air_state {} } }"

const brine_node_type BRINE_TYPE(airborne_result) = {
    .name = "airborne_result",
    .doc = "The airborne particles, with their other outputs.",
    .example = EXAMPLE,
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = brine_result_inputs,
    .outputs = outputs,
    .expand = expand_output,
    .build = brine_build_result,
};

static const brine_input inputs[] = {
    {"water", BRINE_FLOAT, "Any surface with a velocity. It is not changed.", BRINE_UNSAMPLED},
    {"collider", BRINE_FLOAT | BRINE_GEOMETRY,
     "Solids, which drops slide along: a surface or a mesh.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_SOLID, BRINE_NOWHERE},
    {"region", BRINE_FLOAT,
     "A shape that spray starts within. Endless water needs one, unless it is a liquid's "
     "composite.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, -BRINE_NOWHERE},
    {"sink", BRINE_FLOAT, "Removes the drops that enter it.", BRINE_UNSAMPLED | BRINE_OPTIONAL,
     BRINE_NOWHERE},
    BRINE_VIEW_INPUT,
    {"states", BRINE_GEOMETRY,
     "A spray_state, a mist_state and an air_state, or some of them. If absent, all three.",
     BRINE_UNSAMPLED | BRINE_REPEATS | BRINE_OPTIONAL},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(airborne_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(voxel, BRINE_NUMBER), .unit = "m", .flags = BRINE_REQUIRED, .minimum = 1e-6,
     .maximum = 1e6,
     .doc = "Of the air; about the water's own. Each parcel that it sheds is an eighth of one."},
    {PARAMETER(rate, BRINE_NUMBER), .unit = "1/s", .flags = BRINE_OPEN, .maximum = 1e4,
     .doc = "How often the same water is shed, while it passes the thresholds. If absent, 2 m/s "
            "over the voxel, which gives about as much spray as a liquid's own states."},
    {PARAMETER(gravity, BRINE_TRIPLE), .unit = "m/s²", .doc = "As the water had it.",
     .initial = {0, -BRINE_GRAVITY, 0}},
    {PARAMETER(density, BRINE_NUMBER), .unit = "kg/m³", .doc = "Of the water.", .initial = {1000},
     .minimum = 1e-3, .maximum = 1e6},
    BRINE_CLOCK_PARAMETERS(airborne_parameters, 2, 1000),
    {0},
};

const brine_node_type BRINE_TYPE(airborne) = {
    .name = "airborne",
    .doc = "Adds spray, mist and air to water that is already simulated. Its value is all of the "
           "drops, with is_spray.",
    .example = EXAMPLE,
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = inputs,
    .outputs = outputs,
    .parameters = {sizeof(airborne_parameters), parameters},
    .check = check,
    .expand = expand,
};
