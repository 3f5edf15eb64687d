/* Affine maps, in double precision. */
#pragma once

#include "brine_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Row r gives coordinate r: a linear part, then a translation. */
typedef struct brine_affine {
    double rows[3][4];
} brine_affine;

static inline double brine_distance(const double a[3], const double b[3]) {
    const double step[] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return brine_length(step);
}

brine_affine brine_affine_scaling(double scale);
/* The map to world space from that of a file, which may have z up and has a unit of this many
 * metres. */
brine_affine brine_affine_from_file(bool z_is_up, double unit);
/* Right-handed turns by these degrees about x, y and z, in an order like "xyz". */
brine_affine brine_affine_turning(const double degrees[3], const char *order);
/* Scales, turns and then moves. Quaternions have w last, and may be of any length. */
brine_affine brine_affine_of_parts(const double translation[3], const double quaternion[4],
                                   const double scale[3]);
/* Twelve of a matrix's 16 numbers, of which the 13th to the 15th are its translation. */
brine_affine brine_affine_of_columns(const double numbers[16]);
/* A share of the way from one turn to another, by the shorter way and at a steady rate. */
void brine_slerp(const double from[4], const double to[4], double share, double result[4]);
/* The same between two maps: they turn so, and the rest of them changes linearly. */
brine_affine brine_affine_between(const brine_affine *from, const brine_affine *to, double share);
/* `first`, then `second`. */
brine_affine brine_affine_then(const brine_affine *first, const brine_affine *second);
/* False if the map is singular. */
bool brine_affine_invert(const brine_affine *map, brine_affine *inverse);
void brine_affine_point(const brine_affine *map, const double point[3], double result[3]);
/* The box around a transformed box, rounded outward. */
brine_box brine_affine_box(const brine_affine *map, const brine_box *box);
/* The most that the map lengthens any vector: its largest singular value. */
double brine_affine_stretch(const brine_affine *map);

#ifdef __cplusplus
}
#endif
