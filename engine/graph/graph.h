/* A graph as its author wrote it. Kinds and roles are unknown until it is lowered (builder.h),
 * because they can depend on files, and a file is opened only for an output that is asked for. */
#pragma once

#include "engine/graph/nodes.h"
#include "engine/graph/tempo.h"

typedef struct brine_named_node {
    const char *name;
    const brine_node *node;
} brine_named_node;

struct brine_graph {
    brine_nodes nodes;
    const char *path;
    const char *overrides; /* as flags, sorted and on one line */
    BRINE_ARRAY(brine_named_node) outputs;
    BRINE_ARRAY(const brine_node *) settings; /* one of each type, and the outputs' materials */
    brine_tempo tempo;
};

/* Checks the arguments of a node that is made at `origin`. A failure's message starts with it. */
bool brine_graph_draft(brine_graph *graph, const brine_node_type *type, struct brine_origin origin,
                       const brine_value *arguments, size_t count, brine_node *draft,
                       brine_error *error);
/* Checks the arguments in the same way, and adds the node. */
const brine_node *brine_graph_add(brine_graph *graph, const brine_node_type *type,
                                  struct brine_origin origin, const brine_value *arguments,
                                  size_t count, brine_error *error);
/* A node like this one, with another label. */
const brine_node *brine_graph_label(brine_graph *graph, const brine_node *node, const char *label,
                                    brine_error *error);
/* `found` is NULL if no node has the label. It is a failure if several do. */
bool brine_graph_find_label(const brine_graph *graph, const char *label, const brine_node **found,
                            brine_error *error);

/* Replaces any output of the same name. */
bool brine_graph_add_output(brine_graph *graph, const char *name, const brine_value *value,
                            brine_error *error);
/* The node of a group of brine_graph_setting, or NULL. */
const brine_node *brine_graph_settings(const brine_graph *graph, const char *group);
/* brine_graph_setting, of such a node. */
int brine_node_setting(const brine_node *node, const char *name, double *values);
/* The output that a settings node is for, or NULL. */
const char *brine_settings_subject(const brine_node *node);

/* As brine_graph_output, but "surface.velocity" gives the output "surface" and that channel, unless
 * an output has the whole name. */
const brine_node *brine_graph_owner(const brine_graph *graph, const char *name,
                                    const char **channel, brine_error *error);
bool brine_graph_is_frozen(const brine_graph *graph);
bool brine_graph_note_overrides(brine_graph *graph, const char *const *overrides, size_t count,
                                brine_error *error);

/* A default that depends on a settings node's `kind`. Its type's `variant` is a list of them. */
typedef struct brine_preset {
    const char *kind, *name;
    double values[3];
} brine_preset;
