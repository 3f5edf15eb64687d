/* A field on each of some rigid bodies, which is what `follow` makes of their motion. A sample
 * reads the field in the frames of the three bodies whose boxes are nearest. Unlike `instance`, it
 * is a distance however far away, and has each copy's exact velocity. */
#include "brine_rigid.h"

#include "brine_kernel.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/grid_field.h"
#include "engine/nodekit/pose.h"
#include "engine/spatial/kd_tree.h"

#define SLACK                                                                                      \
    0.25 /* of a shape's radius: the field is cut off this far outside the shape's box             \
          */
#define REACH                                                                                      \
    0.6 /* of the largest radius: a box that is this much further than the nearest is passed over  \
         */

enum {
    SLOTS = 3,
    MOST_DEPTH = 64
};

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

typedef struct copy {
    double middle[3], axes[3][3], half[3]; /* of its box */
    double scale, velocity[6], id;
} copy;

typedef struct state {
    size_t count;
    copy *copies;
    double middle[3]; /* of the box, in the shape's space */
    brine_interval scales;
    double radius;            /* of the largest box */
    brine_interval values[3]; /* a copy_motion's, anywhere */
    const brine_kd_tree *tree;
    brine_box *boxes; /* by the tree's boxes: around their copies */
} state;

/* ---- Preparing ---- */

static bool read_copies(state *self, const brine_geometry *points, brine_error *error) {
    const char *const names[] = {"axis_x", "axis_y", "axis_z", "velocity", "spin",
                                 "rest",   "low",    "high",   "radius",   "id"};
    const brine_attribute *attributes[BRINE_COUNT_OF(names)];
    for (size_t k = 0; k < BRINE_COUNT_OF(names); k++)
        if (!(attributes[k] = brine_geometry_require(points, names[k], k < 8 ? 3 : 1, error)))
            return false;
    for (size_t i = 0; i < self->count; i++) {
        copy *own = &self->copies[i];
        double vectors[8][3], arm[3] = {0};
        for (int k = 0; k < 8; k++)
            brine_attribute_vector(attributes[k], i, vectors[k]);
        const double *rest = vectors[5], *low = vectors[6], *high = vectors[7];
        own->scale = brine_attribute_get(attributes[8], 0, i);
        own->id = brine_attribute_get(attributes[9], 0, i);
        memcpy(own->axes, vectors, sizeof own->axes);
        for (int axis = 0; axis < 3; axis++) {
            self->middle[axis] = (low[axis] + high[axis]) / 2;
            own->half[axis] =
                own->scale * (high[axis] - low[axis] + SLACK * brine_distance(low, high)) / 2;
            for (int c = 0; c < 3; c++)
                arm[c] += own->scale * (self->middle[axis] - rest[axis]) * own->axes[axis][c];
        }
        brine_point_velocity((const double *)(vectors + 3), arm, own->velocity);
        for (int c = 0; c < 3; c++) {
            own->middle[c] = points->position[c][i] + arm[c];
            own->velocity[3 + c] = vectors[4][c];
        }
        self->scales = brine_hull(self->scales, (brine_interval){own->scale, own->scale});
        self->radius = brine_max(self->radius, brine_length(own->half));
    }
    return true;
}

static void bound_tree(const state *self) {
    const brine_kd_tree *tree = self->tree;
    for (size_t index = 2 * tree->leaves; index-- > 1;) {
        brine_box *box = &self->boxes[index];
        *box = index < tree->leaves ? self->boxes[2 * index] : brine_box_empty();
        if (index < tree->leaves)
            brine_box_include(box, &self->boxes[2 * index + 1]);
        for (size_t i = tree->boxes[index].first;
             index >= tree->leaves && i < tree->boxes[index].end; i++) {
            const copy *own = &self->copies[tree->order[i]];
            for (int c = 0; c < 3; c++) {
                box->low[c] =
                    brine_min(box->low[c], own->middle[c] - 1.001 * brine_length(own->half));
                box->high[c] =
                    brine_max(box->high[c], own->middle[c] + 1.001 * brine_length(own->half));
            }
        }
    }
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const brine_geometry *points = brine_setup_geometry(setup, setup->node->inputs[POINTS], error);
    state *self = points ? brine_setup_allocate(setup, sizeof *self, error) : NULL;
    if (!self || !(self->count = points->point_count))
        return self;
    self->scales = (brine_interval){INFINITY, 0};
    if (!(self->copies = brine_setup_allocate(setup, self->count * sizeof(copy), error)) ||
        !read_copies(self, points, error) ||
        !(self->tree = brine_kd_tree_prepare(setup, points, error)) ||
        !(self->boxes =
              brine_setup_allocate(setup, 2 * self->tree->leaves * sizeof(brine_box), error)))
        return NULL;
    bound_tree(self);
    return self;
}

/* ---- nearest_copies ---- */

/* From the middle of a copy's box, along its axes. */
BRINE_INLINE vvec3 offset_in(const copy *own, const brine_frame *frame, size_t i) {
    vvec3 away = vposition(frame, i, own->middle);
    return (vvec3){vdot(away, vvec3_splat(own->axes[0])), vdot(away, vvec3_splat(own->axes[1])),
                   vdot(away, vvec3_splat(own->axes[2]))};
}

/* The signed distance to a box about the origin, with its gradient outside. */
BRINE_INLINE vdual box_distance(vvec3 at, vvec3 half) {
    vvec3 beyond = {vabs(at.x) - half.x, vabs(at.y) - half.y, vabs(at.z) - half.z};
    vvec3 out = {vflip(vmax(beyond.x, vsplat(0)), at.x), vflip(vmax(beyond.y, vsplat(0)), at.y),
                 vflip(vmax(beyond.z, vsplat(0)), at.z)};
    vfloat length = vsqrt(vdot(out, out));
    return (vdual){length + vmin(vmax(beyond.x, vmax(beyond.y, beyond.z)), vsplat(0)),
                   vvec3_scale(out, vinverse(length))};
}

typedef struct ranking {
    vfloat distances[SLOTS], indices[SLOTS];
} ranking;

/* Ties go to the first copy, so that the order of the search changes nothing. */
BRINE_INLINE void rank(ranking *best, vfloat distance, vfloat index) {
    for (int slot = 0; slot < SLOTS; slot++) {
        vfloat held = best->distances[slot], held_index = best->indices[slot];
        vint wins = (distance < held) | ((distance == held) & (index < held_index));
        best->distances[slot] = vselect(wins, distance, held);
        best->indices[slot] = vselect(wins, index, held_index);
        distance = vselect(wins, held, distance);
        index = vselect(wins, held_index, index);
    }
}

BRINE_INLINE vfloat furthest_counted(const state *self, const ranking *best) {
    return vmax(best->distances[0], vsplat(0)) + (float)(REACH * self->radius);
}

BRINE_INLINE vfloat distance_to_branch(const state *self, size_t index, const brine_frame *frame,
                                       size_t i) {
    const brine_box *box = &self->boxes[index];
    double middle[3], half[3];
    for (int c = 0; c < 3; c++) {
        middle[c] = (box->low[c] + box->high[c]) / 2;
        half[c] = box->high[c] - middle[c];
    }
    return 0.999F *
           vmax(box_distance(vposition(frame, i, middle), vvec3_splat(half)).value, vsplat(0));
}

BRINE_INLINE ranking search(const state *self, const brine_call *call, size_t i) {
    ranking best = {{vsplat(INFINITY), vsplat(INFINITY), vsplat(INFINITY)}};
    const brine_kd_tree *tree = self->tree;
    size_t stack[MOST_DEPTH] = {1};
    for (size_t count = self->count > 0; count;) {
        size_t index = stack[--count];
        vfloat limit =
            vmax(vmin(best.distances[SLOTS - 1], furthest_counted(self, &best)), vsplat(0));
        if (!vany(vwithin(i, call->count) &
                  (distance_to_branch(self, index, call->frame, i) <= limit)))
            continue;
        if (index < tree->leaves) {
            bool is_reversed = distance_to_branch(self, 2 * index + 1, call->frame, i)[0] <
                               distance_to_branch(self, 2 * index, call->frame, i)[0];
            stack[count++] = 2 * index + !is_reversed;
            stack[count++] = 2 * index + is_reversed;
            continue;
        }
        for (size_t k = tree->boxes[index].first; k < tree->boxes[index].end; k++) {
            const copy *own = &self->copies[tree->order[k]];
            vfloat distance =
                box_distance(offset_in(own, call->frame, i), vvec3_splat(own->half)).value;
            if (vany(distance <= best.distances[SLOTS - 1]))
                rank(&best, distance, vsplat((float)tree->order[k] + 1));
        }
    }
    return best;
}

BRINE_KERNEL(evaluate_nearest_copies) {
    const state *self = call->state;
    BRINE_EACH_VECTOR (i, call->count) {
        ranking best = search(self, call, i);
        for (int slot = 0; slot < SLOTS; slot++)
            vdual_store(call->result, slot, i,
                        vdual_constant(vwhere(best.distances[slot] <= furthest_counted(self, &best),
                                              best.indices[slot])),
                        gradient);
    }
}

static double distance_to_copy(const copy *own, const double at[3]) {
    double away[3], beyond[3], deepest = -INFINITY;
    for (int c = 0; c < 3; c++)
        away[c] = at[c] - own->middle[c];
    for (int axis = 0; axis < 3; axis++) {
        beyond[axis] = fabs(brine_dot(away, own->axes[axis])) - own->half[axis];
        deepest = brine_max(deepest, beyond[axis]);
        beyond[axis] = brine_max(beyond[axis], 0);
    }
    return brine_length(beyond) + brine_min(deepest, 0);
}

/* At one point, with a slot to spare. */
typedef struct nearest {
    double distances[SLOTS + 1], indices[SLOTS + 1];
} nearest;

/* It recurses as deep as the tree, and passes over what is `slack` further than the nearest. */
static void rank_within(const state *self, size_t index, const double at[3], double slack,
                        nearest *best) {
    const brine_kd_tree *tree = self->tree;
    double limit =
        brine_max(brine_min(best->distances[SLOTS], brine_max(best->distances[0], 0) + slack), 0);
    if (brine_squares_to_box(&self->boxes[index], at).low > limit * limit)
        return;
    if (index < tree->leaves) {
        size_t first = 2 * index + (brine_squares_to_box(&self->boxes[2 * index + 1], at).low <
                                    brine_squares_to_box(&self->boxes[2 * index], at).low);
        rank_within(self, first, at, slack, best);
        rank_within(self, first ^ 1, at, slack, best);
        return;
    }
    for (size_t k = tree->boxes[index].first; k < tree->boxes[index].end; k++) {
        double distance = distance_to_copy(&self->copies[tree->order[k]], at);
        for (int slot = SLOTS; slot >= 0 && distance < best->distances[slot]; slot--) {
            if (slot < SLOTS) {
                best->distances[slot + 1] = best->distances[slot];
                best->indices[slot + 1] = best->indices[slot];
            }
            best->distances[slot] = distance;
            best->indices[slot] = tree->order[k] + 1;
        }
    }
}

static nearest rank_at(const state *self, const double at[3], double slack) {
    nearest best = {{INFINITY, INFINITY, INFINITY, INFINITY}};
    rank_within(self, 1, at, slack, &best);
    return best;
}

/* Where a slot can hold only one copy, that is the top of its range. Elsewhere the top is above
 * them all. */
static void range_nearest(brine_bound *bound) {
    const state *self = bound->state;
    double middle[3], radius = brine_box_center(&bound->region->box, middle);
    bool is_small = self->count && isfinite(radius);
    nearest best =
        is_small ? rank_at(self, middle, REACH * self->radius + 4.1 * radius + 1e-4 * self->radius)
                 : (nearest){{0}};
    double doubt = 2 * radius + 1e-5 * (self->radius + fabs(best.distances[0]));
    double furthest = brine_max(best.distances[0], 0) + REACH * self->radius;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        double own = best.distances[slot];
        bool is_sure = is_small && best.distances[slot + 1] > own + doubt &&
                       (!slot || best.distances[slot - 1] < own - doubt);
        brine_interval index = {slot == 0 || (is_small && own < furthest - doubt),
                                is_sure ? best.indices[slot] : (double)self->count + 1};
        bound->result->value[slot] = slot >= self->count || (is_small && own > furthest + doubt)
                                         ? (brine_interval){0}
                                         : index;
    }
}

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
    double least = only ? distance_to_copy(only, middle) : rank_at(self, middle, 0).distances[0];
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
    state *self = (state *)prepare(setup, error);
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

#define EXAMPLE                                                                                    \
    "(function(bits) return b.sphere { radius = 0.5 }:follow { b.liquid { initial = b.plane {}, "  \
    "domain = b.box { size = 4 }, voxel = 0.25, bodies = { bits } }:motion(bits) } end)"           \
    "(b.rigid_body { b.box {}, b.points { positions = { { -1, 0, 0 }, { 1, 0.5, 0 } } }, scale = " \
    "0.8, rotate = b.position() * 40, spin = 50 })"
#define POINTS_INPUT                                                                               \
    { "points", BRINE_GEOMETRY, "The bodies' motion.", BRINE_UNSAMPLED }
#define INDEX_INPUT                                                                                \
    { "index", BRINE_FLOAT, "One of the points, from 1; or 0." }
#define COPY_NODE                                                                                  \
    .example = EXAMPLE, .flags = BRINE_INTERNAL, .parameters = {sizeof(copying), parameters}

BRINE_ONCE brine_node_type BRINE_TYPE(nearest_copies) = {
    .name = "nearest_copies",
    .doc = "The three bodies whose boxes are nearest, each counted from 1; or 0 where there are "
           "fewer.",
    COPY_NODE,
    .traits = {BRINE_VEC3},
    .inputs = (const brine_input[]){POINTS_INPUT, {0}},
    .prepare = prepare,
    .range = range_nearest,
    .evaluate = evaluate_nearest_copies,
};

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
    .prepare = prepare,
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
