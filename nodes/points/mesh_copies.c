/* Copies of a mesh on points: as one mesh, or as the placements that a renderer instances. */
#include "engine/nodekit/sizes.h"
#include "nodes/points/copies.h"

#include "engine/base/memory.h"
#include "engine/geometry/combine.h"
#include "engine/geometry/names.h"
#include "engine/nodekit/share.h"

enum {
    PLACEMENTS = 1 /* the node's `output` */
};

static const char *const axis_names[] = {"axis_x", "axis_y", "axis_z"};

typedef struct copying {
    const char *attributes;
} copying;

typedef struct job {
    const copying *self;
    const brine_geometry *model, *points;
} job;

static vvec3 splat_attribute(const brine_geometry *points, const char *name, size_t point) {
    const brine_attribute *attribute = brine_geometry_find(points, name);
    return (vvec3){vsplat((float)brine_attribute_get(attribute, 0, point)),
                   vsplat((float)brine_attribute_get(attribute, 1, point)),
                   vsplat((float)brine_attribute_get(attribute, 2, point))};
}

static brine_affine placement_of(const brine_geometry *points, size_t point) {
    double radius = brine_attribute_get(brine_geometry_find(points, "radius"), 0, point);
    vvec3 axes[3];
    brine_turn_axes(axes, splat_attribute(points, BRINE_ROTATE_ATTRIBUTE, point));
    brine_tilt_axes(axes, splat_attribute(points, BRINE_UP_ATTRIBUTE, point));
    brine_affine map;
    for (int c = 0; c < 3; c++) {
        map.rows[0][c] = radius * axes[c].x[0];
        map.rows[1][c] = radius * axes[c].y[0];
        map.rows[2][c] = radius * axes[c].z[0];
        map.rows[c][3] = points->position[c][point];
    }
    return map;
}

static brine_geometry *make_placements(const void *user, brine_error *error) {
    const brine_geometry *points = ((const job *)user)->points;
    brine_geometry *result = brine_geometry_slice(points, 0, points->point_count);
    for (int c = 0; c < 3; c++) {
        if (!result || !brine_geometry_add(result, axis_names[c], BRINE_ATTRIBUTE_FLOAT, 3))
            return brine_geometry_abandon(result, error);
    }
    const brine_attribute *axes[3];
    for (int c = 0; c < 3; c++)
        axes[c] = brine_geometry_find(result, axis_names[c]);
    for (size_t point = 0; point < points->point_count; point++) {
        brine_affine map = placement_of(points, point);
        for (int k = 0; k < 9; k++)
            brine_attribute_set(axes[k / 3], k % 3, point, map.rows[k % 3][k / 3]);
    }
    return result;
}

/* Gives a copy the velocity, colour and listed attributes of its point. */
static bool inherit(brine_geometry *copy, const job *job, size_t point) {
    for (size_t i = 1; i < job->points->attribute_count; i++) {
        const brine_attribute *from = &job->points->attributes[i], *to = NULL;
        brine_typed_name listed;
        if (strcmp(from->name, "velocity") != 0 && strcmp(from->name, "color") != 0 &&
            !brine_find_name(job->self->attributes, from->name, &listed))
            continue;
        if (!(to = brine_geometry_add(copy, from->name, from->type, from->components)))
            return false;
        for (int c = 0; c < from->components; c++)
            for (size_t vertex = 0; vertex < copy->point_count; vertex++)
                brine_attribute_set(to, c, vertex, brine_attribute_get(from, c, point));
    }
    return true;
}

static brine_geometry *make_mesh(const void *user, brine_error *error) {
    const job *job = user;
    size_t count = job->points->point_count;
    double bytes = 200.0 * (double)count * (double)(job->model->point_count + 4);
    if (bytes > (double)brine_memory_available()) {
        brine_fail(error, "%zu copies need about %.1f GB as one mesh", count, bytes / 1e9);
        return NULL;
    }
    brine_geometry **copies = calloc(count + 1, sizeof(brine_geometry *)), *result = NULL;
    bool ok = copies;
    for (size_t point = 0; ok && point < count; point++) {
        brine_affine map = placement_of(job->points, point);
        ok = (copies[point] = brine_geometry_derive(job->model)) &&
             brine_geometry_transform(copies[point], &map) && inherit(copies[point], job, point);
    }
    if (ok || brine_fail_memory(error))
        result = brine_geometry_concatenate((const brine_geometry *const *)copies, count, error);
    if (result)
        brine_geometry_remove(result, "id"); /* the model's would repeat */
    for (size_t point = 0; copies && point < count; point++)
        brine_geometry_destroy(copies[point]);
    free(copies);
    return result;
}

BRINE_SETUP_KERNEL(brine_geometry, build_mesh_copies) {
    const brine_node *node = setup->node;
    job job = {node->parameters, brine_setup_geometry(setup, node->inputs[0], error)};
    if (!job.model || !brine_geometry_require_faces(job.model, error) ||
        !(job.points = brine_setup_geometry(setup, node->inputs[1], error)))
        return NULL;
    const brine_key inputs[] = {job.model->key, job.points->key};
    brine_geometry *result =
        brine_share_geometry(setup, brine_key_add(node->key, inputs, sizeof inputs),
                             node->output == PLACEMENTS ? make_placements : make_mesh, &job, error);
    if (result && node->output == PLACEMENTS)
        result->prototype = job.model;
    return result;
}

BRINE_ONCE brine_node_type BRINE_TYPE(mesh_copies) = {
    .name = "mesh_copies",
    .doc = "A mesh on each point.",
    .example = "b.box {}:to_mesh { voxel = 0.3 }:instance { b.scatter { b.sphere { radius = 3 }, "
               "spacing = 1.2 }, radius = 0.5, up = b.position() }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"model", BRINE_GEOMETRY, "The mesh."},
                                    {"points", BRINE_GEOMETRY, "Where the copies are."},
                                    {0}},
    .outputs = (const brine_output[]){{"placements", BRINE_GEOMETRY, "For hosts."}, {0}},
    .parameters = {sizeof(copying),
                   (const brine_parameter[]){BRINE_ATTRIBUTES_PARAMETER(copying), {0}}},
    .build = build_mesh_copies,
};
