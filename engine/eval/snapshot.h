#pragma once

#include "engine/eval/prune.h"

struct brine_snapshot {
    const brine_program *program;
    brine_context *context;
    brine_snapshot_options options;
    const void **states;               /* by step */
    const brine_geometry **geometries; /* by request; NULL for a field */
    brine_tape tape;                   /* all that the region can need, and all that is prepared */
    double feature_size;               /* the smallest of any output */
    brine_arena arena;
    BRINE_ARRAY(brine_key) shared; /* held in the context's cache */
};
