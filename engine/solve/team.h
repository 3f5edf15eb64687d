/* The communicator: all that the partitions of a solver say to each other. Each partition, or rank,
 * owns a range of tiles along x. Every rank must make the same calls in the same order. */
#pragma once

#include "brine_node.h"

typedef struct brine_parcel {
    const void *data;
    size_t size;
} brine_parcel;

typedef struct brine_team brine_team;

struct brine_team {
    int rank, size;
    /* Sends out[r] to each rank r, and fills in[r] with what that rank sent, which lasts until the
     * next exchange. False once any rank has given up. This is all that a transport provides. */
    bool (*transport)(brine_team *team);
    brine_parcel *out, *in;
    /* Rank r owns the tiles from x = cuts[r] up to before cuts[r + 1]. */
    int32_t *cuts;
    /* After this, exchanges bring nothing. Solvers go on to the end of their substep regardless. */
    bool broken;
    double exchanges, sent; /* by this rank so far; the second is bytes, to others */
};

/* Gives the first rank everything, as it has until a solver moves the cuts. */
void brine_team_start(brine_team *team);

/* The outgoing parcels are empty again afterwards. */
void brine_team_exchange(brine_team *team);
/* An exchange in which every rank gets the same parcel. */
void brine_team_tell_all(brine_team *team, brine_parcel parcel);

typedef enum brine_reduction {
    BRINE_SUM,
    BRINE_MOST
} brine_reduction;

/* Every rank gets the same bits. */
void brine_team_reduce(brine_team *team, brine_reduction how, double *values, size_t count);

static inline double brine_team_total(brine_team *team, brine_reduction how, double value) {
    brine_team_reduce(team, how, &value, 1);
    return value;
}

/* The first x that a rank owns, among tiles that are 2^level times coarser. */
static inline int32_t brine_team_cut(const brine_team *team, int rank, int level) {
    return -(-team->cuts[rank] >> level);
}

int brine_team_owner(const brine_team *team, int32_t x);

/* Runs `job` once for each of `size` ranks of this process, each on its own thread. The error is
 * that of the first rank to fail. */
typedef bool brine_team_job(brine_team *team, void *user, brine_error *error);
bool brine_team_run(int size, brine_team_job *job, void *user, brine_error *error);
