/* Copies of a field on points. It expands into a few slots. Each finds the sample's k-th nearest
 * point, and reads the field in that point's frame, only on the samples that have such a point. */
#include "engine/nodekit/sizes.h"
#include "engine/spatial/nearby.h"
#include "nodes/points/copies.h"

#include "engine/nodekit/grid_field.h"

#define LOW_BITS                                                                                   \
    4096 /* a point's number goes in two floats: the remainder plus 1, and the quotient */

enum {
    MOST_SLOTS = 8
};

typedef struct instancing {
    double size;
    int overlap, rank;
    const char *attributes;
} instancing;

typedef struct state {
    const brine_geometry *points;
    const brine_attribute *radius, *rotate, *up;
    const brine_neighbours *index;
    const float *const *radii;
    brine_summary sizes;
    float margin; /* beyond a copy's sphere, in metres, within which a surface has its distance */
    double reach;
} state;

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const instancing *self = setup->node->parameters;
    const brine_geometry *points = brine_setup_geometry(setup, setup->node->inputs[0], error);
    state *state = points ? brine_setup_allocate(setup, sizeof *state, error) : NULL;
    if (!state)
        return NULL;
    *state = (struct state){points, brine_geometry_find(points, "radius"),
                            brine_geometry_find(points, BRINE_ROTATE_ATTRIBUTE),
                            brine_geometry_find(points, BRINE_UP_ATTRIBUTE),
                            .sizes = brine_radii_of(points)};
    state->margin =
        state->sizes.most > 0 ? (float)(self->size * state->sizes.mean / 2) : BRINE_EMPTY_DISTANCE;
    state->reach = self->size * state->sizes.most + state->margin;
    return (state->index = brine_neighbours_prepare(
                setup, points, brine_max(3 * state->margin, state->reach / 4), error)) &&
                   (state->radii =
                        brine_sorted_prepare(setup, points, state->index, state->radius, error))
               ? state
               : NULL;
}

/* ---- nearest_point ---- */

typedef struct ranking {
    const state *state;
    float size;
    int count, wanted;
    float gaps[MOST_SLOTS + 1]; /* to the copies' spheres, rising */
    uint32_t points[MOST_SLOTS + 1];
} ranking;

BRINE_INLINE bool rank_run(void *user, const brine_candidates *run) {
    ranking *ranking = user;
    const state *state = ranking->state;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away;
        vfloat radius = vload(state->radii[0] + i),
               gaps = vsqrt(brine_away(state->index, run, i, &away)) - radius * ranking->size;
        BRINE_EACH_LIVE (lane, vbits((gaps < state->margin) & (radius > 0))) {
            int place = ranking->count;
            for (; place > 0 && ranking->gaps[place - 1] > gaps[lane]; place--) {
                ranking->gaps[place] = ranking->gaps[place - 1];
                ranking->points[place] = ranking->points[place - 1];
            }
            ranking->gaps[place] = gaps[lane];
            ranking->points[place] = state->index->order[i + lane];
            ranking->count += ranking->count < ranking->wanted;
        }
    }
    return true;
}

BRINE_PLAIN_KERNEL(evaluate_nearest) {
    const instancing *self = call->node->parameters;
    const state *state = call->state;
    brine_clear_result(call);
    for (size_t i = 0; i < call->count; i++) {
        ranking ranking = {state, (float)self->size, 0, self->rank + 1};
        double center[3];
        brine_frame_position(call->frame, i, center);
        brine_neighbours_visit(state->index, center, state->reach, rank_run, &ranking);
        uint32_t point = ranking.points[self->rank], quotient = point / LOW_BITS;
        call->result->value[0][i] = ranking.count > self->rank ? (float)(point % LOW_BITS + 1) : 0;
        call->result->value[1][i] = (float)quotient;
    }
}

static void range_nearest(brine_bound *bound) {
    const state *state = bound->state;
    bool near = brine_any_point_near(state->index, &bound->region->box, state->reach);
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = (brine_interval){0, near ? 0x1p20 : 0};
}

/* ---- placed_copy ---- */

enum {
    POINTS,
    NEAREST,
    MODEL
};

/* For a vector of samples. */
typedef struct placement {
    vint exists;
    vvec3 away, axes[3]; /* from the point; and the copy's own, as unit vectors */
    vfloat radius;
} placement;

static placement place(const brine_call *call, size_t first) {
    const state *state = call->state;
    float *const *nearest = call->inputs[NEAREST]->value, own[3][3][BRINE_LANES] = {{{0}}},
                 radii[BRINE_LANES];
    for (size_t lane = 0, i = first; lane < BRINE_LANES; lane++, i++) {
        bool exists = i < call->count && nearest[0][i] > 0;
        size_t point = exists ? (size_t)nearest[1][i] * LOW_BITS + (size_t)nearest[0][i] - 1 : 0;
        radii[lane] = exists ? (float)brine_attribute_get(state->radius, 0, point) : 1;
        for (int c = 0; exists && c < 3; c++) {
            own[0][c][lane] =
                (float)(call->frame->position[c][i] - state->points->position[c][point]);
            own[1][c][lane] = (float)brine_attribute_get(state->rotate, c, point);
            own[2][c][lane] = (float)brine_attribute_get(state->up, c, point);
        }
    }
    placement result = {vload(nearest[0] + first) > 0,
                        vvec3_load((float *[]){own[0][0], own[0][1], own[0][2]}, 0),
                        .radius = vload(radii)};
    brine_turn_axes(result.axes, vvec3_load((float *[]){own[1][0], own[1][1], own[1][2]}, 0));
    brine_tilt_axes(result.axes, vvec3_load((float *[]){own[2][0], own[2][1], own[2][2]}, 0));
    return result;
}

static float local_limit(const brine_node *node, const state *state) {
    return (float)(((const instancing *)node->parameters)->size +
                   state->margin / brine_max(state->sizes.least, 1e-12));
}

BRINE_PLAIN_KERNEL(warp_instance) {
    float limit = local_limit(call->node, call->state);
    BRINE_EACH_VECTOR (i, call->count) {
        placement at = place(call, i);
        for (int c = 0; c < 3; c++)
            vstore_double(call->warped->position[c] + i,
                          vwiden(vclamp(vdot(at.away, at.axes[c]) / at.radius, -limit, limit)));
        vstore(call->warped->width + i, vload(call->frame->width + i) / at.radius);
    }
}

static void warp_region(const brine_bound *bound, brine_region *warped) {
    double limit = local_limit(bound->node, bound->state);
    *warped = (brine_region){{{-limit, -limit, -limit}, {limit, limit, limit}}, {0, INFINITY}};
}

/* Everything is cut off at the copy's sphere. For a surface that is an intersection, so it has no
 * jump. */
BRINE_KERNEL(evaluate_copy) {
    const state *state = call->state;
    float size = (float)((const instancing *)call->node->parameters)->size;
    bool is_surface = call->node->traits.role == BRINE_SURFACE;
    BRINE_EACH_VECTOR (i, call->count) {
        placement at = place(call, i);
        vfloat length = vsqrt(vdot(at.away, at.away));
        vdual sphere = {length - at.radius * size, vvec3_scale(at.away, vinverse(length))};
        for (int c = 0; c < brine_components(call->node); c++) {
            vdual own = vdual_load(call->inputs[MODEL], c, i, gradient);
            vvec3 slope = vvec3_scale(own.gradient, 1.0F / at.radius);
            own.gradient =
                vvec3_fma(at.axes[0], slope.x,
                          vvec3_fma(at.axes[1], slope.y, vvec3_scale(at.axes[2], slope.z)));
            if (is_surface) {
                own = vdual_scale(own, at.radius);
                own = vdual_select(own.value > sphere.value, own, sphere);
            }
            vint counts = at.exists & (is_surface ? own.value < state->margin : sphere.value < 0);
            vdual_store(
                call->result, c, i,
                vdual_select(counts, own, vdual_constant(vsplat(is_surface ? state->margin : 0))),
                gradient);
        }
    }
}

static void range_copy(brine_bound *bound) {
    const state *state = bound->state;
    const brine_range *model = bound->inputs[MODEL];
    bool is_surface = bound->node->traits.role == BRINE_SURFACE;
    double elsewhere = is_surface ? state->margin : 0;
    *bound->result = (brine_range){{{elsewhere, elsewhere}}, 0, INFINITY};
    if (bound->inputs[NEAREST]->value[0].high <= 0)
        return;
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = is_surface ? (brine_interval){-state->reach, elsewhere}
                                             : brine_hull(model->value[c], (brine_interval){0});
    bound->result->lipschitz = is_surface ? brine_max(model->lipschitz, 1) * (1 + 1e-5) : INFINITY;
    bound->result->feature_size =
        brine_min(model->feature_size, 1) * brine_max(state->sizes.least, state->sizes.mean / 8);
}

static bool infer_copy(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = node->inputs[MODEL]->traits.kind;
    traits->role = node->inputs[MODEL]->traits.role;
    traits->needs_distance = traits->role == BRINE_SURFACE;
    return true;
}

/* ---- instance ---- */

enum {
    INPUT,
    INSTANCE_POINTS,
    RADIUS,
    ROTATE_INPUT,
    UP_INPUT
};

#define NUMBER(name, value)                                                                        \
    { name, BRINE_VALUE_NUMBER, .number = (value) }

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const instancing *self = node->parameters;
    const brine_node *model = node->inputs[INPUT], *sum = NULL;
    const brine_node *points = brine_make_sized_points(builder, node, INSTANCE_POINTS);
    points = brine_make_with_attribute(builder, points, BRINE_ROTATE_ATTRIBUTE ":vec3",
                                       node->inputs[ROTATE_INPUT]);
    points = brine_make_with_attribute(builder, points, BRINE_UP_ATTRIBUTE ":vec3",
                                       node->inputs[UP_INPUT]);
    if (model->traits.kind == BRINE_GEOMETRY)
        return BRINE_MAKE(
            builder, "mesh_copies", {.node = model}, {.node = points},
            {.type = BRINE_VALUE_TEXT, .text = self->attributes ? self->attributes : ""});
    for (int rank = 0; rank < self->overlap; rank++) {
        const brine_node *nearest = BRINE_MAKE(builder, "nearest_point", {.node = points},
                                               NUMBER("size", self->size), NUMBER("rank", rank));
        const brine_node *copy =
            BRINE_MAKE(builder, "placed_copy", {.node = points}, {.node = nearest}, {.node = model},
                       NUMBER("size", self->size));
        sum = rank ? BRINE_MAKE(builder, model->traits.role == BRINE_SURFACE ? "union" : "add",
                                {.node = sum}, {.node = copy})
                   : copy;
    }
    const brine_node *whole = BRINE_MAKE(
        builder, "instance_channels", {.node = sum}, {.node = points}, NUMBER("size", self->size),
        {"attributes", BRINE_VALUE_TEXT, .text = self->attributes ? self->attributes : ""});
    return whole ? brine_make_moving(builder, whole) : NULL;
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    const instancing *self = node->parameters;
    return brine_make_point_channel(builder, node->inputs[1], name, self->attributes,
                                    1.5 * self->size, 0);
}

#define SIZE_PARAMETER                                                                             \
    {                                                                                              \
        BRINE_PARAMETER(instancing, size, BRINE_NUMBER),                                           \
            .doc = "The input is cut off this far from its origin.", .initial = {1},               \
            .minimum = 1e-6, .maximum = 1e6                                                        \
    }

static const brine_parameter slot_parameters[] = {
    SIZE_PARAMETER,
    {BRINE_PARAMETER(instancing, rank, BRINE_INTEGER), .doc = "From 0, for the nearest.",
     .maximum = MOST_SLOTS - 1},
    BRINE_ATTRIBUTES_PARAMETER(instancing),
    {0},
};

#define EXAMPLE                                                                                    \
    "b.box { size = 1.1 }:instance { b.scatter { b.sphere { radius = 3 }, spacing = 1.2 }, "       \
    "radius = 0.5, rotate = b.position() * 40, up = b.position() }"
#define SLOT_NODE .example = EXAMPLE, .parameters = {sizeof(instancing), slot_parameters}
#define POINTS_INPUT                                                                               \
    { "points", BRINE_GEOMETRY, "Where the copies are.", BRINE_UNSAMPLED }

BRINE_ONCE brine_node_type BRINE_TYPE(nearest_point) = {
    .name = "nearest_point",
    .doc = "The number of a nearby point, in x and y; x is 0 if there is none.",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_VEC3},
    .inputs = (const brine_input[]){POINTS_INPUT, {0}},
    SLOT_NODE,
    .prepare = prepare,
    .range = range_nearest,
    .evaluate = evaluate_nearest,
};

BRINE_ONCE brine_node_type BRINE_TYPE(placed_copy) = {
    .name = "placed_copy",
    .doc = "A field in the frame of a point.",
    .flags = BRINE_INTERNAL,
    .inputs = (const brine_input[]){POINTS_INPUT,
                                    {"nearest", BRINE_VEC3, "A nearest_point."},
                                    {"model", BRINE_FIELD, "The field.", BRINE_WARPED,
                                     .gate = BRINE_IF_POSITIVE, .gate_input = NEAREST},
                                    {0}},
    SLOT_NODE,
    .infer = infer_copy,
    .prepare = prepare,
    .warp_region = warp_region,
    .range = range_copy,
    .warp = warp_instance,
    .evaluate = evaluate_copy,
};

BRINE_ONCE brine_node_type BRINE_TYPE(instance_channels) = {
    .name = "instance_channels",
    .doc = "Gives copies the channels of their points.",
    .flags = BRINE_INTERNAL | BRINE_POINTWISE,
    .inputs = (const brine_input[]){{"input", BRINE_FIELD, "The copies."}, POINTS_INPUT, {0}},
    SLOT_NODE,
    .infer = brine_infer_like_first,
    .channel = channel,
    .range = brine_range_first,
    .evaluate = brine_evaluate_first,
};

static const brine_input inputs[] = {
    {"input", BRINE_FIELD | BRINE_GEOMETRY,
     "Any field or a mesh, about its origin. Its metre becomes each point's radius."},
    BRINE_POINTS_AND_RADIUS,
    {"rotate", BRINE_VEC3, "Degrees about x, then y, then z, for each point.", BRINE_DEFAULTED},
    {"up", BRINE_VEC3, "Where the copy's y then turns to, such as a normal; 0 leaves it.",
     BRINE_DEFAULTED},
    {0},
};

static const brine_parameter parameters[] = {
    SIZE_PARAMETER,
    {BRINE_PARAMETER(instancing, overlap, BRINE_INTEGER),
     .doc = "How many of the nearest copies count at one place.", .initial = {4}, .minimum = 1,
     .maximum = MOST_SLOTS},
    BRINE_ATTRIBUTES_PARAMETER(instancing),
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(instance) = {
    .name = "instance",
    .doc = "A copy of a field on each point, with no voxels. Surfaces are united, and other fields "
           "are added. Copies of a mesh are one mesh, or instances in a renderer.",
    .example = EXAMPLE,
    .inputs = inputs,
    .parameters = {sizeof(instancing), parameters},
    .expand = expand,
};
