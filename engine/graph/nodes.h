/* A store of immutable nodes, deduplicated by content. A graph keeps the nodes that its script
 * wrote in one; a builder keeps the nodes that they are lowered to in another. */
#pragma once

#include "brine_node.h"
#include "engine/base/map.h"
#include "engine/base/memory.h"

/* A flag for a boolean parameter that turns off what has been mended since format 1. It stays out
 * of `parameters_key`, so that frames of that format are found with either value. */
enum {
    BRINE_REVERTS = 1 << 30
};

/* The switch of a node whose files are now read otherwise than in format 1. */
/* clang-format off */
#define BRINE_LEGACY_PARAMETER(type, what) \
    {BRINE_PARAMETER(type, legacy, BRINE_BOOLEAN), \
     .doc = "Read " what " as version 0.1.0 did, for graphs of that time.", .flags = BRINE_REVERTS}
/* clang-format on */

typedef struct brine_nodes {
    brine_context *context;
    const char *folder;         /* that paths are relative to: empty, or ending in a slash */
    struct brine_origin origin; /* given to the nodes that are added next */
    /* Its nodes keep their written arguments, and differ if their labels or their params do.
     * Neither reaches the keys of lowered nodes. */
    bool is_authored;
    /* The YAML format of the next nodes, whose defaults they keep; 0 for a script. */
    int format;
    brine_arena arena;
    brine_map by_key;
    BRINE_ARRAY(brine_node *) all; /* indexed by id */
} brine_nodes;

void brine_nodes_release(brine_nodes *nodes);

/* Parses and checks the arguments into a node that is not stored yet. */
bool brine_nodes_draft(brine_nodes *nodes, const brine_node_type *type,
                       const brine_value *arguments, size_t count, brine_node *draft,
                       brine_error *error);
/* The stored node with the draft's content. Its parameters must outlive the store. */
const brine_node *brine_nodes_intern(brine_nodes *nodes, const brine_node *draft,
                                     brine_error *error);
/* Drafts a node and interns it. */
const brine_node *brine_nodes_add(brine_nodes *nodes, const char *type,
                                  const brine_value *arguments, size_t count, brine_error *error);

/* Steps through a node's parameters that are paths, from `next` = 0. An absent one is NULL. */
bool brine_next_path(const brine_node *node, size_t *next, const char **path);

/* The key of a node's type, output and parameters, apart from its paths. */
brine_key brine_settings_key(const brine_node *node);

/* How a type declares the input at `index`. */
const brine_input *brine_input_at(const brine_node_type *type, size_t index);

/* Starts the message with the script line and the node's name. Returns false. */
bool brine_error_at(brine_error *error, const struct brine_origin *origin);

/* "a float field", and so on. */
const char *brine_kind_name(unsigned kinds);
