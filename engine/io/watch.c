#include "engine/io/watch.h"

#include "engine/base/memory.h"
#include "engine/io/file.h"

#include <pthread.h>
#include <string.h>

typedef struct watched {
    const char *path;
    brine_key version;
} watched;

struct brine_watch {
    pthread_mutex_t lock;
    brine_arena paths;
    BRINE_ARRAY(watched) files;
};

brine_watch *brine_watch_create(void) {
    brine_watch *watch = calloc(1, sizeof *watch);
    if (watch)
        pthread_mutex_init(&watch->lock, NULL);
    return watch;
}

void brine_watch_destroy(brine_watch *watch) {
    if (!watch)
        return;
    brine_arena_release(&watch->paths);
    pthread_mutex_destroy(&watch->lock);
    free(watch->files.items);
    free(watch);
}

static brine_key version_of(const char *path) {
    brine_key version = {{0}};
    brine_key_add_file(&version, path, NULL);
    return version;
}

void brine_watch_note(brine_watch *watch, const char *path) {
    if (!watch)
        return;
    pthread_mutex_lock(&watch->lock);
    bool known = false;
    for (size_t i = 0; i < watch->files.count && !known; i++)
        known = strcmp(watch->files.items[i].path, path) == 0;
    const char *copy = known ? NULL : brine_arena_text(&watch->paths, path);
    if (copy)
        (void)BRINE_PUSH(watch->files, (watched){copy, version_of(path)});
    pthread_mutex_unlock(&watch->lock);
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

void brine_watch_forget(brine_watch *watch) {
    pthread_mutex_lock(&watch->lock);
    brine_arena_release(&watch->paths);
    watch->paths = (brine_arena){0};
    watch->files.count = 0;
    pthread_mutex_unlock(&watch->lock);
}
