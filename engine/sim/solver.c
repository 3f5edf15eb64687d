/* Making and destroying a running solver. */
#include "engine/sim/solver.h"

#include <stdarg.h>
#include <stdio.h>

/* Gives the solver a node whose inputs are the members of its bundles. */
static bool unbundle(brine_solver *self, size_t count, brine_error *error) {
    const brine_node *node = self->setup.node;
    size_t own = self->core->input_count, all = own + node->input_count - count;
    brine_node *flat = brine_setup_allocate(&self->setup, sizeof *flat, error);
    const brine_node **inputs =
        flat ? brine_setup_allocate(&self->setup, (all + 1) * sizeof(const brine_node *), error)
             : NULL;
    if (!inputs)
        return false;
    brine_unbundle(node->inputs, count, inputs);
    memcpy(inputs + own, node->inputs + count, (all - own) * sizeof(const brine_node *));
    *flat = *node;
    flat->inputs = inputs;
    flat->input_count = all;
    self->setup.node = flat;
    return true;
}

static bool create(brine_solver **solver, brine_solver *leader, const brine_simulation *simulation,
                   const brine_setup *setup, brine_communicator *ranks, brine_error *error) {
    const brine_solver_type *type = simulation->type;
    size_t bundled = setup->node->input_count;
    for (size_t i = 0; i < simulation->companion_count; i++)
        bundled -= simulation->companions[i]->input_count;
    size_t input_count = brine_unbundle(setup->node->inputs, bundled, NULL);
    brine_solver_core *core =
        calloc(1, sizeof *core + (input_count + BRINE_MOMENTS) * sizeof *core->inputs);
    brine_solver *self = *solver = core ? calloc(1, type->size) : NULL;
    if (!self) {
        free(core);
        return brine_fail_memory(error);
    }
    *self = (brine_solver){type,
                           simulation->parameters,
                           brine_state_create(setup->context, ranks),
                           .leader = leader,
                           .statistic_names = type->statistics,
                           .setup = *setup,
                           .core = core};
    self->state.is_divided = leader;
    self->setup.snapshot = &core->host;
    core->input_count = input_count;
    core->reuse = (brine_reuse){PTHREAD_MUTEX_INITIALIZER};
    core->host = (brine_snapshot){
        setup->snapshot->program, setup->context, .nesting = setup->snapshot->nesting,
        .solver = brine_simulation_of(setup->node) ? self : setup->snapshot->solver,
        .listener = setup->snapshot->listener};
    if (!unbundle(self, bundled, error) || (type->configure && !type->configure(self, error)))
        return false;
    core->host.widest_within = (float)self->widest * (1 + 1e-6); /* as samples round it */
    return brine_solver_plan(self, error);
}

bool brine_solver_create(brine_solver **solver, const brine_simulation *simulation,
                         const brine_setup *setup, brine_communicator *ranks, brine_error *error) {
    if (!create(solver, NULL, simulation, setup, ranks, error))
        return false;
    brine_solver *last = *solver;
    for (size_t i = 0; i < simulation->companion_count; i++, last = last->next) {
        brine_setup own = *setup;
        own.node = simulation->companions[i];
        if (!create(&last->next, *solver, brine_simulation_of(own.node), &own, ranks, error))
            return false;
    }
    return true;
}

void brine_solver_destroy(brine_solver *solver) {
    if (!solver)
        return;
    brine_solver_destroy(solver->next);
    if (solver->type->release)
        solver->type->release(solver);
    brine_solver_core *core = solver->core;
    for (size_t i = 0; i < core->input_count + BRINE_MOMENTS; i++)
        if (core->inputs[i].is_open)
            brine_fields_release(&core->inputs[i].fields);
    brine_reuse_release(&core->reuse);
    brine_arena_release(&core->host.arena);
    brine_state_release(&solver->state);
    free(core);
    free(solver);
}

void brine_solver_warn(const brine_solver *solver, const char *format, ...) {
    brine_error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    brine_warnings_add(&(solver->leader ? solver->leader : solver)->core->warnings,
                       brine_text_of(note.message));
}

float brine_per_substep(const brine_solver *solver) {
    return solver->step > 0 ? 1 / (float)solver->step : 0;
}

double brine_solver_earlier(const brine_solver *solver) {
    const brine_clock *clock = (solver->leader ? solver->leader : solver)->parameters;
    /* It is rounded so that frames are found cached. */
    double frame = round(brine_setup_time_frame(&solver->setup, solver->time) * 0x1p20) / 0x1p20;
    return brine_setup_frame_time(&solver->setup,
                                  brine_max(frame - 1, clock->start - clock->preroll));
}

void brine_solver_settle(brine_solver *solver, double seconds) {
    solver->frame =
        (int)floor(brine_setup_time_frame(&solver->setup, solver->time - seconds) + 1e-6);
    solver->time = brine_solver_frame_end(solver);
}

uint64_t brine_solver_seed(const brine_solver *solver, size_t tile) {
    brine_coordinate place = solver->state.tiles.places[tile];
    int32_t parts[] = {solver->frame, solver->substep, place.x, place.y, place.z};
    return BRINE_KEY_OF(parts).words[0];
}
