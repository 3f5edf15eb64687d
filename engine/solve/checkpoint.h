/* A solver's state in files, bit for bit. Each rank writes its own tiles as one part. */
#pragma once

#include "engine/solve/frames.h"

/* A brine_printer, whose user is a state. */
void brine_checkpoint_print(FILE *stream, const void *user);

/* Into a state that has no tiles yet, on any number of ranks. If it has no quantities, it gets only
 * the particles, with their attributes. */
bool brine_checkpoint_read(brine_state *state, const char *folder, const brine_manifest *manifest,
                           brine_error *error);
