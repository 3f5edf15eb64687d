/* Affine maps and boxes, in double precision. */
#pragma once

#include "brine_node.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Row r gives coordinate r: a linear part, then a translation. */
typedef struct brine_affine {
    double rows[3][4];
} brine_affine;

brine_affine brine_affine_scaling(double scale);
/* From the space of a file that may have z up, and whose unit is this many metres. */
brine_affine brine_affine_from_file(bool z_is_up, double unit);
/* `first`, then `second`. */
brine_affine brine_affine_then(const brine_affine *first, const brine_affine *second);
/* False if it is singular. */
bool brine_affine_invert(const brine_affine *map, brine_affine *inverse);
void brine_affine_point(const brine_affine *map, const double point[3], double result[3]);
/* Rounded outward. */
brine_box brine_affine_box(const brine_affine *map, const brine_box *box);
/* The most that it lengthens any vector. */
double brine_affine_stretch(const brine_affine *map);

/* Low exceeds high, so that including anything gives that thing's box. */
brine_box brine_box_empty(void);
brine_box brine_box_world(void);
bool brine_box_is_empty(const brine_box *box);
void brine_box_include(brine_box *box, const brine_box *other);
brine_box brine_box_intersection(const brine_box *a, const brine_box *b);
/* Returns half the length of its diagonal. */
double brine_box_center(const brine_box *box, double center[3]);

static inline double brine_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double brine_length(const double a[3]) {
    return sqrt(brine_dot(a, a));
}

static inline void brine_cross(const double a[3], const double b[3], double result[3]) {
    for (int c = 0; c < 3; c++)
        result[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

/* A vector of 0 stays so. */
static inline void brine_normalize(double a[3]) {
    double length = brine_length(a);
    for (int c = 0; c < 3 && length > 0; c++)
        a[c] /= length;
}

/* Makes it a unit vector across a unit normal. */
static inline void brine_flatten(double a[3], const double normal[3]) {
    double along = brine_dot(a, normal);
    for (int c = 0; c < 3; c++)
        a[c] -= along * normal[c];
    brine_normalize(a);
}

#ifdef __cplusplus
}
#endif
