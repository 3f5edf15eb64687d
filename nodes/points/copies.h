/* What copies of fields and copies of meshes share. */
#pragma once

#include "brine_kernel.h"

/* The attributes that hold those inputs of `instance`. */
#define BRINE_ROTATE_ATTRIBUTE " rotate"
#define BRINE_UP_ATTRIBUTE " up"

/* About x, then y, then z, as a transform does. */
BRINE_INLINE void brine_turn_axes(vvec3 axes[3], vvec3 degrees) {
    vfloat sx, cx, sy, cy, sz, cz;
    vsincos_turns(degrees.x * (1.0F / 360), &sx, &cx);
    vsincos_turns(degrees.y * (1.0F / 360), &sy, &cy);
    vsincos_turns(degrees.z * (1.0F / 360), &sz, &cz);
    axes[0] = (vvec3){cy * cz, cy * sz, -sy};
    axes[1] = (vvec3){sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy};
    axes[2] = (vvec3){cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy};
}

/* Two reflections make the shortest turn from y to `up`: one in y's plane, and one in that of their
 * bisector. */
BRINE_INLINE void brine_tilt_axes(vvec3 axes[3], vvec3 up) {
    vvec3 bisector = vvec3_scale(up, vinverse(vsqrt(vdot(up, up))));
    bisector.y += 1.0F;
    bisector.x = vselect(vdot(bisector, bisector) < 1e-10F, vsplat(1), bisector.x);
    for (int c = 0; c < 3; c++) {
        axes[c].y = -axes[c].y;
        axes[c] = vvec3_fma(bisector, -2.0F * vdot(axes[c], bisector) / vdot(bisector, bisector),
                            axes[c]);
    }
}
