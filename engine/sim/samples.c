/* Sampling a solver's inputs at any positions, such as those of a tile's particles. */
#include "engine/sim/solver.h"

enum {
    MOST_STEPS = 8
};

static brine_batch batch_of(const brine_samples *samples) {
    return (brine_batch){samples->count, samples->at[0], samples->at[1], samples->at[2],
                         samples->width};
}

bool brine_probe_floats(const brine_probe *probe, size_t input, const brine_samples *samples,
                        float *values) {
    brine_batch batch = batch_of(samples);
    return brine_solver_sample(probe->solver, input, probe->worker, &batch, &values, 1,
                               probe->error);
}

bool brine_probe_vectors(const brine_probe *probe, size_t input, const brine_samples *samples,
                         brine_triples values) {
    brine_batch batch = batch_of(samples);
    return brine_solver_sample(probe->solver, input, probe->worker, &batch,
                               (float *const[]){values[0], values[1], values[2]}, 3, probe->error);
}

brine_box brine_samples_box(const brine_samples *samples) {
    brine_box box = brine_box_empty();
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < samples->count; i++) {
            box.low[axis] = brine_min(box.low[axis], samples->at[axis][i]);
            box.high[axis] = brine_max(box.high[axis], samples->at[axis][i]);
        }
    }
    return box;
}

brine_interval brine_probe_range(const brine_probe *probe, size_t input,
                                 const brine_samples *samples) {
    brine_box box = brine_samples_box(samples);
    return brine_solver_range(probe->solver, input, probe->worker, &box);
}

void brine_samples_of_particles(const brine_probe *probe, size_t first, size_t end,
                                brine_samples *samples) {
    const brine_state *state = &probe->solver->state;
    samples->count = end - first < BRINE_CELLS ? end - first : BRINE_CELLS;
    memset(samples->width, 0, sizeof samples->width);
    for (int axis = 0; axis < 3; axis++) {
        const float *local =
            brine_column(&state->particles.buckets[probe->tile], (size_t)axis) + first;
        double corner = brine_state_coordinate(state, probe->tile, axis, 0);
        for (size_t i = 0; i < samples->count; i++)
            samples->at[axis][i] = corner + brine_probe_voxel(probe) * local[i];
    }
}

void brine_samples_to_particles(const brine_probe *probe, size_t first,
                                const brine_samples *samples, size_t marked) {
    const brine_state *state = &probe->solver->state;
    const brine_bucket *bucket = &state->particles.buckets[probe->tile];
    for (int axis = 0; axis < 3; axis++) {
        double corner = brine_state_coordinate(state, probe->tile, axis, 0);
        for (size_t i = 0; i < samples->count; i++) {
            bool is_lost = !(fabs(samples->at[axis][i]) < BRINE_VOXEL_LIMIT * state->voxel / 2);
            brine_column(bucket, (size_t)axis)[first + i] =
                is_lost ? 0 : (float)((samples->at[axis][i] - corner) / brine_probe_voxel(probe));
            if (is_lost)
                brine_column(bucket, marked)[first + i] = 0;
        }
    }
}

bool brine_probe_contact(const brine_probe *probe, size_t input, const brine_samples *samples,
                         brine_contact *contact) {
    brine_batch batch = batch_of(samples);
    float(*normal)[BRINE_CELLS] = contact->normal;
    if (!brine_solver_sample_slope(
            probe->solver, input, probe->worker, &batch,
            (float *const[]){contact->distance, normal[0], normal[1], normal[2]}, probe->error))
        return false;
    for (size_t i = 0; i < batch.count; i++) {
        float slope = sqrtf(normal[0][i] * normal[0][i] + normal[1][i] * normal[1][i] +
                            normal[2][i] * normal[2][i]);
        bool is_steep = slope > 0.05F && slope < 1e15F;
        contact->distance[i] = is_steep ? contact->distance[i] / slope : contact->distance[i];
        for (int axis = 0; axis < 3; axis++)
            normal[axis][i] = is_steep ? normal[axis][i] / slope : 0;
    }
    return true;
}

/* The samples that have not yet converged on the surface. */
typedef struct unconverged {
    brine_samples samples;
    brine_contact contact;
    uint16_t places[BRINE_CELLS];
} unconverged;

static void step_closer(unconverged *rest, brine_samples *samples, const float *tolerance,
                        brine_contact *contact, int step) {
    size_t kept = 0;
    for (size_t k = 0; k < rest->samples.count; k++) {
        size_t i = rest->places[k];
        float distance = rest->contact.distance[k], square = 0;
        for (int axis = 0; axis < 3; axis++) {
            float normal = contact->normal[axis][i] = rest->contact.normal[axis][k];
            rest->samples.at[axis][kept] = samples->at[axis][i] -= distance * normal;
            square += normal * normal;
        }
        bool goes_on = !(fabsf(distance) < tolerance[i]);
        if (step == 0)
            contact->distance[i] = distance;
        if (square == 0 || (goes_on && step == MOST_STEPS - 1))
            contact->distance[i] = NAN;
        rest->samples.width[kept] = samples->width[i];
        rest->places[kept] = (uint16_t)i;
        kept += goes_on && square > 0;
    }
    rest->samples.count = kept;
}

bool brine_probe_landing(const brine_probe *probe, size_t input, brine_samples *samples,
                         const float *tolerance, brine_contact *contact) {
    unconverged rest;
    rest.samples.count = samples->count;
    for (size_t i = 0; i < samples->count; i++)
        rest.places[i] = (uint16_t)i;
    for (int step = 0; step < MOST_STEPS && rest.samples.count; step++) {
        if (!brine_probe_contact(probe, input, step ? &rest.samples : samples, &rest.contact))
            return false;
        step_closer(&rest, samples, tolerance, contact, step);
    }
    return true;
}
