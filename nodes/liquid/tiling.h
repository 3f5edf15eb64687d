/* What the files that choose the liquid's tiles share. */
#pragma once

#include "nodes/liquid/liquid.h"

#define LIQUID_MARGIN 3.0F /* cells that stencils read beyond the liquid */

/* The tiles that hold some points, each grown by a margin. */
typedef struct liquid_extent {
    vint low[3], high[3], any;
} liquid_extent;

BRINE_INLINE void liquid_include(liquid_extent *extent, vint mask, const vfloat at[3],
                                 const float reach[3], float margin) {
    extent->any |= mask;
    BRINE_EACH_AXIS (axis) {
        extent->low[axis] |= mask & (at[axis] < reach[axis] + margin);
        extent->high[axis] |= mask & (at[axis] > 8 - reach[axis] - margin);
    }
}

/* A bit for each of the 3^3 tiles around the one that the points are in. */
BRINE_INLINE uint32_t liquid_tiles_of(const liquid_extent *extent) {
    brine_span span = {{-vany(extent->low[0]), -vany(extent->low[1]), -vany(extent->low[2])},
                       {vany(extent->high[0]), vany(extent->high[1]), vany(extent->high[2])}};
    uint32_t bits = 0;
    for (int32_t i = 0; vany(extent->any) && i < 27; i++)
        bits |= (uint32_t)brine_span_holds(&span, brine_coordinate_in_cube(i, 3, -1)) << i;
    return bits;
}

/* Adds what the surface and the solids need to `grading`, changes to those tiles, and fills the new
 * ones from their parents. */
bool LIQUID(grade)(liquid *self, const liquid_motion *motions, brine_grading *grading,
                   brine_error *error);
