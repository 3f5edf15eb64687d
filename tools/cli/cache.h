/* The folders of a cache, as `brine cache` sees them. */
#pragma once

#include "engine/store/edition.h"
#include "tools/cli/cli.h"

typedef struct cli_cache_folder {
    char name[NAME_MAX + 1];
    long first, last, frames;
    double bytes;
    bool is_own;        /* the subject has used it, with any --set values */
    bool is_claimed;    /* with these */
    brine_need need;    /* by the subject */
    const char *sharer; /* another graph that needs it, or might; or NULL */
} cli_cache_folder;

typedef struct cli_cache_listing {
    brine_path root;
    BRINE_ARRAY(cli_cache_folder) folders;
    brine_arena texts;
} cli_cache_listing;

/* Sets each folder's `need`. */
bool cli_find_needs(const brine_graph *graph, cli_cache_listing *listing, brine_error *error);

/* Sets the `sharer` of each that the subject has claimed and does not need. It asks the graphs that
 * have claimed it too, and those beside the subject. `graph` is the subject's real path. */
bool cli_find_sharers(const cli_options *options, const char *graph, const char *overrides,
                      cli_cache_listing *listing, brine_error *error);

/* Visits the marker as a claim, and then the folder's claims, until `matches` is true. */
bool cli_any_claim(const cli_cache_listing *listing, const cli_cache_folder *folder,
                   brine_claim_test *matches, void *user);
