/* Trails of water along curves on a skin. A sphere is sunk until only the trail's height shows, and
 * is swept sideways and along each segment. What lies deeper than half its radius is cut off. */
#include "engine/nodekit/sizes.h"
#include "engine/spatial/nearby.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/grid_field.h"

#define HEIGHT_ATTRIBUTE "height"
#define SPREAD_ATTRIBUTE " spread"

enum {
    CURVES,
    HEIGHT,
    WIDTH
};

/* The arrays of the segments that start at each point. */
enum {
    NORMAL = 0,
    AXIS = 3,  /* from the sunken centre to the next one */
    SIDE = 6,  /* a unit vector */
    DEPTH = 9, /* of the centre; negative if there is no segment, or it is dry */
    SPREAD,    /* half the width */
    WIDENING,  /* of that, along the segment */
    PER_SQUARE,
    ARRAYS
};

typedef struct trails {
    double radius;
    const char *attributes;
} trails;

typedef struct segments {
    float *arrays[ARRAYS];
    double longest; /* from a point to the furthest centre of its segment, along the skin */
    double lipschitz;
} segments;

typedef struct state {
    const brine_geometry *curves;
    const brine_attribute *normals, *heights, *spreads;
    const brine_neighbours *index;
    const segments *segments;
    float radius;
    float margin; /* the value wherever no trail is nearer */
    double reach;
} state;

/* ---- Segments ---- */

typedef struct end {
    double normal[3], centre[3], depth, spread;
} end;

static end end_at(const state *state, size_t point) {
    double height = brine_clamp(brine_attribute_get(state->heights, 0, point), 0, state->radius);
    end end = {.depth = state->radius - height,
               .spread = brine_max(brine_attribute_get(state->spreads, 0, point), 0)};
    brine_attribute_vector(state->normals, point, end.normal);
    brine_normalize(end.normal);
    for (int axis = 0; axis < 3; axis++)
        end.centre[axis] = state->curves->position[axis][point] - end.depth * end.normal[axis];
    return end;
}

static void store_segment(const state *state, segments *all, size_t place, end from, end to) {
    if (from.depth >= state->radius && to.depth >= state->radius)
        return;
    double values[ARRAYS] = {[DEPTH] = from.depth, from.spread, to.spread - from.spread};
    for (int axis = 0; axis < 3; axis++) {
        values[NORMAL + axis] = from.normal[axis];
        values[AXIS + axis] = to.centre[axis] - from.centre[axis];
    }
    double length = brine_length(values + AXIS);
    brine_cross(values + AXIS, values + NORMAL, values + SIDE);
    brine_normalize(values + SIDE);
    if (length > 1e-9) {
        values[PER_SQUARE] = 1 / (length * length);
        all->lipschitz = brine_max(all->lipschitz, hypot(1, values[WIDENING] / length));
    }
    all->longest = brine_max(all->longest, hypot(length, brine_max(from.spread, to.spread)));
    for (size_t k = 0; k < ARRAYS; k++)
        all->arrays[k][place] = (float)values[k];
}

static void destroy(void *data) {
    free(((segments *)data)->arrays[0]);
    free(data);
}

static brine_resource load(const void *user, brine_error *error) {
    const state *state = user;
    const brine_elements *curves = &state->curves->elements;
    size_t count = state->index->count;
    segments *all = calloc(1, sizeof *all);
    uint32_t *places = calloc(count + 1, sizeof *places);
    if (!all || !places || !brine_neighbours_allocate(state->index, all->arrays, ARRAYS)) {
        free(all);
        free(places);
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    all->lipschitz = 1;
    for (uint32_t i = 0; i < count; i++) {
        places[state->index->order[i]] = i;
        all->arrays[DEPTH][i] = -1;
    }
    for (size_t curve = 0; curve < curves->count; curve++)
        for (size_t k = curves->starts[curve]; k + 1 < curves->starts[curve + 1]; k++)
            store_segment(state, all, places[curves->corners[k]], end_at(state, curves->corners[k]),
                          end_at(state, curves->corners[k + 1]));
    free(places);
    return (brine_resource){all, ARRAYS * count * sizeof(float), destroy};
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const trails *self = setup->node->parameters;
    const brine_geometry *curves = brine_setup_geometry(setup, setup->node->inputs[CURVES], error);
    state *state = curves ? brine_setup_allocate(setup, sizeof *state, error) : NULL;
    if (!state)
        return NULL;
    *state = (struct state){curves,
                            brine_geometry_find_sized(curves, "normal", 3),
                            brine_geometry_find(curves, HEIGHT_ATTRIBUTE),
                            brine_geometry_find(curves, SPREAD_ATTRIBUTE),
                            .radius = (float)self->radius,
                            .margin = (float)self->radius / 2};
    if (curves->point_count && (curves->elements.kind != BRINE_CURVES || !state->normals)) {
        brine_fail(error, "it needs curves that have the attribute 'normal'");
        return NULL;
    }
    brine_key key = brine_key_add(curves->key, &setup->node->key, sizeof key);
    if (!(state->index = brine_neighbours_prepare(setup, curves, 3 * self->radius, error)) ||
        !(state->segments = brine_setup_share(setup, key, load, state, error)))
        return NULL;
    state->reach = state->segments->longest + 2 * state->radius + state->margin;
    return state;
}

/* ---- Sampling ---- */

typedef struct search {
    const state *state;
    vdual least;
} search;

BRINE_INLINE vdual distance_to(const state *state, size_t i, vvec3 from_point, bool gradient) {
    float *const *arrays = state->segments->arrays;
    vvec3 normal = vvec3_load(arrays + NORMAL, i), axis = vvec3_load(arrays + AXIS, i);
    vvec3 side = vvec3_load(arrays + SIDE, i);
    vvec3 away = vvec3_fma(normal, vload(arrays[DEPTH] + i), from_point);
    vfloat per_square = vload(arrays[PER_SQUARE] + i), widening = vload(arrays[WIDENING] + i);
    vfloat along = vdot(away, axis) * per_square, share = vclamp(along, 0, 1);
    vfloat spread = vfma(widening, share, vload(arrays[SPREAD] + i)), across = vdot(away, side);
    away = vvec3_fma(side, -vmax(vmin(across, spread), -spread), vvec3_fma(axis, -share, away));
    vfloat length = vsqrt(vdot(away, away));
    vdual swept = {length - state->radius, vvec3_scale(away, vinverse(length))};
    if (gradient)
        swept.gradient = vvec3_fma(
            axis, vwhere(along == share, -vabs(vdot(swept.gradient, side)) * widening * per_square),
            swept.gradient);
    vdual base = {-0.5F * state->radius - vdot(from_point, normal),
                  vvec3_scale(normal, vsplat(-1))};
    return vdual_select(swept.value > base.value, swept, base);
}

BRINE_INLINE bool visit(search *search, const brine_candidates *run, bool gradient) {
    const state *state = search->state;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away;
        vint counts =
            (brine_away(state->index, run, i, &away) < (float)(state->reach * state->reach)) &
            (vload(state->segments->arrays[DEPTH] + i) >= 0);
        if (!vany(counts))
            continue;
        vdual own = distance_to(state, i, vvec3_scale(away, vsplat(-1)), gradient);
        own = gradient ? own : vdual_constant(own.value);
        search->least =
            vdual_select(counts & (own.value < search->least.value), own, search->least);
    }
    return true;
}

BRINE_INLINE bool visit_for_value(void *search, const brine_candidates *run) {
    return visit(search, run, false);
}

BRINE_INLINE bool visit_for_gradient(void *search, const brine_candidates *run) {
    return visit(search, run, true);
}

/* Its value, and then its gradient. */
BRINE_INLINE void measure(const state *state, const double position[3], bool gradient,
                          float result[4]) {
    search search = {state, vdual_constant(vsplat(state->margin))};
    brine_neighbours_visit(state->index, position, state->reach,
                           gradient ? visit_for_gradient : visit_for_value, &search);
    int best = 0;
    for (int lane = 1; lane < BRINE_LANES; lane++)
        best = search.least.value[lane] < search.least.value[best] ? lane : best;
    vvec3 slope = search.least.gradient;
    memcpy(result, (float[]){search.least.value[best], slope.x[best], slope.y[best], slope.z[best]},
           4 * sizeof *result);
}

BRINE_KERNEL(evaluate_trails) {
    brine_clear_result(call);
    for (size_t i = 0; i < call->count; i++) {
        double position[3];
        float result[4];
        brine_frame_position(call->frame, i, position);
        measure(call->state, position, gradient, result);
        call->result->value[0][i] = result[0];
        for (int axis = 0; gradient && axis < 3; axis++)
            call->result->gradient[0][axis][i] = result[1 + axis];
    }
}

BRINE_RANGE_KERNEL(range_trails) {
    const state *state = bound->state;
    double center[3], radius = brine_box_center(&bound->region->box, center);
    double margin = state->margin, lipschitz = state->segments->lipschitz * (1 + 1e-4);
    *bound->result = (brine_range){{{margin, margin}}, 0, INFINITY};
    if (!brine_any_point_near(state->index, &bound->region->box, state->reach))
        return;
    float middle[4];
    measure(state, center, false, middle);
    brine_interval value = {brine_max(middle[0] - lipschitz * radius, -state->radius),
                            brine_min(middle[0] + lipschitz * radius, margin)};
    *bound->result =
        (brine_range){{brine_round_out(value, 100 * state->reach)}, lipschitz, state->radius / 4};
}

/* ---- The node ---- */

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output == BRINE_AT_ITS_TIME)
        return node;
    const brine_node *const *inputs = node->inputs, *none = brine_make_number(builder, 0);
    const brine_node *curves =
        brine_make_with_attribute(builder, inputs[CURVES], SPREAD_ATTRIBUTE,
                                  brine_apply_number(builder, "multiply", inputs[WIDTH], 0.5));
    curves = brine_make_with_attribute(builder, curves, HEIGHT_ATTRIBUTE, inputs[HEIGHT]);
    curves = brine_make_with_attribute(
        builder, curves, "radius",
        brine_make_number(builder, ((const trails *)node->parameters)->radius));
    brine_node model = *node;
    model.inputs = (const brine_node *[]){curves, none, none};
    return brine_make_moving(builder, &model);
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    const trails *self = node->parameters;
    return brine_make_point_channel(builder, node->inputs[CURVES], name,
                                    strcmp(name, HEIGHT_ATTRIBUTE) == 0 ? name : self->attributes,
                                    2.5, 0);
}

static const brine_input inputs[] = {
    {"curves", BRINE_GEOMETRY, "On a skin, with its normal as an attribute.", BRINE_UNSAMPLED},
    {"height", BRINE_FLOAT, "Metres above the skin, at each point; up to the radius.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED, 0.001},
    {"width", BRINE_FLOAT, "Of its flat top, in metres.", BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(trails, radius, BRINE_NUMBER), .unit = "m",
     .doc = "Of its rounded sides. The contact angle is acos(1 - height / radius).",
     .initial = {0.004}, .minimum = 1e-6, .maximum = 1e6},
    BRINE_ATTRIBUTES_PARAMETER(trails),
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(trails) = {
    .name = "trails",
    .doc =
        "Ridges of water along curves, tucked under the skin that they lie on. It has no voxels, "
        "and has the channel 'height'.",
    .example =
        "b.rivulet_paths { b.grid { size = 5 }:transform { rotate = { 60, 0, 0 } }, starts = "
        "b.grid { size = 3, resolution = 3 }, step = 0.2, length = 3, attraction = 0.5 }"
        ":trails { height = 0.5 + 0.1 * b.attribute 'along', width = 0.2 * b.attribute 'along', "
        "radius = 0.9 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .inputs = inputs,
    .parameters = {sizeof(trails), parameters},
    .expand = expand,
    .channel = channel,
    .prepare = prepare,
    .range = range_trails,
    .evaluate = evaluate_trails,
};
