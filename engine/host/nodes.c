/* A graph's nodes, as a host walks them and adds to them. */
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/graph/written.h"

#include <string.h>

enum {
    MOST_NESTED_LISTS = 8 /* the engine recurses on them */
};

const brine_node *brine_graph_node(const brine_graph *graph, size_t index) {
    return index < graph->nodes.all.count ? graph->nodes.all.items[index] : NULL;
}

const brine_node_type *brine_node_type_of(const brine_node *node) {
    return node->type;
}

const char *brine_node_label(const brine_node *node) {
    return node->origin.label;
}

const char *brine_node_source(const brine_node *node, int *line) {
    *line = node->origin.line;
    return node->origin.file;
}

const brine_node *brine_node_input(const brine_node *node, size_t index) {
    return index < node->input_count ? node->inputs[index] : NULL;
}

const brine_value *brine_node_arguments(const brine_node *node, size_t *count) {
    *count = node->written->count;
    return node->written->arguments;
}

int brine_node_value(const brine_node *node, double value[3]) {
    int count = node->uniform ? brine_components(node) : 0;
    memcpy(value, node->value, (size_t)count * sizeof *value);
    return count;
}

/* The engine takes for granted what holds of any values that come from Lua. */
static bool check_values(const brine_value *values, size_t count, int depth, brine_error *error) {
    if (depth > MOST_NESTED_LISTS)
        return brine_fail(error, "lists are nested over %d deep", MOST_NESTED_LISTS);
    if (count && !values)
        return brine_fail(error, "a list of %zu values is NULL", count);
    for (size_t i = 0; i < count; i++) {
        const brine_value *value = &values[i];
        if (i > 0 && value[-1].name && !value->name)
            return brine_fail(error, "values without names must come first");
        if ((unsigned)value->type > BRINE_VALUE_LIST)
            return brine_fail(error, "value %zu has no valid type", i + 1);
        if ((value->type == BRINE_VALUE_NODE && !value->node) ||
            (value->type == BRINE_VALUE_TEXT && !value->text))
            return brine_fail(error, "value %zu is NULL, or its `type` was left out", i + 1);
        if (value->type == BRINE_VALUE_LIST &&
            !check_values(value->items, value->count, depth + 1, error))
            return false;
    }
    return true;
}

const brine_node *brine_graph_add_node(brine_graph *graph, const char *type, const char *label,
                                       const brine_value *arguments, size_t count,
                                       brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    const brine_node_type *found =
        type ? brine_context_authors_type(graph->nodes.context, type) : NULL;
    struct brine_origin origin = {graph->path, label, type};
    graph->nodes.format = 0; /* a graph that was stored in an older format gains today's nodes */
    if (!found || found->flags & BRINE_INTERNAL)
        brine_context_unknown_type(graph->nodes.context, type ? type : "", error);
    else if (check_values(arguments, count, 0, error) || brine_error_at(error, &origin))
        return brine_graph_add(graph, found, origin, arguments, count, error);
    return NULL;
}

const brine_node *brine_graph_resolve(brine_graph *graph, const char *name, brine_error *error) {
    const char *channel = NULL;
    const brine_node *node = brine_graph_owner(graph, name, &channel, error);
    if (!node || !channel)
        return node;
    const brine_value arguments[] = {{.node = node}, {.type = BRINE_VALUE_TEXT, .text = channel}};
    return brine_graph_add_node(graph, "channel", NULL, arguments, 2, error);
}

bool brine_graph_set_output(brine_graph *graph, const char *name, const brine_node *node,
                            brine_error *error) {
    return name && node ? brine_graph_add_output(graph, name, &(brine_value){.node = node}, error)
                        : brine_fail(error, "an output needs a name and a node, not NULL");
}
