/* Lists and removes solvers' caches. Only a folder with our marker is looked into, links are never
 * followed, and only files with the names that we give are removed. */
#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/graph/graph.h"
#include "engine/io/text.h"
#include "engine/solve/history.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct listing {
    const cli_options *options;
    brine_path root;
    char graph[PATH_MAX]; /* empty if the subject is a folder */
    char overrides[BRINE_MARKER_SIZE];
    brine_map used; /* the keys of the names of the folders that it uses */
} listing;

typedef struct cache {
    DIR *folder;
    int marker;
    char text[BRINE_MARKER_SIZE];
    const char *solver, *overrides, *graph;
    long first, last, frames;
    double bytes;
} cache;

static brine_key key_of(const char *name) {
    return brine_key_add_text((brine_key){{0}}, name);
}

static bool note_use(void *user, brine_history *history, brine_error *error) {
    return brine_map_put(&((listing *)user)->used, key_of(strrchr(history->folder, '/') + 1), 0) ||
           brine_fail_memory(error);
}

/* Ends the text before a label, and returns what followed that. */
static const char *cut_field(char *text, const char *label) {
    char *found = strstr(text, label);
    if (!found)
        return "";
    *found = '\0';
    return found + strlen(label);
}

/* False unless it is one of ours. It must be closed in any case. */
static bool open_cache(cache *cache, int root, const char *name) {
    const char start[] = "Brine cache\nsolver ";
    int folder = openat(root, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    *cache = (struct cache){folder < 0 ? NULL : fdopendir(folder), -1};
    if (!cache->folder)
        return false;
    cache->marker =
        openat(folder, BRINE_CACHE_MARKER, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    ssize_t size = cache->marker < 0 ? 0 : read(cache->marker, cache->text, sizeof cache->text - 1);
    if (size <= 0 || strncmp(cache->text, start, strlen(start)) != 0)
        return false;
    cache->text[size - 1] = '\0';
    cache->solver = cache->text + strlen(start);
    cache->graph = cut_field(cache->text, "\ngraph ");
    cache->overrides = cut_field(cache->text, "\nwith ");
    return true;
}

static void close_cache(const cache *cache) {
    if (cache->marker >= 0)
        close(cache->marker);
    if (cache->folder)
        closedir(cache->folder);
}

/* Counts our files, or else removes them. False if one cannot be removed. */
static bool visit_files(cache *cache, bool removes) {
    int folder = dirfd(cache->folder);
    rewinddir(cache->folder);
    for (const struct dirent *entry = NULL; (entry = readdir(cache->folder));) {
        long frame = 0;
        struct stat status;
        brine_cache_file kind = brine_cache_file_kind(entry->d_name, &frame);
        if (kind == BRINE_FOREIGN_FILE ||
            fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        if (removes && unlinkat(folder, entry->d_name, 0) != 0)
            return false;
        cache->bytes += (double)status.st_size;
        if (kind != BRINE_MANIFEST_FILE)
            continue;
        cache->first = !cache->frames || frame < cache->first ? frame : cache->first;
        cache->last = !cache->frames || frame > cache->last ? frame : cache->last;
        cache->frames++;
    }
    return true;
}

/* The folder itself stays if anybody else's files are in it. */
static bool remove_cache(cache *cache, int root, const char *name) {
    if (!visit_files(cache, true) || unlinkat(dirfd(cache->folder), BRINE_CACHE_MARKER, 0) != 0)
        return false;
    unlinkat(root, name, AT_REMOVEDIR);
    return true;
}

static bool treat(const listing *job, cache *cache, int root, const char *name,
                  brine_error *error) {
    size_t place = 0;
    bool is_used = brine_map_find(&job->used, key_of(name), &place);
    bool is_own = *job->graph && strcmp(cache->graph, job->graph) == 0;
    bool is_stale = !is_used && is_own && strcmp(cache->overrides, job->overrides) == 0;
    bool goes = (job->options->prune && is_stale) ||
                (job->options->clear && (!*job->graph || is_used || is_own));
    bool is_busy = goes && flock(cache->marker, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!(goes && !is_busy ? remove_cache(cache, root, name) : visit_files(cache, false)))
        return brine_fail(error, "cannot remove %s/%s: %s", job->root.text, name, strerror(errno));
    printf("%-8s %s  %s, %ld frames",
           is_busy    ? "busy"
           : goes     ? "removed"
           : is_used  ? "in use"
           : is_stale ? "stale"
                      : "",
           name, cache->solver, cache->frames);
    if (cache->frames)
        printf(" from %ld to %ld", cache->first, cache->last);
    printf(", %.1f MB, of %s%s%s\n", cache->bytes / 1e6, *cache->graph ? cache->graph : "no file",
           *cache->overrides ? " " : "", cache->overrides);
    return true;
}

static bool list(const listing *job, brine_error *error) {
    struct dirent **entries = NULL;
    int root = open(job->root.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC), found = 0;
    int count = root < 0 ? -1 : scandir(job->root.text, &entries, NULL, alphasort);
    bool ok = count >= 0 || errno == ENOENT ||
              brine_fail(error, "%s: %s", job->root.text, strerror(errno));
    for (int i = 0; i < count; i++) {
        cache cache = {.marker = -1};
        const char *name = entries[i]->d_name;
        if (ok && name[0] != '.' && open_cache(&cache, root, name) && ++found)
            ok = treat(job, &cache, root, name, error);
        close_cache(&cache);
        free(entries[i]);
    }
    free(entries);
    if (root >= 0)
        close(root);
    if (ok && !found)
        printf("there are no caches in %s\n", job->root.text);
    return ok;
}

static bool survey_graph(listing *job, cli_session session, brine_error *error) {
    brine_load_options load = cli_load_options(session.options);
    session.graph = brine_graph_load(session.context, session.options->subject, &load, error);
    brine_program *program = session.graph ? cli_compile_all(&session, error) : NULL;
    bool ok = program &&
              (!brine_graph_is_frozen(session.graph) ||
               brine_fail(error, "%s is frozen: its frames are part of it, and not a cache",
                          session.options->subject)) &&
              brine_each_solver(program, note_use, job, error) &&
              (realpath(session.options->subject, job->graph) ||
               brine_fail(error, "%s: %s", session.options->subject, strerror(errno)));
    if (ok)
        job->root = brine_graph_cache_root(session.graph);
    if (ok)
        snprintf(job->overrides, sizeof job->overrides, "%s", session.graph->overrides);
    brine_program_destroy(program);
    brine_graph_destroy(session.graph);
    return ok;
}

bool cli_cache(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const char *subject = session->options->subject;
    listing job = {session->options, brine_cache_root(session->context, "")};
    struct stat status;
    bool is_folder = !subject || (stat(subject, &status) == 0 && S_ISDIR(status.st_mode));
    if (is_folder && session->options->prune)
        return brine_fail(
            error, "--prune needs a graph, to tell which caches are stale (--clear removes all)");
    if (is_folder && subject)
        snprintf(job.root.text, sizeof job.root.text, "%s", subject);
    bool ok = (is_folder || survey_graph(&job, *session, error)) && list(&job, error);
    brine_map_release(&job.used);
    return ok;
}
