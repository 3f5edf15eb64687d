/* What a solver's frames are made from, apart from the content of files. No key here depends on a
 * path, a label or a date. */
#pragma once

#include "engine/graph/builder.h"

typedef struct brine_recipe {
    const brine_node *author; /* the author's node that the solver comes from */
    /* The key of that node and all upstream of it, as they were written. Stored frames are found by
     * this key, so it must stay the same in every later release. */
    brine_key written;
    brine_key lowered; /* the key of what this release lowers them to */
    brine_key code;    /* the key of the plugins among them; 0 if there are none */

    /* The files and sequences upstream. Ledgers name them by their places in this list. */
    const char *const *sources;
    size_t source_count;
    const char *const *used_sources; /* those that lowering has kept */
    size_t used_source_count;

    const brine_node *const *solvers; /* the simulations upstream, each after those that it reads */
    size_t solver_count;
} brine_recipe;

/* Makes the recipe of a simulation that is about to be made. It lasts as long as the builder; NULL
 * on failure. */
const brine_recipe *brine_recipe_make(brine_builder *builder, const brine_node *simulation);

/* The place of a path among the sources, however it is spelt; or -1. */
int brine_recipe_source(const brine_recipe *recipe, const char *path);

/* Whether one of the flags, as in brine_graph, sets a param upstream. True if out of memory. */
bool brine_recipe_is_overridden(const brine_recipe *recipe, const char *overrides);
