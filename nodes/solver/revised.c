/* What a field that solvers read lowers to once its lowering has changed. Format 1 frames are found
 * by a key that hashes the former field, which is therefore kept as an input. */
#include "brine_kernel.h"

enum {
    FORMER,
    PRESENT
};

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = node->inputs[PRESENT]->traits.kind;
    return true;
}

static void range(brine_bound *bound) {
    *bound->result = *bound->inputs[PRESENT];
}

BRINE_PLAIN_KERNEL(evaluate_revised) {
    brine_copy_input(call, PRESENT);
}

BRINE_ONCE brine_node_type BRINE_TYPE(revised) = {
    .name = "revised",
    .doc = "A field that was another in format 1.",
    .example = "b.liquid { initial = b.sphere {}, voxel = 0.3, states = { b.spray_state {} } }",
    .flags = BRINE_INTERNAL,
    .inputs = (const brine_input[]){{"former", BRINE_FIELD, "What it was.", BRINE_UNSAMPLED},
                                    {"present", BRINE_FIELD, "What it is."},
                                    {0}},
    .infer = infer,
    .range = range,
    .evaluate = evaluate_revised,
};
