/* A copy of one rank's outputs of a frame, which can be written while the solver goes on. */
#pragma once

#include "engine/sim/solver.h"
#include "engine/store/frames.h"

/* Lists the sealed files that a leader and its companions can write, and the files that they do
 * write when the graph reads those that are `wanted`. Their state must be that of a finished frame.
 */
void brine_list_outputs(const brine_solver *leader, const brine_endings *wanted,
                        brine_endings *sealed, brine_endings *written);
/* About how many bytes this rank's part of these files takes. */
double brine_outputs_bytes(const brine_solver *leader, const brine_endings *files);

typedef struct brine_outputs brine_outputs;

/* NULL if out of memory. */
brine_outputs *brine_outputs_copy(const brine_solver *leader, const brine_endings *files);
void brine_outputs_destroy(brine_outputs *outputs);

/* Writes one part of a frame, and gives the hash of its OpenVDB file if it writes that. */
bool brine_outputs_write(const brine_outputs *outputs, const char *folder,
                         const brine_manifest *manifest, int part, brine_key *grids,
                         brine_error *error);
