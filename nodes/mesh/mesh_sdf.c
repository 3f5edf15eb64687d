/* A mesh as a level set. */
#include "nodes/volume/grid_field.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/geometry/names.h"
#include "nodes/points/sizes.h"
#include "nodes/space/pose.h"

#define THINNEST                                                                                   \
    1.75 /* voxels: a shell any thinner has holes where it runs across their diagonals */

typedef struct mesh_sdf {
    BRINE_GRID_MEMBERS;
    double thickness;
    bool ignore_holes;
    const char *attributes;
} mesh_sdf;

typedef struct job {
    const brine_setup *setup;
    const mesh_sdf *self;
    const brine_geometry *mesh;
    double voxel_size;
    brine_volume *volume;
    const brine_leaves *measured; /* in voxels */
} job;

/* ---- Checking ---- */

static brine_key edge_key(const brine_geometry *mesh, uint32_t from, uint32_t to) {
    brine_key ends[2];
    for (int k = 0; k < 2; k++) {
        double position[3];
        brine_point_position(mesh, k ? to : from, position);
        const double plain[] = {position[0] + 0.0, position[1] + 0.0,
                                position[2] + 0.0}; /* without -0 */
        ends[k] = BRINE_KEY_OF(plain);
    }
    return (brine_key){{ends[0].words[0] + ends[1].words[0], ends[0].words[1] + ends[1].words[1]}};
}

/* An edge is open if an odd number of faces have it. Edges are told by their positions, so the
 * faces need not share points. */
static bool count_open_edges(const brine_geometry *mesh, size_t *open) {
    const brine_elements *faces = &mesh->elements;
    brine_map parities = {0};
    bool ok = true;
    for (size_t face = 0; ok && face < faces->count; face++) {
        for (size_t corner = faces->starts[face], end = faces->starts[face + 1]; ok && corner < end;
             corner++) {
            uint32_t from = faces->corners[corner],
                     to = faces->corners[corner + 1 < end ? corner + 1 : faces->starts[face]];
            brine_key key = edge_key(mesh, from, to), degenerate = edge_key(mesh, from, from);
            size_t odd = 0;
            if (memcmp(&key, &degenerate, sizeof key) == 0)
                continue;
            brine_map_find(&parities, key, &odd);
            *open = odd ? *open - 1 : *open + 1;
            ok = brine_map_put(&parities, key, !odd);
        }
    }
    brine_map_release(&parities);
    return ok;
}

static bool check_closed(const job *job, brine_error *error) {
    size_t open = 0;
    if (!isnan(job->self->thickness) || job->self->ignore_holes)
        return true;
    return count_open_edges(job->mesh, &open)
               ? !open ||
                     brine_fail(error,
                                "the mesh has %zu open edges, so it has no inside: give mesh_sdf a "
                                "'thickness', or ignore_holes = true if the holes are smaller than "
                                "a voxel; to scatter on it, set where = \"surface\"",
                                open)
               : brine_fail_memory(error);
}

static double area_of(const brine_geometry *mesh) {
    const brine_elements *faces = &mesh->elements;
    double area = 0, edges[2][3], across[3];
    for (size_t face = 0; face < faces->count; face++) {
        for (size_t first = faces->starts[face], last = first + 2; last < faces->starts[face + 1];
             last++) {
            for (size_t k = 0; k < 6; k++)
                edges[k / 3][k % 3] = mesh->position[k % 3][faces->corners[last - k / 3]] -
                                      mesh->position[k % 3][faces->corners[first]];
            brine_cross(edges[0], edges[1], across);
            area += brine_length(across) / 2;
        }
    }
    return area;
}

static bool choose_voxel(job *job, brine_error *error) {
    brine_box bounds = brine_geometry_bounds(job->mesh);
    double thickness = job->self->thickness, longest = 0, furthest = 0;
    for (int axis = 0; axis < 3 && job->mesh->point_count; axis++) {
        longest = brine_max(longest, bounds.high[axis] - bounds.low[axis]);
        furthest = brine_max(furthest, brine_magnitude(brine_box_side(&bounds, axis)));
    }
    double usual =
        fmin(longest > 0 ? pow(10, round(10 * log10(longest / 128)) / 10) : 1, thickness / 2);
    double voxel = job->voxel_size = isnan(job->self->voxel) ? usual : job->self->voxel;
    double band = BRINE_BAND_VOXELS + fmax(thickness / 2 / voxel, 0);
    if (thickness < THINNEST * voxel)
        return brine_fail(error, "a thickness of %g m needs a voxel of %.3g m or less", thickness,
                          thickness / THINNEST);
    double voxels =
        (area_of(job->mesh) / (voxel * voxel) + 4 * band * band + longest / voxel * band) *
        (2 * band + 8);
    return (voxels * 24 < (double)brine_memory_available() &&
            furthest / voxel < BRINE_VOXEL_LIMIT / 2.0) ||
           brine_fail(
               error,
               "at a voxel size of %g m, the grid would not fit in memory (use a larger voxel)",
               voxel);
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

static bool make(const void *user, brine_loaded_grid *grid, double *voxel_size,
                 brine_error *error) {
    job job = *(const struct job *)user;
    job.volume = grid->pyramids->levels;
    if (!check_closed(&job, error) || !choose_voxel(&job, error))
        return false;
    *voxel_size = job.voxel_size;
    return brine_vdb_measure_mesh(job.mesh, job.voxel_size,
                                  (float)BRINE_BAND_VOXELS + half_thickness(&job),
                                  isnan(job.self->thickness), build_volume, &job, error) &&
           (!job.mesh->elements.count || job.volume->bound.low < -0.25 * job.voxel_size ||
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

static bool is_rigid_motion(const brine_node *node) {
    const brine_transform *transform = node->parameters;
    if (strcmp(node->type->name, "transform") != 0 || !transform->keys.count)
        return false;
    bool rigid = transform->scale[0] == 1 && transform->scale[1] == 1 && transform->scale[2] == 1;
    for (size_t i = 0; i < transform->keys.count; i++)
        rigid &= isnan(((const brine_pose_key *)transform->keys.rows)[i].scale[0]);
    return rigid;
}

/* A mesh that moves rigidly is measured once, and its grid moves. */
static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output == BRINE_AT_ITS_TIME)
        return node;
    if (!is_rigid_motion(node->inputs[0]))
        return brine_make_moving(builder, node);
    brine_node inner = *node, motion = *node->inputs[0];
    inner.inputs = motion.inputs;
    motion.inputs = (const brine_node *[]){brine_make_like(builder, &inner)};
    return brine_make_like(builder, &motion);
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
    .evaluate = BRINE_ISA(brine_evaluate_grid),
};
