/* Callbacks that many node types share. */
#include "brine_node.h"

void brine_evaluate_by_output(const brine_call *call) {
    ((brine_kernel *const *)call->node->type->variant)[call->node->output](call);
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
