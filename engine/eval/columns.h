/* Sampling by column. A step whose node is the same up each vertical line remembers its last few
 * thousand columns, and runs its kernel only on those that are new. */
#pragma once

#include "engine/eval/sampler.h"

enum {
    BRINE_COLUMN_BITS = 12
};

typedef struct brine_column_entry {
    double x, z;
    float width;
    int32_t pending; /* its place among the new columns of this block; or -1 */
    float values[3]; /* at y = 0, with its slopes along x and z */
    bool is_used;
} brine_column_entry;

typedef struct brine_column_memo {
    bool is_cleared; /* the entries are junk until a lattice is first met */
    brine_column_entry entries[1 << BRINE_COLUMN_BITS];
} brine_column_memo;

/* The new columns of a block, as a kernel's call. */
typedef struct brine_column_scratch {
    brine_frame frame;
    brine_lanes result, inputs[BRINE_MAX_INPUTS];
    const brine_lanes *sources[BRINE_MAX_INPUTS];
    float *memory;
} brine_column_scratch;

/* False if out of memory. The sampler must be released either way. */
bool brine_columns_start(brine_sampler *sampler);
void brine_columns_release(brine_sampler *sampler);

#ifdef BRINE_KERNEL_H
/* Stands for the step's `evaluate`, and gives the same bits. */
void BRINE_ISA(brine_evaluate_columns)(const brine_sampler *sampler, brine_slot *slot);
#endif
