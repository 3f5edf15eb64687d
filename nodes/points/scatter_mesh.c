/* Points on a mesh's faces. A point's place in its triangle follows from its id, so it rides a mesh
 * that deforms, and comes or goes only as that triangle's area changes. */
#include "nodes/points/scatter.h"

#include "brine_base.h"
#include "engine/geometry/combine.h"
#include "engine/geometry/faces.h"
#include "engine/nodekit/filling.h"
#include "engine/nodekit/share.h"

#include <stdlib.h>

brine_geometry *brine_scatter_start(const brine_scatter *self, size_t count) {
    brine_geometry *points = brine_geometry_create(count);
    const brine_attribute *radii =
        points && brine_geometry_store_ids(points)
            ? brine_geometry_add(points, "radius", BRINE_ATTRIBUTE_FLOAT, 1)
            : NULL;
    for (size_t i = 0; radii && i < count; i++)
        brine_attribute_set(
            radii, 0, i,
            self->spacing * (self->where == BRINE_SCATTER_INSIDE ? cbrt(0.75 / BRINE_PI) : 0.5));
    return brine_geometry_keep_if(radii, points);
}

typedef struct job {
    const brine_scatter *self;
    const brine_geometry *mesh;
    brine_triangle *triangles;
    brine_geometry *points; /* NULL while they are only counted */
    double count;
} job;

typedef struct triangle {
    uint32_t number, corners[3];
    double normal[3], area;
} triangle;

/* Numbers mix by their weights, and whole numbers come from the nearest corner. */
static void copy_attributes(const job *job, const triangle *triangle, const double weights[3],
                            size_t point) {
    int nearest = weights[0] >= fmax(weights[1], weights[2]) ? 0 : weights[1] >= weights[2] ? 1 : 2;
    for (size_t a = 0; a < job->mesh->attribute_count; a++) {
        const brine_attribute *from = &job->mesh->attributes[a],
                              *to = brine_geometry_find(job->points, from->name);
        for (int c = 0; c < from->components && to->components == from->components; c++) {
            double value = 0;
            for (int k = 0; k < 3; k++)
                value += (from->type == BRINE_ATTRIBUTE_INTEGER ? k == nearest : weights[k]) *
                         brine_attribute_get(from, c, triangle->corners[k]);
            brine_attribute_set(to, c, point, value);
        }
    }
}

/* Successive points follow a sequence of low discrepancy, from a random start. */
static void place_point(const job *job, const triangle *triangle, uint32_t number, size_t point) {
    static const double strides[] = {0.7548776662466927, 0.5698402909980532};
    double along[2];
    for (uint64_t k = 0; k < 2; k++)
        along[k] =
            fmod(brine_random_share(4 * (uint64_t)(uint32_t)job->self->seed + k + 0x200000000U,
                                    triangle->number) +
                     number * strides[k],
                 1);
    double root = sqrt(along[0]);
    copy_attributes(job, triangle,
                    (const double[]){1 - root, root * (1 - along[1]), root * along[1]}, point);
    brine_attribute_set(brine_geometry_find(job->points, "id"), 0, point,
                        (double)brine_interleave((const uint32_t[]){triangle->number, number}, 2));
    for (int c = 0; c < 3; c++)
        brine_attribute_set(brine_geometry_find(job->points, "normal"), c, point,
                            triangle->normal[c] / (2 * triangle->area));
}

static void scatter_triangle(job *job, triangle triangle) {
    double edges[2][3];
    for (int k = 0; k < 6; k++)
        edges[k / 3][k % 3] = job->mesh->position[k % 3][triangle.corners[1 + k / 3]] -
                              job->mesh->position[k % 3][triangle.corners[0]];
    brine_cross(edges[0], edges[1], triangle.normal);
    triangle.area = brine_length(triangle.normal) / 2;
    double count =
        floor(triangle.area / pow(job->self->spacing, 2) +
              brine_random_share((uint32_t)job->self->seed + 0x300000000U, triangle.number));
    for (uint32_t number = 0; job->points && number < count; number++)
        place_point(job, &triangle, number, (size_t)job->count + number);
    job->count += count;
}

static void scatter_faces(job *job) {
    const uint32_t *points = job->mesh->elements.corners;
    job->count = 0;
    for (size_t i = 0, count = brine_geometry_triangle_count(job->mesh); i < count; i++) {
        const size_t *corners = job->triangles[i];
        scatter_triangle(
            job,
            (triangle){(uint32_t)i, {points[corners[0]], points[corners[1]], points[corners[2]]}});
    }
}

static brine_geometry *scatter(job job, brine_error *error) {
    scatter_faces(&job);
    if (!brine_check_point_count(job.self->spacing, job.count, error))
        return NULL;
    bool ok = (job.points = brine_scatter_start(job.self, (size_t)job.count)) &&
              brine_geometry_add(job.points, "normal", BRINE_ATTRIBUTE_FLOAT, 3);
    for (const brine_attribute *from = job.mesh->attributes;
         ok && from < job.mesh->attributes + job.mesh->attribute_count; from++)
        ok = brine_geometry_find(job.points, from->name) ||
             brine_geometry_add(job.points, from->name, from->type, from->components);
    if (ok) {
        scatter_faces(&job);
        return job.points;
    }
    return brine_geometry_abandon(job.points, error);
}

static brine_geometry *make(const void *user, brine_error *error) {
    job job = *(const struct job *)user;
    job.triangles = brine_triangles_of(job.mesh, error);
    brine_geometry *points = job.triangles ? scatter(job, error) : NULL;
    free(job.triangles);
    return points;
}

const brine_geometry *brine_scatter_on_mesh(const brine_setup *setup, brine_error *error) {
    job job = {setup->node->parameters, brine_setup_geometry(setup, setup->node->inputs[0], error)};
    if (job.self->bounds.rows)
        brine_fail(error,
                   "'bounds' does not apply on a mesh; cull can remove points outside a box");
    if (!job.mesh || job.self->bounds.rows || !brine_geometry_require_faces(job.mesh, error))
        return NULL;
    return brine_share_geometry(setup,
                                brine_key_add(setup->node->key, &job.mesh->key, sizeof(brine_key)),
                                make, &job, error);
}
