/* Loaded data, shared by content key and held to a memory budget. Safe from any thread. */
#pragma once

#include "brine_node.h"

typedef struct brine_cache brine_cache;

brine_cache *brine_cache_create(size_t budget);
void brine_cache_destroy(brine_cache *cache);

/* The data for `key`, which stays until it has been released as often as it was acquired. `load`
 * runs without the lock, so it may acquire other data. */
const void *brine_cache_acquire(brine_cache *cache, brine_key key, brine_loader *load,
                                const void *user, brine_error *error);
void brine_cache_release(brine_cache *cache, brine_key key);

/* The size of some data that the caller has acquired. */
size_t brine_cache_bytes(brine_cache *cache, brine_key key);

typedef struct brine_cache_usage {
    size_t bytes;
    size_t loads; /* since the cache was made */
} brine_cache_usage;

brine_cache_usage brine_cache_measure(brine_cache *cache);
