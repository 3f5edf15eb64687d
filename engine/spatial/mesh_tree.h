/* The nearest point of a mesh, from Embree's BVH. */
#pragma once

#include "engine/geometry/geometry.h"

typedef struct brine_mesh_tree brine_mesh_tree;

/* It keeps its own copy of the faces, as triangles. */
brine_mesh_tree *brine_mesh_tree_create(const brine_geometry *mesh, brine_error *error);
void brine_mesh_tree_destroy(void *data);

typedef struct brine_mesh_place {
    size_t corners[3]; /* of a triangle, among the mesh's */
    double weights[3];
} brine_mesh_place;

/* False if the mesh has no faces. Any thread may call it, and it does not allocate. */
bool brine_mesh_tree_nearest(const brine_mesh_tree *tree, const double position[3],
                             brine_mesh_place *place);
/* Whether a face is within `reach`, other than the one whose corners start and end at `skipped`.
 * The mesh must have faces. */
bool brine_mesh_tree_touches(const brine_mesh_tree *tree, const double position[3], double reach,
                             const size_t skipped[2]);
