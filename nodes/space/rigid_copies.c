/* Reading a field, and a velocity, in the frame of the rigid body that an index names. */
#include "nodes/space/rigid_copies.h"

#include "brine_rigid.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/grid_field.h"
#include "engine/nodekit/pose.h"

/* A rigid_copy's and a copy_motion's inputs, and their `output`. */
enum {
    POINTS,
    INDEX, /* of a point, from 1; or 0 for none */
    MODEL
};

enum {
    AS_WRITTEN,
    AS_CHANNEL,
    AS_NUMBER
};

typedef struct copying {
    double margin;
} copying;

/* ---- rigid_copy ---- */

/* Steps through the copies that a vector of samples has, with the mask of each. */
BRINE_INLINE const copy *next_copy(const brine_call *call, size_t i, vint *left, vint *mask) {
    const state *self = call->state;
    vfloat indices = vload(call->inputs[INDEX]->value[0] + i);
    *left &= (indices > 0) & (indices <= (float)self->count);
    if (!vany(*left))
        return NULL;
    float index = indices[__builtin_ctz(vbits(*left))];
    *mask = *left & (indices == index);
    *left &= ~*mask;
    return &self->copies[(size_t)index - 1];
}

BRINE_PLAIN_KERNEL(warp_rigid_copy) {
    const state *self = call->state;
    BRINE_EACH_VECTOR (i, call->count) {
        vvec3 local = {{0}};
        vfloat shrink = vsplat(1);
        vint left = vwithin(i, call->count), mask;
        for (const copy *own; (own = next_copy(call, i, &left, &mask));) {
            local = vvec3_select(mask, offset_in(own, call->frame, i), local);
            shrink = vselect(mask, vsplat((float)(1 / own->scale)), shrink);
        }
        const vfloat parts[] = {local.x, local.y, local.z};
        for (int c = 0; c < 3; c++)
            vstore_double(call->warped->position[c] + i,
                          vdouble_add(vwiden(parts[c] * shrink), vdouble_splat(self->middle[c])));
        vstore(call->warped->width + i, vload(call->frame->width + i) * shrink);
    }
}

static bool is_distance(const brine_node *node) {
    return node->output == AS_WRITTEN && node->traits.role == BRINE_SURFACE;
}

BRINE_KERNEL(evaluate_rigid_copy) {
    bool cuts = is_distance(call->node);
    for (int c = 0; c < brine_components(call->node); c++) {
        BRINE_EACH_VECTOR (i, call->count) {
            vdual result = vdual_constant(vsplat(cuts ? BRINE_EMPTY_DISTANCE : 0));
            vint left = vwithin(i, call->count), mask;
            for (const copy *own; (own = next_copy(call, i, &left, &mask));) {
                vdual read = vdual_load(call->inputs[MODEL], c, i, gradient);
                if (cuts) {
                    vdual box =
                        box_distance(offset_in(own, call->frame, i), vvec3_splat(own->half));
                    read.value *= (float)own->scale;
                    read = vdual_select((box.value > 0) & (box.value > read.value), box, read);
                }
                vvec3 slope =
                    vvec3_scale(read.gradient, vsplat(cuts ? 1 : (float)(1 / own->scale)));
                read.gradient =
                    vvec3_fma(vvec3_splat(own->axes[0]), slope.x,
                              vvec3_fma(vvec3_splat(own->axes[1]), slope.y,
                                        vvec3_scale(vvec3_splat(own->axes[2]), slope.z)));
                result = vdual_select(mask, read, result);
            }
            vdual_store(call->result, c, i, result, gradient);
        }
    }
}

/* The one copy that an index may be within a region; or NULL. */
static const copy *only_copy(const brine_bound *bound) {
    const state *self = bound->state;
    double most = bound->inputs[INDEX]->value[0].high;
    return most >= 1 && most <= (double)self->count ? &self->copies[(size_t)most - 1] : NULL;
}

/* Bounds the distance from a region's points to a copy's box, or to the nearest box. */
static brine_interval distance_to_boxes(const state *self, const copy *only,
                                        const brine_box *region) {
    double middle[3], apart[3], radius = brine_box_center(region, middle);
    const brine_box *all = &self->boxes[1];
    for (int c = 0; c < 3; c++)
        apart[c] =
            brine_max(brine_max(all->low[c] - region->high[c], region->low[c] - all->high[c]), 0);
    if (!isfinite(radius))
        return (brine_interval){brine_length(apart), INFINITY};
    double least = only ? distance_to_copy(only, middle) : brine_distance_to_copies(self, middle);
    double most = only ? least + radius : brine_max(least + radius, 0) + REACH * self->radius;
    return brine_round_out((brine_interval){brine_max(brine_length(apart), least - radius), most},
                           fabs(least) + self->radius);
}

static void warp_region(const brine_bound *bound, brine_region *warped) {
    const state *self = bound->state;
    const brine_region *region = bound->region;
    const copy *only = only_copy(bound);
    *warped = (brine_region){{{0}}, region->width};
    if (!self->count || bound->inputs[INDEX]->value[0].high <= 0)
        return;
    double reach = (brine_max(distance_to_boxes(self, only, &region->box).high, 0) + self->radius) /
                   self->scales.low;
    brine_affine to_local = {{{0}}};
    for (int axis = 0; axis < 3; axis++) {
        warped->box.low[axis] = self->middle[axis] - reach;
        warped->box.high[axis] = self->middle[axis] + reach;
        for (int c = 0; only && c < 3; c++)
            to_local.rows[axis][c] = only->axes[axis][c] / only->scale;
        to_local.rows[axis][3] =
            only ? self->middle[axis] - brine_dot(to_local.rows[axis], only->middle) : 0;
    }
    if (only)
        warped->box = brine_affine_box(&to_local, &region->box);
    for (int c = 0; c < 3; c++) {
        warped->box.low[c] -= 1e-6 * brine_min(reach, BRINE_WORLD_LIMIT);
        warped->box.high[c] += 1e-6 * brine_min(reach, BRINE_WORLD_LIMIT);
    }
    warped->width = (brine_interval){region->width.low / self->scales.high * (1 - 1e-6),
                                     region->width.high / self->scales.low * (1 + 1e-6)};
}

static void range_copy(brine_bound *bound) {
    const state *self = bound->state;
    const brine_range *model = bound->inputs[MODEL];
    brine_interval index = bound->inputs[INDEX]->value[0];
    double absent = is_distance(bound->node) ? BRINE_EMPTY_DISTANCE : 0;
    brine_interval elsewhere = {absent, absent};
    *bound->result = (brine_range){{elsewhere, elsewhere, elsewhere}, 0, INFINITY};
    if (!self->count || index.high <= 0)
        return;
    for (int c = 0; c < brine_components(bound->node); c++) {
        brine_interval value = model->value[c];
        if (is_distance(bound->node)) {
            const copy *only = only_copy(bound);
            brine_interval boxes = distance_to_boxes(self, only, &bound->region->box);
            value = brine_product(value,
                                  only ? (brine_interval){only->scale, only->scale} : self->scales);
            value = (brine_interval){value.low - 1e-6 * fabs(value.low),
                                     value.high + 1e-6 * fabs(value.high)};
            value.low = boxes.low > 0 ? brine_max(value.low, boxes.low) : value.low;
            value.high = boxes.high > 0 ? brine_max(value.high, boxes.high) : value.high;
        }
        bound->result->value[c] = index.low > 0 ? value : brine_hull(value, elsewhere);
    }
    bound->result->lipschitz =
        is_distance(bound->node) ? brine_max(model->lipschitz, 1) * (1 + 1e-5) : INFINITY;
    bound->result->feature_size = model->feature_size * self->scales.low;
}

static bool infer_copy(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = node->inputs[MODEL]->traits.kind;
    traits->role = node->inputs[MODEL]->traits.role;
    traits->needs_distance = traits->role == BRINE_SURFACE;
    return true;
}

static const brine_node *channel_of_copy(brine_builder *builder, const brine_node *node,
                                         const char *name, const brine_node *const *inputs,
                                         bool found) {
    brine_node model = *node;
    bool is_velocity = strcmp(name, "velocity") == 0;
    if (!is_velocity && strcmp(name, BRINE_BODY_CHANNEL) != 0) {
        model.output = AS_CHANNEL;
        return brine_channel_alike(builder, &model, name, inputs, found);
    }
    const brine_node *motion =
        BRINE_MAKE(builder, "copy_motion", {.node = inputs[POINTS]}, {.node = inputs[INDEX]},
                   BRINE_NAMED_NUMBER("margin", ((const copying *)node->parameters)->margin));
    if (is_velocity || !motion)
        return motion;
    model = *motion;
    model.output = AS_NUMBER;
    return brine_make_like(builder, &model);
}

/* ---- copy_motion ---- */

/* Far from a spinning body its velocity would be vast, so it is that of the nearest place within
 * the margin. */
static inline double longest_arm(const copy *own, const brine_node *node) {
    return brine_length(own->half) / (1 + SLACK) + ((const copying *)node->parameters)->margin;
}

BRINE_INLINE vvec3 velocity_of(const copy *own, const brine_call *call, size_t i) {
    float reach = (float)longest_arm(own, call->node);
    vvec3 arm = vposition(call->frame, i, own->middle);
    arm = vvec3_scale(arm, reach / vmax(vsqrt(vdot(arm, arm)), vsplat(reach)));
    return vvec3_add(vvec3_splat(own->velocity), vcross(vvec3_splat(own->velocity + 3), arm));
}

BRINE_PLAIN_KERNEL(evaluate_copy_motion) {
    bool is_number = call->node->output == AS_NUMBER;
    BRINE_EACH_VECTOR (i, call->count) {
        vvec3 result = {{0}};
        vint left = vwithin(i, call->count), mask;
        for (const copy *own; (own = next_copy(call, i, &left, &mask));)
            result = vvec3_select(
                mask, is_number ? (vvec3){vsplat((float)own->id + 1)} : velocity_of(own, call, i),
                result);
        if (is_number)
            vstore(call->result->value[0] + i, result.x);
        else
            vvec3_store(call->result->value, i, result);
    }
}

static void include_motion(const copy *own, const brine_node *node, brine_interval values[3]) {
    double swing = brine_length(own->velocity + 3) * longest_arm(own, node);
    for (int c = 0; c < 3; c++) {
        double middle = node->output == AS_NUMBER ? own->id + 1 : own->velocity[c];
        values[c] =
            brine_hull(values[c], brine_round_out((brine_interval){middle - swing, middle + swing},
                                                  fabs(middle) + swing));
    }
}

static const void *prepare_motion(const brine_setup *setup, brine_error *error) {
    state *self = (state *)brine_prepare_copies(setup, error);
    for (size_t i = 0; self && i < self->count; i++)
        include_motion(&self->copies[i], setup->node, self->values);
    return self;
}

static void range_motion(brine_bound *bound) {
    const state *self = bound->state;
    const copy *only = only_copy(bound);
    brine_interval index = bound->inputs[INDEX]->value[0];
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = index.high > 0 && !only ? self->values[c] : (brine_interval){0};
    if (only)
        include_motion(only, bound->node, bound->result->value);
    bound->result->lipschitz = index.high <= 0         ? 0
                               : only && index.low > 0 ? 1.001 * brine_length(only->velocity + 3)
                                                       : INFINITY;
}

static bool infer_motion(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = node->output == AS_NUMBER ? BRINE_FLOAT : BRINE_VEC3;
    return true;
}

/* ---- rigid_copies ---- */

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *model = node->inputs[0], *points = node->inputs[1];
    bool are_many = brine_is_many_bodies(builder, points);
    size_t slots = are_many && model->traits.role == BRINE_SURFACE ? SLOTS : 1;
    const brine_node *nearest =
        are_many ? BRINE_MAKE(builder, "nearest_copies", {.node = points}) : NULL;
    brine_value copies[SLOTS];
    for (size_t slot = 0; slot < slots && !builder->failed; slot++) {
        const brine_node *index =
            are_many ? brine_make_channel(builder, nearest, (const char *[]){"x", "y", "z"}[slot])
                     : brine_make_number(builder, 1);
        copies[slot] = (brine_value){
            .node = BRINE_MAKE(
                builder, "rigid_copy", {.node = points}, {.node = index}, {.node = model},
                BRINE_NAMED_NUMBER("margin", ((const copying *)node->parameters)->margin))};
    }
    if (builder->failed)
        return NULL;
    const brine_node *still =
        slots == 1 ? copies->node : brine_make(builder, "union", copies, slots);
    if (!still || still->traits.kind != BRINE_FLOAT ||
        strcmp(points->type->name, "rigid_body") == 0)
        return still;
    return brine_make_carried(builder, still, brine_make_channel(builder, still, "velocity"),
                              brine_make(builder, "time_offset", NULL, 0));
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(copying, margin, BRINE_NUMBER), .unit = "m",
     .doc = "Around a copy, within which its velocity is rigid.", .maximum = BRINE_HUGE},
    {0},
};

#define INDEX_INPUT                                                                                \
    { "index", BRINE_FLOAT, "One of the points, from 1; or 0." }
#define COPY_NODE                                                                                  \
    .example = EXAMPLE, .flags = BRINE_INTERNAL, .parameters = {sizeof(copying), parameters}

BRINE_ONCE brine_node_type BRINE_TYPE(rigid_copy) = {
    .name = "rigid_copy",
    .doc = "A field in the frame of one of some bodies.",
    COPY_NODE,
    .inputs = (const brine_input[]){POINTS_INPUT,
                                    INDEX_INPUT,
                                    {"model", BRINE_FIELD, "The field.",
                                     BRINE_WARPED | BRINE_CARRIES, .gate = BRINE_IF_POSITIVE,
                                     .gate_input = INDEX},
                                    {0}},
    .infer = infer_copy,
    .channel = channel_of_copy,
    .prepare = brine_prepare_copies,
    .warp_region = warp_region,
    .range = range_copy,
    .warp = warp_rigid_copy,
    .evaluate = evaluate_rigid_copy,
};

BRINE_ONCE brine_node_type BRINE_TYPE(copy_motion) = {
    .name = "copy_motion",
    .doc = "The velocity of one of some bodies, or its number.",
    COPY_NODE,
    .traits = {.numeric_gradient = true},
    .inputs = (const brine_input[]){POINTS_INPUT, INDEX_INPUT, {0}},
    .infer = infer_motion,
    .prepare = prepare_motion,
    .range = range_motion,
    .evaluate = evaluate_copy_motion,
};

BRINE_ONCE brine_node_type BRINE_TYPE(rigid_copies) = {
    .name = "rigid_copies",
    .doc = "A field on each of some rigid bodies.",
    COPY_NODE,
    .inputs = (const brine_input[]){{"input", BRINE_FIELD, "The field, as the shape was modelled."},
                                    POINTS_INPUT,
                                    {0}},
    .expand = expand,
};
