/* What a solver has sampled on its tiles, of inputs that do not change. Safe from any thread. */
#pragma once

#include "engine/base/map.h"

#include <pthread.h>

typedef struct brine_reuse {
    pthread_mutex_t lock;
    brine_map places; /* a lattice's key -> its place in the next */
    BRINE_ARRAY(struct brine_reused) lattices;
} brine_reuse;

/* Fills an array of `count` values for each component, if it has them. */
bool brine_reuse_find(brine_reuse *reuse, brine_key key, float *const *values, int components,
                      size_t count);
/* It keeps a lattice only the second time, since a solver may keep its own. */
void brine_reuse_keep(brine_reuse *reuse, brine_key key, float *const *values, int components,
                      size_t count);
/* Drops those that have not been asked for since the last call. No other thread may be using it. */
void brine_reuse_sweep(brine_reuse *reuse);
void brine_reuse_release(brine_reuse *reuse);
