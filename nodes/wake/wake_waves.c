/* The node b.wake_waves, and its outputs as fields made from its stored sheets. */
#include "nodes/wake/wake.h"

#include "engine/graph/builder.h"

enum {
    SURFACE = 1,
    WAVES,
    VELOCITY
};

/* A stored sheet, where it has drifted to. */
static const brine_node *sheet(brine_builder *builder, const brine_node *simulation,
                               const char *name, brine_stored_kind kind) {
    const brine_node *time = brine_make(builder, "time", NULL, 0);
    const brine_node *current = BRINE_MAKE(
        builder, "vector", {.node = brine_make_stored_statistic(builder, simulation, "current_x")},
        {.node = brine_make_number(builder, 0)},
        {.node = brine_make_stored_statistic(builder, simulation, "current_z")});
    return brine_apply(
        builder, "carry", brine_make_stored_sheet(builder, simulation, name, kind),
        brine_apply(builder, "multiply", current, BRINE_MAKE(builder, "negate", {.node = time})));
}

/* Within a liquid's region, the liquid has the waves already. */
static const brine_node *beyond_liquid(brine_builder *builder, const brine_node *node,
                                       const brine_node *field) {
    if (brine_is_absent(node, WAKE_LIQUID))
        return field;
    const brine_node *mask = brine_make_channel(builder, node->inputs[WAKE_LIQUID], "blend_mask");
    return brine_apply(builder, "multiply", field,
                       brine_apply(builder, "subtract", brine_make_number(builder, 1), mask));
}

static const brine_node *make_simulation(brine_builder *builder, const brine_node *node) {
    const brine_node *liquid = node->inputs[WAKE_LIQUID], *mask = liquid;
    for (size_t i = 0; i < WAKE_SEA_VELOCITY; i++) {
        if (node->inputs[i]->traits.role != BRINE_SURFACE &&
            (i == WAKE_SEA || !brine_is_absent(node, i))) {
            brine_fail(brine_builder_error(builder), "'%s' must be a surface",
                       node->type->inputs[i].name);
            return NULL;
        }
    }
    if (!brine_is_absent(node, WAKE_LIQUID)) {
        if (!(mask = brine_find_channel(builder, liquid, "blend_mask")) || mask->uniform) {
            brine_fail(brine_builder_error(builder),
                       "'liquid' must be the `composite` of a liquid with a guide");
            return NULL;
        }
        mask = BRINE_MAKE(
            builder, "as_surface",
            {.node = brine_apply(builder, "subtract", brine_make_number(builder, 0.5), mask)});
    }
    const brine_node *inputs[] = {node->inputs[WAKE_SEA], node->inputs[WAKE_COLLIDER], liquid,
                                  brine_make_channel(builder, node->inputs[WAKE_SEA], "velocity"),
                                  mask};
    return brine_make_simulation(builder, node, &wake_solver, inputs, WAKE_INPUTS);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *simulation = make_simulation(builder, node);
    if (!simulation)
        return NULL;
    const brine_node *height = sheet(builder, simulation, "height", BRINE_STORED_SCALAR);
    if (node->output == WAVES)
        return height;
    const brine_node *base =
        node->inputs[brine_is_absent(node, WAKE_LIQUID) ? WAKE_SEA : WAKE_LIQUID];
    const brine_node *above =
        brine_apply(builder, "subtract", BRINE_MAKE(builder, "as_scalar", {.node = base}),
                    beyond_liquid(builder, node, height));
    const brine_node *decay = BRINE_MAKE(
        builder, "exp",
        {.node = brine_apply(builder, "multiply", brine_apply_number(builder, "min", above, 0),
                             sheet(builder, simulation, "wavenumber", BRINE_STORED_SCALAR))});
    const brine_node *own = brine_apply(
        builder, "multiply", sheet(builder, simulation, "velocity", BRINE_STORED_VECTOR), decay);
    const brine_node *velocity =
        brine_apply(builder, "add", brine_make_channel(builder, base, "velocity"),
                    beyond_liquid(builder, node, own));
    return node->output == VELOCITY
               ? velocity
               : brine_make_with_velocity(
                     builder, BRINE_MAKE(builder, "as_surface", {.node = above}), velocity);
}

static bool check(const brine_node *node, brine_error *error) {
    if (brine_is_absent(node, WAKE_COLLIDER) && brine_is_absent(node, WAKE_LIQUID))
        return brine_fail(error, "nothing makes its waves: give it a 'collider' or a 'liquid'");
    return brine_check_clock(node, error);
}

static const brine_input inputs[] = {
    {"sea", BRINE_FLOAT,
     "Deep water, whose value is the height above it. Its current carries the wake.",
     BRINE_UNSAMPLED},
    {"collider", BRINE_FLOAT | BRINE_GEOMETRY,
     "Hulls, as a surface or a closed mesh. They make waves as they displace water.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_SOLID, BRINE_NOWHERE},
    {"liquid", BRINE_FLOAT,
     "The `composite` of a liquid that this sea guides. Its waves go on beyond its region, and the "
     "result includes it.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, BRINE_NOWHERE},
    {0},
};

static const brine_output outputs[] = {
    {"surface", BRINE_FLOAT, "The sea with the wake on it."},
    {"waves", BRINE_FLOAT, "The height that the wake adds, in metres."},
    {"velocity", BRINE_VEC3, "Of the water at the sample, the sea's own included."},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(wake_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(cell, BRINE_NUMBER), .unit = "m",
     .doc = "The width of its columns. It carries waves from 5 to 260 of them long.",
     .initial = {0.25}, .minimum = 1e-4, .maximum = 1e4},
    {PARAMETER(settle, BRINE_NUMBER), .unit = "s",
     .doc = "How long it runs before its first frame, storing nothing. The collider must move in "
            "that time.",
     .maximum = 1e4},
    {PARAMETER(strength, BRINE_NUMBER), .doc = "Scales a collider's waves; 1 is physical.",
     .initial = {1}, .maximum = 100},
    {PARAMETER(life, BRINE_NUMBER), .unit = "s",
     .doc = "In which waves fall to 1/e of their height, besides what they lose by spreading.",
     .initial = {60}, .minimum = 0.01, .maximum = 1e9},
    {PARAMETER(least_height, BRINE_NUMBER), .unit = "m",
     .doc = "Lower waves are dropped, which bounds the cost. If absent, 1/50 of a cell.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    BRINE_CLOCK_PARAMETERS(wake_parameters, 1, 1000),
    {0},
};

const brine_node_type BRINE_TYPE(wake_waves) = {
    .name = "wake_waves",
    .doc = "A sea with the long wake of moving hulls, or with the waves that leave a guided "
           "liquid. It is a surface like the sea, and costs only where it has waves.",
    .example = "b.wake_waves { b.plane {}, collider = b.sphere {}:transform { translate = "
               "b.vector(3 * b.time(), 0, 0) }, cell = 0.5, settle = 1 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .animated = true},
    .inputs = inputs,
    .outputs = outputs,
    .parameters = {sizeof(wake_parameters), parameters},
    .check = check,
    .expand = expand,
};
