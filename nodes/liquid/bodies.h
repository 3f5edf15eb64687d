/* Rigid bodies in the pressure solve (Batty, Bertails and Bridson, A Fast Variational Framework for
 * Accurate Solid-Fluid Coupling, 2007). J takes the cells' pressures to a body's force and torque,
 * and W is its mobility. The matrix gains J^T W J, which is applied without being formed.
 *
 * A face's closed share belongs half to the solid that is nearest to each of its cells. So each
 * body has a closed surface on the grid, and its rows of J sum to 0. */
#pragma once

#include "nodes/liquid/liquid.h"

typedef enum cell_kind {
    WET,   /* an unknown of the system */
    DRY,   /* open to the air */
    HIDDEN /* closed on all sides, or pinched between a body and another solid */
} cell_kind;

/* What one cell does to one body. */
typedef struct touch {
    size_t cell;
    uint32_t body;
    cell_kind kind;
    float openness; /* the mean of its face fractions */
    bool is_seam;   /* another solid is beside it */
    double arm[3];  /* m, from the body's centre */
    double row[6];  /* of J, in cells' faces */
    /* In cells: the water that the grid counts as part of the body, along each axis; that part of
     * it which is padding; and the water whose slip the body takes up in this substep. */
    float excess[3], padding, dragged;
    float slip[3];
    float swept; /* out of a hidden cell, by the collider or the wall beside it, in m/s */
} touch;

typedef BRINE_ARRAY(touch) touches;

typedef struct entry {
    size_t cell;
    uint32_t body;
    float row[6];
} entry;

struct liquid_bodies {
    liquid *self;
    brine_body *bodies;
    size_t count;
    double cell_mass;       /* kg. An impulse is this times J times the system's unknown */
    touches *by_tile;       /* until the system is built */
    BRINE_ARRAY(entry) wet; /* the rows of J */
    double (*sums)[6];      /* by body */
};

#define EACH_TOUCH(each, job)                                                                      \
    for (size_t tile_ = liquid_tiles((job)->self)->first; tile_ < liquid_tiles((job)->self)->end;  \
         tile_++)                                                                                  \
        for (size_t i_ = 0; i_ < (job)->by_tile[tile_].count; i_++)                                \
            for (touch * (each) = &(job)->by_tile[tile_].items[i_]; (each); (each) = NULL)

static inline void find_arm(const liquid_bodies *job, size_t cell, size_t body, double arm[3]) {
    for (int axis = 0; axis < 3; axis++)
        arm[axis] = brine_state_coordinate(&job->self->solver.state, cell / BRINE_CELLS, axis,
                                           (double)brine_cell_place(cell, axis) + 0.5) -
                    job->bodies[body].centre[axis];
}

/* Lists a tile's touches. It also takes the bodies' own flux out of the system's right-hand side.
 */
brine_tile_attempt liquid_touch_bodies;
/* Sets each body's `load` and `wetted`, and lets water seep into the rows. False if out of memory.
 */
bool liquid_load_bodies(const liquid_bodies *job);
