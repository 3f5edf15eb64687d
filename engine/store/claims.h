/* Who uses a cache folder, and as what. Each graph that writes or reads the folder adds a claim,
 * so that `--prune` can ask it, and so that a later release can find the frames by their recipe. */
#pragma once

#include "engine/io/file.h"

#define BRINE_CLAIMS_FILE "users.txt"
#define BRINE_PUBLISHED_FILE "published.txt" /* the same, in a published shot */

typedef struct brine_claim {
    brine_key written;  /* the recipe's, with the frame rate */
    brine_key upstream; /* of its plugins' code, its first files and its solvers' folders */
    brine_key version;  /* of the solvers' versions */
    const char *graph;  /* its real path; empty if it has no file */
    const char *overrides;
} brine_claim;

/* Adds a claim, unless the file has it already. A folder that cannot be written is left as it
 * is. */
void brine_claim_add(const char *folder, const char *file, const brine_claim *claim);

/* Whether `matches` is true of any claim in the file, which need not exist. */
typedef bool brine_claim_test(void *user, const brine_claim *claim);
bool brine_claims_any(const char *folder, const char *file, brine_claim_test *matches, void *user);
