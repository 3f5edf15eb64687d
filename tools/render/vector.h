/* Points, directions and colours. */
#pragma once

#include <math.h>

#define RADIANS_PER_DEGREE (M_PI / 180)

typedef struct vec3 {
    double x, y, z;
} vec3;

static inline vec3 vec3_of(const double a[3]) {
    return (vec3){a[0], a[1], a[2]};
}

static inline vec3 scale(vec3 a, double b) {
    return (vec3){a.x * b, a.y * b, a.z * b};
}

/* a + b * amount */
static inline vec3 add_scaled(vec3 a, vec3 b, double amount) {
    return (vec3){a.x + b.x * amount, a.y + b.y * amount, a.z + b.z * amount};
}

static inline vec3 multiply(vec3 a, vec3 b) {
    return (vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline vec3 mix(vec3 a, vec3 b, double share) {
    return add_scaled(scale(a, 1 - share), b, share);
}

static inline double dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Up, if it has no length. */
static inline vec3 normalize(vec3 a) {
    double length = sqrt(dot(a, a));
    return length > 0 && isfinite(length) ? scale(a, 1 / length) : (vec3){0, 1, 0};
}

static inline double saturate(double a) {
    return a > 0 ? (a < 1 ? a : 1) : 0;
}

static inline double smoothstep(double from, double to, double a) {
    double t = saturate((a - from) / (to - from));
    return t * t * (3 - 2 * t);
}
