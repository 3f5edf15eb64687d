/* The drift: the liquid's mean velocity over a tile or two, with which its eddies and ripples
 * travel. A substep's flow is frozen in the drift's frame, and not in the grid's. In the grid's, a
 * particle would be moved by the ripple that it is about to reach and not by its own; that phase
 * error feeds every ripple which runs against the drift, so that steady motion is unstable. */
#pragma once

#include "nodes/liquid/liquid.h"

#define GENTLE_STRAIN 0.06F /* in half a step, at which a path is half straightened */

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

/* A path through a frozen flow bends, although only forces should turn a particle, and each bend
 * costs energy. So where the flow is gentle, paths are straight instead. This is the share of the
 * bend that is taken out, given the square of the strain over half a step. */
BRINE_INLINE vfloat vstraightness(vfloat strain_squared) {
    vfloat excess = strain_squared * (1 / (GENTLE_STRAIN * GENTLE_STRAIN));
    return 1.0F / (1.0F + excess * excess * excess);
}

/* Blends the velocity at the middle of a path toward that at its start. */
BRINE_INLINE void vstraighten(vfloat middle[3], const vfloat start[3], const vfloat drift[3]) {
    vfloat bend = {0}, slip = vsplat(1e-12F);
    BRINE_EACH_AXIS (axis) {
        bend = vfma(start[axis] - middle[axis], start[axis] - middle[axis], bend);
        slip = vfma(start[axis] - drift[axis], start[axis] - drift[axis], slip);
    }
    vfloat share = vstraightness(bend / slip);
    BRINE_EACH_AXIS (axis)
        middle[axis] = vknown_or(vlerp(middle[axis], start[axis], share), middle[axis]);
}

/* A move in the frame of a velocity w changes volumes by dt^2/2 (div w div u - grad w : grad u^T),
 * where w is the drift, or on a straight path the flow itself. This is the outflow, in m/s, that
 * makes the change good at the cells at `i`. The projection then turns the flow without slowing it,
 * as SHAKE does a constrained body (Ryckaert, Ciccotti and Berendsen, 1977). In half a step, 1 m/s
 * moves `half` voxels. `slopes` has those of each component. */
BRINE_INLINE vfloat vmaking_good(const liquid_drift *drift, vfloat slopes[3][3], size_t i,
                                 float half) {
    vfloat at[3], drifted = {0}, straight = {0}, strain = {0};
    vsite_position(i, BRINE_CENTRE, at);
    BRINE_EACH_AXIS (a) {
        vfloat modes[8];
        vdrift_modes(drift, a, at, modes);
        BRINE_EACH_AXIS (b) {
            drifted += modes[4 >> b] * slopes[b][a] - modes[4 >> a] * slopes[b][b];
            straight += slopes[a][b] * slopes[b][a] - slopes[a][a] * slopes[b][b];
            strain = vfma(slopes[a][b], slopes[a][b], strain);
        }
    }
    return half * vlerp(drifted, straight, vstraightness(0.5F * half * half * strain));
}
