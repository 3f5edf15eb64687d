/* The folders of a cache, and who needs each. */
#pragma once

#include "engine/store/edition.h"

typedef struct brine_cache_folder {
    char name[NAME_MAX + 1];
    long first, last, frames;
    double bytes;
    bool is_own; /* the subject, which is the graph asked about, has used it with any overrides */
    bool is_claimed;    /* it has used it with the overrides that it has now */
    brine_need need;    /* by the subject */
    const char *sharer; /* another graph that needs it, or might; or NULL */
} brine_cache_folder;

typedef struct brine_cache_listing {
    brine_path root;
    BRINE_ARRAY(brine_cache_folder) folders;
    brine_arena texts;
} brine_cache_listing;

/* Sets each folder's `need`. */
bool brine_find_needs(const brine_graph *graph, brine_cache_listing *listing, brine_error *error);

/* Sets the `sharer` of each that the subject has claimed and does not need. It asks the graphs that
 * have claimed it too, and those beside the subject. `graph` is the subject's real path. */
bool brine_find_sharers(const brine_load_options *limits, const char *graph, const char *overrides,
                        brine_cache_listing *listing, brine_error *error);

/* Visits the marker as a claim, and then the folder's claims, until `matches` is true. */
bool brine_any_claim(const brine_cache_listing *listing, const brine_cache_folder *folder,
                     brine_claim_test *matches, void *user);
