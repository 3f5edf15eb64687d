/* Geometry in the context's cache. What these return lasts as long as the snapshot. */
#pragma once

#include "engine/geometry/geometry.h"

typedef brine_geometry *brine_geometry_maker(const void *user, brine_error *error);

/* `key` identifies the content. Geometry that borrows arrays is not kept for later snapshots. */
brine_geometry *brine_share_geometry(const brine_setup *setup, brine_key key,
                                     brine_geometry_maker *make, const void *user,
                                     brine_error *error);

/* Moved by its velocity through its age; or itself, if it has none. */
const brine_geometry *brine_share_aged(const brine_setup *setup, const brine_geometry *frame,
                                       brine_error *error);

/* Seconds from a frame of a sequence to the next on the setup's side of it, or else on the other.
 */
double brine_interval_to_neighbour(const brine_setup *setup, const brine_geometry *frame,
                                   bool is_other_side);

typedef struct brine_geometry_file {
    const brine_node *node;
    const char *path; /* NULL for a frame that is to be empty */
} brine_geometry_file;

/* From a file or a sequence; `missing` is a brine_missing. `read` receives a brine_geometry_file.
 */
const brine_geometry *brine_share_geometry_file(const brine_setup *setup, const char *pattern,
                                                int missing, brine_geometry_maker *read,
                                                brine_error *error);
