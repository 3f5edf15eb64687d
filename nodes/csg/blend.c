/* Choosing between two fields by a third, which decides where each of them runs. */
#include "brine_kernel.h"

/* Drops all inputs but one. */
static void keep_only(brine_bound *bound, size_t input) {
    bound->live = (uint64_t)1 << input;
    *bound->result = *bound->inputs[input];
}

static bool has_one_input(uint64_t live, size_t *input) {
    *input = (size_t)__builtin_ctzll(live);
    return live == (uint64_t)1 << *input;
}

static void take_role(brine_traits *traits, const brine_node *a, const brine_node *b) {
    if (traits->kind == BRINE_FLOAT)
        traits->role = a->traits.role != BRINE_SCALAR ? a->traits.role : b->traits.role;
}

enum {
    BASE,
    LAYER,
    MASK
};

BRINE_KERNEL(evaluate_blend) {
    size_t only = 0;
    if (has_one_input(call->live, &only)) {
        brine_copy_input(call, only);
        return;
    }
    for (int c = 0; c < brine_components(call->node); c++) {
        BRINE_EACH_VECTOR (i, call->count) {
            vdual mask = vdual_load(call->inputs[MASK], 0, i, gradient);
            vdual base = vdual_load(call->inputs[BASE], c, i, gradient);
            vdual layer = vdual_load(call->inputs[LAYER], c, i, gradient);
            vdual covered = vdual_select(mask.value < 1, vdual_lerp(base, layer, mask), layer);
            vdual_store(call->result, c, i, vdual_select(mask.value > 0, covered, base), gradient);
        }
    }
}

static brine_interval mix(brine_interval base, brine_interval layer, double share) {
    brine_interval mixed = {brine_times(base.low, 1 - share) + brine_times(layer.low, share),
                            brine_times(base.high, 1 - share) + brine_times(layer.high, share)};
    return brine_round_out(mixed, brine_magnitude(base) + brine_magnitude(layer));
}

static void range_blend(brine_bound *bound) {
    const brine_range *base = bound->inputs[BASE], *layer = bound->inputs[LAYER];
    brine_interval mask = bound->inputs[MASK]->value[0];
    size_t only = 0;
    bool decided = has_one_input(bound->live, &only);
    if (decided || mask.high <= 0 || mask.low >= 1) {
        keep_only(bound, decided ? only : mask.high <= 0 ? BASE : LAYER);
        return;
    }
    double gap = 0;
    for (int c = 0; c < brine_components(bound->node); c++) {
        brine_interval a = base->value[c], b = layer->value[c];
        bound->result->value[c] =
            brine_hull(mix(a, b, brine_max(mask.low, 0)), mix(a, b, brine_min(mask.high, 1)));
        gap = brine_max(gap, brine_max(a.high - b.low, b.high - a.low));
    }
    bound->result->lipschitz = brine_max(base->lipschitz, layer->lipschitz) +
                               brine_times(gap, bound->inputs[MASK]->lipschitz);
}

static bool infer_blend(const brine_node *node, brine_traits *traits, brine_error *error) {
    take_role(traits, node->inputs[BASE], node->inputs[LAYER]);
    return node->inputs[MASK]->traits.role != BRINE_SURFACE ||
           brine_fail(error,
                      "'mask' is a surface, not a weight from 0 to 1 (b.mask makes one from it)");
}

static const brine_input blend_inputs[] = {
    {"base", BRINE_FIELD, "The field where the mask is 0.", BRINE_CARRIES, 0, BRINE_IF_BELOW_ONE,
     MASK},
    {"layer", BRINE_FIELD, "The field where the mask is 1.", BRINE_CARRIES, 0, BRINE_IF_POSITIVE,
     MASK},
    {"mask", BRINE_FLOAT, "The layer's share of the result.", BRINE_ZERO_TO_ONE},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(blend) = {
    .name = "blend",
    .doc = "Replaces the base with the layer under a mask. Unlike a union, it keeps the layer's "
           "hollows.",
    .example = "b.blend { base = b.plane {}, layer = b.sphere {}, mask = b.box { size = 3 }:mask { "
               "feather = 1 } }",
    .flags = BRINE_POINTWISE | BRINE_PRUNES,
    .traits = {.needs_distance = true},
    .inputs = blend_inputs,
    .infer = infer_blend,
    .channel = brine_channel_alike,
    .range = range_blend,
    .evaluate = evaluate_blend,
};

enum {
    CONDITION,
    IF_TRUE,
    IF_FALSE
};

BRINE_KERNEL(evaluate_select) {
    size_t only = 0;
    if (has_one_input(call->live, &only)) {
        brine_copy_input(call, only);
        return;
    }
    for (int c = 0; c < brine_components(call->node); c++)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, c, i,
                        vdual_select(vload(call->inputs[CONDITION]->value[0] + i) > 0,
                                     vdual_load(call->inputs[IF_TRUE], c, i, gradient),
                                     vdual_load(call->inputs[IF_FALSE], c, i, gradient)),
                        gradient);
}

static void range_select(brine_bound *bound) {
    brine_interval condition = bound->inputs[CONDITION]->value[0];
    size_t only = 0;
    if (has_one_input(bound->live, &only))
        keep_only(bound, only);
    else if (condition.low > 0 || condition.high <= 0)
        keep_only(bound, condition.low > 0 ? IF_TRUE : IF_FALSE);
    else
        for (int c = 0; c < brine_components(bound->node); c++)
            bound->result->value[c] =
                brine_hull(bound->inputs[IF_TRUE]->value[c], bound->inputs[IF_FALSE]->value[c]);
}

static bool infer_select(const brine_node *node, brine_traits *traits, brine_error *error) {
    take_role(traits, node->inputs[IF_TRUE], node->inputs[IF_FALSE]);
    return true;
}

static int fold_select(const brine_node *node, double value[3]) {
    const brine_node *chosen =
        node->inputs[node->inputs[CONDITION]->value[0] > 0 ? IF_TRUE : IF_FALSE];
    memcpy(value, chosen->value, sizeof chosen->value);
    if (brine_components(node->inputs[CONDITION]) == 3)
        return 0; /* compiling reports it */
    return brine_components(node->inputs[IF_TRUE]) == 3 ? 3
                                                        : brine_components(node->inputs[IF_FALSE]);
}

static const brine_input select_inputs[] = {
    {"condition", BRINE_FLOAT, "True where it is above 0."},
    {"if_true", BRINE_FIELD, "Any field.", BRINE_CARRIES, 0, BRINE_IF_POSITIVE, CONDITION},
    {"if_false", BRINE_FIELD, "Any field.", BRINE_CARRIES | BRINE_DEFAULTED, 0,
     BRINE_UNLESS_POSITIVE, CONDITION},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(select) = {
    .name = "select",
    .doc = "One of two fields, by a condition. Each runs only where it is chosen.",
    .example = "b.select(b.position().x, b.sphere {}, b.noise {})",
    .flags = BRINE_POINTWISE | BRINE_PRUNES,
    .inputs = select_inputs,
    .fold = fold_select,
    .infer = infer_select,
    .channel = brine_channel_alike,
    .range = range_select,
    .evaluate = evaluate_select,
};
