/* Nodes that leave a field's values alone, and set its role or its channels. */
#include "brine_kernel.h"

static const brine_input one_float[] = {
    {"input", BRINE_FLOAT, "A float field.", BRINE_CARRIES},
    {0},
};

#define ROLE_NODE(role)                                                                            \
    .flags = BRINE_POINTWISE, .traits = {BRINE_FLOAT, role}, .inputs = one_float,                  \
    .range = brine_range_first, .evaluate = brine_evaluate_first

const brine_node_type BRINE_TYPE(as_surface) = {
    .name = "as_surface",
    .doc = "Treats a float field as a signed distance.",
    .example = "b.as_surface(b.position().y - b.noise {})",
    ROLE_NODE(BRINE_SURFACE),
};

const brine_node_type BRINE_TYPE(as_density) = {
    .name = "as_density",
    .doc = "Treats a float field as a density.",
    .example = "b.sphere {}:mask { feather = 1 }:as_density()",
    ROLE_NODE(BRINE_DENSITY),
};

const brine_node_type BRINE_TYPE(as_scalar) = {
    .name = "as_scalar",
    .doc = "Treats a surface as plain numbers, so that minus subtracts them.",
    .example = "b.sphere {}:as_scalar() - b.box {}:as_scalar()",
    ROLE_NODE(BRINE_SCALAR),
};

typedef struct named {
    const char *name;
} named;

static const brine_parameter name_parameter[] = {
    {BRINE_PARAMETER(named, name, BRINE_TEXT), .doc = "The channel's name.",
     .flags = BRINE_REQUIRED},
    {0},
};

static const char *name_of(const brine_node *node) {
    return ((const named *)node->parameters)->name;
}

static const brine_node *expand_channel(brine_builder *builder, const brine_node *node) {
    return brine_make_channel(builder, node->inputs[0], name_of(node));
}

static int fold_component(const brine_node *node, double value[3]) {
    const char *name = name_of(node);
    if (node->inputs[0]->traits.kind != BRINE_VEC3 || strlen(name) != 1 || !strchr("xyz", *name))
        return 0;
    value[0] = node->inputs[0]->value[*name - 'x'];
    return 1;
}

static const brine_input channel_inputs[] = {
    {"input", BRINE_FIELD | BRINE_GEOMETRY,
     "The field that carries it, or a solver that has it as an output."},
    {0},
};

const brine_node_type BRINE_TYPE(channel) = {
    .name = "channel",
    .doc = "A named field that a surface carries through transforms, CSG and blends. Every surface "
           "has 'velocity', also written x.velocity. Parts that lack a channel give 0.",
    .example = "b.sphere {}:with_channel('foam', b.noise {}):channel 'foam'",
    .inputs = channel_inputs,
    .parameters = {sizeof(named), name_parameter},
    .fold = fold_component,
    .expand = expand_channel,
};

static const brine_node *attached(brine_builder *builder, const brine_node *node, const char *name,
                                  const brine_node *const *inputs, bool found) {
    if (strcmp(name, name_of(node)) == 0)
        return inputs[1];
    return found ? inputs[0] : NULL;
}

static bool infer_with_channel(const brine_node *node, brine_traits *traits, brine_error *error) {
    if (strcmp(name_of(node), "velocity") == 0 && node->inputs[1]->traits.kind != BRINE_VEC3)
        return brine_fail(error, "a velocity must be a vec3 field");
    const brine_traits *own = &node->inputs[0]->traits;
    *traits = (brine_traits){own->kind, own->role, own->animated, own->filtered, own->narrow_band};
    return true;
}

static const brine_input with_channel_inputs[] = {
    {"input", BRINE_FLOAT, "A surface, or any float field.", BRINE_CARRIES},
    {"value", BRINE_FIELD, "The channel's field.", BRINE_UNSAMPLED},
    {0},
};

const brine_node_type BRINE_TYPE(with_channel) = {
    .name = "with_channel",
    .doc = "Gives a surface a channel, written x:with_channel(name, value).",
    .example = "b.sphere {}:with_channel('velocity', { 1, 0, 0 })",
    .flags = BRINE_POINTWISE,
    .inputs = with_channel_inputs,
    .parameters = {sizeof(named), name_parameter},
    .infer = infer_with_channel,
    .channel = attached,
    .range = brine_range_first,
    .evaluate = brine_evaluate_first,
};
