/* A liquid that refines a part of a coarser one. It is a guided liquid, whose motion is drawn to
 * the draft's at the sizes that the draft could show. */
#include "nodes/liquid/liquid.h"

#include "engine/geometry/names.h"
#include "engine/graph/builder.h"
#include "engine/graph/context.h"

#define KEPT_VOXELS 6.0 /* the draft's shortest wave that is worth keeping */

/* A draft's stored surface ends at its walls, which a guided liquid would take for more surface. */
static const brine_node *uncut_water(brine_builder *builder, const brine_node *simulation) {
    return brine_make_with_velocity(
        builder,
        brine_make_stored_grid(builder, simulation, "uncut", BRINE_STORED_SURFACE, BRINE_CUBIC),
        brine_make_stored_grid(builder, simulation, "velocity", BRINE_STORED_VECTOR, BRINE_LINEAR));
}

/* Gives the guide those of the draft's attributes that are wanted, but for those that a liquid
 * works out itself. */
static const brine_node *with_attributes(brine_builder *builder, const brine_node *guide,
                                         const brine_node *draft, const char *wanted) {
    brine_typed_name names[BRINE_MAX_ATTRIBUTES];
    for (size_t i = brine_list_names(wanted, names, BRINE_MAX_ATTRIBUTES); i-- > 0;) {
        const char *name = names[i].name.text;
        const brine_node *channel =
            liquid_is_tracer(name) ? NULL : brine_find_channel(builder, draft, name);
        if (channel)
            guide = BRINE_MAKE(builder, "with_channel", {.node = guide}, {.node = channel},
                               BRINE_WORD(name));
    }
    return guide;
}

const brine_node *liquid_follow_draft(brine_builder *builder, const brine_node *node) {
    const brine_node *draft = node->inputs[LIQUID_DRAFT], *inputs[BRINE_MAX_INPUTS];
    if (draft->type != brine_context_type(builder->nodes.context, "liquid_result") ||
        draft->output) {
        brine_fail(brine_builder_error(builder),
                   "'draft' must be a b.liquid itself; any other surface can be a 'guide'");
        return NULL;
    }
    const brine_node *simulation = draft->inputs[1], *tank = simulation->inputs[LIQUID_DOMAIN];
    const liquid_parameters *coarse = brine_simulation_of(simulation)->parameters;
    liquid_parameters own = *(const liquid_parameters *)node->parameters;
    memcpy(inputs, node->inputs, node->input_count * sizeof(const brine_node *));
    inputs[LIQUID_DRAFT] = node->inputs[LIQUID_GUIDE];
    if (!simulation->inputs[LIQUID_GUIDE]->uniform) {
        inputs[LIQUID_GUIDE] = liquid_composite(builder, draft);
        tank = brine_find_channel(builder, simulation->inputs[LIQUID_GUIDE], LIQUID_TANK_CHANNEL);
    } else {
        inputs[LIQUID_GUIDE] = uncut_water(builder, simulation);
        tank = coarse->walls && !tank->uniform ? tank : NULL;
    }
    inputs[LIQUID_GUIDE] = with_attributes(builder, inputs[LIQUID_GUIDE], draft, own.attributes);
    /* Stored water tells its depth only near its surface, so all of it is simulated. */
    if (isnan(own.depth) && (tank || simulation->inputs[LIQUID_GUIDE]->uniform))
        own.depth = (BRINE_BAND_VOXELS + 2) * ldexp(coarse->voxel, liquid_coarsest(coarse));
    if (tank) {
        const brine_node *walls = BRINE_MAKE(
            builder, "as_surface", {.node = BRINE_MAKE(builder, "negate", {.node = tank})});
        walls =
            brine_make_with_velocity(builder, walls, brine_make_channel(builder, tank, "velocity"));
        inputs[LIQUID_COLLIDER] =
            brine_is_absent(node, LIQUID_COLLIDER)
                ? walls
                : brine_apply(builder, "union", inputs[LIQUID_COLLIDER], walls);
        inputs[LIQUID_GUIDE] = BRINE_MAKE(builder, "with_channel", {.node = inputs[LIQUID_GUIDE]},
                                          {.node = tank}, BRINE_WORD(LIQUID_TANK_CHANNEL));
    }
    if (own.guiding_size == 0)
        own.guiding_size = KEPT_VOXELS * coarse->voxel;
    if (own.guiding == 0) /* as fast as such a wave swings */
        own.guiding = sqrt(2 * BRINE_PI * BRINE_GRAVITY / own.guiding_size);
    brine_node model = *node;
    double chosen[] = {own.depth, own.guiding, own.guiding_size};
    model.inputs = inputs;
    model.parameters = &own;
    model.parameters_key = brine_key_add(node->parameters_key, chosen, sizeof chosen);
    return builder->failed ? NULL : brine_make_edited(builder, &model);
}
