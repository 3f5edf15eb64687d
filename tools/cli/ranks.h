/* The processes that mpirun or srun has started, as a team. Only this knows of MPI. */
#pragma once

#include "engine/solve/team.h"

#ifdef BRINE_HAS_MPI
#define CLI_MPI_NOTE ", with MPI"
#else
#define CLI_MPI_NOTE ""
#endif

/* How many processes a launcher says that it has started. */
long cli_ranks_launched(void);

/* The team is NULL for a process that is alone. `threads` is its share of the machine's cores. */
bool cli_ranks_join(brine_team **team, int *threads, brine_error *error);

/* Every rank must come here, and it fails on all if it has on any. The first that failed prints its
 * message, and the error is left empty. */
bool cli_ranks_leave(brine_team *team, bool ok, brine_error *error);
