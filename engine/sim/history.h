/* A solver's frames: found in its cache, or simulated into it. */
#pragma once

#include "engine/store/edition.h"

enum {
    BRINE_CHECKPOINT_FRAMES = 36 /* from one checkpoint that is kept to the next */
};

typedef struct brine_history {
    brine_setup setup;       /* of the simulation node */
    int first;               /* the frame at which it begins, pre-roll included */
    brine_edition edition;   /* this and the next two are of the frame that was last asked for */
    brine_manifest manifest; /* whose key tells its content from that of any other frame */
    brine_finding finding;
    brine_communicator *ranks; /* of processes that simulate it together; NULL for this one alone */
} brine_history;

/* NULL after a failure; free() releases it. It borrows the setup's snapshot. */
brine_history *brine_history_open(const brine_setup *setup, const brine_node *simulation,
                                  brine_error *error);

/* Reads a frame's manifest, simulating if it must and may, and repeats the frame's warnings. */
bool brine_history_find(brine_history *history, int frame, brine_error *error);
/* After that, makes sure of the frame's files with one ending. A sealed file that was not stored is
 * recomputed, even by a context that does not simulate. */
bool brine_history_require(brine_history *history, const char *ending, brine_error *error);

/* Makes sure of the files that the graph reads of every frame up to this one; or, of an older
 * edition, of the frames that the context asks for. */
bool brine_history_complete(brine_history *history, int last, brine_error *error);
/* The same for processes that simulate together. Every rank calls it; rank 0 looks at the files. */
bool brine_history_complete_together(brine_history *history, brine_communicator *ranks, int last,
                                     brine_error *error);
/* Reads a frame's manifest if there is one, and never simulates. */
bool brine_history_has(brine_history *history, int frame);

/* Visits the solvers that a program's outputs depend on, upstream ones first. */
typedef bool brine_solver_visitor(void *user, brine_history *history, brine_error *error);
bool brine_each_solver(const brine_program *program, brine_solver_visitor *visit, void *user,
                       brine_error *error);

/* Whether a simulation and all its companions may be divided among ranks. */
bool brine_is_distributed(const brine_node *simulation);

/* Fails if an input reads the solver's state at other places, which a rank may not hold. */
bool brine_check_locality(const brine_node *simulation, brine_error *error);

/* The simulation's label, or else its type's name. */
const char *brine_solver_name(const brine_node *simulation);

/* ---- Between history.c and the files that run a solver ---- */

/* The endings of the files that the graph's outputs read, and of those that the context has asked
 * for, which now include this one. */
brine_endings brine_history_wanted(const brine_history *history, const char *ending);

typedef struct brine_run_order {
    int from, last;
    bool resumes; /* from the checkpoint of the history's manifest */
    /* If not 0, the frames are there already, and the run only adds the sealed files that they
     * lack. It takes this many ranks, as they did. */
    int amends;
    brine_endings wanted;
} brine_run_order;

/* The folder must be locked. */
bool brine_history_simulate(brine_history *history, const brine_run_order *order,
                            brine_error *error);

/* Logs a warning about this solver. */
void brine_history_note(const brine_history *history, brine_error *note);
/* Logs the warnings that the context has not heard yet. */
void brine_history_warn(const brine_history *history, const brine_warnings *warnings);
