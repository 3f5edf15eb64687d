/* The rigid bodies as a companion solver: its hooks for the liquid, its state and its phases. */
#include "nodes/bodies/bodies.h"

#include "engine/graph/builder.h"

#define ARM_MARGIN 3 /* voxels */

/* ---- What the liquid asks ---- */

static const brine_node *make_solid(brine_builder *builder, const brine_node *simulation) {
    const bodies_parameters *options = brine_simulation_of(simulation)->parameters;
    size_t count = brine_unbundle(simulation->inputs, simulation->input_count, NULL), groups = 0;
    const brine_node **inputs = calloc(count, sizeof(const brine_node *));
    brine_value *solids = calloc(count, sizeof *solids);
    if (inputs && solids)
        brine_unbundle(simulation->inputs, simulation->input_count, inputs);
    else
        brine_fail_memory(brine_builder_error(builder));
    for (size_t first = BODIES_GROUPS; inputs && solids && first < count; first += BODY_STRIDE) {
        brine_node felt = *inputs[first + BODY_NODE];
        felt.output = BODY_SOLIDS;
        solids[groups++].node =
            BRINE_MAKE(builder, "rigid_copies", {.node = inputs[first + BODY_SHAPE]},
                       {.node = brine_make_like(builder, &felt)},
                       BRINE_NAMED_NUMBER("margin", ARM_MARGIN * options->voxel));
    }
    const brine_node *solid =
        groups == 1 ? solids->node : brine_make(builder, "union", solids, groups);
    free(inputs);
    free(solids);
    return solid;
}

static brine_body *list_bodies(const brine_solver *solver, size_t *count) {
    *count = ((const bodies *)solver)->count;
    return ((const bodies *)solver)->seen;
}

static void shelter_hull(const body *one, const brine_state *liquid, size_t tile,
                         bool is_dry[BRINE_CELLS]) {
    double at[3], local[3];
    brine_box box = brine_tile_box(liquid, tile);
    if (brine_box_center(&box, at) + one->radius < brine_distance(at, one->seen->centre))
        return;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        for (int c = 0; c < 3; c++)
            at[c] = brine_state_coordinate(liquid, tile, c, (double)brine_cell_place(i, c) + 0.5);
        body_local_of(one, at, local);
        is_dry[i] |= body_holds_dry(&one->group->shape.hold, local);
    }
}

static void shelter(const brine_solver *solver, size_t tile, bool is_dry[BRINE_CELLS]) {
    const bodies *self = (const bodies *)solver;
    for (const body_group *group = self->groups; group < self->groups + self->group_count; group++)
        for (size_t i = group->first; group->shape.hold.marks && i < group->first + group->count;
             i++)
            if (body_is_solid(&self->all[i]) && self->all[i].state.flooded < 0.5)
                shelter_hull(&self->all[i], &solver->leader->state, tile, is_dry);
}

/* Water seeps between a wet body and what it rests on, where the liquid may have no tiles of its
 * own. */
static bool want_tiles(const brine_solver *solver, brine_places *wanted) {
    const bodies *self = (const bodies *)solver;
    for (const body *one = self->all; one < self->all + self->count; one++) {
        bool seeps = body_is_solid(one) && brine_length(one->state.support) > 0 &&
                     one->state.was_touched > 0;
        for (size_t i = 0; seeps && i < one->ball_count; i++) {
            const body_ball *ball = &one->group->shape.balls.items[i];
            double foot[3], at[3];
            for (int c = 0; c < 3; c++)
                foot[c] = ball->centre[c] + (ball->radius + (i % 2 ? 1.5 : -1.5) *
                                                                self->options->voxel / one->scale) *
                                                ball->normal[c];
            body_arm_of(one, foot, at);
            for (int c = 0; c < 3; c++)
                at[c] += one->seen->centre[c];
            if (!BRINE_PUSH(*wanted, bodies_tile_of(self, at)))
                return false;
        }
    }
    return true;
}

/* ---- The descriptor ---- */

static const brine_quantity state[] = {
    {BRINE_ATTRIBUTE("turn", BODY_TURN, 3)},
    {BRINE_ATTRIBUTE("turn_w", BODY_TURN_W, 1)},
    {BRINE_ATTRIBUTE("spin", BODY_SPIN, 3)},
    {BRINE_ATTRIBUTE("rest", BODY_REST, 3)},
    {BRINE_ATTRIBUTE("low", BODY_LOW, 3)},
    {BRINE_ATTRIBUTE("high", BODY_HIGH, 3)},
    {BRINE_ATTRIBUTE("radius", BODY_RADIUS, 1)},
    {BRINE_ATTRIBUTE("group", BODY_GROUP, 1)},
    {BRINE_COLUMNS("state", BRINE_NEXT_COLUMN, BODY_STATE_COLUMNS),
     .member = offsetof(bodies, state_column)},
    {0},
};

/* The kick comes between the drift and the rest, in the liquid's pressure solve. */
static const brine_phase phases[] = {
    {"start", bodies_start, .when = BRINE_STARTING | BRINE_EARLY},
    {"wet", bodies_find_wet, .when = BRINE_STARTING},
    {"drift", bodies_drift, .reads = "particles", .when = BRINE_STEPPING | BRINE_EARLY,
     .timer = "bodies"},
    {"rest", bodies_rest, .timer = "bodies"},
    {"store", bodies_store, .writes = "particles", .when = BRINE_FINISHING},
    {0},
};

const brine_solver_type bodies_solver = {
    BRINE_SOLVER(bodies),
    .name = "rigid_bodies",
    .version = 1,
    .flags = BRINE_DISTRIBUTED | BRINE_REPLICATED,
    .gradient_inputs = ~UINT64_C(0) << BODIES_GROUPS | 1 << BODIES_SOLID,
    .configure = bodies_configure,
    .state = state,
    .phases = phases,
    .statistics =
        (const char *const[]){"body_kinetic_energy", "body_potential_energy", "body_momentum_x",
                              "body_momentum_y", "body_momentum_z", "contacts", NULL},
    .release = bodies_release,
    .coupling = {.want_tiles = want_tiles,
                 .rigid =
                     &(const brine_rigid_coupling){make_solid, list_bodies, bodies_kick, shelter}},
};
