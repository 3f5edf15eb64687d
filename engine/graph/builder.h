/* Lowering: from the nodes that an author wrote to nodes that have traits and kernels. Each node
 * made here is checked, inferred and expanded at once, since its inputs already were. */
#pragma once

#include "engine/graph/nodes.h"

struct brine_builder {
    brine_nodes nodes;
    brine_map lowered; /* an author's node's key -> id */
    /* A node's key and a name -> id + 1, or 0 if it has no such channel. And its key alone -> id +
     * 1 of a node with outputs that expanded into it. */
    brine_map channels;
    double first_frame;       /* of the shot */
    const brine_node *author; /* the author's node that is being lowered */
    brine_error *error;
    bool failed;
};

void brine_builder_release(brine_builder *builder);

/* The lowered form of an author's node, whose graph must outlive the builder. */
const brine_node *brine_lower(brine_builder *builder, const brine_node *node);

/* The lowered form of a node that has been lowered already; or else NULL. */
const brine_node *brine_lowered(const brine_builder *builder, const brine_node *node);

/* For `expand`: the node as it would be, key included, had its author written these named
 * parameters too. This is how a BRINE_INFERRED parameter is filled in. */
const brine_node *brine_make_completed(brine_builder *builder, const brine_node *node,
                                       const brine_value *parameters, size_t count);

/* Visits `root` and what it depends on, inputs first, without recursion. `pending` tells whether
 * input i of a node still needs a visit; a visit must make it false. */
typedef struct brine_walk {
    bool (*pending)(void *user, const brine_node *node, size_t input);
    bool (*visit)(void *user, const brine_node *node);
    void *user;
} brine_walk;

bool brine_walk_inputs(const brine_walk *walk, const brine_node *root, brine_error *error);

/* ---- Shorthands for brine_make ---- */

#define BRINE_NAMED_BOOLEAN(name, value)                                                           \
    { (name), BRINE_VALUE_BOOLEAN, .number = (value) }
#define BRINE_NAMED_NUMBER(name, value)                                                            \
    { name, BRINE_VALUE_NUMBER, .number = (value) }
#define BRINE_WORD(word)                                                                           \
    { .type = BRINE_VALUE_TEXT, .text = (word) }

static inline const brine_node *brine_apply(brine_builder *builder, const char *type,
                                            const brine_node *a, const brine_node *b) {
    return BRINE_MAKE(builder, type, {.node = a}, {.node = b});
}

static inline const brine_node *brine_apply_number(brine_builder *builder, const char *type,
                                                   const brine_node *a, double b) {
    return brine_apply(builder, type, a, brine_make_number(builder, b));
}

static inline const brine_node *brine_make_zero_vector(brine_builder *builder) {
    const brine_node *zero = brine_make_number(builder, 0);
    return BRINE_MAKE(builder, "vector", {.node = zero}, {.node = zero}, {.node = zero});
}

static inline const brine_node *brine_make_with_velocity(brine_builder *builder,
                                                         const brine_node *surface,
                                                         const brine_node *velocity) {
    return BRINE_MAKE(builder, "with_channel", {.node = surface}, {.node = velocity},
                      BRINE_WORD("velocity"));
}

/* brine_make_channel, except that it is no failure if there is none. */
const brine_node *brine_find_channel(brine_builder *builder, const brine_node *node,
                                     const char *name);
