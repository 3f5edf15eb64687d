/* What a grid will take to make, told before it is made. */
#pragma once

#include "brine_node.h"

typedef struct brine_grid_cost {
    double voxel_size;
    double voxels;  /* that are worked on */
    double bytes;   /* at the peak */
    double seconds; /* on one core, within a factor of a few */
    /* What else may be done about it, to follow "try a 'voxel' of 0.1 or more"; may be NULL. */
    const char *advice;
} brine_grid_cost;

/* Fails, with the estimate, if it would not fit in memory. */
bool brine_check_grid_fits(const brine_grid_cost *cost, brine_error *error);

/* Logs one warning if it will take long on the context's threads, and tells whether it did. `node`
 * is the one to name, or NULL. */
bool brine_warn_of_long_grid(const brine_context *context, const brine_node *node,
                             const brine_grid_cost *cost);

/* Both in turn. It fails too if the host cancels when it is warned. */
bool brine_check_grid_cost(const brine_context *context, const brine_node *node,
                           const brine_grid_cost *cost, brine_error *error);
