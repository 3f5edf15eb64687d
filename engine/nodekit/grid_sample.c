#include "engine/nodekit/grid_field.h"

#include "engine/grid/sample.h"

BRINE_PLAIN_KERNEL(brine_evaluate_grid) {
    const brine_grid_state *state = call->state;
    for (int c = 0; c < brine_components(call->node); c++)
        BRINE_ISA(brine_pyramid_sample)(&state->queries[c], call, c);
}
