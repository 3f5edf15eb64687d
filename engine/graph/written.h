/* A node's arguments as its author gave them. Parsing folds a b.param into a number, so these are
 * what a graph is written back from. */
#pragma once

#include "engine/graph/nodes.h"

typedef struct brine_written {
    const brine_value *arguments; /* all named, in the descriptor's order */
    size_t count;
    const char *folder; /* that its paths are relative to */
    brine_key links;    /* of the nodes among its parameters, and of what was left to be inferred */
    int format;         /* as in brine_nodes */
    uint64_t varies;    /* a mask of the arguments that are parameters, and change with time */
} brine_written;

/* Whether the author gave this argument, or it has been filled in since. False for a node that
 * other nodes made. */
bool brine_is_given(const brine_node *node, const char *name);

/* Copies the lists and texts that a value points to, but not its nodes or its own name. */
bool brine_copy_value(brine_arena *arena, brine_value *value);

brine_key brine_key_add_links(brine_key key, const brine_value *value);
