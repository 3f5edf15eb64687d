/* Geometry from parts of other geometry. Those without an error give NULL or false if memory runs
 * out. */
#pragma once

#include "engine/base/affine.h"
#include "engine/geometry/geometry.h"

/* Some consecutive points, whose arrays it borrows. It has no elements. */
brine_geometry *brine_geometry_slice(const brine_geometry *source, size_t first, size_t count);
/* Copies of these points, which keep their ids. It has no elements. */
brine_geometry *brine_geometry_take(const brine_geometry *source, const uint32_t *points,
                                    size_t count);
/* Gives `result` those of the source's elements whose points it has all of. `points` are its own,
 * among the source's. */
bool brine_geometry_keep_elements(brine_geometry *result, const brine_geometry *source,
                                  const uint32_t *points);

/* One after another. An attribute that a part lacks is 0 there, except that a mesh is given
 * white for a colour, and its faces' normals. Elements are kept if all the parts
 * that have any are of one kind. */
brine_geometry *brine_geometry_concatenate(const brine_geometry *const *parts, size_t count,
                                           brine_error *error);

/* Between attributes that have as many components. */
void brine_attribute_copy(const brine_attribute *to, size_t first, const brine_attribute *from,
                          size_t count);
/* Makes an attribute that it has its own to change. */
const brine_attribute *brine_geometry_own(brine_geometry *geometry, const char *name);
/* Stores the points' ids, if they are only implied. */
bool brine_geometry_store_ids(brine_geometry *geometry);

/* Makes its elements its own to change. */
bool brine_geometry_own_elements(brine_geometry *geometry);
/* Makes each face run the other way from its first corner. */
bool brine_geometry_reverse_faces(brine_geometry *geometry);

/* Negative if the map mirrors. */
double brine_volume_scale(const brine_affine *map);

/* Positions, and with them any velocities, normals, wavevectors and radii. A map that mirrors
 * reverses the faces, so that they still run anticlockwise from outside. */
bool brine_geometry_transform(brine_geometry *geometry, const brine_affine *map);
