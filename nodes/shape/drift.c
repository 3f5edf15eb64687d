/* The velocity of a keyed shape's middle. Its output 1 is a bound on the rest of the speed. */
#include "nodes/shape/shape.h"

#include "engine/base/affine.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/varying.h"

#define LONGEST_ARM 100 /* m: from a turning plane's centre */

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const brine_node *shape = setup->node->inputs[0];
    double *result = brine_setup_allocate(setup, 3 * sizeof *result, error), rest = 0;
    for (const brine_parameter *p = shape->type->parameters.parameters; result && p->name; p++) {
        double ends[2][3] = {{0}};
        for (int k = 0; k < 2; k++)
            brine_parameter_at(shape, p, brine_setup_tempo(setup),
                               setup->time + k * BRINE_SHAPE_INSTANT, ends[k]);
        double share = strcmp(p->name, "center") == 0                               ? 1
                       : strcmp(p->name, "from") == 0 || strcmp(p->name, "to") == 0 ? 0.5
                                                                                    : 0;
        for (int c = 0; c < 3; c++)
            result[c] += share * (ends[1][c] - ends[0][c]) / BRINE_SHAPE_INSTANT;
        rest += (strcmp(p->name, "normal") == 0 ? LONGEST_ARM : 1 - share) *
                brine_distance(ends[0], ends[1]) / BRINE_SHAPE_INSTANT;
    }
    for (int c = 0; result && setup->node->output && c < 3; c++)
        result[c] = rest;
    return result;
}

BRINE_KERNEL(evaluate_shape_drift) {
    for (int c = 0; c < brine_components(call->node); c++)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, c, i,
                        vdual_constant(vsplat((float)((const double *)call->state)[c])), gradient);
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

BRINE_ONCE brine_node_type BRINE_TYPE(shape_drift) = {
    .name = "shape_drift",
    .doc = "The velocity of a keyed shape's middle.",
    .example =
        "b.sphere { center = b.vector(b.time(), 0, 0), radius = 1 + 0.1 * b.time() }.velocity",
    .flags = BRINE_INTERNAL,
    .inputs = (const brine_input[]){{"shape", BRINE_FLOAT, "A shape.", BRINE_UNSAMPLED}, {0}},
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_shape_drift,
};
