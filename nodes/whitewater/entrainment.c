/* The aeration measure: a Weber number, which weighs the eddies as small as a large bubble against
 * the surface tension that they must overcome to draw it under.
 *
 * Eddies of `eddy_size` turn at that times |curl|, and smaller ones slower by Kolmogorov's cube
 * root. Waves have no curl, and so draw in no air until a solver breaks them. */
#include "brine_kernel.h"

#include "engine/base/waves.h"
#include "engine/graph/builder.h"

#define BUBBLE 0.01 /* m */

typedef struct entrainment {
    double onset, full, most, depth, eddy_size;
} entrainment;

static bool check(const brine_node *node, brine_error *error) {
    const entrainment *self = node->parameters;
    return self->onset < self->full ||
           brine_fail(error, "'onset' is %g, and must be below 'full', which is %g", self->onset,
                      self->full);
}

static const brine_node *component(brine_builder *builder, const brine_node *vector, int axis) {
    return brine_make_channel(builder, vector, (const char *const[]){"x", "y", "z"}[axis % 3]);
}

static const brine_node *derivative(brine_builder *builder, const brine_node *vector, int of,
                                    int along) {
    const brine_node *gradient =
        BRINE_MAKE(builder, "gradient", {.node = component(builder, vector, of)});
    return gradient ? component(builder, gradient, along) : NULL;
}

static const brine_node *squared_curl(brine_builder *builder, const brine_node *velocity) {
    const brine_node *sum = brine_make_number(builder, 0);
    for (int axis = 0; velocity && velocity->traits.kind == BRINE_VEC3 && axis < 3; axis++) {
        const brine_node *spin =
            brine_apply(builder, "subtract", derivative(builder, velocity, axis + 1, axis),
                        derivative(builder, velocity, axis, axis + 1));
        sum = brine_apply(builder, "add", sum, brine_apply(builder, "multiply", spin, spin));
    }
    return sum;
}

static const brine_node *ramp(brine_builder *builder, const brine_node *input, double from,
                              double to, double most) {
    return BRINE_MAKE(builder, "remap", {.node = input}, BRINE_NAMED_NUMBER("from_min", from),
                      BRINE_NAMED_NUMBER("from_max", to), BRINE_NAMED_NUMBER("to_max", most));
}

/* 1 just under the surface, and 0 from `depth` down. */
static const brine_node *near_the_top(brine_builder *builder, const brine_node *water,
                                      double depth) {
    const brine_node *height = BRINE_MAKE(
        builder, "as_scalar", {.node = brine_apply_number(builder, "add", water, depth)});
    return brine_apply(builder, "min", ramp(builder, height, 0, depth / 2, 1),
                       ramp(builder, height, depth, 0.8 * depth, 1));
}

static const brine_node *churning(brine_builder *builder, const entrainment *self,
                                  const brine_node *velocity) {
    double weber = pow(self->eddy_size, 4.0 / 3) * pow(BUBBLE, 5.0 / 3) / BRINE_CAPILLARITY;
    return ramp(builder, squared_curl(builder, velocity), self->onset / weber, self->full / weber,
                self->most);
}

/* A liquid's composite blends its velocity with the guide's. The guide's waves have no curl and are
 * dear to sample, so the liquid's own curl is taken, and the surface is looked at only where that
 * is strong. */
static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const entrainment *self = node->parameters;
    const brine_node *water = node->inputs[0];
    const brine_node *where = near_the_top(builder, water, self->depth);
    const brine_node *simulated = brine_find_channel(builder, water, "blend_mask");
    if (simulated)
        where = brine_apply(builder, "multiply", simulated, where);
    const brine_node *velocity = brine_make_channel(builder, water, "velocity");
    const brine_node *air =
        brine_apply(builder, "select", where,
                    brine_apply(builder, "multiply", where, churning(builder, self, velocity)));
    if (!air || strcmp(velocity->type->name, "blend") != 0 || velocity->inputs[2] != simulated)
        return air;
    const brine_node *own = churning(builder, self, velocity->inputs[1]);
    return brine_apply(
        builder, "revised", air,
        brine_apply(builder, "select", own, brine_apply(builder, "multiply", where, own)));
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(entrainment, onset, BRINE_NUMBER),
     .doc = "The Weber number at which air starts to be drawn in; lower gives more.",
     .initial = {1.2}, .maximum = 1e12},
    {BRINE_PARAMETER(entrainment, full, BRINE_NUMBER), .doc = "The one at which it reaches 'most'.",
     .initial = {10}, .maximum = 1e12},
    {BRINE_PARAMETER(entrainment, most, BRINE_NUMBER), .doc = "The greatest share of air.",
     .initial = {0.045}, .maximum = 1},
    {BRINE_PARAMETER(entrainment, depth, BRINE_NUMBER), .unit = "m", .doc = "How far down it goes.",
     .initial = {0.3}, .minimum = 1e-6, .maximum = 1e6},
    {BRINE_PARAMETER(entrainment, eddy_size, BRINE_NUMBER), .unit = "m",
     .doc = "Of the smallest eddies that the water has: about its voxel.", .initial = {0.1},
     .minimum = 1e-6, .maximum = 1e6},
    {0},
};

const brine_node_type BRINE_TYPE(entrainment) = {
    .name = "entrainment",
    .doc = "The share of air that churning draws in under a surface, for whitewater. Of a liquid's "
           "composite, it is 0 beyond the simulated region.",
    .example = "b.plane {}:with_channel('velocity', 9 * b.curl_noise {}):entrainment { depth = 1 }",
    .traits = {BRINE_FLOAT},
    .inputs = (const brine_input[]){{"water", BRINE_FLOAT, "A surface, with its velocity."}, {0}},
    .parameters = {sizeof(entrainment), parameters},
    .check = check,
    .expand = expand,
};
