/* The files that a solver really read, and the frame at which it first read each.
 *
 * Every cache folder has a ledger. A frame's key hashes the ledger's entries up to that frame, so
 * a frame is good if it has that key and those files are still as the entries say. Ledgers last as
 * long as the context, and are safe from any thread. */
#pragma once

#include "engine/base/text.h"
#include "engine/store/dependency.h"

#define BRINE_LEDGER_FILE "inputs.txt"

typedef struct brine_ledger brine_ledger;

/* With no folder, the ledger is kept only in memory, under this key. NULL after a failure. */
brine_ledger *brine_ledger_open(brine_context *context, const char *folder, brine_key key,
                                const brine_recipe *recipe, brine_error *error);

typedef struct brine_audit {
    brine_key entries;  /* the key of the entries up to the frame */
    bool holds;         /* their files are as they were */
    bool is_lost;       /* if not: the first file that differs has gone */
    brine_path culprit; /* the path of that file */
} brine_audit;

/* Looks at the files that a frame depends on, and tells the context's watch of them. Files of long
 * ago are looked at again only now and then, so that the mean cost does not grow with the frame.
 * `is_brief` takes a sequence's earlier files by their sizes, for a copy whose dates are new. */
bool brine_ledger_audit(brine_ledger *ledger, const brine_recipe *recipe, int frame, bool is_brief,
                        brine_audit *audit, brine_error *error);

/* Makes these lines, as brine_dependency_print writes them, the entries of a frame, less those
 * that earlier frames have. If that changes them, the entries of later frames go. The folder must
 * be locked. `entries` is as in brine_audit. */
bool brine_ledger_enter(brine_ledger *ledger, int frame, const brine_text *texts, size_t count,
                        brine_key *entries, brine_error *error);

/* Adds an entry to a ledger in memory. Entries must come in the order of their frames. */
bool brine_ledger_add(brine_ledger *ledger, const brine_dependency *dependency, brine_error *error);
void brine_ledger_clear(brine_ledger *ledger);

/* Whether a frame before this one has an entry for the same query. */
bool brine_ledger_has(brine_ledger *ledger, const brine_dependency *dependency, int frame);

/* Visits the entries up to a frame, from place `*next` on, and moves that past them. */
typedef bool brine_dependency_visitor(void *user, const brine_dependency *dependency);
bool brine_ledger_visit(brine_ledger *ledger, int frame, size_t *next,
                        brine_dependency_visitor *visit, void *user);
