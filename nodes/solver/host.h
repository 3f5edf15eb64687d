/* What a liquid tells the states that join it. */
#pragma once

#include "brine_kernel.h"

typedef struct brine_host_liquid {
    const brine_node *water, *solid;
    const brine_node *drain; /* a surface, within which nothing is kept */
    double voxel, density;
    const double *gravity;
} brine_host_liquid;
