/* A field on each of some rigid bodies, which is what `follow` makes of their motion. A sample
 * reads the field in the frames of the three bodies whose boxes are nearest. Unlike `instance`, it
 * is a distance however far away, and has each copy's exact velocity. */
#pragma once

#include "brine_kernel.h"
#include "engine/spatial/kd_tree.h"

#define SLACK                                                                                      \
    0.25 /* of a shape's radius: the field is cut off this far outside the shape's box             \
          */
#define REACH                                                                                      \
    0.6 /* of the largest radius: a box that is this much further than the nearest is passed over  \
         */

enum {
    SLOTS = 3
};

typedef struct copy {
    double middle[3], axes[3][3], half[3]; /* of its box */
    double scale, velocity[6], id;
} copy;

typedef struct state {
    size_t count;
    copy *copies;
    double middle[3]; /* of the box, in the shape's space */
    brine_interval scales;
    double radius;            /* of the largest box */
    brine_interval values[3]; /* a copy_motion's, anywhere */
    const brine_kd_tree *tree;
    brine_box *boxes; /* by the tree's boxes: around their copies */
} state;

/* Reads the points that are a node's first input. */
const void *brine_prepare_copies(const brine_setup *setup, brine_error *error);
/* The signed distance from a point to the nearest of their boxes. */
double brine_distance_to_copies(const state *self, const double at[3]);

static inline double distance_to_copy(const copy *own, const double at[3]) {
    double away[3], beyond[3], deepest = -INFINITY;
    for (int c = 0; c < 3; c++)
        away[c] = at[c] - own->middle[c];
    for (int axis = 0; axis < 3; axis++) {
        beyond[axis] = fabs(brine_dot(away, own->axes[axis])) - own->half[axis];
        deepest = brine_max(deepest, beyond[axis]);
        beyond[axis] = brine_max(beyond[axis], 0);
    }
    return brine_length(beyond) + brine_min(deepest, 0);
}

/* From the middle of a copy's box, along its axes. */
BRINE_INLINE vvec3 offset_in(const copy *own, const brine_frame *frame, size_t i) {
    vvec3 away = vposition(frame, i, own->middle);
    return (vvec3){vdot(away, vvec3_splat(own->axes[0])), vdot(away, vvec3_splat(own->axes[1])),
                   vdot(away, vvec3_splat(own->axes[2]))};
}

/* The signed distance to a box about the origin, with its gradient outside. */
BRINE_INLINE vdual box_distance(vvec3 at, vvec3 half) {
    vvec3 beyond = {vabs(at.x) - half.x, vabs(at.y) - half.y, vabs(at.z) - half.z};
    vvec3 out = {vflip(vmax(beyond.x, vsplat(0)), at.x), vflip(vmax(beyond.y, vsplat(0)), at.y),
                 vflip(vmax(beyond.z, vsplat(0)), at.z)};
    vfloat length = vsqrt(vdot(out, out));
    return (vdual){length + vmin(vmax(beyond.x, vmax(beyond.y, beyond.z)), vsplat(0)),
                   vvec3_scale(out, vinverse(length))};
}

#define TWO_BODIES                                                                                 \
    "b.rigid_body { b.box {}, b.points { positions = { { -1, 0, 0 }, { 1, 0.5, 0 } } }, scale = "  \
    "0.8, rotate = b.position() * 40, spin = 50 }"
#define EXAMPLE                                                                                    \
    "b.sphere { radius = 0.5 }:follow { b.liquid { initial = b.plane {}, domain = b.box { size = " \
    "4 }, voxel = 0.25, bodies = " TWO_BODIES " }:motion(" TWO_BODIES ") }"
#define POINTS_INPUT                                                                               \
    { "points", BRINE_GEOMETRY, "The bodies' motion.", BRINE_UNSAMPLED }
