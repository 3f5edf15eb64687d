#pragma once

/* Shorter waves ride on the crests that break, and do not decide where. In metres. */
#define BRINE_SHORTEST_BREAKER 3.0

/* The size of some waves, at chop 1. For a band of random waves the squares are variances; for a
 * regular wave they are the squares of the greatest values. */
typedef struct brine_measures {
    double wavelength; /* by which they fade with the filter width */
    double shortest;   /* wavelength */
    double wavenumber; /* a typical one */
    double height_squared, slope_squared, bend_squared;
    double strain_squared; /* of the sideways motion */
    double speed_squared;
    /* Of the strain of the waves that are long enough to break, and of its rate of change. */
    double breaking_squared, breaking_rate_squared;
    double drop; /* how far the sideways motion lowers the mean level, in metres */
} brine_measures;
