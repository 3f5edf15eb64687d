#include "brine_kernel.h"

#include "engine/geometry/geometry.h"

typedef struct hold {
    int frame;
} hold;

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->animated = false;
    traits->holds = true;
    traits->held_frame = ((const hold *)node->parameters)->frame;
    return true;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    return node->inputs[0]->traits.animated ? node : node->inputs[0];
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    brine_setup then = *setup;
    then.time = brine_setup_frame_time(setup, setup->node->traits.held_frame);
    const brine_geometry *input = brine_setup_geometry(&then, setup->node->inputs[0], error);
    if (!input)
        brine_error_append(
            error,
            " (frame %d is held; a wetness holds its 'reference', and a thin_film its 'start')",
            setup->node->traits.held_frame);
    brine_geometry *held = input ? brine_setup_allocate(setup, sizeof *held, error) : NULL;
    if (held) {
        *held = *input;
        held->ages = false;
    }
    return held;
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(hold, frame, BRINE_INTEGER),
     .doc = "The one to show. If absent, settings.first_frame.", .flags = BRINE_SHOT_FRAME,
     .initial = {1}, .minimum = -1e6, .maximum = 1e6},
    {0},
};

const brine_node_type BRINE_TYPE(hold) = {
    .name = "hold",
    .doc = "Geometry as it is on one frame, at all times. It keeps that frame's attributes.",
    .example = "b.grid { size = 50 }:deform { b.ocean {} }:hold { frame = 12 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"input", BRINE_GEOMETRY, "Points, curves or a mesh."}, {0}},
    .parameters = {sizeof(hold), parameters},
    .infer = infer,
    .expand = expand,
    .build = build,
};
