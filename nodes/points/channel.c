/* The internal nodes behind sizes.h. */
#include "engine/nodekit/sizes.h"
#include "engine/spatial/nearby.h"

#include "engine/base/map.h"
#include "engine/nodekit/share.h"

static const brine_input inputs[] = {
    {"points", BRINE_GEOMETRY, "The particles.", BRINE_UNSAMPLED},
    {0},
};

/* ---- sized_points ---- */

#define RADIUS_PER_SPACING 0.9 /* spheres this large leave no gaps in a cubic lattice */

static brine_geometry *guess_radii(const void *source, brine_error *error) {
    brine_geometry *points = brine_geometry_derive(source);
    const brine_attribute *radii =
        points ? brine_geometry_add(points, "radius", BRINE_ATTRIBUTE_FLOAT, 1) : NULL;
    double radius = RADIUS_PER_SPACING * brine_points_spacing(source);
    for (size_t i = 0; radii && i < points->point_count; i++)
        brine_attribute_set(radii, 0, i, radius);
    bool ok = radii ? radius > 0 || !points->point_count ||
                          brine_fail(error, "give a 'radius': the points have none, and no spacing")
                    : brine_fail_memory(error);
    return brine_geometry_keep_if(ok, points);
}

static const brine_geometry *build_sized(const brine_setup *setup, brine_error *error) {
    const brine_geometry *points = brine_setup_geometry(setup, setup->node->inputs[0], error);
    if (!points)
        return NULL;
    if (!brine_geometry_find_sized(points, "radius", 1))
        return brine_share_geometry(setup, brine_key_add_text(points->key, "sized"), guess_radii,
                                    points, error);
    brine_summary radii = brine_radii_of(points);
    if (radii.least >= 0 && radii.most <= BRINE_WORLD_LIMIT && !isnan(radii.mean))
        return points;
    brine_fail(error, "a point has a radius of %g", radii.least < 0 ? radii.least : radii.most);
    return NULL;
}

BRINE_ONCE brine_node_type BRINE_TYPE(sized_points) = {
    .name = "sized_points",
    .doc = "Points that surely have a radius.",
    .example = "b.grid {}:surface_points {}",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .build = build_sized,
};

/* ---- point_channel ---- */

#define LEAST_WEIGHT 1e-4F /* in all; with less, the average falls to 0 */

typedef struct channel {
    const char *name;
    int components;
    double scale, least;
} channel;

typedef struct state {
    const brine_neighbours *index; /* NULL if the points have no velocity */
    const float *const *radii, *const *values;
    double reach;
    brine_interval ranges[3];
} state;

static bool prepare_search(const brine_setup *setup, const brine_geometry *points,
                           const brine_attribute *attribute, state *state, brine_error *error) {
    const channel *self = setup->node->parameters;
    brine_summary radii = brine_radii_of(points);
    state->reach = brine_max(self->scale * radii.most, self->least);
    for (int c = 0; c < self->components; c++) {
        brine_summary values = brine_summarise(points, attribute, c);
        if (!(fabs(values.mean) <= BRINE_HUGE))
            return brine_fail(error, "the attribute '%s' is not finite at every point", self->name);
        state->ranges[c] =
            brine_hull((brine_interval){values.least, values.most}, (brine_interval){0});
    }
    return state->reach == 0 ||
           ((state->index = brine_neighbours_prepare(
                 setup, points, brine_max(self->scale * radii.mean, state->reach / 4), error)) &&
            (state->radii = brine_sorted_prepare(setup, points, state->index,
                                                 brine_geometry_find(points, "radius"), error)) &&
            (state->values = brine_sorted_prepare(setup, points, state->index, attribute, error)));
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const channel *self = setup->node->parameters;
    const brine_geometry *points = brine_setup_geometry(setup, setup->node->inputs[0], error);
    state *state = points ? brine_setup_allocate(setup, sizeof *state, error) : NULL;
    if (!state || !points->point_count ||
        (strcmp(self->name, "velocity") == 0 && !brine_geometry_find(points, "velocity")))
        return state;
    const brine_attribute *attribute =
        brine_geometry_require(points, self->name, self->components, error);
    return attribute && prepare_search(setup, points, attribute, state, error) ? state : NULL;
}

typedef struct sums {
    const brine_call *call;
    vdual weight, values[3];
} sums;

BRINE_INLINE bool add_run(sums *sums, const brine_candidates *run, bool gradient) {
    const channel *self = sums->call->node->parameters;
    const state *state = sums->call->state;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away;
        vfloat reach = vmax(vload(state->radii[0] + i) * (float)self->scale,
                            vsplat((float)self->least + 1e-12F));
        vfloat per_square = 1.0F / (reach * reach);
        vfloat ratio = vmin(brine_away(state->index, run, i, &away) * per_square, vsplat(1));
        vdual weight = {brine_nearness(ratio),
                        vvec3_scale(away, 6.0F * (1.0F - ratio) * (1.0F - ratio) * per_square)};
        weight = gradient ? weight : vdual_constant(weight.value);
        sums->weight = vdual_add(sums->weight, weight);
        for (int c = 0; c < self->components; c++)
            sums->values[c] =
                vdual_add(sums->values[c], vdual_scale(weight, vload(state->values[c] + i)));
    }
    return true;
}

BRINE_INLINE bool add_values(void *sums, const brine_candidates *run) {
    return add_run(sums, run, false);
}

BRINE_INLINE bool add_gradients(void *sums, const brine_candidates *run) {
    return add_run(sums, run, true);
}

BRINE_KERNEL(evaluate_point_channel) {
    const state *state = call->state;
    brine_clear_result(call);
    for (size_t i = 0; state->index && i < call->count; i++) {
        sums sums = {call};
        double center[3];
        brine_frame_position(call->frame, i, center);
        brine_neighbours_visit(state->index, center, state->reach,
                               gradient ? add_gradients : add_values, &sums);
        float total = vsum(sums.weight.value), share = 1 / fmaxf(total, LEAST_WEIGHT);
        for (int c = 0; c < brine_components(call->node); c++) {
            float value = call->result->value[c][i] = vsum(sums.values[c].value) * share;
            if (gradient)
                brine_store_summed(call->result->gradient[c], i,
                                   vvec3_fma(sums.weight.gradient,
                                             vsplat(total > LEAST_WEIGHT ? -value : 0),
                                             sums.values[c].gradient),
                                   share);
        }
    }
}

static void range(brine_bound *bound) {
    const state *state = bound->state;
    bool near =
        state->index && brine_any_point_near(state->index, &bound->region->box, state->reach);
    for (int c = 0; c < 3; c++)
        bound->result->value[c] =
            near ? brine_round_out(state->ranges[c], 10 * brine_magnitude(state->ranges[c]))
                 : (brine_interval){0};
    bound->result->lipschitz = near ? INFINITY : 0;
    bound->result->feature_size = near ? state->index->cell_size : INFINITY;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = ((const channel *)node->parameters)->components == 3 ? BRINE_VEC3 : BRINE_FLOAT;
    return true;
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(channel, name, BRINE_TEXT), .doc = "Of the attribute.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(channel, components, BRINE_INTEGER), .doc = "1 or 3."},
    {BRINE_PARAMETER(channel, scale, BRINE_NUMBER),
     .doc = "A point reaches this many of its radii."},
    {BRINE_PARAMETER(channel, least, BRINE_NUMBER), .unit = "m",
     .doc = "Or this far, if that is more."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(point_channel) = {
    .name = "point_channel",
    .doc = "The average of an attribute over the points nearby; 0 away from them all.",
    .example = "b.scatter { b.sphere { radius = 5.5 }, spacing = 1 }:set_attribute('velocity', "
               "b.position() * 0.2):blobbies { radius = 1 }.velocity",
    .flags = BRINE_INTERNAL,
    .inputs = inputs,
    .parameters = {sizeof(channel), parameters},
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_point_channel,
};
