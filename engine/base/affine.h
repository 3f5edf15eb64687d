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

brine_affine brine_affine_scaling(double scale);
/* The map to world space from that of a file, which may have z up and has a unit of this many
 * metres. */
brine_affine brine_affine_from_file(bool z_is_up, double unit);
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
