/* The liquid as a kind of solver: its state, its first frame, its pace and the order of its phases.
 */
#include "nodes/liquid/liquid.h"

#include "engine/base/error.h"
#include "nodes/texture/texture.h"

/* Of a guided layer, in voxels, if they are not given. */
#define USUAL_DEPTH 12
#define USUAL_EDGE 16

#define FURTHEST 1000 /* voxels in a frame, with one substep */

static void declare_arrays(liquid *self) {
    brine_state *state = &self->solver.state;
    const bool *has = self->has, *moves = self->has + LIQUID_VELOCITY_OF;
    bool is_guided = has[LIQUID_GUIDE], is_driven = is_guided || has[LIQUID_EMITTER];
    bool is_open = has[LIQUID_DOMAIN] && !self->options->walls && !is_guided;
    bool has_motion = (moves[LIQUID_DOMAIN] && !is_guided) || moves[LIQUID_COLLIDER];
    brine_state_add_quantities(state, &self->surface, 1, NAN, BRINE_STORED);
    brine_state_add_quantities(state, self->velocity, 3, NAN, BRINE_STORED);
    brine_state_add_quantities(state, &self->pressure, 1, 0, BRINE_STORED);
    brine_state_add_quantities(state, &self->clearance, 1, LIQUID_UNSAMPLED, BRINE_STORED);
    brine_state_add_quantities(state, &self->solid, 1, LIQUID_UNSAMPLED, BRINE_KEPT);
    brine_state_add_quantities(state, self->before, 3, NAN, BRINE_KEPT);
    brine_state_add_quantities(state, &self->driven, is_driven, is_guided ? -4 : 4,
                               is_guided ? BRINE_STORED : BRINE_SCRATCH);
    brine_state_add_quantities(state, &self->guide, is_guided, 0, BRINE_STORED);
    brine_state_add_quantities(state, &self->emitter, has[LIQUID_EMITTER], LIQUID_FAR,
                               BRINE_SCRATCH);
    bool is_immersed = self->options->ambient_density > 0;
    brine_state_add_quantities(state, self->wake, is_immersed ? 3 : 0, NAN, BRINE_STORED);
    const struct {
        float **cells;
        size_t count;
    } scratch[] = {
        {&self->inset, is_guided},
        {&self->sink, has[LIQUID_SINK] || is_open},
        {&self->pull, is_driven},
        {self->given, is_driven ? 3 : 0},
        {self->motion, has_motion ? 3 : 0},
        {self->force, has[LIQUID_FORCE] ? 3 : 0},
        {&self->viscosity, has[LIQUID_VISCOSITY]},
        {self->current, is_immersed ? 3 : 0},
        {&self->inner, is_immersed},
        {&self->fill, 1},
        {self->open, 3},
        {self->work, has[LIQUID_VISCOSITY] ? LIQUID_VISCOUS_WORK : LIQUID_WORK},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(scratch); i++)
        brine_state_add_quantities(state, scratch[i].cells, scratch[i].count, 0, BRINE_SCRATCH);
}

static bool declare(brine_solver *solver, brine_error *error) {
    liquid *self = (liquid *)solver;
    const liquid_parameters *options = self->options = solver->parameters;
    for (size_t input = 0; input < LIQUID_ATTRIBUTES; input++) {
        const brine_node *node = brine_solver_node(solver, input);
        self->has[input] =
            !node->uniform || (input < LIQUID_FORCE ? fabs(node->value[0]) < BRINE_NOWHERE
                                                    : brine_length(node->value) > 0);
    }
    double voxel = solver->state.voxel = options->voxel;
    if (self->has[LIQUID_GUIDE]) {
        self->depth =
            isnan(options->depth) ? USUAL_DEPTH : (float)brine_max(options->depth / voxel, 3);
        self->edge = isnan(options->edge) ? USUAL_EDGE : (float)brine_max(options->edge / voxel, 2);
    }
    self->deepest = LIQUID_FAR + self->depth;
    self->is_narrow = options->narrow_band && options->ambient_density == 0;
    self->is_cohesive = options->ambient_density > 0 || options->cohesive;
    self->modes = options->transfer == LIQUID_FLIP ? 0 : options->transfer == LIQUID_APIC ? 3 : 7;
    solver->state.particles.width += 3 * (size_t)self->modes;
    if (brine_simulation_of(solver->setup.node)->companion_count)
        self->age_column = solver->state.particles.width++;
    if (brine_solver_node(solver, LIQUID_REFERENCE)->traits.kind == BRINE_VEC3)
        self->heir_column = solver->state.particles.width++;
    self->attribute_column = solver->state.particles.width;
    declare_arrays(self);
    for (size_t vector = 0; self->heir_column && vector < BRINE_REFERENCE_VECTORS; vector++)
        if (!brine_state_add_attribute(&solver->state, brine_reference_name(vector), 3, error))
            return false;
    return brine_state_add_attributes(&solver->state, options->attributes, error);
}

static const brine_component components[] = {
    {"advect", LIQUID(advect)},
    {"transfer", LIQUID(splat)},
    {"surface", LIQUID(update_surface)},
    {"transfer", LIQUID(merge_velocity)},
    {"reseed", LIQUID(reseed)},
    {"forces", LIQUID(apply_forces)},
    {"pressure", LIQUID(project)},
    {"forces", LIQUID(complete_velocity)},
    {"viscosity", LIQUID(diffuse)},
    {"transfer", LIQUID(keep_wake)},
    {"transfer", LIQUID(gather)},
    {"transfer", LIQUID(turn_references)},
    {0},
};

static void warn_of_slips(const liquid *self) {
    const brine_solver *solver = &self->solver;
    if (brine_solver_node(solver, LIQUID_COLLIDER)->traits.animated &&
        !self->has[LIQUID_VELOCITY_OF + LIQUID_COLLIDER])
        brine_solver_warn(solver, "the collider changes but has no velocity, so it will swallow "
                                  "the liquid and not push it");
    if (self->volume < 1 && !brine_solver_node(solver, LIQUID_EMITTER)->traits.animated &&
        !self->guide)
        brine_solver_warn(solver, "it starts with less than a voxel of liquid");
}

/* A substep of no length, in which sampling takes the place of moving. */
static bool begin(brine_solver *solver, brine_error *error) {
    liquid *self = (liquid *)solver;
    if (!LIQUID(open_inputs)(self, error) || !LIQUID(first_tiles)(self, error) ||
        !LIQUID(sample_initial)(self, error) || !LIQUID(sample_inputs)(self, error))
        return false;
    for (const brine_component *component = components + 1; component->name; component++)
        if (!component->run(solver, error))
            return false;
    solver->state.numbers[LIQUID_TARGET] = self->volume;
    warn_of_slips(self);
    return true;
}

static double top_speed(void *self, size_t tile) {
    double most = 0;
    for (size_t axis = 0; axis < 3; axis++)
        most = brine_max(most, LIQUID(top_speed)(self, tile, axis));
    return most;
}

/* Raises `speed` to the greatest along any axis. */
static bool measure_speed(liquid *self, double *speed, brine_error *error) {
    *speed = brine_max(*speed, brine_reduce_tiles(liquid_tiles(self), BRINE_MOST, top_speed, self));
    double crossed = *speed / (self->solver.setup.fps * self->options->voxel);
    if (!isfinite(*speed))
        return brine_fail(error, "the solve has diverged: a velocity is not finite");
    return crossed <= FURTHEST + 100.0 * self->options->max_substeps ||
           brine_fail(
               error,
               "the solve has diverged: at %.3g m/s, the liquid would cross %.3g voxels in a frame",
               *speed, crossed);
}

/* Gravity and surface tension are explicit, so the shortest wave that each makes limits the step.
 */
static bool pace(brine_solver *solver, double *longest, brine_error *error) {
    liquid *self = (liquid *)solver;
    const liquid_parameters *options = self->options;
    double voxel = options->voxel, speed = solver->state.numbers[LIQUID_SOLID_SPEED];
    if (!measure_speed(self, &speed, error))
        return false;
    self->speed = (float)speed;
    *longest = brine_min(
        options->cfl * voxel / self->speed,
        brine_min(sqrt(0.6 * voxel /
                       (brine_length(options->gravity) + solver->state.numbers[LIQUID_STRONGEST])),
                  options->capillary_cfl * liquid_capillary_step(self)));
    return true;
}

static bool finish(brine_solver *solver, brine_error *error) {
    LIQUID(export)((liquid *)solver);
    return measure_speed((liquid *)solver, &solver->statistics[LIQUID_TOP_SPEED], error);
}

static bool read_state(const brine_solver *solver, const char *name, brine_reading *reading) {
    const liquid *self = (const liquid *)solver;
    float voxel = (float)solver->state.voxel;
    if (strcmp(name, "velocity") == 0)
        *reading = (brine_reading){self->velocity, true, 1};
    else if (strcmp(name, "surface") == 0)
        *reading = (brine_reading){&self->surface, false, voxel, LIQUID_FAR};
    else if (strcmp(name, "pressure") == 0)
        *reading = (brine_reading){&self->pressure, false, 1};
    else if (strcmp(name, "layer") == 0 && self->guide)
        *reading = (brine_reading){&self->driven, false, 0.5F};
    else
        return false;
    return true;
}

const brine_solver_type LIQUID(solver) = {
    .name = "liquid",
    .version = 1,
    .size = sizeof(liquid),
    .is_distributed = true,
    .statistics = (const char *const[]){"volume", "droplet_volume", "kinetic_energy",
                                        "potential_energy", "momentum_x", "momentum_y",
                                        "momentum_z", "top_speed", "particles", "cells", "bytes",
                                        "pressure_iterations", "viscosity_iterations", NULL},
    .declare = declare,
    .begin = begin,
    .pace = pace,
    .components = components,
    .finish = finish,
    .read = read_state,
};
