/* The node b.shore, and its outputs as fields made from its stored sheets. */
#include "nodes/shore/shore.h"

#include "engine/graph/builder.h"

enum {
    SURFACE = 1,
    HEIGHT,
    VELOCITY,
    DEPTH,
    BREAKING,
    FOAM,
    WET
};

/* What the outputs are made from. */
typedef struct parts {
    brine_builder *builder;
    const brine_node *node, *simulation;
    const brine_node *sea; /* NULL if it has none */
    const brine_node *y;
} parts;

static const brine_node *sheet(const parts *from, const char *name) {
    return brine_make_stored_sheet(from->builder, from->simulation, name, BRINE_STORED_SCALAR);
}

/* A shutter extrapolates it beyond its frames. */
static const brine_node *share(const parts *from, const char *name) {
    return BRINE_MAKE(from->builder, "clamp", {.node = sheet(from, name)});
}

static const brine_node *vector_sheet(const parts *from, const char *name) {
    return brine_make_stored_sheet(from->builder, from->simulation, name, BRINE_STORED_VECTOR);
}

static const brine_node *mix(const parts *from, const brine_node *base, const brine_node *layer,
                             const brine_node *mask) {
    return BRINE_MAKE(from->builder, "blend", {.node = base}, {.node = layer}, {.node = mask});
}

static const brine_node *plain(const parts *from, const brine_node *surface) {
    return BRINE_MAKE(from->builder, "as_scalar", {.node = surface});
}

/* `inside` within the region, and across its rim `outside`, which is left out without a sea. */
static const brine_node *within(const parts *from, const brine_node *outside,
                                const brine_node *inside) {
    return from->sea ? mix(from, outside, inside, sheet(from, "mask")) : inside;
}

/* The sea with its waves calmed, and its channels likewise. */
static const brine_node *calmed(const parts *from) {
    return from->sea ? mix(from, plain(from, from->sea), from->y, sheet(from, "calm")) : from->y;
}

/* The height of the sample above the surface. */
static const brine_node *above(const parts *from) {
    return brine_apply(from->builder, "subtract", calmed(from), sheet(from, "change"));
}

/* They are read as far under the sea's own surface as the sample is under the shore's. */
static const brine_node *short_waves_velocity(const parts *from) {
    brine_builder *builder = from->builder;
    const brine_node *all = from->simulation->inputs[SHORE_SEA_VELOCITY],
                     *zero = brine_make_number(builder, 0);
    const brine_node *long_waves =
        brine_apply(builder, "widen", all,
                    brine_make_stored_statistic(builder, from->simulation, "filter_width"));
    const brine_node *lift = brine_apply(builder, "subtract", above(from), plain(from, from->sea));
    return brine_apply(
        builder, "carry", brine_apply(builder, "subtract", all, long_waves),
        BRINE_MAKE(builder, "vector", {.node = zero}, {.node = lift}, {.node = zero}));
}

/* From the bed to the surface, it goes sideways as a parabola and upward as a line. */
static const brine_node *velocity(const parts *from) {
    brine_builder *builder = from->builder;
    const brine_node *depth = brine_apply_number(builder, "max", sheet(from, "depth"), 1e-3);
    const brine_node *up =
        BRINE_MAKE(builder, "clamp",
                   {.node = brine_apply_number(
                        builder, "add", brine_apply(builder, "divide", above(from), depth), 1)});
    const brine_node *square = brine_apply(builder, "multiply", up, up),
                     *low = vector_sheet(from, "bed_velocity");
    const brine_node *own = brine_apply(
        builder, "add", low,
        brine_apply(
            builder, "multiply",
            brine_apply(builder, "subtract", vector_sheet(from, "surface_velocity"), low),
            BRINE_MAKE(builder, "vector", {.node = square}, {.node = up}, {.node = square})));
    if (!from->sea)
        return own;
    const brine_node *kept =
        brine_apply(builder, "subtract", sheet(from, "mask"), sheet(from, "calm"));
    return brine_apply(
        builder, "add", within(from, from->simulation->inputs[SHORE_SEA_VELOCITY], own),
        mix(from, brine_make_zero_vector(builder), short_waves_velocity(from), kept));
}

static const brine_node *mark(const parts *from, int output) {
    brine_builder *builder = from->builder;
    const brine_node *outside = brine_make_number(builder, 0);
    if (output == WET && from->sea)
        outside = BRINE_MAKE(builder, "mask",
                             {.node = brine_apply_number(builder, "offset", from->sea, 0.1)},
                             BRINE_NAMED_NUMBER("feather", 0.1));
    return within(from, outside, share(from, from->node->type->outputs[output - 1].name));
}

static const brine_node *channel_or_zero(const parts *from, const brine_node *field,
                                         const char *name) {
    const brine_node *found = field ? brine_find_channel(from->builder, field, name) : NULL;
    return found ? found : brine_make_number(from->builder, 0);
}

static const brine_node *surface(const parts *from) {
    brine_builder *builder = from->builder;
    const brine_node *result = BRINE_MAKE(builder, "as_surface", {.node = above(from)});
    if (!from->sea)
        result = brine_apply(builder, "intersection", result, from->node->inputs[SHORE_REGION]);
    const struct {
        const char *name;
        const brine_node *value;
    } channels[] = {
        {"velocity", velocity(from)},
        {"breaking", mark(from, BREAKING)},
        {"foam", mark(from, FOAM)},
        {"wet", mark(from, WET)},
        {"whitecaps", mix(from, channel_or_zero(from, calmed(from), "whitecaps"),
                          brine_make_number(builder, 1), mark(from, FOAM))},

        {"displacement", within(from, channel_or_zero(from, from->sea, "displacement"),
                                vector_sheet(from, "travel"))},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(channels); i++)
        result = BRINE_MAKE(builder, "with_channel", {.node = result}, {.node = channels[i].value},
                            BRINE_WORD(channels[i].name));
    return result;
}

static bool check_inputs(const brine_node *node, brine_error *error) {
    static const size_t surfaces[] = {SHORE_SEA, SHORE_REGION, SHORE_INITIAL, SHORE_EMITTER};
    for (size_t i = 0; i < BRINE_COUNT_OF(surfaces); i++)
        if (node->inputs[surfaces[i]]->traits.role != BRINE_SURFACE &&
            (surfaces[i] == SHORE_REGION || !brine_is_absent(node, surfaces[i])))
            return brine_fail(error, "'%s' must be a surface (as_surface makes one of a distance)",
                              node->type->inputs[surfaces[i]].name);
    return !node->inputs[SHORE_REGION]->traits.animated ||
           brine_fail(error, "'region' must stand still");
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    brine_error error;
    if (!check_inputs(node, &error)) {
        brine_fail(brine_builder_error(builder), "%s", error.message);
        return NULL;
    }
    const brine_node *inputs[SHORE_INPUTS];
    memcpy(inputs, node->inputs, SHORE_SEA_VELOCITY * sizeof(const brine_node *));
    inputs[SHORE_SEA_VELOCITY] = brine_make_channel(builder, inputs[SHORE_SEA], "velocity");
    inputs[SHORE_INITIAL_VELOCITY] = brine_make_channel(builder, inputs[SHORE_INITIAL], "velocity");
    inputs[SHORE_EMITTER_VELOCITY] = brine_make_channel(builder, inputs[SHORE_EMITTER], "velocity");
    parts from = {builder, node,
                  brine_make_simulation(builder, node, &shore_solver, inputs, SHORE_INPUTS),
                  brine_is_absent(node, SHORE_SEA) ? NULL : inputs[SHORE_SEA],
                  BRINE_MAKE(builder, "component",
                             {.node = brine_make(builder, "position", NULL, 0)}, BRINE_WORD("y"))};
    if (!from.simulation)
        return NULL;
    switch (node->output) {
    case 0:
    case SURFACE:
        return surface(&from);
    case HEIGHT:
        return BRINE_MAKE(builder, "sea_level",
                          {.node = BRINE_MAKE(builder, "negate", {.node = above(&from)})});
    case VELOCITY:
        return velocity(&from);
    case DEPTH:
        return within(&from, brine_make_number(builder, 0),
                      brine_apply_number(builder, "max", sheet(&from, "depth"), 0));
    default:
        return mark(&from, node->output);
    }
}

/* ---- The descriptor ---- */

static bool check(const brine_node *node, brine_error *error) {
    const shore_parameters *self = node->parameters;
    bool has_sea = !brine_is_absent(node, SHORE_SEA);
    if (has_sea && self->walls)
        return brine_fail(error,
                          "'walls' would shut the sea out: give its water as 'initial' instead");
    if (!has_sea && self->breakers.count)
        return brine_fail(error, "'breakers' need a 'sea' to come from, if only b.plane {}");
    if (!has_sea && brine_is_absent(node, SHORE_INITIAL) && brine_is_absent(node, SHORE_EMITTER) &&
        brine_is_absent(node, SHORE_RAIN))
        return brine_fail(error,
                          "it has no water: give it a 'sea', an 'initial', an 'emitter' or 'rain'");
    if (self->edge < 4 * self->cell)
        return brine_fail(error, "'edge' must be at least 4 cells, which is %g m", 4 * self->cell);
    return brine_check_clock(node, error);
}

#define SURFACE_INPUT BRINE_UNSAMPLED | BRINE_OPTIONAL
#define FIELD_INPUT BRINE_UNSAMPLED | BRINE_DEFAULTED

static const brine_input inputs[] = {
    {"sea", BRINE_FLOAT,
     "The water around the region, whose value is the height above it: an ocean, or a plane.",
     SURFACE_INPUT, BRINE_NOWHERE},
    {"bed", BRINE_FLOAT | BRINE_GEOMETRY,
     "The ground, as a surface or a mesh, of which the lowest upward face counts; or as plain "
     "numbers, its height.",
     BRINE_UNSAMPLED | BRINE_SOLID},
    {"region", BRINE_FLOAT,
     "A shape whose outline, halfway up it, bounds what is simulated. It should be tall enough to "
     "hold the water.",
     BRINE_UNSAMPLED},
    {"initial", BRINE_FLOAT,
     "The water at first, in place of the sea's. It reaches from the bed to this surface's top.",
     SURFACE_INPUT, BRINE_NOWHERE},
    {"emitter", BRINE_FLOAT,
     "Keeps the water under it up to its top, and at its velocity if it has one.", SURFACE_INPUT,
     BRINE_NOWHERE},
    {"rain", BRINE_FLOAT, "Metres of depth that are added in a second. Below 0 it drains.",
     FIELD_INPUT},
    {"manning", BRINE_FLOAT,
     "The bed's roughness, as Manning's n: 0.012 for concrete, 0.02 for sand and 0.04 for stones.",
     FIELD_INPUT | BRINE_NOT_NEGATIVE, 0.02},
    {"threshold", BRINE_FLOAT,
     "A wave breaks once its front rises this many times as fast as √(g × depth). Lower breaks "
     "sooner.",
     FIELD_INPUT | BRINE_ABOVE_ZERO, 0.4},
    {0},
};

static const brine_output outputs[] = {
    {"surface", BRINE_FLOAT, "The shore itself. On dry land it lies under the ground."},
    {"height", BRINE_FLOAT, "The surface's y above or below the sample, in metres."},
    {"velocity", BRINE_VEC3, "Of the water at the sample; above the surface, of the surface."},
    {"depth", BRINE_FLOAT, "Of the simulated water, in metres. It fades to 0 across the rim."},
    {"breaking", BRINE_FLOAT, "1 on a breaking front, falling to 0 within about a depth of it."},
    {"foam", BRINE_FLOAT, "The share of the surface that broken waves have left white."},
    {"wet", BRINE_FLOAT, "1 where water lies on the ground, falling to 0 as that dries."},
    {0},
};

static const brine_parameter breaker_parameters[] = {
    {BRINE_PARAMETER(shore_breaker, at, BRINE_TRIPLE), .unit = "m",
     .doc = "Where it starts to break. Its y does not count.", .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(shore_breaker, frame, BRINE_NUMBER), .doc = "On which it does.",
     .flags = BRINE_REQUIRED, .minimum = -1e6, .maximum = 1e6},
    {BRINE_PARAMETER(shore_breaker, period, BRINE_NUMBER), .unit = "s",
     .doc = "A longer wave stands up more steeply.", .initial = {10}, .minimum = 0.1,
     .maximum = 100},
    {BRINE_PARAMETER(shore_breaker, direction, BRINE_NUMBER), .unit = "degrees",
     .doc = "Where it travels to, from +x toward +z."},
    {BRINE_PARAMETER(shore_breaker, height, BRINE_NUMBER), .unit = "m",
     .doc =
         "From trough to crest as it enters. If absent, that which the depth at its place breaks.",
     .flags = BRINE_OPEN | BRINE_POSITIVE, .maximum = 1e3},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(shore_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(cell, BRINE_NUMBER), .unit = "m", .doc = "The width of its columns.",
     .initial = {0.5}, .minimum = 1e-4, .maximum = 1e4},
    {PARAMETER(breakers, BRINE_ROWS),
     .doc = "Waves that are sent in so as to break at a place, on a frame.",
     .row = {sizeof(shore_breaker), breaker_parameters}},
    {PARAMETER(settle, BRINE_NUMBER), .unit = "s",
     .doc = "How long it runs before its first frame, storing nothing. If absent, as long as the "
            "sea's waves take to "
            "cross the region; or with an 'initial', not at all.",
     .flags = BRINE_OPEN, .maximum = 1e4},
    {PARAMETER(edge, BRINE_NUMBER), .unit = "m",
     .doc = "The width of the rim, where the sea enters and waves leave. If absent, twice the "
            "greatest depth and at least 12 cells, up to a fifth of the region.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(walls, BRINE_BOOLEAN),
     .doc = "Close the region, so that no water leaves. It cannot then have a sea."},
    {PARAMETER(max_depth, BRINE_NUMBER), .unit = "m",
     .doc = "A bed that is further under the sea is taken to be here. If absent, half the length "
            "of the sea's waves.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {PARAMETER(foam_life, BRINE_NUMBER), .unit = "s",
     .doc = "In which foam falls to a twentieth of its cover.", .initial = {12}, .minimum = 0.01,
     .maximum = 1e6},
    {PARAMETER(drying, BRINE_NUMBER), .unit = "s", .doc = "How long ground stays wet.",
     .initial = {60}, .minimum = 0.01, .maximum = 1e4},
    BRINE_CLOCK_PARAMETERS(shore_parameters, 1, 1000),
    {0},
};

const brine_node_type BRINE_TYPE(shore) = {
    .name = "shore",
    .doc = "Continues a sea over a bed, where its waves slow, bend, break and run up; or makes a "
           "river or a flood. "
           "It is a surface like the sea, whose short waves stay on top.",
    .example = "b.shore { b.ocean { wind_speed = 4, min_wavelength = 1 }, bed = b.plane { center = "
               "{ 6, 0, 0 }, normal = { -0.2, 1, 0 } }, "
               "region = b.box { size = 20 }, cell = 0.5, settle = 0.5 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .animated = true},
    .inputs = inputs,
    .outputs = outputs,
    .parameters = {sizeof(shore_parameters), parameters},
    .check = check,
    .expand = expand,
};
