/* The shore solver's tables. */
#include "nodes/shore/shore.h"

#define WALL 1e5F /* the bed's height beyond the tiles */

static bool configure(brine_solver *solver, brine_error *error) {
    shore *self = (shore *)solver;
    self->options = solver->parameters;
    solver->state.voxel = self->options->cell;
    solver->features = (brine_solver_node(solver, SHORE_SEA)->uniform ? 0 : SHORE_HAS_SEA) |
                       (brine_solver_has(solver, SHORE_EMITTER) ? SHORE_EMITS : 0) |
                       (brine_solver_has(solver, SHORE_RAIN) ? SHORE_RAINS : 0) |
                       (self->options->breakers.count ? SHORE_DIRECTED : 0);
    return true;
}

#define SHEET(field) BRINE_GRID(shore, field, BRINE_CENTRE)
#define STORED_AS(name) .output = (name), .codec = BRINE_HALVES

static const brine_quantity state[] = {
    {BRINE_NUMBERS_AT("survey", 0, SHORE_LONG_WAVES)},
    {BRINE_NUMBERS_AT("sea_state", SHORE_LONG_WAVES, SHORE_DRIFT - SHORE_LONG_WAVES)},
    {BRINE_NUMBERS_AT("carried.drift", SHORE_DRIFT, 2)},
    {SHEET(bed), .background = WALL},
    {SHEET(depth), STORED_AS("depth")},
    {SHEET(velocity)},
    {SHEET(flux)},
    {SHEET(pressure)},
    {SHEET(pressure_rate)},
    {SHEET(breaking), STORED_AS("breaking")},
    {SHEET(manning)},
    {SHEET(threshold)},
    {SHEET(rain), .needs = SHORE_RAINS},
    {SHEET(emitter), .needs = SHORE_EMITS},
    {SHEET(rim.mask), STORED_AS("mask")},
    {SHEET(rim.damping)},
    {SHEET(rim.place)},
    {SHEET(rim.surplus)},
    {SHEET(rim.flux)},
    {SHEET(rim.still)},
    {SHEET(rim.flux_rate), .lifetime = BRINE_DERIVED},
    {SHEET(rim.drift), .lifetime = BRINE_DERIVED},
    {SHEET(carried.foam), STORED_AS("foam")},
    {SHEET(carried.travel)},
    {SHEET(carried.shear)},
    {SHEET(wetness), STORED_AS("wet")},
    {SHEET(sea), .lifetime = BRINE_PHASES},
    {SHEET(next), .lifetime = BRINE_PHASES},
    {SHEET(output.change), .lifetime = BRINE_PHASES, .output = "change"},
    {SHEET(output.calm), .lifetime = BRINE_PHASES, STORED_AS("calm")},
    {SHEET(output.surface_velocity), .lifetime = BRINE_PHASES, STORED_AS("surface_velocity")},
    {SHEET(output.bed_velocity), .lifetime = BRINE_PHASES, STORED_AS("bed_velocity")},
    {SHEET(output.travel), .lifetime = BRINE_PHASES, STORED_AS("travel"), .needs = SHORE_HAS_SEA},
    {SHEET(output.travel), .lifetime = BRINE_PHASES, .output = "travel", .unless = SHORE_HAS_SEA},
    {0},
};

#define GROUND "bed manning threshold rain emitter"
#define FLOW "bed depth velocity flux pressure breaking"

/* Those that sample inputs work only in a frame's first substep. */
/* clang-format off */
static const brine_phase phases[] = {
    {"survey", shore_survey, .when = BRINE_STARTING,
     .writes = "survey sea_state rim " GROUND, .exchanges = "bed rim.damping"},
    {"breakers", shore_plan_breakers, .when = BRINE_ALWAYS, .needs = SHORE_DIRECTED, .timer = "inputs"},
    {"settle", shore_go_back, .when = BRINE_STARTING, .writes = "survey"},
    {"sea", shore_sample_sea, .when = BRINE_ALWAYS, .timer = "inputs",
     .reads = "bed rim.mask rim.place", .writes = "sea sea_state"},
    {"fill", shore_fill, .when = BRINE_STARTING,
     .reads = "bed sea emitter", .writes = "depth velocity flux rim wetness next",
     .exchanges = "velocity flux rim.flux"},
    {"check", shore_check_water, .when = BRINE_STARTING, .reads = "bed depth emitter rim.mask"},
    {"balance", shore_balance_pressure, .when = BRINE_STARTING,
     .reads = FLOW, .writes = "pressure pressure_rate next", .exchanges = "pressure_rate"},
    {"rim", shore_aim_rim, .timer = "inputs", .reads = "depth sea", .writes = "rim"},
    {"ground", shore_update_ground, .timer = "inputs", .writes = GROUND},
    {"momentum", shore_accelerate, .reads = FLOW " manning threshold emitter rim",
     .writes = "velocity flux pressure pressure_rate breaking rim.flux next",
     .exchanges = "rim.flux"},
    {"depth", shore_conserve,
     .reads = "bed flux rain emitter rim", .writes = "depth rim.surplus", .exchanges = "depth"},
    {"carry", shore_carry, .reads = FLOW, .writes = "carried wetness next"},
    {"outputs", shore_make_outputs, .when = BRINE_FINISHING,
     .reads = FLOW " carried rim.mask", .writes = "output"},
    {0},
};

const brine_solver_type shore_solver = {
    BRINE_SOLVER(shore),
    .name = "shore",
    .version = 1,
    .flags = BRINE_DISTRIBUTED | BRINE_SHEETS | BRINE_BARE_PARTICLES,
    .configure = configure,
    .state = state,
    .phases = phases,
    .statistics = (const char *const[]){"volume", "wet_area", "breaking_area", "top_speed", "cells",
                                        "filter_width", NULL},
    .pace = shore_pace,
};
/* clang-format on */
