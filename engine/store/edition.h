/* Which folder a solver's frames are taken from. This release simulates only into the current
 * edition; the others are what earlier releases, or `publish`, left of the same recipe. */
#pragma once

#include "engine/store/claims.h"
#include "engine/store/frames.h"
#include "engine/store/ledger.h"

typedef struct brine_edition {
    enum {
        BRINE_CURRENT,
        BRINE_OLDER,     /* from another version of the solver */
        BRINE_FORMAT_1,  /* from the first release, found by the keys of format1.h */
        BRINE_PUBLISHED, /* its frames count whatever their keys */
        BRINE_PRESUMED   /* published in format 1, and known only by its solver's type */
    } kind;
    brine_path folder;
    brine_claim claim; /* only its keys */
    bool is_brief;     /* as in brine_ledger_audit */
} brine_edition;

/* The setup's node is the simulation, here and below. It takes the current edition if that has the
 * frame and those that the context will ask for, or if no other edition has them all. */
bool brine_edition_choose(const brine_setup *setup, int frame, brine_edition *edition,
                          brine_error *error);

/* From now on, the context takes no other edition than the current one, which this gives. */
bool brine_edition_renew(const brine_setup *setup, int frame, brine_edition *edition,
                         brine_error *error);

typedef struct brine_finding {
    brine_frame_status status; /* a frame whose files have changed is absent */
    brine_ledger *ledger;
    brine_audit audit;
} brine_finding;

/* Sets the ledger and the audit, for any edition but a format 1. */
bool brine_edition_audit(const brine_setup *setup, const brine_edition *edition, int frame,
                         brine_finding *finding, brine_error *error);

/* As brine_frame_read, of the manifest's frame. False if it is no use to go on; a damaged frame
 * leaves a message too. */
bool brine_edition_check(const brine_setup *setup, const brine_edition *edition,
                         brine_manifest *manifest, brine_finding *finding, brine_error *error);

/* The key of a frame of a current or older edition. `entries` is as in brine_audit. */
brine_key brine_edition_frame_key(const brine_edition *edition, brine_key entries, int frame);

/* The claim's `written` for this solver. */
brine_key brine_edition_recipe(const brine_setup *setup);

/* A folder of format 1 that this graph filled when solvers began at frame 1 whatever the shot's
 * first frame, if this solver now begins at another. */
bool brine_edition_find_early(const brine_setup *setup, brine_path *folder);

/* Fails if one of the solver's files or sequences is wholly missing, which changes its folder. */
bool brine_edition_check_sources(const brine_setup *setup, brine_error *error);

typedef enum brine_need {
    BRINE_UNNEEDED,
    BRINE_MAYBE_NEEDED, /* it might be, if a file came back */
    BRINE_NEEDED
} brine_need;

/* Whether the solver would read a folder of its cache, whose frames are these. */
bool brine_edition_need(const brine_setup *setup, const char *name, int first, int last,
                        brine_need *need, brine_error *error);
