/* Settling particles of which most leave their tile at once, and go on together. Each is copied
 * straight to its new bucket, which is several times quicker for them than brine_state_settle, but
 * holds them all twice. It is for solvers on one rank. */
#pragma once

#include "brine_simd.h"
#include "engine/solve/solver.h"

/* Has `move` move each tile's particles. The tiles are then those within `margin` voxels of any,
 * and a few more. */
bool BRINE_ISA(brine_state_regroup)(brine_state *state, brine_tile_attempt *move, void *user,
                                    float margin, brine_error *error);
