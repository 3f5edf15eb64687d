/* One channel of a picture at every resolution. Places are u and v, from 0 to 1, with v going up.
 */
#pragma once

#include "engine/bridge/picture.h"

enum {
    BRINE_MAX_MIP_LEVELS = 17
};

typedef enum brine_mip_edge {
    BRINE_MIP_ZERO,
    BRINE_MIP_HOLD,
    BRINE_MIP_REPEAT
} brine_mip_edge;

/* Each level is half the one below, rounded up, and covers the same square. */
typedef struct brine_mip_level {
    int size[2];
    float *values; /* from the bottom row up */
} brine_mip_level;

typedef struct brine_mipmap {
    brine_mip_level levels[BRINE_MAX_MIP_LEVELS];
    int level_count;
    brine_interval range;
    float greatest_step; /* between neighbouring pixels, at any level */
} brine_mipmap;

/* It must be released even if this fails. */
bool brine_mipmap_build(brine_mipmap *mipmap, const brine_picture *picture, int channel,
                        bool is_srgb);
void brine_mipmap_release(brine_mipmap *mipmap);

/* Bilinear, with the slopes along u and v. */
double brine_mipmap_sample(const brine_mip_level *level, brine_mip_edge wrap, const double place[2],
                           double slope[2]);
/* Of what that gives over a rectangle. */
brine_interval brine_mipmap_range(const brine_mipmap *mipmap, int level, brine_mip_edge wrap,
                                  const brine_interval places[2]);
