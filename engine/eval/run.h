/* Shared by the files that are compiled for each instruction set. */
#pragma once

#include "brine_kernel.h"
#include "engine/eval/sampler.h"

/* Takes the first `count` samples of step 0's frame through the tape. */
void BRINE_ISA(brine_run_tape)(brine_sampler *sampler, const brine_tape *tape, size_t count);

/* Operations on points have no shutter, so one lane serves for either. NULL if there is neither. */
BRINE_INLINE float *brine_extra_lane(const brine_frame *frame) {
    return frame->time_offset ? frame->time_offset : frame->point;
}

/* Repeats the last sample to fill its vector, so that kernels never stray after junk positions. */
BRINE_INLINE void brine_pad_frame(const brine_frame *frame, size_t count) {
    if (count % BRINE_LANES == 0)
        return;
    for (int axis = 0; axis < 3; axis++)
        vstore_double(frame->position[axis] + count,
                      vdouble_splat(frame->position[axis][count - 1]));
    vstore(frame->width + count, vsplat(frame->width[count - 1]));
    float *extra = brine_extra_lane(frame);
    if (extra)
        vstore(extra + count, vsplat(extra[count - 1]));
}
