/* A liquid's outputs, as fields and points made from its stored frames. */
#include "nodes/liquid/liquid.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/sizes.h"

enum {
    SURFACE = 1,
    VELOCITY,
    PARTICLES,
    DROPLETS,
    PRESSURE,
    BLEND_MASK,
    COMPOSITE,
    WAKE,
    WHITEWATER, /* the first of its five outputs */
    AIRBORNE = WHITEWATER + 5,
    CELL_SIZE = AIRBORNE + 6
};

const brine_output liquid_outputs[] = {
    {"surface", BRINE_FLOAT, "The liquid itself, cut off at solids."},
    {"velocity", BRINE_VEC3, "In m/s, in the liquid and a few voxels around it."},
    {"particles", BRINE_GEOMETRY, "With id, velocity and the attributes."},
    {"droplets", BRINE_GEOMETRY,
     "Those particles that fly outside the surface, each with the radius of its share of a cell."},
    {"pressure", BRINE_FLOAT, "In Pa, above that of the air."},
    {"blend_mask", BRINE_FLOAT,
     "1 where the water is simulated. With a guide, it falls to 0 at the region's edge and below "
     "the layer."},
    {"composite", BRINE_FLOAT,
     "With a guide: all of it, changed as the solver has changed it. This keeps its ripples that "
     "are smaller than a voxel."},
    {"wake", BRINE_VEC3, "With an ambient fluid: the velocity that it adds to the current."},
    {"foam", BRINE_GEOMETRY, "With whitewater among its states: the particles on the surface."},
    {"bubbles", BRINE_GEOMETRY, "With whitewater among its states: those under it."},
    {"aeration", BRINE_FLOAT, "With whitewater among its states: the bubbles as a fog."},
    {"small_bubbles", BRINE_GEOMETRY,
     "With whitewater among its states: the bubbles that are round."},
    {"large_bubbles", BRINE_FLOAT, "With whitewater among its states: the others, as a surface."},
    {"spray", BRINE_GEOMETRY, "With spray among its states: the larger drops."},
    {"mist", BRINE_GEOMETRY, "With mist among its states: the smaller ones."},
    {"spray_surface", BRINE_FLOAT, "With spray among its states: that as blobbies."},
    {"mist_fog", BRINE_FLOAT, "With mist among its states: that as a fog."},
    {"air", BRINE_VEC3, "With air among its states: its velocity."},
    {"roughened", BRINE_FLOAT,
     "With spray among its states: the bulk, thinned and broken where it sheds that."},
    {"cell_size", BRINE_FLOAT, "The voxel that it has at each place, in m."},
    {0},
};

static const brine_node *stored(brine_builder *builder, const brine_node *result, const char *name,
                                brine_stored_kind kind) {
    return brine_make_stored_grid(builder, result->inputs[1], name, kind,
                                  strcmp(name, "change") == 0 ? BRINE_CUBIC : BRINE_LINEAR);
}

const brine_node *liquid_composite(brine_builder *builder, const brine_node *result) {
    const brine_node *const *inputs = result->inputs[1]->inputs;
    const brine_node *surface = BRINE_MAKE(
        builder, "as_surface",
        {.node = brine_apply(builder, "add",
                             BRINE_MAKE(builder, "as_scalar", {.node = inputs[LIQUID_GUIDE]}),
                             stored(builder, result, "change", BRINE_STORED_SCALAR))});
    const brine_node *mask = stored(builder, result, "blend_mask", BRINE_STORED_SCALAR);
    const brine_node *velocity = BRINE_MAKE(
        builder, "blend", {.node = inputs[LIQUID_VELOCITY_OF + LIQUID_GUIDE]},
        {.node = stored(builder, result, "velocity", BRINE_STORED_VECTOR)}, {.node = mask});
    const brine_node *tank = brine_find_channel(builder, inputs[LIQUID_GUIDE], LIQUID_TANK_CHANNEL);
    if (tank)
        surface = brine_apply(builder, "intersection", surface, tank);
    surface = BRINE_MAKE(builder, "with_channel", {.node = surface}, {.node = mask},
                         BRINE_WORD("blend_mask"));
    return brine_make_with_velocity(builder, surface, velocity);
}

static const brine_node *voxels(brine_builder *builder, const brine_node *result, double count) {
    const liquid_parameters *self = brine_simulation_of(result->inputs[1])->parameters;
    return brine_make_cell_size(builder, result->inputs[1], count * self->voxel);
}

/* `radius` is in voxels. */
static const brine_node *sized_particles(brine_builder *builder, const brine_node *result,
                                         double radius) {
    const brine_node *size =
        liquid_coarsest(brine_simulation_of(result->inputs[1])->parameters)
            ? brine_apply(builder, "multiply",
                          BRINE_MAKE(builder, "attribute", BRINE_WORD("cell_size")),
                          brine_make_number(builder, radius))
            : voxels(builder, result, radius);
    return brine_make_with_attribute(
        builder, brine_make_stored_points(builder, result->inputs[1], 0), "radius", size);
}

static const brine_node *droplets(brine_builder *builder, const brine_node *result) {
    if (!result)
        return NULL;
    const brine_node *surface = brine_make_nearest_grid(builder, result->inputs[1], "surface",
                                                        BRINE_STORED_SURFACE, BRINE_LINEAR);
    return BRINE_MAKE(
        builder, "cull",
        {.node = sized_particles(builder, result, cbrt(3 / (4 * BRINE_PI * LIQUID_PER_CELL)))},
        {"where", .node = brine_apply(builder, "less", surface, voxels(builder, result, 0.75))});
}

/* The liquid's channels are its companions' results and its particles' attributes. So without
 * whitewater, a name like "foam" is free for an attribute. */
static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    const brine_node *simulation = node->inputs[1], *result = NULL;
    const liquid_parameters *self = brine_simulation_of(simulation)->parameters;
    brine_node whole = *node;
    whole.output = 0;
    if (brine_simulation_of(simulation)->companion_count)
        result = brine_companion_output(builder, simulation,
                                        simulation->inputs[LIQUID_GUIDE]->uniform
                                            ? brine_make_like(builder, &whole)
                                            : liquid_composite(builder, node),
                                        name);
    return result ? result
                  : brine_make_point_channel(builder, sized_particles(builder, node, 1), name,
                                             self->attributes, 1.5, 0);
}

static const brine_node *state_output(brine_builder *builder, const brine_node *node) {
    const char *name = liquid_outputs[node->output - 1].name;
    const brine_node *attribute = channel(builder, node, name, NULL, false);
    if (!attribute)
        brine_fail(brine_builder_error(builder), "only a liquid with states = { b.%s {} } has '%s'",
                   node->output >= AIRBORNE ? "spray_state" : "whitewater", name);
    return attribute;
}

static const brine_node *expand_output(brine_builder *builder, const brine_node *node) {
    brine_node whole = *node;
    whole.output = 0;
    if (node->output == CELL_SIZE)
        return voxels(builder, node, 1);
    if (node->output >= WHITEWATER)
        return state_output(builder, node);
    if (node->output == BLEND_MASK && node->inputs[1]->inputs[LIQUID_GUIDE]->uniform)
        return brine_make_number(builder, 1);
    if (node->output == COMPOSITE && node->inputs[1]->inputs[LIQUID_GUIDE]->uniform) {
        brine_fail(brine_builder_error(builder), "only a liquid with a 'guide' has a 'composite'");
        return NULL;
    }
    const liquid_parameters *self = brine_simulation_of(node->inputs[1])->parameters;
    if (node->output == WAKE && self->ambient_density == 0)
        return brine_make_zero_vector(builder);
    switch (node->output) {
    case 0:
        return node;
    case SURFACE:
        return brine_make_like(builder, &whole);
    case PARTICLES:
        return brine_make_stored_points(builder, node->inputs[1], 0);
    case DROPLETS:
        return droplets(builder, brine_make_like(builder, &whole));
    case COMPOSITE:
        return liquid_composite(builder, node);
    default:
        return stored(builder, node, liquid_outputs[node->output - 1].name,
                      liquid_outputs[node->output - 1].kind == BRINE_VEC3 ? BRINE_STORED_VECTOR
                                                                          : BRINE_STORED_SCALAR);
    }
}

const brine_node_type BRINE_TYPE(liquid_result) = {
    .name = "liquid_result",
    .doc = "A liquid's surface, with its other outputs.",
    .example = LIQUID_EXAMPLE,
    .flags = BRINE_INTERNAL | BRINE_POINTWISE,
    .inputs = (const brine_input[]){{"surface", BRINE_FLOAT, "Its value."},
                                    {"simulation", BRINE_GEOMETRY, "The solver.", BRINE_UNSAMPLED},
                                    {0}},
    .outputs = liquid_outputs,
    .infer = brine_infer_like_first,
    .expand = expand_output,
    .channel = channel,
    .range = brine_range_first,
    .evaluate = brine_evaluate_first,
};
