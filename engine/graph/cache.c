#include "engine/graph/cache.h"

#include "engine/base/memory.h"
#include <pthread.h>
#include <string.h>

typedef struct entry {
    brine_key key;
    brine_resource resource;
    size_t users;
    uint64_t last_used;
    size_t serial;
} entry;

struct brine_cache {
    pthread_mutex_t lock;
    BRINE_ARRAY(entry) entries; /* few and large, so a search is a scan */
    brine_cache_usage usage;
    size_t budget;
    uint64_t clock;
};

brine_cache *brine_cache_create(size_t budget) {
    brine_cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        pthread_mutex_init(&cache->lock, NULL);
        cache->budget = budget;
    }
    return cache;
}

void brine_cache_destroy(brine_cache *cache) {
    if (!cache)
        return;
    for (size_t i = 0; i < cache->entries.count; i++)
        cache->entries.items[i].resource.destroy(cache->entries.items[i].resource.data);
    pthread_mutex_destroy(&cache->lock);
    free(cache->entries.items);
    free(cache);
}

static entry *find(brine_cache *cache, brine_key key) {
    for (size_t i = 0; i < cache->entries.count; i++)
        if (memcmp(&cache->entries.items[i].key, &key, sizeof key) == 0)
            return &cache->entries.items[i];
    return NULL;
}

static const void *use(brine_cache *cache, brine_key key) {
    entry *found = find(cache, key);
    if (!found)
        return NULL;
    found->users++;
    return found->resource.data;
}

static void drop(brine_cache *cache, entry *entry) {
    cache->usage.bytes -= entry->resource.bytes;
    entry->resource.destroy(entry->resource.data);
    *entry = cache->entries.items[--cache->entries.count];
}

static void evict(brine_cache *cache) {
    while (cache->usage.bytes > cache->budget) {
        entry *oldest = NULL;
        for (size_t i = 0; i < cache->entries.count; i++) {
            entry *candidate = &cache->entries.items[i];
            if (!candidate->users && (!oldest || candidate->last_used < oldest->last_used))
                oldest = candidate;
        }
        if (!oldest)
            return;
        drop(cache, oldest);
    }
}

/* Takes the resource over. Another thread may have loaded the same data meanwhile. */
static const void *insert(brine_cache *cache, brine_key key, brine_resource resource) {
    const void *rival = use(cache, key);
    if (rival || !BRINE_PUSH(cache->entries, (entry){key, resource, 1, 0, cache->usage.loads})) {
        resource.destroy(resource.data);
        return rival;
    }
    cache->usage.bytes += resource.bytes;
    cache->usage.loads++;
    evict(cache);
    return resource.data;
}

const void *brine_cache_acquire(brine_cache *cache, brine_key key, brine_loader *load,
                                const void *user, brine_error *error) {
    pthread_mutex_lock(&cache->lock);
    const void *data = use(cache, key);
    pthread_mutex_unlock(&cache->lock);
    if (data)
        return data;
    brine_resource resource = load(user, error);
    if (!resource.data)
        return NULL;
    pthread_mutex_lock(&cache->lock);
    data = insert(cache, key, resource);
    pthread_mutex_unlock(&cache->lock);
    if (!data)
        brine_fail_memory(error);
    return data;
}

void brine_cache_release(brine_cache *cache, brine_key key) {
    pthread_mutex_lock(&cache->lock);
    entry *found = find(cache, key);
    found->users--;
    found->last_used = ++cache->clock;
    if (!found->users && found->resource.fleeting)
        drop(cache, found);
    evict(cache);
    pthread_mutex_unlock(&cache->lock);
}

brine_cache_item brine_cache_describe(brine_cache *cache, brine_key key) {
    pthread_mutex_lock(&cache->lock);
    const entry *found = find(cache, key);
    brine_cache_item item = {found->resource.bytes, found->serial, found->resource.fleeting};
    pthread_mutex_unlock(&cache->lock);
    return item;
}

bool brine_cache_drop_unused(brine_cache *cache, void (*destroy)(void *data)) {
    pthread_mutex_lock(&cache->lock);
    size_t before = cache->entries.count;
    for (size_t i = before; i-- > 0;)
        if (!cache->entries.items[i].users && cache->entries.items[i].resource.destroy == destroy)
            drop(cache, &cache->entries.items[i]);
    bool has_dropped = cache->entries.count < before;
    pthread_mutex_unlock(&cache->lock);
    return has_dropped;
}

brine_cache_usage brine_cache_measure(brine_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    brine_cache_usage usage = cache->usage;
    pthread_mutex_unlock(&cache->lock);
    return usage;
}
