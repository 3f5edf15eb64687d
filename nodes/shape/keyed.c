/* The velocity of a shape whose parameters are keyed: that of its middle, and then whatever else
 * its surface does along its normal. */
#include "nodes/shape/shape.h"

#include "engine/eval/snapshot.h"
#include "engine/graph/builder.h"
#include "engine/graph/varying.h"
#include "engine/nodekit/grid_field.h"

#define INSTANT (1.0 / 512) /* seconds: long enough for distances that are floats */
#define LONGEST_ARM 100     /* m: from a turning plane's centre */

/* ---- The node shape_drift. Its output 1 is a bound on the rest of the speed. ---- */

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const brine_node *shape = setup->node->inputs[0];
    double *result = brine_setup_allocate(setup, 3 * sizeof *result, error), rest = 0;
    for (const brine_parameter *p = shape->type->parameters.parameters; result && p->name; p++) {
        double ends[2][3] = {{0}};
        for (int k = 0; k < 2; k++)
            brine_parameter_at(shape, p, brine_setup_tempo(setup), setup->time + k * INSTANT,
                               ends[k]);
        double share = strcmp(p->name, "center") == 0                               ? 1
                       : strcmp(p->name, "from") == 0 || strcmp(p->name, "to") == 0 ? 0.5
                                                                                    : 0;
        for (int c = 0; c < 3; c++)
            result[c] += share * (ends[1][c] - ends[0][c]) / INSTANT;
        rest += (strcmp(p->name, "normal") == 0 ? LONGEST_ARM : 1 - share) *
                brine_distance(ends[0], ends[1]) / INSTANT;
    }
    for (int c = 0; result && setup->node->output && c < 3; c++)
        result[c] = rest;
    return result;
}

static void evaluate(const brine_call *call) {
    for (int c = 0; c < brine_components(call->node); c++) {
        for (size_t i = 0; i < call->count; i++) {
            call->result->value[c][i] = (float)((const double *)call->state)[c];
            for (int axis = 0; call->gradient && axis < 3; axis++)
                call->result->gradient[c][axis][i] = 0;
        }
    }
}

static void range(brine_bound *bound) {
    const double *values = bound->state;
    for (int c = 0; c < 3; c++)
        bound->result->value[c] =
            brine_round_out((brine_interval){values[c], values[c]}, fabs(values[c]));
    bound->result->lipschitz = 0;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = node->output ? BRINE_FLOAT : BRINE_VEC3;
    return true;
}

const brine_node_type BRINE_TYPE(shape_drift) = {
    .name = "shape_drift",
    .doc = "The velocity of a keyed shape's middle.",
    .example =
        "b.sphere { center = b.vector(b.time(), 0, 0), radius = 1 + 0.1 * b.time() }.velocity",
    .flags = BRINE_INTERNAL,
    .inputs = (const brine_input[]){{"shape", BRINE_FLOAT, "A shape.", BRINE_UNSAMPLED}, {0}},
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate,
};

/* ---- The shapes' callbacks ---- */

const brine_node *brine_expand_shape(brine_builder *builder, const brine_node *node) {
    return node->output || !brine_node_varies(node) ? node : brine_make_moving(builder, node);
}

const brine_node *brine_shape_channel(brine_builder *builder, const brine_node *node,
                                      const char *name, const brine_node *const *inputs,
                                      bool found) {
    const brine_node *drift = strcmp(name, "velocity") == 0 && brine_node_varies(node)
                                  ? BRINE_MAKE(builder, "shape_drift", {.node = node})
                                  : NULL;
    if (!drift)
        return NULL;
    brine_node model = *drift;
    model.output = 1;
    const brine_node *most = brine_make_like(builder, &model),
                     *now = BRINE_MAKE(builder, "as_scalar", {.node = node});
    const brine_node *soon = brine_apply(
        builder, "warp",
        BRINE_MAKE(builder, "time_shift", {.node = now}, BRINE_NAMED_NUMBER("seconds", INSTANT)),
        brine_apply_number(builder, "multiply", drift, INSTANT));
    const brine_node *growth =
        BRINE_MAKE(builder, "clamp",
                   {.node = brine_apply_number(
                        builder, "divide", brine_apply(builder, "subtract", now, soon), INSTANT)},
                   {.node = BRINE_MAKE(builder, "negate", {.node = most})}, {.node = most});
    return brine_apply(
        builder, "add", drift,
        brine_apply(builder, "multiply", growth, BRINE_MAKE(builder, "gradient", {.node = now})));
}
