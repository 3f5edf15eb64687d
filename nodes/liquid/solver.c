/* The liquid as a solver: its features, its state, and the order of its phases. */
#include "nodes/liquid/liquid.h"

static unsigned features_of(const brine_solver *solver) {
    const liquid_parameters *options = solver->parameters;
    bool has[LIQUID_ATTRIBUTES], *moves = has + LIQUID_VELOCITY_OF;
    for (size_t input = 0; input < LIQUID_ATTRIBUTES; input++)
        has[input] = brine_solver_has(solver, input);
    const brine_simulation *simulation = brine_simulation_of(solver->setup.node);
    size_t companions = simulation->companion_count;
    bool has_bodies =
        companions &&
        brine_simulation_of(simulation->companions[companions - 1])->type->coupling.rigid;
    bool is_guided = has[LIQUID_GUIDE], is_immersed = options->ambient_density > 0;
    /* clang-format off */
    return LIQUID_GUIDED * is_guided |
           LIQUID_RELAXED * (options->guiding > 0) |
           LIQUID_EMITS * has[LIQUID_EMITTER] |
           LIQUID_JETS * has[LIQUID_FLUXED] |
           LIQUID_DRIVEN * (is_guided || has[LIQUID_EMITTER]) |
           LIQUID_DRAINS * (has[LIQUID_SINK] || (has[LIQUID_DOMAIN] && !options->walls && !is_guided)) |
           LIQUID_SOLIDS_MOVE * ((moves[LIQUID_DOMAIN] && !is_guided) || moves[LIQUID_COLLIDER] ||
                                 brine_solver_node(solver, LIQUID_COLLIDER)->traits.animated) |
           LIQUID_COLLIDES * has[LIQUID_COLLIDER] |
           LIQUID_FORCED * has[LIQUID_FORCE] |
           LIQUID_VISCOUS * has[LIQUID_VISCOSITY] |
           LIQUID_CAPILLARY * (options->surface_tension > 0) |
           LIQUID_IMMERSED * is_immersed |
           LIQUID_NARROW * (options->narrow_band && !is_immersed) |
           LIQUID_COHESIVE * (options->cohesive || is_immersed) |
           LIQUID_AFFINE * (options->transfer != LIQUID_FLIP) |
           LIQUID_POLYNOMIAL * (options->transfer == LIQUID_POLYPIC) |
           LIQUID_ACCOMPANIED * (companions > has_bodies) |
           LIQUID_COUPLED * has_bodies |
           LIQUID_ADAPTIVE * (liquid_coarsest(options) > 0) |
           LIQUID_TEXTURED * (brine_solver_node(solver, LIQUID_REFERENCE)->traits.kind == BRINE_VEC3);
    /* clang-format on */
}

static bool configure(brine_solver *solver, brine_error *error) {
    liquid *self = (liquid *)solver;
    const liquid_parameters *options = self->options = solver->parameters;
    double voxel = solver->state.voxel = options->voxel;
    solver->widest = ldexp(voxel, liquid_coarsest(options));
    brine_state_set_levels(&solver->state, liquid_coarsest(options));
    solver->features = features_of(solver);
    solver->attributes = options->attributes;
    if (liquid_is(self, LIQUID_GUIDED)) {
        self->guide.depth = isnan(options->depth) ? LIQUID_USUAL_DEPTH
                                                  : (float)brine_max(options->depth / voxel, 3);
        self->guide.edge = (float)liquid_edge(options);
    }
    self->deepest = LIQUID_FAR + self->guide.depth;
    self->modes = options->transfer == LIQUID_FLIP ? 0 : options->transfer == LIQUID_APIC ? 3 : 7;
    self->attribute_column = BRINE_OWN_COLUMNS + 3 * (size_t)self->modes +
                             liquid_is(self, LIQUID_ACCOMPANIED) +
                             liquid_is(self, LIQUID_ADAPTIVE) + liquid_is(self, LIQUID_TEXTURED);
    return true;
}

/* ---- State ---- */

static float voxel_of(const brine_solver *solver) {
    return (float)solver->state.voxel;
}

/* clang-format off */
#define GRID(member, site, lasts) BRINE_GRID(liquid, member, BRINE_##site), .lifetime = BRINE_##lasts

static const brine_quantity state[] = {
    {GRID(surface,         CENTRE,    RUN), .background = NAN,
     .live = "surface", .to_si = voxel_of, .unknown = LIQUID_FAR, .is_in_voxels = true},
    {GRID(velocity,        STAGGERED, RUN), .background = NAN, .live = "velocity"},
    {GRID(pressure,        CENTRE,    RUN), .live = "pressure"},
    {GRID(clearance,       CENTRE,    RUN), .background = LIQUID_UNSAMPLED},
    {GRID(solid,           CORNER,    DERIVED), .background = LIQUID_UNSAMPLED},
    {GRID(padding,         CENTRE,    DERIVED), .needs = LIQUID_COLLIDES},
    {GRID(before,          STAGGERED, RUN), .background = NAN},

    {GRID(fill,            CENTRE,    SUBSTEP)},
    {GRID(solid_velocity,  CENTRE,    SUBSTEP), .needs = LIQUID_SOLIDS_MOVE},
    {GRID(bare,            CENTRE,    SUBSTEP), .needs = LIQUID_COUPLED},
    {GRID(owner,           CENTRE,    SUBSTEP), .needs = LIQUID_COUPLED, .background = NAN},
    {GRID(force,           CENTRE,    SUBSTEP), .needs = LIQUID_FORCED},
    {GRID(loss,            CENTRE,    SUBSTEP), .needs = LIQUID_ACCOMPANIED},
    {GRID(rim,             CENTRE,    SUBSTEP), .needs = LIQUID_ADAPTIVE},
    {GRID(sources.driven,  CENTRE,    SUBSTEP), .needs = LIQUID_DRIVEN, .unless = LIQUID_GUIDED,
     .background = 4},
    {GRID(sources.given,   CENTRE,    SUBSTEP), .needs = LIQUID_DRIVEN},
    {GRID(sources.pull,    CENTRE,    SUBSTEP), .needs = LIQUID_DRIVEN},
    {GRID(sources.emitter, CENTRE,    SUBSTEP), .needs = LIQUID_EMITS, .background = LIQUID_FAR},
    {GRID(sources.sink,    CENTRE,    SUBSTEP), .needs = LIQUID_DRAINS},

    {GRID(advected,        CENTRE,    PHASES)},
    {GRID(weight,          STAGGERED, PHASES)},
    {GRID(face_fraction,   STAGGERED, PHASES)},
    {GRID(system,          CENTRE,    PHASES)},
    {GRID(unknown,         CENTRE,    PHASES)},
    {GRID(change,          STAGGERED, PHASES), .background = NAN},
    {GRID(sliding,         STAGGERED, PHASES)},
    {GRID(output.surface,  CENTRE,    PHASES), .output = "surface", .role = BRINE_SURFACE,
     .codec = BRINE_HALVES},
    {GRID(output.velocity, CENTRE,    PHASES), .output = "velocity", .background = NAN,
     .codec = BRINE_HALVES},
    {GRID(output.pressure, CENTRE,    PHASES), .output = "pressure", .background = NAN,
     .codec = BRINE_HALVES, .on_demand = true},
    {GRID(output.uncut,    CENTRE,    PHASES), .output = "uncut", .role = BRINE_SURFACE,
     .codec = BRINE_HALVES, .on_demand = true},

    {BRINE_COLUMNS("gradient", BRINE_OWN_COLUMNS, 9), .needs = LIQUID_AFFINE},
    {BRINE_COLUMNS("mixed_derivatives", BRINE_NEXT_COLUMN, 12), .needs = LIQUID_POLYNOMIAL},
    {BRINE_COLUMNS("age", BRINE_NEXT_COLUMN, 1), .member = offsetof(liquid, age_column),
     .needs = LIQUID_ACCOMPANIED},
    {BRINE_ATTRIBUTE("cell_size", BRINE_NEXT_COLUMN, 1), .member = offsetof(liquid, size_column),
     .needs = LIQUID_ADAPTIVE},

    {BRINE_NUMBERS_AT("target", LIQUID_TARGET, 1)},
    {BRINE_NUMBERS_AT("inflow", LIQUID_INFLOW, 1)},
    {BRINE_NUMBERS_AT("strongest", LIQUID_STRONGEST, 1)},
    {BRINE_NUMBERS_AT("solid_speed", LIQUID_SOLID_SPEED, 1)},
    {BRINE_NUMBERS_AT("lead", LIQUID_LEAD, 1)},
    {0},
};
/* clang-format on */

/* ---- Phases ---- */

/* The first frame has the volume that it is to keep. */
static bool set_target(brine_solver *solver, brine_error *error) {
    const liquid *self = (const liquid *)solver;
    solver->state.numbers[LIQUID_TARGET] = self->volume;
    if (self->volume < 1 && !brine_solver_node(solver, LIQUID_EMITTER)->traits.animated &&
        !liquid_is(self, LIQUID_GUIDED))
        brine_solver_warn(solver, "it starts with less than a voxel of liquid");
    return true;
}

/* What sampling the inputs writes. */
#define SAMPLED                                                                                    \
    "solid clearance padding solid_velocity bare owner force sources guide ambient viscosity "     \
    "solid_speed "                                                                                 \
    "strongest rim"

/* The first frame is a substep of no length, in which sampling takes the place of advection. */
/* clang-format off */
static const brine_phase phases[] = {
    {"start", liquid_start, .when = BRINE_STARTING,
     .reads = "particles", .writes = "surface velocity before advected fill " SAMPLED},
    {"leap", liquid_leap, .timer = "transfer",
     .reads = "surface clearance before", .writes = "particles velocity lead"},
    {"advect", liquid_advect,
     .writes = "particles surface velocity pressure before advected fill target " SAMPLED},
    {"age", liquid_age_particles, .timer = "advect",
     .writes = "particles"},
    {"particles_to_grid", liquid_particles_to_grid, .when = BRINE_ALWAYS, .timer = "transfer",
     .reads = "particles", .writes = "velocity weight fill"},
    {"surface", liquid_update_surface, .when = BRINE_ALWAYS,
     .reads = "solid clearance padding before solid_velocity guide sources inflow rim", .writes = "surface fill laplacian sources.pull target"},
    {"merge_velocity", liquid_merge_velocity, .when = BRINE_ALWAYS, .timer = "transfer",
     .reads = "velocity weight surface sources ambient", .writes = "before", .exchanges = "before"},
    {"reseed", liquid_reseed, .when = BRINE_ALWAYS,
     .reads = "surface solid clearance pressure sources rim", .writes = "particles"},
    {"forces", liquid_apply_forces, .when = BRINE_ALWAYS,
     .reads = "before force surface fill solid clearance padding owner solid_velocity sources", .writes = "velocity face_fraction closed",
     .exchanges = "velocity face_fraction"},
    {"pressure", liquid_project, .when = BRINE_ALWAYS,
     .reads = "surface jump fill ambient target " LIQUID_BOUNDARY " " LIQUID_BODIES_READ,
     .writes = "velocity pressure system unknown inflow " LIQUID_BODIES_WRITE,
     .exchanges = "velocity pressure"},
    {"extrapolate", liquid_extrapolate_velocity, .when = BRINE_ALWAYS, .timer = "forces",
     .reads = "before surface solid " LIQUID_BOUNDARY, .writes = "velocity change sliding",
     .exchanges = "velocity"},
    {"grid_to_particles", liquid_grid_to_particles, .when = BRINE_ALWAYS, .timer = "transfer",
     .reads = "velocity before force surface", .writes = "particles"},
    {"set_target", set_target, .when = BRINE_STARTING,
     .writes = "target"},
    {"synchronise", liquid_synchronise, .when = BRINE_FINISHING,
     .reads = "surface clearance lead", .writes = "particles velocity before", .exchanges = "velocity"},
    {"vorticity", liquid_measure_vorticity, .when = BRINE_FINISHING, .timer = "outputs",
     .reads = "velocity", .writes = "particles"},
    {"outputs", liquid_make_outputs, .when = BRINE_FINISHING,
     .reads = "particles surface velocity pressure clearance padding fill guide sources",
     .writes = "output composite"},
    {0},
};
/* clang-format on */

static double textured_voxel(const brine_node *simulation) {
    const liquid_parameters *options = brine_simulation_of(simulation)->parameters;
    return simulation->inputs[LIQUID_REFERENCE]->traits.kind == BRINE_VEC3 ? options->voxel : NAN;
}

static int coarsest(const brine_node *simulation) {
    return liquid_coarsest(brine_simulation_of(simulation)->parameters);
}

extern const brine_component liquid_guide, liquid_surface_tension, liquid_viscosity, liquid_ambient,
    liquid_reference;
extern const brine_exchange liquid_exchange;

const brine_solver_type liquid_solver = {
    BRINE_SOLVER(liquid),
    .name = "liquid",
    .version = 5,
    .flags = BRINE_DISTRIBUTED | BRINE_COMPACT_POINTS | BRINE_POINTS_ON_DEMAND,
    .gradient_inputs = 1 << LIQUID_COLLIDER,
    .configure = configure,
    .state = state,
    .phases = phases,
    .components =
        (const brine_component *const[]){&liquid_guide, &liquid_surface_tension, &liquid_viscosity,
                                         &liquid_ambient, &liquid_reference, NULL},
    .statistics = (const char *const[]){"volume", "droplet_volume", "kinetic_energy",
                                        "potential_energy", "momentum_x", "momentum_y",
                                        "momentum_z", "top_speed", "particles", "cells", "bytes",
                                        "pressure_iterations", "viscosity_iterations", NULL},
    .pace = liquid_pace,
    .exchange = &liquid_exchange,
    .textured_voxel = textured_voxel,
    .coarsest = coarsest,
};
