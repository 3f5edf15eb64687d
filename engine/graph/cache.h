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

typedef struct brine_cache_item {
    size_t bytes;
    size_t serial; /* another for each loading */
    bool is_fleeting;
} brine_cache_item;

/* Of some data that the caller has acquired. */
brine_cache_item brine_cache_describe(brine_cache *cache, brine_key key);

/* Drops all the data that has this destructor and no user. Tells whether there was any. */
bool brine_cache_drop_unused(brine_cache *cache, void (*destroy)(void *data));

typedef struct brine_cache_usage {
    size_t bytes;
    size_t loads; /* since the cache was made */
} brine_cache_usage;

brine_cache_usage brine_cache_measure(brine_cache *cache);
