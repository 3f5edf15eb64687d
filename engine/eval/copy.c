/* The kernel of nodes that pass an input on. */
#include "brine_kernel.h"

BRINE_DISPATCHED(void, brine_copy_input, (const brine_call *call, size_t input), (call, input),
                 call->isa) {
    const brine_lanes *from = call->inputs[input], *to = call->result;
    for (int c = 0; c < brine_components(call->node); c++)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(to, c, i, vdual_load(from, c, i, call->gradient), call->gradient);
}

BRINE_PLAIN_KERNEL(brine_evaluate_first) {
    brine_copy_input(call, 0);
}
