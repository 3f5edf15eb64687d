/* A local simulation by which particles move the water or the air around them. Its unknown is only
 * what they add to a given flow, so with no particles that is exactly as it was. The water's
 * surface and the colliders are walls; where the tiles end, it is open. */
#pragma once

#include "engine/solve/projection.h"
#include "engine/solve/spots.h"

typedef struct brine_stirring {
    brine_solver *solver;
    size_t water, collider, flow; /* among its inputs */
    size_t motion;                /* likewise: the walls' velocity; 0 if they move with the flow */
    bool is_air;
    double fading; /* 1/s */
    float still;   /* m/s: a tile that is stirred less, and has no source near, is dropped */
    float fastest; /* m/s, along any axis */
    bool (*is_source)(const brine_solver *solver, size_t tile);

    /* All are NULL until it is declared. */
    float *push[3];   /* the velocity that the particles gave it in this substep, at the centres */
    float *change[3]; /* what it adds to the flow, on the faces */
    float *room, *potential, *source, *work[BRINE_PROJECTION_WORK];
} brine_stirring;

void BRINE_ISA(brine_stirring_declare)(brine_stirring *self);
/* Adds the tiles that it needs. False if out of memory. */
bool BRINE_ISA(brine_stirring_want)(const brine_stirring *self, brine_places *wanted);
/* The same for three arrays of pushes that another solver reads, and has yet to. */
bool BRINE_ISA(brine_want_pushed)(const brine_tiles *tiles, float *const pushes[3],
                                  brine_places *wanted);
/* Adds to `iterations`. */
bool BRINE_ISA(brine_stirring_step)(brine_stirring *self, double *iterations, brine_error *error);
/* Of the change. It lasts until the next step. */
brine_export BRINE_ISA(brine_stirring_export)(const brine_stirring *self, const char *name);

/* The change around a tile. */
typedef struct brine_stirred {
    const brine_stirring *stirring;
    brine_block blocks[3];
} brine_stirred;

BRINE_INLINE void brine_stirred_fill(brine_stirred *stirred, const brine_stirring *self,
                                     size_t tile) {
    stirred->stirring = self;
    for (int axis = 0; self->room && axis < 3; axis++)
        BRINE_ISA(brine_block_fill)
    (&stirred->blocks[axis], &self->solver->state.tiles, self->change[axis], tile, BRINE_ONE_CELL);
}

/* `where` is in voxels from the tile's corner. */
BRINE_INLINE vvec3 vstirred(const brine_stirred *stirred, vvec3 where) {
    vfloat at[] = {where.x, where.y, where.z}, parts[3] = {{0}};
    for (int axis = 0; stirred->stirring->room && axis < 3; axis++)
        parts[axis] = vinterpolate(&stirred->blocks[axis], at, (brine_site)axis, BRINE_ONE_CELL);
    return (vvec3){parts[0], parts[1], parts[2]};
}
