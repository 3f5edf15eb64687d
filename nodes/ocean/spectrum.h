/* How a sea's variance is spread over frequency and direction. Frequencies are in radians per
 * second, and angles in radians from +x toward +z, pointing where the waves travel. */
#pragma once

#include "engine/base/waves.h"
#include "nodes/ocean/measurement.h"
#include "nodes/ocean/parameters.h"

typedef struct brine_spectrum {
    double scale; /* Phillips's constant; 0 if there are no waves */
    double peak, sharpness;
    double limiting_depth; /* TMA's; otherwise infinite */
    double wave_age;       /* the wind's speed over that of the peak */
    double direction, swell, spreading;
    const brine_measurement *measured; /* if so, it gives the energy, and the directions it has */
} brine_spectrum;

/* `depth` is the ocean's parameter. */
bool brine_spectrum_of_wind(brine_spectrum *spectrum, const brine_ocean *layer, double depth,
                            brine_error *error);
bool brine_spectrum_of_buoy(brine_spectrum *spectrum, const brine_ocean *layer,
                            const brine_measurement *measured, brine_error *error);

/* In m^2 per radian per second. */
double brine_spectrum_energy(const brine_spectrum *spectrum, double frequency);
double brine_spectrum_variance(const brine_spectrum *spectrum, brine_interval frequencies);
/* The frequency below which lies this share of the variance among these frequencies. */
double brine_spectrum_quantile(const brine_spectrum *spectrum, brine_interval frequencies,
                               double share);
/* Where there is any energy to speak of. */
brine_interval brine_spectrum_span(const brine_spectrum *spectrum);

/* The spreading per radian at `count` angles, which go round the circle from angle 0. */
void brine_spectrum_fan(const brine_spectrum *spectrum, double frequency, float *fan, int count);
