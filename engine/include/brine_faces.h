/* Brine for hosts that draw a mesh: its faces as triangles, and the normals to shade them with. */
#ifndef BRINE_FACES_H
#define BRINE_FACES_H

#include "brine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Three places in the layout's `corners`, which run the way that their face does. */
typedef size_t brine_triangle[3];

/* A face of n corners has n - 2, whatever its shape. */
BRINE_API size_t brine_geometry_triangle_count(const brine_geometry *geometry);
/* Writes them, face after face. Faces may be concave, and may touch themselves. */
BRINE_API bool brine_geometry_triangulate(const brine_geometry *geometry, brine_triangle *triangles,
                                          brine_error *error);

/* Writes three floats for each corner of a mesh that has the attribute "normal". Each is its
 * point's normal, except on a hard edge, where the attribute "crease" is above 0. There it is the
 * mean normal of the point's faces that turn from the corner's own by under half as many degrees.
 */
BRINE_API bool brine_geometry_corner_normals(const brine_geometry *geometry, float *normals,
                                             brine_error *error);

#ifdef __cplusplus
}
#endif
#endif
