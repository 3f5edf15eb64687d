/* The distance to a mesh, with OpenVDB. */
#pragma once

#include "engine/bridge/vdb.h"
#include "engine/geometry/cavities.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(hidden)

typedef struct brine_mesh_measure {
    const brine_geometry *mesh;
    const brine_triangle *triangles;
    double voxel_size;
    float band;      /* in voxels */
    bool is_signed;  /* negative wherever cannot be reached from outside, */
    brine_gaps gaps; /* except in these */

    /* Set before `use` is called. If so, the distances inside hold only next to the surface. */
    bool has_cavities;
} brine_mesh_measure;

/* Measures the distance to the faces, in voxels, and lends the result to `use`. */
bool brine_vdb_measure(brine_mesh_measure *measure, brine_leaves_user *use, void *user,
                       brine_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
