/* A shore takes any surface as its sea, so it finds the height, the frequency and the speed of that
 * sea's waves by sampling it. */
#include "nodes/shore/shore.h"

#define MEMORY 2.0 /* s, over which it follows a sea that changes */

enum {
    BATCHES = 8
};

/* Means at the surface, about the still sea and its current. All but the last are of the long
 * waves.
 */
enum {
    HEIGHT, /* squared, as are the next two velocities */
    SIDEWAYS,
    UPWARD,
    HEADING,             /* the height times the velocity, along x and z */
    SHORT = HEADING + 2, /* the other waves' height, squared */
    MOMENTS
};

/* On a spiral that goes well beyond the region, which may be smaller than a wave. */
static void scatter(const brine_box *box, int batch, double width, brine_samples *samples) {
    double middle[3], radius = brine_box_center(box, middle);
    samples->count = BRINE_CELLS;
    for (int i = 0; i < BRINE_CELLS; i++) {
        double n = i * BATCHES + batch + 0.5, angle = n * BRINE_PI * (3 - sqrt(5));
        double out = (8 * brine_min(radius, 1e4) + 300) * n / (BATCHES * BRINE_CELLS);
        samples->at[0][i] = middle[0] + out * cos(angle);
        samples->at[2][i] = middle[2] + out * sin(angle);
        samples->width[i] = (float)width;
    }
}

static bool add_batch(const shore *self, int batch, double weight, double moments[MOMENTS],
                      brine_error *error) {
    const double widths[] = {SHORE_STILL_WIDTH, shore_number(self, SHORE_WIDTH), 0};
    brine_box box = brine_solver_loose_bounds(&self->solver, SHORE_REGION, SHORE_REGION);
    brine_probe probe = {&self->solver, .error = error};
    brine_samples samples[3];
    brine_triples velocities[2];
    for (int k = 0; k < 3; k++) {
        scatter(&box, batch, widths[k], &samples[k]);
        if (!shore_probe_sea(&probe, &samples[k]) ||
            (k < 2 && !brine_probe_vectors(&probe, SHORE_SEA_VELOCITY, &samples[k], velocities[k])))
            return false;
    }
    weight /= BRINE_CELLS;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        double height = samples[1].at[1][i] - samples[0].at[1][i];
        moments[HEIGHT] += weight * height * height;
        moments[SHORT] += weight * pow(samples[2].at[1][i] - samples[1].at[1][i], 2);
        moments[UPWARD] += weight * pow(velocities[1][1][i] - velocities[0][1][i], 2);
        for (int axis = 0; axis < 3; axis += 2) {
            double velocity = velocities[1][axis][i] - velocities[0][axis][i];
            moments[SIDEWAYS] += weight * velocity * velocity;
            moments[HEADING + axis / 2] += weight * height * velocity;
        }
    }
    return true;
}

/* At any depth, a linear wave's surface goes up at its frequency times its height, and sideways at
 * g over its speed times that. */
static void set_numbers(double *numbers, const double moments[MOMENTS]) {
    double height = sqrt(moments[HEIGHT]), sideways = sqrt(moments[SIDEWAYS]);
    bool has_waves = height > 1e-7 && sideways > 0 && moments[UPWARD] > 0;
    numbers[SHORE_SHORT_WAVES] = sqrt(moments[SHORT]);
    numbers[SHORE_LONG_WAVES] = has_waves ? height : 0;
    numbers[SHORE_FREQUENCY] = has_waves ? sqrt(moments[UPWARD]) / height : 0;
    numbers[SHORE_PHASE_SPEED] = has_waves ? BRINE_GRAVITY * height / sideways : 0;
    for (int way = 0; way < 2; way++)
        numbers[SHORE_HEADING + way] = has_waves ? moments[HEADING + way] / (height * sideways) : 0;
}

bool shore_measure_sea(shore *self, brine_error *error) {
    double moments[MOMENTS] = {0};
    for (int batch = 0; batch < BATCHES; batch++)
        if (!add_batch(self, batch, 1.0 / BATCHES, moments, error))
            return false;
    set_numbers(self->solver.state.numbers, moments);
    return true;
}

bool shore_follow_sea(shore *self, brine_error *error) {
    brine_solver *solver = &self->solver;
    double *numbers = solver->state.numbers, height = numbers[SHORE_LONG_WAVES];
    double kept = exp((solver->time - solver->step - brine_solver_frame_end(solver)) / MEMORY);
    double sideways = height > 0 ? BRINE_GRAVITY * height / numbers[SHORE_PHASE_SPEED] : 0;
    double moments[] = {kept * height * height,
                        kept * sideways * sideways,
                        kept * pow(numbers[SHORE_FREQUENCY] * height, 2),
                        kept * numbers[SHORE_HEADING] * height * sideways,
                        kept * numbers[SHORE_HEADING + 1] * height * sideways,
                        kept * pow(numbers[SHORE_SHORT_WAVES], 2)};
    if (!brine_solver_open(solver, SHORE_REGION, NULL, NULL, error) ||
        !add_batch(self, solver->frame & (BATCHES - 1), 1 - kept, moments, error))
        return false;
    set_numbers(numbers, moments);
    return true;
}
