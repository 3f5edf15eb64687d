/* The processes that mpirun or srun has started, as a transport. Only this knows of MPI. */
#pragma once

#include "brine.h"

#ifdef BRINE_HAS_MPI
#define CLI_MPI_NOTE ", with MPI"
#else
#define CLI_MPI_NOTE ""
#endif

/* How many processes a launcher has started together with this one, or 1. */
long cli_ranks_launched(void);

/* The threads for a rank. Each CPU that it is `allowed` is divided among that CPU's `users`, which
 * are the ranks that may run there. */
static inline int cli_cpu_share(const int *allowed, const int *users, int cpus) {
    double share = 1e-6; /* so that three thirds make a whole */
    for (int cpu = 0; cpu < cpus; cpu++)
        share += allowed[cpu] ? 1.0 / users[cpu] : 0;
    return share > 1 ? (int)share : 1;
}

/* The transport is NULL for a process that is alone. `threads` is its share of the CPUs. */
bool cli_ranks_join(const brine_transport **ranks, int *threads, brine_error *error);

/* Every rank must come here, and it fails on all if it has on any. The first that failed prints its
 * message, and the error is left empty. */
bool cli_ranks_leave(const brine_transport *ranks, bool ok, brine_error *error);
