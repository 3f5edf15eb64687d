/* Nodes that apply a function of one or two numbers to each component of their inputs. */
#pragma once

#include "brine_kernel.h"

/* What an operation does over intervals: its values, and bounds on its two partial derivatives. */
typedef struct brine_spread {
    brine_interval value;
    double slope_a, slope_b;
} brine_spread;

/* A type's `variant`. An operation of one input receives it as both `a` and `b`. */
typedef struct brine_operation {
    double (*exact)(double a, double b);
    /* Need not allow for the rounding of the result, only for any error before that. */
    brine_spread (*spread)(brine_interval a, brine_interval b);
} brine_operation;

int brine_operation_fold(const brine_node *node, double value[3]);
void brine_operation_range(brine_bound *bound);

extern const brine_input brine_one_operand[], brine_two_operands[];

/* Defines `name_evaluate` and `name_operation` from `name_vector`, `_exact` and `_spread`. */
#define BRINE_OPERATION(name)                                                                      \
    BRINE_KERNEL(name##_evaluate) {                                                                \
        const brine_lanes *a = call->inputs[0], *b = call->inputs[call->node->input_count - 1];    \
        for (int c = 0; c < brine_components(call->node); c++)                                     \
            BRINE_EACH_VECTOR (i, call->count)                                                     \
                vdual_store(                                                                       \
                    call->result, c, i,                                                            \
                    name##_vector(vdual_load(a, c, i, gradient), vdual_load(b, c, i, gradient)),   \
                    gradient);                                                                     \
    }                                                                                              \
    static const brine_operation name##_operation = {name##_exact, name##_spread}

/* The part of a descriptor that they all share. */
#define BRINE_OPERATION_CALLBACKS(name)                                                            \
    .flags = BRINE_POINTWISE, .variant = &name##_operation, .fold = brine_operation_fold,          \
    .range = brine_operation_range, .evaluate = name##_evaluate
