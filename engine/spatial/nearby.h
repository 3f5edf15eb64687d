/* Going through a run of candidates a vector at a time. */
#pragma once

#include "brine_kernel.h"
#include "engine/spatial/neighbours.h"

#define BRINE_EACH_CANDIDATE(i, run)                                                               \
    for (size_t i = (run)->first; (i) < (run)->end; (i) += BRINE_LANES)

/* From the query's centre to the candidates at `i`. Returns the squares of the distances, which are
 * huge in lanes beyond the run's end. */
BRINE_INLINE vfloat brine_away(const brine_neighbours *index, const brine_candidates *run, size_t i,
                               vvec3 *away) {
    *away = (vvec3){vload(index->local[0] + i) + run->offset[0],
                    vload(index->local[1] + i) + run->offset[1],
                    vload(index->local[2] + i) + run->offset[2]};
    return vselect(vwithin(0, run->end - i < BRINE_LANES ? run->end - i : BRINE_LANES),
                   vdot(*away, *away), vsplat(1e30F));
}

/* The weight that averages use, given the square of the distance over that of the reach. */
BRINE_INLINE vfloat brine_nearness(vfloat ratio) {
    vfloat left = vmax(1.0F - ratio, vsplat(0));
    return left * left * left;
}

/* ---- For kernels that take one sample at a time, with candidates in their lanes ---- */

BRINE_INLINE void brine_frame_position(const brine_frame *frame, size_t i, double position[3]) {
    for (int axis = 0; axis < 3; axis++)
        position[axis] = frame->position[axis][i];
}

/* To the end of the last vector. */
BRINE_INLINE void brine_clear_result(const brine_call *call) {
    for (int c = 0; c < brine_components(call->node); c++)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, c, i, vdual_constant(vsplat(0)), call->gradient);
}

BRINE_INLINE void brine_store_summed(float *const lanes[3], size_t i, vvec3 parts, float scale) {
    lanes[0][i] = vsum(parts.x) * scale;
    lanes[1][i] = vsum(parts.y) * scale;
    lanes[2][i] = vsum(parts.z) * scale;
}
