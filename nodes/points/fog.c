/* Particles as a density. */
#include "engine/nodekit/sizes.h"
#include "nodes/points/splats.h"

#include "engine/nodekit/grid_field.h"

#define DENSITY " density" /* the attribute that holds that input */
#define USUAL_DROP 0.003   /* metres: the radius that its channel `extinction` is for */
#define LEAST_REACH 2.0    /* voxels, at which they catch a puff's mass to within 3% */

enum {
    POINTS,
    RADIUS,
    DENSITY_INPUT
};

typedef struct fog {
    BRINE_GRID_MEMBERS;
    double spread;
    const char *attributes;
    bool extinction;
} fog;

typedef struct job {
    brine_splats splats;
    const fog *self;
    const brine_geometry *points;
} job;

typedef struct puff {
    float per_square, peak;
} puff;

BRINE_INLINE vfloat paint_puff(const void *user, vvec3 offset, vfloat old) {
    const puff *puff = user;
    vfloat left = vmax(1.0F - vdot(offset, offset) * puff->per_square, vsplat(0));
    return vfma(left * left, vsplat(puff->peak), old);
}

BRINE_INLINE void paint_point(const brine_splats *splats, size_t point, const brine_stroke *stroke,
                              float *voxels) {
    float reach = splats->reach[0][point];
    brine_paint_stroke(voxels, stroke, paint_puff,
                       &(puff){1 / (reach * reach), splats->shape[0][point]});
}

static void paint_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const brine_splats *splats = user;
    brine_fill_leaf(voxels, 0);
    for (size_t entry = splats->starts[leaf]; entry < splats->starts[leaf + 1]; entry++)
        brine_paint_block(splats, leaf, entry, &BRINE_WHOLE_LEAF, 0, paint_point, voxels);
}

/* A puff of (1 - d^2 / h^2)^2 holds 8/35 of what its ball would. */
static void shape_puffs(const job *job) {
    const brine_splats *splats = &job->splats;
    float *reach = splats->reach[0], *peak = splats->shape[0];
    brine_neighbours_sort(&splats->index, brine_geometry_find(job->points, "radius"), 0, reach);
    brine_neighbours_sort(&splats->index, brine_geometry_find(job->points, DENSITY), 0, peak);
    for (size_t i = 0; i < splats->index.count; i++) {
        double radius = reach[i] / splats->voxel_size;
        reach[i] = (float)brine_max(job->self->spread * radius, LEAST_REACH);
        double share = radius / reach[i];
        peak[i] *= (float)(share * share * share * 35 / 8);
    }
}

/* A sphere of radius r stops 3 / 4 r of the light for each metre of it. A packet has `count` of
 * them, and reaches as far as its `extent` at least. */
static void shape_packets(const job *job) {
    const brine_splats *splats = &job->splats;
    const brine_attribute *counts = brine_geometry_find_sized(job->points, "count", 1),
                          *extents = brine_geometry_find_sized(job->points, "extent", 1);
    float *reach = splats->reach[0], *peak = splats->shape[0], *own = splats->shape[1];
    brine_neighbours_sort(&splats->index, brine_geometry_find(job->points, "radius"), 0, own);
    for (size_t i = 0; i < splats->index.count; i++)
        peak[i] *= own[i] > 0 ? 0.75F / own[i] : 0;
    if (!counts || !extents)
        return;
    brine_neighbours_sort(&splats->index, counts, 0, own);
    for (size_t i = 0; i < splats->index.count; i++)
        peak[i] *= own[i];
    brine_neighbours_sort(&splats->index, extents, 0, own);
    for (size_t i = 0; i < splats->index.count; i++) {
        float growth = fmaxf(own[i] / (float)splats->voxel_size / reach[i], 1);
        reach[i] *= growth;
        peak[i] /= growth * growth * growth;
    }
}

static bool make(const void *user, brine_loaded_grid *grid, double *voxel_size,
                 brine_error *error) {
    job job = *(const struct job *)user;
    brine_splats *splats = &job.splats;
    *voxel_size = splats->voxel_size = isnan(job.self->voxel)
                                           ? brine_usual_voxel(brine_radii_of(job.points).mean)
                                           : job.self->voxel;
    bool ok = brine_splats_start(splats, job.points, 2 * *voxel_size, true,
                                 1 + job.self->extinction, error);
    if (ok)
        shape_puffs(&job);
    if (ok && job.self->extinction)
        shape_packets(&job);
    ok = ok && brine_splats_build(splats, grid->pyramids->levels, 0, paint_leaf, splats, error);
    brine_splats_release(splats);
    return ok;
}

BRINE_SETUP_KERNEL(void, prepare_fog) {
    job job = {{setup->context, setup->node},
               setup->node->parameters,
               brine_setup_geometry(setup, setup->node->inputs[POINTS], error)};
    return job.points ? brine_prepare_made_grid(setup, job.points->key, make, &job, error) : NULL;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output == BRINE_AT_ITS_TIME)
        return node;
    const brine_node *none = brine_make_number(builder, 0);
    brine_node model = *node;
    model.inputs = (const brine_node *[]){
        brine_make_with_attribute(builder, brine_make_sized_points(builder, node, 0), DENSITY,
                                  node->inputs[DENSITY_INPUT]),
        none, none};
    return brine_make_moving(builder, &model);
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    const fog *self = node->parameters;
    if (!self->extinction && strcmp(name, "extinction") == 0)
        return brine_make_number(builder, 0.75 / USUAL_DROP);
    return brine_make_point_channel(builder, node->inputs[POINTS], name, self->attributes,
                                    self->spread + 0.75, fmax((LEAST_REACH + 1) * self->voxel, 0));
}

static const brine_input inputs[] = {
    BRINE_POINTS_AND_RADIUS,
    {"density", BRINE_FLOAT,
     "Of the stuff in each point's sphere. With 1, the fog is the share of space that they fill.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED, 1},
    {0},
};

static const brine_parameter parameters[] = {
    BRINE_VOXEL_PARAMETER(fog, "about two thirds of the mean radius."),
    {BRINE_PARAMETER(fog, spread, BRINE_NUMBER),
     .doc = "A point is spread over this many of its radii, or two voxels if that is more.",
     .initial = {2.5}, .minimum = 1, .maximum = 1000},
    BRINE_ATTRIBUTES_PARAMETER(fog),
    BRINE_INTERPOLATION_PARAMETER(fog),
    {BRINE_PARAMETER(fog, extinction, BRINE_BOOLEAN),
     .doc = "Give the light that they stop, per metre, in place of the space that they fill. It "
            "takes a `cloud`'s packets whole."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(fog) = {
    .name = "fog",
    .doc = "Particles as a density in voxels, which keeps their mass.",
    .example = "b.scatter { b.torus {}, spacing = 0.2 }:fog { voxel = 0.1 }",
    .flags = BRINE_VOXELS,
    .traits = {BRINE_FLOAT, BRINE_DENSITY, .filtered = true},
    .inputs = inputs,
    .parameters = {sizeof(fog), parameters},
    .expand = expand,
    .channel = channel,
    .prepare = prepare_fog,
    .range = brine_range_grid,
    .evaluate = brine_evaluate_grid,
};
