/* What the host and tasks.c agree on. All pointers here are addresses on the GPU.
 *
 * A shader runs the tape for one sample, whose lanes are single words; a double takes two. It holds
 * the tape's kernels, and reads their order from memory. So a graph of any length makes a small
 * shader, and one whose numbers change, or whose tape is pruned anew, needs no other. */
#pragma once

#include "brine_base.h"
#include "engine/eval/walk.h"

typedef enum brine_op_kind {
    BRINE_OP_CALL,    /* the form `detail`, with the call */
    BRINE_OP_COPY,    /* `count` lanes */
    BRINE_OP_FILL,    /* `count` lanes, with the number */
    BRINE_OP_NUDGE,   /* adds the number to a position */
    BRINE_OP_SLOPE,   /* the lane `from` less the lane `detail`, times the number */
    BRINE_OP_GATE,    /* 1 where the lane `from` passes the brine_gate `detail`, and else 0 */
    BRINE_OP_SPILL,   /* keeps `count` lanes for a later stage, */
    BRINE_OP_RESTORE, /* and fetches them there */
} brine_op_kind;

typedef struct brine_op {
    brine_op_kind kind;
    uint32_t gate; /* it is skipped where this lane is 0; or 0 if it never is */
    uint32_t to, from, count, detail;
    float number;
    const brine_call *call;
} brine_op;

/* The places of a frame's members among its lanes. */
enum {
    BRINE_WIDTH_LANE = 6,
    BRINE_TIME_LANE
};

/* The slots of a report. */
enum {
    BRINE_HAS_INVALID_SAMPLE = 1,
    BRINE_HAS_UNFINISHED_RAY
};

/* An item for each sample; or none, if `data` is NULL. */
typedef struct brine_column_view {
    char *data;
    size_t stride; /* bytes */
} brine_column_view;

typedef struct brine_output_view {
    uint32_t lane, components;
    brine_column_view values, gradients;
} brine_output_view;

/* Where samples come from. */
typedef struct brine_feed {
    brine_precision precision;
    brine_column_view positions[3], widths, time_offsets;
    /* Or else they are the voxels of cubes, with z fastest. Each cube starts at a leaf. */
    brine_column_view leaves;
    uint32_t side;
    float width;
    double voxel_size;
} brine_feed;

/* Where samples may lie. */
typedef struct brine_domain {
    brine_box region;
    float first_offset, last_offset, resting_offset;
} brine_domain;

/* A pass runs one stage of the tape. Its arguments are the places where its operations start and
 * end. */
typedef struct brine_sample_job {
    const brine_op *ops;
    uint32_t op_count;
    uint32_t *spill;     /* by lane, and then by sample; NULL if there is only one stage */
    size_t first, count; /* the samples of this run, among those of the views */
    brine_domain domain;
    brine_feed feed;
    size_t output_count;
    brine_output_view outputs[];
} brine_sample_job;

/* A pass runs the whole tape, again and again. */
typedef struct brine_ray_job {
    const brine_op *ops;
    uint32_t op_count, output_lane;
    uint32_t steps; /* the most that a ray takes in this run */
    bool is_first;
    brine_domain domain;
    brine_box bounds;
    double lipschitz, feature_size; /* throughout those */
    const brine_ray *rays;
    double *distances;
    brine_march *marches; /* one that has ended has no result */
} brine_ray_job;
