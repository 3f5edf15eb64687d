/* The statistics in a frame's manifest, and its extent. */
#pragma once

#include "engine/sim/solver.h"
#include "engine/store/frames.h"

/* What is measured of every kind of solver. */
typedef struct brine_effort {
    int substeps;
    double wanted;                   /* substeps, if that is above the cap */
    double started, exchanges, sent; /* as the frame began */
    double stepped;                  /* when its last substep ended */
    bool has_rebalanced;
} brine_effort;

/* Every rank calls this, as it is about to go on to the next frame. */
void brine_set_statistics(brine_manifest *manifest, const brine_solver *leader,
                          const brine_effort *effort);
