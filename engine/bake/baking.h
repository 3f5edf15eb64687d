/* What the stages of a bake share. */
#pragma once

#include "engine/bake/bake.h"

#include <stdatomic.h>

typedef enum brine_verdict {
    BRINE_EMPTY,
    BRINE_FILLED,
    BRINE_VARIED
} brine_verdict;

typedef struct brine_baking {
    brine_bake *bake;
    const brine_bake_options *options;
    brine_workers workers;
    bool is_surface;
    int finest_level;        /* the plan stops at cubes that are 2^this leaves wide */
    brine_verdict *verdicts; /* by leaf, once it is sampled */
    const brine_context *context;
    bool has_warned;
    size_t most_leaves;
    atomic_size_t leaves_kept;
} brine_baking;

/* A leaf is held here, and by OpenVDB, and a mesh of it takes about as much again. */
static inline size_t brine_leaf_bytes(const brine_bake *bake) {
    return 3 * sizeof(float) * BRINE_LEAF_VOXELS * (size_t)bake->grid.components;
}

/* Chooses the box and the voxels, and finds the tiles and the leaves to sample. A cube's leaves
 * follow one another, z fastest. */
bool brine_plan_bake(brine_baking *job, brine_error *error);
/* Fails if so many leaves would not fit in memory. */
bool brine_check_leaves_fit(const brine_baking *job, double leaves, brine_error *error);

/* Records a sampled leaf, and copies its voxels if it is varied. */
bool brine_keep_leaf(brine_baking *job, size_t leaf, brine_verdict verdict, const float *voxels,
                     brine_error *error);
/* Up to 1024 of them. */
bool brine_sample_voxels(const brine_baking *job, brine_sampler *sampler, size_t count,
                         double *const positions[3], float *values, brine_error *error);

enum {
    BRINE_CUBE_SIDE = 17 /* voxels: two leaves, and the next one */
};

/* For BRINE_BAKE_CROSSINGS: keeps the eight leaves of a cube whose voxels have all been sampled. */
bool brine_keep_crossings(brine_baking *job, size_t cube, const float *voxels, brine_error *error);
/* A brine_worker_task for BRINE_BAKE_CROSSINGS, which does a cube of eight leaves. */
bool brine_sample_crossings(void *job, size_t cube, brine_sampler *sampler, brine_error *error);
