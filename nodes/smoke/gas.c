/* The gas that carries smoke: incompressible FLIP on a coarse MAC grid (Bridson, Fluid Simulation
 * for Computer Graphics). It is open to the air where its tiles end, and runs on one rank. */
#include "nodes/smoke/smoke.h"

#define TOLERANCE 1e-3
#define FASTEST 1e6F /* m/s */

enum {
    TOP_SPEED,
    GAS_CELLS,
    PRESSURE_ITERATIONS
};

enum {
    STRONGEST /* of the state's numbers: the last substep's greatest acceleration */
};

static bool configure(brine_solver *solver, brine_error *error) {
    smoke_gas *self = (smoke_gas *)solver;
    self->options = solver->parameters;
    solver->state.voxel = self->options->voxel;
    return true;
}

#define TEMPORARY(member, site) BRINE_GRID(smoke_gas, member, site), .lifetime = BRINE_PHASES

static const brine_quantity quantities[] = {
    {BRINE_GRID(smoke_gas, velocity, BRINE_STAGGERED), .output = "velocity", .codec = BRINE_HALVES,
     .live = "velocity"},
    {BRINE_GRID(smoke_gas, potential, BRINE_CENTRE)},
    {TEMPORARY(before, BRINE_STAGGERED)},
    {TEMPORARY(weight, BRINE_STAGGERED)},
    {TEMPORARY(room, BRINE_CENTRE), .background = NAN},
    {TEMPORARY(density, BRINE_CENTRE)},
    {TEMPORARY(source, BRINE_CENTRE)},
    {TEMPORARY(forces, BRINE_CENTRE)},
    {TEMPORARY(system, BRINE_CENTRE)},
    {BRINE_NUMBERS_AT("strongest", STRONGEST, 1)},
    {0},
};

/* ---- Tiles ---- */

static int32_t divide_down(int32_t a, int32_t b) {
    return a / b - (a % b < 0);
}

/* The gas's tile that contains one of the smoke's tiles. */
static brine_coordinate holder_of(const smoke_gas *self, size_t fine) {
    brine_coordinate at = self->solver.leader->state.tiles.places[fine];
    int32_t detail = self->options->detail;
    return (brine_coordinate){divide_down(at.x, detail), divide_down(at.y, detail),
                              divide_down(at.z, detail)};
}

static bool want_around_smoke(const smoke_gas *self, brine_place_set *wanted, brine_error *error) {
    bool ok = true;
    for (size_t fine = 1; ok && fine < self->solver.leader->state.tiles.count; fine++)
        ok = brine_place_set_add(wanted, holder_of(self, fine));
    for (size_t i = 0, held = wanted->places.count; ok && i < 27 * held; i++)
        ok = brine_place_set_add(
            wanted, brine_coordinate_add(wanted->places.items[i / 27],
                                         brine_coordinate_in_cube((int32_t)(i % 27), 3, -1)));
    return ok || brine_fail_memory(error);
}

static bool is_near_domain(const void *user, const brine_box *box, int worker) {
    const brine_solver *solver = user;
    return brine_solver_range(solver, SMOKE_DOMAIN, worker, box).low < 2 * solver->state.voxel;
}

static bool want_domain(const smoke_gas *self, brine_place_set *wanted, brine_error *error) {
    brine_places found = {0};
    brine_tile_search search = {.margin = 2,
                                .may_hold = is_near_domain,
                                .user = self,
                                .tile_bytes = 250.0 * BRINE_CELLS,
                                .endless = "'domain' is endless: leave it out, or bound it"};
    bool ok = brine_solver_bounds(&self->solver, SMOKE_DOMAIN, &search.box, error) &&
              brine_search_tiles(&self->solver.state, &search, &found, error);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = brine_place_set_add(wanted, found.items[i]) || brine_fail_memory(error);
    free(found.items);
    return ok;
}

BRINE_PHASE(gas_retile) {
    smoke_gas *self = (smoke_gas *)solver;
    brine_state *state = &solver->state;
    for (size_t input = SMOKE_EMISSION; input < SMOKE_INPUTS; input++)
        if (input != SMOKE_FLOW && !brine_solver_open(solver, input, NULL, NULL, error))
            return false;
    brine_place_set wanted = {0};
    bool ok = brine_solver_open_solid(solver, SMOKE_SOLID, false, error) &&
              (brine_solver_has(solver, SMOKE_DOMAIN) ? want_domain
                                                      : want_around_smoke)(self, &wanted, error);
    for (size_t tile = 1; ok && tile < state->tiles.count; tile++)
        if (!wanted.places.count || !brine_lattice_get(&wanted.numbers, state->tiles.places[tile]))
            state->particles.buckets[tile].count = 0;
    ok = ok && brine_state_retile(state, &wanted.places, error);
    brine_place_set_release(&wanted);
    return ok;
}

/* ---- Averaging the smoke down ---- */

static void add_fine_tile(const smoke_gas *self, size_t fine, float *coarse) {
    const smoke *leader = (const smoke *)self->solver.leader;
    brine_coordinate at = leader->solver.state.tiles.places[fine], holder = holder_of(self, fine);
    int32_t detail = self->options->detail, cells[3][8];
    const int32_t within[] = {at.x - holder.x * detail, at.y - holder.y * detail,
                              at.z - holder.z * detail};
    for (int axis = 0; axis < 3; axis++)
        for (int32_t i = 0; i < 8; i++)
            cells[axis][i] = (8 * within[axis] + i) / detail << (6 - 3 * axis);
    const float *density = brine_cells_of(leader->density, fine);
    float share = 1 / (float)(detail * detail * detail);
    if (detail % 8 == 0) {
        coarse[cells[0][0] + cells[1][0] + cells[2][0]] +=
            share * (float)brine_cells_sum(leader->density, fine);
        return;
    }
    for (size_t i = 0; i < BRINE_CELLS; i++)
        coarse[cells[0][i >> 6] + cells[1][i >> 3 & 7] + cells[2][i & 7]] += share * density[i];
}

static void average_down(const smoke_gas *self) {
    const brine_tiles *tiles = &self->solver.state.tiles;
    for (size_t tile = 1; tile < tiles->count; tile++)
        brine_cells_fill(self->density, tile, 0);
    for (size_t fine = 1; fine < self->solver.leader->state.tiles.count; fine++) {
        size_t tile = brine_tiles_find(tiles, holder_of(self, fine));
        if (tile)
            add_fine_tile(self, fine, brine_cells_of(self->density, tile));
    }
}

/* ---- Forces ---- */

static bool sample_or_clear(const brine_probe *probe, size_t input, bool matters,
                            float *const *values, int components) {
    if (matters && brine_solver_has(probe->solver, input))
        return brine_probe_values(probe, input, BRINE_CENTRE, values, components);
    for (int c = 0; c < components; c++)
        brine_cells_fill(values[c], 0, 0);
    return true;
}

/* A source replaces the air as fast as it makes smoke, and that has the source's velocity. */
static bool sample_forces(const smoke_gas *self, const brine_probe *probe) {
    size_t tile = probe->tile;
    float step = (float)self->solver.step, *pull = brine_cells_of(self->forces.pull, tile);
    brine_triples force, given;
    if (!sample_or_clear(probe, SMOKE_FORCE, true, (float *const[]){force[0], force[1], force[2]},
                         3) ||
        !sample_or_clear(probe, SMOKE_EMISSION,
                         brine_solver_has(&self->solver, SMOKE_EMISSION_VELOCITY), &pull, 1) ||
        !sample_or_clear(probe, SMOKE_EMISSION_VELOCITY, brine_cells_exceed(pull, 0, 0),
                         (float *const[]){given[0], given[1], given[2]}, 3))
        return false;
    vfloat strongest = {0};
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vfloat share = 1.0F - vexp(-step * vmax(vload(pull + i), vsplat(0)));
        vstore(pull + i, share);
        BRINE_EACH_AXIS (axis) {
            vfloat push =
                vload(force[axis] + i) + (float)self->options->buoyancy[axis] *
                                             vload(brine_cells_of(self->density, tile) + i);
            strongest = vmax(strongest, vabs(push));
            vstore(brine_cells_of(self->forces.kick[axis], tile) + i,
                   step * push + share * vload(given[axis] + i));
        }
    }
    self->solver.state.tiles.partials[tile] = vlargest(strongest);
    return true;
}

static bool sample_collider(const brine_probe *probe, float *room, float *const velocity[3]) {
    brine_sites near;
    brine_triples motion;
    for (int axis = 0; axis < 3; axis++)
        brine_cells_fill(velocity[axis], 0, 0);
    if (!brine_probe_distance(probe, SMOKE_COLLIDER, BRINE_CENTRE, 4, room) ||
        !brine_probe_pad(probe, SMOKE_COLLIDER, BRINE_CENTRE, NULL, room, NULL))
        return false;
    if (!brine_list_sites(probe, BRINE_CENTRE, room, (brine_interval){-INFINITY, 2}, &near))
        return true;
    if (!brine_probe_motion(probe, SMOKE_SOLID, &near.samples, motion))
        return false;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < near.samples.count; i++)
            velocity[axis][near.cells[i]] = motion[axis][i];
    return true;
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const smoke_gas *self = user;
    brine_probe probe = {&self->solver, tile, worker, error, 1};
    float *room = brine_cells_of(self->room, tile), *source = brine_cells_of(self->source, tile);
    float *passing[3];
    for (int axis = 0; axis < 3; axis++)
        passing[axis] = brine_cells_of(self->forces.passing[axis], tile);
    if (!sample_collider(&probe, room, passing) ||
        !sample_or_clear(&probe, SMOKE_EXPANSION, brine_cells_exceed(self->density, tile, 0),
                         &source, 1))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        BRINE_EACH_AXIS (axis)
            vstore(passing[axis] + i, -vload(passing[axis] + i));
        vstore(source + i, vload(source + i) * vload(brine_cells_of(self->density, tile) + i) *
                               (float)-self->options->voxel);
    }
    return sample_forces(self, &probe);
}

static void push_tile(void *user, size_t tile) {
    const smoke_gas *self = user;
    const brine_tiles *tiles = &self->solver.state.tiles;
    brine_star pull = brine_star_of(tiles, self->forces.pull, tile);
    brine_star room = brine_star_of(tiles, self->room, tile), passing[3];
    BRINE_EACH_AXIS (axis) {
        brine_star kick = brine_star_of(tiles, self->forces.kick[axis], tile);
        passing[axis] = brine_star_of(tiles, self->forces.passing[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(brine_cells_of(self->velocity[axis], tile) + i,
                   vload(brine_cells_of(self->before[axis], tile) + i) *
                           (1.0F - vbetween(&pull, i, axis, -1)) +
                       vbetween(&kick, i, axis, -1));
    }
    float *source = brine_cells_of(self->source, tile);
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(source + i, vload(source + i) + vblocked(&room, passing, i));
}

BRINE_PHASE(gas_apply_forces) {
    brine_state *state = &solver->state;
    average_down((smoke_gas *)solver);
    if (!brine_try_tiles(&state->tiles, sample_tile, solver, error))
        return false;
    state->numbers[STRONGEST] = 0;
    for (size_t tile = 1; tile < state->tiles.count; tile++)
        state->numbers[STRONGEST] =
            brine_max(state->numbers[STRONGEST], state->tiles.partials[tile]);
    brine_each_tile(&state->tiles, push_tile, solver);
    return true;
}

static bool project(brine_solver *solver, brine_error *error) {
    const smoke_gas *self = (const smoke_gas *)solver;
    brine_projection projection = {&solver->state,  self->room,    self->velocity, self->source,
                                   self->potential, &self->system, TOLERANCE};
    int iterations = 0;
    if (solver->state.tiles.count == 1)
        return true;
    if (!brine_project(&projection, &iterations, error))
        return false;
    solver->statistics[PRESSURE_ITERATIONS] += iterations;
    brine_extrapolate_through_walls(&projection, FASTEST);
    return true;
}

/* ---- The solver ---- */

static double top_speed(brine_solver *solver) {
    return brine_reduce_tiles(&solver->state.tiles, BRINE_MOST, brine_largest_component,
                              ((smoke_gas *)solver)->velocity);
}

BRINE_PACE(gas_pace) {
    const smoke_parameters *options = solver->parameters;
    double speed = top_speed(solver);
    *longest = brine_min(options->cfl * options->voxel / speed,
                         sqrt(options->cfl * options->voxel / solver->state.numbers[STRONGEST]));
    return speed / (solver->setup.fps * options->voxel) < 100.0 * (10 + options->max_substeps) ||
           brine_fail(error, "the solve has diverged: the gas has reached %.3g m/s", speed);
}

BRINE_PHASE(gas_finish) {
    const brine_tiles *tiles = &solver->state.tiles;
    solver->statistics[TOP_SPEED] = top_speed(solver);
    solver->statistics[GAS_CELLS] = (double)(tiles->count - 1) * BRINE_CELLS;
    return true;
}

/* clang-format off */
static const brine_phase phases[] = {
    {"advect", smoke_move_gas, .timer = "gas",
     .reads = "velocity", .writes = "particles"},
    {"retile", gas_retile, .when = BRINE_ALWAYS, .timer = "gas",
     .writes = "particles"},
    {"particles_to_grid", smoke_gas_to_grid, .when = BRINE_ALWAYS, .timer = "gas",
     .reads = "particles velocity", .writes = "before weight"},
    {"forces", gas_apply_forces, .when = BRINE_ALWAYS, .timer = "gas",
     .reads = "before", .writes = "velocity density room source forces strongest"},
    {"pressure", project, .when = BRINE_ALWAYS,
     .reads = "room source", .writes = "velocity potential system"},
    {"grid_to_particles", smoke_grid_to_gas, .when = BRINE_ALWAYS, .timer = "gas",
     .reads = "velocity before room", .writes = "particles"},
    {"statistics", gas_finish, .when = BRINE_FINISHING, .reads = "velocity"},
    {0},
};
/* clang-format on */

BRINE_ONCE brine_solver_type smoke_gas_solver = {
    BRINE_SOLVER(smoke_gas),
    .name = "gas",
    .version = 4,
    .gradient_inputs = 1 << SMOKE_COLLIDER,
    .configure = configure,
    .state = quantities,
    .phases = phases,
    .statistics = (const char *const[]){"top_speed", "gas_cells", "pressure_iterations", NULL},
    .pace = gas_pace,
};
