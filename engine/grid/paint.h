/* Painting shapes into a leaf's voxels, a vector at a time. Lengths are in voxels. */
#pragma once

#include "brine_kernel.h"
#include "engine/grid/leaves.h"

/* Gives voxels their new values, from their old ones and their offsets from the shape's centre. */
typedef vfloat brine_brush(const void *shape, vvec3 offset, vfloat old);

/* Rounds down, to between 0 and 8. Whole numbers clamp without branches. */
BRINE_INLINE int brine_voxel_within(float place) {
    int voxel = (int)place;
    voxel = voxel > 0 ? voxel : 0;
    return voxel < 8 ? voxel : 8;
}

/* Where a shape is painted: its centre from the leaf's first voxel, and the rows along z. */
typedef struct brine_stroke {
    float center[3];
    int first[2], end[2];
} brine_stroke;

/* Whole rows are painted, and in pairs, as the widest vectors need; narrower ones do the same, to
 * give the same result. */
BRINE_INLINE void brine_paint_stroke(float *voxels, const brine_stroke *stroke, brine_brush *brush,
                                     const void *shape) {
    const float *center = stroke->center;
    const int *first = stroke->first, *end = stroke->end;
    for (int i = first[1] / 2 * 16; i < (end[1] + 1) / 2 * 16; i += BRINE_LANES) {
        vint places = vlane_numbers() + i;
        vvec3 offset = {vsplat((float)first[0] - center[0]), vfrom_int(places >> 3) - center[1],
                        vfrom_int(places & 7) - center[2]};
        for (int x = first[0]; x < end[0]; x++, offset.x += 1.0F)
            vstore(voxels + (64 * x + i), brush(shape, offset, vload(voxels + (64 * x + i))));
    }
}

BRINE_INLINE void brine_paint(float *voxels, const float center[3], const float reach[3],
                              brine_brush *brush, const void *shape) {
    brine_stroke stroke = {{center[0], center[1], center[2]}};
    for (int axis = 0; axis < 2; axis++) {
        stroke.first[axis] = brine_voxel_within(center[axis] - reach[axis] + 1);
        stroke.end[axis] = brine_voxel_within(center[axis] + reach[axis] + 1);
    }
    brine_paint_stroke(voxels, &stroke, brush, shape);
}

BRINE_INLINE void brine_fill_leaf(float *voxels, float value) {
    BRINE_EACH_VECTOR (i, BRINE_LEAF_VOXELS)
        vstore(voxels + i, vsplat(value));
}
