/* Sizes from 1 to `ratio`, whose number falls as size^-exponent. */
#pragma once

#include <math.h>

typedef struct brine_power_law {
    double exponent, ratio;
} brine_power_law;

/* The integral of size^(power - 1), over the logarithm of the ratio: so it is never 0 / 0. */
static inline double brine_power_integral(const brine_power_law *law, double power) {
    double x = power * log(law->ratio);
    return fabs(x) < 1e-12 ? 1 : expm1(x) / x;
}

/* The mean of size^power. */
static inline double brine_power_moment(const brine_power_law *law, double power) {
    return brine_power_integral(law, power + 1 - law->exponent) /
           brine_power_integral(law, 1 - law->exponent);
}

/* The quantile: this share of the sizes are below the result. */
static inline double brine_power_size(const brine_power_law *law, double share) {
    double span = log(law->ratio), x = (1 - law->exponent) * span;
    return exp(span * (fabs(x) < 1e-12 ? share : log1p(share * expm1(x)) / x));
}
