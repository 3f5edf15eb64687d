/* Yu and Turk's ellipsoids, as the Pahi paper corrects them. Each particle moves to the weighted
 * mean of its neighbours, and takes axes that go as the square roots of their covariance's
 * eigenvalues. */
#pragma once

#include "nodes/points/splats.h"

#define BRINE_ELLIPSOID_BAND 1.75F /* voxels: as far as their distances are painted, in and out */

/* A splat's `shape`. The first six are the symmetric matrix of its quadratic form. */
enum {
    BRINE_XX,
    BRINE_YY,
    BRINE_ZZ,
    BRINE_XY,
    BRINE_XZ,
    BRINE_YZ,
    BRINE_THICKNESS, /* its shortest semi-axis */
    BRINE_LENGTH,    /* and its longest */
    BRINE_ELLIPSOID_ARRAYS
};

typedef struct brine_ellipsoid_rules {
    double search; /* metres */
    double scale, smoothing, thinnest, aerated_scale;
    const brine_attribute *radii, *aeration; /* the second may be NULL */
} brine_ellipsoid_rules;

/* Sets the splats' centres, reaches and shapes. */
bool BRINE_ISA(brine_fit_ellipsoids)(const brine_splats *splats, const brine_ellipsoid_rules *rules,
                                     brine_error *error);
/* The `paint` of brine_splats_build, whose user is the splats. */
void BRINE_ISA(brine_paint_ellipsoids)(const void *user, size_t leaf, int component, float *voxels);
