/* The readers of assets, and what they share. */
#pragma once

#include "engine/io/asset/asset.h"
#include "engine/io/mesh/readers.h"

/* So that instances of instances cannot take all the memory. */
#define BRINE_MOST_OBJECTS 2000000

/* What an open file counts for in the cache, which then keeps few enough of them. */
#define BRINE_OPEN_FILE_BYTES ((size_t)32 << 20)

/* A time this near to a key or a sample, in seconds, is on it. Files round theirs to floats. */
static inline double brine_time_slack(double time) {
    return 1e-6 + 2e-7 * fabs(time);
}

/* Each sets `asset` as soon as there is one to destroy, whether or not it goes on to fail. */
typedef bool brine_asset_reader(brine_mesh_file *file, brine_asset **asset, brine_error *error);
brine_asset_reader brine_assimp_read, brine_alembic_read, brine_usd_read;
/* The same, given the whole of the file. */
typedef bool brine_asset_parser(brine_mesh_file *file, brine_text content, brine_asset **asset,
                                brine_error *error);
brine_asset_parser brine_gltf_parse, brine_fbx_parse;

/* A zeroed struct of this size, which starts with an asset in metres with y up. */
void *brine_asset_create(size_t size, const brine_asset_format *format, const char *format_name,
                         brine_asset **asset, brine_error *error);
/* Copies the object's name. */
bool brine_asset_add(brine_asset *asset, brine_object object, brine_error *error);
/* Zeroed memory that lasts as long as the asset. */
void *brine_asset_allocate(brine_asset *asset, size_t count, size_t size, brine_error *error);

void *brine_asset_copy(brine_asset *asset, const void *data, size_t size, brine_error *error);

/* `first`, then `second`. */
brine_placement brine_placement_then(const brine_placement *first, const brine_placement *second);

/* A transform, on the span of its keys or samples that holds some time, `nudge` seconds after that.
 */
typedef brine_affine brine_motion(const void *user, double nudge);
/* Sets the map and its rate. */
void brine_differentiate(brine_motion *motion, const void *user, brine_placement *placement);
