#include "engine/solve/team.h"

void brine_team_exchange(brine_team *team) {
    size_t bytes = (size_t)team->size * sizeof(brine_parcel);
    if (team->broken || !team->transport(team)) {
        team->broken = true;
        memset(team->in, 0, bytes);
    }
    memset(team->out, 0, bytes);
}

void brine_team_reduce(brine_team *team, brine_reduction how, double *values, size_t count) {
    if (team->size == 1)
        return;
    for (int rank = 0; rank < team->size; rank++)
        team->out[rank] = (brine_parcel){values, count * sizeof *values};
    brine_team_exchange(team);
    for (int rank = 0; !team->broken && rank < team->size; rank++) {
        const double *theirs = team->in[rank].data;
        for (size_t i = 0; i < count; i++)
            if (rank > 0 && how == BRINE_SUM)
                values[i] += theirs[i];
            else if (rank == 0 || theirs[i] > values[i] || isnan(theirs[i]))
                values[i] = theirs[i];
    }
}

int brine_team_owner(const brine_team *team, int32_t x) {
    int rank = 0;
    while (rank + 1 < team->size && x >= team->cuts[rank + 1])
        rank++;
    return rank;
}
