/* The empty spaces that are sealed within a mesh, which filling it from outside cannot find. */
#pragma once

#include "engine/geometry/faces.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The voxels (x, y, z) from z = first to last, which lie between faces but are in no solid. Whether
 * they are sealed in is not known. */
typedef struct brine_gap {
    int32_t x, y, first, last;
} brine_gap;

typedef struct brine_gaps {
    brine_gap *gaps; /* in the order of x, y and z; the caller frees them */
    size_t count;
} brine_gaps;

/* Voxel i lies i voxels from the origin. False if memory runs out. */
bool brine_find_gaps(const brine_geometry *mesh, const brine_triangle *triangles, double voxel_size,
                     brine_gaps *found);

/* Bit k is set if the voxel (x, y, z + k) is in a gap, for k from 0 to 7. */
unsigned brine_gaps_at(const brine_gaps *gaps, int32_t x, int32_t y, int32_t z);

#ifdef __cplusplus
}
#endif
