/* Foam particles as a layer on a surface. Each is a disc of its own radius. The discs are blurred
 * across the surface, and drawn out above and below it, so that ripples and motion blur do not take
 * the surface out of them. */
#include "engine/nodekit/sizes.h"
#include "nodes/points/splats.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/grid_field.h"

#define WIDTH 1.8F  /* a disc's reach, in voxels */
#define HEIGHT 4.0F /* it is whole for half of this, above and below */
#define TRAVEL_VOXEL                                                                               \
    4 /* cover's voxels; the pattern would boil if it followed only a few particles */

/* ---- foam_grid ---- */

typedef struct foam_grid {
    BRINE_GRID_MEMBERS;
    bool travel;
} foam_grid;

typedef struct job {
    brine_splats splats;
    const foam_grid *self;
    const brine_geometry *points;
} job;

/* Across the surface it is (1 - d^2 / h^2)^2, whose integral is a third of its circle's area. */
BRINE_INLINE vfloat paint_disc(const void *peak, vvec3 offset, vfloat old) {
    vfloat left =
        vmax(1.0F - (offset.x * offset.x + offset.z * offset.z) * (1 / (WIDTH * WIDTH)), vsplat(0));
    vfloat whole = vclamp(2.0F - vabs(offset.y) * (2 / HEIGHT), 0, 1);
    return vfma(left * left * whole, vsplat(*(const float *)peak), old);
}

BRINE_INLINE void paint_point(const brine_splats *splats, size_t point, const brine_stroke *stroke,
                              float *voxels) {
    brine_paint_stroke(voxels, stroke, paint_disc, splats->shape[0] + point);
}

static void paint_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const brine_splats *splats = user;
    brine_fill_leaf(voxels, 0);
    for (size_t entry = splats->starts[leaf]; entry < splats->starts[leaf + 1]; entry++)
        brine_paint_block(splats, leaf, entry, &BRINE_WHOLE_LEAF, 0, paint_point, voxels);
}

/* A vector's x and z are the cover times the travel, and its y is the cover of what has one. */
static void shape_discs(const job *job, int component) {
    const brine_splats *splats = &job->splats;
    const brine_attribute *travel = brine_geometry_find_sized(job->points, "travel", 3);
    float *peak = splats->shape[0], *factor = splats->shape[1];
    bool is_weighted = job->self->travel && travel && component != 1;
    brine_neighbours_sort(&splats->index, brine_geometry_find(job->points, "radius"), 0, peak);
    if (is_weighted)
        brine_neighbours_sort(&splats->index, travel, component, factor);
    for (size_t i = 0; i < splats->index.count; i++) {
        float size = peak[i] / (float)splats->voxel_size / WIDTH;
        peak[i] = 3 * size * size * (is_weighted ? factor[i] : 1);
        splats->reach[0][i] = splats->reach[2][i] = job->self->travel && !travel ? -1 : WIDTH;
        splats->reach[1][i] = HEIGHT;
    }
}

static bool make(const void *user, brine_loaded_grid *grid, double *voxel_size,
                 brine_error *error) {
    bool ok = true;
    for (int component = 0; ok && component < grid->components; component++) {
        job job = *(const struct job *)user;
        double voxel = isnan(job.self->voxel)
                           ? brine_usual_voxel(5 * brine_radii_of(job.points).mean)
                           : job.self->voxel;
        *voxel_size = job.splats.voxel_size = job.self->travel ? TRAVEL_VOXEL * voxel : voxel;
        if ((ok = brine_splats_start(&job.splats, job.points, 2 * *voxel_size, false, 2, error)))
            shape_discs(&job, component);
        ok = ok && brine_splats_build(&job.splats, grid->pyramids[component].levels, 0, paint_leaf,
                                      &job.splats, error);
        brine_splats_release(&job.splats);
    }
    return ok;
}

BRINE_SETUP_KERNEL(void, prepare_foam_grid) {
    job job = {{setup->context, setup->node},
               setup->node->parameters,
               brine_setup_geometry(setup, setup->node->inputs[0], error)};
    return job.points ? brine_prepare_made_grid(setup, job.points->key, make, &job, error) : NULL;
}

static bool infer_grid(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = ((const foam_grid *)node->parameters)->travel ? BRINE_VEC3 : BRINE_FLOAT;
    return true;
}

#define EXAMPLE "b.plane {}:foam_layer { b.grid {}:set_attribute('radius', 0.03) }"
#define USUAL_VOXEL "about three times the mean radius."

static const brine_parameter grid_parameters[] = {
    BRINE_VOXEL_PARAMETER(foam_grid, USUAL_VOXEL),
    BRINE_INTERPOLATION_PARAMETER(foam_grid),
    {BRINE_PARAMETER(foam_grid, travel, BRINE_BOOLEAN),
     .doc = "Give how far the foam has gone, and not its cover."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(foam_grid) = {
    .name = "foam_grid",
    .doc = "The share of a surface that discs cover.",
    .example = EXAMPLE,
    .flags = BRINE_INTERNAL | BRINE_VOXELS,
    .traits = {BRINE_FLOAT, .filtered = true},
    .inputs = (const brine_input[]){{"points", BRINE_GEOMETRY, "With a radius.", BRINE_UNSAMPLED},
                                    {0}},
    .parameters = {sizeof(foam_grid), grid_parameters},
    .infer = infer_grid,
    .prepare = prepare_foam_grid,
    .range = brine_range_grid,
    .evaluate = brine_evaluate_grid,
};

/* ---- foam_layer ---- */

enum {
    SURFACE,
    POINTS,
    RADIUS,
    AMOUNT
};

typedef struct foam_layer {
    double voxel, thickness;
} foam_layer;

static const brine_node *grid_of(brine_builder *builder, const brine_node *node, bool travel) {
    const foam_layer *self = node->parameters;
    const brine_value arguments[] = {{.node = brine_make_sized_points(builder, node, POINTS)},
                                     BRINE_NAMED_BOOLEAN("travel", travel),
                                     BRINE_NAMED_NUMBER("voxel", self->voxel)};
    return brine_make(builder, "foam_grid", arguments, isnan(self->voxel) ? 2 : 3);
}

static const brine_node *with_channel(brine_builder *builder, const brine_node *surface,
                                      const char *name, const brine_node *value) {
    return BRINE_MAKE(builder, "with_channel", {.node = surface}, {.node = value},
                      BRINE_WORD(name));
}

/* The mean of the foam's travel and the water's own, each by how much foam rides on it. */
static const brine_node *displacement_of(brine_builder *builder, const brine_node *node,
                                         const brine_node *whitecaps) {
    const brine_node *own = brine_find_channel(builder, node->inputs[SURFACE], "displacement");
    const brine_node *sums = grid_of(builder, node, true);
    const brine_node *weight = brine_apply_number(
        builder, "add", brine_apply_number(builder, "multiply", whitecaps, 0.1), 1e-3);
    const brine_node *total =
        brine_apply(builder, "add", weight, sums ? brine_make_channel(builder, sums, "y") : NULL);
    const brine_node *one = brine_make_number(builder, 1);
    sums = brine_apply(builder, "multiply", sums,
                       BRINE_MAKE(builder, "vector", {.node = one},
                                  {.node = brine_make_number(builder, 0)}, {.node = one}));
    if (own)
        sums = brine_apply(builder, "add", sums, brine_apply(builder, "multiply", own, weight));
    return brine_apply(builder, "divide", sums, total);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const foam_layer *self = node->parameters;
    const brine_node *surface = node->inputs[SURFACE],
                     *own = brine_find_channel(builder, surface, "whitecaps");
    own = own ? own : brine_make_number(builder, 0);
    const brine_node *cover =
        BRINE_MAKE(builder, "clamp",
                   {.node = brine_apply(builder, "multiply", grid_of(builder, node, false),
                                        node->inputs[AMOUNT])});
    if (self->thickness > 0)
        surface = brine_apply(builder, "add", surface,
                              brine_apply_number(builder, "multiply", cover, -self->thickness));
    const brine_node *both =
        brine_apply(builder, "subtract", brine_apply(builder, "add", own, cover),
                    brine_apply(builder, "multiply", own, cover));
    return with_channel(builder, with_channel(builder, surface, "whitecaps", both), "displacement",
                        displacement_of(builder, node, own));
}

static const brine_input inputs[] = {
    {"surface", BRINE_FLOAT, "The water that the foam lies on."},
    BRINE_POINTS_AND_RADIUS,
    {"amount", BRINE_FLOAT, "Scales the cover.", BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, 1},
    {0},
};

static const brine_parameter parameters[] = {
    BRINE_VOXEL_PARAMETER(foam_layer, USUAL_VOXEL),
    {BRINE_PARAMETER(foam_layer, thickness, BRINE_NUMBER), .unit = "m",
     .doc = "How far full cover raises the surface.", .initial = {0.015}, .maximum = 1e3},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(foam_layer) = {
    .name = "foam_layer",
    .doc = "Lays foam particles on a surface. Their cover joins its channel `whitecaps`, and their "
           "`travel` its `displacement`, so that their lace is an ocean's, and goes with them.",
    .example = EXAMPLE,
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .inputs = inputs,
    .parameters = {sizeof(foam_layer), parameters},
    .expand = expand,
};
