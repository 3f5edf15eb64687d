#include "engine/nodekit/skin.h"

#include "engine/base/map.h"
#include "engine/geometry/faces.h"
#include "engine/nodekit/share.h"

static brine_resource load_tree(const void *user, brine_error *error) {
    const brine_geometry *mesh = user;
    return (brine_resource){brine_mesh_tree_create(mesh, error), 200 * mesh->elements.count,
                            brine_mesh_tree_destroy};
}

const brine_mesh_tree *brine_mesh_tree_prepare(const brine_setup *setup, const brine_geometry *mesh,
                                               brine_error *error) {
    return brine_setup_share(setup, brine_key_add_text(mesh->key, "tree"), load_tree, mesh, error);
}

/* Each corner adds the cross product of its two edges, which at a reflex corner points backward. */
static void add_face(const brine_geometry *mesh, size_t face, const brine_attribute *normals) {
    const uint32_t *corners = mesh->elements.corners + mesh->elements.starts[face];
    size_t count = mesh->elements.starts[face + 1] - mesh->elements.starts[face];
    double normal[3];
    brine_face_normal(mesh, face, normal);
    for (size_t k = 0; k < count; k++) {
        double edges[2][3], across[3];
        for (int axis = 0; axis < 3; axis++) {
            const double *along = mesh->position[axis];
            edges[0][axis] = along[corners[(k + 1) % count]] - along[corners[k]];
            edges[1][axis] = along[corners[(k + count - 1) % count]] - along[corners[k]];
        }
        brine_cross(edges[0], edges[1], across);
        double sign = brine_dot(across, normal) < 0 ? -1 : 1;
        for (int axis = 0; axis < 3; axis++)
            ((double *)normals->values[axis])[corners[k]] += sign * across[axis];
    }
}

/* Whether the mesh is closed, and its faces look into it. */
static bool is_inside_out(const brine_geometry *mesh) {
    double sum[3] = {0}, area = 0, volume = 0, normal[3], position[3];
    for (size_t face = 0; face < mesh->elements.count; face++) {
        uint32_t point = mesh->elements.corners[mesh->elements.starts[face]];
        brine_face_normal(mesh, face, normal);
        for (int axis = 0; axis < 3; axis++) {
            sum[axis] += normal[axis];
            position[axis] = mesh->position[axis][point] - mesh->position[axis][0];
        }
        area += brine_length(normal);
        volume += brine_dot(normal, position);
    }
    return brine_length(sum) < 0.02 * area && volume < 0;
}

static brine_geometry *add_normals(const void *user, brine_error *error) {
    brine_geometry *mesh = brine_geometry_derive(user);
    const brine_attribute *normals =
        mesh ? brine_geometry_add(mesh, "normal", BRINE_ATTRIBUTE_DOUBLE, 3) : NULL;
    if (!normals)
        return brine_geometry_abandon(mesh, error);
    for (size_t face = 0; face < mesh->elements.count; face++)
        add_face(mesh, face, normals);
    double sign = is_inside_out(mesh) ? -1 : 1;
    for (size_t point = 0; point < mesh->point_count; point++) {
        double normal[3];
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = sign * brine_attribute_get(normals, axis, point);
        brine_normalize(normal);
        brine_attribute_set_vector(normals, point, normal);
    }
    return mesh;
}

const brine_geometry *brine_skin_prepare(const brine_setup *setup, const brine_node *node,
                                         brine_error *error) {
    const brine_geometry *mesh = brine_setup_geometry(setup, node, error);
    if (!mesh || !brine_geometry_require_faces(mesh, error))
        return NULL;
    if (!mesh->elements.count) {
        brine_fail(error, "the mesh is empty");
        return NULL;
    }
    if (brine_geometry_find_sized(mesh, "normal", 3))
        return mesh;
    return brine_share_geometry(setup, brine_key_add_text(mesh->key, "normals"), add_normals, mesh,
                                error);
}
