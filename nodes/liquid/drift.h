/* The drift: the liquid's mean velocity over a tile or two, with which its eddies and ripples
 * travel. A substep's flow is frozen in the drift's frame, and not in the grid's. In the grid's, a
 * particle would be moved by the ripple that it is about to reach and not by its own; that phase
 * error feeds every ripple which runs against the drift, so that steady motion is unstable. */
#pragma once

#include "nodes/liquid/liquid.h"

/* Over a tile's liquid cells, for each component of the velocity. */
typedef struct liquid_flow_sum {
    vquad flow, weight;
} liquid_flow_sum;

/* One for each tile. The caller frees them. NULL if out of memory. */
liquid_flow_sum *LIQUID(sum_flow)(const liquid *self);

/* Within one tile it is trilinear. These are its modes, as in vmodes, at the tile's corner. */
typedef struct liquid_drift {
    vquad modes[8];
} liquid_drift;

liquid_drift LIQUID(drift_in)(const liquid *self, const liquid_flow_sum *sums, size_t tile);

/* One component and its derivatives. `at` is in voxels from the tile's corner. */
BRINE_INLINE void vdrift_modes(const liquid_drift *drift, int component, const vfloat at[3],
                               vfloat modes[8]) {
#pragma GCC unroll 8
    for (int mode = 0; mode < 8; mode++)
        modes[mode] = vsplat(drift->modes[mode][component]);
    BRINE_EACH_AXIS (axis) {
#pragma GCC unroll 8
        for (int mode = 0; mode < 8; mode++)
            if (!(mode & 4 >> axis))
                modes[mode] = vfma(modes[mode | 4 >> axis], at[axis], modes[mode]);
    }
}

BRINE_INLINE void vdrift(const liquid_drift *drift, const vfloat at[3], vfloat velocity[3]) {
    BRINE_EACH_AXIS (component) {
        vfloat modes[8];
        vdrift_modes(drift, component, at, modes);
        velocity[component] = modes[0];
    }
}

/* Where the drift varies, a move in its frame changes volumes by -dt^2/2 grad(drift) : grad(u)^T.
 * This is that double product at the cells at `i`, in (m/s)^2 for each square voxel; an outflow of
 * dt/2 times it makes the change good. The projection then turns the flow without slowing it, as
 * SHAKE does a constrained body (Ryckaert, Ciccotti and Berendsen, 1977). */
BRINE_INLINE vfloat vdrift_strain(const liquid_drift *drift, const brine_star velocity[3],
                                  size_t i) {
    vfloat at[3], sum = {0};
    vsite_position(i, BRINE_CENTRE, at);
    BRINE_EACH_AXIS (a) {
        vfloat modes[8];
        vdrift_modes(drift, a, at, modes);
        BRINE_EACH_AXIS (b) {
            vfloat ahead = vbeside(&velocity[b], i, a, 1);
            vfloat slope = a == b ? ahead - vload(velocity[b].own + i)
                                  : 0.5F * (ahead - vbeside(&velocity[b], i, a, -1));
            sum = vfma(modes[4 >> b], vknown_or(slope, vsplat(0)), sum);
        }
    }
    return sum;
}
