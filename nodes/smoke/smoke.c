/* The smoke's node. */
#include "nodes/smoke/smoke.h"

#include "engine/graph/builder.h"

extern const brine_solver_type smoke_solver, smoke_gas_solver;

static bool has_flow(const brine_node *node) {
    return !brine_is_absent(node, SMOKE_FLOW);
}

static bool check(const brine_node *node, brine_error *error) {
    if (brine_is_absent(node, SMOKE_INITIAL) && brine_is_absent(node, SMOKE_EMISSION))
        return brine_fail(error, "it needs an 'initial' density or an 'emission'");
    for (size_t input = SMOKE_WIND; has_flow(node) && input < SMOKE_FLOW; input++) {
        const brine_node *given = node->inputs[input];
        if (!given->uniform || brine_length(given->value) > 0)
            return brine_fail(error, "with a 'flow' there is no gas for '%s' to act on",
                              node->type->inputs[input].name);
    }
    return brine_check_clock(node, error);
}

static bool check_roles(const brine_node *node, brine_error *error) {
    for (size_t input = SMOKE_INITIAL; input <= SMOKE_EMISSION; input++)
        if (node->inputs[input]->traits.role == BRINE_SURFACE)
            return brine_fail(error, "'%s' is an amount, not a surface: try shape:mask {}",
                              node->type->inputs[input].name);
    return !has_flow(node) || node->inputs[SMOKE_FLOW]->traits.kind == BRINE_VEC3 ||
           brine_fail(error, "'flow' must be a vector, in m/s");
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (!check_roles(node, builder->error))
        return NULL;
    const brine_node *inputs[SMOKE_INPUTS];
    for (size_t i = 0; i < SMOKE_EMISSION_VELOCITY; i++)
        inputs[i] = node->inputs[i];
    inputs[SMOKE_FLOW] = has_flow(node) ? inputs[SMOKE_FLOW] : brine_make_live(builder, "velocity");
    inputs[SMOKE_EMISSION_VELOCITY] =
        brine_make_channel(builder, inputs[SMOKE_EMISSION], "velocity");
    inputs[SMOKE_COLLIDER_VELOCITY] =
        brine_make_channel(builder, inputs[SMOKE_COLLIDER], "velocity");
    const brine_node *simulation =
        brine_make_simulation(builder, node, &smoke_solver, inputs, SMOKE_INPUTS);
    const brine_node *velocity = inputs[SMOKE_FLOW];
    if (!has_flow(node)) {
        simulation = brine_make_accompanied(
            builder, simulation,
            brine_make_simulation(builder, node, &smoke_gas_solver, inputs, SMOKE_INPUTS));
        velocity = brine_make_stored_grid(builder, simulation, "velocity", BRINE_STORED_VECTOR,
                                          BRINE_LINEAR);
    }
    const brine_node *density = brine_make_between_frames(
        builder, simulation,
        brine_make_nearest_grid(builder, simulation, "density", BRINE_STORED_SCALAR, BRINE_LINEAR),
        velocity);
    return brine_make_with_velocity(builder, BRINE_MAKE(builder, "as_density", {.node = density}),
                                    velocity);
}

static const brine_input inputs[] = {
    {"initial", BRINE_FLOAT, "The density on the first frame.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_NOT_NEGATIVE},
    {"emission", BRINE_FLOAT,
     "The density that is added in a second, outside the collider. If it has a channel "
     "'velocity', it gives that to the gas at the same rate.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_NOT_NEGATIVE},
    {"collider", BRINE_FLOAT | BRINE_GEOMETRY,
     "Solids of any thickness, which push with their velocity: a surface or a mesh.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_SOLID, BRINE_NOWHERE},
    {"domain", BRINE_FLOAT,
     "An open region that the gas fills; smoke that leaves it is removed. If absent, the gas "
     "reaches 8 to 16 voxels beyond the smoke.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, -BRINE_NOWHERE},
    {"wind", BRINE_VEC3, "The velocity of the air that it starts with, and that comes in.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"force", BRINE_VEC3, "An acceleration of the gas, in m/s².",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"expansion", BRINE_FLOAT, "The rate, in 1/s, at which gas swells where the density is 1.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"flow", BRINE_FIELD, "A velocity that carries the smoke. With it, no gas is simulated.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(smoke_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(voxel, BRINE_NUMBER), .unit = "m",
     .doc = "The size of the gas's cells, and so of the smallest eddies.", .flags = BRINE_REQUIRED,
     .minimum = 1e-5, .maximum = 1e6},
    {PARAMETER(detail, BRINE_INTEGER), .doc = "How many times finer the smoke's voxels are.",
     .initial = {8}, .minimum = 4, .maximum = 128},
    {PARAMETER(buoyancy, BRINE_TRIPLE), .unit = "m/s²",
     .doc = "The gas's acceleration where the density is 1.", .initial = {0, 1, 0}},
    {PARAMETER(diffusion, BRINE_NUMBER), .unit = "m²/s", .doc = "Of the smoke through the gas.",
     .maximum = 1e6},
    {PARAMETER(fading, BRINE_NUMBER), .unit = "1/s", .doc = "The rate at which smoke vanishes.",
     .maximum = 1e6},
    {PARAMETER(smoothing, BRINE_NUMBER),
     .doc =
         "More diffusion, in voxels² for each unit of strain. It trades sharpness for less grain.",
     .initial = {0.3}, .maximum = 10},
    {PARAMETER(particles, BRINE_INTEGER),
     .doc = "With fewer in a voxel of smoke, they split; and with twice as many, they merge.",
     .initial = {4}, .minimum = 2, .maximum = 64},
    {PARAMETER(faintest, BRINE_NUMBER), .doc = "Smoke that is less dense gets no more particles.",
     .initial = {0.01}, .flags = BRINE_POSITIVE},
    {PARAMETER(flip, BRINE_NUMBER),
     .doc = "The share of FLIP; the rest is PIC, which damps eddies.", .initial = {0.95},
     .maximum = 1},
    {PARAMETER(cfl, BRINE_NUMBER), .unit = "voxels",
     .doc = "The furthest that the gas should move in a substep.", .initial = {1.5},
     .minimum = 0.01, .maximum = 5},
    BRINE_CLOCK_PARAMETERS(smoke_parameters, 1, 32),
    {0},
};

const brine_node_type BRINE_TYPE(smoke) = {
    .name = "smoke",
    .doc =
        "Simulates smoke on particles, in a gas with far coarser voxels, so that thin sheets and "
        "wisps stay sharp. It gives the density, with its velocity.",
    .example = "b.smoke { emission = 9 * b.sphere { radius = 2 }:mask { feather = 1 }, voxel = 2, "
               "detail = 4, domain = b.box { size = 7 } }",
    .flags = BRINE_NAMED | BRINE_VOXELS,
    .traits = {BRINE_FLOAT, BRINE_DENSITY, .animated = true},
    .inputs = inputs,
    .parameters = {sizeof(smoke_parameters), parameters},
    .check = check,
    .expand = expand,
};
