#include "engine/graph/graph.h"

#include "engine/base/error.h"
#include "engine/graph/arguments.h"
#include "engine/graph/context.h"
#include "engine/graph/varying.h"
#include "engine/graph/written.h"
#include <stdio.h>
#include <string.h>

static bool add_default_settings(brine_graph *graph, brine_error *error) {
    for (const brine_family *family = graph->nodes.context->families.items; family->name;
         family++) {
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
    if (!context || !path)
        return brine_fail(error, "a graph needs a context and a path, not NULL");
    graph->nodes.context = context;
    graph->nodes.is_authored = true;
    graph->overrides = "";
    graph->tempo = brine_tempo_of(NULL);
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

brine_graph *brine_graph_create_like(const brine_graph *model, brine_error *error) {
    brine_graph *graph = brine_graph_create(model->nodes.context, model->path, error);
    for (size_t i = 0; graph && i < model->settings.count; i++) {
        if (!brine_graph_apply_settings(graph, model->settings.items[i], error)) {
            brine_graph_destroy(graph);
            return NULL;
        }
    }
    if (graph)
        graph->overrides = model->overrides;
    return graph;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool brine_graph_note_overrides(brine_graph *graph, const char *const *overrides, size_t count,
                                brine_error *error) {
    if (count == 0)
        return true;
    const char **sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return brine_fail_memory(error);
    qsort(memcpy(sorted, overrides, count * sizeof *sorted), count, sizeof *sorted, compare_texts);
    brine_error line = {""};
    for (size_t i = 0; i < count; i++)
        brine_error_append(&line, "%s--set %s", i ? " " : "", sorted[i]);
    free(sorted);
    return (graph->overrides = brine_arena_text(&graph->nodes.arena, line.message)) ||
           brine_fail_memory(error);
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

/* The label is for the node alone, and not for the constants that its arguments make. */
static const brine_node *intern_at(brine_graph *graph, const brine_node *draft, const char *label,
                                   brine_error *error) {
    const brine_node *node = NULL;
    if (keep_text(graph, label, &graph->nodes.origin.label) || brine_fail_memory(error))
        node = brine_nodes_intern(&graph->nodes, draft, error);
    graph->nodes.origin.label = NULL;
    return node;
}

bool brine_graph_draft(brine_graph *graph, const brine_node_type *type, struct brine_origin origin,
                       const brine_value *arguments, size_t count, brine_node *draft,
                       brine_error *error) {
    struct brine_origin *kept = &graph->nodes.origin;
    kept->line = origin.line;
    kept->type_name = type->name;
    return ((keep_text(graph, origin.file, &kept->file) || brine_fail_memory(error)) &&
            brine_nodes_draft(&graph->nodes, type, arguments, count, draft, error)) ||
           brine_error_at(error, &origin);
}

const brine_node *brine_graph_add(brine_graph *graph, const brine_node_type *type,
                                  struct brine_origin origin, const brine_value *arguments,
                                  size_t count, brine_error *error) {
    brine_node draft = {0};
    if (!brine_graph_draft(graph, type, origin, arguments, count, &draft, error))
        return NULL;
    const brine_node *node = intern_at(graph, &draft, origin.label, error);
    if (!node)
        brine_error_at(error, &origin);
    return node;
}

const brine_node *brine_graph_label(brine_graph *graph, const brine_node *node, const char *label,
                                    brine_error *error) {
    brine_node draft = *node;
    draft.uniform = false;
    graph->nodes.origin = node->origin;
    return intern_at(graph, &draft, label, error);
}

static bool sorts_before(const char *a, const char *b) {
    return strcmp(b, "surface") != 0 && (strcmp(a, "surface") == 0 || strcmp(a, b) < 0);
}

static bool check_output(const brine_node *node, const char *name, brine_error *error) {
    if (node->traits.kind == BRINE_SETTINGS)
        return brine_fail(error, "'%s' is not an output: put it in the table 'scene'", name);
    return node->traits.kind != BRINE_WAVES ||
           brine_fail(error, "'%s' is a layer of waves, not an output: give it to b.ocean", name);
}

bool brine_graph_add_output(brine_graph *graph, const char *name, const brine_value *value,
                            brine_error *error) {
    const brine_node *node = brine_parse_field(&graph->nodes, value, error);
    if (!node)
        return brine_error_prepend(error, "the output '%s' ", name);
    if (!check_output(node, name, error))
        return false;
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if (strcmp(graph->outputs.items[i].name, name) == 0) {
            graph->outputs.items[i].node = node;
            return true;
        }
    }
    brine_named_node output = {brine_arena_text(&graph->nodes.arena, name), node};
    if (!output.name || !BRINE_PUSH(graph->outputs, output))
        return brine_fail_memory(error);
    size_t place = graph->outputs.count - 1;
    for (; place > 0 && sorts_before(name, graph->outputs.items[place - 1].name); place--)
        graph->outputs.items[place] = graph->outputs.items[place - 1];
    graph->outputs.items[place] = output;
    return true;
}

static const brine_parameter *find_parameter(const brine_node *node, const char *name) {
    for (const brine_parameter *p = node->type->parameters.parameters; p->name; p++)
        if (strcmp(p->name, name) == 0)
            return p;
    return NULL;
}

static const char *text_of(const brine_node *node, const char *name) {
    const brine_parameter *parameter = find_parameter(node, name);
    const void *member = parameter ? (const char *)node->parameters + parameter->offset : NULL;
    if (member && parameter->type == BRINE_CHOICE)
        return parameter->choices[*(const int *)member];
    return member && (parameter->type == BRINE_TEXT || parameter->type == BRINE_PATH)
               ? *(const char *const *)member
               : NULL;
}

const char *brine_settings_subject(const brine_node *node) {
    return text_of(node, "output");
}

/* Finds the settings node of this type that is for this output, or for no output. */
static const brine_node **find_settings(const brine_graph *graph, const char *type,
                                        const char *subject) {
    for (size_t i = 0; i < graph->settings.count; i++) {
        const brine_node **node = &graph->settings.items[i];
        const char *own = brine_settings_subject(*node);
        if (strcmp((*node)->type->name, type) == 0 &&
            (own && subject ? strcmp(own, subject) == 0 : own == subject))
            return node;
    }
    return NULL;
}

bool brine_graph_apply_settings(brine_graph *graph, const brine_node *node, brine_error *error) {
    if (!node || node->traits.kind != BRINE_SETTINGS)
        return brine_fail(error, "only settings, a camera, a sky or a material can be applied");
    const brine_node **place = find_settings(graph, node->type->name, brine_settings_subject(node));
    if (strcmp(node->type->name, "settings") == 0)
        graph->tempo = brine_tempo_of(node);
    if (place)
        *place = node;
    return place || BRINE_PUSH(graph->settings, node) || brine_fail_memory(error);
}

bool brine_graph_find_label(const brine_graph *graph, const char *label, const brine_node **found,
                            brine_error *error) {
    *found = NULL;
    for (size_t i = 0; i < graph->nodes.all.count; i++) {
        const brine_node *node = graph->nodes.all.items[i];
        if (!node->origin.label || strcmp(node->origin.label, label) != 0)
            continue;
        if (*found)
            return brine_fail(error, "%s: more than one node has the label '%s' (lines %d and %d)",
                              graph->path, label, (*found)->origin.line, node->origin.line);
        *found = node;
    }
    return true;
}

const brine_node *brine_graph_output(const brine_graph *graph, const char *name,
                                     brine_error *error) {
    brine_suggestion suggestion = {.wrong = name ? name : "surface"};
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if (!name || strcmp(graph->outputs.items[i].name, name) == 0)
            return graph->outputs.items[i].node;
        brine_suggestion_offer(&suggestion, graph->outputs.items[i].name);
    }
    const brine_node *labelled = NULL;
    if (name && !brine_graph_find_label(graph, name, &labelled, error))
        return NULL;
    if (labelled)
        return check_output(labelled, name, error) ? labelled : NULL;
    brine_fail(error, "%s: no output '%s'", graph->path, suggestion.wrong);
    brine_error_suggest(error, &suggestion);
    return NULL;
}

const brine_node *brine_graph_owner(const brine_graph *graph, const char *name,
                                    const char **channel, brine_error *error) {
    const brine_node *node = brine_graph_output(graph, name, error);
    *channel = NULL;
    for (const char *dot = name ? strchr(name, '.') : NULL; dot && !node;
         dot = strchr(dot + 1, '.')) {
        char owner[1024];
        snprintf(owner, sizeof owner, "%.*s", (int)(dot - name), name);
        node = brine_graph_output(graph, owner, *channel ? NULL : error);
        *channel = dot + 1;
    }
    return node;
}

size_t brine_graph_output_count(const brine_graph *graph) {
    return graph->outputs.count;
}

const char *brine_graph_output_name(const brine_graph *graph, size_t index) {
    return index < graph->outputs.count ? graph->outputs.items[index].name : NULL;
}

static int read_setting(const brine_parameter *parameter, const void *record, double *values) {
    const void *member = (const char *)record + parameter->offset;
    if (parameter->type == BRINE_INTEGER || parameter->type == BRINE_BOOLEAN) {
        values[0] = parameter->type == BRINE_INTEGER ? *(const int *)member : *(const bool *)member;
        return 1;
    }
    int count = parameter->type == BRINE_TRIPLE ? 3 : parameter->type == BRINE_NUMBER;
    if (count == 0 || isnan(*(const double *)member))
        return 0;
    memcpy(values, member, (size_t)count * sizeof *values);
    return count;
}

/* An output with no material of its own has the default one. */
const brine_node *brine_graph_settings(const brine_graph *graph, const char *group) {
    static const char prefix[] = "materials.";
    bool is_material = strncmp(group, prefix, strlen(prefix)) == 0;
    const brine_node **node =
        is_material ? find_settings(graph, "material", group + strlen(prefix)) : NULL;
    node = node ? node : find_settings(graph, is_material ? "material" : group, NULL);
    return node ? *node : NULL;
}

int brine_node_setting(const brine_node *node, const char *name, double *values) {
    const brine_parameter *parameter = node ? find_parameter(node, name) : NULL;
    int count = parameter ? read_setting(parameter, node->parameters, values) : 0;
    if (!count || node->type->traits.kind != BRINE_SETTINGS || brine_is_given(node, name))
        return count;
    for (const brine_preset *preset = node->type->variant; preset && preset->kind; preset++)
        if (strcmp(preset->name, name) == 0 && strcmp(preset->kind, text_of(node, "kind")) == 0)
            memcpy(values, preset->values, (size_t)count * sizeof *values);
    return count;
}

int brine_graph_setting_at(const brine_graph *graph, const char *group, const char *name,
                           double time, double *values) {
    const brine_node *node = brine_graph_settings(graph, group);
    int count = brine_node_setting(node, name, values);
    if (count)
        brine_parameter_at(node, find_parameter(node, name), &graph->tempo, time, values);
    return count;
}

int brine_graph_setting(const brine_graph *graph, const char *group, const char *name,
                        double *values) {
    return brine_graph_setting_at(graph, group, name, 0, values);
}

const char *brine_graph_setting_text(const brine_graph *graph, const char *group,
                                     const char *name) {
    const brine_node *node = brine_graph_settings(graph, group);
    return node ? text_of(node, name) : NULL;
}

double brine_graph_fps(const brine_graph *graph) {
    return graph->tempo.fps;
}

brine_interval brine_graph_frames(const brine_graph *graph) {
    double first[3] = {1}, last[3] = {INFINITY};
    brine_graph_setting(graph, "settings", "first_frame", first);
    brine_graph_setting(graph, "settings", "last_frame", last);
    return (brine_interval){first[0], last[0]};
}

bool brine_graph_is_frozen(const brine_graph *graph) {
    double values[3] = {0};
    return brine_graph_setting(graph, "settings", "frozen", values) && values[0] != 0;
}

double brine_graph_frame_time(const brine_graph *graph, double frame) {
    return brine_frame_time(&graph->tempo, frame);
}

double brine_graph_time_frame(const brine_graph *graph, double time) {
    return brine_time_frame(&graph->tempo, time);
}
