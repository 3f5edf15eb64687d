/* A mesh as a level set. */
#include "engine/nodekit/grid_field.h"

#include "engine/bake/cost.h"
#include "engine/bake/level_set.h"
#include "engine/bridge/vdb_distance.h"
#include "engine/geometry/names.h"
#include "engine/graph/nodes.h"
#include "engine/nodekit/playback.h"
#include "engine/nodekit/pose.h"
#include "engine/nodekit/sizes.h"
#include "engine/spatial/holes.h"

#include <stdio.h>

#define THINNEST                                                                                   \
    1.75 /* voxels: a shell any thinner has holes where it runs across their diagonals */

#define BYTES_PER_VOXEL 24     /* that is stored, with OpenVDB's working copies */
#define SECONDS_PER_VOXEL 7e-7 /* that is within the band */

typedef struct mesh_sdf {
    BRINE_GRID_MEMBERS;
    double thickness;
    bool ignore_holes, fill_cavities;
    const char *attributes;
} mesh_sdf;

typedef struct job {
    const brine_setup *setup;
    const mesh_sdf *self;
    const brine_geometry *mesh;
    brine_triangle *triangles;
    double voxel_size;
    brine_volume *volume;
    const brine_leaves *measured; /* in voxels */
} job;

/* ---- Checking ---- */

static bool check_closed(const job *job, brine_error *error) {
    size_t open = 0;
    if (!isnan(job->self->thickness) || job->self->ignore_holes)
        return true;
    return brine_count_open_edges(job->mesh, job->voxel_size / 10, &open, error) &&
           (!open || brine_fail(error,
                                "the mesh has %zu open edges, so it has no inside: give mesh_sdf a "
                                "'thickness', or ignore_holes = true if the holes are smaller than "
                                "a voxel; to scatter on it, set where = \"surface\"",
                                open));
}

typedef struct extent {
    double area, longest, furthest; /* the last two along any axis, and from the origin */
} extent;

/* Of the faces: a file may have vertices that none of them uses. */
static extent extent_of(const brine_geometry *mesh) {
    extent extent = {0};
    for (size_t face = 0; face < mesh->elements.count; face++) {
        double normal[3];
        brine_face_normal(mesh, face, normal);
        extent.area += brine_length(normal);
    }
    for (int axis = 0; axis < 3 && mesh->elements.count; axis++) {
        brine_interval side = {INFINITY, -INFINITY};
        for (size_t corner = 0; corner < brine_corner_count(mesh); corner++) {
            double along = mesh->position[axis][mesh->elements.corners[corner]];
            side = brine_hull(side, (brine_interval){along, along});
        }
        extent.longest = brine_max(extent.longest, side.high - side.low);
        extent.furthest = brine_max(extent.furthest, brine_magnitude(side));
    }
    return extent;
}

static bool choose_voxel(job *job, const extent *extent, brine_error *error) {
    double thickness = job->self->thickness, longest = extent->longest;
    double usual =
        fmin(longest > 0 ? pow(10, round(10 * log10(longest / 128)) / 10) : 1, thickness / 2);
    job->voxel_size = isnan(job->self->voxel) ? usual : job->self->voxel;
    return !(thickness < THINNEST * job->voxel_size) ||
           brine_fail(error, "a thickness of %g m needs a voxel of %.3g m or less", thickness,
                      thickness / THINNEST);
}

/* The band is stored in whole leaves, which add about 8 voxels to its depth. */
static bool check_cost(const job *job, const extent *extent, brine_error *error) {
    double voxel = job->voxel_size,
           band = BRINE_BAND_VOXELS + fmax(job->self->thickness / 2 / voxel, 0);
    double columns =
        extent->area / (voxel * voxel) + 4 * band * band + extent->longest / voxel * band;
    double voxels = columns * (2 * band + 8);
    char advice[128];
    snprintf(advice, sizeof advice, "; or, if the mesh is not %.3g m long, give it its 'unit'",
             extent->longest);
    brine_grid_cost cost = {voxel, voxels, voxels * BYTES_PER_VOXEL,
                            columns * 2 * band * SECONDS_PER_VOXEL, advice};
    if (extent->furthest / voxel > BRINE_VOXEL_LIMIT / 2.0)
        return brine_check_grid_fits(&cost, error) &&
               brine_fail(error,
                          "it reaches %g m from the origin, which is too many voxels of %g m",
                          extent->furthest, voxel);
    return brine_check_grid_cost(job->setup->context, job->setup->node, &cost, error);
}

/* ---- Making the grid ---- */

static float half_thickness(const job *job) {
    return isnan(job->self->thickness) ? 0 : (float)(job->self->thickness / 2 / job->voxel_size);
}

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const job *job = user;
    job->measured->read(job->measured->user, leaf, component, voxels);
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++)
        voxels[i] = (float)brine_clamp(voxels[i] - half_thickness(job), -BRINE_BAND_VOXELS,
                                       BRINE_BAND_VOXELS);
}

static bool build_volume(void *user, const brine_leaves *measured, brine_error *error) {
    job *job = user;
    brine_leaves leaves = *(job->measured = measured);
    leaves.background[0] = BRINE_BAND_VOXELS;
    leaves.tile_count = isnan(job->self->thickness) ? leaves.tile_count : 0;
    leaves.read = read_leaf;
    leaves.user = job;
    return brine_volume_build(job->volume, job->setup->context, &leaves, 0, (float)job->voxel_size,
                              error);
}

static bool measure(job *job, brine_error *error) {
    brine_mesh_measure measure = {job->mesh, (const brine_triangle *)job->triangles,
                                  job->voxel_size, (float)BRINE_BAND_VOXELS + half_thickness(job),
                                  isnan(job->self->thickness)};
    bool ok = (!measure.is_signed || job->self->fill_cavities ||
               brine_find_gaps(job->mesh, measure.triangles, job->voxel_size, &measure.gaps) ||
               brine_fail_memory(error)) &&
              brine_vdb_measure(&measure, build_volume, job, error);
    free(measure.gaps.gaps);
    return ok &&
           (!measure.has_cavities || brine_redistance(job->volume, job->setup->context,
                                                      job->voxel_size, BRINE_KEEP_OUTSIDE, error));
}

static bool make(const void *user, brine_loaded_grid *grid, double *voxel_size,
                 brine_error *error) {
    job job = *(const struct job *)user;
    job.volume = grid->pyramids->levels;
    extent extent = extent_of(job.mesh);
    bool ok = choose_voxel(&job, &extent, error) && check_closed(&job, error) &&
              check_cost(&job, &extent, error) &&
              (job.triangles = brine_triangles_of(job.mesh, error)) && measure(&job, error);
    free(job.triangles);
    *voxel_size = job.voxel_size;
    const brine_node *input = job.setup->node->inputs[0];
    bool is_part = strcmp(input->type->name, "mesh") == 0 && input->output > BRINE_PLAYED;
    return ok && (!job.mesh->elements.count || is_part ||
                  job.volume->bound.low < -0.25 * job.voxel_size ||
                  brine_fail(error,
                             "at a voxel size of %g m, the mesh has no inside: use a smaller "
                             "voxel, or give it a 'thickness'",
                             job.voxel_size));
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    job job = {setup, setup->node->parameters,
               brine_setup_geometry(setup, setup->node->inputs[0], error)};
    return job.mesh && brine_geometry_require_faces(job.mesh, error)
               ? brine_prepare_made_grid(setup, job.mesh->key, make, &job, error)
               : NULL;
}

/* ---- Compiling ---- */

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output == BRINE_AT_ITS_TIME)
        return node;
    if (brine_is_rigid_motion(node->inputs[0]))
        return brine_make_moved_after(builder, node);
    const brine_node *parts = brine_make_by_parts(builder, node);
    return parts == node ? brine_make_moving(builder, node) : parts;
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    brine_typed_name typed = {.components = 3};
    if (strcmp(name, "velocity") != 0 &&
        !brine_find_name(((const mesh_sdf *)node->parameters)->attributes, name, &typed))
        return NULL;
    return BRINE_MAKE(builder, "mesh_channel", {.node = node->inputs[0]},
                      {.type = BRINE_VALUE_TEXT, .text = name},
                      {.type = BRINE_VALUE_NUMBER, .number = typed.components});
}

static const brine_input inputs[] = {
    {"mesh", BRINE_GEOMETRY, "Its faces may cross, and may face either way.", BRINE_UNSAMPLED},
    {0},
};

static const brine_parameter parameters[] = {
    BRINE_VOXEL_PARAMETER(mesh_sdf, "about 1/128 of the longest side."),
    {BRINE_PARAMETER(mesh_sdf, thickness, BRINE_NUMBER), .unit = "m",
     .doc = "Makes a shell about the faces, which an open mesh needs.", .flags = BRINE_OPEN,
     .minimum = 1e-8, .maximum = 1e9},
    {BRINE_PARAMETER(mesh_sdf, ignore_holes, BRINE_BOOLEAN),
     .doc =
         "Fill whatever the faces enclose at this voxel size. Open parts, such as a sail, vanish."},
    BRINE_ATTRIBUTES_PARAMETER(mesh_sdf),
    BRINE_INTERPOLATION_PARAMETER(mesh_sdf),
    {BRINE_PARAMETER(mesh_sdf, fill_cavities, BRINE_BOOLEAN),
     .doc = "Make sealed hollows solid, as for a hull that is to displace water.",
     .flags = BRINE_REVERTS},
    {0},
};

const brine_node_type BRINE_TYPE(mesh_sdf) = {
    .name = "mesh_sdf",
    .doc =
        "A mesh as a surface, in voxels. Its channels are those of the nearest point of the mesh.",
    .example = "b.grid { size = 3, resolution = 4 }:transform { rotate = 20 }:mesh_sdf { voxel = "
               "0.1, thickness = 0.5 }",
    .flags = BRINE_VOXELS,
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .filtered = true, .narrow_band = true},
    .inputs = inputs,
    .parameters = {sizeof(mesh_sdf), parameters},
    .expand = expand,
    .channel = channel,
    .prepare = prepare,
    .range = brine_range_grid,
    .evaluate = brine_evaluate_grid,
};
