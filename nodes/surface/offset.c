/* Surfaces at a fixed distance from another. */
#include "brine_kernel.h"

static const brine_input inputs[] = {
    {"surface", BRINE_FLOAT, "Any surface.", BRINE_CARRIES},
    {0},
};

typedef struct offset {
    double distance;
} offset;

static const brine_node *expand_offset(brine_builder *builder, const brine_node *node) {
    const offset *self = node->parameters;
    return BRINE_MAKE(builder, "displace", {.node = node->inputs[0]},
                      {.node = brine_make_number(builder, self->distance)});
}

static const brine_parameter offset_parameters[] = {
    {BRINE_PARAMETER(offset, distance, BRINE_NUMBER), .unit = "m", .doc = "Outward if positive.",
     .flags = BRINE_REQUIRED},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(offset) = {
    .name = "offset",
    .doc = "Grows or shrinks a surface.",
    .example = "b.box {}:offset(0.25)",
    .inputs = inputs,
    .parameters = {sizeof(offset), offset_parameters},
    .expand = expand_offset,
};

typedef struct shell {
    double thickness;
} shell;

BRINE_KERNEL(evaluate_shell) {
    float half = (float)(((const shell *)call->node->parameters)->thickness / 2);
    BRINE_EACH_VECTOR (i, call->count) {
        vdual distance = vdual_load(call->inputs[0], 0, i, gradient);
        distance =
            vdual_chain(vabs(distance.value) - half, distance, vflip(vsplat(1), distance.value));
        vdual_store(call->result, 0, i, distance, gradient);
    }
}

static void range_shell(brine_bound *bound) {
    double thickness = ((const shell *)bound->node->parameters)->thickness;
    brine_interval distance = brine_absolute(bound->inputs[0]->value[0]);
    float half = (float)(thickness / 2);
    bound->result->value[0] =
        (brine_interval){(float)(distance.low - half), (float)(distance.high - half)};
    bound->result->lipschitz = bound->inputs[0]->lipschitz;
    bound->result->feature_size = thickness / brine_clamp(bound->result->lipschitz, 1, 8);
}

static const brine_parameter shell_parameters[] = {
    {BRINE_PARAMETER(shell, thickness, BRINE_NUMBER), .unit = "m",
     .doc = "Half of it lies on each side.", .flags = BRINE_REQUIRED | BRINE_POSITIVE},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(shell) = {
    .name = "shell",
    .doc = "A thin wall along a surface.",
    .example = "b.sphere {}:shell { thickness = 0.2 }",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .needs_distance = true},
    .inputs = inputs,
    .parameters = {sizeof(shell), shell_parameters},
    .range = range_shell,
    .evaluate = evaluate_shell,
};
