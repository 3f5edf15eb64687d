/* Lists and removes solvers' caches. Only a folder with our marker is looked into, links are never
 * followed, and only files with the names that we give are removed. */
#include "engine/host/caches.h"

#include "brine_tools.h"
#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/sim/publishing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- One folder ---- */

static DIR *open_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return folder < 0 ? NULL : fdopendir(folder);
}

/* Gives the next of our files, or NULL. */
static const char *next_file(DIR *folder, brine_cache_file *kind, long *frame,
                             struct stat *status) {
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        if ((*kind = brine_cache_file_kind(entry->d_name, frame)) != BRINE_FOREIGN_FILE &&
            fstatat(dirfd(folder), entry->d_name, status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status->st_mode))
            return entry->d_name;
    return NULL;
}

/* False unless it is one of ours. */
static bool measure(const char *path, brine_cache_folder *self) {
    brine_marker marker;
    DIR *folder = brine_marker_read(path, &marker) ? open_folder(path) : NULL;
    if (!folder)
        return false;
    /* A folder of format 1 names only one of the graphs that use it. */
    self->need = marker.format == 1 ? BRINE_MAYBE_NEEDED : BRINE_UNNEEDED;
    brine_cache_file kind = BRINE_FOREIGN_FILE;
    struct stat status;
    for (long frame = 0; next_file(folder, &kind, &frame, &status);) {
        self->bytes += (double)status.st_size;
        if (kind != BRINE_MANIFEST_FILE)
            continue;
        self->first = !self->frames || frame < self->first ? frame : self->first;
        self->last = !self->frames || frame > self->last ? frame : self->last;
        self->frames++;
    }
    closedir(folder);
    return true;
}

static bool remove_files(DIR *folder) {
    brine_cache_file kind = BRINE_FOREIGN_FILE;
    struct stat status;
    long frame = 0;
    for (const char *name = NULL; (name = next_file(folder, &kind, &frame, &status));)
        if (unlinkat(dirfd(folder), name, 0) != 0)
            return false;
    return unlinkat(dirfd(folder), BRINE_CACHE_MARKER, 0) == 0;
}

/* The folder itself stays if anybody else's files are in it. */
static bool remove_cache(const char *path, bool *is_busy, brine_error *error) {
    DIR *folder = open_folder(path);
    int marker = folder ? openat(dirfd(folder), BRINE_CACHE_MARKER,
                                 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                        : -1;
    *is_busy = marker >= 0 && flock(marker, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool ok = *is_busy || (marker >= 0 && remove_files(folder)) ||
              brine_fail(error, "cannot remove %s: %s", path, strerror(errno));
    if (ok && !*is_busy)
        rmdir(path);
    if (marker >= 0)
        close(marker);
    if (folder)
        closedir(folder);
    return ok;
}

static brine_cache_standing standing_of(const brine_cache_folder *folder) {
    return folder->need == BRINE_NEEDED ? BRINE_CACHE_IN_USE
           : !folder->is_claimed        ? BRINE_CACHE_UNCLAIMED
           : folder->need               ? BRINE_CACHE_UNSURE
           : folder->sharer             ? BRINE_CACHE_SHARED
                                        : BRINE_CACHE_STALE;
}

typedef struct tending {
    const brine_graph *graph; /* or NULL */
    brine_cache_action action;
    brine_cache_visitor *visit;
    void *user;
    brine_cache_listing listing;
} tending;

static bool tend(const tending *job, const brine_cache_folder *folder, brine_error *error) {
    brine_path path = brine_path_of("%s/%s", job->listing.root.text, folder->name);
    brine_marker marker;
    if (!brine_marker_read(path.text, &marker))
        return true;
    brine_cache_standing standing = standing_of(folder);
    if ((job->action == BRINE_PRUNE_CACHES && standing == BRINE_CACHE_STALE) ||
        (job->action == BRINE_CLEAR_CACHES &&
         (!job->graph || standing == BRINE_CACHE_IN_USE || folder->is_own))) {
        bool is_busy = false;
        if (!remove_cache(path.text, &is_busy, error))
            return false;
        standing = is_busy ? BRINE_CACHE_BUSY : BRINE_CACHE_REMOVED;
    }
    BRINE_USE_LOCALE(brine_host_locale());
    if (job->visit)
        job->visit(job->user,
                   &(brine_cache_entry){folder->name, standing, marker.solver, marker.graph,
                                        marker.overrides, folder->sharer, folder->frames,
                                        folder->first, folder->last, folder->bytes});
    return true;
}

/* ---- All of them ---- */

static bool list_folders(brine_cache_listing *listing, brine_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(listing->root.text, &entries, NULL, alphasort);
    bool ok = count >= 0 || errno == ENOENT ||
              brine_fail(error, "%s: %s", listing->root.text, strerror(errno));
    for (int i = 0; i < count; i++) {
        brine_cache_folder folder = {""};
        snprintf(folder.name, sizeof folder.name, "%s", entries[i]->d_name);
        if (ok && folder.name[0] != '.' &&
            measure(brine_path_of("%s/%s", listing->root.text, folder.name).text, &folder))
            ok = BRINE_PUSH(listing->folders, folder) || brine_fail_memory(error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* The overrides that are wanted may be NULL, for any. */
static bool is_by(void *user, const brine_claim *claim) {
    const brine_claim *wanted = user;
    return strcmp(claim->graph, wanted->graph) == 0 &&
           (!wanted->overrides || strcmp(claim->overrides, wanted->overrides) == 0);
}

/* A graph that cannot say what it needs has nothing stale, but can still be listed or cleared. */
static bool survey(tending *job, const brine_load_options *limits, brine_error *error) {
    const brine_graph *graph = job->graph;
    brine_cache_listing *listing = &job->listing;
    char path[PATH_MAX];
    if (!realpath(graph->path, path))
        return brine_fail(error, "%s: %s", graph->path, strerror(errno));
    brine_error cause;
    bool knows = brine_find_needs(graph, listing, &cause);
    if (!knows)
        brine_error_append(&cause, "; so it is not known what is in use");
    if (!knows && job->action == BRINE_PRUNE_CACHES)
        return brine_fail(error, "%s, and nothing is pruned", cause.message);
    if (!knows)
        brine_log(graph->nodes.context, BRINE_LOG_WARNING, cause.message);
    for (size_t i = 0; i < listing->folders.count; i++) {
        brine_cache_folder *folder = &listing->folders.items[i];
        folder->is_own = brine_any_claim(listing, folder, is_by, &(brine_claim){.graph = path});
        folder->is_claimed = brine_any_claim(
            listing, folder, is_by, &(brine_claim){.graph = path, .overrides = graph->overrides});
        if (!knows && folder->need == BRINE_UNNEEDED)
            folder->need = BRINE_MAYBE_NEEDED;
    }
    return job->action == BRINE_CLEAR_CACHES ||
           brine_find_sharers(limits, path, graph->overrides, listing, error);
}

static bool tend_all(tending *job, const brine_load_options *limits, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    bool ok = list_folders(&job->listing, error) && (!job->graph || survey(job, limits, error));
    for (size_t i = 0; ok && i < job->listing.folders.count; i++)
        ok = tend(job, &job->listing.folders.items[i], error);
    free(job->listing.folders.items);
    brine_arena_release(&job->listing.texts);
    return ok;
}

bool brine_tend_cache_folder(const char *folder, brine_cache_action action,
                             brine_cache_visitor *visit, void *user, brine_error *error) {
    if (action == BRINE_PRUNE_CACHES)
        return brine_fail(error, "pruning needs a graph, to tell which caches are stale");
    return tend_all(&(tending){NULL, action, visit, user, {brine_path_of("%s", folder)}}, NULL,
                    error);
}

bool brine_tend_graph_caches(const brine_graph *graph, const brine_load_options *load,
                             brine_cache_action action, brine_cache_visitor *visit, void *user,
                             brine_error *error) {
    if (brine_graph_is_frozen(graph))
        return brine_fail(error, "%s is frozen: its frames are part of it, and not a cache",
                          graph->path);
    brine_load_options limits = brine_load_defaults();
    tending job = {graph, action, visit, user, {brine_graph_cache_root(graph)}};
    return brine_take_options(&limits, load, "brine_load_defaults", error) &&
           tend_all(&job, &limits, error);
}

void brine_cache_location(const brine_context *context, const brine_graph *graph,
                          char path[BRINE_PATH_SIZE]) {
    brine_path root = graph ? brine_graph_cache_root(graph) : brine_cache_root(context, "");
    snprintf(path, BRINE_PATH_SIZE, "%s", root.text);
}

bool brine_adopt_frames(const brine_graph *copy, const brine_graph *original, int last,
                        brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    return brine_bind_published(original, copy, last, error);
}
