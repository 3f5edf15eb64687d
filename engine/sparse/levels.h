/* The engine's side of an adaptive grid. */
#pragma once

#include "brine_levels.h"

/* The share that a tile's level has in an output, over the coarser ones. It is 1 but in a ghost,
 * where it falls to 0 within four cells. */
void brine_level_mask(const brine_state *state, size_t tile, float mask[BRINE_CELLS]);
