#include "brine_kernel.h"

typedef struct time_shift {
    double seconds;
} time_shift;

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->time_shift = ((const time_shift *)node->parameters)->seconds;
    return brine_infer_like_first(node, traits, error);
}

static const brine_input inputs[] = {
    {"input", BRINE_FIELD, "Any field.", BRINE_CARRIES},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(time_shift, seconds, BRINE_NUMBER), .unit = "s",
     .doc = "Added to the time, so a negative shift delays the input.", .flags = BRINE_REQUIRED,
     .minimum = -1e9, .maximum = 1e9},
    {0},
};

const brine_node_type BRINE_TYPE(time_shift) = {
    .name = "time_shift",
    .doc = "A field at another time.",
    .example = "b.noise { drift = 1 }:time_shift(0.5)",
    .flags = BRINE_POINTWISE,
    .inputs = inputs,
    .parameters = {sizeof(time_shift), parameters},
    .infer = infer,
    .channel = brine_channel_alike,
    .range = brine_range_first,
    .evaluate = brine_evaluate_first,
};
