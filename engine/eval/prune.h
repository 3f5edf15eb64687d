/* Ranges over a region, and the shorter tape that they allow there. */
#pragma once

#include "engine/eval/program.h"

typedef enum brine_gate_state {
    BRINE_GATE_VARIES,
    BRINE_GATE_OPEN,
    BRINE_GATE_SHUT
} brine_gate_state;

typedef struct brine_entry {
    uint32_t step;
    brine_gate_state gate_state; /* if the step is a gate */
    uint64_t live;               /* its inputs that still matter */
} brine_entry;

/* Some of a program's steps, in order. Step 0 is left out. */
typedef struct brine_tape {
    const brine_entry *entries;
    uint32_t count;
    uint32_t choices; /* entries that a smaller region might simplify */
} brine_tape;

typedef union brine_step_bound {
    brine_range range;
    brine_region region;
    brine_gate_state gate_state;
} brine_step_bound;

/* Scratch memory for one thread. */
typedef struct brine_pruner {
    const brine_tape_plan *plan;
    const void *const *states;   /* by step */
    brine_step_bound *bounds;    /* by step */
    const brine_range **sources; /* the ranges of plan->inputs */
    brine_entry *entries;        /* the last tape bounded, with its choices made */
    uint32_t entry_count;
    bool *needed; /* by step; all false between calls */
} brine_pruner;

bool brine_pruner_start(brine_pruner *pruner, const brine_tape_plan *plan,
                        const void *const *states);
void brine_pruner_release(brine_pruner *pruner);

/* Leaves each step's range in pruner->bounds. The region must lie in the tape's own. */
void brine_bound_tape(brine_pruner *pruner, const brine_tape *tape, const brine_region *region);

/* The same, one entry at a time, for a caller that prepares steps only once they are reached. */
void brine_bound_start(brine_pruner *pruner, const brine_region *region);
bool brine_bound_reaches(const brine_pruner *pruner, uint32_t step);
void brine_bound_entry(brine_pruner *pruner, brine_entry entry);

/* What the outputs still need of the tape just bounded. It lasts until the next is bounded. */
brine_tape brine_prune(brine_pruner *pruner);
