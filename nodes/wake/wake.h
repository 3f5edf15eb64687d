/* The solver of long wakes: linear waves on deep water, on a sheet that has tiles only where there
 * are waves. With height e and the potential p at the surface,
 *
 *     de/dt = |k| p + the rate at which hulls displace water,        dp/dt = -g e
 *
 * |k| is not local, but a sum of terms k^2 / (k^2 + b^2) is close to it. Each term is p less a
 * `layer`, which is p blurred over 1 / b: roughly the potential at that depth. A layer finds its
 * blur as sound does in slightly compressible water, so there is no transform and no linear solve,
 * and the tiles may lie anywhere. Hulls are sources in the layers, as in thin-ship theory
 * (Michell 1898).
 *
 * The sheet drifts with the sea's current: its origin is at the current times the time. */
#pragma once

#include "brine_sheets.h"
#include "brine_stencil.h"

enum {
    WAKE_LAYERS = 4
};

/* |k| = WAKE_CONSTANT + WAKE_CURVATURE k^2 + the sum of weight k^2 / (k^2 + b^2), all per cell.
 * These are a least-squares fit that allows for the stencil and for the speed of sound. It is
 * within 0.04%, and its slope within 0.5%, for waves of 5 to 260 cells. */
static const struct wake_pole {
    float weight, b;
} wake_poles[WAKE_LAYERS] = {{0.582717F, 0.770280F},
                             {0.171553F, 0.252532F},
                             {0.0597020F, 0.0865477F},
                             {0.0229583F, 0.0269755F}};
#define WAKE_CURVATURE 0.429164F
#define WAKE_CONSTANT 0.00860245F
#define WAKE_SOUND 372.0 /* its speed squared, over g times the cell */

/* The simulation's inputs. The node's own come first. */
enum {
    WAKE_SEA,
    WAKE_COLLIDER,
    WAKE_LIQUID,
    WAKE_SEA_VELOCITY,
    WAKE_LIQUID_MASK, /* 0.5 less its `blend_mask`, so that it is a surface around its region */
    WAKE_INPUTS
};

enum {
    WAKE_HAS_HULLS = 1 << 0,
    WAKE_FOLLOWS = 1 << 1 /* a liquid */
};

enum {
    WAKE_CURRENT /* among the state's numbers, as x and z */
};

enum {
    WAKE_CELLS,
    WAKE_HIGHEST,
    WAKE_ENERGY,
    WAKE_CURRENT_X,
    WAKE_CURRENT_Z
};

typedef struct wake_parameters {
    BRINE_CLOCK_MEMBERS;
    double cell, strength, life, least_height, settle;
} wake_parameters;

typedef struct wake {
    brine_solver solver;
    const wake_parameters *options;
    double level; /* of the still sea around a liquid, in this frame */

    float *height, *potential;
    float *layers[WAKE_LAYERS], *layer_rates[WAKE_LAYERS];
    float *displaced[WAKE_LAYERS]; /* m of hull in each column, by the layer that it counts in */
    float *feeds[WAKE_LAYERS];     /* the sources, without their steps from frame to frame */
    float *sources[WAKE_LAYERS];   /* m/s, through this frame */
    struct {
        float *height, *share; /* what a liquid has made of the sea, and how far that counts */
    } liquid;
    float *next[WAKE_LAYERS + 1];
    struct {
        float *velocity[3], *wavenumber;
    } output;
} wake;

static inline const brine_tiles *wake_tiles(const wake *self) {
    return &self->solver.state.tiles;
}

/* 95% of what the layers' sound allows. */
static inline double wake_longest_substep(double cell) {
    return 0.82 * sqrt(cell / (WAKE_SOUND * BRINE_GRAVITY));
}

/* How far the sheet has drifted by the frame's end, along x or z. */
static inline double wake_drift(const wake *self, int way) {
    return self->solver.state.numbers[WAKE_CURRENT + way] * brine_solver_frame_end(&self->solver);
}

/* Where a source is looked for. A stored grid's range is loose over a tall box. */
static inline brine_interval wake_heights(const wake *self, size_t input) {
    return input == WAKE_COLLIDER
               ? (brine_interval){-1e4, 1e4}
               : (brine_interval){self->level, self->level + 8 * self->options->cell};
}

/* A liquid stands still before the first frame, and so makes no waves. */
static inline bool wake_follows_now(const wake *self) {
    return brine_has_features(&self->solver, WAKE_FOLLOWS) &&
           self->solver.frame >= self->options->start - self->options->preroll;
}

brine_solver_action wake_begin, wake_lay_tiles, wake_sample_sources, wake_propagate,
    wake_make_outputs;

extern const brine_solver_type wake_solver;
