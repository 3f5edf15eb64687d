/* Dividing tiles among the ranks, and moving them as the work moves. Every rank must call these. */
#pragma once

#include "brine_solver.h"
#include "engine/sparse/state.h"

/* Moves the cuts so that each rank would own an equal share of `places`. Those may be listed by one
 * rank alone, or alike by all. False if out of memory. */
bool brine_tiles_divide(brine_communicator *ranks, brine_places *places);

/* If other cuts would lighten the busiest rank, moves the tiles and particles of a leader and its
 * companions to match. The choice depends on the state alone. */
bool brine_rebalance(brine_solver *leader, bool *has_moved, brine_error *error);
