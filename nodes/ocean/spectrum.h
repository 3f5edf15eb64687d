/* How a sea's variance is spread over frequency and direction. */
#pragma once

typedef enum brine_spectrum_model {
    BRINE_JONSWAP,
    BRINE_TMA
} brine_spectrum_model;

/* The parameters of the ocean node. */
typedef struct brine_sea {
    int spectrum;
    double wind_speed, fetch, direction;
    double depth; /* NaN for deep water */
    double chop, min_wavelength;
    int seed;
} brine_sea;

/* Infinite for deep water. */
double brine_sea_depth(const brine_sea *sea);
/* Radians per second. The wind must not be 0. */
double brine_sea_peak_frequency(const brine_sea *sea);
/* Variance of height per unit area of the plane of wavevectors, in m^4, for the waves that travel
 * along (kx, kz). */
double brine_sea_density(const brine_sea *sea, double kx, double kz);
