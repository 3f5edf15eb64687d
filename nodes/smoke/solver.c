/* Smoke as a kind of solver: its state, its tiles and the order of its phases. */
#include "nodes/smoke/smoke.h"

#define MARGIN 1.5F /* voxels of tile around particles: 0.5 to transfer, 1 to diffuse */

enum {
    MASS,
    EMITTED,
    REMOVED,
    PARTICLES,
    VOXELS,
    CELLS
};

enum {
    COLLIDES = 1 /* its one feature */
};

static bool configure(brine_solver *solver, brine_error *error) {
    smoke *self = (smoke *)solver;
    self->options = solver->parameters;
    solver->state.voxel = self->options->voxel / self->options->detail;
    solver->features = COLLIDES * brine_solver_has(solver, SMOKE_COLLIDER);
    return true;
}

/* Between substeps, `change` holds the density as it is shown. */
static const brine_quantity quantities[] = {
    {BRINE_GRID(smoke, density, BRINE_CENTRE), .live = "density"},
    {BRINE_GRID(smoke, crowd, BRINE_CENTRE), .background = NAN},
    {BRINE_GRID(smoke, change, BRINE_CENTRE), .lifetime = BRINE_SUBSTEP, .output = "density",
     .role = BRINE_DENSITY, .codec = BRINE_HALVES},
    {BRINE_GRID(smoke, births, BRINE_CENTRE), .lifetime = BRINE_PHASES},
    {BRINE_GRID(smoke, room, BRINE_CENTRE), .background = 2, .needs = COLLIDES},
    {BRINE_COLUMNS("mass", SMOKE_MASS, 1)},
    {BRINE_NUMBERS_AT("speed", SMOKE_SPEED, 1)},
    {BRINE_NUMBERS_AT("emitted", SMOKE_EMITTED, 1)},
    {BRINE_NUMBERS_AT("removed", SMOKE_REMOVED, 1)},
    {0},
};

/* ---- Phases ---- */

static size_t emitter_of(const brine_solver *solver) {
    return solver->substep ? SMOKE_EMISSION : SMOKE_INITIAL;
}

static bool may_emit(const void *solver, const brine_box *box, int worker) {
    return brine_solver_range(solver, emitter_of(solver), worker, box).high > 0;
}

static bool add_source_tiles(smoke *self, brine_error *error) {
    brine_solver *solver = &self->solver;
    brine_state *state = &solver->state;
    brine_places wanted = {0};
    brine_tile_search search = {.may_hold = may_emit,
                                .user = solver,
                                .detail = self->options->detail,
                                .tile_bytes = BRINE_CELLS * (20.0 + 32 * self->options->particles),
                                .endless = solver->substep
                                               ? "'emission' is endless: multiply it by a mask"
                                               : "'initial' is endless: multiply it by a mask"};
    self->source_box = brine_box_empty();
    if (brine_solver_has(solver, emitter_of(solver)) &&
        !brine_solver_bounds(solver, emitter_of(solver), &self->source_box, error))
        return false;
    search.box = self->source_box;
    if (brine_box_is_empty(&search.box) && state->tiles.count)
        return true;
    bool ok = brine_box_is_empty(&search.box) || brine_search_tiles(state, &search, &wanted, error);
    for (size_t tile = 1; ok && tile < state->tiles.count; tile++)
        ok = BRINE_PUSH(wanted, state->tiles.places[tile]) || brine_fail_memory(error);
    ok = ok && brine_state_retile(state, &wanted, error);
    free(wanted.items);
    return ok;
}

BRINE_PHASE(smoke_trace) {
    const size_t used[] = {emitter_of(solver), SMOKE_COLLIDER, SMOKE_COLLIDER_VELOCITY,
                           SMOKE_DOMAIN};
    for (size_t i = 0; i < BRINE_COUNT_OF(used); i++)
        if (!brine_solver_open(solver, used[i], NULL, NULL, error))
            return false;
    return brine_solver_open_solid(solver, SMOKE_SOLID, true, error) &&
           brine_solver_open_at(solver, SMOKE_FLOW, solver->time - solver->step / 2, error) &&
           add_source_tiles((smoke *)solver, error) && SMOKE(plan)((smoke *)solver, error);
}

static bool advance_tile(void *self, size_t tile, int worker, brine_error *error) {
    SMOKE(take_changes)(self, tile);
    SMOKE(split_and_merge)(self, tile);
    SMOKE(seed)(self, tile);
    return SMOKE(move)(self, tile, worker, error);
}

BRINE_PHASE(smoke_advect) {
    const smoke_plan *plans = ((smoke *)solver)->plans;
    size_t count = solver->state.tiles.count;
    if (!brine_state_regroup(&solver->state, advance_tile, solver, MARGIN, error))
        return false;
    for (size_t tile = 1; tile < count; tile++) {
        solver->state.numbers[SMOKE_EMITTED] += plans[tile].emitted;
        solver->state.numbers[SMOKE_REMOVED] += plans[tile].removed;
    }
    return true;
}

static bool measure_room(void *user, size_t tile, int worker, brine_error *error) {
    const smoke *self = user;
    return brine_probe_distance(&(brine_probe){&self->solver, tile, worker, error, 1},
                                SMOKE_COLLIDER, BRINE_CENTRE, 2, brine_cells_of(self->room, tile));
}

BRINE_PHASE(smoke_measure_room) {
    return brine_try_tiles(&solver->state.tiles, measure_room, solver, error);
}

static void tile_to_grid(void *user, size_t tile) {
    const smoke *self = user;
    const brine_state *state = &self->solver.state;
    brine_column_to_grid(&state->tiles, tile, &state->particles.buckets[tile], SMOKE_MASS,
                         BRINE_CENTRE, self->density, self->crowd);
}

BRINE_PHASE(smoke_particles_to_grid) {
    smoke *self = (smoke *)solver;
    brine_particles_to_grid(&solver->state.tiles, tile_to_grid, self,
                            (float *const[]){self->density, self->crowd}, 2);
    return true;
}

/* ---- Pace and results ---- */

static bool bound_source(brine_solver *solver, double time, brine_box *box, brine_error *error) {
    return brine_solver_open_at(solver, SMOKE_EMISSION, time, error) &&
           brine_solver_bounds(solver, SMOKE_EMISSION, box, error);
}

/* A source need have no velocity, so its bounds tell how soon it would leave a gap behind it. */
static bool pace_source(brine_solver *solver, double *longest, brine_error *error) {
    double end = brine_solver_frame_end(solver);
    brine_box now, later;
    if (!brine_solver_node(solver, SMOKE_EMISSION)->traits.animated)
        return true;
    if (!bound_source(solver, solver->time, &now, error) ||
        !bound_source(solver, end, &later, error))
        return false;
    for (int axis = 0; !brine_box_is_empty(&now) && !brine_box_is_empty(&later) && axis < 3;
         axis++) {
        double low = later.low[axis] - now.low[axis], high = later.high[axis] - now.high[axis];
        double stride = brine_max((now.high[axis] - now.low[axis]) / 4, 2 * solver->state.voxel);
        if (low * high > 0)
            *longest = brine_min(*longest,
                                 (end - solver->time) * stride / brine_min(fabs(low), fabs(high)));
    }
    return true;
}

BRINE_PACE(smoke_pace) {
    const smoke_parameters *options = solver->parameters;
    *longest = brine_min(options->cfl * options->voxel / solver->state.numbers[SMOKE_SPEED],
                         solver->state.voxel * solver->state.voxel / (8 * options->diffusion));
    return pace_source(solver, longest, error);
}

static double voxels_in(void *user, size_t tile) {
    const float *density = brine_cells_of(((smoke *)user)->density, tile);
    vfloat sum = {0};
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        sum += vcount(vload(density + i) > 0);
    return vsum(sum);
}

BRINE_PHASE(smoke_finish) {
    smoke *self = (smoke *)solver;
    const brine_state *state = &solver->state;
    double volume = pow(state->voxel, 3), *statistics = solver->statistics;
    SMOKE(polish)(self);
    statistics[MASS] =
        volume * brine_reduce_tiles(&state->tiles, BRINE_SUM, brine_cells_sum, self->change);
    statistics[EMITTED] = volume * state->numbers[SMOKE_EMITTED];
    statistics[REMOVED] = volume * state->numbers[SMOKE_REMOVED];
    statistics[PARTICLES] = (double)brine_particles_count(&state->particles, &state->tiles);
    statistics[VOXELS] = brine_reduce_tiles(&state->tiles, BRINE_SUM, voxels_in, solver);
    statistics[CELLS] = (double)(state->tiles.count - 1) * BRINE_CELLS;
    return isfinite(statistics[MASS]) ||
           brine_fail(error, "the solve has diverged: the smoke's mass is not finite");
}

static void release(brine_solver *solver) {
    free(((smoke *)solver)->plans);
}

/* clang-format off */
static const brine_phase phases[] = {
    {"trace", smoke_trace, .when = BRINE_ALWAYS, .writes = "speed"},
    {"effects", smoke_find_effects, .when = BRINE_ALWAYS,
     .reads = "density room", .writes = "crowd change births"},
    {"advect", smoke_advect, .when = BRINE_ALWAYS,
     .reads = "change births density crowd", .writes = "particles emitted removed"},
    {"particles_to_grid", smoke_particles_to_grid, .when = BRINE_ALWAYS, .timer = "splat",
     .reads = "particles", .writes = "density crowd"},
    {"room", smoke_measure_room, .when = BRINE_ALWAYS, .needs = COLLIDES, .timer = "effects",
     .writes = "room"},
    {"outputs", smoke_finish, .when = BRINE_FINISHING,
     .reads = "density crowd", .writes = "change births"},
    {0},
};
/* clang-format on */

BRINE_ONCE brine_solver_type smoke_solver = {
    BRINE_SOLVER(smoke),
    .name = "smoke",
    .version = 3,
    .flags = BRINE_BARE_PARTICLES,
    .gradient_inputs = 1 << SMOKE_COLLIDER,
    .configure = configure,
    .state = quantities,
    .phases = phases,
    .statistics =
        (const char *const[]){"mass", "emitted", "removed", "particles", "voxels", "cells", NULL},
    .pace = smoke_pace,
    .release = release,
};
