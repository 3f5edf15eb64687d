#pragma once

#include "engine/eval/cells.h"
#include "engine/graph/context.h"

enum {
    BRINE_MAX_LANES = 16,   /* the widest vector, in samples */
    BRINE_WINDOW = 1 << 15, /* samples that are sorted into cells together */
};

/* The samples that pass a gate. */
typedef struct brine_scope {
    int32_t *indices; /* within the scope that the gate runs in */
    size_t count;
    bool all; /* every sample passes, so `indices` is not needed */
} brine_scope;

/* A step's result in one sampler's scratch memory, and the call that makes it. */
typedef struct brine_slot {
    brine_call call;
    union {
        brine_lanes lanes;
        brine_frame frame;
        brine_scope scope;
    };
    uint64_t samples_run;
    struct brine_column_memo *columns; /* NULL unless the step is a field that has them */
} brine_slot;

/* Consecutive samples of a window that fall in one cell. */
typedef struct brine_run {
    uint16_t first, count, next_plus_one;
} brine_run;

/* The checks of brine_sample: of each sample, and of what is asked of an output. */
bool brine_check_batch(const brine_snapshot *snapshot, const brine_batch *batch,
                       brine_error *error);
bool brine_check_result(const brine_snapshot *snapshot, size_t output, bool has_values,
                        bool has_gradients, brine_error *error);

/* brine_sample without its checks. False if a sample is invalid. */
bool brine_sample_batch(brine_sampler *sampler, const brine_batch *batch,
                        const brine_result *results);

/* Is called before each pass of a tape with no entry, and then after each of its entries. */
typedef void brine_observer(void *user, const brine_sampler *sampler, const brine_entry *entry);

struct brine_sampler {
    const brine_snapshot *snapshot;
    const brine_program *program;
    brine_isa isa;
    size_t block;      /* samples per pass of the tape */
    brine_slot *slots; /* by step */
    const brine_lanes **sources;
    float *scratch;
    struct brine_column_scratch *column_scratch; /* NULL unless a step has columns */
    brine_run *runs;
    brine_cells cells;
    const brine_geometry *points; /* what the batch samples, in an operation on points */
    int finest_level;             /* the finest level of cell that is worth pruning for */
    bool prunes;                  /* false only in tests */
    float resting_offset;         /* the time offset of samples that give none */
    brine_result *results;        /* one per request, for queries that sample a single output */
    brine_box *ray_bounds;        /* by request; NaN until rays are first traced */
    brine_observer *observe;      /* usually NULL */
    void *observer;
};

/* Samples one output only. */
bool brine_sample_output(brine_sampler *sampler, size_t output, const brine_batch *batch,
                         brine_result result, brine_error *error);

/* brine_range_over without its checks. The result lasts until the sampler's next query. */
const brine_range *brine_sampler_range(brine_sampler *sampler, size_t output,
                                       const brine_region *region);

enum {
    BRINE_TIGHT = 3000
};

/* brine_bounds without its checks. `effort` is how many boxes it may split for each side, up to
 * BRINE_TIGHT. With none it is quick, but what is turned may seem endless. */
brine_box brine_sampler_bounds(brine_sampler *sampler, size_t output, double width, size_t effort);
