/* Collective operations, named as in MPI, on top of a transport's one all-to-all exchange.
 * Reductions combine the ranks in order, so that every rank gets the same bits. */
#include "engine/sparse/communicator.h"

#include <assert.h>

#define ENDLESS (1 << 30) /* tiles */

void brine_communicator_start(brine_communicator *ranks) {
    ranks->axis = ranks->coarsest = 0;
    for (int i = 0; i <= ranks->size; i++)
        ranks->cuts[i] = i ? ENDLESS : -ENDLESS;
}

void brine_all_to_all(brine_communicator *ranks) {
    ranks->exchanges++;
    for (int rank = 0; rank < ranks->size; rank++)
        ranks->sent += rank == ranks->rank ? 0 : (double)ranks->out[rank].size;
    size_t bytes = (size_t)ranks->size * sizeof(brine_bytes);
    if (ranks->broken || !ranks->transport(ranks)) {
        ranks->broken = true;
        memset(ranks->in, 0, bytes);
    }
    memset(ranks->out, 0, bytes);
}

void brine_all_gather(brine_communicator *ranks, brine_bytes message) {
    for (int rank = 0; rank < ranks->size; rank++)
        ranks->out[rank] = message;
    brine_all_to_all(ranks);
}

void brine_all_reduce(brine_communicator *ranks, brine_reduction how, double *values,
                      size_t count) {
    if (ranks->size == 1)
        return;
    brine_all_gather(ranks, (brine_bytes){values, count * sizeof *values});
    for (int rank = 0; !ranks->broken && rank < ranks->size; rank++) {
        const double *theirs = ranks->in[rank].data;
        assert(ranks->in[rank].size == count * sizeof *values);
        for (size_t i = 0; i < count; i++)
            if (rank > 0 && how == BRINE_SUM)
                values[i] += theirs[i];
            else if (rank == 0 || theirs[i] > values[i] || isnan(theirs[i]))
                values[i] = theirs[i];
    }
}

int brine_rank_of(const brine_communicator *ranks, brine_coordinate place) {
    int rank = 0;
    while (rank + 1 < ranks->size && brine_slab_of(ranks, place) >= ranks->cuts[rank + 1])
        rank++;
    return rank;
}
