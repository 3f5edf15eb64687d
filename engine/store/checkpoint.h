/* A solver's state in files, bit for bit. Each rank writes its own tiles as one part. */
#pragma once

#include "engine/sparse/state.h"
#include "engine/store/frames.h"

void brine_checkpoint_print(FILE *stream, const brine_state *state);

/* Adds all that a checkpoint would hold to a key. False if out of memory. */
bool brine_checkpoint_digest(const brine_state *state, brine_key *key);
/* The most that it would take. */
double brine_checkpoint_bytes(const brine_state *state);

/* Reads a checkpoint into a state that has no tiles yet, on any number of ranks. If the state has
 * no quantities, it gets only the particles, with their attributes. `place` is 0 for the leader's,
 * and counts on through its companions. */
bool brine_checkpoint_read(brine_state *state, int place, const char *folder,
                           const brine_manifest *manifest, brine_error *error);
