/* Data from files in the context's cache. Which other files it depends on is known only once it has
 * been read, so they are kept with it, and looked at again each time that it is used. */
#include "engine/nodekit/share_file.h"

#include "engine/base/map.h"

typedef struct import {
    brine_mesh_file file;
    brine_resource made;
} import;

typedef struct loading {
    const brine_setup *setup; /* or NULL */
    const brine_file_order *order;
} loading;

static void destroy(void *data) {
    import *self = data;
    brine_mesh_file_release(&self->file);
    if (self->made.data)
        self->made.destroy(self->made.data);
    free(self);
}

static void declare_references(const brine_setup *setup, const brine_mesh_file *file,
                               brine_key *key) {
    for (size_t i = 0; setup && i < file->references.count; i++)
        brine_setup_file(setup, key, file->references.items[i].path, NULL);
}

/* A failure declares what it looked for, so that whoever watches sees a missing file arrive. */
static brine_resource load(const void *user, brine_error *error) {
    const loading *job = user;
    import *self = calloc(1, sizeof *self);
    if (!self) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    self->file = job->order->file;
    self->made = job->order->load(&self->file, job->order->user, error);
    self->file.path = NULL; /* it was only lent */
    if (self->made.data)
        return (brine_resource){self, self->made.bytes, destroy};
    declare_references(job->setup, &self->file, &(brine_key){{0}});
    destroy(self);
    return (brine_resource){0};
}

/* Adds the present version of each reference that has changed to `key`. */
static bool has_changed(const brine_mesh_file *file, brine_key *key) {
    bool changed = false;
    for (size_t i = 0; i < file->references.count; i++) {
        brine_key version = {{0}};
        brine_key_add_file(&version, file->references.items[i].path, NULL);
        if (memcmp(&version, &file->references.items[i].version, sizeof version) != 0) {
            *key = brine_key_add(brine_key_add(*key, &i, sizeof i), &version, sizeof version);
            changed = true;
        }
    }
    return changed;
}

const void *brine_share_file(const brine_setup *setup, brine_file_order *order,
                             brine_error *error) {
    if (!brine_setup_file(setup, &order->key, order->file.path, error))
        return NULL;
    brine_key place = order->key;
    const import *shared = NULL;
    do
        shared = brine_setup_share(setup, place, load, &(loading){setup, order}, error);
    while (shared && has_changed(&shared->file, &place));
    if (shared)
        declare_references(setup, &shared->file, &order->key);
    return shared ? shared->made.data : NULL;
}

const void *brine_borrow_file(brine_cache *cache, brine_file_order *order, brine_key *place,
                              brine_error *error) {
    if (!brine_key_add_file(&order->key, order->file.path, error))
        return NULL;
    for (brine_key next = order->key;; brine_cache_release(cache, *place)) {
        const import *shared =
            brine_cache_acquire(cache, *place = next, load, &(loading){NULL, order}, error);
        if (!shared || !has_changed(&shared->file, &next))
            return shared ? shared->made.data : NULL;
    }
}

static void destroy_asset(void *asset) {
    brine_asset_destroy(asset);
}

static brine_resource load_asset(brine_mesh_file *file, const void *user, brine_error *error) {
    brine_asset *asset = brine_asset_open(file, error);
    return (brine_resource){asset, asset ? asset->bytes + asset->arena.bytes : 0, destroy_asset};
}

brine_file_order brine_asset_order(const char *path, bool keeps_srgb) {
    return (brine_file_order){{path, .keeps_srgb = keeps_srgb},
                              load_asset,
                              .key = brine_key_add_text((brine_key){{keeps_srgb}}, "asset")};
}
