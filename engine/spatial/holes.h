/* Whether a mesh is closed. */
#pragma once

#include "engine/geometry/geometry.h"

/* An edge is open if only one face has it, and it does not lie along other faces, as it would at a
 * T-junction or where a wall stands on a floor. So a closed mesh need not be a manifold, nor share
 * its points. `widest` is the widest crack, in metres, that may pass for closed. */
bool brine_count_open_edges(const brine_geometry *mesh, double widest, size_t *open,
                            brine_error *error);
