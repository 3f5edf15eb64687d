/* Finding the files that graphs are made from. */
#include "tools/inspect/guard.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/io/sequence.h"

#include <dirent.h>
#include <dlfcn.h>
#include <string.h>

static bool make_ready(inspect_sources *sources, brine_error *error) {
    return sources->files || (sources->files = brine_watch_create()) || brine_fail_memory(error);
}

bool inspect_sources_add_graph(inspect_sources *sources, const brine_graph *graph,
                               brine_error *error) {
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

const char *inspect_plugin_path(const brine_context *context, size_t family) {
    Dl_info engine, found;
    return dladdr(context->families.items[0].types, &engine) &&
                   dladdr(context->families.items[family].types, &found) &&
                   found.dli_fbase != engine.dli_fbase
               ? found.dli_fname
               : NULL;
}

bool inspect_sources_add_reads(inspect_sources *sources, const brine_context *context,
                               brine_error *error) {
    if (!make_ready(sources, error))
        return false;
    for (size_t i = 0; i < context->families.count; i++)
        if (inspect_plugin_path(context, i))
            brine_watch_note(sources->files, inspect_plugin_path(context, i));
    for (size_t i = 0; context->watch && brine_watch_path(context->watch, i); i++)
        brine_watch_note(sources->files, brine_watch_path(context->watch, i));
    return true;
}

void inspect_sources_release(inspect_sources *sources) {
    brine_watch_destroy(sources->files);
}

bool inspect_each_frame(const char *pattern, inspect_frame_visitor *visit, void *user) {
    brine_path folder = brine_folder_of(pattern);
    DIR *listing = opendir(folder.text);
    bool ok = true;
    for (const struct dirent *entry = NULL; ok && listing && (entry = readdir(listing));) {
        brine_path path =
            brine_path_of("%s%s", strchr(pattern, '/') ? folder.text : "", entry->d_name);
        long frame = 0;
        ok = !brine_sequence_has(pattern, path.text, &frame) || visit(user, path.text, frame);
    }
    if (listing)
        closedir(listing);
    return ok;
}
