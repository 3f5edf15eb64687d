/* The liquid's node. */
#include "nodes/liquid/liquid.h"

#include "engine/geometry/names.h"
#include "engine/graph/builder.h"
#include "engine/graph/context.h"
#include "engine/nodekit/pose.h"

static bool check_ambient(const brine_node *node, brine_error *error) {
    const liquid_parameters *self = node->parameters;
    if (self->ambient_density == 0)
        return (brine_is_absent(node, LIQUID_CURRENT) && isnan(self->band)) ||
               brine_fail(error, "'current' and 'band' need an 'ambient_density'");
    return (brine_is_absent(node, LIQUID_GUIDE) && brine_is_absent(node, LIQUID_DRAFT) &&
            brine_is_absent(node, LIQUID_VISCOSITY) && brine_is_absent(node, LIQUID_BODIES) &&
            node->input_count == LIQUID_STATES && isnan(self->max_voxel)) ||
           brine_fail(error,
                      "'ambient_density' does not go with 'guide', 'draft', 'viscosity', 'bodies', "
                      "'states' or 'max_voxel'");
}

static bool check(const brine_node *node, brine_error *error) {
    const liquid_parameters *self = node->parameters;
    bool is_guided = !brine_is_absent(node, LIQUID_GUIDE) || !brine_is_absent(node, LIQUID_DRAFT);
    if (!brine_is_absent(node, LIQUID_GUIDE) && !brine_is_absent(node, LIQUID_DRAFT))
        return brine_fail(error, "it takes a 'guide' or a 'draft', but not both");
    if (!brine_check_clock(node, error) || !check_ambient(node, error))
        return false;
    if (isnan(self->max_voxel) && !brine_is_absent(node, LIQUID_REFINE))
        return brine_fail(error, "'refine' needs a 'max_voxel'");
    if (!is_guided && (!isnan(self->depth) || !isnan(self->edge) || self->guiding > 0))
        return brine_fail(error, "'depth', 'edge' and 'guiding' need a 'guide'");
    if (brine_is_absent(node, LIQUID_INITIAL) && brine_is_absent(node, LIQUID_EMITTER) &&
        !is_guided)
        return brine_fail(error, "it needs an 'initial' surface, an 'emitter' or a 'guide'");
    return !is_guided || !brine_is_absent(node, LIQUID_DOMAIN) ||
           brine_fail(error,
                      "a 'guide' or a 'draft' needs a 'domain', which is the region to simulate");
}

/* ---- Expanding ---- */

static const brine_node *channel_or(brine_builder *builder, const brine_node *surface,
                                    const char *name, const brine_node *otherwise) {
    const brine_node *channel = brine_find_channel(builder, surface, name);
    return channel ? channel : otherwise;
}

/* An attribute's value at birth: the emitter's channel in and around the emitter, and elsewhere
 * that of the initial surface or the guide. */
static const brine_node *attribute_field(brine_builder *builder, const brine_node *node,
                                         const brine_typed_name *wanted) {
    const brine_node *const *inputs = node->inputs;
    const char *name = wanted->name.text;
    const brine_node *bulk = channel_or(builder, inputs[LIQUID_INITIAL], name,
                                        channel_or(builder, inputs[LIQUID_GUIDE], name, NULL));
    const brine_node *emitted = channel_or(builder, inputs[LIQUID_EMITTER], name, NULL);
    const brine_node *zero = brine_make_number(builder, 0);
    if (!bulk && !emitted && liquid_is_tracer(name))
        return zero;
    if (!bulk && !emitted)
        brine_fail(brine_builder_error(builder),
                   "the attribute '%s' is not a channel of 'initial', 'emitter' or 'guide'", name);
    else if (brine_components(bulk ? bulk : emitted) > wanted->components)
        brine_fail(brine_builder_error(builder),
                   "the channel '%s' is a vector: name it \"%s:vec3\"", name, name);
    double voxel = ((const liquid_parameters *)node->parameters)->voxel;
    return BRINE_MAKE(builder, "select",
                      {.node = brine_apply(builder, "less", inputs[LIQUID_EMITTER],
                                           brine_make_number(builder, voxel))},
                      {.node = emitted ? emitted : zero}, {.node = bulk ? bulk : zero});
}

/* Whether an emitter has a velocity besides that of the transforms around it. */
static bool has_own_flow(brine_builder *builder, const brine_node *emitter) {
    while (!emitter->uniform && emitter->type->variant == &brine_transform_operation)
        emitter = emitter->inputs[0];
    const brine_node *velocity = brine_make_channel(builder, emitter, "velocity");
    return velocity && !(velocity->uniform && brine_length(velocity->value) == 0);
}

/* The water that the companions see: the live liquid, and beyond that any guide. */
static const brine_node *live_water(brine_builder *builder, const brine_node *node) {
    const brine_node *water = brine_make_with_velocity(builder, brine_make_live(builder, "surface"),
                                                       brine_make_live(builder, "velocity"));
    if (brine_is_absent(node, LIQUID_GUIDE))
        return water;
    const brine_node *mask = brine_make_live(builder, "layer");
    return BRINE_MAKE(builder, "blend", {.node = node->inputs[LIQUID_GUIDE]}, {.node = water},
                      {.node = BRINE_MAKE(builder, "clamp", {.node = mask})});
}

static brine_leader as_leader(brine_builder *builder, const brine_node *node,
                              const brine_node *collider) {
    const liquid_parameters *self = node->parameters;
    brine_leader leader = {
        live_water(builder, node),
        collider,
        node->inputs[LIQUID_SINK],
        self->voxel,
        self->density,
        self->gravity,
        !brine_is_absent(node, LIQUID_GUIDE),
        node->inputs[brine_is_absent(node, LIQUID_INITIAL) ? LIQUID_GUIDE : LIQUID_INITIAL],
        node->inputs[LIQUID_GUIDE],
        node->inputs[LIQUID_DOMAIN],
        liquid_edge(self) * self->voxel};
    const brine_node **bounded = self->walls ? &leader.solid : &leader.drain;
    if (!brine_is_absent(node, LIQUID_DOMAIN) && brine_is_absent(node, LIQUID_GUIDE))
        *bounded =
            brine_apply(builder, "min", *bounded,
                        BRINE_MAKE(builder, "negate", {.node = node->inputs[LIQUID_DOMAIN]}));
    return leader;
}

/* Lists the fields that give new particles their attributes, and returns how many there are. */
static size_t attribute_fields(brine_builder *builder, const brine_node *node,
                               const brine_node **fields) {
    const liquid_parameters *self = node->parameters;
    const brine_node *reference = node->inputs[LIQUID_REFERENCE];
    brine_typed_name names[BRINE_MAX_ATTRIBUTES];
    size_t count = 0, named = brine_list_names(self->attributes, names, BRINE_MAX_ATTRIBUTES);
    if (liquid_coarsest(self))
        fields[count++] = brine_make_number(builder, self->voxel);
    if (reference->traits.kind == BRINE_VEC3) {
        fields[count++] = reference;
        for (const char *const *axis = (const char *const[]){"x", "y", "z", NULL}; *axis; axis++)
            fields[count++] = BRINE_MAKE(builder, "gradient",
                                         {.node = brine_make_channel(builder, reference, *axis)});
    } else if (!brine_is_absent(node, LIQUID_REFERENCE)) {
        brine_fail(brine_builder_error(builder),
                   "'reference' must be a vector, such as b.position()");
    }
    for (size_t i = 0; i < named; i++)
        fields[count++] = attribute_field(builder, node, &names[i]);
    return count;
}

/* Returns the bodies' simulation, and adds them to the collider. */
static const brine_node *join_bodies(brine_builder *builder, const brine_node *node,
                                     const brine_node **collider) {
    const brine_node *const *list = &node->inputs[LIQUID_BODIES];
    size_t count = brine_unbundle(list, 1, NULL);
    const brine_node **bodies = calloc(count, sizeof(const brine_node *)), *simulation = NULL;
    if (!bodies) {
        brine_fail_memory(brine_builder_error(builder));
        return NULL;
    }
    brine_unbundle(list, 1, bodies);
    for (size_t i = 0; i < count && !builder->failed; i++)
        if (bodies[i]->type != brine_context_type(builder->nodes.context, "rigid_body"))
            brine_fail(brine_builder_error(builder), "'bodies' takes b.rigid_body, not b.%s",
                       bodies[i]->origin.type_name ? bodies[i]->origin.type_name
                                                   : bodies[i]->type->name);
    brine_leader leader = as_leader(builder, node, *collider);
    if (!builder->failed)
        simulation =
            ((const brine_joiner *)bodies[0]->type->variant)->join(builder, bodies, count, &leader);
    free(bodies);
    const brine_node *solid =
        simulation
            ? brine_simulation_of(simulation)->type->coupling.rigid->solid(builder, simulation)
            : NULL;
    *collider = brine_is_absent(node, LIQUID_COLLIDER)
                    ? solid
                    : brine_apply(builder, "union", *collider, solid);
    return simulation;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (!brine_is_absent(node, LIQUID_DRAFT))
        return liquid_follow_draft(builder, node);
    const brine_node
        *inputs[LIQUID_ATTRIBUTES + BRINE_REFERENCE_VECTORS + BRINE_MAX_ATTRIBUTES + 3];
    size_t count = LIQUID_ATTRIBUTES + attribute_fields(builder, node, inputs + LIQUID_ATTRIBUTES);
    memcpy(inputs, node->inputs, LIQUID_VELOCITY_OF * sizeof(const brine_node *));
    const brine_node *companions[BRINE_MAX_COMPANIONS], *bodies = NULL;
    if (!brine_is_absent(node, LIQUID_BODIES)) {
        bodies = join_bodies(builder, node, &inputs[LIQUID_COLLIDER]);
        if (builder->failed)
            return NULL;
        inputs[count++] = brine_make_channel(builder, inputs[LIQUID_COLLIDER], BRINE_BODY_CHANNEL);
    }
    if (liquid_coarsest(node->parameters))
        inputs[count++] = node->inputs[LIQUID_REFINE];
    inputs[LIQUID_FLUXED] =
        brine_make_number(builder, has_own_flow(builder, node->inputs[LIQUID_EMITTER]));
    for (size_t i = LIQUID_VELOCITY_OF; i < LIQUID_FLUXED; i++)
        inputs[i] = brine_make_channel(builder, inputs[i - LIQUID_VELOCITY_OF], "velocity");
    size_t joined = node->input_count - LIQUID_STATES;
    if (joined) {
        brine_leader leader = as_leader(builder, node, inputs[LIQUID_COLLIDER]);
        joined = brine_join_states(builder, node->inputs + LIQUID_STATES, joined, &leader,
                                   &inputs[LIQUID_FORCE], companions);
    }
    if (bodies && joined == BRINE_MAX_COMPANIONS)
        brine_fail(brine_builder_error(builder),
                   "with 'bodies', 'states' may have %d kinds of solver", BRINE_MAX_COMPANIONS - 1);
    else if (bodies)
        companions[joined++] = bodies;
    const brine_node *simulation =
        brine_make_simulation(builder, node, &liquid_solver, inputs, count);
    for (size_t i = 0; i < joined; i++)
        simulation = brine_make_accompanied(builder, simulation, companions[i]);
    const brine_node *surface =
        brine_make_stored_grid(builder, simulation, "surface", BRINE_STORED_SURFACE, BRINE_CUBIC);
    if (simulation && liquid_is_cut_by_graph(simulation))
        surface =
            BRINE_MAKE(builder, "as_surface",
                       {.node = brine_apply(builder, "max", surface,
                                            BRINE_MAKE(builder, "as_scalar",
                                                       {.node = node->inputs[LIQUID_DOMAIN]}))});
    return brine_apply(builder, "liquid_result", surface, simulation);
}

/* ---- The descriptor ---- */

#define SURFACE_INPUT BRINE_UNSAMPLED | BRINE_OPTIONAL

static const brine_input inputs[] = {
    {"initial", BRINE_FLOAT,
     "The liquid on the first frame, moving with its velocity. With a guide, it is the guide if "
     "absent.",
     SURFACE_INPUT, BRINE_NOWHERE},
    {"domain", BRINE_FLOAT,
     "A tank that holds it; or, with a guide, the region to simulate. It may move.", SURFACE_INPUT,
     -BRINE_NOWHERE},
    {"collider", BRINE_FLOAT | BRINE_GEOMETRY,
     "Solids of any thickness, as a surface or a mesh, closed or open. They push as they move.",
     SURFACE_INPUT | BRINE_SOLID, BRINE_NOWHERE},
    {"emitter", BRINE_FLOAT,
     "A shape that stays full. If it has a velocity besides that of its transforms, liquid crosses "
     "its boundary at that, out or in.",
     SURFACE_INPUT, BRINE_NOWHERE},
    {"guide", BRINE_FLOAT,
     "The water around the domain and below the simulated layer, with its velocity: an ocean, or "
     "any surface.",
     SURFACE_INPUT, BRINE_NOWHERE},
    {"sink", BRINE_FLOAT, "A shape that removes the liquid which enters it.", SURFACE_INPUT,
     BRINE_NOWHERE},
    {"force", BRINE_VEC3, "An acceleration besides gravity, in m/s².",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"viscosity", BRINE_FLOAT,
     "Kinematic, in m²/s: honey has about 0.005. With any, it sticks to solids.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED | BRINE_NOT_NEGATIVE},
    {"current", BRINE_VEC3, "The ambient fluid's own velocity.", BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"reference", BRINE_FIELD,
     "A position for the particles to carry, for b.fluid_texture. It is read where liquid starts, "
     "or comes in.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {"bodies", BRINE_GEOMETRY,
     "Rigid bodies, which push it and are pushed by it. b.motion reads their paths.",
     BRINE_UNSAMPLED | BRINE_LIST | BRINE_OPTIONAL},
    {"refine", BRINE_FLOAT,
     "With a max_voxel: the voxel wanted at each place, in m. Away from the surface and colliders "
     "it may be four times that, and whatever is thin has what it needs.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED | BRINE_NOT_NEGATIVE},
    {"draft", BRINE_FLOAT,
     "A coarser liquid, to simulate again within the domain. It is the guide, and gives its walls, "
     "and this keeps its shape and timing.",
     SURFACE_INPUT, BRINE_NOWHERE},
    {"states", BRINE_GEOMETRY,
     "What is simulated with it in one pass, and pushes it: a spray_state, a mist_state, an "
     "air_state, and a whitewater that has no 'water'.",
     BRINE_UNSAMPLED | BRINE_REPEATS | BRINE_OPTIONAL},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(liquid_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(voxel, BRINE_NUMBER), .unit = "m", .doc = "The cells' size.",
     .flags = BRINE_REQUIRED, .minimum = 1e-6, .maximum = 1e6},
    {PARAMETER(max_voxel, BRINE_NUMBER), .unit = "m",
     .doc = "Lets the cells double in size, up to this or 32 voxels, in the depths and where "
            "'refine' allows. If absent, all have one size.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(gravity, BRINE_TRIPLE), .unit = "m/s²", .doc = "0 for none.",
     .initial = {0, -BRINE_GRAVITY, 0}},
    {PARAMETER(density, BRINE_NUMBER), .unit = "kg/m³",
     .doc = "It scales the pressure, and resists surface tension.", .initial = {1000},
     .minimum = 1e-3, .maximum = 1e6},
    {PARAMETER(surface_tension, BRINE_NUMBER), .unit = "N/m",
     .doc = "Water has 0.072, which shows at voxels below 5 mm.", .maximum = 1e9},
    {PARAMETER(contact_angle, BRINE_NUMBER), .unit = "degrees",
     .doc = "At which surface tension makes it meet solids. Below 90 it wets them.",
     .initial = {90}, .maximum = 180},
    {PARAMETER(cohesive, BRINE_BOOLEAN), .doc = "Draw back particles that stray from the surface, "
                                                "as surface tension does at millimetre voxels."},
    {PARAMETER(ambient_density, BRINE_NUMBER), .unit = "kg/m³",
     .doc = "Of a second fluid all around it, which is solved for too. It does not go with a "
            "guide, viscosity, bodies, states or a max_voxel.",
     .maximum = 1e6},
    {PARAMETER(band, BRINE_NUMBER), .unit = "m",
     .doc = "How far around the liquid that fluid is solved for, held to between 8 and 64 voxels. "
            "If absent, 24.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(transfer, BRINE_CHOICE),
     .doc = "Between particles and grid: apic is smooth and keeps its energy, flip is lively and "
            "noisy, polypic keeps the most.",
     .choices = (const char *const[]){"apic", "flip", "polypic", NULL}},
    {PARAMETER(flip, BRINE_NUMBER),
     .doc = "With that transfer, the share of FLIP; the rest is PIC, which damps.",
     .initial = {0.95}, .maximum = 1},
    {PARAMETER(narrow_band, BRINE_BOOLEAN),
     .doc = "Keep particles only within three voxels of the surface. Attributes are then lost "
            "below that.",
     .initial = {true}},
    {PARAMETER(keep_volume, BRINE_BOOLEAN), .doc = "Make good the volume that errors add or lose.",
     .initial = {true}},
    {PARAMETER(walls, BRINE_BOOLEAN), .doc = "False lets liquid leave the domain, and removes it.",
     .initial = {true}},
    {PARAMETER(attributes, BRINE_TEXT), .flags = BRINE_WORDS,
     .doc = "Channels of the initial surface, the emitter or the guide for particles to carry, "
            "like { \"dye\", \"rest:vec3\" }. They become the liquid's channels. \"age\", in "
            "seconds, and \"vorticity\" or \"vorticity:vec3\", in 1/s, are worked out."},
    {PARAMETER(friction, BRINE_NUMBER),
     .doc = "The drag coefficient of colliders and walls: about 0.003 if they are smooth, and 0.03 "
            "for gravel. With 0, it slips.",
     .maximum = 1e6},
    {PARAMETER(seed, BRINE_INTEGER),
     .doc = "Places the particles otherwise, for another splash of the same kind."},
    {PARAMETER(depth, BRINE_NUMBER), .unit = "m",
     .doc = "Of a guided layer, below the guide, craters and colliders. If absent, 12 voxels.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(edge, BRINE_NUMBER), .unit = "m",
     .doc = "The width of a guided region's rim, where waves die away. If absent, 16 voxels.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(slope, BRINE_BOOLEAN), .doc = "Let the layer's depth fall to 0 across that rim.",
     .initial = {true}},
    {PARAMETER(guiding, BRINE_NUMBER), .unit = "1/s",
     .doc = "The rate at which the whole layer is drawn to the guide's velocity. With a draft, 0 "
            "chooses one.",
     .maximum = 1e6},
    {PARAMETER(guiding_size, BRINE_NUMBER), .unit = "m",
     .doc = "Waves much shorter than this are left free of that; with 0, none is, unless there is "
            "a draft.",
     .maximum = 1e9},
    {PARAMETER(cfl, BRINE_NUMBER), .unit = "voxels",
     .doc = "The furthest that it should move in a substep.", .initial = {2}, .minimum = 0.01,
     .maximum = 1000},
    {PARAMETER(capillary_cfl, BRINE_NUMBER),
     .doc = "The longest substep, over that at which surface tension is stable unaided. Above 1, "
            "its shortest ripples are slowed.",
     .initial = {1}, .minimum = 0.01, .maximum = 20},
    {PARAMETER(tolerance, BRINE_NUMBER),
     .doc = "The share of the divergence that the pressure may leave.", .initial = {1e-4},
     .minimum = 1e-7, .maximum = 0.05},
    BRINE_CLOCK_PARAMETERS(liquid_parameters, 1, 32),
    {0},
};

const brine_node_type BRINE_TYPE(liquid) = {
    .name = "liquid",
    .doc = "Simulates a liquid with FLIP, in a tank, in the open, or in a region of a sea. Frames "
           "are worked out when they are first asked for, and cached on disk.",
    .example = LIQUID_EXAMPLE,
    .flags = BRINE_NAMED | BRINE_VOXELS,
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .animated = true},
    .inputs = inputs,
    .outputs = liquid_outputs,
    .parameters = {sizeof(liquid_parameters), parameters},
    .check = check,
    .expand = expand,
};
