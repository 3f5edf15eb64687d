#include "engine/io/watch.h"

#include "engine/base/clock.h"
#include "engine/base/map.h"
#include "engine/base/memory.h"
#include "engine/io/file.h"

#include <pthread.h>
#include <string.h>

typedef struct watched {
    const char *path, *referrer;
    brine_key version;
} watched;

struct brine_watch {
    pthread_mutex_t lock;
    brine_arena paths;
    BRINE_ARRAY(watched) files;
    brine_map known; /* the keys of their paths and referrers */
    double since;
};

brine_watch *brine_watch_create(void) {
    brine_watch *watch = calloc(1, sizeof *watch);
    if (!watch)
        return NULL;
    pthread_mutex_init(&watch->lock, NULL);
    watch->since = brine_now();
    return watch;
}

void brine_watch_destroy(brine_watch *watch) {
    if (!watch)
        return;
    brine_arena_release(&watch->paths);
    brine_map_release(&watch->known);
    pthread_mutex_destroy(&watch->lock);
    free(watch->files.items);
    free(watch);
}

static brine_key version_of(const char *path) {
    brine_key version = {{0}};
    brine_key_add_file(&version, path, NULL);
    return version;
}

void brine_watch_note_referred(brine_watch *watch, const char *path, const char *referrer) {
    if (!watch)
        return;
    brine_key key = brine_key_add_text(brine_key_add_text((brine_key){{0}}, path), referrer);
    size_t place = 0;
    pthread_mutex_lock(&watch->lock);
    if (!brine_map_find(&watch->known, key, &place)) {
        watched file = {brine_arena_text(&watch->paths, path),
                        referrer ? brine_arena_text(&watch->paths, referrer) : NULL,
                        version_of(path)};
        if (file.path && BRINE_PUSH(watch->files, file))
            brine_map_put(&watch->known, key, 0);
    }
    pthread_mutex_unlock(&watch->lock);
}

void brine_watch_note(brine_watch *watch, const char *path) {
    brine_watch_note_referred(watch, path, NULL);
}

bool brine_watch_changed(brine_watch *watch) {
    pthread_mutex_lock(&watch->lock);
    bool changed = false;
    for (size_t i = 0; i < watch->files.count && !changed; i++) {
        brine_key version = version_of(watch->files.items[i].path);
        changed = memcmp(&version, &watch->files.items[i].version, sizeof version) != 0;
    }
    pthread_mutex_unlock(&watch->lock);
    return changed;
}

const char *brine_watch_path(const brine_watch *watch, size_t index) {
    return index < watch->files.count ? watch->files.items[index].path : NULL;
}

const char *brine_watch_referrer(const brine_watch *watch, size_t index) {
    return watch->files.items[index].referrer;
}

void brine_watch_forget(brine_watch *watch) {
    pthread_mutex_lock(&watch->lock);
    brine_arena_release(&watch->paths);
    brine_map_release(&watch->known);
    watch->paths = (brine_arena){0};
    watch->known = (brine_map){0};
    watch->files.count = 0;
    watch->since = brine_now();
    pthread_mutex_unlock(&watch->lock);
}

double brine_watch_since(brine_watch *watch) {
    if (!watch)
        return 0;
    pthread_mutex_lock(&watch->lock);
    double since = watch->since;
    pthread_mutex_unlock(&watch->lock);
    return since;
}
