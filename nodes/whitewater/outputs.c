/* What whitewater offers, whether it runs alone or as a state of a liquid. */
#include "nodes/whitewater/whitewater.h"

#include "engine/graph/builder.h"

#define ROUND 4      /* the largest radius of a round bubble, over the smallest */
#define FLATNESS 0.7 /* a larger one's height over its width */
#define TILT 25      /* degrees */
#define ROCKING 5    /* Hz, which changes little with a bubble's size */

static const brine_node *attribute(brine_builder *builder, const char *name) {
    return BRINE_MAKE(builder, "attribute", BRINE_WORD(name));
}

static const brine_node *without(brine_builder *builder, const brine_node *points,
                                 const brine_node *where) {
    return BRINE_MAKE(builder, "cull", {.node = points}, {"where", .node = where});
}

static const brine_node *random_up_to(brine_builder *builder, int seed, double most) {
    return brine_apply_number(
        builder, "multiply", BRINE_MAKE(builder, "random", BRINE_NAMED_NUMBER("seed", seed)), most);
}

#define TRIPLE(name, x, y, z)                                                                      \
    {                                                                                              \
        name, BRINE_VALUE_LIST, .count = 3, .items = (const brine_value[]) {                       \
            BRINE_NAMED_NUMBER(NULL, x), BRINE_NAMED_NUMBER(NULL, y), BRINE_NAMED_NUMBER(NULL, z)  \
        }                                                                                          \
    }

/* A flattened shape with the volume of a ball of radius 1, and dents that run down it. */
static const brine_node *wobbling_shape(brine_builder *builder) {
    double wide = cbrt(1 / FLATNESS);
    const brine_node *dents =
        BRINE_MAKE(builder, "noise", BRINE_NAMED_NUMBER("size", 1.3),
                   BRINE_NAMED_NUMBER("amplitude", 0.35), TRIPLE("drift", 0, -ROCKING, 0));
    const brine_node *ball =
        brine_apply(builder, "add", brine_make(builder, "sphere", NULL, 0), dents);
    return BRINE_MAKE(builder, "transform", {.node = ball},
                      TRIPLE("scale", wide, FLATNESS * wide, wide));
}

/* Each bubble rocks in its own time, about its own heading. */
static const brine_node *wobbling(brine_builder *builder, const brine_node *bubbles) {
    const brine_node *phase =
        brine_apply(builder, "add", random_up_to(builder, 1, 2 * BRINE_PI),
                    brine_apply_number(builder, "multiply", brine_make(builder, "time", NULL, 0),
                                       2 * BRINE_PI * ROCKING));
    const brine_node *tilt =
        brine_apply_number(builder, "multiply", BRINE_MAKE(builder, "sin", {.node = phase}), TILT);
    const brine_node *turn =
        BRINE_MAKE(builder, "vector", {.node = tilt}, {.node = random_up_to(builder, 2, 360)});
    return BRINE_MAKE(builder, "instance", {.node = wobbling_shape(builder)}, {.node = bubbles},
                      {"rotate", .node = turn}, BRINE_NAMED_NUMBER("size", 1.5));
}

const brine_node *whitewater_output(brine_builder *builder, const brine_solver_frames *frames,
                                    const char *name) {
    const whitewater_parameters *options =
        brine_simulation_of(brine_frames_owner(frames))->parameters;
    const brine_node *all = brine_make_stored_points(builder, frames->simulation, frames->place);
    const brine_node *is_foam = attribute(builder, "is_foam");
    const brine_node *bubbles = without(builder, all, is_foam);
    const brine_node *excess = brine_apply_number(builder, "subtract", attribute(builder, "radius"),
                                                  ROUND * options->feature_size);
    if (strcmp(name, "foam") == 0)
        return without(builder, all, brine_apply_number(builder, "less", is_foam, 0.5));
    if (strcmp(name, "aeration") == 0)
        return BRINE_MAKE(builder, "fog", {.node = bubbles},
                          BRINE_NAMED_NUMBER("voxel", WHITEWATER_VOXEL * options->feature_size / 2),
                          BRINE_NAMED_NUMBER("spread", 4));
    if (strcmp(name, "small_bubbles") == 0)
        return without(builder, bubbles, excess);
    if (strcmp(name, "large_bubbles") == 0)
        return wobbling(builder,
                        without(builder, bubbles, BRINE_MAKE(builder, "negate", {.node = excess})));
    return strcmp(name, "bubbles") == 0 ? bubbles : NULL;
}
