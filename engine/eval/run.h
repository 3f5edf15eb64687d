/* Shared by the files that are compiled for each instruction set. */
#pragma once

#include "brine_kernel.h"
#include "engine/eval/sampler.h"

/* Takes the first `count` samples of step 0's frame through the tape. */
void BRINE_ISA(brine_run_tape)(brine_sampler *sampler, const brine_tape *tape, size_t count);

/* Repeats the last sample to fill its vector, so that kernels never stray after junk positions. */
BRINE_INLINE void brine_pad_frame(const brine_frame *frame, size_t count) {
    if (count % BRINE_LANES == 0)
        return;
    for (int axis = 0; axis < 3; axis++)
        vstore_double(frame->position[axis] + count,
                      vdouble_splat(frame->position[axis][count - 1]));
    vstore(frame->width + count, vsplat(frame->width[count - 1]));
    if (frame->time_offset)
        vstore(frame->time_offset + count, vsplat(frame->time_offset[count - 1]));
}
