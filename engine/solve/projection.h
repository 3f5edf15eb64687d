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

/* The outflow from the cells at `i` that walls add to a flow, which passes them at these velocities
 * of the centres. */
BRINE_INLINE vfloat vblocked(const brine_star *room, const brine_star passing[3], size_t i) {
    vfloat open = vclamp(0.5F + vload(room->own + i), 0, 1), sum = {0};
    BRINE_EACH_AXIS (axis)
        sum += (vopening(room, i, axis, 1) - open) * vbetween(&passing[axis], i, axis, 1) -
               (vopening(room, i, axis, -1) - open) * vbetween(&passing[axis], i, axis, -1);
    return sum;
}

/* The arrays must have their ghosts up to date, and are left so. Closed faces become 0. A
 * sealed pocket that a source squeezes just loses that volume. */
bool BRINE_ISA(brine_project)(const brine_projection *projection, int *iterations,
                              brine_error *error);

/* Faces that are no more than `least` open take the flow from up to `layers` away. Beyond that, and
 * in absent tiles, it is NaN. */
void BRINE_ISA(brine_extend_over_closed)(const brine_projection *projection, float least,
                                         int layers);

/* Gives closed faces the flow beside them, so that what lies on a wall gets the whole of that. It
 * also holds the flow to `fastest` along each axis. */
void BRINE_ISA(brine_extend_through_walls)(const brine_projection *projection, float fastest);
