/* Pressure, cohesion and viscosity between particles of many sizes. A particle's mass is its area
 * or its volume, and two interact within twice the sum of their radii. */
#pragma once

#include "engine/solve/solver.h"
#include "engine/solve/stencil.h"

typedef struct brine_sph {
    brine_solver *solver;
    int dimensions; /* 2 for particles that lie on a surface, or 3 */
    /* The particles' columns. Radii are in metres, and 2 voxels at most. */
    size_t radius, takes_part;
    size_t crowding;   /* set to the share of the space around that they fill */
    size_t neighbours; /* set to how many it interacts with; 0 if there is no such column */

    double smallest;      /* m: about the least radius */
    float packed;         /* the crowding at which pressure starts */
    double squared_sound; /* m^2/s^2 */
    double cohesion;      /* m/s^2 */
    double viscosity;     /* 1/s */
} brine_sph;

/* Changes their velocities by a substep of those forces. */
bool BRINE_ISA(brine_sph_press)(const brine_sph *sph, brine_error *error);
