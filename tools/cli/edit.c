/* Adding nodes to a graph that has been loaded. */
#include "tools/cli/cli.h"

#include "engine/graph/context.h"
#include "engine/graph/graph.h"

const brine_node *cli_add_node(brine_graph *graph, const char *type, const brine_value *arguments,
                               size_t count, brine_error *error) {
    return brine_graph_add(graph, brine_context_type(graph->nodes.context, type),
                           (struct brine_origin){graph->path, .type_name = type}, arguments, count,
                           error);
}

const brine_node *cli_find_output(brine_graph *graph, const char *name, brine_error *error) {
    const char *channel = NULL;
    const brine_node *node = brine_graph_owner(graph, name, &channel, error);
    if (!node || !channel)
        return node;
    const brine_value arguments[] = {{.node = node}, {.type = BRINE_VALUE_TEXT, .text = channel}};
    return cli_add_node(graph, "channel", arguments, 2, error);
}
