/* The wave that a shore sends in for a breaker. */
#pragma once

#include "nodes/shore/shore.h"

#define SHORE_GROUP 3.2F  /* radians, within which its envelope falls to 1/e */
#define SHORE_TROUGH 0.45 /* its troughs' depth, over its crest's height */

typedef struct shore_pulse {
    vfloat height; /* over its amplitude */
    vfloat window; /* the share of the sea's own waves that it replaces */
} shore_pulse;

/* One crest between two troughs. `phase` is in radians after the crest. */
BRINE_INLINE shore_pulse shore_pulse_at(vfloat phase) {
    vfloat sine, cosine, square = phase * phase * (1 / (SHORE_GROUP * SHORE_GROUP));
    vsincos_turns(phase * (float)(0.5 / BRINE_PI), &sine, &cosine);
    vint is_near = square < 16;
    return (shore_pulse){vwhere(is_near, cosine * vexp(-square)),
                         vwhere(is_near, vexp(-0.0625F * square * square))};
}
