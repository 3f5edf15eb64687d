/* The airborne states' budget, their accounts of volume, their first frame and their statistics. */
#include "nodes/airborne/airborne.h"

#include "engine/geometry/geometry.h"

#define HEALING 0.15 /* seconds for which the bulk stays rough where it has shed */

/* ---- Accounts ---- */

typedef struct measure {
    const airborne *self;
    int statistic;
} measure;

static double measure_tile(void *user, size_t tile) {
    const measure *job = user;
    const brine_bucket *bucket = &job->self->solver.state.particles.buckets[tile];
    int part = job->statistic % AIRBORNE_EACH_STATE;
    double sum = 0;
    BRINE_EACH_VECTOR (i, bucket->count) {
        vint is_spray = vload(brine_column(bucket, AIRBORNE_IS_SPRAY) + i) > 0;
        vfloat radius = vload(brine_column(bucket, AIRBORNE_RADIUS) + i);
        vfloat value = part == AIRBORNE_COUNT
                           ? vsplat(1)
                           : (float)airborne_volume(1) * radius * radius * radius;
        if (part >= AIRBORNE_MOMENTUM)
            value *=
                (float)job->self->options->density *
                vload(brine_column(bucket, (size_t)(BRINE_VELOCITY + part - AIRBORNE_MOMENTUM)) +
                      i);
        sum += vsum(vwhere(vwithin(i, bucket->count) &
                               (job->statistic < AIRBORNE_EACH_STATE ? is_spray : ~is_spray),
                           value));
    }
    return sum;
}

static double total(const airborne *self, int statistic) {
    return brine_reduce_tiles(&self->solver.state.tiles, BRINE_SUM, measure_tile,
                              &(measure){self, statistic});
}

static double volume_aloft(const airborne *self) {
    return total(self, AIRBORNE_VOLUME) + total(self, AIRBORNE_EACH_STATE + AIRBORNE_VOLUME);
}

/* Splits make fewer pieces from half of the budget on. */
static void keep_budget(airborne *self) {
    int budget = self->options->spray.budget;
    self->split_share =
        brine_clamp(2 - 2 * brine_solver_particle_count(&self->solver) / budget, 0, 1);
    if (self->split_share < 1)
        brine_solver_warn(
            &self->solver,
            "frame %d has over half of the 'budget' of %d drops, so they split into fewer pieces",
            self->solver.frame, budget);
}

/* ---- Phases ---- */

BRINE_PHASE(airborne_prepare) {
    airborne *self = (airborne *)solver;
    double earlier = solver->leader ? solver->time : brine_solver_earlier(solver);
    self->lag = solver->time - earlier;
    keep_budget(self);
    /* The earlier velocity comes first, to share what the present one has yet to let go of. */
    for (size_t input = AIRBORNE_INPUTS; input-- > 0;) {
        bool is_initial =
            input == AIRBORNE_SPRAY + SPRAY_INITIAL || input == AIRBORNE_MIST + MIST_INITIAL;
        if ((!is_initial || solver->substep == 0) &&
            !brine_solver_open_at(solver, input, input == AIRBORNE_EARLIER ? earlier : solver->time,
                                  error))
            return false;
    }
    return brine_solver_open_solid(solver, AIRBORNE_SOLID, true, error);
}

static bool settle(airborne *self, brine_places *wanted, brine_error *error) {
    brine_state *state = &self->solver.state;
    bool ok = airborne_bulk_of(self)->want(self, wanted, error);
    if (ok && airborne_moves_air(self))
        ok = (brine_perturbation_want(&self->air, wanted) &&
              brine_want_pushed(&state->tiles, self->air.push, wanted)) ||
             brine_fail_memory(error);
    ok = ok && brine_state_settle(state, wanted, error);
    free(wanted->items);
    return ok;
}

BRINE_PHASE(airborne_move) {
    airborne *self = (airborne *)solver;
    double before = volume_aloft(self);
    if (!AIRBORNE(fly)(solver, error))
        return false;
    solver->state.numbers[AIRBORNE_LOST] += before - volume_aloft(self);
    return settle(self, &(brine_places){0}, error);
}

static bool shed_tile(void *user, size_t tile, int worker, brine_error *error) {
    const airborne *self = user;
    brine_probe probe = {user, tile, worker, error};
    size_t first = airborne_bucket(&probe)->count;
    float *shedding = brine_cells_of(self->shedding, tile),
          kept = expf((float)(-self->solver.step / HEALING));
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(shedding + i, vwhere(vload(shedding + i) > 0.01F, kept * vload(shedding + i)));
    return !self->options->has_spray || self->split_share == 0 ||
           (airborne_bulk_of(self)->shed(&probe) && AIRBORNE(leave_colliders)(&probe, first));
}

BRINE_PHASE(airborne_exchange) {
    airborne *self = (airborne *)solver;
    double before = volume_aloft(self);
    if (!AIRBORNE(land)(solver, error) ||
        !brine_try_tiles(&solver->state.tiles, shed_tile, solver, error))
        return false;
    if (airborne_bulk_of(self)->account)
        airborne_bulk_of(self)->account(self, before - volume_aloft(self));
    return true;
}

/* ---- The first frame ---- */

/* With `wanted`, lists the tiles of the initial drops. Without, adds the drops to this rank's
 * tiles. */
static bool take_initial(brine_solver *solver, bool is_spray, brine_places *wanted,
                         brine_error *error) {
    size_t input = is_spray ? AIRBORNE_SPRAY + SPRAY_INITIAL : AIRBORNE_MIST + MIST_INITIAL;
    const brine_tiles *tiles = &solver->state.tiles;
    if (brine_solver_node(solver, input)->uniform)
        return true;
    const brine_geometry *points = brine_solver_geometry(solver, input);
    const brine_attribute *velocity = brine_geometry_find_sized(points, "velocity", 3);
    const brine_attribute *radii = brine_geometry_require(points, "radius", 1, error);
    for (size_t i = 0; radii && i < points->point_count; i++) {
        airborne_drop drop = {.radius = brine_attribute_get(radii, 0, i), .seed = 2 * i + is_spray};
        int32_t place[3];
        brine_point_position(points, i, drop.position);
        for (int axis = 0; axis < 3; axis++) {
            drop.velocity[axis] = velocity ? (float)brine_attribute_get(velocity, axis, i) : 0;
            place[axis] = (int32_t)floor(brine_clamp(drop.position[axis] / solver->state.voxel,
                                                     -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT) /
                                         8);
        }
        if (!(drop.radius > 0 && drop.radius <= solver->state.voxel))
            return brine_fail(error,
                              "a drop of 'initial' has a radius of %g m, which must be above 0 and "
                              "a voxel at most",
                              drop.radius);
        brine_coordinate at = {place[0], place[1], place[2]};
        if (wanted && !BRINE_PUSH(*wanted, at))
            return brine_fail_memory(error);
        size_t tile = wanted ? 0 : brine_tiles_find(tiles, at);
        if (tile && tile >= tiles->first && tile < tiles->end &&
            !AIRBORNE(add)(&(brine_probe){solver, tile, 0, error}, &drop, is_spray))
            return false;
    }
    return radii;
}

BRINE_PHASE(airborne_begin) {
    brine_places wanted = {0};
    if (airborne_prepare(solver, error) && take_initial(solver, true, &wanted, error) &&
        take_initial(solver, false, &wanted, error))
        return settle((airborne *)solver, &wanted, error) &&
               take_initial(solver, true, NULL, error) && take_initial(solver, false, NULL, error);
    free(wanted.items);
    return false;
}

/* ---- Results ---- */

BRINE_PHASE(airborne_finish) {
    airborne *self = (airborne *)solver;
    for (int i = 0; i < AIRBORNE_LOST_VOLUME; i++)
        solver->statistics[i] = total(self, i);
    solver->statistics[AIRBORNE_LOST_VOLUME] = solver->state.numbers[AIRBORNE_LOST];
    if (airborne_moves_air(self))
        solver->statistics[AIRBORNE_AIR_SPEED] = brine_reduce_tiles(
            &solver->state.tiles, BRINE_MOST, brine_largest_component, self->air.velocity);
    return true;
}

BRINE_DISPATCHED(bool, airborne_want_resting, (const brine_solver *solver, brine_places *wanted),
                 (solver, wanted), solver->state.tiles.isa) {
    const brine_state *state = &solver->state;
    for (size_t tile = state->tiles.first; tile < state->tiles.end; tile++) {
        const brine_bucket *bucket = &state->particles.buckets[tile];
        vint rests = {0};
        BRINE_EACH_VECTOR (i, bucket->count)
            rests |=
                vwithin(i, bucket->count) & (vload(brine_column(bucket, AIRBORNE_RESTS) + i) > 0);
        if (vany(rests) && !BRINE_PUSH(*wanted, state->tiles.places[tile]))
            return false;
    }
    return true;
}
