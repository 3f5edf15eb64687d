/* Numbers as nodes. These always fold, so they need no kernels. */
#include "brine_kernel.h"

typedef struct constant {
    double value;
} constant;

static int fold_constant(const brine_node *node, double value[3]) {
    value[0] = ((const constant *)node->parameters)->value;
    return 1;
}

static const brine_parameter constant_parameters[] = {
    {BRINE_PARAMETER(constant, value, BRINE_NUMBER), .doc = "The number.", .flags = BRINE_REQUIRED},
    {0},
};

const brine_node_type BRINE_TYPE(constant) = {
    .name = "constant",
    .doc = "A number as a field. A plain number does the same wherever a field is expected.",
    .example = "b.constant(2)",
    .parameters = {sizeof(constant), constant_parameters},
    .fold = fold_constant,
};

typedef struct param {
    const char *name;
} param;

static bool check_param(const brine_node *node, brine_error *error) {
    return node->inputs[0]->uniform || brine_fail(error, "the value must be a number or a triple");
}

static int fold_param(const brine_node *node, double value[3]) {
    memcpy(value, node->inputs[0]->value, 3 * sizeof *value);
    return brine_components(node->inputs[0]);
}

static const brine_input param_inputs[] = {
    {"value", BRINE_FIELD, "A number or a triple, used unless --set gives another."},
    {0},
};

static const brine_parameter param_parameters[] = {
    {BRINE_PARAMETER(param, name, BRINE_TEXT), .doc = "Its name for --set.",
     .flags = BRINE_REQUIRED},
    {0},
};

const brine_node_type BRINE_TYPE(param) = {
    .name = "param",
    .doc = "A named value, written b.param(name, value). It works in arithmetic, and wherever a "
           "number or a triple does.",
    .example = "b.sphere { radius = b.param('size', 2) / 2 }",
    .inputs = param_inputs,
    .parameters = {sizeof(param), param_parameters},
    .check = check_param,
    .fold = fold_param,
};
