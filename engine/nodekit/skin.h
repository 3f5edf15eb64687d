/* A mesh as something that points lie on. What these give lasts as long as the snapshot. */
#pragma once

#include "engine/spatial/mesh_tree.h"

const brine_mesh_tree *brine_mesh_tree_prepare(const brine_setup *setup, const brine_geometry *mesh,
                                               brine_error *error);

/* The mesh, with the attribute 'normal': its own, or else out of it if it is closed, and out of the
 * faces' anticlockwise sides if not. Fails if it has no faces. */
const brine_geometry *brine_skin_prepare(const brine_setup *setup, const brine_node *node,
                                         brine_error *error);

/* One component of an attribute of the mesh, at a place on it. */
static inline double brine_skin_value(const brine_geometry *mesh, const brine_attribute *attribute,
                                      int component, const brine_mesh_place *place) {
    double value = 0;
    for (int k = 0; k < 3; k++)
        value += place->weights[k] * brine_attribute_get(attribute, component,
                                                         mesh->elements.corners[place->corners[k]]);
    return value;
}

static inline void brine_skin_vector(const brine_geometry *mesh, const brine_attribute *attribute,
                                     const brine_mesh_place *place, double vector[3]) {
    for (int c = 0; c < 3; c++)
        vector[c] = brine_skin_value(mesh, attribute, c, place);
}
