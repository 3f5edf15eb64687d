#include "nodes/ocean/spectrum.h"

#include "engine/base/waves.h"

/* Beyond this the sea is fully developed: JONSWAP's peak has reached Pierson and Moskowitz's. */
#define LONGEST_SCALED_FETCH 17400.0

double brine_sea_depth(const brine_sea *sea) {
    return isnan(sea->depth) ? INFINITY : sea->depth;
}

static double scaled_fetch(const brine_sea *sea) {
    return brine_min(BRINE_GRAVITY * sea->fetch / (sea->wind_speed * sea->wind_speed),
                     LONGEST_SCALED_FETCH);
}

double brine_sea_peak_frequency(const brine_sea *sea) {
    return 7 * BRINE_PI * BRINE_GRAVITY / sea->wind_speed * pow(scaled_fetch(sea), -0.33);
}

static double jonswap(const brine_sea *sea, double frequency, double peak) {
    double ratio = frequency / peak, offset = (ratio - 1) / (ratio <= 1 ? 0.07 : 0.09);
    return 0.076 * pow(scaled_fetch(sea), -0.22) * BRINE_GRAVITY * BRINE_GRAVITY *
           pow(frequency, -5) * exp(-1.25 * pow(ratio, -4)) * pow(3.3, exp(-offset * offset / 2));
}

/* Kitaigorodskii's limit on the energy of long waves in shallow water. */
static double depth_limit(double frequency, double depth) {
    double x = brine_min(frequency * sqrt(depth / BRINE_GRAVITY), 2);
    return x <= 1 ? x * x / 2 : 1 - (2 - x) * (2 - x) / 2;
}

/* Hasselmann's spreading, per radian. Its exponent is held below 100, where tgamma is safe. */
static double spreading(const brine_sea *sea, double frequency, double peak, double angle) {
    double ratio = frequency / peak, wave_age = sea->wind_speed * peak / BRINE_GRAVITY;
    double s =
        ratio <= 1 ? 6.97 * pow(ratio, 4.06) : 9.77 * pow(ratio, -2.33 - 1.45 * (wave_age - 1.17));
    s = brine_min(s, 100);
    return tgamma(s + 1) / (2 * sqrt(BRINE_PI) * tgamma(s + 0.5)) *
           pow(fabs(cos(angle / 2)), 2 * s);
}

double brine_sea_density(const brine_sea *sea, double kx, double kz) {
    double k = hypot(kx, kz), depth = brine_sea_depth(sea);
    double frequency = brine_wave_frequency(k, depth), peak = brine_sea_peak_frequency(sea);
    double energy = jonswap(sea, frequency, peak);
    if (sea->spectrum == BRINE_TMA)
        energy *= depth_limit(frequency, depth);
    double angle = atan2(kz, kx) - sea->direction * BRINE_PI / 180;
    return energy * spreading(sea, frequency, peak, angle) * brine_group_speed(k, depth) / k;
}
