/* The memory behind a vdb node. */
#pragma once

#include "engine/geometry/geometry.h"

#include "brine.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct grid_memory {
    double finest, coarser; /* bytes */
} grid_memory;

/* Of the snapshot's first output, which must be a vdb node of floats. */
grid_memory grid_memory_of(brine_snapshot *snapshot);

/* Of the snapshot's first output. */
const brine_geometry *geometry_of(const brine_snapshot *snapshot);

#ifdef __cplusplus
}
#endif
