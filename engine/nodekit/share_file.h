/* Meshes and assets in the context's cache. */
#pragma once

#include "engine/graph/cache.h"
#include "engine/io/asset/asset.h"

/* Makes some data of a file. */
typedef brine_resource brine_file_loader(brine_mesh_file *file, const void *user,
                                         brine_error *error);

typedef struct brine_file_order {
    brine_mesh_file file;
    brine_file_loader *load;
    const void *user;
    brine_key key; /* of what `load` does; the versions of the files are added to it */
} brine_file_order;

/* The data, from the cache if neither the file nor those that it refers to have changed. Either
 * way, each of them goes through brine_setup_file. */
const void *brine_share_file(const brine_setup *setup, brine_file_order *order, brine_error *error);
/* The same with no snapshot. Release `place` from the cache afterwards, unless it gives NULL. */
const void *brine_borrow_file(brine_cache *cache, brine_file_order *order, brine_key *place,
                              brine_error *error);

brine_file_order brine_asset_order(const char *path, bool keeps_srgb);
