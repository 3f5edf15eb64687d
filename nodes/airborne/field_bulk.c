/* The bulk when it is any surface with a velocity. Parcels are drawn at random from just under the
 * surface, and the bulk loses nothing by them. */
#include "nodes/airborne/airborne.h"

static bool want(const airborne *self, brine_places *wanted, brine_error *error) {
    return !self->options->has_spray ||
           brine_search_source(
               &(brine_source){&self->solver, AIRBORNE_REGION, AIRBORNE_WATER, true,
                               "spray could start anywhere, without end: give a 'region'"},
               wanted, error);
}

/* Draws a parcel in each cell near the surface, with this chance. */
static void draw_parcels(const brine_probe *probe, const float *distance, double chance,
                         uint64_t seed, brine_parcels *parcels) {
    parcels->samples.count = 0;
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        uint64_t own = brine_random_bits(seed, cell);
        if (!(fabsf(distance[cell]) < 2 && brine_random_share(3, own) < chance))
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
    float distance[BRINE_CELLS];
    brine_parcels parcels;
    if (!brine_probe_distance(probe, AIRBORNE_WATER, BRINE_CENTRE, 2, distance))
        return false;
    for (uint64_t round = 0; round < rounds; round++) {
        draw_parcels(probe, distance, each / (double)rounds, seed + round, &parcels);
        if (parcels.samples.count &&
            !(measure_parcels(probe, &parcels) && AIRBORNE(shed_parcels)(probe, &parcels)))
            return false;
    }
    return true;
}

const airborne_bulk AIRBORNE(field_bulk) = {want, shed};
