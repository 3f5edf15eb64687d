#include "nodes/math/operation.h"

const brine_input brine_one_operand[] = {
    {"input", BRINE_FIELD, "Any field.", BRINE_CARRIES},
    {0},
};

const brine_input brine_two_operands[] = {
    {"a", BRINE_FIELD, "Any field.", BRINE_CARRIES},
    {"b", BRINE_FIELD, "Any field. A float goes with each component of a vec3.", BRINE_CARRIES},
    {0},
};

int brine_operation_fold(const brine_node *node, double value[3]) {
    const brine_operation *operation = node->type->variant;
    const brine_node *a = node->inputs[0], *b = node->inputs[node->input_count - 1];
    for (int c = 0; c < 3; c++)
        value[c] = operation->exact(a->value[c], b->value[c]);
    return brine_components(a) == 3 ? 3 : brine_components(b);
}

void brine_operation_range(brine_bound *bound) {
    const brine_operation *operation = bound->node->type->variant;
    const brine_range *a = bound->inputs[0], *b = bound->inputs[bound->node->input_count - 1];
    bound->result->lipschitz = 0;
    for (int c = 0; c < brine_components(bound->node); c++) {
        brine_spread spread = operation->spread(a->value[c], b->value[c]);
        /* Rounding is monotonic, so rounding the ends is enough, and keeps 0 and 1 exact. */
        bound->result->value[c] =
            (brine_interval){(float)spread.value.low, (float)spread.value.high};
        bound->result->lipschitz =
            brine_max(bound->result->lipschitz, brine_times(spread.slope_a, a->lipschitz) +
                                                    brine_times(spread.slope_b, b->lipschitz));
    }
}
