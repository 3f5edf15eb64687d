/* How the motion under a wave dies away with depth. */
#pragma once

#include "brine_node.h"

/* At a level y, sideways motion is (rising + falling) * sideways times that at the surface, and
 * upward motion (rising - falling) * upward, where rising is exp(k y) and falling is its mirror
 * image in the bed. */
typedef struct brine_decay {
    float wavenumber;
    float mirror; /* -2 k depth */
    float sideways, upward;
} brine_decay;

static inline brine_decay brine_decay_of(double k, double depth) {
    double mirror = -2 * k * depth;
    return (brine_decay){(float)k, (float)brine_max(mirror, -1e30), (float)(1 / (1 + exp(mirror))),
                         (float)(-1 / expm1(mirror))};
}
