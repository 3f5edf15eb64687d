#include "engine/spatial/holes.h"

#include "engine/geometry/faces.h"
#include "engine/spatial/mesh_tree.h"

#include <stdlib.h>

/* A crack is far narrower than it is long, however fine the mesh. */
static bool lies_along_faces(const brine_geometry *mesh, const brine_mesh_tree *tree,
                             const brine_half_edge *half, double widest) {
    static const double shares[] = {0.5, 0.2, 0.8};
    double along[3], place[3];
    for (int axis = 0; axis < 3; axis++)
        along[axis] = mesh->position[axis][half->high] - mesh->position[axis][half->low];
    double reach = brine_min(widest, brine_length(along) / 100);
    for (size_t i = 0; i < BRINE_COUNT_OF(shares); i++) {
        for (int axis = 0; axis < 3; axis++)
            place[axis] = mesh->position[axis][half->low] + shares[i] * along[axis];
        if (!brine_mesh_tree_touches(tree, place, reach, mesh->elements.starts + half->face))
            return false;
    }
    return true;
}

bool brine_count_open_edges(const brine_geometry *mesh, double widest, size_t *open,
                            brine_error *error) {
    uint32_t *coincident = brine_find_coincident(mesh, NULL);
    size_t count = 0;
    brine_half_edge *halves = coincident ? brine_sort_half_edges(mesh, coincident, &count) : NULL;
    brine_mesh_tree *tree = NULL;
    bool ok = halves || brine_fail_memory(error);
    *open = 0;
    for (size_t i = 0, valence = 0; ok && i < count; i += valence) {
        valence = brine_edge_valence(halves + i, halves + count);
        if (valence == 1 && (ok = tree || (tree = brine_mesh_tree_create(mesh, error))))
            *open += !lies_along_faces(mesh, tree, halves + i, widest);
    }
    brine_mesh_tree_destroy(tree);
    free(coincident);
    free(halves);
    return ok;
}
