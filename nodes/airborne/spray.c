/* Spray: how it leaves the bulk, and the forces that draw it into tendrils. */
#include "nodes/airborne/airborne.h"

#define PACKED 0.55F /* the crowding at which its pressure starts */
#define SOUND 0.25   /* m/s */

static bool judge(const brine_probe *probe, brine_parcels *parcels) {
    static const float signs[] = {
        [SPRAY_AGE] = 1,   [SPRAY_DEPTH] = -1,    [SPRAY_CLEARANCE] = 1, [SPRAY_SPEED] = 1,
        [SPRAY_FILL] = -1, [SPRAY_GRADIENT] = -1, [SPRAY_WHERE] = -1};
    bool holds[BRINE_COUNT_OF(signs)][BRINE_CELLS];
    memset(holds, true, sizeof holds);
    for (size_t i = 0; i < parcels->samples.count; i++)
        parcels->measures[SPRAY_SPEED][i] =
            airborne_speed(probe->solver, parcels->velocity[0][i], parcels->velocity[1][i],
                           parcels->velocity[2][i]);
    for (size_t k = 0; k < BRINE_COUNT_OF(signs); k++)
        if (!AIRBORNE(require)(probe, AIRBORNE_SPRAY + k, &parcels->samples,
                               k == SPRAY_WHERE ? NULL : parcels->measures[k], signs[k], holds[k]))
            return false;
    for (size_t i = 0; i < parcels->samples.count; i++)
        parcels->is_taken[i] = holds[SPRAY_AGE][i] && holds[SPRAY_DEPTH][i] &&
                               holds[SPRAY_CLEARANCE][i] && holds[SPRAY_SPEED][i] &&
                               holds[SPRAY_WHERE][i] &&
                               (holds[SPRAY_FILL][i] || holds[SPRAY_GRADIENT][i]);
    return true;
}

/* The bulk's velocity means nothing to a parcel that has left it. */
static bool shed_parcel(const brine_probe *probe, const brine_parcels *parcels, size_t i) {
    const airborne *self = (const airborne *)probe->solver;
    const brine_state *state = &self->solver.state;
    airborne_drop drop = {.radius = AIRBORNE_PARCEL * state->voxel, .seed = parcels->ids[i]};
    airborne_fragments fragments;
    double local[3];
    for (int axis = 0; axis < 3; axis++) {
        drop.position[axis] = parcels->samples.at[axis][i];
        drop.velocity[axis] = parcels->velocity[axis][i];
        local[axis] = (drop.position[axis] - brine_state_coordinate(state, probe->tile, axis, 0)) /
                      state->voxel;
    }
    brine_cells_of(self->shedding, probe->tile)[brine_nearest_cell(local[0], local[1], local[2])] +=
        0.125F;
    AIRBORNE(break_up)(self, &drop, parcels->measures[SPRAY_CLEARANCE][i], true, &fragments);
    for (int axis = 0; axis < 3; axis++)
        for (size_t k = 0; k < fragments.samples.count; k++)
            fragments.velocity[axis][k] = drop.velocity[axis];
    return (parcels->measures[SPRAY_DEPTH][i] < -state->voxel / 2 ||
            brine_probe_vectors(probe, AIRBORNE_VELOCITY, &fragments.samples,
                                fragments.velocity)) &&
           AIRBORNE(add_fragments)(probe, &drop, true, &fragments);
}

bool AIRBORNE(shed_parcels)(const brine_probe *probe, brine_parcels *parcels) {
    if (!parcels->samples.count)
        return true;
    if (!judge(probe, parcels))
        return false;
    for (size_t i = 0; i < parcels->samples.count; i++)
        if (parcels->is_taken[i] && !shed_parcel(probe, parcels, i))
            return false;
    return true;
}

BRINE_PHASE(airborne_press_spray) {
    const spray_parameters *options = &((const airborne *)solver)->options->spray;
    return brine_sph_press(&(brine_sph){solver, 3, AIRBORNE_RADIUS, AIRBORNE_IS_SPRAY,
                                        AIRBORNE_CROWDING, AIRBORNE_NEIGHBOURS,
                                        AIRBORNE_PARCEL * solver->state.voxel / 3, PACKED,
                                        SOUND * SOUND, options->cohesion, options->mutual_drag},
                           error);
}
