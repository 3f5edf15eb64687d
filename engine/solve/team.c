#include "engine/solve/team.h"

#define ENDLESS (1 << 30) /* tiles */

void brine_team_start(brine_team *team) {
    for (int i = 0; i <= team->size; i++)
        team->cuts[i] = i ? ENDLESS : -ENDLESS;
}

void brine_team_exchange(brine_team *team) {
    team->exchanges++;
    for (int rank = 0; rank < team->size; rank++)
        team->sent += rank == team->rank ? 0 : (double)team->out[rank].size;
    size_t bytes = (size_t)team->size * sizeof(brine_parcel);
    if (team->broken || !team->transport(team)) {
        team->broken = true;
        memset(team->in, 0, bytes);
    }
    memset(team->out, 0, bytes);
}

void brine_team_tell_all(brine_team *team, brine_parcel parcel) {
    for (int rank = 0; rank < team->size; rank++)
        team->out[rank] = parcel;
    brine_team_exchange(team);
}

void brine_team_reduce(brine_team *team, brine_reduction how, double *values, size_t count) {
    if (team->size == 1)
        return;
    brine_team_tell_all(team, (brine_parcel){values, count * sizeof *values});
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
