/* Listing a graph's params, and setting them. Nodes never change, and params are folded into the
 * numbers that use them, so setting one makes every node again from its arguments as written. */
#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/graph/written.h"
#include "engine/host/overrides.h"

#include <string.h>

/* ---- Listing ---- */

/* NULL for a node that is not a param. */
static const char *param_name(const brine_node *node) {
    const char *name = NULL;
    if (node->uniform && strcmp(node->type->name, "param") == 0)
        memcpy(&name, (const char *)node->parameters + node->type->parameters.parameters->offset,
               sizeof name);
    return name;
}

/* Labels can make several nodes of one param. This is the first. */
static const brine_node *find_param(const brine_graph *graph, const char *name) {
    for (size_t i = 0; i < graph->nodes.all.count; i++) {
        const char *own = param_name(graph->nodes.all.items[i]);
        if (own && strcmp(own, name) == 0)
            return graph->nodes.all.items[i];
    }
    return NULL;
}

const brine_node *brine_graph_param(const brine_graph *graph, size_t index, const char **name) {
    for (size_t i = 0; i < graph->nodes.all.count; i++) {
        const brine_node *node = graph->nodes.all.items[i];
        if ((*name = param_name(node)) && find_param(graph, *name) == node && index-- == 0)
            return node;
    }
    *name = NULL;
    return NULL;
}

/* ---- The values that a host gives ---- */

/* As with --set, one number stands for all three of a triple. */
static bool read_numbers(const brine_value *given, int count, double numbers[3]) {
    bool is_triple = count == 3 && given->type == BRINE_VALUE_LIST && given->count == 3;
    for (int c = 0; c < count; c++) {
        const brine_value *item = is_triple ? &given->items[c] : given;
        if (!item || item->type != BRINE_VALUE_NUMBER || !isfinite(item->number))
            return false;
        numbers[c] = item->number;
    }
    return true;
}

static bool check_param(const brine_graph *graph, const brine_value *given, brine_error *error) {
    brine_suggestion suggestion = {.wrong = given->name ? given->name : ""};
    const brine_node *node = find_param(graph, suggestion.wrong);
    double numbers[3];
    if (node)
        return read_numbers(given, brine_components(node), numbers) ||
               brine_fail(error, "%s: the param '%s' needs %s", graph->path, given->name,
                          brine_components(node) == 3 ? "three finite numbers" : "a finite number");
    const char *name = NULL;
    for (size_t i = 0; brine_graph_param(graph, i, &name); i++)
        brine_suggestion_offer(&suggestion, name);
    brine_fail(error, "%s: there is no param '%s'", graph->path, suggestion.wrong);
    return brine_error_suggest(error, &suggestion);
}

typedef struct copying {
    const brine_graph *original;
    const brine_value *params;
    size_t param_count;
    brine_graph *copy;
    brine_map made; /* the key of an original node -> the id of its copy */
    brine_arena scratch;
} copying;

/* The last that has this name, or NULL. */
static const brine_value *given_for(const copying *job, const char *name, size_t length) {
    for (size_t i = job->param_count; i-- > 0;)
        if (strncmp(job->params[i].name, name, length) == 0 && !job->params[i].name[length])
            return &job->params[i];
    return NULL;
}

/* ---- Overrides, from which `brine cache` can load the same graph again ---- */

const char *brine_graph_overrides(const brine_graph *graph) {
    return graph->overrides;
}

void brine_split_overrides(const char *line, brine_overrides *overrides) {
    const char flag[] = " --set ";
    overrides->text = brine_path_of(" %s", line);
    overrides->count = 0;
    for (char *next = overrides->text.text;
         overrides->count < BRINE_MAX_OVERRIDES && (next = strstr(next, flag));) {
        *next = '\0';
        overrides->items[overrides->count++] = next += strlen(flag);
    }
}

static const char *write_override(copying *job, const brine_value *given) {
    int count = brine_components(find_param(job->original, given->name));
    double numbers[3] = {0};
    brine_error text;
    read_numbers(given, count, numbers);
    brine_fail(&text, "%s=", given->name);
    for (int c = 0; c < count; c++) {
        bool is_short = strtod(brine_path_of("%.15g", numbers[c]).text, NULL) == numbers[c];
        brine_error_append(&text, "%s%.*g", c ? "," : "", is_short ? 15 : 17, numbers[c]);
    }
    return brine_arena_text(&job->scratch, text.message);
}

static bool note_overrides(copying *job, brine_error *error) {
    brine_overrides old;
    brine_split_overrides(job->original->overrides, &old);
    const char **all =
        brine_arena_allocate(&job->scratch, old.count + job->param_count, sizeof *all);
    if (!all)
        return brine_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < old.count; i++)
        if (!given_for(job, old.items[i], strcspn(old.items[i], "=")))
            all[count++] = old.items[i];
    for (size_t i = 0; i < job->param_count; i++) {
        const brine_value *given = &job->params[i];
        if (given_for(job, given->name, strlen(given->name)) == given &&
            !(all[count++] = write_override(job, given)))
            return brine_fail_memory(error);
    }
    return brine_graph_note_overrides(job->copy, all, count, error);
}

/* ---- Copying ---- */

/* The constants that hold a param's value. They are copied only if something else uses them, so
 * that old values do not pile up in a graph that is set again and again. */
static bool is_params_value(const brine_node *node) {
    const char *maker = node->origin.type_name;
    return maker && strcmp(maker, "param") == 0 && !param_name(node);
}

static bool copy_node(copying *job, const brine_node *node, brine_error *error);

/* NULL after a failure. A node of another graph stands for itself. */
static const brine_node *copy_of(copying *job, const brine_node *node, brine_error *error) {
    size_t id = 0;
    if (brine_graph_node(job->original, node->id) != node)
        return node;
    if (!brine_map_find(&job->made, node->key, &id) &&
        !(copy_node(job, node, error) && brine_map_find(&job->made, node->key, &id)))
        return NULL;
    return job->copy->nodes.all.items[id];
}

/* In a value whose lists are in the scratch memory. */
static bool relink(copying *job, brine_value *value, brine_error *error) {
    for (size_t i = 0; value->type == BRINE_VALUE_LIST && i < value->count; i++)
        if (!relink(job, (brine_value *)&value->items[i], error))
            return false;
    return value->type != BRINE_VALUE_NODE || (value->node = copy_of(job, value->node, error));
}

static const brine_node *copy_param(const copying *job, const brine_node *node,
                                    const brine_value *given, brine_error *error) {
    double numbers[3] = {0};
    brine_value items[3];
    read_numbers(given, brine_components(node), numbers);
    for (int c = 0; c < 3; c++)
        items[c] = (brine_value){.type = BRINE_VALUE_NUMBER, .number = numbers[c]};
    const brine_value triple = {.type = BRINE_VALUE_LIST, .items = items, .count = 3};
    const brine_value arguments[] = {brine_components(node) == 3 ? triple : items[0],
                                     {"name", BRINE_VALUE_TEXT, .text = given->name}};
    return brine_graph_add(job->copy, node->type, node->origin, arguments, 2, error);
}

static bool copy_node(copying *job, const brine_node *node, brine_error *error) {
    const char *name = param_name(node);
    const brine_value *given = name ? given_for(job, name, strlen(name)) : NULL;
    brine_value list = {
        .type = BRINE_VALUE_LIST, .items = node->written->arguments, .count = node->written->count};
    if (!brine_copy_value(&job->scratch, &list))
        return brine_fail_memory(error);
    if (!given && !relink(job, &list, error))
        return false;
    job->copy->nodes.format = node->written->format;
    const brine_node *copy =
        given ? copy_param(job, node, given, error)
              : brine_graph_add(job->copy, node->type, node->origin, list.items, list.count, error);
    return copy && (brine_map_put(&job->made, node->key, copy->id) || brine_fail_memory(error));
}

static bool copy_graph(copying *job, brine_error *error) {
    const brine_graph *original = job->original;
    bool ok = note_overrides(job, error);
    const brine_node *node = NULL;
    for (size_t i = 0; ok && (node = brine_graph_node(original, i)); i++)
        ok = is_params_value(node) || copy_of(job, node, error);
    for (size_t i = 0; ok && i < original->outputs.count; i++)
        ok = (node = copy_of(job, original->outputs.items[i].node, error)) &&
             brine_graph_set_output(job->copy, original->outputs.items[i].name, node, error);
    for (size_t i = 0; ok && i < original->settings.count; i++)
        ok = (node = copy_of(job, original->settings.items[i], error)) &&
             brine_graph_apply_settings(job->copy, node, error);
    return ok;
}

brine_graph *brine_graph_with_params(const brine_graph *graph, const brine_value *params,
                                     size_t count, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    for (size_t i = 0; i < count; i++)
        if (!check_param(graph, &params[i], error))
            return NULL;
    copying job = {graph, params, count,
                   brine_graph_create(graph->nodes.context, graph->path, error)};
    bool ok = job.copy && copy_graph(&job, error);
    brine_map_release(&job.made);
    brine_arena_release(&job.scratch);
    if (!ok)
        brine_graph_destroy(job.copy);
    return ok ? job.copy : NULL;
}
