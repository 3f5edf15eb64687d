/* Linear water waves. Wavenumbers are in radians per metre; deep water has an infinite depth. */
#pragma once

#include "brine_node.h"

#define BRINE_CAPILLARITY 7.2e-5 /* surface tension over density, m^3/s^2 */

static inline double brine_wave_frequency(double k, double depth) {
    return sqrt((BRINE_GRAVITY + BRINE_CAPILLARITY * k * k) * k * tanh(k * depth));
}

static inline double brine_group_speed(double k, double depth) {
    const double step = 1e-5;
    return (brine_wave_frequency(k * (1 + step), depth) -
            brine_wave_frequency(k * (1 - step), depth)) /
           (2 * step * k);
}
