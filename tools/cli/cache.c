#include "tools/cli/cli.h"

#include <sys/stat.h>

static void print_entry(void *count, const brine_cache_entry *entry) {
    static const char *const standings[] = {
        [BRINE_CACHE_UNCLAIMED] = "",    [BRINE_CACHE_IN_USE] = "in use",
        [BRINE_CACHE_UNSURE] = "unsure", [BRINE_CACHE_SHARED] = "shared",
        [BRINE_CACHE_STALE] = "stale",   [BRINE_CACHE_REMOVED] = "removed",
        [BRINE_CACHE_BUSY] = "busy"};
    printf("%-8s %s  %s, %ld frames", standings[entry->standing], entry->name, entry->solver,
           entry->frame_count);
    if (entry->frame_count)
        printf(" from %ld to %ld", entry->first_frame, entry->last_frame);
    printf(", %.1f MB, of %s%s%s", entry->bytes / 1e6, *entry->graph ? entry->graph : "no file",
           *entry->overrides ? " " : "", entry->overrides);
    if (entry->kept_for)
        printf("; kept for %s", entry->kept_for);
    putchar('\n');
    ++*(size_t *)count;
}

bool cli_cache(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    const char *subject = options->subject;
    brine_cache_action action = options->clear   ? BRINE_CLEAR_CACHES
                                : options->prune ? BRINE_PRUNE_CACHES
                                                 : BRINE_LIST_CACHES;
    struct stat status;
    bool is_folder = !subject || (stat(subject, &status) == 0 && S_ISDIR(status.st_mode));
    if (is_folder && options->prune)
        return brine_fail(
            error, "--prune needs a graph, to tell which caches are stale (--clear removes all)");
    brine_load_options load = cli_load_options(options);
    brine_graph *graph = NULL;
    if (!is_folder && !(graph = brine_graph_load(session->context, subject, &load, error)))
        return false;
    cli_path usual;
    brine_cache_location(session->context, graph, usual.text);
    const char *root = is_folder && subject ? subject : usual.text;
    size_t count = 0;
    bool ok = graph ? brine_tend_graph_caches(graph, &load, action, print_entry, &count, error)
                    : brine_tend_cache_folder(root, action, print_entry, &count, error);
    if (ok && !count)
        printf("there are no caches in %s\n", root);
    brine_graph_destroy(graph);
    return ok;
}
