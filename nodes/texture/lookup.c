/* The reference position at a sample, after McDuffee and van Swaij, "Procedural Fluid Textures"
 * (2018). Each sphere that holds the sample extrapolates its own reference to it, and the results
 * are blended by a radial basis function, so a rigid motion is reproduced exactly. */
#include "engine/nodekit/sizes.h"
#include "engine/spatial/nearby.h"
#include "nodes/texture/texture.h"

#include "engine/base/map.h"
#include "engine/spatial/kd_tree.h"

#define LEAST_WEIGHT 1e-15F
#define RESTRAINT 0.02 /* on the fitted slopes, which edges say little of across the surface */

enum {
    POINTS,
    SHIFT,
    SLOPES = BRINE_REFERENCE_VECTORS, /* three more vectors: the axes, with the mesh's stretch */
    ARRAYS = 3 * (SLOPES + 3) + 4     /* with the centres and radii */
};

typedef struct sphere_box {
    float low[3], high[3];
} sphere_box;

typedef struct references {
    brine_kd_tree tree;
    size_t count;
    double origin[3];  /* of the boxes and centres */
    sphere_box *boxes; /* around the spheres in each of the tree's boxes */

    /* These are in the tree's order, and a vector may be read beyond their ends. */
    float *values[SLOPES + 3][3]; /* 0 if the points lack them */
    float *center[3], *radius;

    brine_interval ranges[SLOPES + 3][3];
    double widest;
} references;

/* ---- Preparing ---- */

static void destroy(void *data) {
    references *self = data;
    brine_kd_tree_release(&self->tree);
    free(self->boxes);
    free(**self->values);
    free(self);
}

static void include(sphere_box *box, int axis, float low, float high) {
    box->low[axis] = low < box->low[axis] ? low : box->low[axis];
    box->high[axis] = high > box->high[axis] ? high : box->high[axis];
}

static void place_spheres(references *self, const brine_geometry *points) {
    const brine_kd_tree *tree = &self->tree;
    const brine_attribute *radii = brine_geometry_find(points, "radius");
    brine_box_center(&tree->boxes[1].bounds, self->origin);
    for (size_t box = 2 * tree->leaves - 1; box > 0; box--) {
        sphere_box *own = &self->boxes[box];
        *own = (sphere_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
        for (size_t child = 2 * box; box < tree->leaves && child <= 2 * box + 1; child++)
            for (int axis = 0; axis < 3; axis++)
                include(own, axis, self->boxes[child].low[axis], self->boxes[child].high[axis]);
        for (size_t i = tree->boxes[box].first; box >= tree->leaves && i < tree->boxes[box].end;
             i++) {
            float radius = self->radius[i] = (float)brine_attribute_get(radii, 0, tree->order[i]);
            for (int axis = 0; axis < 3; axis++) {
                float at = self->center[axis][i] =
                    (float)(points->position[axis][tree->order[i]] - self->origin[axis]);
                include(own, axis, at - radius, at + radius);
            }
        }
    }
}

static bool sort_vector(references *self, const brine_geometry *points, size_t vector,
                        brine_error *error) {
    const char *name = brine_reference_name(vector);
    if (!points->point_count || (vector > 0 && !brine_geometry_find(points, name)))
        return true;
    const brine_attribute *attribute = brine_geometry_require(points, name, 3, error);
    for (int c = 0; attribute && c < 3; c++) {
        brine_summary values = brine_summarise(points, attribute, c);
        if (!(fabs(values.mean) <= BRINE_HUGE))
            return brine_fail(error, "the attribute '%s' is not finite at every point", name);
        self->ranges[vector][c] = (brine_interval){values.least, values.most};
        for (size_t i = 0; i < points->point_count; i++)
            self->values[vector][c][i] =
                (float)brine_attribute_get(attribute, c, self->tree.order[i]);
    }
    return attribute;
}

/* The sums of a least-squares fit along a vertex's edges. */
typedef struct fit {
    brine_affine spread;
    double misses[3][3];
} fit;

static void add_edge(const references *self, fit *fits, size_t from, size_t to) {
    double edge[3];
    for (int axis = 0; axis < 3; axis++)
        edge[axis] = self->center[axis][to] - self->center[axis][from];
    for (int row = 0; row < 3; row++) {
        double miss = self->values[0][row][to] - self->values[0][row][from];
        for (int axis = 0; axis < 3; axis++)
            miss -= self->values[1 + row][axis][from] * edge[axis];
        for (int axis = 0; axis < 3; axis++) {
            fits[from].spread.rows[row][axis] +=
                edge[row] * edge[axis] + (row == axis) * RESTRAINT * brine_dot(edge, edge);
            fits[from].misses[row][axis] += miss * edge[axis];
        }
    }
}

static void set_slopes(references *self, size_t point, const fit *fit) {
    brine_affine inverse;
    bool has_edges = brine_affine_invert(&fit->spread, &inverse);
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++) {
            float slope = self->values[SLOPES + row][axis][point] =
                self->values[1 + row][axis][point] +
                (has_edges ? (float)brine_dot(inverse.rows[axis], fit->misses[row]) : 0);
            self->ranges[SLOPES + row][axis] =
                brine_hull(self->ranges[SLOPES + row][axis], (brine_interval){slope, slope});
        }
    }
}

/* The axes do not stretch, so alone they would give a stretched pattern a step at each vertex. */
static bool find_slopes(references *self, const brine_geometry *points) {
    const brine_elements *faces = &points->elements;
    fit *fits = calloc(faces->count ? points->point_count : 1, sizeof *fits);
    uint32_t *sorted = calloc(points->point_count + 1, sizeof *sorted);
    bool ok = fits && sorted;
    for (uint32_t i = 0; ok && i < points->point_count; i++)
        sorted[self->tree.order[i]] = i;
    for (size_t face = 0; ok && face < faces->count; face++) {
        for (size_t end = faces->starts[face + 1], i = faces->starts[face], last = end - 1; i < end;
             last = i++) {
            add_edge(self, fits, sorted[faces->corners[i]], sorted[faces->corners[last]]);
            add_edge(self, fits, sorted[faces->corners[last]], sorted[faces->corners[i]]);
        }
    }
    for (size_t i = 0; ok && i < points->point_count; i++)
        set_slopes(self, i, &fits[faces->count ? i : 0]);
    free(fits);
    free(sorted);
    return ok;
}

typedef struct loading {
    brine_context *context;
    const brine_geometry *points;
} loading;

static brine_resource load(const void *user, brine_error *error) {
    const loading *job = user;
    size_t stride = job->points->point_count + BRINE_LEAF_POINTS;
    references *self = calloc(1, sizeof *self);
    bool ok = (self && (**self->values = calloc(ARRAYS * stride, sizeof(float))) &&
               brine_kd_tree_build(&self->tree, job->context, job->points, error) &&
               (self->boxes = calloc(2 * self->tree.leaves, sizeof *self->boxes))) ||
              brine_fail_memory(error);
    if (ok) {
        float *next = **self->values;
        for (size_t array = 1; array < ARRAYS - 4; array++)
            self->values[array / 3][array % 3] = next += stride;
        for (size_t axis = 0; axis < 3; axis++)
            self->center[axis] = next += stride;
        self->radius = next + stride;
        self->count = job->points->point_count;
        place_spheres(self, job->points);
    }
    for (size_t vector = 0; ok && vector < BRINE_REFERENCE_VECTORS; vector++)
        ok = sort_vector(self, job->points, vector, error);
    if (ok && !(ok = find_slopes(self, job->points)))
        brine_fail_memory(error);
    if (ok)
        self->widest = brine_radii_of(job->points).most;
    else if (self)
        destroy(self);
    return (brine_resource){ok ? self : NULL, (ARRAYS + 6) * stride * sizeof(float), destroy};
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    loading job = {setup->context, brine_setup_geometry(setup, setup->node->inputs[POINTS], error)};
    return job.points ? brine_setup_share(setup, brine_key_add_text(job.points->key, "references"),
                                          load, &job, error)
                      : NULL;
}

/* ---- Sampling ---- */

typedef struct query {
    const references *self;
    size_t vector;
    float at[3];
    float gap; /* outside the nearest sphere */
    size_t nearest;
    vfloat cover;
    vdual weight, sums[3];
} query;

/* From the spheres' centres. */
BRINE_INLINE vvec3 offsets_of(const query *query, size_t i) {
    float *const *center = query->self->center;
    return (vvec3){query->at[0] - vload(center[0] + i), query->at[1] - vload(center[1] + i),
                   query->at[2] - vload(center[2] + i)};
}

BRINE_INLINE void add_spheres(query *query, size_t i, vvec3 offset, vdual weight) {
    query->weight = vdual_add(query->weight, weight);
    for (size_t c = 0; query->vector < BRINE_REFERENCE_VECTORS && c < 3; c++) {
        vdual value = vdual_constant(vload(query->self->values[query->vector][c] + i));
        if (query->vector == 0) {
            value.gradient = vvec3_load(query->self->values[SLOPES + c], i);
            value.value += vdot(value.gradient, offset);
        }
        query->sums[c] = vdual_add(query->sums[c], vdual_multiply(value, weight));
    }
}

/* Returns how far the sample may lie outside another sphere that still matters. Far from all the
 * spheres, one that is nearly the nearest will do, and is found much sooner. */
BRINE_INLINE float visit_leaf(query *query, size_t first, size_t end) {
    for (size_t i = first; i < end; i += BRINE_LANES) {
        vvec3 offset = offsets_of(query, i);
        vint exists = vwithin(0, end - i);
        vfloat radius = vmax(vload(query->self->radius + i), vsplat(1e-12F));
        vfloat square = vdot(offset, offset), gap = vsqrt(square) - radius;
        BRINE_EACH_LIVE (lane, vbits(exists & (gap < query->gap))) {
            query->nearest = gap[lane] < query->gap ? i + lane : query->nearest;
            query->gap = gap[lane] < query->gap ? gap[lane] : query->gap;
        }
        vint holds = exists & (gap <= 1e-4F * radius);
        if (!vany(holds))
            continue;
        vfloat per_square = 1.0F / (radius * radius);
        vfloat left = vwhere(holds, vmax(1.0F - square * per_square, vsplat(0)));
        query->cover += vwhere(holds, vsplat(1));
        add_spheres(query, i, offset,
                    (vdual){left * left, vvec3_scale(offset, -4.0F * left * per_square)});
    }
    return fmaxf(query->gap > 3 * (float)query->self->widest ? 0.7F * query->gap : query->gap, 0);
}

BRINE_INLINE float square_to_box(const sphere_box *box, const float at[3]) {
    float square = 0;
    for (int axis = 0; axis < 3; axis++) {
        float below = box->low[axis] - at[axis], above = at[axis] - box->high[axis];
        float gap = below > above ? below : above;
        square += gap > 0 ? gap * gap : 0;
    }
    return square;
}

/* Depth first, and the nearer child first. */
BRINE_INLINE void visit_spheres(query *query) {
    const references *self = query->self;
    struct {
        size_t box;
        float square;
    } stack[40] = {{1, 0}};
    float reach = INFINITY;
    for (size_t height = 1; height-- > 0;) {
        size_t box = stack[height].box;
        if (stack[height].square > reach * reach)
            continue;
        if (box >= self->tree.leaves) {
            reach = visit_leaf(query, self->tree.boxes[box].first, self->tree.boxes[box].end);
            continue;
        }
        float squares[] = {square_to_box(&self->boxes[2 * box], query->at),
                           square_to_box(&self->boxes[2 * box + 1], query->at)};
        for (size_t turn = 0, child = squares[0] <= squares[1]; turn < 2; turn++, child ^= 1) {
            stack[height].box = 2 * box + child;
            stack[height++].square = squares[child];
        }
    }
}

static void store_component(const brine_call *call, const query *query, size_t i, int c) {
    float share = 1 / vsum(query->weight.value);
    float value = call->result->value[c][i] = vsum(query->sums[c].value) * share;
    if (!call->gradient)
        return;
    vvec3 parts = vvec3_fma(query->weight.gradient, vsplat(-value), query->sums[c].gradient);
    const float slope[] = {vsum(parts.x) * share, vsum(parts.y) * share, vsum(parts.z) * share};
    for (int axis = 0; axis < 3; axis++)
        for (int along = 0; along < 3; along++)
            call->result->gradient[c][axis][i] +=
                slope[along] *
                ((float)(along == axis) + call->inputs[SHIFT]->gradient[along][axis][i]);
}

BRINE_PLAIN_KERNEL(evaluate_lookup) {
    const references *self = call->state;
    brine_clear_result(call);
    for (size_t i = 0; self->count && i < call->count; i++) {
        query query = {self, (size_t)call->node->output, .gap = INFINITY};
        for (int axis = 0; axis < 3; axis++)
            query.at[axis] = (float)(call->frame->position[axis][i] - self->origin[axis]) +
                             call->inputs[SHIFT]->value[axis][i];
        visit_spheres(&query);
        if (query.vector == BRINE_TEXTURE_COVER) {
            call->result->value[0][i] = vsum(query.cover);
            continue;
        }
        if (!(vsum(query.weight.value) > LEAST_WEIGHT))
            add_spheres(&query, query.nearest, offsets_of(&query, query.nearest),
                        vdual_constant(vwhere(vwithin(0, 1), vsplat(1))));
        for (int c = 0; c < 3; c++)
            store_component(call, &query, i, c);
    }
}

/* The most that a sample can lie from a sphere's centre along an axis. */
static double furthest_along(const brine_bound *bound, int axis) {
    const references *self = bound->state;
    const brine_box *box = &bound->region->box;
    return brine_max(box->high[axis] - self->origin[axis] - self->boxes[1].low[axis],
                     self->boxes[1].high[axis] + self->origin[axis] - box->low[axis]) +
           brine_magnitude(bound->inputs[SHIFT]->value[axis]);
}

static void range(brine_bound *bound) {
    const references *self = bound->state;
    int vector = bound->node->output;
    for (int c = 0; c < 3; c++) {
        brine_interval values = vector == BRINE_TEXTURE_COVER
                                    ? (brine_interval){0, (double)self->count}
                                    : self->ranges[vector][c];
        for (int axis = 0; vector == 0 && self->count && axis < 3; axis++)
            values =
                brine_widen(values, brine_times(brine_magnitude(self->ranges[SLOPES + c][axis]),
                                                furthest_along(bound, axis)));
        bound->result->value[c] = brine_round_out(values, 10 * brine_magnitude(values));
    }
    bound->result->lipschitz = self->count ? INFINITY : 0;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = node->output == BRINE_TEXTURE_COVER ? BRINE_FLOAT : BRINE_VEC3;
    return true;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    return node->output == BRINE_TEXTURE_POINTS ? node->inputs[POINTS] : node;
}

BRINE_ONCE brine_node_type BRINE_TYPE(reference_lookup) = {
    .name = "reference_lookup",
    .doc = "The reference position of some spheres, between and beyond them.",
    .example = BRINE_A_TEXTURE ".axis_y",
    .flags = BRINE_INTERNAL,
    .inputs = (const brine_input[]){{"points", BRINE_GEOMETRY, "The spheres.", BRINE_UNSAMPLED},
                                    {"shift", BRINE_FIELD, "From a sample to where it looks."},
                                    {0}},
    .outputs = BRINE_TEXTURE_OUTPUTS,
    .infer = infer,
    .expand = expand,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_lookup,
};
