/* Listens to one rank of a running solver, and gathers what its inputs read for the ledger. */
#pragma once

#include "engine/eval/snapshot.h"
#include "engine/sparse/communicator.h"
#include "engine/store/ledger.h"

typedef struct brine_recorder {
    brine_listener listener;
    brine_context *context;
    const brine_recipe *recipe;
    brine_ledger *ledger;
    int from, last;  /* the run's frames; the ledger has what earlier ones read */
    brine_map heard; /* the queries of this run; and for each upstream ledger, its next entry */
    FILE *stream;    /* writes to `lines` the entries that the ledger has yet to be given */
    char *lines;
    size_t size;
} brine_recorder;

/* The recorder must not move, and must be released even if this fails. */
bool brine_recorder_start(brine_recorder *recorder, brine_context *context,
                          const brine_recipe *recipe, brine_ledger *ledger, int from, int last,
                          brine_error *error);
void brine_recorder_release(brine_recorder *recorder);

/* A solver that reads another's frame depends on all that the frame does. `listener` is a
 * recorder's, or NULL. */
bool brine_recorder_inherit(brine_listener *listener, brine_ledger *ledger,
                            const brine_recipe *recipe, int frame, brine_error *error);

/* Every rank calls this at the end of a frame. The first enters what they have all read, and gets
 * `entries` as from brine_ledger_enter. */
bool brine_recorder_close_frame(brine_recorder *recorder, brine_communicator *ranks, int frame,
                                brine_key *entries, brine_error *error);
