/* The nodes that a solver expands into: its simulation, its companions', and those that read their
 * frames. */
#include "engine/sim/solver.h"

#include "brine_sheets.h"
#include "engine/graph/builder.h"
#include "engine/graph/context.h"
#include "engine/nodekit/grid_field.h"
#include "engine/sim/stored.h"
#include "engine/store/recipe.h"

#include <assert.h>

bool brine_check_clock(const brine_node *node, brine_error *error) {
    const brine_clock *clock = node->parameters;
    return clock->min_substeps <= clock->max_substeps ||
           brine_fail(error, "'min_substeps' is %d, but 'max_substeps' is %d", clock->min_substeps,
                      clock->max_substeps);
}

static const brine_node *make_with_recipe(brine_builder *builder, brine_node model,
                                          brine_simulation simulation) {
    model.parameters = &simulation;
    if (builder->failed || !(simulation.recipe = brine_recipe_make(builder, &model)))
        return NULL;
    return brine_make_edited(builder, &model);
}

/* The 1 is the version that every solver had in format 1, whose keys include this one. */
const brine_node *brine_make_simulation(brine_builder *builder, const brine_node *node,
                                        const brine_solver_type *type,
                                        const brine_node *const *inputs, size_t count) {
    if ((builder->failed = builder->failed || !brine_check_solver_type(type, node, builder->error)))
        return NULL;
    brine_node model = {
        brine_context_type(builder->nodes.context, "simulation"), NULL,
        brine_key_add(brine_key_add_text(node->parameters_key, type->name), &(int){1}, sizeof(int)),
        inputs, count};
    return make_with_recipe(builder, model, (brine_simulation){type, node->parameters});
}

const brine_node *brine_make_accompanied(brine_builder *builder, const brine_node *leader,
                                         const brine_node *companion) {
    if (!leader || !companion)
        return NULL;
    if (leader->input_count + companion->input_count > BRINE_MAX_INPUTS) {
        brine_fail(brine_builder_error(builder),
                   "with these 'states', it has too many 'attributes': they share %d inputs",
                   BRINE_MAX_INPUTS);
        return NULL;
    }
    const brine_node *inputs[BRINE_MAX_INPUTS];
    brine_simulation simulation = *brine_simulation_of(leader);
    brine_node model = *leader;
    simulation.companions[simulation.companion_count++] = companion;
    model.parameters_key =
        brine_key_add(leader->parameters_key, &companion->parameters_key, sizeof(brine_key));
    model.inputs = inputs;
    model.input_count += companion->input_count;
    for (size_t i = 0; i < model.input_count; i++)
        inputs[i] = i < leader->input_count ? leader->inputs[i]
                                            : companion->inputs[i - leader->input_count];
    return make_with_recipe(builder, model, simulation);
}

static const brine_joiner *joiner_of(const brine_node *node) {
    return node->type->flags & BRINE_JOINS ? node->type->variant : NULL;
}

/* The kinds of companion that the states make, in the order that they step. */
static size_t list_joiners(const brine_node *const *states, size_t count,
                           const brine_joiner **joiners, brine_error *error) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const brine_joiner *joiner = joiner_of(states[i]);
        size_t place = 0;
        if (!joiner) {
            brine_fail(error,
                       "'states' takes b.spray_state, b.mist_state, b.air_state, a b.whitewater "
                       "with no 'water' of its own, or a plugin that joins a liquid; not b.%s",
                       states[i]->origin.type_name ? states[i]->origin.type_name
                                                   : states[i]->type->name);
            return 0;
        }
        while (place < found && joiners[place] != joiner)
            place++;
        if (place < found)
            continue;
        if (found == BRINE_MAX_COMPANIONS) {
            brine_fail(error, "'states' has over %d kinds of solver", BRINE_MAX_COMPANIONS);
            return 0;
        }
        for (found++; place > 0 && joiners[place - 1]->order > joiner->order; place--)
            joiners[place] = joiners[place - 1];
        joiners[place] = joiner;
    }
    return found;
}

size_t brine_join_states(brine_builder *builder, const brine_node *const *states, size_t count,
                         const brine_leader *leader, const brine_node **force,
                         const brine_node *joined[BRINE_MAX_COMPANIONS]) {
    const brine_joiner *joiners[BRINE_MAX_COMPANIONS];
    size_t kinds = list_joiners(states, count, joiners, builder->error);
    builder->failed |= count && !kinds;
    for (size_t kind = 0; kind < kinds; kind++) {
        const brine_node *own[BRINE_MAX_INPUTS];
        size_t own_count = 0;
        assert(joiners[kind]);
        for (size_t i = 0; i < count && own_count < BRINE_MAX_INPUTS; i++)
            if (joiner_of(states[i]) == joiners[kind])
                own[own_count++] = states[i];
        if (!(joined[kind] = joiners[kind]->join(builder, own, own_count, leader))) {
            if (!builder->failed)
                brine_fail(brine_builder_error(builder), "the `join` of b.%s made no simulation",
                           own[0]->type->name);
            continue;
        }
        const brine_coupling *coupling = &brine_simulation_of(joined[kind])->type->coupling;
        const brine_node *added =
            coupling->add_force ? coupling->add_force(builder, joined[kind]) : NULL;
        *force = added ? brine_apply(builder, "add", *force, added) : *force;
    }
    return kinds;
}

const brine_geometry *brine_build_unjoined(const brine_setup *setup, brine_error *error) {
    brine_fail(error, "it only describes a state: put it in the 'states' of a liquid or of "
                      "b.airborne, and read that node's outputs");
    return NULL;
}

const brine_node *brine_companion_output(brine_builder *builder, const brine_node *simulation,
                                         const brine_node *surface, const char *name) {
    const brine_simulation *leader = brine_simulation_of(simulation);
    const brine_node *found = NULL;
    for (size_t i = 0; !found && i < leader->companion_count; i++) {
        const brine_coupling *coupling =
            &brine_simulation_of(leader->companions[i])->type->coupling;
        if (coupling->output)
            found = coupling->output(builder,
                                     &(brine_solver_frames){simulation, (int)i + 1, surface}, name);
    }
    return found;
}

const brine_node *brine_make_stored_points(brine_builder *builder, const brine_node *simulation,
                                           int place) {
    return BRINE_MAKE(builder, "stored_points", {.node = simulation},
                      BRINE_NAMED_NUMBER("place", place));
}

const brine_node *brine_make_level_grid(brine_builder *builder, const brine_node *simulation,
                                        const char *name, brine_stored_kind kind,
                                        brine_interpolation interpolation, int level) {
    return BRINE_MAKE(builder, "stored_grid", {.node = simulation},
                      {"name", BRINE_VALUE_TEXT, .text = name}, BRINE_NAMED_NUMBER("kind", kind),
                      BRINE_NAMED_NUMBER("interpolation", interpolation),
                      BRINE_NAMED_NUMBER("level", level));
}

static bool has_output(const brine_quantity *rows, const char *name) {
    for (const brine_quantity *row = rows; row && row->name; row++)
        if (row->output && strcmp(row->output, name) == 0)
            return true;
    return false;
}

/* Only a leader's own grids have levels. `name` may be NULL, for any of those. */
static int coarsest_of(const brine_node *simulation, const char *name) {
    const brine_solver_type *type = simulation ? brine_simulation_of(simulation)->type : NULL;
    if (!type || !type->coarsest)
        return 0;
    bool is_own = !name || has_output(type->state, name);
    for (const brine_component *const *part = type->components; !is_own && part && *part; part++)
        is_own = has_output((*part)->state, name);
    return is_own ? type->coarsest(simulation) : 0;
}

static const brine_node *lay_over(brine_builder *builder, const brine_node *simulation,
                                  const brine_node *coarser, const brine_node *own, int level) {
    return BRINE_MAKE(builder, "blend", {.node = coarser}, {.node = own},
                      {.node = brine_make_level_grid(builder, simulation, BRINE_LEVEL_MASK,
                                                     BRINE_STORED_SCALAR, BRINE_LINEAR, level)});
}

const brine_node *brine_make_nearest_grid(brine_builder *builder, const brine_node *simulation,
                                          const char *name, brine_stored_kind kind,
                                          brine_interpolation interpolation) {
    int level = coarsest_of(simulation, name);
    const brine_node *grid =
        brine_make_level_grid(builder, simulation, name, kind, interpolation, level);
    while (level-- > 0)
        grid = lay_over(
            builder, simulation, grid,
            brine_make_level_grid(builder, simulation, name, kind, interpolation, level), level);
    return grid;
}

const brine_node *brine_make_cell_size(brine_builder *builder, const brine_node *simulation,
                                       double voxel) {
    int level = coarsest_of(simulation, NULL);
    const brine_node *size = brine_make_number(builder, ldexp(voxel, level));
    while (level-- > 0)
        size = lay_over(builder, simulation, size, brine_make_number(builder, ldexp(voxel, level)),
                        level);
    return size;
}

const brine_node *brine_make_between_frames(brine_builder *builder, const brine_node *simulation,
                                            const brine_node *still, const brine_node *velocity) {
    const brine_node *age =
        BRINE_MAKE(builder, "add", {.node = BRINE_MAKE(builder, "frame_age", {.node = simulation})},
                   {.node = brine_make(builder, "time_offset", NULL, 0)});
    return brine_make_carried(builder, still, velocity, age);
}

const brine_node *brine_make_stored_grid(brine_builder *builder, const brine_node *simulation,
                                         const char *name, brine_stored_kind kind,
                                         brine_interpolation interpolation) {
    const brine_node *still =
        brine_make_nearest_grid(builder, simulation, name, kind, interpolation);
    if (kind == BRINE_STORED_VECTOR)
        return still;
    return brine_make_between_frames(builder, simulation, still,
                                     brine_make_nearest_grid(builder, simulation, "velocity",
                                                             BRINE_STORED_VECTOR, BRINE_LINEAR));
}

const brine_node *brine_make_stored_sheet(brine_builder *builder, const brine_node *simulation,
                                          const char *name, brine_stored_kind kind) {
    return BRINE_MAKE(builder, "stored_sheet", {.node = simulation}, BRINE_WORD(name),
                      BRINE_NAMED_NUMBER("kind", kind));
}

const brine_node *brine_make_stored_statistic(brine_builder *builder, const brine_node *simulation,
                                              const char *name) {
    return BRINE_MAKE(builder, "stored_statistic", {.node = simulation}, BRINE_WORD(name));
}

const brine_node *brine_make_live(brine_builder *builder, const char *name) {
    return BRINE_MAKE(builder, "state", BRINE_WORD(name));
}
