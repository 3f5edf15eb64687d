/* Points that ride a deforming mesh. Each is bound to the nearest place on the mesh at rest. */
#include "brine_kernel.h"

#include "engine/base/map.h"
#include "engine/geometry/combine.h"
#include "engine/nodekit/share.h"
#include "engine/nodekit/skin.h"

enum {
    INPUT,
    MESH,
    REST
};

typedef struct job {
    brine_context *context;
    const brine_geometry *points, *mesh, *rest;
    const brine_mesh_tree *tree; /* of the rest */
    brine_mesh_place *places;
    const brine_attribute *mesh_normals, *mesh_velocities;              /* the second may be NULL */
    const brine_attribute *positions, *normals, *tangents, *velocities; /* of the result */
} job;

static void bind_point(void *user, size_t point, int worker) {
    const job *job = user;
    double position[3];
    brine_point_position(job->points, point, position);
    brine_mesh_tree_nearest(job->tree, position, &job->places[point]);
}

static brine_resource bind(const void *user, brine_error *error) {
    job job = *(const struct job *)user;
    size_t count = job.points->point_count;
    if ((job.places = calloc(count + 1, sizeof *job.places)) || brine_fail_memory(error))
        brine_parallel_for(job.context, count, bind_point, &job);
    return (brine_resource){job.places, count * sizeof *job.places, free};
}

static void edges_of(const brine_geometry *mesh, const brine_mesh_place *place,
                     double edges[2][3]) {
    const uint32_t *points = mesh->elements.corners;
    for (int k = 0; k < 6; k++)
        edges[k / 3][k % 3] = mesh->position[k % 3][points[place->corners[1 + k / 3]]] -
                              mesh->position[k % 3][points[place->corners[0]]];
}

/* It stays the same sum of its triangle's edges. */
static void turn_tangent(const job *job, size_t point, const double normal[3]) {
    double old[3], before[2][3], after[2][3], turned[3];
    brine_attribute_vector(job->tangents, point, old);
    edges_of(job->rest, &job->places[point], before);
    edges_of(job->mesh, &job->places[point], after);
    double first = brine_dot(old, before[0]), second = brine_dot(old, before[1]);
    double shared = brine_dot(before[0], before[1]);
    for (int axis = 0; axis < 3; axis++)
        turned[axis] =
            (first * brine_dot(before[1], before[1]) - second * shared) * after[0][axis] +
            (second * brine_dot(before[0], before[0]) - first * shared) * after[1][axis];
    brine_flatten(turned, normal);
    brine_attribute_set_vector(job->tangents, point, turned);
}

static void move_point(void *user, size_t point, int worker) {
    const job *job = user;
    const brine_mesh_place *place = &job->places[point];
    double vector[3];
    brine_skin_vector(job->mesh, job->mesh->attributes, place, vector);
    brine_attribute_set_vector(job->positions, point, vector);
    if (job->mesh_velocities) {
        brine_skin_vector(job->mesh, job->mesh_velocities, place, vector);
        brine_attribute_set_vector(job->velocities, point, vector);
    }
    brine_skin_vector(job->mesh, job->mesh_normals, place, vector);
    brine_normalize(vector);
    brine_attribute_set_vector(job->normals, point, vector);
    if (job->tangents)
        turn_tangent(job, point, vector);
}

static brine_geometry *make(const void *user, brine_error *error) {
    job job = *(const struct job *)user;
    brine_geometry *result = brine_geometry_derive(job.points);
    bool has_tangents = brine_geometry_find_sized(job.points, "tangent", 3);
    if (!result || !brine_geometry_own(result, "position") ||
        !brine_geometry_add(result, "normal", BRINE_ATTRIBUTE_FLOAT, 3) ||
        !brine_geometry_add(result, "velocity", BRINE_ATTRIBUTE_FLOAT, 3) ||
        (has_tangents && !brine_geometry_own(result, "tangent")))
        return brine_geometry_abandon(result, error);
    job.positions = result->attributes;
    job.normals = brine_geometry_find(result, "normal");
    job.velocities = brine_geometry_find(result, "velocity");
    job.tangents = brine_geometry_find_sized(result, "tangent", 3);
    brine_parallel_for(job.context, result->point_count, move_point, &job);
    return result;
}

static brine_geometry *make_reversed(const void *user, brine_error *error) {
    brine_geometry *mesh = brine_geometry_derive(user);
    if (mesh && brine_geometry_reverse_faces(mesh))
        return mesh;
    return brine_geometry_abandon(mesh, error);
}

/* A mesh that has been mirrored since it was at rest has its faces reversed. */
static const brine_geometry *rest_of(const job *job, const brine_setup *setup, brine_error *error) {
    const brine_geometry *rest = brine_setup_geometry(setup, setup->node->inputs[REST], error);
    return !rest || brine_geometry_has_same_faces(job->mesh, rest)
               ? rest
               : brine_share_geometry(setup, brine_key_add_text(rest->key, "reversed"),
                                      make_reversed, rest, error);
}

static bool check_mesh(const job *job, const brine_setup *setup, brine_error *error) {
    return brine_geometry_has_same_faces(job->mesh, job->rest) ||
           brine_fail(error,
                      "the mesh's topology changes: on frame %g it has %zu points and %zu "
                      "faces, which are not the %zu and %zu of its reference frame. Every "
                      "frame needs the same faces, in the same order (if only its seams change, "
                      "give the mesh weld = true)",
                      brine_setup_time_frame(setup, setup->time), job->mesh->point_count,
                      job->mesh->elements.count, job->rest->point_count, job->rest->elements.count);
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_node *const *inputs = setup->node->inputs;
    job job = {setup->context, brine_setup_geometry(setup, inputs[INPUT], error)};
    if (!job.points || !(job.mesh = brine_skin_prepare(setup, inputs[MESH], error)) ||
        !(job.rest = rest_of(&job, setup, error)))
        return NULL;
    job.mesh_normals = brine_geometry_find(job.mesh, "normal");
    job.mesh_velocities = brine_geometry_find_sized(job.mesh, "velocity", 3);
    brine_key key = brine_key_add_text(job.points->key, "attached");
    key = brine_key_add(key, &job.rest->key, sizeof key);
    if (!check_mesh(&job, setup, error) ||
        !(job.tree = brine_mesh_tree_prepare(setup, job.rest, error)) ||
        !(job.places = (brine_mesh_place *)brine_setup_share(setup, key, bind, &job, error)))
        return NULL;
    return brine_share_geometry(setup, brine_key_add(key, &job.mesh->key, sizeof key), make, &job,
                                error);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    brine_node model = *node;
    model.inputs =
        (const brine_node *[]){node->inputs[INPUT], node->inputs[MESH], node->inputs[MESH]};
    return node->inputs[REST]->uniform ? brine_make_like(builder, &model) : node;
}

static const brine_input inputs[] = {
    {"input", BRINE_GEOMETRY, "Points or curves, on or near the mesh at rest."},
    {"mesh", BRINE_GEOMETRY, "As it is now."},
    {"rest", BRINE_GEOMETRY,
     "The same faces in another pose, such as its `hold`; by default, itself.", BRINE_OPTIONAL},
    {0},
};

const brine_node_type BRINE_TYPE(attach) = {
    .name = "attach",
    .doc = "Puts points on a mesh, and carries them as it deforms. They get its normal and its "
           "velocity, and their attribute 'tangent' turns with it.",
    .example = "b.scatter { b.sphere {}, spacing = 0.3 }:attach { b.grid {}:transform { rotate = "
               "20 }, rest = b.grid {} }",
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .expand = expand,
    .build = build,
};
