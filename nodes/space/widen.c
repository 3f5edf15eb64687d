/* Sampling a field with a wider filter, which leaves its coarse part. */
#include "brine_kernel.h"

enum {
    INPUT,
    WIDTH
};

BRINE_PLAIN_KERNEL(warp_widen) {
    BRINE_EACH_VECTOR (i, call->count) {
        for (int axis = 0; axis < 3; axis++)
            vstore_double(call->warped->position[axis] + i,
                          vload_double(call->frame->position[axis] + i));
        vstore(call->warped->width + i,
               vmax(vload(call->inputs[WIDTH]->value[0] + i), vload(call->frame->width + i)));
    }
}

static void warp_region(const brine_bound *bound, brine_region *warped) {
    brine_interval least = bound->inputs[WIDTH]->value[0], own = bound->region->width;
    *warped = (brine_region){bound->region->box,
                             {brine_max(own.low, least.low), brine_max(own.high, least.high)}};
}

BRINE_ONCE brine_node_type BRINE_TYPE(widen) = {
    .name = "widen",
    .doc = "A field, filtered to at least a width.",
    .example = "b.shore { b.ocean { wind_speed = 4, min_wavelength = 1 }, bed = -2, region = b.box "
               "{ size = 20 }, settle = 0.5 }.velocity",
    .flags = BRINE_INTERNAL,
    .inputs = (const brine_input[]){{"input", BRINE_FIELD, "Any field.", BRINE_WARPED},
                                    {"width", BRINE_FLOAT,
                                     "In metres. It must be the same everywhere."},
                                    {0}},
    .infer = brine_infer_like_first,
    .warp_region = warp_region,
    .range = brine_range_first,
    .warp = warp_widen,
    .evaluate = brine_evaluate_first,
};
