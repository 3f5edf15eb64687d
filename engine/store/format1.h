/* The keys of format 1 frames, by which the first release's caches and published shots are found.
 * They hash the lowered nodes, and the files that each frame was expected to read.
 * tests/fixtures/keys.txt holds them fixed. */
#pragma once

#include "engine/store/ledger.h"

/* The setup's node is the simulation, here and below. This key is of all that its frames share. */
bool brine_format1_base(const brine_setup *setup, brine_key *key, brine_error *error);

/* The key of a frame, which is at least the first. `ledger` receives one that lists the files in
 * that key; the audit's culprit is the first of them that it had to do without. */
bool brine_format1_key(const brine_setup *setup, int frame, brine_key *key, brine_ledger **ledger,
                       brine_audit *audit, brine_error *error);
