/* Which rigid bodies are nearest to a sample, by a tree of their boxes. */
#include "nodes/space/rigid_copies.h"

#include "brine_rigid.h"
#include "engine/base/affine.h"

enum {
    MOST_DEPTH = 64
};

/* ---- Preparing ---- */

#ifndef BRINE_KERNELS_ONLY

static bool read_copies(state *self, const brine_geometry *points, brine_error *error) {
    const char *const names[] = {"axis_x", "axis_y", "axis_z", "velocity", "spin",
                                 "rest",   "low",    "high",   "scale",    "id"};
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

const void *brine_prepare_copies(const brine_setup *setup, brine_error *error) {
    const brine_geometry *points = brine_setup_geometry(setup, setup->node->inputs[0], error);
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

#endif

/* ---- nearest_copies ---- */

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

#ifndef BRINE_KERNELS_ONLY
double brine_distance_to_copies(const state *self, const double at[3]) {
    return rank_at(self, at, 0).distances[0];
}
#endif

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

BRINE_ONCE brine_node_type BRINE_TYPE(nearest_copies) = {
    .name = "nearest_copies",
    .doc = "The three bodies whose boxes are nearest, each counted from 1; or 0 where there are "
           "fewer.",
    .example = EXAMPLE,
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_VEC3},
    .inputs = (const brine_input[]){POINTS_INPUT, {0}},
    .prepare = brine_prepare_copies,
    .range = range_nearest,
    .evaluate = evaluate_nearest_copies,
};
