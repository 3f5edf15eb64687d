/* The ocean node. It first gathers all its waves as layers, each with one mask. A layer's value is
 * that mask, and its parameters are read in preparing. */
#include "nodes/ocean/column.h"

#include "engine/base/map.h"
#include "engine/graph/nodes.h"
#include "engine/graph/varying.h"

enum {
    MASK_ITERATIONS = 4
};

extern const brine_node_type BRINE_TYPE(wave_spectrum);

/* ---- Expanding ---- */

static const brine_node *masked(brine_builder *builder, brine_node layer, const brine_node *mask) {
    layer.inputs = &mask;
    return brine_make_edited(builder, &layer);
}

/* Each mask is held between 0 and 1. */
static const brine_node *joint_mask(brine_builder *builder, const brine_node *own,
                                    const brine_node *shared) {
    const brine_node *mask =
        BRINE_MAKE(builder, "multiply", {.node = BRINE_MAKE(builder, "clamp", {.node = own})},
                   {.node = BRINE_MAKE(builder, "clamp", {.node = shared})});
    return !mask || mask->uniform ? mask : BRINE_MAKE(builder, "sea_level", {.node = mask});
}

/* The ocean's own wind sea, or the node that stands in its place. */
static const brine_node *first_layer(brine_builder *builder, const brine_node *node) {
    const brine_ocean *self = node->parameters;
    const brine_node *given = node->inputs[BRINE_OCEAN_SPECTRUM];
    brine_node layer = given->uniform
                           ? (brine_node){&BRINE_TYPE(wave_spectrum), self, node->parameters_key,
                                          .input_count = 1, .written = node->written}
                           : *given;
    brine_ocean own = *(const brine_ocean *)layer.parameters;
    own.seed = given->uniform ? 0 : own.seed;
    own.direction = isnan(self->direction) ? own.direction : self->direction;
    layer.parameters = &own;
    layer.parameters_key = brine_key_add(layer.parameters_key, &own.direction, sizeof(double));
    return masked(builder, layer,
                  joint_mask(builder,
                             given->uniform ? brine_make_number(builder, 1) : given->inputs[0],
                             node->inputs[BRINE_OCEAN_MASK]));
}

static const brine_node *gather(brine_builder *builder, const brine_node *node) {
    const brine_node *inputs[BRINE_MAX_INPUTS] = {
        brine_make_number(builder, 0), brine_make_number(builder, 1), first_layer(builder, node)};
    for (size_t i = BRINE_OCEAN_LAYERS; i < node->input_count; i++)
        inputs[i + 1] =
            masked(builder, *node->inputs[i],
                   joint_mask(builder, node->inputs[i]->inputs[0], node->inputs[BRINE_OCEAN_MASK]));
    brine_ocean own = *(const brine_ocean *)node->parameters;
    own.gathered = true;
    brine_node model = *node;
    model.parameters = &own;
    model.parameters_key = brine_key_add_text(node->parameters_key, "gathered");
    model.inputs = inputs;
    model.input_count++;
    return brine_make_edited(builder, &model);
}

/* Masks are read where the water is, but a displacement is asked for where it rests. So it is found
 * again with the masks read where the last one led. */
static const brine_node *follow_masks(brine_builder *builder, const brine_node *node) {
    const brine_node *inputs[BRINE_MAX_INPUTS], *result = node;
    brine_node model = *node;
    model.inputs = inputs;
    for (int iteration = 1; iteration < MASK_ITERATIONS && result; iteration++) {
        for (size_t i = 0; i < node->input_count; i++) {
            const brine_node *mask = i < BRINE_OCEAN_LAYERS ? NULL : node->inputs[i]->inputs[0];
            inputs[i] = node->inputs[i];
            if (mask && !mask->uniform)
                inputs[i] = masked(
                    builder, *inputs[i],
                    BRINE_MAKE(builder, "sea_level", {.node = mask->inputs[0]}, {.node = result}));
        }
        result = brine_make_like(builder, &model);
    }
    return result;
}

static bool has_unfollowed_masks(const brine_node *node) {
    for (size_t i = BRINE_OCEAN_LAYERS; i < node->input_count; i++) {
        const brine_node *mask = node->inputs[i]->inputs[0];
        if (!mask->uniform && mask->inputs[1]->uniform)
            return true;
    }
    return false;
}

static const brine_node *with_output(brine_builder *builder, const brine_node *node, int output) {
    brine_node model = *node;
    model.output = output;
    return brine_make_like(builder, &model);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (!((const brine_ocean *)node->parameters)->gathered)
        return gather(builder, node);
    if (node->output == BRINE_OCEAN_SURFACE)
        return with_output(builder, node, BRINE_OCEAN_DISTANCE);
    if (node->output == BRINE_OCEAN_DISPLACEMENT && has_unfollowed_masks(node))
        return follow_masks(builder, node);
    return node;
}

/* Surfaces carry these as they do velocity. A height would be wrong under a transform. */
static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    for (int output = BRINE_OCEAN_DISPLACEMENT; output <= BRINE_OCEAN_ROUGHNESS; output++)
        if (!node->output && strcmp(name, node->type->outputs[output - 1].name) == 0)
            return with_output(builder, node, output);
    return NULL;
}

/* ---- The descriptor ---- */

static const brine_parameter wind_parameters[] = {BRINE_WIND_PARAMETERS,
                                                  BRINE_SPREADING_PARAMETERS};

static bool is_default(const brine_parameter *parameter, const void *record) {
    const void *member = (const char *)record + parameter->offset;
    if (parameter->type == BRINE_CHOICE)
        return *(const int *)member == 0;
    return isnan(*(const double *)member) || *(const double *)member == parameter->initial[0];
}

static bool check_spectrum(const brine_node *node, brine_error *error) {
    const brine_node *spectrum = node->inputs[BRINE_OCEAN_SPECTRUM];
    if (spectrum->type->traits.kind != BRINE_WAVES)
        return true;
    if (brine_kind_of_layer(spectrum) > BRINE_BUOY_LAYER)
        return brine_fail(error, "a %s is not a spectrum: put it in 'layers'",
                          spectrum->type->name);
    for (size_t i = 0; i < BRINE_COUNT_OF(wind_parameters); i++)
        if (!is_default(&wind_parameters[i], node->parameters) ||
            brine_varying_argument(node, wind_parameters[i].name))
            return brine_fail(error,
                              "'%s' does nothing when 'spectrum' is a node (to add the two seas, "
                              "put the node in 'layers')",
                              wind_parameters[i].name);
    return true;
}

static bool check(const brine_node *node, brine_error *error) {
    const brine_ocean *self = node->parameters;
    if (node->input_count >= BRINE_MAX_INPUTS)
        return brine_fail(error, "it takes at most %d layers",
                          BRINE_MAX_INPUTS - BRINE_OCEAN_LAYERS - 1);
    if (self->current[1] != 0)
        return brine_fail(error, "'current' must be level, like { 1, 0, 0 }");
    return brine_check_wavelengths(node, error) && check_spectrum(node, error);
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->numeric_gradient = node->output > BRINE_OCEAN_HEIGHT;
    bool is_flow =
        node->output >= BRINE_OCEAN_DISPLACEMENT && node->output <= BRINE_OCEAN_ACCELERATION;
    traits->columns = node->output < BRINE_OCEAN_HEIGHT ? BRINE_HEIGHT_FIELD
                      : is_flow                         ? BRINE_NO_COLUMNS
                                                        : BRINE_LEVEL;
    return true;
}

static brine_kernel *const kernels[] = {
    [BRINE_OCEAN_DISTANCE] = brine_evaluate_surface,
    [BRINE_OCEAN_HEIGHT] = brine_evaluate_surface,
    [BRINE_OCEAN_DISPLACEMENT] = brine_evaluate_flow,
    [BRINE_OCEAN_VELOCITY] = brine_evaluate_flow,
    [BRINE_OCEAN_ACCELERATION] = brine_evaluate_flow,
    [BRINE_OCEAN_JACOBIAN] = brine_evaluate_jacobian,
    [BRINE_OCEAN_WHITECAPS] = brine_evaluate_whitecaps,
    [BRINE_OCEAN_ROUGHNESS] = brine_evaluate_roughness,
};

static const brine_input inputs[] = {
    {"spectrum", BRINE_WAVES, "A buoy_spectrum or wave_spectrum, in place of the wind's waves.",
     BRINE_OPTIONAL | BRINE_UNSAMPLED},
    {"mask", BRINE_FLOAT, "Scales all the waves: 0 is a calm. It is read at y = 0.",
     BRINE_DEFAULTED | BRINE_UNSAMPLED | BRINE_ZERO_TO_ONE, 1},
    {"layers", BRINE_WAVES, "More spectra and single waves, which add to the sea.",
     BRINE_OPTIONAL | BRINE_REPEATS},
    {0},
};

static const brine_output outputs[] = {
    {"surface", BRINE_FLOAT, "The ocean itself."},
    {"height", BRINE_FLOAT, "The surface's y above or below the sample, in metres."},
    {"displacement", BRINE_VEC3,
     "How far the water that rests at the sample has moved. Above y = 0 it is the surface's."},
    {"velocity", BRINE_VEC3, "Of the water at the sample; above the surface, of the surface."},
    {"acceleration", BRINE_VEC3, "Of the same water, without gravity."},
    {"jacobian", BRINE_FLOAT, "The surface's area over its area at rest; below 1 at crests."},
    {"whitecaps", BRINE_FLOAT, "The share of the surface that foam covers."},
    {"roughness", BRINE_FLOAT, "The RMS slope of the waves that the filter width has removed."},
    {0},
};

static const brine_parameter parameters[] = {
    BRINE_WIND_PARAMETERS,
    BRINE_SPREADING_PARAMETERS,
    BRINE_SELECTION_PARAMETERS(0.1),
    {BRINE_PARAMETER(brine_ocean, depth, BRINE_NUMBER), .unit = "m",
     .doc = "Slows the long waves; deep if absent. The solid has no floor.", .flags = BRINE_OPEN,
     .minimum = 0.01, .maximum = BRINE_HUGE},
    {BRINE_PARAMETER(brine_ocean, dispersion, BRINE_CHOICE),
     .doc = "What sets the waves' speeds: gravity, depth and surface tension; the first two; or "
            "gravity alone.",
     .choices = (const char *const[]){"capillary", "finite_depth", "deep", NULL}},
    {BRINE_PARAMETER(brine_ocean, chop, BRINE_NUMBER),
     .doc = "Sideways motion, which sharpens crests; 1 is physical.", .flags = BRINE_VARIES,
     .initial = {1}, .maximum = 4},
    {BRINE_PARAMETER(brine_ocean, current, BRINE_TRIPLE), .unit = "m/s",
     .doc = "Carries the waves and the foam, and adds to the velocity.", .minimum = -1e3,
     .maximum = 1e3},
    {BRINE_PARAMETER(brine_ocean, loop, BRINE_NUMBER), .unit = "s",
     .doc = "The sea repeats exactly after this time, to which its frequencies are rounded.",
     .flags = BRINE_OPEN, .minimum = 1e-3, .maximum = 1e6},
    {BRINE_PARAMETER(brine_ocean, whitecap_threshold, BRINE_NUMBER),
     .doc = "How far a crest squeezes the water before it breaks; lower gives more foam.",
     .flags = BRINE_VARIES, .initial = {0.3}, .minimum = 0.01, .maximum = 10},
    {BRINE_PARAMETER(brine_ocean, whitecap_life, BRINE_NUMBER), .unit = "s",
     .doc = "How long foam takes to vanish.", .initial = {8}, .minimum = 0.01, .maximum = 30},
    {BRINE_PARAMETER(brine_ocean, legacy, BRINE_BOOLEAN),
     .doc = "Leave round whitecaps with no streaks, as version 0.1.0 did, for graphs of that time.",
     .flags = BRINE_REVERTS},
    {0},
};

const brine_node_type BRINE_TYPE(ocean) = {
    .name = "ocean",
    .doc = "An endless sea, solid below. Its value is the height above the surface. A wider filter "
           "fades the shorter waves out.",
    .example = "b.ocean { wind_speed = 8, fetch = 50e3, direction = 30, min_wavelength = 0.5 }",
    .flags = BRINE_NAMED,
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .animated = true, .filtered = true},
    .inputs = inputs,
    .outputs = outputs,
    .parameters = {sizeof(brine_ocean), parameters},
    .check = check,
    .infer = infer,
    .expand = expand,
    .channel = channel,
    .prepare = brine_sea_prepare,
    .range = brine_range_ocean,
    .variant = kernels,
    .evaluate = brine_evaluate_by_output,
};
