#include "engine/graph/graph.h"

#include "engine/base/error.h"
#include "engine/graph/arguments.h"
#include "engine/graph/context.h"

#include <string.h>

static bool add_default_settings(brine_graph *graph, brine_error *error) {
    const brine_catalogue *catalogue = graph->nodes.context->catalogue;
    for (const brine_family *family = catalogue->families; family->name; family++) {
        for (const brine_node_type *const *type = family->types; *type; type++) {
            if ((*type)->traits.kind != BRINE_SETTINGS)
                continue;
            const brine_node *node = brine_nodes_add(&graph->nodes, (*type)->name, NULL, 0, error);
            if (!node || !BRINE_PUSH(graph->settings, node))
                return brine_fail_memory(error);
        }
    }
    return true;
}

static bool start(brine_graph *graph, brine_context *context, const char *path,
                  brine_error *error) {
    graph->nodes.context = context;
    graph->path = brine_arena_text(&graph->nodes.arena, path);
    char *folder = brine_arena_text(&graph->nodes.arena, path);
    if (!graph->path || !folder)
        return brine_fail_memory(error);
    char *slash = strrchr(folder, '/');
    *(slash ? slash + 1 : folder) = '\0';
    graph->nodes.folder = folder;
    return add_default_settings(graph, error);
}

brine_graph *brine_graph_create(brine_context *context, const char *path, brine_error *error) {
    brine_graph *graph = calloc(1, sizeof *graph);
    if (graph ? start(graph, context, path, error) : brine_fail_memory(error))
        return graph;
    brine_graph_destroy(graph);
    return NULL;
}

void brine_graph_destroy(brine_graph *graph) {
    if (!graph)
        return;
    brine_nodes_release(&graph->nodes);
    free(graph->outputs.items);
    free(graph->settings.items);
    free(graph);
}

/* Consecutive nodes mostly come from one file, so `kept` often serves again. */
static bool keep_text(brine_graph *graph, const char *text, const char **kept) {
    if (!text)
        *kept = NULL;
    else if (!*kept || strcmp(*kept, text) != 0)
        *kept = brine_arena_text(&graph->nodes.arena, text);
    return !text || *kept;
}

const brine_node *brine_graph_add(brine_graph *graph, struct brine_origin origin,
                                  const brine_value *arguments, size_t count, brine_error *error) {
    struct brine_origin *kept = &graph->nodes.origin;
    const brine_node *node = NULL;
    kept->line = origin.line;
    if (keep_text(graph, origin.file, &kept->file) &&
        keep_text(graph, origin.label, &kept->label) &&
        keep_text(graph, origin.type_name, &kept->type_name))
        node = brine_nodes_add(&graph->nodes, origin.type_name, arguments, count, error);
    else
        brine_fail_memory(error);
    if (!node)
        brine_error_at(error, &origin);
    return node;
}

static bool sorts_before(const char *a, const char *b) {
    return strcmp(b, "surface") != 0 && (strcmp(a, "surface") == 0 || strcmp(a, b) < 0);
}

bool brine_graph_add_output(brine_graph *graph, const char *name, const brine_value *value,
                            brine_error *error) {
    const brine_node *node = brine_parse_field(&graph->nodes, value, error);
    if (!node)
        return brine_error_prepend(error, "the output '%s' ", name);
    if (node->traits.kind == BRINE_SETTINGS)
        return brine_fail(error, "'%s' is not an output: put it in the table 'scene'", name);
    if (node->traits.kind == BRINE_WAVES)
        return brine_fail(error, "'%s' is a layer of waves, not an output: give it to b.ocean",
                          name);
    brine_named_node output = {brine_arena_text(&graph->nodes.arena, name), node};
    if (!output.name || !BRINE_PUSH(graph->outputs, output))
        return brine_fail_memory(error);
    size_t place = graph->outputs.count - 1;
    for (; place > 0 && sorts_before(name, graph->outputs.items[place - 1].name); place--)
        graph->outputs.items[place] = graph->outputs.items[place - 1];
    graph->outputs.items[place] = output;
    return true;
}

bool brine_graph_apply_settings(brine_graph *graph, const brine_node *node) {
    for (size_t i = 0; i < graph->settings.count; i++) {
        if (graph->settings.items[i]->type == node->type) {
            graph->settings.items[i] = node;
            return true;
        }
    }
    return false;
}

const brine_node *brine_graph_output(const brine_graph *graph, const char *name,
                                     brine_error *error) {
    brine_suggestion suggestion = {.wrong = name ? name : "surface"};
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if (!name || strcmp(graph->outputs.items[i].name, name) == 0)
            return graph->outputs.items[i].node;
        brine_suggestion_offer(&suggestion, graph->outputs.items[i].name);
    }
    brine_fail(error, "%s: no output '%s'", graph->path, suggestion.wrong);
    brine_error_suggest(error, &suggestion);
    return NULL;
}

size_t brine_graph_output_count(const brine_graph *graph) {
    return graph->outputs.count;
}

const char *brine_graph_output_name(const brine_graph *graph, size_t index) {
    return index < graph->outputs.count ? graph->outputs.items[index].name : NULL;
}

static int read_setting(const brine_parameter *parameter, const void *record, double *values) {
    const void *member = (const char *)record + parameter->offset;
    if (parameter->type == BRINE_INTEGER) {
        values[0] = *(const int *)member;
        return 1;
    }
    int count = parameter->type == BRINE_TRIPLE ? 3 : parameter->type == BRINE_NUMBER;
    if (count == 0 || isnan(*(const double *)member))
        return 0;
    memcpy(values, member, (size_t)count * sizeof *values);
    return count;
}

int brine_graph_setting(const brine_graph *graph, const char *group, const char *name,
                        double *values) {
    for (size_t i = 0; i < graph->settings.count; i++) {
        const brine_node *node = graph->settings.items[i];
        if (strcmp(node->type->name, group) != 0)
            continue;
        for (const brine_parameter *p = node->type->parameters.parameters; p->name; p++)
            if (strcmp(p->name, name) == 0)
                return read_setting(p, node->parameters, values);
    }
    return 0;
}

double brine_graph_fps(const brine_graph *graph) {
    double fps[3] = {0};
    brine_graph_setting(graph, "settings", "fps", fps);
    return fps[0];
}

double brine_graph_frame_time(const brine_graph *graph, double frame) {
    return (frame - 1) / brine_graph_fps(graph);
}
