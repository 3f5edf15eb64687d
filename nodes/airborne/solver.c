/* The airborne states as a solver: its state, and the order of its phases. */
#include "nodes/airborne/airborne.h"

#define MOST_SHED 0.2 /* the share of the parcels that pass the thresholds, in a substep */

#define CALMING 0.5 /* 1/s: the rate at which the air returns to the wind */

/* A few drops move the air too little to need the tiles around them. */
static bool perturbs_air(const brine_solver *solver, size_t tile) {
    return solver->state.particles.buckets[tile].count >= 64;
}

static bool configure(brine_solver *solver, brine_error *error) {
    airborne *self = (airborne *)solver;
    self->options = solver->parameters;
    solver->widest = solver->state.voxel = self->options->voxel;
    solver->features =
        (self->options->has_air && self->options->air.two_way ? AIRBORNE_MOVES_AIR : 0) |
        (solver->leader ? AIRBORNE_IN_LIQUID : 0);
    self->air = (brine_perturbation){
        solver, AIRBORNE_WATER, AIRBORNE_COLLIDER, AIRBORNE_WIND, AIRBORNE_MOTION,
        true,   CALMING,        .still = 0.5F,     .fastest = 50, .is_source = perturbs_air};
    return true;
}

static const brine_quantity state[] = {
    BRINE_PERTURBATION_STATE(airborne, air, AIRBORNE_MOVES_AIR, "gusts"),
    {BRINE_GRID(airborne, shedding, BRINE_CENTRE), .output = "shedding", .codec = BRINE_HALVES,
     .on_demand = true},
    {BRINE_GRID(airborne, kick, BRINE_CENTRE), .needs = AIRBORNE_IN_LIQUID, .live = "kick:vec3",
     .to_si = brine_per_substep},
    {BRINE_ATTRIBUTE("radius", AIRBORNE_RADIUS, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("age", AIRBORNE_AGE, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("is_spray", AIRBORNE_IS_SPRAY, 1)},
    {BRINE_ATTRIBUTE("crowding", AIRBORNE_CROWDING, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("neighbours", AIRBORNE_NEIGHBOURS, 1)},
    {BRINE_COLUMNS("rests", AIRBORNE_RESTS, 1)},
    {BRINE_COLUMNS("gain", AIRBORNE_GAIN, 3)},
    {BRINE_NUMBERS_AT("lost", AIRBORNE_LOST, 1)},
    {0},
};

static bool advect_air(brine_solver *solver, brine_error *error) {
    return brine_perturbation_advect(&((airborne *)solver)->air, error);
}

static bool project_air(brine_solver *solver, brine_error *error) {
    return brine_perturbation_project(&((airborne *)solver)->air,
                                      &solver->statistics[AIRBORNE_AIR_ITERATIONS], error);
}

/* clang-format off */
static const brine_phase phases[] = {
    {"start", airborne_begin, .when = BRINE_STARTING,
     .reads = "air.velocity air.push", .writes = "particles"},
    {"inputs", airborne_prepare},
    {"spray", airborne_press_spray, .writes = "particles"},
    {"collisions", airborne_collide, .writes = "particles"},
    {"drag", airborne_drag, .reads = "air.velocity", .writes = "particles air.push"},
    {"flight", airborne_move, .reads = "air.velocity air.push", .writes = "particles lost"},
    {"atomise", airborne_atomise, .timer = "transitions",
     .reads = "air.velocity", .writes = "particles"},
    {"exchange", airborne_exchange, .timer = "transitions",
     .reads = "air.velocity", .writes = "particles shedding kick air.push", .exchanges = "kick"},
    BRINE_PERTURBATION_PHASES(air, AIRBORNE_MOVES_AIR, "air", advect_air, project_air),
    {"statistics", airborne_finish, .when = BRINE_FINISHING, .reads = "particles air.velocity"},
    {0},
};
/* clang-format on */

/* The liquid takes up in its next substep all the momentum that the drops gave it in their last. */
static const brine_node *kick(brine_builder *builder, const brine_node *simulation) {
    return brine_make_live(builder, "kick:vec3");
}

/* A liquid's impacts throw less water in long substeps, and it sheds one layer at most in each. */
static bool pace(brine_solver *solver, double *longest, brine_error *error) {
    const airborne_parameters *options = ((const airborne *)solver)->options;
    *longest = solver->leader && options->has_spray ? MOST_SHED / options->rate : INFINITY;
    return true;
}

const brine_solver_type airborne_solver = {
    BRINE_SOLVER(airborne),
    .name = "airborne",
    .version = 4,
    .flags = BRINE_DISTRIBUTED | BRINE_COMPACT_POINTS,
    .gradient_inputs = 1 << AIRBORNE_COLLIDER,
    .configure = configure,
    .pace = pace,
    .state = state,
    .phases = phases,
    .statistics =
        (const char *const[]){"spray", "spray_volume", "spray_momentum_x", "spray_momentum_y",
                              "spray_momentum_z", "mist", "mist_volume", "mist_momentum_x",
                              "mist_momentum_y", "mist_momentum_z", "lost_volume", "air_speed",
                              "air_iterations", NULL},
    .coupling = {kick, airborne_want_resting, airborne_output},
};
