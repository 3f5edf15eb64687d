/* Checks a solver's descriptor for the mistakes that would crash it or go unseen. */
#include "engine/sim/solver.h"

static bool check_grid(const brine_solver_type *type, const brine_quantity *row,
                       brine_error *error) {
    size_t end = row->member + (size_t)row->components * sizeof(float *);
    if (row->member < sizeof(brine_solver) || end > type->size)
        return brine_fail(
            error, "'%s' is not in the record of BRINE_SOLVER, after its brine_solver", row->name);
    return row->site != BRINE_STAGGERED || row->components % 3 == 0 ||
           brine_fail(error, "'%s' is staggered, and so needs three arrays", row->name);
}

static bool check_rows(const brine_solver_type *type, const brine_quantity *rows,
                       brine_error *error) {
    for (const brine_quantity *row = rows; row && row->name; row++) {
        if (brine_is_grid(row) && !check_grid(type, row, error))
            return false;
        if (row->on_demand && (!row->output || strpbrk(row->output, "/ \t\n") ||
                               strlen(row->output) >= BRINE_NAME_SIZE))
            return brine_fail(error,
                              "'%s' is `on_demand`, so its `output` must be fit for a file's name",
                              row->name);
        if (row->live && (row->components == 3) !=
                             (strcmp(row->live, "velocity") == 0 || strstr(row->live, ":vec3")))
            return brine_fail(error,
                              "'%s' has %d components: a `live` name ends in \":vec3\" for three",
                              row->name, row->components);
    }
    return true;
}

static bool has_phase(const brine_solver_type *type, const char *name) {
    for (const brine_phase *phase = type->phases; name && phase->name; phase++)
        if (strcmp(phase->name, name) == 0)
            return true;
    return false;
}

static bool check_phases(const brine_solver_type *type, const brine_phase *phases,
                         brine_error *error) {
    for (const brine_phase *phase = phases; phase && (phase->name || phase->run); phase++) {
        if (!phase->name || !phase->run)
            return brine_fail(error, "phase %td needs both a `name` and a `run`",
                              phase - phases + 1);
        if (phases != type->phases && !has_phase(type, phase->after))
            return brine_fail(error, "the `after` of '%s' must name one of the solver's phases",
                              phase->name);
    }
    return true;
}

static bool has_clock(const brine_node *node) {
    for (const brine_parameter *p = node->type->parameters.parameters; p && p->name; p++)
        if (strcmp(p->name, "max_substeps") == 0)
            return p->offset == offsetof(brine_clock, max_substeps);
    return false;
}

static bool check_tables(const brine_solver_type *type, const brine_node *node,
                         brine_error *error) {
    if (!type->phases)
        return brine_fail(error, "it has no `phases`");
    if (node->type && !(node->type->flags & BRINE_JOINS) && !has_clock(node))
        return brine_fail(error, "its parameters must start with BRINE_CLOCK_MEMBERS, and list "
                                 "BRINE_CLOCK_PARAMETERS");
    bool ok = check_rows(type, type->state, error) && check_phases(type, type->phases, error);
    for (const brine_component *const *part = type->components; ok && part && *part; part++)
        ok = check_rows(type, (*part)->state, error) && check_phases(type, (*part)->phases, error);
    return ok;
}

bool brine_check_solver_type(const brine_solver_type *type, const brine_node *node,
                             brine_error *error) {
    if (type->layout && type->layout != BRINE_SOLVER_LAYOUT)
        return brine_fail(
            error, "its plugin was built for another version of brine_solver.h: build it again");
    if (!type->layout || !type->name)
        return brine_fail(error, "its solver's descriptor needs BRINE_SOLVER and a `name`");
    return check_tables(type, node, error) || brine_fail_declaration(type, error);
}

bool brine_fail_declaration(const brine_solver_type *type, brine_error *error) {
    return brine_error_prepend(error, "the solver '%s' is declared wrongly: ", type->name);
}
