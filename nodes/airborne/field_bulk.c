/* The bulk when it is any surface with a velocity. Parcels are drawn at random from just under the
 * surface, and the bulk loses nothing by them. */
#include "nodes/airborne/airborne.h"

#define LIVELY                                                                                     \
    0.6 /* of the threshold: the least speed on a coarse lattice that may hide a faster parcel */

enum {
    CORNERS = 5, /* of that lattice, along a tile */
    LATTICE = CORNERS * CORNERS * CORNERS
};

static bool want(const airborne *self, brine_places *wanted, brine_error *error) {
    return !self->options->has_spray ||
           brine_search_source(
               &(brine_source){&self->solver, AIRBORNE_REGION, AIRBORNE_WATER, true,
                               "spray could start anywhere, without end: give a 'region'"},
               wanted, error);
}

/* Lists the corners of every second cell that are near the surface. */
static bool list_corners(const brine_probe *probe, brine_sites *corners) {
    const brine_state *state = &probe->solver->state;
    float distance[BRINE_CELLS];
    brine_samples *samples = &corners->samples;
    samples->count = LATTICE;
    for (int32_t i = 0; i < LATTICE; i++) {
        samples->width[i] = (float)state->voxel;
        for (int axis = 0; axis < 3; axis++)
            samples->at[axis][i] = brine_state_coordinate(
                state, probe->tile, axis,
                2 * brine_coordinate_along(brine_coordinate_in_cube(i, CORNERS, 0), axis));
    }
    if (!brine_probe_floats(probe, AIRBORNE_WATER, samples, distance))
        return false;
    samples->count = 0;
    for (size_t i = 0; i < LATTICE; i++) {
        for (int axis = 0; axis < 3; axis++)
            samples->at[axis][samples->count] = samples->at[axis][i];
        corners->cells[samples->count] = (uint16_t)i;
        samples->count += fabsf(distance[i]) < 2 * state->voxel;
    }
    return true;
}

/* Finds the cells near the surface whose water may be fast enough to shed, and whether there are
 * any. Most is far too slow, which a few samples can tell. */
static bool find_lively(const brine_probe *probe, bool is_lively[BRINE_CELLS], bool *any) {
    brine_box box = brine_tile_box(&probe->solver->state, probe->tile);
    double slowest =
        LIVELY *
        brine_solver_range(probe->solver, AIRBORNE_SPRAY + SPRAY_SPEED, probe->worker, &box).low;
    brine_sites corners;
    brine_triples velocity;
    if (!list_corners(probe, &corners) ||
        (corners.samples.count &&
         !brine_probe_vectors(probe, AIRBORNE_VELOCITY, &corners.samples, velocity)))
        return false;
    for (size_t i = 0; i < corners.samples.count; i++) {
        if (airborne_speed(probe->solver, velocity[0][i], velocity[1][i], velocity[2][i]) < slowest)
            continue;
        brine_coordinate corner =
            brine_coordinate_scale(brine_coordinate_in_cube(corners.cells[i], CORNERS, 0), 2);
        for (int32_t k = 0; k < 64; k++) {
            brine_coordinate cell =
                brine_coordinate_add(corner, brine_coordinate_in_cube(k, 4, -2));
            is_lively[brine_nearest_cell(cell.x, cell.y, cell.z)] = *any = true;
        }
    }
    float distance[BRINE_CELLS];
    if (*any && !brine_probe_distance(probe, AIRBORNE_WATER, BRINE_CENTRE, 2, distance))
        return false;
    for (size_t cell = 0; *any && cell < BRINE_CELLS; cell++)
        is_lively[cell] &= fabsf(distance[cell]) < 2;
    return true;
}

/* Draws a parcel in each of those cells, with this chance. */
static void draw_parcels(const brine_probe *probe, const bool *is_lively, double chance,
                         uint64_t seed, brine_parcels *parcels) {
    parcels->samples.count = 0;
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        uint64_t own = brine_random_bits(seed, cell);
        if (!(is_lively[cell] && brine_random_share(3, own) < chance))
            continue;
        size_t k = parcels->samples.count++;
        parcels->ids[k] = own;
        parcels->samples.width[k] = 0;
        for (int axis = 0; axis < 3; axis++)
            parcels->samples.at[axis][k] = brine_state_coordinate(
                &probe->solver->state, probe->tile, axis,
                (double)brine_cell_place(cell, axis) + brine_random_share((uint64_t)axis, own));
    }
}

/* The pressure gradient is estimated from the water's acceleration over a frame, besides
 * gravity. */
static bool measure_motion(const brine_probe *probe, brine_parcels *parcels) {
    const airborne *self = (const airborne *)probe->solver;
    brine_samples before = parcels->samples;
    brine_triples earlier;
    if (!brine_probe_vectors(probe, AIRBORNE_VELOCITY, &parcels->samples, parcels->velocity))
        return false;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < before.count; i++)
            before.at[axis][i] -= self->lag * parcels->velocity[axis][i];
    if (!brine_probe_vectors(probe, AIRBORNE_EARLIER, &before, earlier))
        return false;
    for (size_t i = 0; i < before.count; i++) {
        double push = 0;
        for (int axis = 0; axis < 3; axis++)
            push += pow((parcels->velocity[axis][i] - earlier[axis][i]) / self->lag -
                            self->options->gravity[axis],
                        2);
        parcels->measures[SPRAY_GRADIENT][i] = (float)(self->options->density * sqrt(push));
    }
    return true;
}

/* A parcel outside the water or the region gets an age that fails every threshold. */
static bool measure_parcels(const brine_probe *probe, brine_parcels *parcels) {
    float(*measures)[BRINE_CELLS] = parcels->measures;
    if (!measure_motion(probe, parcels) ||
        !brine_probe_floats(probe, AIRBORNE_WATER, &parcels->samples, measures[SPRAY_DEPTH]) ||
        !brine_probe_floats(probe, AIRBORNE_COLLIDER, &parcels->samples,
                            measures[SPRAY_CLEARANCE]) ||
        !brine_probe_floats(probe, AIRBORNE_REGION, &parcels->samples, measures[SPRAY_AGE]))
        return false;
    for (size_t i = 0; i < parcels->samples.count; i++) {
        float depth = measures[SPRAY_DEPTH][i] *= -1;
        bool is_there =
            depth > 0 && brine_random_share(4, parcels->ids[i]) < measures[SPRAY_AGE][i];
        measures[SPRAY_AGE][i] = is_there ? INFINITY : -INFINITY;
        measures[SPRAY_FILL][i] = (float)brine_min(0.5 + depth / probe->solver->state.voxel, 1);
    }
    return true;
}

static bool shed(const brine_probe *probe) {
    const airborne *self = (const airborne *)probe->solver;
    double each = 8 * self->options->rate * self->solver.step;
    uint64_t rounds = (uint64_t)ceil(each), seed = brine_solver_seed(probe->solver, probe->tile);
    bool is_lively[BRINE_CELLS] = {false}, any = false;
    brine_parcels parcels;
    if (!find_lively(probe, is_lively, &any))
        return false;
    for (uint64_t round = 0; any && round < rounds; round++) {
        draw_parcels(probe, is_lively, each / (double)rounds, seed + round, &parcels);
        if (parcels.samples.count &&
            !(measure_parcels(probe, &parcels) && AIRBORNE(shed_parcels)(probe, &parcels)))
            return false;
    }
    return true;
}

const airborne_bulk AIRBORNE(field_bulk) = {want, shed};
