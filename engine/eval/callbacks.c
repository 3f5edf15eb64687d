/* Callbacks that many node types share. */
#include "engine/eval/sampler.h"

#include <string.h>

void brine_copy_input(const brine_call *call, size_t input) {
    const brine_lanes *from = call->inputs[input], *to = call->result;
    size_t bytes =
        (call->count + BRINE_MAX_LANES - 1) / BRINE_MAX_LANES * BRINE_MAX_LANES * sizeof(float);
    for (int c = 0; c < brine_components(call->node); c++) {
        memcpy(to->value[c], from->value[c], bytes);
        for (int axis = 0; axis < 3 && call->gradient; axis++)
            memcpy(to->gradient[c][axis], from->gradient[c][axis], bytes);
    }
}

void brine_evaluate_first(const brine_call *call) {
    brine_copy_input(call, 0);
}

void brine_range_first(brine_bound *bound) {
    *bound->result = *bound->inputs[0];
}

bool brine_infer_like_first(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = node->inputs[0]->traits.kind;
    traits->role = node->inputs[0]->traits.role;
    return true;
}

const brine_node *brine_channel_alike(brine_builder *builder, const brine_node *node,
                                      const char *name, const brine_node *const *inputs,
                                      bool found) {
    brine_node model = *node;
    model.inputs = inputs;
    return found ? brine_make_like(builder, &model) : NULL;
}
