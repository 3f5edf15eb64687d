/* The wave-curve solver's node, and the one that joins its stored points into curves again. */
#include "nodes/wave_curves/fronts.h"

#include "engine/geometry/combine.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/share.h"
#include "engine/nodekit/view.h"
#include "engine/sim/stored.h"

#define EXAMPLE                                                                                    \
    "b.wave_curves { b.plane {}, emitter = b.points { positions = { { 0, 0, 0 } } }, "             \
    "min_wavelength = 0.2, max_wavelength = 0.5 }"

/* ---- stored_curves ---- */

typedef struct joining {
    const brine_geometry *points;
    double age;
} joining;

/* Between frames the curves drift with the water, and their waves run on through it. */
static void carry_on(brine_geometry *curves, double age) {
    const brine_attribute *velocity = brine_geometry_find(curves, "velocity");
    const brine_attribute *phase = brine_geometry_find(curves, "phase");
    const brine_attribute *frequency = brine_geometry_find(curves, "frequency");
    for (size_t i = 0; i < curves->point_count; i++) {
        for (int axis = 0; axis < 3; axis++)
            curves->position[axis][i] += age * brine_attribute_get(velocity, axis, i);
        brine_attribute_set(phase, 0, i,
                            brine_attribute_get(phase, 0, i) -
                                age * brine_attribute_get(frequency, 0, i));
    }
    curves->ages = true;
}

static brine_geometry *join(const void *user, brine_error *error) {
    const joining *job = user;
    size_t count = job->points->point_count;
    const brine_attribute *ids = brine_geometry_find(job->points, "id");
    uint32_t *order = calloc(count + 1, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[(size_t)brine_point_id(job->points, ids, i) % count] = (uint32_t)i;
    brine_geometry *curves = order ? brine_geometry_take(job->points, order, count) : NULL;
    free(order);
    if (curves && brine_geometry_join_curves(curves, brine_geometry_find(curves, "curve"))) {
        carry_on(curves, job->age);
        return curves;
    }
    return brine_geometry_abandon(curves, error);
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    joining job = {0};
    if (!(job.points = brine_stored_points(setup, brine_nearest_frame(setup, &job.age), 0, error)))
        return NULL;
    return brine_share_geometry(setup, brine_key_add(job.points->key, &job.age, sizeof job.age),
                                join, &job, error);
}

const brine_node_type BRINE_TYPE(stored_curves) = {
    .name = "stored_curves",
    .doc = "The wave curves of a solver's nearest frame.",
    .example = EXAMPLE,
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = brine_simulation_input,
    .build = build,
};

/* ---- wave_curves ---- */

enum {
    REGION = FRONTS_VELOCITY, /* among the node's inputs */
    VIEW
};

static bool check(const brine_node *node, brine_error *error) {
    const fronts_parameters *self = node->parameters;
    if (self->min_wavelength > self->max_wavelength)
        return brine_fail(error, "'min_wavelength' is %g, but 'max_wavelength' is %g",
                          self->min_wavelength, self->max_wavelength);
    if (self->steepness <= self->least_steepness)
        return brine_fail(error,
                          "'steepness' is %g, and must be above 'least_steepness', which is %g",
                          self->steepness, self->least_steepness);
    return brine_check_clock(node, error);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *inputs[FRONTS_INPUTS], *water = node->inputs[FRONTS_WATER];
    const brine_node *mask = brine_is_absent(node, REGION)
                                 ? brine_find_channel(builder, water, "blend_mask")
                                 : BRINE_MAKE(builder, "mask", {.node = node->inputs[REGION]});
    memcpy(inputs, node->inputs, REGION * sizeof(const brine_node *));
    if (inputs[FRONTS_EMISSION]->traits.role == BRINE_SURFACE)
        brine_fail(brine_builder_error(builder),
                   "'emission' is a factor, not a surface: give a shape as 'region'");
    if (mask)
        inputs[FRONTS_EMISSION] = brine_apply(builder, "multiply", mask, inputs[FRONTS_EMISSION]);
    if (!brine_is_absent(node, VIEW)) {
        inputs[FRONTS_EMISSION] =
            brine_make_within(builder, node->inputs[VIEW], inputs[FRONTS_EMISSION]);
        inputs[FRONTS_COLLIDER] =
            brine_make_with_outside(builder, inputs[FRONTS_COLLIDER], node->inputs[VIEW]);
    }
    inputs[FRONTS_VELOCITY] = inputs[FRONTS_EARLIER] =
        brine_make_channel(builder, water, "velocity");
    return BRINE_MAKE(builder, "stored_curves",
                      {.node = brine_make_simulation(builder, node, &brine_fronts_solver, inputs,
                                                     FRONTS_INPUTS)});
}

static const brine_input inputs[] = {
    {"water", BRINE_FLOAT, "Any surface with a velocity.", BRINE_UNSAMPLED},
    {"emission", BRINE_FLOAT,
     "Scales the ripples that the flow raises where it squeezes the surface; 0 for none.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, 1},
    {"collider", BRINE_FLOAT | BRINE_GEOMETRY,
     "Solids, which end the ripples that run into them: a surface or a mesh.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_SOLID, BRINE_NOWHERE},
    {"emitter", BRINE_GEOMETRY,
     "Points that send out rings while they are within the longest wavelength of the surface.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {"initial", BRINE_GEOMETRY, "Wave curves to start from.", BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {"region", BRINE_FLOAT,
     "A shape within which the flow raises them. Endless water needs one, unless it is a liquid's "
     "composite.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, -BRINE_NOWHERE},
    BRINE_VIEW_INPUT,
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(fronts_parameters, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(min_wavelength, BRINE_NUMBER), .unit = "m", .doc = "At birth.", .initial = {0.02},
     .minimum = 1e-4, .maximum = 1e4},
    {PARAMETER(max_wavelength, BRINE_NUMBER), .unit = "m", .doc = "Likewise.", .initial = {0.2},
     .minimum = 1e-4, .maximum = 1e4},
    {PARAMETER(steepness, BRINE_NUMBER),
     .doc = "Amplitude times wavenumber: of a new ring, and of what the strongest squeeze raises.",
     .initial = {0.2}, .minimum = 1e-6, .maximum = 0.7},
    {PARAMETER(least_steepness, BRINE_NUMBER),
     .doc = "Ripples fade from twice this, and are gone at it.", .initial = {0.01}, .minimum = 1e-9,
     .maximum = 0.7},
    {PARAMETER(threshold, BRINE_NUMBER), .unit = "1/s", .doc = "A gentler squeeze raises none.",
     .initial = {0.25}, .maximum = 1e6},
    {PARAMETER(layers, BRINE_NUMBER),
     .doc = "How many stripes deep the flow's ripples may lie. With more, they look more even.",
     .initial = {4}, .minimum = 0.01, .maximum = 1000},
    {PARAMETER(rate, BRINE_NUMBER), .unit = "1/s",
     .doc = "Of an emitter's pulses. With 0 there is just one, on the first frame.", .initial = {4},
     .maximum = 1e4},
    {PARAMETER(bands, BRINE_INTEGER), .doc = "Rings in a pulse, spread over the wavelengths.",
     .initial = {4}, .minimum = 1, .maximum = 256},
    {PARAMETER(crests, BRINE_NUMBER), .doc = "Across a new curve's stripe.", .initial = {6},
     .minimum = 1, .maximum = 100},
    {PARAMETER(spacing, BRINE_NUMBER), .unit = "wavelengths",
     .doc = "Between the points of a curve; less where it bends.", .initial = {1.5},
     .minimum = 0.05, .maximum = 100},
    {PARAMETER(viscosity, BRINE_NUMBER), .unit = "m²/s",
     .doc = "Kinematic. It damps short ripples.", .initial = {1e-6}, .maximum = 1},
    {PARAMETER(budget, BRINE_INTEGER), .unit = "points",
     .doc = "Near this the faintest ripples fade early, and it warns.", .initial = {2e5},
     .minimum = 100, .maximum = 3e7},
    {PARAMETER(seed, BRINE_INTEGER), .doc = "Gives other ripples."},
    BRINE_CLOCK_PARAMETERS(fronts_parameters, 1, 16),
    {0},
};

const brine_node_type BRINE_TYPE(wave_curves) = {
    .name = "wave_curves",
    .doc = "Simulates ripples that are too fine for the water that they ride on, as curves for "
           "wave_displace.",
    .example = EXAMPLE,
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = inputs,
    .parameters = {sizeof(fronts_parameters), parameters},
    .check = check,
    .expand = expand,
};
