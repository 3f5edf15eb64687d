#include "nodes/shape/shape.h"

/* The region's nearest point is in the first lane, and its furthest in the second. */
void brine_range_rounded_box(brine_bound *bound) {
    const brine_rounded_box *self = bound->node->parameters;
    const brine_box *box = &bound->region->box;
    vhalf zero = {0}, nearest = zero - INFINITY, outside = zero;
    for (int axis = 0; axis < 3; axis++) {
        double low = box->low[axis] - self->center[axis],
               high = box->high[axis] - self->center[axis];
        vhalf side = vhalf_max(vhalf_max((vhalf){low, -low}, (vhalf){-high, high}), zero) -
                     self->size[axis] / 2;
        vhalf beyond = vhalf_max(side, zero);
        nearest = vhalf_max(nearest, side);
        outside += beyond * beyond;
    }
    vhalf ends =
        (vhalf){sqrt(outside[0]), sqrt(outside[1])} + vhalf_min(nearest, zero) - self->radius;
    const double *size = self->size;
    brine_shape_range(bound, (const double[]){ends[0], ends[1]},
                      size[0] + size[1] + size[2] + self->radius,
                      brine_min(size[0], brine_min(size[1], size[2])) + self->radius);
}
