/* Operations that treat each point by itself. A chain of them takes the points through all its
 * stages a chunk at a time, so only its result is ever held whole.
 *
 * Such a node's first input is its geometry, the next ones are fields, and any others come last. */
#pragma once

#include "engine/geometry/combine.h"
#include "engine/nodekit/fields.h"

enum {
    BRINE_CHUNK = 4096
};

typedef struct brine_stage {
    const brine_node *node;
    brine_fields fields; /* field i is input i + 1 */
    double width;        /* of its samples; NaN for each point's attribute 'width', or else 0 */
    const void *state;
    brine_key key; /* of any other data that it uses */
    bool mirrors;  /* so the faces, which chunks do not hold, are to be reversed */
    brine_isa isa;
    brine_result
        foreseen[BRINE_MAX_FIELDS]; /* at all the source's points, if a GPU has sampled them */
} brine_stage;

/* Some points at a stage. An operation may change or replace them. */
typedef struct brine_chunk {
    brine_geometry *points;
    const brine_stage *stage;
    brine_sampler *sampler;
    size_t first; /* where it started among the source's points */
    float *values[BRINE_MAX_FIELDS];
    float *gradients; /* of the one field whose request asks for them */
    float *widths;
} brine_chunk;

/* The `variant` of a node type whose `build` is brine_build_stream. */
typedef struct brine_operation {
    bool moves, removes; /* points */
    bool samples_once; /* and where the points are, so that a GPU may do that for all chunks at once
                        */
    /* May set the stage's width, state, key and `mirrors`, and its fields' requests. `layout` has
     * the attributes that its chunks will have, and no points. Optional. */
    bool (*start)(brine_stage *stage, const brine_setup *setup, const brine_geometry *layout,
                  brine_error *error);
    /* It first sees a chunk with no points, and must give every chunk the same attributes. */
    bool (*apply)(brine_chunk *chunk, brine_error *error);
} brine_operation;

const brine_geometry *brine_build_stream(const brine_setup *setup, brine_error *error);

/* Samples all of the stage's fields, with the points at these positions. */
bool brine_chunk_sample(brine_chunk *chunk, double *const positions[3], brine_error *error);

/* The filter width of each of the points. */
void brine_stage_widths(const brine_stage *stage, const brine_geometry *points, float *widths);
/* stream_gpu.c: fills the stage's `foreseen`, if the GPU is to sample it. Freeing the first
 * values frees them all. */
bool brine_foresee_stage(brine_stage *stage, const brine_geometry *source, brine_error *error);

/* A number stands for three. */
static inline float brine_chunk_value(const brine_chunk *chunk, size_t input, size_t point,
                                      int component) {
    const float *values = chunk->values[input - 1];
    return brine_components(chunk->stage->node->inputs[input]) == 3
               ? values[3 * point + (size_t)component]
               : values[point];
}
