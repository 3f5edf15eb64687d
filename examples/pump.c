/* A companion plugin: a pump that adds a force to a liquid. Like a real one with a governor, it
 * raises its thrust until the water at its centre reaches a speed.
 *
 *     cc -O3 -shared -fPIC $(pkg-config --cflags brine) pump.c -o plugins/pump.so
 *     b.liquid { ..., states = { b.pump { center = { 0, -1, 0 }, velocity = { 2, 0, 0 } } } } */
#include <brine_solver.h>

typedef struct pump_parameters {
    double center[3], radius, velocity[3], response;
} pump_parameters;

/* The solver's inputs. */
enum {
    FLOW,  /* the liquid's velocity */
    REGION /* a mask of where the pump pushes */
};

enum {
    THRUST /* the state's numbers: three, in m/s^2 */
};

/* Whether this rank owns the liquid's tile at a point. No other rank can sample the flow there. */
static bool owns(const brine_state *liquid, const double at[3]) {
    int32_t place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] = (int32_t)floor(at[axis] / (8 * liquid->voxel));
    size_t tile =
        brine_tiles_find(&liquid->tiles, (brine_coordinate){place[0], place[1], place[2]});
    return tile >= liquid->tiles.first && tile < liquid->tiles.end;
}

/* An integral controller. Where the liquid has no tile, the thrust stays as it is. */
static bool govern(brine_solver *solver, brine_error *error) {
    const pump_parameters *self = solver->parameters;
    const double *at = self->center;
    float flow[3];
    double shortfall[3] = {0};
    if (!brine_solver_sample(solver, FLOW, 0, &(brine_batch){1, at, at + 1, at + 2},
                             (float *const[]){flow, flow + 1, flow + 2}, 3, error))
        return false;
    for (int axis = 0; owns(&solver->leader->state, at) && axis < 3; axis++)
        shortfall[axis] = self->velocity[axis] - flow[axis];
    brine_all_reduce(solver->state.tiles.ranks, BRINE_SUM, shortfall, 3);
    for (int axis = 0; axis < 3; axis++)
        solver->state.numbers[THRUST + axis] +=
            shortfall[axis] * solver->step / (self->response * self->response);
    return true;
}

static const brine_node *add_force(brine_builder *builder, const brine_node *simulation) {
    return BRINE_MAKE(builder, "multiply", {.node = brine_make_live(builder, "thrust:vec3")},
                      {.node = simulation->inputs[REGION]});
}

static const brine_quantity state[] = {
    {BRINE_NUMBERS_AT("thrust", THRUST, 3), .live = "thrust:vec3"},
    {0},
};

static const brine_phase phases[] = {
    {"inputs", brine_open_inputs},
    {"govern", govern, .writes = "thrust"},
    {0},
};

/* clang-format off */
static const brine_solver_type pump_solver = {
    BRINE_SOLVER(brine_solver),
    .name = "pump",
    .version = 1,
    .flags = BRINE_DISTRIBUTED,
    .state = state,
    .phases = phases,
    .coupling = {.add_force = add_force},
};
/* clang-format on */

/* ---- Its node ---- */

static const brine_node *join(brine_builder *builder, const brine_node *const *pumps, size_t count,
                              const brine_leader *liquid) {
    const pump_parameters *self = pumps[0]->parameters;
    brine_value center[3];
    for (int axis = 0; axis < 3; axis++)
        center[axis] = (brine_value){.type = BRINE_VALUE_NUMBER, .number = self->center[axis]};
    const brine_node *ball =
        BRINE_MAKE(builder, "sphere", {"center", BRINE_VALUE_LIST, .items = center, .count = 3},
                   {"radius", BRINE_VALUE_NUMBER, .number = self->radius});
    const brine_node *inputs[] = {brine_make_channel(builder, liquid->water, "velocity"),
                                  BRINE_MAKE(builder, "mask", {.node = ball})};
    if (count > 1)
        brine_fail(brine_builder_error(builder), "'states' has more than one b.pump");
    return brine_make_simulation(builder, pumps[0], &pump_solver, inputs, BRINE_COUNT_OF(inputs));
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(pump_parameters, center, BRINE_TRIPLE), .unit = "m", .doc = "Where it is.",
     .minimum = -1e4, .maximum = 1e4},
    {BRINE_PARAMETER(pump_parameters, radius, BRINE_NUMBER), .unit = "m", .initial = {1},
     .flags = BRINE_POSITIVE, .doc = "Of the ball of water that it pushes."},
    {BRINE_PARAMETER(pump_parameters, velocity, BRINE_TRIPLE), .unit = "m/s", .initial = {1, 0, 0},
     .doc = "That it aims for."},
    {BRINE_PARAMETER(pump_parameters, response, BRINE_NUMBER), .unit = "s", .initial = {0.3},
     .flags = BRINE_POSITIVE, .doc = "About how long it takes to get there."},
    {0},
};

static const brine_node_type pump_type = {
    .name = "pump",
    .doc = "Among a liquid's states, it drives the water around a point.",
    .example =
        "b.liquid { initial = b.sphere {}, gravity = 0, voxel = 0.2, states = { b.pump {} } }",
    .flags = BRINE_JOINS,
    .traits = {BRINE_GEOMETRY},
    .parameters = {sizeof(pump_parameters), parameters},
    .variant = &(const brine_joiner){join},
    .build = brine_build_unjoined,
};

BRINE_PLUGIN("Example component", &pump_type);
