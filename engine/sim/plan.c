/* From a solver's tables to its arrays, its columns and the order of its phases.
 *
 * Temporary grids share arrays as a compiler's variables share registers: two may have the same
 * array if no phase lies within the lives of both. */
#include "engine/sim/solver.h"

#include "engine/base/text.h"

/* ---- Names ---- */

static bool is_named(const char *name, brine_text word) {
    size_t length = (size_t)brine_text_length(word);
    return strncmp(name, word.start, length) == 0 && (!name[length] || name[length] == '.');
}

static bool names_particles(const char *names) {
    for (brine_text rest = brine_text_of(names ? names : ""), word; brine_text_word(&rest, &word);)
        if (is_named("particles", word))
            return true;
    return false;
}

bool brine_solver_find(const brine_solver *solver, const char *names, uint64_t *mask,
                       brine_error *error) {
    const brine_solver_core *core = solver->core;
    *mask = 0;
    for (brine_text rest = brine_text_of(names ? names : ""), word;
         brine_text_word(&rest, &word);) {
        bool is_known = is_named("particles", word);
        for (size_t i = 0; i < core->binding_count; i++) {
            bool matches = is_named(core->bindings[i].row->name, word);
            is_known |= matches;
            *mask |= (uint64_t)(matches && core->bindings[i].exists) << i;
        }
        if (!is_known)
            return brine_fail(error, "'%.*s' is not in its state", brine_text_length(word),
                              word.start);
    }
    return true;
}

/* ---- Gathering the tables ---- */

static bool add_rows(brine_solver *solver, const brine_quantity *rows, unsigned needs,
                     brine_error *error) {
    brine_solver_core *core = solver->core;
    for (const brine_quantity *row = rows; row && row->name; row++) {
        if (core->binding_count == BRINE_MAX_QUANTITIES)
            return brine_fail(error, "it has over %d quantities", BRINE_MAX_QUANTITIES);
        core->bindings[core->binding_count++] = (brine_binding){
            row,
            brine_has_features(solver, needs | row->needs) && !(solver->features & row->unless),
            .first = BRINE_MAX_PHASES};
    }
    return true;
}

static bool add_phase(brine_solver *solver, const brine_phase *phase, unsigned needs,
                      brine_error *error) {
    brine_solver_core *core = solver->core;
    if (core->phase_count == BRINE_MAX_PHASES)
        return brine_fail(error, "it has over %d phases", BRINE_MAX_PHASES);
    size_t index = core->phase_count++;
    brine_planned_phase *planned = &core->phases[index];
    *planned = (brine_planned_phase){phase, .writes_particles = names_particles(phase->writes)};
    if (brine_has_features(solver, needs | phase->needs))
        planned->when = phase->when ? phase->when : BRINE_STEPPING;
    if (!brine_solver_find(solver, phase->exchanges, &(uint64_t){0}, error) ||
        !brine_solver_find(solver, phase->reads, &planned->reads, error) ||
        !brine_solver_find(solver, phase->writes, &planned->writes, error))
        return brine_error_prepend(error, "phase '%s': ", phase->name);
    BRINE_EACH_LIVE (i, planned->when ? planned->reads | planned->writes : 0) {
        brine_binding *binding = &core->bindings[i];
        binding->first = index < binding->first ? index : binding->first;
        binding->last = binding->row->output ? BRINE_MAX_PHASES : index;
    }
    return true;
}

static bool add_phases(brine_solver *solver, brine_error *error) {
    const brine_solver_type *type = solver->type;
    for (const brine_phase *own = type->phases; own->name; own++) {
        if (!add_phase(solver, own, 0, error))
            return false;
        for (const brine_component *const *part = type->components; part && *part; part++)
            for (const brine_phase *phase = (*part)->phases; phase && phase->name; phase++)
                if (strcmp(phase->after, own->name) == 0 &&
                    !add_phase(solver, phase, (*part)->needs, error))
                    return false;
    }
    return true;
}

/* ---- Laying out the state ---- */

static bool add_array(brine_state *state, const brine_quantity *row, uint8_t *index,
                      brine_error *error) {
    if (state->array_count == BRINE_MAX_ARRAYS)
        return brine_fail(error, "it needs over %d arrays", BRINE_MAX_ARRAYS);
    *index = (uint8_t)state->array_count++;
    brine_cell_array *array = &state->arrays[*index];
    *array = (brine_cell_array){&array->idle, NULL, row->background, row->lifetime <= BRINE_DERIVED,
                                row->lifetime == BRINE_RUN};
    return true;
}

static bool add_columns(brine_solver *solver, const brine_quantity *row, brine_error *error) {
    size_t *width = &solver->state.particles.width;
    if (row->member)
        *(size_t *)((char *)solver + row->member) = *width;
    if (row->index != BRINE_NEXT_COLUMN && row->index != *width)
        return brine_fail(error, "'%s' is at column %zu, not %zu", row->name, *width, row->index);
    if (row->output)
        return brine_state_add_attribute(&solver->state, row->output, row->components, error);
    *width += (size_t)row->components;
    return true;
}

static bool lay_out(brine_solver *solver, brine_binding *binding, brine_error *error) {
    const brine_quantity *row = binding->row;
    if (row->site == BRINE_PARTICLES)
        return add_columns(solver, row, error);
    if (row->site == BRINE_GLOBAL)
        return row->index + (size_t)row->components <= BRINE_STATE_NUMBERS ||
               brine_fail(error, "it has over %d numbers", BRINE_STATE_NUMBERS);
    for (int c = 0; row->lifetime != BRINE_PHASES && c < row->components; c++) {
        if (!add_array(&solver->state, row, &binding->arrays[c], error))
            return false;
        solver->state.arrays[binding->arrays[c]].cells = brine_member_of(solver, row, c);
    }
    return true;
}

static bool share_arrays(brine_solver *solver, brine_error *error) {
    brine_solver_core *core = solver->core;
    brine_state *state = &solver->state;
    size_t pool = state->array_count, free_from[BRINE_MAX_ARRAYS] = {0};
    for (size_t phase = 0; phase < core->phase_count; phase++) {
        for (brine_binding *binding = core->bindings;
             binding < core->bindings + core->binding_count; binding++) {
            const brine_quantity *row = binding->row;
            size_t next = pool;
            for (int c = 0;
                 row->lifetime == BRINE_PHASES && binding->first == phase && c < row->components;
                 c++) {
                while (next < state->array_count && free_from[next] > phase)
                    next++;
                binding->arrays[c] = (uint8_t)next;
                if (next == state->array_count &&
                    !add_array(state, row, &binding->arrays[c], error))
                    return false;
                free_from[next] = binding->last + 1;
            }
        }
    }
    return true;
}

/* Out of its phases a temporary grid is NULL, and a member can receive only one grid. */
static bool check_grids(const brine_solver_core *core, brine_error *error) {
    for (size_t i = 0; i < core->binding_count; i++) {
        const brine_binding *binding = &core->bindings[i];
        const brine_quantity *row = binding->row;
        if (!binding->exists || !brine_is_grid(row))
            continue;
        if (row->lifetime == BRINE_PHASES && binding->first < BRINE_MAX_PHASES &&
            !(core->phases[binding->first].writes >> i & 1))
            return brine_fail(error, "'%s' reads '%s' before any phase lists it as written",
                              core->phases[binding->first].phase->name, row->name);
        for (const brine_binding *other = core->bindings; other < binding; other++)
            if (other->exists && brine_is_grid(other->row) && other->row->member == row->member)
                return brine_fail(error, "'%s' is listed twice", row->name);
    }
    return true;
}

static bool plan(brine_solver *solver, brine_error *error) {
    const brine_solver_type *type = solver->type;
    brine_solver_core *core = solver->core;
    bool ok = add_rows(solver, type->state, 0, error);
    for (const brine_component *const *part = type->components; ok && part && *part; part++)
        ok = add_rows(solver, (*part)->state, (*part)->needs, error);
    for (size_t i = 0; ok && i < core->binding_count; i++)
        ok = !core->bindings[i].exists || lay_out(solver, &core->bindings[i], error);
    return ok && add_phases(solver, error) && check_grids(core, error) &&
           share_arrays(solver, error);
}

bool brine_solver_plan(brine_solver *solver, brine_error *error) {
    if (solver->type->flags & BRINE_BARE_PARTICLES) {
        solver->state.particles.width = BRINE_BARE_COLUMNS;
        solver->state.attribute_count = 0;
    }
    return plan(solver, error)
               ? brine_state_add_attributes(&solver->state, solver->attributes, error)
               : brine_fail_declaration(solver->type, error);
}
