/* Union, intersection and difference. All three are a minimum once some signs are flipped, and it
 * is folded in the order written, because a smooth minimum is not associative. */
#include "brine_kernel.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/pose.h"

/* Half the engine's limit, since a channel has two inputs for each surface. */
enum {
    MAX_SURFACES = BRINE_MAX_INPUTS / 2
};

typedef enum operation {
    UNION,
    INTERSECTION,
    DIFFERENCE
} operation;

typedef struct boolean {
    double smooth;
    int operation; /* for a channel; the others have it as their variant */
} boolean;

static operation operation_of(const brine_node *node) {
    return node->type->variant ? *(const operation *)node->type->variant
                               : (operation)((const boolean *)node->parameters)->operation;
}

static double smoothing_of(const brine_node *node) {
    return ((const boolean *)node->parameters)->smooth;
}

static float sign_of(operation operation, size_t input) {
    return operation == UNION || (operation == DIFFERENCE && input > 0) ? 1 : -1;
}

/* ---- Sampling ---- */

/* 1 where two distances are equal, falling to 0 where they differ by the smoothing. */
BRINE_INLINE vdual closeness(vdual a, vdual b, float smooth) {
    vdual gap = vdual_subtract(a, b);
    vfloat close = vfma(vabs(gap.value), vsplat(-1 / smooth), vsplat(1));
    vfloat slope =
        vselect(b.value < a.value, vsplat(-1 / smooth), vsplat(1 / smooth)); /* a wins a tie */
    return vdual_chain(vmax(close, vsplat(0)), gap, vwhere(close > 0, slope));
}

/* Where one is far from the other, this gives the nearer to the bit, as pruning needs. */
BRINE_INLINE vdual smooth_minimum(vdual a, vdual b, float smooth) {
    vdual nearer = vdual_select(b.value < a.value, b, a);
    if (smooth == 0)
        return nearer;
    vdual close = closeness(a, b, smooth);
    vdual dip =
        vdual_chain(close.value * close.value * (smooth / 4), close, close.value * (smooth / 2));
    vdual result = vdual_subtract(nearer, dip);
    result.gradient = vvec3_select(close.value > 0, result.gradient, nearer.gradient);
    return result;
}

BRINE_INLINE vdual signed_input(const brine_lanes *lanes, float sign, size_t i, bool gradient) {
    return vdual_scale(vdual_load(lanes, 0, i, gradient), vsplat(sign));
}

BRINE_INLINE void combine(const brine_call *call, operation operation, bool gradient) {
    float smooth = (float)smoothing_of(call->node), result_sign = sign_of(operation, 0);
    size_t first = (size_t)__builtin_ctzll(call->live);
    const brine_lanes *so_far = call->inputs[first];
    float so_far_sign = sign_of(operation, first);
    if (call->live == (uint64_t)1 << first)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, 0, i,
                        signed_input(so_far, so_far_sign * result_sign, i, gradient), gradient);
    BRINE_EACH_LIVE (input, call->live & (call->live - 1)) {
        const brine_lanes *next = call->inputs[input];
        float sign = sign_of(operation, input);
        BRINE_EACH_VECTOR (i, call->count) {
            vdual least = smooth_minimum(signed_input(so_far, so_far_sign, i, gradient),
                                         signed_input(next, sign, i, gradient), smooth);
            vdual_store(call->result, 0, i, vdual_scale(least, vsplat(result_sign)), gradient);
        }
        so_far = call->result;
        so_far_sign = result_sign;
    }
}

BRINE_KERNEL(evaluate_union) {
    combine(call, UNION, gradient);
}

BRINE_KERNEL(evaluate_intersection) {
    combine(call, INTERSECTION, gradient);
}

BRINE_KERNEL(evaluate_difference) {
    combine(call, DIFFERENCE, gradient);
}

/* ---- Ranges ---- */

static brine_interval signed_range(const brine_bound *bound, operation operation, size_t input) {
    brine_interval value = bound->inputs[input]->value[0];
    return sign_of(operation, input) > 0 ? value : (brine_interval){-value.high, -value.low};
}

static double smooth_minimum_exact(double a, double b, double smooth) {
    double close = smooth - fabs(a - b);
    return brine_min(a, b) - (close > 0 ? close * close / (4 * smooth) : 0);
}

static bool clears(double low, double high, double smooth) {
    return low - high > smooth * (1 + 1e-5);
}

/* Drops the surfaces that cannot matter from `live`, and returns the range of the minimum. */
static brine_interval fold_ranges(const brine_bound *bound, uint64_t *live) {
    operation operation = operation_of(bound->node);
    double smooth = smoothing_of(bound->node), ceiling = INFINITY;
    if (smooth == 0) /* then the order does not matter, and later surfaces can hide earlier ones */
        BRINE_EACH_LIVE (input, *live)
            ceiling = brine_min(ceiling, signed_range(bound, operation, input).high);
    brine_interval least = {INFINITY, INFINITY};
    uint64_t kept = 0;
    BRINE_EACH_LIVE (input, *live) {
        brine_interval next = signed_range(bound, operation, input);
        if (next.low > ceiling || clears(next.low, least.high, smooth))
            continue;
        if (!kept || clears(least.low, next.high, smooth)) {
            kept = 0;
            least = next;
        } else {
            least.low = smooth_minimum_exact(least.low, next.low, smooth);
            least.high = smooth_minimum_exact(least.high, next.high, smooth);
            least.low -= smooth > 0 ? 1e-6 * (fabs(least.low) + smooth) : 0;
            least.high += smooth > 0 ? 1e-6 * (fabs(least.high) + smooth) : 0;
        }
        kept |= (uint64_t)1 << input;
    }
    *live = kept;
    return least;
}

static double steepest(const brine_bound *bound, uint64_t inputs) {
    double lipschitz = 0;
    BRINE_EACH_LIVE (input, inputs)
        lipschitz = brine_max(lipschitz, bound->inputs[input]->lipschitz);
    return lipschitz;
}

static void range(brine_bound *bound) {
    brine_interval least = fold_ranges(bound, &bound->live);
    bool flipped = sign_of(operation_of(bound->node), 0) < 0;
    bound->result->value[0] = flipped ? (brine_interval){-least.high, -least.low} : least;
    bound->result->lipschitz = steepest(bound, bound->live);
}

/* ---- Compiling ---- */

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->needs_distance = smoothing_of(node) > 0;
    return true;
}

static bool continues(const brine_node *node, const brine_node *inner, size_t input) {
    return inner->type == node->type && smoothing_of(inner) == smoothing_of(node) &&
           !inner->origin.label &&
           (input == 0 || (smoothing_of(node) == 0 && operation_of(node) != DIFFERENCE));
}

/* Takes over the surfaces of like nodes among its inputs, while they fit. */
static const brine_node *flatten(brine_builder *builder, const brine_node *node) {
    const brine_node *inputs[MAX_SURFACES];
    brine_node model = *node;
    model.inputs = inputs;
    model.input_count = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        const brine_node *inner = node->inputs[i];
        size_t total = model.input_count + inner->input_count + node->input_count - i - 1;
        if (!continues(node, inner, i) || total > MAX_SURFACES) {
            inputs[model.input_count++] = inner;
            continue;
        }
        for (size_t j = 0; j < inner->input_count; j++)
            inputs[model.input_count++] = inner->inputs[j];
    }
    return model.input_count == node->input_count ? node : brine_make_like(builder, &model);
}

/* A mesh_solid is slow to sample, so its box stands for it wherever even that is further than the
 * other surfaces. */
static const brine_node *spare_meshes(brine_builder *builder, const brine_node *node) {
    const brine_node *boxes[MAX_SURFACES], *inputs[MAX_SURFACES];
    brine_node model = *node;
    model.inputs = inputs;
    model.input_count = 0;
    for (size_t i = 0; i < node->input_count; i++)
        if (!(boxes[i] = brine_make_solid_box(builder, node->inputs[i])))
            inputs[model.input_count++] = node->inputs[i];
    if (!model.input_count || model.input_count == node->input_count)
        return node;
    const brine_node *reach = brine_apply_number(builder, "add", brine_make_like(builder, &model),
                                                 (double)node->input_count * smoothing_of(node));
    for (size_t i = 0; i < node->input_count; i++)
        inputs[i] =
            !boxes[i]
                ? node->inputs[i]
                : BRINE_MAKE(builder, "select",
                             {.node = brine_apply(builder, "less", boxes[i],
                                                  brine_apply_number(builder, "max", reach, 0))},
                             {.node = node->inputs[i]}, {.node = boxes[i]});
    model.input_count = node->input_count;
    return brine_make_like(builder, &model);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->input_count <= MAX_SURFACES) {
        const brine_node *flat = flatten(builder, node);
        return flat == node && operation_of(node) == UNION ? spare_meshes(builder, node) : flat;
    }
    const brine_node *inputs[MAX_SURFACES] = {node->inputs[0]};
    brine_node part = *node;
    part.inputs = inputs;
    for (size_t next = 1; next < node->input_count && inputs[0];) {
        for (part.input_count = 1; part.input_count < MAX_SURFACES && next < node->input_count;)
            inputs[part.input_count++] = node->inputs[next++];
        inputs[0] = brine_make_like(builder, &part);
    }
    return inputs[0];
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    brine_value arguments[BRINE_MAX_INPUTS + 2];
    size_t count = node->input_count;
    for (size_t i = 0; i < count; i++) {
        arguments[i] = (brine_value){.node = node->inputs[i]};
        arguments[count + i] = (brine_value){.node = inputs[i]};
    }
    arguments[2 * count] =
        (brine_value){"smooth", BRINE_VALUE_NUMBER, .number = smoothing_of(node)};
    arguments[2 * count + 1] =
        (brine_value){"operation", BRINE_VALUE_NUMBER, .number = operation_of(node)};
    return found ? brine_make(builder, "boolean_channel", arguments, 2 * count + 2) : NULL;
}

static const brine_input inputs[] = {
    {"surfaces", BRINE_FLOAT, "One or more surfaces.", BRINE_REPEATS | BRINE_CARRIES},
    {0},
};

#define SMOOTH_PARAMETER                                                                           \
    {                                                                                              \
        BRINE_PARAMETER(boolean, smooth, BRINE_NUMBER),                                            \
            .unit = "m", .doc = "Rounds the seams where two distances differ by less than this.",  \
            .maximum = BRINE_HUGE                                                                  \
    }

static const brine_parameter parameters[] = {SMOOTH_PARAMETER, {0}};

#define BOOLEAN_NODE(kind, kernel)                                                                 \
    .flags = BRINE_POINTWISE | BRINE_PRUNES, .traits = {BRINE_FLOAT, BRINE_SURFACE},               \
    .inputs = inputs, .parameters = {sizeof(boolean), parameters},                                 \
    .variant = &(const operation){kind}, .infer = infer, .expand = expand, .channel = channel,     \
    .range = range, .evaluate = kernel

BRINE_ONCE brine_node_type BRINE_TYPE(union) = {
    .name = "union",
    .doc = "Whatever is inside any of the surfaces, also written a | b.",
    .example =
        "b.union { b.sphere {}, b.box { center = { 1.2, 0, 0 } }, b.torus {}, smooth = 0.3 }",
    BOOLEAN_NODE(UNION, evaluate_union),
};

BRINE_ONCE brine_node_type BRINE_TYPE(intersection) = {
    .name = "intersection",
    .doc = "Whatever is inside all of the surfaces, also written a & b.",
    .example = "b.sphere {} & b.box { size = 1.5 }",
    BOOLEAN_NODE(INTERSECTION, evaluate_intersection),
};

BRINE_ONCE brine_node_type BRINE_TYPE(difference) = {
    .name = "difference",
    .doc = "The first surface with the others cut away, also written a - b.",
    .example =
        "b.difference { b.box { size = 2 }, b.sphere { center = { 0, 1, 0 } }, smooth = 0.2 }",
    BOOLEAN_NODE(DIFFERENCE, evaluate_difference),
};

/* ---- A channel: that of the nearest surface, mixed across smooth seams ---- */

static uint64_t surfaces_among(const brine_node *node, uint64_t live) {
    return live & (((uint64_t)1 << node->input_count / 2) - 1);
}

BRINE_INLINE vdual channel_at(const brine_call *call, int c, size_t i, bool gradient) {
    operation operation = ((const boolean *)call->node->parameters)->operation;
    float smooth = (float)smoothing_of(call->node);
    const brine_lanes *const *channels = call->inputs + call->node->input_count / 2;
    uint64_t live = surfaces_among(call->node, call->live);
    size_t first = (size_t)__builtin_ctzll(live);
    vdual least = signed_input(call->inputs[first], sign_of(operation, first), i, gradient);
    vdual result = vdual_load(channels[first], c, i, gradient);
    BRINE_EACH_LIVE (input, live & (live - 1)) {
        vdual next = signed_input(call->inputs[input], sign_of(operation, input), i, gradient);
        vdual carried = vdual_load(channels[input], c, i, gradient);
        vint nearer = next.value < least.value;
        vdual minor = vdual_select(nearer, result, carried);
        result = vdual_select(nearer, carried, result);
        if (smooth > 0) {
            vdual share = vdual_scale(closeness(least, next, smooth), vsplat(0.5F));
            result = vdual_select(share.value > 0, vdual_lerp(result, minor, share), result);
        }
        least = smooth_minimum(least, next, smooth);
    }
    return result;
}

BRINE_KERNEL(evaluate_channel) {
    for (int c = 0; c < brine_components(call->node); c++)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, c, i, channel_at(call, c, i, gradient), gradient);
}

static void range_channel(brine_bound *bound) {
    uint64_t surfaces = surfaces_among(bound->node, bound->live);
    fold_ranges(bound, &surfaces);
    uint64_t channels = surfaces << bound->node->input_count / 2;
    bound->live = surfaces | channels;
    double spread = 0;
    for (int c = 0; c < brine_components(bound->node); c++) {
        brine_interval value = {INFINITY, -INFINITY};
        BRINE_EACH_LIVE (input, channels)
            value = brine_hull(value, bound->inputs[input]->value[c]);
        spread = brine_max(spread, value.high - value.low);
        bound->result->value[c] = brine_round_out(value, brine_magnitude(value));
    }
    double seams = brine_times(spread, __builtin_popcountll(surfaces) - 1);
    bound->result->lipschitz =
        steepest(bound, channels) +
        brine_times(seams, steepest(bound, surfaces) / smoothing_of(bound->node));
}

static const brine_input channel_inputs[] = {
    {"fields", BRINE_FIELD, "The surfaces, then their channels.", BRINE_REPEATS},
    {0},
};

static const brine_parameter channel_parameters[] = {
    SMOOTH_PARAMETER,
    {BRINE_PARAMETER(boolean, operation, BRINE_INTEGER), .doc = "Which of the three."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(boolean_channel) = {
    .name = "boolean_channel",
    .doc = "A channel of a union, an intersection or a difference.",
    .example = "b.union { b.sphere {}:with_channel('velocity', b.position()), b.box { center = 1 "
               "}, smooth = 1 }.velocity",
    .flags = BRINE_INTERNAL | BRINE_POINTWISE | BRINE_PRUNES,
    .inputs = channel_inputs,
    .parameters = {sizeof(boolean), channel_parameters},
    .infer = infer,
    .range = range_channel,
    .evaluate = evaluate_channel,
};
