/* What a solver's absent input lowers to once its default has changed. Format 1 frames are found by
 * a key that hashes the former default, which is therefore kept as this node's input. */
#include "brine_kernel.h"

typedef struct revised {
    double value;
} revised;

static void range(brine_bound *bound) {
    float value = (float)((const revised *)bound->node->parameters)->value;
    bound->result->value[0] = (brine_interval){value, value};
    bound->result->lipschitz = 0;
}

BRINE_KERNEL(evaluate_revised_default) {
    vfloat value = vsplat((float)((const revised *)call->node->parameters)->value);
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i, vdual_constant(value), gradient);
}

BRINE_ONCE brine_node_type BRINE_TYPE(revised_default) = {
    .name = "revised_default",
    .doc = "A constant that was another in format 1.",
    .example = "b.liquid { initial = b.sphere {}, voxel = 0.3, states = { b.spray_state {} } }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_FLOAT},
    .inputs = (const brine_input[]){{"former", BRINE_FLOAT, "What it was.", BRINE_UNSAMPLED}, {0}},
    .parameters = {sizeof(revised),
                   (const brine_parameter[]){
                       {BRINE_PARAMETER(revised, value, BRINE_NUMBER), .doc = "What it is."}, {0}}},
    .range = range,
    .evaluate = evaluate_revised_default,
};
