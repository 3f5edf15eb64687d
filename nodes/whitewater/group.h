/* Consecutive particles of one tile and one kind, on their way through a substep. */
#pragma once

#include "nodes/whitewater/whitewater.h"

typedef struct whitewater_group {
    const whitewater *self;
    brine_probe probe;
    brine_bucket *bucket;
    size_t first, count;
    brine_samples samples; /* where they are; the columns hold where they were */
} whitewater_group;

static inline float *whitewater_column(const whitewater_group *group, size_t column) {
    return brine_column(group->bucket, column) + group->first;
}

/* These move the group's samples, and may change a particle's kind or mark it for removal. */

bool WHITEWATER(leave_colliders)(whitewater_group *group, bool has_moved);
/* Bubbles that have reached the surface land on it. */
bool WHITEWATER(surface_bubbles)(whitewater_group *group);
bool WHITEWATER(land_foam)(whitewater_group *group);
