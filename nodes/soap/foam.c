/* Soap foam as a kind of solver, and its node. */
#include "brine_kernel.h"
#include "nodes/soap/soap.h"

#define FURTHEST 2.0 /* that neighbours should slip in a substep, in mean radii */

enum {
    BUBBLES,
    SPRINGS,
    SNAPPED,
    BURST
};

static bool configure(brine_solver *solver, brine_error *error) {
    ((soap *)solver)->options = solver->parameters;
    return true;
}

static bool clear_tile(void *solver, size_t tile, int worker, brine_error *error) {
    brine_probe probe = {solver, tile, worker, error};
    return SOAP(mark_inside)(&probe, SOAP_WATER) && SOAP(mark_inside)(&probe, SOAP_COLLIDER);
}

BRINE_PHASE(foam_begin) {
    const soap_parameters *options = solver->parameters;
    return SOAP(take_bubbles)(solver, brine_max(options->rest * options->snap, 1), error) &&
           brine_try_tiles(&solver->state.tiles, clear_tile, solver, error) &&
           SOAP(settle)(solver, error);
}

BRINE_PACE(foam_pace) {
    double speed = solver->state.numbers[SOAP_SLIP];
    if (!SOAP(closing_speed)(solver, &speed, error))
        return false;
    *longest = FURTHEST * solver->state.numbers[SOAP_MEAN_RADIUS] / speed;
    return true;
}

BRINE_PHASE(foam_settle) {
    soap *self = (soap *)solver;
    brine_state *state = &solver->state;
    double slip = 0;
    solver->statistics[SPRINGS] = 0;
    for (size_t tile = 1; tile < state->tiles.count; tile++) {
        slip = brine_max(slip, self->bonds[tile].slip);
        solver->statistics[SPRINGS] += self->bonds[tile].closed;
        solver->statistics[SNAPPED] += self->bonds[tile].snapped;
    }
    state->numbers[SOAP_SLIP] = sqrt(slip) * state->voxel;
    SOAP(release_flat)(self);
    return SOAP(settle)(solver, error);
}

BRINE_PHASE(foam_burst) {
    return SOAP(burst)(solver, ((soap *)solver)->options->fragility, &solver->statistics[BURST],
                       error);
}

static bool finish(brine_solver *solver, brine_error *error) {
    solver->statistics[BUBBLES] =
        (double)brine_particles_count(&solver->state.particles, &solver->state.tiles);
    if (!solver->substep && solver->statistics[BUBBLES] == 0)
        brine_solver_warn(solver,
                          "all its bubbles start inside the water, the collider or the sink");
    return true;
}

static void release(brine_solver *solver) {
    SOAP(release_flat)((soap *)solver);
}

static const brine_quantity quantities[] = {
    {BRINE_ATTRIBUTE("radius", SOAP_RADIUS, 1)},
    {BRINE_COLUMNS("springs", SOAP_MEMORY, SOAP_SLOTS)},
    {BRINE_NUMBERS_AT("slip", SOAP_SLIP, 1)},
    {BRINE_NUMBERS_AT("mean_radius", SOAP_MEAN_RADIUS, 1)},
    {0},
};

static const brine_phase phases[] = {
    {"start", foam_begin, .writes = "particles mean_radius", .when = BRINE_STARTING},
    {"flatten", soap_flatten, "particles", .timer = "sort"},
    {"search", soap_find_springs},
    {"sample", soap_find_touches, "particles"},
    {"solve", soap_move, .writes = "particles"},
    {"remember", soap_remember, .writes = "particles", .timer = "sort"},
    {"settle", foam_settle, .writes = "particles slip", .timer = "sort"},
    {"bursts", foam_burst, .writes = "particles"},
    {"statistics", finish, "particles", .when = BRINE_FINISHING},
    {0},
};

static const brine_solver_type solver_type = {
    BRINE_SOLVER(soap),
    .name = "soap_foam",
    .version = 2,
    .flags = BRINE_COMPACT_POINTS,
    .gradient_inputs = 1 << SOAP_WATER | 1 << SOAP_COLLIDER,
    .configure = configure,
    .state = quantities,
    .phases = phases,
    .statistics = (const char *const[]){"bubbles", "springs", "snapped", "burst", NULL},
    .pace = foam_pace,
    .release = release,
};

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    return soap_expand(builder, node, &solver_type);
}

static const brine_input inputs[] = {
    SOAP_SHARED_INPUTS(BRINE_OPTIONAL),
    {"force", BRINE_VEC3, "An acceleration besides gravity, in m/s².",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"wind", BRINE_VEC3, "The air's velocity, in m/s.", BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(soap_parameters, member, type)

static const brine_parameter parameters[] = {
    SOAP_REST_PARAMETER(soap_parameters),
    {PARAMETER(snap, BRINE_NUMBER),
     .doc = "The length at which a spring snaps, over its rest length. With less, foam flows "
            "like a paste. With more, it springs back, until it cracks all at once.",
     .initial = {1.1}, .minimum = 1.02, .maximum = 2},
    {PARAMETER(relaxation, BRINE_NUMBER),
     .doc = "The share of its error that a spring corrects at once. Less is wobbly and more is "
            "rigid, but above 1 it also crumbles sooner.",
     .initial = {1}, .minimum = 0.01, .maximum = 1.5},
    {PARAMETER(damping, BRINE_NUMBER),
     .doc = "The share of their relative velocity that neighbours lose in a step.",
     .initial = {0.3}, .maximum = 1},
    {PARAMETER(gravity, BRINE_TRIPLE), .unit = "m/s²",
     .doc = "Well below Earth's, since the air bears most of a bubble's weight.",
     .initial = {0, -1, 0}},
    {PARAMETER(drag, BRINE_NUMBER), .unit = "1/s",
     .doc = "The rate at which bubbles take up the wind's velocity.", .initial = {3},
     .maximum = 1e6},
    {PARAMETER(friction, BRINE_NUMBER),
     .doc = "The share of their sliding over a collider or the water that they lose in a step.",
     .initial = {1}, .maximum = 1},
    SOAP_FRAGILITY_PARAMETER(soap_parameters),
    {PARAMETER(steps, BRINE_INTEGER),
     .doc = "Verlet steps in a 24th of a second. Stiffness goes with their square, and a taller "
            "pile needs more.",
     .initial = {8}, .minimum = 1, .maximum = 10000},
    {PARAMETER(iterations, BRINE_INTEGER), .doc = "Over all the springs and back, in each step.",
     .initial = {1}, .minimum = 1, .maximum = 1000},
    BRINE_CLOCK_PARAMETERS(soap_parameters, 1, 32),
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(soap_foam) = {
    .name = "soap_foam",
    .doc = "Simulates soap bubbles that cling together as a foam, which wobbles, tears, floats and "
           "bursts. Those that start inside the water or the collider are left out.",
    .example = "b.soap_foam { b.soap_fill { b.sphere { radius = 0.02 } }, collider = b.plane {} }",
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = inputs,
    .parameters = {sizeof(soap_parameters), parameters},
    .check = brine_check_clock,
    .expand = expand,
};
