/* Linear red, green and blue, with the operators of a vector. The fourth lane is unused. */
#pragma once

#include <stdint.h>

typedef float rgb __attribute__((vector_size(16)));
typedef int32_t rgb_bits __attribute__((vector_size(16)));

static inline rgb grey(double value) {
    return (rgb){1, 1, 1, 1} * (float)value;
}

static inline rgb rgb_select(rgb_bits condition, rgb yes, rgb no) {
    return (rgb)(((rgb_bits)yes & condition) | ((rgb_bits)no & ~condition));
}

static inline rgb rgb_max(rgb a, rgb b) {
    return rgb_select(a > b, a, b);
}

static inline rgb rgb_min(rgb a, rgb b) {
    return rgb_select(a < b, a, b);
}

static inline rgb rgb_mix(rgb a, rgb b, double share) {
    return a + (b - a) * (float)share;
}

static inline float strongest(rgb a) {
    float most = a[0] > a[1] ? a[0] : a[1];
    return most > a[2] ? most : a[2];
}

static inline float luminance(rgb a) {
    return 0.2126F * a[0] + 0.7152F * a[1] + 0.0722F * a[2];
}

/* Beer-Lambert's law: exp(-a) for an optical depth of at least 0, to five digits. */
static inline rgb transmittance(rgb a) {
    rgb power = rgb_min(a, grey(60)) * 1.44269504F;
    rgb_bits whole = __builtin_convertvector(power + 0.5F, rgb_bits);
    rgb x = (__builtin_convertvector(whole, rgb) - power) * 0.69314718F;
    rgb series = 1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120)))));
    return series * (rgb)((127 - whole) << 23);
}

/* The mean of exp(-x) as x goes from a to b. */
static inline rgb mean_transmittance(rgb a, rgb b) {
    rgb least = rgb_min(a, b), span = rgb_max(a, b) - least;
    rgb quotient = (1 - transmittance(span)) / rgb_max(span, grey(0.01));
    return transmittance(least) * rgb_select(span > 0.01F, quotient, 1 - span * 0.5F);
}
