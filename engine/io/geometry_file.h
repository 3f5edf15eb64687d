/* Geometry in files. In all of them x y z, nx ny nz, vx vy vz and kx ky kz are the attributes
 * position, normal, velocity and wavevector. */
#pragma once

#include "engine/geometry/geometry.h"

/* The vertices of a text or binary PLY file, with all their properties. */
brine_geometry *brine_ply_read(const char *path, brine_error *error);

/* As binary PLY, OBJ or CSV, by the path's extension. */
bool brine_is_geometry_file(const char *path);
bool brine_geometry_write(const char *path, const brine_geometry *geometry, brine_error *error);

typedef struct brine_vector_name {
    const char *name, *columns[3];
} brine_vector_name;

extern const brine_vector_name brine_vector_names[4];
