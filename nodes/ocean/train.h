/* A regular wave that was placed by hand. */
#pragma once

#include "engine/base/waves.h"
#include "nodes/ocean/decay.h"
#include "nodes/ocean/measures.h"
#include "nodes/ocean/parameters.h"

enum {
    BRINE_HARMONICS = 5
};

typedef struct brine_train {
    brine_measures measures;
    double center[2], direction[2]; /* x and z */
    double rate;                    /* turns per second, at a fixed place */
    double frequency;               /* radians per second, drifting with the current */
    double amplitude;               /* half its height */
    double lean;                    /* coth(k * depth) */

    /* It fades toward the ends of its crests and of its group. These are 0 if it has no ends. */
    double per_crest_length, per_group_length;
    double group_speed, group_drift; /* through the water, and over the ground */

    /* Stokes's wave as a Fourier series in the phase: of the height, and of the speed at y = 0. */
    bool is_stokes;
    double heights[BRINE_HARMONICS], speeds[BRINE_HARMONICS];
    brine_decay decays[BRINE_HARMONICS];
} brine_train;

/* From a gerstner_wave or a stokes_wave. */
bool brine_train_design(brine_train *train, const brine_node *layer, const brine_water *water,
                        brine_error *error);
