/* A spectrum that was measured, in the units and angles of spectrum.h. */
#pragma once

#include "nodes/ocean/parameters.h"

/* What was not measured is NaN. */
typedef struct brine_bin {
    double frequency, energy;
    double alpha1, r1; /* the direction and length of the fan's first Fourier moment */
    double alpha2, r2; /* half the direction of its second, and that one's length */
} brine_bin;

typedef struct brine_measurement {
    brine_key key;
    brine_interval span; /* to the outer edges of the first and last bins */
    double peak;
    double direction; /* the mean over all bins; 0 if none has one */
    size_t count;
    brine_bin bins[]; /* by rising frequency */
} brine_measurement;

/* The record that a buoy_spectrum names. It lasts as long as the snapshot. */
const brine_measurement *brine_measurement_prepare(const brine_setup *setup,
                                                   const brine_ocean *layer, brine_error *error);

/* Linear between the bins' centres. */
double brine_measured_energy(const brine_measurement *measured, double frequency);
const brine_bin *brine_nearest_bin(const brine_measurement *measured, double frequency);
