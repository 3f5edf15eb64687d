/* The engine's side of the communicator. Every rank must make the same calls in the same order. */
#pragma once

#include "brine_tiles.h"

/* Gives the first rank everything, as it has until a solver moves the cuts. */
void brine_communicator_start(brine_communicator *ranks);

/* Sends `out` and fills `in`. The outgoing messages are empty again afterwards. */
void brine_all_to_all(brine_communicator *ranks);
/* An exchange in which every rank gets the same message. */
void brine_all_gather(brine_communicator *ranks, brine_bytes message);

/* The first slab that a rank owns, among tiles that are 2^level times coarser. */
static inline int32_t brine_rank_cut(const brine_communicator *ranks, int rank, int level) {
    return -(-ranks->cuts[rank] >> level);
}

static inline int32_t brine_slab_of(const brine_communicator *ranks, brine_coordinate place) {
    return brine_coordinate_along(brine_place_span(place).low, ranks->axis);
}

int brine_rank_of(const brine_communicator *ranks, brine_coordinate place);

/* Runs `job` once for each of `size` ranks of this process, each on its own thread. The error is
 * that of the first rank to fail. */
typedef bool brine_rank_job(brine_communicator *ranks, void *user, brine_error *error);
bool brine_run_ranks(int size, brine_rank_job *job, void *user, brine_error *error);
