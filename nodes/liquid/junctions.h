/* The pressure solve's work where an adaptive liquid's levels meet. */
#pragma once

#include "nodes/liquid/liquid.h"

/* The pressure takes a wet centre to be at least this many voxels deep. A bound on the liquid
 * fraction alone would push sideways with all of gravity, where a level surface lies on the
 * centres.
 */
#define LIQUID_LEAST_WET 0.001F

/* These give each coarse face the opening, and then the flux, of its four fine ones. */
void liquid_open_junctions(liquid *self);
void liquid_match_fluxes(liquid *self);

typedef struct liquid_junctions {
    liquid *self;
    bool corrects, has_jump;
} liquid_junctions;

/* Adds their pressure terms to a system that has the rest. */
void liquid_assemble_junctions(liquid_junctions job);
/* Subtracts the solution's gradient from their faces. */
void liquid_update_junctions(liquid_junctions job);
