/* A program is a list of steps in the order that they run. Each step works on one block of samples
 * and writes its result to lanes of the sampler's scratch memory.
 *
 * A step runs in a scope: the samples that pass a gate, packed together. Step 0 holds the
 * positions that the caller gave, and serves as the outermost frame and the outermost gate. */
#pragma once

#include "engine/graph/builder.h"
#include "engine/graph/graph.h"

typedef enum brine_step_kind {
    /* These make frames. */
    BRINE_STEP_INPUT,
    BRINE_STEP_WARP,         /* the node's `warp` */
    BRINE_STEP_NUDGE,        /* its frame, moved along an axis for a finite difference */
    BRINE_STEP_GATHER_FRAME, /* its frame, packed into its scope */

    /* This makes a scope, from those samples of the enclosing one where input 0 passes a test. */
    BRINE_STEP_GATE,

    /* These make values. */
    BRINE_STEP_CONSTANT,
    BRINE_STEP_FIELD,      /* the node's `evaluate` */
    BRINE_STEP_DIFFERENCE, /* input 0, with a gradient from the six nudged inputs after it */
    BRINE_STEP_GATHER,     /* input 0, packed into its scope */
    BRINE_STEP_SCATTER,    /* input 0, unpacked from the scope of input 1 */
} brine_step_kind;

/* Half the span of a finite difference, in metres. */
#define BRINE_NUDGE 0x1p-11

typedef struct brine_step {
    brine_step_kind kind;
    const brine_node *node; /* the node whose value or warp the step makes or moves */
    uint32_t first_input, input_count;
    uint32_t frame, gate; /* indices of steps */
    uint32_t lane;        /* the first lane of the step's result */
    int detail;           /* a gate's brine_gate; a nudge's 2 * axis, plus 1 if backward */
    bool gradient, true_distance;
    double time_shift;
} brine_step;

typedef struct brine_tape_plan {
    BRINE_ARRAY(brine_step) steps;
    BRINE_ARRAY(uint32_t) inputs; /* steps, in runs that start at each first_input */
    BRINE_ARRAY(uint32_t) outputs;
    uint32_t lane_count;
    brine_isa isa;
} brine_tape_plan;

struct brine_program {
    const brine_graph *graph;
    brine_builder builder;
    const brine_node **nodes; /* per request */
    brine_request *requests;
    size_t request_count;
    brine_tape_plan plan;
};

enum {
    /* Three positions of two lanes each, the width, and the time offset or else the point. */
    BRINE_FRAME_LANES = 8
};

static inline bool brine_step_makes_frame(const brine_step *step) {
    return step->kind < BRINE_STEP_GATE;
}

static inline bool brine_step_makes_value(const brine_step *step) {
    return step->kind > BRINE_STEP_GATE;
}

static inline bool brine_step_has_kernel(const brine_step *step) {
    return step->kind == BRINE_STEP_FIELD || step->kind == BRINE_STEP_WARP;
}

/* A step needs its inputs, then its frame and its gate: input_count + 2 steps in all. */
uint32_t brine_step_dependency(const brine_tape_plan *plan, const brine_step *step, uint32_t i);

static inline uint32_t brine_step_lanes(const brine_step *step) {
    if (!brine_step_makes_value(step))
        return step->kind == BRINE_STEP_GATE ? 1 : BRINE_FRAME_LANES;
    return (uint32_t)brine_components(step->node) * (step->gradient ? 4 : 1);
}

/* These lay a step's result out in lanes that are `stride` floats apart. */
void brine_bind_lanes(brine_lanes *lanes, const brine_step *step, float *first, size_t stride);
void brine_bind_frame(brine_frame *frame, float *first, size_t stride, bool has_shutter);

static inline const uint32_t *brine_step_inputs(const brine_tape_plan *plan,
                                                const brine_step *step) {
    return plan->inputs.items + step->first_input;
}

/* Fills the plan, from the program's nodes and requests. */
bool brine_program_plan(brine_program *program, brine_error *error);
void brine_tape_plan_release(brine_tape_plan *plan);

/* "scalar", "surface", "density", "vec3" or "geometry". */
const char *brine_program_describe(const brine_program *program, size_t output);

/* Fails unless there is such a request, and it is a field. */
bool brine_program_check_field(const brine_program *program, size_t output, brine_error *error);

/* Any float field is taken for a surface when it is requested with true distance. */
bool brine_program_is_surface(const brine_program *program, size_t output);
