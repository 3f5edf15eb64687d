/* Meshes from files in the context's cache. Which other files a mesh depends on is known only once
 * it has been read, so they are kept with it, and looked at again each time that it is used. */
#include "engine/io/mesh/file.h"

#include "engine/io/file.h"

typedef struct import {
    brine_mesh_file file;
    brine_geometry *mesh;
} import;

typedef struct order {
    const brine_setup *setup;
    brine_mesh_file file;
    brine_mesh_finisher *finish;
} order;

static void destroy(void *data) {
    import *self = data;
    brine_mesh_file_release(&self->file);
    brine_geometry_destroy(self->mesh);
    free(self);
}

static void declare_references(const brine_setup *setup, const brine_mesh_file *file,
                               brine_key *key) {
    for (size_t i = 0; i < file->references.count; i++)
        brine_setup_file(setup, key, file->references.items[i].path, NULL);
}

/* A failure declares what it looked for, so that whoever watches sees a missing file arrive. */
static brine_resource load(const void *user, brine_error *error) {
    const order *order = user;
    import *self = calloc(1, sizeof *self);
    if (!self) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    self->file = order->file;
    brine_geometry *mesh = brine_mesh_import(&self->file, error);
    if (mesh && (self->mesh = order->finish(mesh, order->setup, order->file.path, error))) {
        self->file.path = NULL; /* it was only lent */
        return (brine_resource){self, brine_geometry_bytes(self->mesh), destroy};
    }
    declare_references(order->setup, &self->file, &(brine_key){{0}});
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

brine_geometry *brine_share_mesh(const brine_setup *setup, brine_key key, brine_mesh_file file,
                                 brine_mesh_finisher *finish, brine_error *error) {
    if (!brine_setup_file(setup, &key, file.path, error))
        return NULL;
    brine_key place = key;
    const import *shared = NULL;
    do
        shared = brine_setup_share(setup, place, load, &(order){setup, file, finish}, error);
    while (shared && has_changed(&shared->file, &place));
    brine_geometry *view = shared ? brine_setup_allocate(setup, sizeof *view, error) : NULL;
    if (view) {
        *view = *shared->mesh;
        view->key = key;
        declare_references(setup, &shared->file, &view->key);
    }
    return view;
}
