/* The transfer function of IEC 61966-2-1, between linear light and the values that files hold. */
#pragma once

#include <math.h>

static inline float brine_from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static inline float brine_to_srgb(float light) {
    return light <= 0.0031308F ? 12.92F * light : 1.055F * powf(light, 1 / 2.4F) - 0.055F;
}
