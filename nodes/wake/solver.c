/* The wake solver's tables, its start, and where it has tiles. */
#include "nodes/wake/wake.h"

#define STILL_WIDTH 1e4F /* m: a filter that leaves only a sea's current */

/* The tiles that are kept around any with waves: 64 cells, over which the deep layers fade. */
static const brine_span margin = {{-4, 0, -2}, {4, 0, 2}};

static bool configure(brine_solver *solver, brine_error *error) {
    wake *self = (wake *)solver;
    self->options = solver->parameters;
    solver->state.voxel = self->options->cell;
    solver->features = (brine_solver_has(solver, WAKE_COLLIDER) ? WAKE_HAS_HULLS : 0) |
                       (brine_solver_has(solver, WAKE_LIQUID) ? WAKE_FOLLOWS : 0);
    return true;
}

static bool pace(brine_solver *solver, double *longest, brine_error *error) {
    *longest = wake_longest_substep(solver->state.voxel);
    return true;
}

/* The current is the one at the origin. */
bool wake_begin(brine_solver *solver, brine_error *error) {
    brine_samples origin = {1, .width = {STILL_WIDTH}};
    brine_triples current;
    if (!brine_solver_open(solver, WAKE_SEA_VELOCITY, NULL, NULL, error) ||
        !brine_probe_vectors(&(brine_probe){solver, .error = error}, WAKE_SEA_VELOCITY, &origin,
                             current))
        return false;
    solver->state.numbers[WAKE_CURRENT] = current[0][0];
    solver->state.numbers[WAKE_CURRENT + 1] = current[2][0];
    brine_solver_settle(solver, ((wake *)solver)->options->settle);
    return true;
}

/* ---- Tiles ---- */

static bool want_around(brine_places *wanted, brine_coordinate place) {
    bool ok = true;
    BRINE_EACH_CELL (offset, margin)
        ok &= BRINE_PUSH(*wanted, brine_coordinate_add(place, offset));
    return ok;
}

static bool want_source(const wake *self, size_t input, const char *name, brine_places *wanted,
                        brine_error *error) {
    double cell = self->options->cell;
    brine_coordinate back = {(int32_t)lround(-wake_drift(self, 0) / (BRINE_SHEET_ROWS * cell)), 0,
                             (int32_t)lround(-wake_drift(self, 1) / (BRINE_SHEET_LENGTH * cell))};
    brine_places found = {0};
    bool ok =
        brine_search_sheet(&self->solver, input, name, wake_heights(self, input), 0, &found, error);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = want_around(wanted, brine_coordinate_add(found.items[i], back)) ||
             brine_fail_memory(error);
    free(found.items);
    return ok;
}

static bool find_level(wake *self, brine_error *error) {
    brine_box box = brine_solver_loose_bounds(&self->solver, WAKE_LIQUID_MASK, WAKE_LIQUID_MASK);
    brine_samples middle = {1, .width = {STILL_WIDTH}};
    float above = 0;
    for (int axis = 0; axis < 3 && !brine_box_is_empty(&box); axis += 2)
        middle.at[axis][0] = (box.low[axis] + box.high[axis]) / 2;
    bool ok = brine_probe_floats(&(brine_probe){&self->solver, .error = error}, WAKE_SEA, &middle,
                                 &above);
    self->level = -above;
    return ok;
}

static void mark_tile(void *user, size_t tile) {
    const wake *self = user;
    double least =
        isnan(self->options->least_height) ? self->options->cell / 50 : self->options->least_height;
    wake_tiles(self)->marks[tile] = brine_cells_exceed(self->height, tile, (float)least);
}

/* A tile that has such neighbours all round adds nothing to their margins. */
static bool want_waves(wake *self, brine_places *wanted) {
    const brine_tiles *tiles = wake_tiles(self);
    bool ok = true;
    if (!tiles->count)
        return true;
    brine_each_tile(tiles, mark_tile, self);
    brine_exchange_halo_items(tiles, tiles->marks, sizeof *tiles->marks);
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        bool is_inner = true;
        for (int side = 0; side < 4; side++)
            is_inner &= tiles->marks[brine_tile_beside(tiles, tile, side & 2, side % 2 ? 1 : -1)];
        if (tiles->marks[tile])
            ok &= is_inner ? BRINE_PUSH(*wanted, tiles->places[tile])
                           : want_around(wanted, tiles->places[tile]);
    }
    return ok;
}

bool wake_lay_tiles(brine_solver *solver, brine_error *error) {
    wake *self = (wake *)solver;
    bool follows = wake_follows_now(self), ok = true;
    if (solver->substep > 1)
        return true;
    for (size_t input = 0; ok && input < WAKE_INPUTS; input++)
        if (input < WAKE_LIQUID || (follows && input != WAKE_SEA_VELOCITY))
            ok = brine_solver_open_at(solver, input, brine_solver_frame_end(solver), error);
    brine_places wanted = {0};
    ok = ok &&
         (!(solver->features & WAKE_HAS_HULLS) ||
          want_source(self, WAKE_COLLIDER, "collider", &wanted, error)) &&
         (!follows || (find_level(self, error) &&
                       want_source(self, WAKE_LIQUID_MASK, "liquid", &wanted, error))) &&
         (want_waves(self, &wanted) || brine_fail_memory(error)) &&
         brine_state_retile(&solver->state, &wanted, error);
    free(wanted.items);
    return ok;
}

/* ---- The tables ---- */

#define SHEET(field) BRINE_GRID(wake, field, BRINE_CENTRE)
#define STORED_AS(name) .output = (name), .codec = BRINE_HALVES

static const brine_quantity state[] = {
    {BRINE_NUMBERS_AT("current", WAKE_CURRENT, 2)},
    {SHEET(height), STORED_AS("height")},
    {SHEET(potential)},
    {SHEET(layers)},
    {SHEET(layer_rates)},
    {SHEET(displaced), .needs = WAKE_HAS_HULLS},
    {SHEET(feeds)},
    {SHEET(sources), .lifetime = BRINE_DERIVED},
    {SHEET(liquid), .lifetime = BRINE_DERIVED, .needs = WAKE_FOLLOWS},
    {SHEET(next), .lifetime = BRINE_PHASES},
    {SHEET(output.velocity), .lifetime = BRINE_PHASES, STORED_AS("velocity")},
    {SHEET(output.wavenumber), .lifetime = BRINE_PHASES, STORED_AS("wavenumber")},
    {0},
};

/* The second and third work only in a frame's first substep. */
/* clang-format off */
static const brine_phase phases[] = {
    {"begin", wake_begin, .when = BRINE_STARTING, .writes = "current"},
    {"tiles", wake_lay_tiles, .when = BRINE_ALWAYS, .reads = "height"},
    {"sources", wake_sample_sources, .when = BRINE_ALWAYS, .writes = "displaced sources liquid"},
    {"waves", wake_propagate,
     .reads = "sources liquid", .writes = "height potential layers layer_rates feeds next"},
    {"outputs", wake_make_outputs, .when = BRINE_FINISHING,
     .reads = "height potential layers", .writes = "output"},
    {0},
};

const brine_solver_type wake_solver = {
    BRINE_SOLVER(wake),
    .name = "wake_waves",
    .version = 1,
    .flags = BRINE_DISTRIBUTED | BRINE_SHEETS | BRINE_BARE_PARTICLES,
    .configure = configure,
    .state = state,
    .phases = phases,
    .statistics = (const char *const[]){"cells", "highest", "energy", "current_x", "current_z", NULL},
    .pace = pace,
};
/* clang-format on */
