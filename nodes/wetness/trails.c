/* Trails of water along curves on a skin. A sphere is sunk until only the trail's height shows, and
 * is swept sideways and along each segment. What lies deeper than half its radius is cut off. */
#include "engine/nodekit/sizes.h"
#include "engine/spatial/nearby.h"

#include "brine_stencil.h"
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

/* Samples that follow each other and lie close together share one search. That keeps the segments
 * which may be the nearest to any of them, and each is then measured against them all. */
enum {
    MOST_KEPT = 64
};

typedef struct search {
    const state *state;
    const brine_call *call; /* or NULL, for the distance from the centre alone */
    size_t first, end;      /* of the group's samples */
    float radius;           /* of the group */
    float least;            /* from its centre */
    size_t count;
    struct {
        uint32_t segment;
        float distance;
    } kept[MOST_KEPT];
} search;

typedef struct segment_lanes {
    vvec3 normal, axis, side;
    vfloat depth, spread, widening, per_square;
} segment_lanes;

/* The segments from `i` on, or else that one in every lane. */
BRINE_INLINE segment_lanes segments_at(const state *state, size_t i, bool is_alone) {
    vfloat v[ARRAYS];
#pragma GCC unroll 16
    for (size_t k = 0; k < ARRAYS; k++)
        v[k] = is_alone ? vsplat(state->segments->arrays[k][i])
                        : vload(state->segments->arrays[k] + i);
    return (segment_lanes){{v[NORMAL], v[NORMAL + 1], v[NORMAL + 2]},
                           {v[AXIS], v[AXIS + 1], v[AXIS + 2]},
                           {v[SIDE], v[SIDE + 1], v[SIDE + 2]},
                           v[DEPTH],
                           v[SPREAD],
                           v[WIDENING],
                           v[PER_SQUARE]};
}

BRINE_INLINE vdual distance_to(const state *state, const segment_lanes *segment, vvec3 from_point,
                               bool gradient) {
    vvec3 axis = segment->axis, side = segment->side;
    vvec3 away = vvec3_fma(segment->normal, segment->depth, from_point);
    vfloat along = vdot(away, axis) * segment->per_square, share = vclamp(along, 0, 1);
    vfloat spread = vfma(segment->widening, share, segment->spread), across = vdot(away, side);
    away = vvec3_fma(side, -vmax(vmin(across, spread), -spread), vvec3_fma(axis, -share, away));
    vfloat length = vsqrt(vdot(away, away));
    vdual swept = {length - state->radius, vvec3_scale(away, vinverse(length))};
    if (gradient)
        swept.gradient =
            vvec3_fma(axis,
                      vwhere(along == share, -vabs(vdot(swept.gradient, side)) * segment->widening *
                                                 segment->per_square),
                      swept.gradient);
    vdual base = {-0.5F * state->radius - vdot(from_point, segment->normal),
                  vvec3_scale(segment->normal, vsplat(-1))};
    return vdual_select(swept.value > base.value, swept, base);
}

/* Beyond this distance from the group's centre, a segment is the nearest to none of its samples. */
BRINE_INLINE float furthest_of_use(const search *search) {
    float change =
        (float)search->state->segments->lipschitz * search->radius + 1e-3F * search->state->radius;
    return (float)brine_min(search->least + change, search->state->margin) + change;
}

/* Lowers the results wherever a kept segment is nearer. It takes whole vectors, which does no harm
 * to the samples on either side of the group. */
BRINE_INLINE void measure_kept_as(search *search, bool gradient) {
    const state *state = search->state;
    const brine_call *call = search->call;
    float furthest = furthest_of_use(search);
    for (size_t k = 0; k < search->count; k++) {
        if (search->kept[k].distance > furthest)
            continue;
        size_t point = state->index->order[search->kept[k].segment];
        const double origin[] = {state->curves->position[0][point],
                                 state->curves->position[1][point],
                                 state->curves->position[2][point]};
        segment_lanes segment = segments_at(state, search->kept[k].segment, true);
        for (size_t i = search->first / BRINE_LANES * BRINE_LANES; i < search->end;
             i += BRINE_LANES) {
            vdual own = distance_to(state, &segment, vposition(call->frame, i, origin), gradient);
            vdual least = vdual_load(call->result, 0, i, gradient);
            vdual_store(call->result, 0, i, vdual_select(own.value < least.value, own, least),
                        gradient);
        }
    }
    search->count = 0;
}

static void measure_kept(search *search) {
    if (search->call->gradient)
        measure_kept_as(search, true);
    else
        measure_kept_as(search, false);
}

BRINE_INLINE bool visit(void *user, const brine_candidates *run) {
    search *search = user;
    const state *state = search->state;
    float reach = (float)state->reach + search->radius;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away;
        vint counts = (brine_away(state->index, run, i, &away) < reach * reach) &
                      (vload(state->segments->arrays[DEPTH] + i) >= 0);
        if (!vany(counts))
            continue;
        segment_lanes segments = segments_at(state, i, false);
        vfloat distance = vselect(
            counts, distance_to(state, &segments, vvec3_scale(away, vsplat(-1)), false).value,
            vsplat(INFINITY));
        search->least = (float)brine_min(search->least, -vlargest(-distance));
        BRINE_EACH_LIVE (lane, search->call ? vbits(distance <= furthest_of_use(search)) : 0) {
            if (search->count == MOST_KEPT)
                measure_kept(search);
            search->kept[search->count].segment = (uint32_t)(i + lane);
            search->kept[search->count++].distance = distance[lane];
        }
    }
    return true;
}

static void search_around(search *search, const double center[3]) {
    search->least = search->state->margin;
    search->count = 0;
    brine_neighbours_visit(search->state->index, center, search->state->reach + search->radius,
                           visit, search);
}

/* Takes samples from the group's first on, while they fit in a cube of this side. */
static brine_box gather_group(search *search, double side) {
    brine_box box;
    brine_frame_position(search->call->frame, search->first, box.low);
    brine_frame_position(search->call->frame, search->first, box.high);
    for (search->end = search->first + 1; search->end < search->call->count; search->end++) {
        brine_box wider;
        bool fits = true;
        BRINE_EACH_AXIS (axis) {
            double at = search->call->frame->position[axis][search->end];
            wider.low[axis] = brine_min(box.low[axis], at);
            wider.high[axis] = brine_max(box.high[axis], at);
            fits &= at - wider.low[axis] <= side && wider.high[axis] - at <= side;
        }
        if (!fits)
            break;
        box = wider;
    }
    return box;
}

BRINE_KERNEL(evaluate_trails) {
    search search = {call->state, call};
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i, vdual_constant(vsplat(search.state->margin)), gradient);
    for (; search.first < call->count; search.first = search.end) {
        brine_box box = gather_group(&search, 8 * search.state->radius);
        double center[3];
        search.radius = (float)brine_box_center(&box, center);
        search_around(&search, center);
        measure_kept(&search);
    }
}

BRINE_RANGE_KERNEL(range_trails) {
    const state *state = bound->state;
    double center[3], radius = brine_box_center(&bound->region->box, center);
    double margin = state->margin, lipschitz = state->segments->lipschitz * (1 + 1e-4);
    *bound->result = (brine_range){{{margin, margin}}, 0, INFINITY};
    if (!brine_any_point_near(state->index, &bound->region->box, state->reach))
        return;
    search middle = {state};
    search_around(&middle, center);
    brine_interval value = {brine_max(middle.least - lipschitz * radius, -state->radius),
                            brine_min(middle.least + lipschitz * radius, margin)};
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
