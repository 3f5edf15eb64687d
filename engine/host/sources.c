/* What graphs are made from: their files, and keys of their content. */
#include "engine/host/guard.h"

#include "engine/eval/program.h"
#include "engine/graph/context.h"
#include "engine/io/sequence.h"

#include <dlfcn.h>
#include <string.h>

static bool make_ready(brine_sources *sources, brine_error *error) {
    return sources->files || (sources->files = brine_watch_create()) || brine_fail_memory(error);
}

bool brine_sources_add_graph(brine_sources *sources, const brine_graph *graph, brine_error *error) {
    if (!make_ready(sources, error))
        return false;
    for (size_t i = 0; i < graph->nodes.all.count; i++) {
        const char *path = NULL;
        for (size_t next = 0; brine_next_path(graph->nodes.all.items[i], &next, &path);)
            if (path)
                brine_watch_note(sources->files, path);
    }
    return true;
}

/* The file of one of the context's families of nodes, or NULL if that is built in. */
static const char *plugin_path(const brine_context *context, size_t family) {
    Dl_info engine, found;
    return dladdr(context->families.items[0].types, &engine) &&
                   dladdr(context->families.items[family].types, &found) &&
                   found.dli_fbase != engine.dli_fbase
               ? found.dli_fname
               : NULL;
}

bool brine_sources_add_reads(brine_sources *sources, const brine_context *context,
                             brine_error *error) {
    if (!make_ready(sources, error))
        return false;
    for (size_t i = 0; i < context->families.count; i++)
        if (plugin_path(context, i))
            brine_watch_note(sources->files, plugin_path(context, i));
    for (size_t i = 0; context->watch && brine_watch_path(context->watch, i); i++)
        brine_watch_note(sources->files, brine_watch_path(context->watch, i));
    return true;
}

void brine_sources_release(brine_sources *sources) {
    brine_watch_destroy(sources->files);
}

/* ---- Keys ---- */

/* For the members of a set, whose order means nothing. */
static void add_unordered(brine_key *sum, brine_key key) {
    sum->words[0] += key.words[0];
    sum->words[1] += key.words[1];
}

/* Compiling looks at files too, such as those beside a buoy's record. */
static brine_key key_as_compiled(const brine_graph *graph, const char *output) {
    brine_program *program = brine_program_compile(graph, &(brine_request){output}, 1, NULL);
    brine_key key = program ? program->nodes[0]->key : (brine_key){{0}};
    brine_program_destroy(program);
    return key;
}

static brine_key key_of_nodes(const brine_graph *graph) {
    const brine_context *context = graph->nodes.context;
    brine_key sum = {{0}};
    for (size_t i = 0; i < graph->outputs.count; i++) {
        add_unordered(&sum, brine_key_add_text(graph->outputs.items[i].node->key,
                                               graph->outputs.items[i].name));
        add_unordered(&sum, key_as_compiled(graph, graph->outputs.items[i].name));
    }
    for (size_t i = 0; i < graph->settings.count; i++)
        add_unordered(&sum, graph->settings.items[i]->key);
    for (size_t i = 0; i < graph->nodes.all.count; i++)
        if (graph->nodes.all.items[i]->origin.label) /* a request may name a label too */
            add_unordered(&sum, graph->nodes.all.items[i]->key);
    for (size_t i = 0; i < context->families.count; i++)
        add_unordered(&sum, context->families.items[i].code);
    return sum;
}

static bool add_frame(void *sum, const char *path, long frame) {
    add_unordered(sum, brine_key_add_text((brine_key){{0}}, path));
    return true;
}

bool brine_graph_keys(const brine_graph *graph, brine_key *nodes, brine_key *sequences,
                      brine_error *error) {
    *nodes = key_of_nodes(graph);
    *sequences = (brine_key){{0}};
    brine_sources named = {0};
    bool ok = brine_sources_add_graph(&named, graph, error);
    for (size_t i = 0; ok && brine_watch_path(named.files, i); i++)
        if (brine_is_sequence(brine_watch_path(named.files, i)))
            brine_each_frame_file(brine_watch_path(named.files, i), add_frame, sequences);
        else if (strpbrk(brine_watch_path(named.files, i), "#%$")) /* it hides any sequence */
            add_frame(nodes, brine_watch_path(named.files, i), 0);
    brine_sources_release(&named);
    return ok;
}
