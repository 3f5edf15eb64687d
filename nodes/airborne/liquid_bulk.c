/* The bulk when it is the leading liquid, whose tiles lie on the same lattice as this solver's. */
#include "nodes/airborne/airborne.h"

static const brine_exchange *exchange_of(const brine_solver *solver) {
    return solver->leader->type->exchange;
}

static bool want(const airborne *self, brine_places *wanted, brine_error *error) {
    return exchange_of(&self->solver)->begin(self->solver.leader, wanted) ||
           brine_fail_memory(error);
}

/* A parcel that passes the thresholds goes at a rate, so not sooner in shorter substeps. */
static bool choose(const void *user, brine_parcels *parcels) {
    const brine_probe *probe = user;
    uint64_t seed = brine_solver_seed(probe->solver, probe->tile);
    double chance = ((const airborne *)probe->solver)->options->rate * probe->solver->step;
    for (size_t i = 0; i < parcels->samples.count; i++)
        if (brine_random_share(seed, parcels->ids[i]) >= chance)
            parcels->measures[SPRAY_AGE][i] = -INFINITY;
    return AIRBORNE(shed_parcels)(probe, parcels);
}

static bool shed(const brine_probe *probe) {
    const brine_solver *solver = probe->solver;
    brine_coordinate place = solver->state.tiles.places[probe->tile];
    brine_box box = brine_tile_box(&solver->state, probe->tile);
    brine_parcel_request request = {
        (float)(brine_solver_range(solver, AIRBORNE_SPRAY + SPRAY_SPEED, probe->worker, &box).low -
                brine_length(airborne_frame(solver))),
        (float)brine_solver_range(solver, AIRBORNE_SPRAY + SPRAY_DEPTH, probe->worker, &box).high,
        choose, probe};
    return exchange_of(solver)->offer(solver->leader, place, &request, probe->error);
}

/* About how much of the faces around each cell is water, and so takes up a kick. */
BRINE_INLINE vfloat wetness(const brine_leader_tile *water, size_t i) {
    return vclamp(0.5F - 0.5F * vknown_or(vload(water->surface + i), vsplat(-1)), 0.3F, 1);
}

/* The stress is the air's density times its squared speed, times `surface_drag`. It acts on the
 * voxel under the surface, and back on the one above. */
static bool drag_surface(const brine_probe *probe, const brine_leader_tile *water) {
    const airborne *self = (const airborne *)probe->solver;
    float scale =
        (float)(self->options->air.surface_drag * self->solver.step / self->solver.state.voxel);
    float lightness = (float)(self->options->air.density / self->options->density);
    brine_triples air;
    if (!AIRBORNE(sample_air)(probe, air))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vfloat surface = vload(water->surface + i), square = {0};
        for (int axis = 0; axis < 3; axis++) {
            vstore(air[axis] + i, vload(air[axis] + i) - vload(water->velocity[axis] + i));
            square += vload(air[axis] + i) * vload(air[axis] + i);
        }
        vfloat felt = vmin(vsqrt(square), vsplat(AIRBORNE_FASTEST_SLIP));
        vfloat grip = vwhere(vload(water->clearance + i) > 0,
                             vmin(scale * felt * felt * vinverse_sqrt(square + 1e-12F), vsplat(1)));
        for (int axis = 0; axis < 3; axis++) {
            vfloat gain = grip * vload(air[axis] + i);
            float *kick = brine_cells_of(self->kick[axis], probe->tile) + i;
            vstore(kick,
                   vload(kick) + lightness * gain * vclamp(1.0F - vabs(surface + 0.5F), 0, 1));
            float *push = airborne_moves_air(self)
                              ? brine_cells_of(self->air.push[axis], probe->tile) + i
                              : NULL;
            if (push)
                vstore(push, vload(push) - gain * vclamp(1.0F - vabs(surface - 1.0F), 0, 1));
        }
    }
    return true;
}

/* The drops take the velocity of the cell's own water, and leave the rest of their momentum in
 * `kick`, as long as that cannot make the water faster than they were. */
static bool absorb(const brine_probe *probe, float *volume, brine_triples momentum) {
    const airborne *self = (const airborne *)probe->solver;
    const brine_solver *solver = probe->solver;
    brine_coordinate place = solver->state.tiles.places[probe->tile];
    brine_leader_tile water;
    exchange_of(solver)->look(solver->leader, place, &water);
    for (int axis = 0; axis < 3; axis++)
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(
                brine_cells_of(self->kick[axis], probe->tile) + i,
                (vload(momentum[axis] + i) - vload(volume + i) * vload(water.velocity[axis] + i)) /
                    vmax(vsplat(1), vload(volume + i) / wetness(&water, i)));
    if (!water.exists)
        return true;
    exchange_of(solver)->absorb(
        solver->leader, place, volume, &water,
        brine_random_bits(brine_solver_seed(solver, probe->tile), ~UINT64_C(0)));
    return !self->options->has_air || drag_surface(probe, &water);
}

static void share_out_kick(void *user, size_t tile) {
    const airborne *self = user;
    const brine_solver *solver = &self->solver;
    brine_leader_tile water;
    exchange_of(solver)->look(solver->leader, solver->state.tiles.places[tile], &water);
    for (int axis = 0; axis < 3; axis++)
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->kick[axis] + cell, vload(self->kick[axis] + cell) / wetness(&water, i));
}

/* The kick acts once the surface has moved, so on the drops' own water too. */
static void account(airborne *self, double gained) {
    exchange_of(&self->solver)->end(self->solver.leader, gained);
    brine_each_tile(&self->solver.state.tiles, share_out_kick, self);
}

const airborne_bulk AIRBORNE(liquid_bulk) = {want, shed, absorb, account};
