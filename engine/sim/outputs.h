/* Writing the files of a frame that a solver has reached. */
#pragma once

#include "engine/sim/solver.h"

/* This rank's part, for a leader and its companions. `contents` receives the hash of each kind of
 * file that there is. */
bool brine_write_part(const brine_solver *leader, const char *folder, brine_key *contents,
                      brine_error *error);
