/* Particles as a level set. */
#include "engine/nodekit/sizes.h"
#include "nodes/points/ellipsoids.h"
#include "nodes/points/moments.h"

#include "engine/bake/level_set.h"
#include "engine/nodekit/grid_field.h"

#define BAND ((float)BRINE_BAND_VOXELS)
#define AERATION " aeration" /* the attribute that holds that input */

enum {
    POINTS,
    RADIUS,
    AERATION_INPUT
};

enum {
    SPHERES,
    ANISOTROPIC
};

typedef struct surfacing {
    BRINE_GRID_MEMBERS;
    int method;
    double search, scale, smoothing, thinnest, aerated_scale;
    const char *attributes;
} surfacing;

typedef struct job {
    brine_splats splats;
    const surfacing *self;
    const brine_geometry *points;
    brine_summary radii;
} job;

/* ---- Spheres. If they are all alike, the root can wait until the nearest is known. ---- */

BRINE_INLINE vfloat paint_square(const void *shape, vvec3 offset, vfloat old) {
    return vmin(old, vdot(offset, offset));
}

BRINE_INLINE vfloat paint_distance(const void *radius, vvec3 offset, vfloat old) {
    return vmin(old, vsqrt(vdot(offset, offset)) - *(const float *)radius);
}

BRINE_INLINE void paint_alike(const brine_splats *splats, size_t point, const brine_stroke *stroke,
                              float *voxels) {
    brine_paint_stroke(voxels, stroke, paint_square, NULL);
}

BRINE_INLINE void paint_unlike(const brine_splats *splats, size_t point, const brine_stroke *stroke,
                               float *voxels) {
    brine_paint_stroke(voxels, stroke, paint_distance, &(float){splats->reach[0][point] - BAND});
}

static void paint_patch(const job *job, size_t leaf, const brine_patch *patch, float spare,
                        float *voxels) {
    const brine_splats *splats = &job->splats;
    for (size_t entry = splats->starts[leaf]; entry < splats->starts[leaf + 1]; entry++) {
        if (job->radii.least == job->radii.most)
            brine_paint_block(splats, leaf, entry, patch, spare, paint_alike, voxels);
        else
            brine_paint_block(splats, leaf, entry, patch, spare, paint_unlike, voxels);
    }
}

/* The spheres without their bands settle every voxel that is inside one, which is most of them. */
static void paint_spheres(const void *user, size_t leaf, int component, float *voxels) {
    const job *job = user;
    const brine_splats *splats = &job->splats;
    bool alike = job->radii.least == job->radii.most;
    float radius = (float)(job->radii.most / splats->voxel_size),
          band = (float)(BRINE_BAND_VOXELS * splats->voxel_size);
    brine_patch outside;
    brine_fill_leaf(voxels, 1e30F);
    paint_patch(job, leaf, &BRINE_WHOLE_LEAF, BAND, voxels);
    if (brine_patch_above(voxels, alike ? radius * radius : 0, &outside))
        paint_patch(job, leaf, &outside, 0, voxels);
    BRINE_EACH_VECTOR (i, BRINE_LEAF_VOXELS) {
        vfloat distance = alike ? vsqrt(vload(voxels + i)) - radius : vload(voxels + i);
        vstore(voxels + i, vclamp(distance * (float)splats->voxel_size, -band, band));
    }
}

/* Outside, the least distance to a sphere is that to their union. Inside it is not, so that is
 * measured. */
static bool make_spheres(job *job, brine_volume *volume, brine_error *error) {
    brine_splats *splats = &job->splats;
    if (!brine_splats_start(splats, job->points, 2 * splats->voxel_size, true, 0, error))
        return false;
    float *reach = splats->reach[0];
    brine_neighbours_sort(&splats->index, brine_geometry_find(job->points, "radius"), 0, reach);
    for (size_t i = 0; i < splats->index.count; i++)
        reach[i] = reach[i] > 0 ? reach[i] * (float)(1 / splats->voxel_size) + BAND : -10;
    return brine_splats_build(splats, volume, (float)(BRINE_BAND_VOXELS * splats->voxel_size),
                              paint_spheres, job, error);
}

/* ---- Ellipsoids ---- */

static bool make_ellipsoids(job *job, brine_volume *volume, brine_error *error) {
    const surfacing *self = job->self;
    brine_splats *splats = &job->splats;
    double usual = job->radii.mean > 0 ? 4 * job->radii.mean : 1;
    brine_ellipsoid_rules rules = {isnan(self->search) ? usual : self->search,
                                   self->scale,
                                   self->smoothing,
                                   self->thinnest,
                                   self->aerated_scale,
                                   brine_geometry_find(job->points, "radius"),
                                   brine_geometry_find(job->points, AERATION)};
    if (!brine_splats_start(splats, job->points, rules.search * BRINE_CELL_OVER_SEARCH, false,
                            BRINE_ELLIPSOID_ARRAYS, error))
        return false;
    return BRINE_ISA(brine_fit_ellipsoids)(splats, &rules, error) &&
           brine_splats_build(splats, volume, BRINE_ELLIPSOID_BAND * (float)splats->voxel_size,
                              BRINE_ISA(brine_paint_ellipsoids), splats, error);
}

/* ---- The node ---- */

static bool make(const void *user, brine_loaded_grid *grid, double *voxel_size,
                 brine_error *error) {
    job job = *(const struct job *)user;
    bool round = job.self->method == SPHERES;
    job.radii = brine_radii_of(job.points);
    *voxel_size = job.splats.voxel_size =
        isnan(job.self->voxel) ? brine_usual_voxel(job.radii.mean) : job.self->voxel;
    if (round && job.radii.most > 0 && job.radii.most < *voxel_size / 2)
        return brine_fail(error,
                          "spheres of radius %g m would fall between voxels of %g m (use a smaller "
                          "voxel, method = \"anisotropic\", or blobbies)",
                          job.radii.most, *voxel_size);
    bool ok = (round ? make_spheres : make_ellipsoids)(&job, grid->pyramids->levels, error);
    brine_splats_release(&job.splats);
    return ok && brine_redistance(grid->pyramids->levels, job.splats.context, *voxel_size,
                                  round ? BRINE_KEEP_OUTSIDE : BRINE_KEEP_SURFACE, error);
}

BRINE_SETUP_KERNEL(void, prepare_surface_points) {
    job job = {{setup->context, setup->node},
               setup->node->parameters,
               brine_setup_geometry(setup, setup->node->inputs[POINTS], error)};
    return job.points ? brine_prepare_made_grid(setup, job.points->key, make, &job, error) : NULL;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output == BRINE_AT_ITS_TIME)
        return node;
    const brine_node *points = brine_make_sized_points(builder, node, 0),
                     *none = brine_make_number(builder, 0);
    bool is_aerated = !brine_is_absent(node, AERATION_INPUT);
    if (is_aerated && ((const surfacing *)node->parameters)->method == SPHERES)
        brine_fail(brine_builder_error(builder), "'aeration' needs method = \"anisotropic\"");
    if (is_aerated)
        points = brine_make_with_attribute(builder, points, AERATION, node->inputs[AERATION_INPUT]);
    brine_node model = *node;
    model.inputs = (const brine_node *[]){points, none, none};
    return brine_make_moving(builder, &model);
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    const surfacing *self = node->parameters;
    return brine_make_point_channel(builder, node->inputs[POINTS], name, self->attributes, 2.5,
                                    fmax(fmax(2.5 * self->voxel, 0.6 * self->search), 0));
}

static const brine_input inputs[] = {
    BRINE_POINTS_AND_RADIUS,
    {"aeration", BRINE_FLOAT,
     "From 0 to 1 at each point. It shrinks the ellipsoids, which roughens and thins the water.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {0},
};

static const brine_parameter parameters[] = {
    BRINE_VOXEL_PARAMETER(surfacing, "about two thirds of the mean radius."),
    {BRINE_PARAMETER(surfacing, method, BRINE_CHOICE),
     .doc = "A union of spheres; or of ellipsoids that follow their neighbours, which gives flat "
            "faces and thin sheets.",
     .choices = (const char *const[]){"spheres", "anisotropic", NULL}},
    {BRINE_PARAMETER(surfacing, search, BRINE_NUMBER), .unit = "m",
     .doc = "How far an ellipsoid looks for neighbours; 2 to 4 spacings suit. If absent, 4 mean "
            "radii.",
     .flags = BRINE_OPEN, .minimum = 1e-9, .maximum = 1e9},
    {BRINE_PARAMETER(surfacing, scale, BRINE_NUMBER),
     .doc = "An ellipsoid's semi-axes over its neighbours' standard deviations. The default keeps "
            "the volume.",
     .initial = {1.732}, .maximum = 10},
    {BRINE_PARAMETER(surfacing, smoothing, BRINE_NUMBER),
     .doc = "How far an ellipsoid moves toward its neighbours' mean.", .initial = {1},
     .maximum = 1},
    {BRINE_PARAMETER(surfacing, thinnest, BRINE_NUMBER), .unit = "voxels",
     .doc = "An ellipsoid's least semi-axis. Below 0.87, a lone one can fall between voxels.",
     .initial = {0.9}, .minimum = 0.01, .maximum = 100},
    {BRINE_PARAMETER(surfacing, aerated_scale, BRINE_NUMBER),
     .doc = "An ellipsoid's size at an aeration of 1.", .initial = {0.3}, .maximum = 1},
    BRINE_ATTRIBUTES_PARAMETER(surfacing),
    BRINE_INTERPOLATION_PARAMETER(surfacing),
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(surface_points) = {
    .name = "surface_points",
    .doc = "A surface around particles, as voxels.",
    .example = "b.scatter { b.torus {}, spacing = 0.12 }:surface_points { radius = 0.1, voxel = "
               "0.08, method = 'anisotropic' }",
    .flags = BRINE_VOXELS,
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .filtered = true, .narrow_band = true},
    .inputs = inputs,
    .parameters = {sizeof(surfacing), parameters},
    .expand = expand,
    .channel = channel,
    .prepare = prepare_surface_points,
    .range = brine_range_grid,
    .evaluate = brine_evaluate_grid,
};
