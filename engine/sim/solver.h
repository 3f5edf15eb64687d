/* The engine's side of a running solver. */
#pragma once

#include "brine_solver.h"
#include "engine/eval/snapshot.h"
#include "engine/nodekit/fields.h"
#include "engine/sim/reuse.h"
#include "engine/sparse/state.h"
#include "engine/store/warnings.h"

enum {
    BRINE_MAX_QUANTITIES = 64,
    BRINE_MAX_PHASES = 32
};

/* A row of the solver's or a component's table. */
typedef struct brine_binding {
    const brine_quantity *row;
    bool exists;                      /* the solver's features call for it */
    uint8_t arrays[BRINE_MAX_ARRAYS]; /* a grid's indices among the state's arrays */
    size_t first, last;               /* the phases through which a temporary grid lasts */
    bool is_live;                     /* the grid exists in the current phase */
} brine_binding;

typedef struct brine_planned_phase {
    const brine_phase *phase;
    unsigned when;          /* 0 if the solver lacks its features */
    uint64_t reads, writes; /* masks of the bindings */
    bool writes_particles;
    double seconds; /* in this frame */
} brine_planned_phase;

typedef struct brine_solver_input {
    brine_fields fields;
    bool is_open;
    bool is_slab; /* only around this rank's slab; samples beyond that are moved into it */
} brine_solver_input;

/* Two further inputs, after the node's, hold a solid as it was. */
typedef enum brine_moment {
    BRINE_SUBSTEP_AGO,
    BRINE_LATELY, /* an instant ago; or a frame, for one that moves in jumps */
    BRINE_MOMENTS
} brine_moment;

typedef struct brine_solver_core {
    brine_binding bindings[BRINE_MAX_QUANTITIES];
    size_t binding_count;
    brine_planned_phase phases[BRINE_MAX_PHASES];
    size_t phase_count;

    brine_key key;           /* tells this frame of this run from every other */
    brine_warnings warnings; /* a leader has its companions' too */
    brine_snapshot host;     /* within which the inputs' snapshots are made */
    double settling;         /* seconds on the clock that went before the first frame */
    double started;          /* the time at the substep's start */
    double lag;      /* seconds since BRINE_LATELY; 0 if the solid has a velocity of its own */
    double shift[3]; /* of the solid's bounds since then, if it jumps */
    brine_reuse reuse;
    size_t input_count;
    brine_solver_input inputs[];
} brine_solver_core;

/* Creates a solver and its companions, with the inputs of the setup's node. The solver must be
 * destroyed even if this fails. */
bool brine_solver_create(brine_solver **solver, const brine_simulation *simulation,
                         const brine_setup *setup, brine_communicator *ranks, brine_error *error);
void brine_solver_destroy(brine_solver *solver);

/* `node` gives its parameters, and has no type if it stands for a companion. */
bool brine_check_solver_type(const brine_solver_type *type, const brine_node *node,
                             brine_error *error);
/* Blames the descriptor for the error. Returns false. */
bool brine_fail_declaration(const brine_solver_type *type, brine_error *error);

/* Lays out the state and orders the phases, from the type's tables. */
bool brine_solver_plan(brine_solver *solver, brine_error *error);

/* The mask of the bindings that a phase's list names. False if one of its names is unknown. */
bool brine_solver_find(const brine_solver *solver, const char *names, uint64_t *mask,
                       brine_error *error);

/* Runs the phases of a leader and then of its companions, at one of BRINE_STEPPING and the like. */
bool brine_solver_run(brine_solver *leader, unsigned when, brine_error *error);

static inline bool brine_is_grid(const brine_quantity *row) {
    return row->site < BRINE_PARTICLES;
}

/* Where the solver's struct receives one component of a grid. */
static inline float **brine_member_of(brine_solver *solver, const brine_quantity *row,
                                      int component) {
    return (float **)((char *)solver + row->member) + component;
}

/* One component of a grid, whatever phase is running. */
static inline float *brine_bound_cells(const brine_solver *solver, const brine_binding *binding,
                                       int component) {
    return *solver->state.arrays[binding->arrays[component]].cells;
}

static inline size_t brine_past(const brine_solver *solver, brine_moment moment) {
    return solver->core->input_count + moment;
}

bool brine_open_past(brine_solver *solver, brine_moment moment, const brine_node *solid,
                     double time, brine_error *error);

/* The box within which this rank needs an input. It may choose the ranks' first cuts. */
bool brine_solver_slab(brine_solver *solver, const brine_node *input, brine_box *slab,
                       brine_error *error);

brine_box brine_samples_box(const brine_samples *samples);

/* brine_solver_sample at points, whose attributes the input may read. */
bool brine_solver_sample_points(const brine_solver *solver, size_t input, int worker,
                                const brine_geometry *points, float *const *values, int components,
                                brine_error *error);
