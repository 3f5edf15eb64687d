/* Linear water waves. Wavenumbers are in radians per metre, and frequencies in rad/s. */
#pragma once

#include "brine_node.h"

#define BRINE_CAPILLARITY 7.2e-5 /* surface tension over density, m^3/s^2 */

/* What waves travel in. */
typedef struct brine_water {
    double depth; /* infinite if it is deep */
    double capillarity;
    double current[2]; /* along x and z */
    double loop;       /* seconds after which all waves repeat; 0 if they never do */
} brine_water;

#define BRINE_DEEP_WATER ((brine_water){INFINITY, BRINE_CAPILLARITY})

/* The dispersion relation, as seen by one who drifts with the current. */
static inline double brine_wave_frequency(const brine_water *water, double k) {
    return sqrt((BRINE_GRAVITY + water->capillarity * k * k) * k * tanh(k * water->depth));
}

static inline double brine_group_speed(const brine_water *water, double k) {
    const double step = 1e-5;
    return (brine_wave_frequency(water, k * (1 + step)) -
            brine_wave_frequency(water, k * (1 - step))) /
           (2 * step * k);
}

static inline double brine_wavenumber(const brine_water *water, double frequency) {
    double low = 1e-12, high = 1e12;
    for (int step = 0; step < 60; step++) {
        double middle = sqrt(low * high);
        *(brine_wave_frequency(water, middle) < frequency ? &low : &high) = middle;
    }
    return high;
}

/* Turns per second at a fixed place, for a wave of this frequency and wavevector. In a loop it is
 * rounded to a whole number of turns. */
static inline double brine_wave_rate(const brine_water *water, double frequency, double kx,
                                     double kz) {
    double rate = (frequency + kx * water->current[0] + kz * water->current[1]) / (2 * BRINE_PI);
    return water->loop > 0 ? round(rate * water->loop) / water->loop : rate;
}

/* Miche's limit on the height from trough to crest. */
static inline double brine_breaking_height(const brine_water *water, double k) {
    return 0.142 * 2 * BRINE_PI / k * tanh(k * water->depth);
}
