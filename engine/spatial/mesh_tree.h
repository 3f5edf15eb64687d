/* The nearest point of a mesh, and its inside, from Embree's BVH. */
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
/* The distance to the faces, and the unit vector away from them. It must be `most` or less, which
 * may be infinite. The mesh must have faces, here and below. */
double brine_mesh_tree_distance(const brine_mesh_tree *tree, const double position[3], double most,
                                double away[3]);

/* Whether closed shells wind around a position. `closures` is from brine_find_shells. */
bool brine_mesh_tree_encloses(const brine_mesh_tree *tree, const uint8_t *closures,
                              const double position[3]);

/* Whether a face is within `reach`, other than the one whose corners start and end at `skipped`. */
bool brine_mesh_tree_touches(const brine_mesh_tree *tree, const double position[3], double reach,
                             const size_t skipped[2]);
