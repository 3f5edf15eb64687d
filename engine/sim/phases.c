/* Running a solver's phases. Before each, the solver's struct is given the arrays that exist then.
 *
 * A context that poisons gives it only those that the phase lists, fills the temporary ones with
 * junk, and fails if the phase changes anything that it does not list as written. */
#include "engine/sim/solver.h"

#include "engine/base/clock.h"
#include "engine/graph/context.h"
#include <assert.h>

#define POISON 0x7f /* as each byte of a float, 3.4e38: NaN would pass for "not known" */

static bool poisons(const brine_solver *solver) {
    return solver->setup.context->poisons;
}

static void poison(const brine_state *state, float *cells) {
    if (cells)
        memset(brine_cells_of(cells, 1), POISON,
               (state->tiles.count - 1) * sizeof(float[BRINE_CELLS]));
}

/* ---- Binding arrays to the solver's members ---- */

static void keep_in(brine_cell_array *array, float **member) {
    float *cells = *array->cells;
    *array->cells = NULL;
    *(array->cells = member) = cells;
}

static void start_life(const brine_solver *solver, const brine_binding *binding,
                       brine_cell_array *array) {
    array->background = binding->row->background;
    if (*array->cells)
        brine_cells_fill(*array->cells, 0, array->background);
    if (poisons(solver))
        poison(&solver->state, *array->cells);
}

/* `shown` is a mask of the bindings. */
static void bind(brine_solver *solver, size_t phase, uint64_t shown) {
    brine_state *state = &solver->state;
    for (size_t i = 0; i < state->array_count; i++)
        if (state->arrays[i].cells != &state->roles)
            keep_in(&state->arrays[i], &state->arrays[i].idle);
    for (size_t i = 0; i < solver->core->binding_count; i++) {
        brine_binding *binding = &solver->core->bindings[i];
        const brine_quantity *row = binding->row;
        bool is_temporary = row->lifetime == BRINE_PHASES, was_live = binding->is_live;
        binding->is_live = binding->exists && brine_is_grid(row) &&
                           (!is_temporary || (binding->first <= phase && phase <= binding->last));
        for (int c = 0; binding->is_live && c < row->components; c++) {
            brine_cell_array *array = &state->arrays[binding->arrays[c]];
            assert(array->cells == &array->idle);
            if (is_temporary && !was_live)
                start_life(solver, binding, array);
            if (shown >> i & 1)
                keep_in(array, brine_member_of(solver, row, c));
        }
    }
}

void brine_solver_exchange(brine_solver *solver, const char *names) {
    uint64_t mask = 0;
    if (solver->state.tiles.ranks->size > 1)
        brine_solver_find(solver, names, &mask, NULL);
    BRINE_EACH_LIVE (i, mask) {
        const brine_binding *binding = &solver->core->bindings[i];
        for (int c = 0; binding->is_live && c < binding->row->components; c++)
            brine_exchange_halo(&solver->state.tiles, brine_bound_cells(solver, binding, c));
    }
}

/* ---- Holding a phase to its lists ---- */

typedef struct checksums {
    brine_key tiles, particles, quantities[BRINE_MAX_QUANTITIES];
} checksums;

static brine_key sum_quantity(const brine_solver *solver, const brine_binding *binding) {
    const brine_tiles *tiles = &solver->state.tiles;
    const brine_quantity *row = binding->row;
    brine_key key = {{0}};
    if (row->site == BRINE_GLOBAL)
        return brine_key_add(key, solver->state.numbers + row->index,
                             (size_t)row->components * sizeof(double));
    for (int c = 0; binding->is_live && tiles->end > tiles->first && c < row->components; c++)
        key =
            brine_key_add(key, brine_cells_of(brine_bound_cells(solver, binding, c), tiles->first),
                          (tiles->end - tiles->first) * sizeof(float[BRINE_CELLS]));
    return key;
}

/* Checksums of all that the phase can reach but must leave alone. */
static checksums sum_up(const brine_solver *solver, const brine_planned_phase *phase) {
    const brine_state *state = &solver->state;
    checksums sums = {{{0}}};
    for (size_t tile = state->tiles.first; tile < state->tiles.end; tile++) {
        const brine_bucket *bucket = &state->particles.buckets[tile];
        sums.tiles =
            brine_key_add(sums.tiles, &state->tiles.places[tile], sizeof(brine_coordinate));
        for (size_t c = 0; !phase->writes_particles && bucket->count && c < state->particles.width;
             c++)
            sums.particles = brine_key_add(sums.particles, brine_column(bucket, c),
                                           bucket->count * sizeof(float));
    }
    for (size_t i = 0; i < solver->core->binding_count; i++) {
        const brine_binding *binding = &solver->core->bindings[i];
        if (!(phase->writes >> i & 1) && (phase->reads >> i & 1 || !brine_is_grid(binding->row)))
            sums.quantities[i] = sum_quantity(solver, binding);
    }
    return sums;
}

/* Grids cannot be compared once the tiles have changed. */
static bool check_writes(const brine_solver *solver, const brine_planned_phase *phase,
                         const checksums *before, brine_error *error) {
    checksums after = sum_up(solver, phase);
    const char *changed =
        brine_keys_are_equal(before->particles, after.particles) ? NULL : "particles";
    for (size_t i = 0; i < solver->core->binding_count; i++) {
        const brine_quantity *row = solver->core->bindings[i].row;
        if (!brine_keys_are_equal(before->quantities[i], after.quantities[i]) &&
            (!brine_is_grid(row) || brine_keys_are_equal(before->tiles, after.tiles)))
            changed = row->name;
    }
    return !changed || brine_fail(error,
                                  "the phase '%s' of '%s' changed '%s', which it does not "
                                  "list as written",
                                  phase->phase->name, solver->type->name, changed);
}

static bool run_poisoned(brine_solver *solver, size_t index, brine_error *error) {
    const brine_planned_phase *phase = &solver->core->phases[index];
    bind(solver, index, phase->reads | phase->writes);
    poison(&solver->state, solver->state.back_buffer);
    checksums before = sum_up(solver, phase);
    bool ok = phase->phase->run(solver, error) && check_writes(solver, phase, &before, error);
    bind(solver, index, UINT64_MAX);
    return ok;
}

/* ---- Running ---- */

static bool run_phase(brine_solver *solver, size_t index, brine_error *error) {
    brine_planned_phase *planned = &solver->core->phases[index];
    double started = brine_now();
    bind(solver, index, UINT64_MAX);
    if (error)
        error->message[0] = '\0';
    if (!(poisons(solver) ? run_poisoned(solver, index, error)
                          : planned->phase->run(solver, error)))
        return error && !error->message[0] &&
               brine_fail(error, "the phase '%s' of '%s' failed", planned->phase->name,
                          solver->type->name);
    brine_solver_exchange(solver, planned->phase->exchanges);
    planned->seconds += brine_now() - started;
    if (solver->state.particles.starved)
        return brine_fail_memory(error);
    return solver->state.tiles.ranks->broken ? brine_fail(error, "another rank has failed")
                                             : brine_context_proceeds(solver->setup.context, error);
}

static bool run_phases(brine_solver *leader, unsigned when, bool are_early, brine_error *error) {
    for (brine_solver *solver = leader; solver; solver = solver->next) {
        for (size_t i = 0; i < solver->core->phase_count; i++) {
            unsigned own = solver->core->phases[i].when;
            if (own & when && (bool)(own & BRINE_EARLY) == are_early &&
                !run_phase(solver, i, error))
                return false;
        }
    }
    return true;
}

bool brine_solver_run(brine_solver *leader, unsigned when, brine_error *error) {
    for (brine_solver *solver = leader->next; solver; solver = solver->next) {
        solver->frame = leader->frame;
        solver->substep = leader->substep;
        solver->time = leader->time;
        solver->step = leader->step;
        solver->core->key = leader->core->key;
        solver->core->started = leader->core->started;
    }
    return run_phases(leader, when, true, error) && run_phases(leader, when, false, error);
}
