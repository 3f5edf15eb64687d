/* Points and directions. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define RADIANS_PER_DEGREE (M_PI / 180)

typedef struct vec3 {
    double x, y, z;
} vec3;

static inline vec3 vec3_of(const double a[3]) {
    return (vec3){a[0], a[1], a[2]};
}

static inline vec3 vec3_of_floats(const float a[3]) {
    return (vec3){a[0], a[1], a[2]};
}

static inline vec3 scale(vec3 a, double b) {
    return (vec3){a.x * b, a.y * b, a.z * b};
}

/* a + b * amount */
static inline vec3 add_scaled(vec3 a, vec3 b, double amount) {
    return (vec3){a.x + b.x * amount, a.y + b.y * amount, a.z + b.z * amount};
}

static inline vec3 subtract(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline double dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length_of(vec3 a) {
    return sqrt(dot(a, a));
}

/* The result for the zero vector points up. */
static inline vec3 normalize(vec3 a) {
    double length = length_of(a);
    return length > 0 && isfinite(length) ? scale(a, 1 / length) : (vec3){0, 1, 0};
}

/* A vector's mirror image in the plane that has this unit normal. */
static inline vec3 reflect(vec3 a, vec3 normal) {
    return add_scaled(a, normal, -2 * dot(a, normal));
}

/* A unit vector at right angles to a unit vector. */
static inline vec3 any_tangent(vec3 a) {
    double sign = copysign(1, a.y), k = -1 / (sign + a.y);
    return (vec3){1 + sign * a.x * a.x * k, -sign * a.x, sign * a.x * a.z * k};
}

/* Unlike fmin and fmax, these inline. */
static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double saturate(double a) {
    return a > 0 ? (a < 1 ? a : 1) : 0;
}

static inline double smoothstep(double from, double to, double a) {
    double t = saturate((a - from) / (to - from));
    return t * t * (3 - 2 * t);
}
