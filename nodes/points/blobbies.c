/* Spheres that melt together, summed at each sample. With s a sphere's distance and c the blend,
 * the value is c - (sum of (c - s)^4)^(1/4) over those with s < c. A lone sphere gives its own
 * distance. */
#include "engine/nodekit/sizes.h"
#include "engine/spatial/nearby.h"

#include "engine/nodekit/grid_field.h"

typedef struct blobbies {
    double blend;
    const char *attributes;
} blobbies;

typedef struct state {
    const brine_neighbours *index;
    const float *const *radii;
    float blend;
    double reach; /* of the largest */
    brine_summary sizes;
} state;

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const blobbies *self = setup->node->parameters;
    const brine_geometry *points = brine_setup_geometry(setup, setup->node->inputs[0], error);
    state *state = points ? brine_setup_allocate(setup, sizeof *state, error) : NULL;
    if (!state)
        return NULL;
    state->sizes = brine_radii_of(points);
    state->blend = state->sizes.most == 0
                       ? BRINE_EMPTY_DISTANCE
                       : (float)(isnan(self->blend) ? state->sizes.mean : self->blend);
    state->reach = state->sizes.most + state->blend;
    return (state->index = brine_neighbours_prepare(
                setup, points, brine_max(state->sizes.mean + state->blend, state->reach / 4),
                error)) &&
                   (state->radii = brine_sorted_prepare(
                        setup, points, state->index, brine_geometry_find(points, "radius"), error))
               ? state
               : NULL;
}

typedef struct sums {
    const state *state;
    vfloat powers; /* in blends */
    vvec3 pull;    /* toward the spheres */
    size_t candidates;
} sums;

BRINE_INLINE bool add_run(void *user, const brine_candidates *run) {
    sums *sums = user;
    const state *state = sums->state;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away;
        vfloat distance = vsqrt(brine_away(state->index, run, i, &away)),
               radius = vload(state->radii[0] + i);
        vfloat left =
                   vwhere(radius > 0, vclamp(1.0F - (distance - radius) / state->blend, 0, 1e8F)),
               cube = left * left * left;
        sums->powers = vfma(cube, left, sums->powers);
        sums->pull = vvec3_fma(away, cube * vinverse(distance), sums->pull);
    }
    sums->candidates += run->end - run->first;
    return true;
}

BRINE_KERNEL(evaluate_blobbies) {
    const state *state = call->state;
    brine_clear_result(call);
    for (size_t i = 0; i < call->count; i++) {
        sums sums = {state};
        double center[3];
        brine_frame_position(call->frame, i, center);
        brine_neighbours_visit(state->index, center, state->reach, add_run, &sums);
        float root = sqrtf(sqrtf(vsum(sums.powers)));
        call->result->value[0][i] = state->blend * (1 - root);
        if (gradient && root > 1e-8F)
            brine_store_summed(call->result->gradient[0], i, sums.pull, -1 / (root * root * root));
    }
}

/* n spheres are at most n^(1/4) times as steep, and as deep, as one. */
BRINE_RANGE_KERNEL(range_blobbies) {
    const state *state = bound->state;
    brine_range *range = bound->result;
    double center[3], radius = brine_box_center(&bound->region->box, center), blend = state->blend;
    if (!brine_any_point_near(state->index, &bound->region->box, state->reach)) {
        *range = (brine_range){{{blend, blend}}, 0, INFINITY};
        return;
    }
    double across = ceil(2 * state->reach / state->index->cell_size) + 1;
    double crowd = across * across * across * state->index->fullest, middle = NAN;
    if (radius < 2 * state->reach) {
        sums sums = {state};
        brine_neighbours_visit(state->index, center, state->reach + radius, add_run, &sums);
        crowd = brine_min(crowd, (double)sums.candidates);
        middle = blend * (1 - pow(vsum(sums.powers), 0.25));
    }
    range->lipschitz = pow(crowd, 0.25);
    range->feature_size = brine_max(state->sizes.least, state->sizes.mean / 8);
    range->value[0] =
        brine_round_out((brine_interval){fmax(blend - range->lipschitz * state->reach,
                                              middle - range->lipschitz * radius),
                                         fmin(blend, middle + range->lipschitz * radius)},
                        10 * state->reach);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output == BRINE_AT_ITS_TIME)
        return node;
    brine_node model = *node;
    model.inputs = (const brine_node *[]){brine_make_sized_points(builder, node, 0),
                                          brine_make_number(builder, 0)};
    return brine_make_moving(builder, &model);
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    const blobbies *self = node->parameters;
    return brine_make_point_channel(builder, node->inputs[0], name, self->attributes, 2.5,
                                    fmax(2 * self->blend, 0));
}

static const brine_input inputs[] = {BRINE_POINTS_AND_RADIUS, {0}};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(blobbies, blend, BRINE_NUMBER), .unit = "m",
     .doc = "How far beyond its surface a sphere draws others in, and the value where none is that "
            "near. If absent, the mean radius.",
     .flags = BRINE_OPEN, .minimum = 1e-9, .maximum = 1e9},
    BRINE_ATTRIBUTES_PARAMETER(blobbies),
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(blobbies) = {
    .name = "blobbies",
    .doc =
        "Particles as spheres that melt together. It has no voxels, so the smallest drop is round.",
    .example = "b.scatter { b.torus { radius = 1.5 }, spacing = 0.4 }:blobbies { radius = 0.3 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .inputs = inputs,
    .parameters = {sizeof(blobbies), parameters},
    .expand = expand,
    .channel = channel,
    .prepare = prepare,
    .range = range_blobbies,
    .evaluate = evaluate_blobbies,
};
