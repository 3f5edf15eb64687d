/* A channel is not stored with its surface. Asking for one builds a field that mirrors the
 * surface's nodes, each through its `channel` callback; so unused channels cost nothing. */
#include "engine/graph/builder.h"

#include <string.h>

typedef struct search {
    brine_builder *builder;
    const char *name;
} search;

static bool carries(const brine_node *node, size_t input) {
    return !node->uniform && (brine_input_at(node->type, input)->flags & BRINE_CARRIES);
}

/* False if the node has not been visited. Otherwise `channel` is NULL if it has none. */
static bool recall(const search *search, const brine_node *node, const brine_node **channel) {
    size_t found = 0;
    if (!brine_map_find(&search->builder->channels, brine_key_add_text(node->key, search->name),
                        &found))
        return false;
    *channel = found ? search->builder->nodes.all.items[found - 1] : NULL;
    return true;
}

static bool needs_visit(void *search, const brine_node *node, size_t input) {
    const brine_node *channel = NULL;
    return carries(node, input) && !recall(search, node->inputs[input], &channel);
}

static const brine_node *named_output(brine_builder *builder, const brine_node *node,
                                      const char *name) {
    const brine_output *outputs = node->output ? NULL : node->type->outputs;
    for (int i = 0; outputs && outputs[i].name; i++) {
        if (strcmp(outputs[i].name, name) == 0) {
            brine_node model = *node;
            model.output = i + 1;
            struct brine_origin asker = builder->nodes.origin;
            builder->nodes.origin = node->origin; /* so that a failure to prepare names the node */
            builder->nodes.origin.label = asker.label;
            const brine_node *output = brine_make_like(builder, &model);
            builder->nodes.origin = asker;
            return output;
        }
    }
    return NULL;
}

/* An output of the node that expanded into this one. That is forgotten meanwhile, since the output
 * may itself be a channel of the expansion. */
static const brine_node *expander_output(brine_builder *builder, const brine_node *node,
                                         const char *name) {
    size_t expander = 0;
    if (!brine_map_find(&builder->channels, node->key, &expander) || !expander)
        return NULL;
    brine_map_put(&builder->channels, node->key, 0);
    const brine_node *output = named_output(builder, builder->nodes.all.items[expander - 1], name);
    brine_map_put(&builder->channels, node->key, expander);
    return output;
}

static const brine_node *zero(brine_builder *builder, bool vec3) {
    return vec3 ? brine_make_zero_vector(builder) : brine_make_number(builder, 0);
}

static const brine_node *channel_of(const search *search, const brine_node *node) {
    bool velocity = strcmp(search->name, "velocity") == 0;
    const brine_node *inputs[BRINE_MAX_INPUTS];
    const brine_node *first = NULL;
    if (node->uniform)
        return NULL;
    if (velocity && (first = named_output(search->builder, node, search->name)))
        return first;
    for (size_t i = 0; i < node->input_count; i++) {
        inputs[i] = node->inputs[i];
        if (!carries(node, i))
            continue;
        recall(search, node->inputs[i], &inputs[i]);
        first = first ? first : inputs[i];
        inputs[i] = inputs[i] ? inputs[i] : zero(search->builder, velocity);
    }
    if (!node->type->channel || search->builder->failed)
        return first;
    return node->type->channel(search->builder, node, search->name, inputs, first != NULL);
}

static bool visit(void *user, const brine_node *node) {
    const search *search = user;
    brine_builder *builder = search->builder;
    struct brine_origin asker = builder->nodes.origin;
    builder->nodes.origin = node->origin;
    builder->nodes.origin.label = NULL; /* a label names the node, not its channels */
    const brine_node *channel = channel_of(search, node);
    if (builder->failed)
        return brine_error_at(builder->error, &node->origin);
    builder->nodes.origin = asker;
    return brine_map_put(&builder->channels, brine_key_add_text(node->key, search->name),
                         channel ? channel->id + 1 : 0) ||
           brine_fail_memory(builder->error);
}

static const brine_node *carried_channel(brine_builder *builder, const brine_node *node,
                                         const char *name) {
    search search = {builder,
                     brine_arena_text(&builder->nodes.arena, name)}; /* nodes may keep it */
    brine_walk walk = {needs_visit, visit, &search};
    const brine_node *channel = NULL;
    if (!(search.name ? brine_walk_inputs(&walk, node, builder->error)
                      : brine_fail_memory(builder->error))) {
        builder->failed = true;
        return NULL;
    }
    recall(&search, node, &channel);
    channel = channel ? channel : expander_output(builder, node, name);
    if (!channel && node->traits.kind == BRINE_FLOAT && strcmp(name, "velocity") == 0)
        return zero(builder, true);
    return channel;
}

const brine_node *brine_find_channel(brine_builder *builder, const brine_node *node,
                                     const char *name) {
    if (node->traits.kind == BRINE_VEC3 && strlen(name) == 1 && strchr("xyz", name[0]))
        return BRINE_MAKE(builder, "component", {.node = node},
                          {.type = BRINE_VALUE_TEXT, .text = name});
    const brine_node *result = named_output(builder, node, name);
    return result || builder->failed ? result : carried_channel(builder, node, name);
}

const brine_node *brine_make_channel(brine_builder *builder, const brine_node *node,
                                     const char *name) {
    const brine_node *result = brine_find_channel(builder, node, name);
    if (!result && !builder->failed)
        brine_fail(brine_builder_error(builder), "the '%s' node is %s with no channel '%s'",
                   node->origin.type_name ? node->origin.type_name : node->type->name,
                   brine_kind_name(node->traits.kind), name);
    return result;
}
