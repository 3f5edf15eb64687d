/* What the exact signed distances share. */
#pragma once

#include "brine_kernel.h"

/* Defines `name_evaluate` from `vdual name_at(const name *, vvec3)`, which receives positions
 * relative to the member `origin`. */
#define BRINE_SHAPE_KERNEL(name, origin)                                                           \
    BRINE_KERNEL(name##_evaluate) {                                                                \
        const name self = *(const name *)call->node->parameters;                                   \
        BRINE_EACH_VECTOR (i, call->count)                                                         \
            vdual_store(call->result, 0, i,                                                        \
                        name##_at(&self, vposition(call->frame, i, self.origin)), gradient);       \
    }

/* At the origin, where the length has no gradient, it points up. */
BRINE_INLINE vdual brine_length_of(vvec3 p) {
    vfloat length = vsqrt(vdot(p, p));
    vvec3 up = vvec3_splat((const double[]){0, 1, 0});
    return (vdual){length, vvec3_select(length > 1e-15F, vvec3_scale(p, 1.0F / length), up)};
}

/* The distance from the y axis. */
BRINE_INLINE vdual brine_radial(vvec3 p) {
    vfloat length = vsqrt(vfma(p.x, p.x, p.z * p.z));
    vint away = length > 1e-15F;
    return (vdual){length,
                   {vselect(away, p.x / length, vsplat(1)), vsplat(0), vwhere(away, p.z / length)}};
}

/* The distance to an intersection of slabs at right angles, from the distances to each. */
BRINE_INLINE vdual brine_corner(const vdual *sides, int count) {
    vdual nearest = sides[0], outside = vdual_constant(vsplat(0));
    for (int i = 0; i < count; i++) {
        vfloat beyond = vmax(sides[i].value, vsplat(0));
        outside.value = vfma(beyond, beyond, outside.value);
        outside.gradient = vvec3_fma(sides[i].gradient, beyond, outside.gradient);
        nearest = vdual_select(sides[i].value > nearest.value, sides[i], nearest);
    }
    vfloat length = vsqrt(outside.value);
    return vdual_select(length > 1e-15F, vdual_chain(length, outside, 1.0F / length), nearest);
}

/* The distance along one axis beyond a slab that is centred on the origin. */
BRINE_INLINE vdual brine_slab(vfloat along, int axis, double half) {
    vvec3 normal = vvec3_splat((const double[]){axis == 0, axis == 1, axis == 2});
    return (vdual){vabs(along) - (float)half, vvec3_scale(normal, vflip(vsplat(1), along))};
}

/* The nearest and furthest that a region lies from a centre, along each axis. */
typedef struct brine_reach {
    double ends[2][3];
} brine_reach;

static inline brine_reach brine_reach_from(const brine_bound *bound, const double center[3]) {
    const brine_box *box = &bound->region->box;
    brine_reach reach;
    for (int axis = 0; axis < 3; axis++) {
        brine_interval along = brine_absolute(
            (brine_interval){box->low[axis] - center[axis], box->high[axis] - center[axis]});
        reach.ends[0][axis] = along.low;
        reach.ends[1][axis] = along.high;
    }
    return reach;
}

/* brine_corner for one sample. It never falls as a side rises. */
static inline double brine_corner_exact(const double *sides, int count) {
    double nearest = sides[0], outside = 0;
    for (int i = 0; i < count; i++) {
        nearest = brine_max(nearest, sides[i]);
        outside += brine_max(sides[i], 0) * brine_max(sides[i], 0);
    }
    return nearest > 0 ? sqrt(outside) : nearest;
}

/* `extent` is the shape's largest dimension, and `feature_size` its smallest. */
static inline void brine_shape_range(brine_bound *bound, const double ends[2], double extent,
                                     double feature_size) {
    bound->result->value[0] = (brine_interval){ends[0] - 1e-6 * (fabs(ends[0]) + extent),
                                               ends[1] + 1e-6 * (fabs(ends[1]) + extent)};
    bound->result->lipschitz = 1;
    bound->result->feature_size = feature_size;
}

#define BRINE_SHAPE_INSTANT (1.0 / 512) /* seconds: long enough for distances that are floats */

/* The callbacks that give a keyed shape its velocity, and move it within a shutter. */
const brine_node *brine_expand_shape(brine_builder *builder, const brine_node *node);
const brine_node *brine_shape_channel(brine_builder *builder, const brine_node *node,
                                      const char *name, const brine_node *const *inputs,
                                      bool found);

#define BRINE_CENTER(record)                                                                       \
    {                                                                                              \
        BRINE_PARAMETER(record, center, BRINE_TRIPLE), .unit = "m", .doc = "Where its centre is.", \
                                                       .flags = BRINE_VARIES                       \
    }

/* The parameters of both a box and a ball. Sharing one `range` lets a CPU overlap the bounds of
 * many. */
typedef struct brine_rounded_box {
    double center[3], size[3], radius;
} brine_rounded_box;

void brine_range_rounded_box(brine_bound *bound);
