/* Removes the divergence of a flow among walls, in tiles whose outside is open. */
#pragma once

#include "engine/solve/linear.h"
#include "engine/solve/state.h"

enum {
    BRINE_PROJECTION_WORK = 7
};

typedef struct brine_projection {
    const brine_state *state;
    float *room;            /* voxels from the walls, at the centres; NaN in absent tiles */
    float *const *velocity; /* on the faces */
    float *source;          /* optional: an outflow from each cell, to be made good as well */
    float *potential;       /* a first guess, and then what is taken away is its gradient */
    float *const *work;
    double tolerance;
} brine_projection;

/* The share that is open of the faces on one side of the cells at `i`. */
BRINE_INLINE vfloat vopening(const brine_star *room, size_t i, int axis, int side) {
    vfloat open = vclamp(0.5F + vbetween(room, i, axis, side), 0, 1);
    return vwhere(open > 0.02F, open);
}

/* The arrays must have their ghosts up to date, and are left so. Closed faces become 0. */
bool BRINE_ISA(brine_project)(const brine_projection *projection, int *iterations,
                              brine_error *error);
