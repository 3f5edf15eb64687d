/* Lists and removes solvers' caches. Only a folder with our marker is looked into, links are never
 * followed, and only files with the names that we give are removed. */
#include "tools/cli/cache.h"

#include "engine/base/error.h"
#include "engine/graph/graph.h"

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
static bool measure(const char *path, cli_cache_folder *self) {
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

static const char *standing_of(const cli_cache_folder *folder) {
    return folder->need == BRINE_NEEDED ? "in use"
           : !folder->is_claimed        ? ""
           : folder->need               ? "unsure"
           : folder->sharer             ? "shared"
                                        : "stale";
}

static bool treat(const cli_options *options, const cli_cache_listing *listing,
                  const cli_cache_folder *folder, bool has_graph, brine_error *error) {
    brine_path path = brine_path_of("%s/%s", listing->root.text, folder->name);
    brine_marker marker;
    if (!brine_marker_read(path.text, &marker))
        return true;
    const char *standing = standing_of(folder);
    bool is_busy = false;
    bool goes = (options->prune && strcmp(standing, "stale") == 0) ||
                (options->clear && (!has_graph || folder->need == BRINE_NEEDED || folder->is_own));
    if (goes && !remove_cache(path.text, &is_busy, error))
        return false;
    printf("%-8s %s  %s, %ld frames",
           is_busy ? "busy"
           : goes  ? "removed"
                   : standing,
           folder->name, marker.solver, folder->frames);
    if (folder->frames)
        printf(" from %ld to %ld", folder->first, folder->last);
    printf(", %.1f MB, of %s%s%s", folder->bytes / 1e6, *marker.graph ? marker.graph : "no file",
           *marker.overrides ? " " : "", marker.overrides);
    if (folder->sharer)
        printf("; kept for %s", folder->sharer);
    putchar('\n');
    return true;
}

/* ---- All of them ---- */

static bool list_folders(cli_cache_listing *listing, brine_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(listing->root.text, &entries, NULL, alphasort);
    bool ok = count >= 0 || errno == ENOENT ||
              brine_fail(error, "%s: %s", listing->root.text, strerror(errno));
    for (int i = 0; i < count; i++) {
        cli_cache_folder folder = {""};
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
static bool survey(const cli_options *options, const brine_graph *graph, cli_cache_listing *listing,
                   brine_error *error) {
    char path[PATH_MAX];
    if (brine_graph_is_frozen(graph))
        return brine_fail(error, "%s is frozen: its frames are part of it, and not a cache",
                          options->subject);
    if (!realpath(options->subject, path))
        return brine_fail(error, "%s: %s", options->subject, strerror(errno));
    listing->root = brine_graph_cache_root(graph);
    if (!list_folders(listing, error))
        return false;
    bool knows = cli_find_needs(graph, listing, error);
    if (!knows && options->prune)
        return brine_error_append(error,
                                  "; so it is not known what is in use, and nothing is pruned");
    if (!knows)
        fprintf(stderr, "warning: %s; so it is not known what is in use\n", error->message);
    for (size_t i = 0; i < listing->folders.count; i++) {
        cli_cache_folder *folder = &listing->folders.items[i];
        folder->is_own = cli_any_claim(listing, folder, is_by, &(brine_claim){.graph = path});
        folder->is_claimed = cli_any_claim(
            listing, folder, is_by, &(brine_claim){.graph = path, .overrides = graph->overrides});
        if (!knows && folder->need == BRINE_UNNEEDED)
            folder->need = BRINE_MAYBE_NEEDED;
    }
    return options->clear || cli_find_sharers(options, path, graph->overrides, listing, error);
}

static bool list_for_graph(const cli_session *session, cli_cache_listing *listing,
                           brine_error *error) {
    brine_load_options load = cli_load_options(session->options);
    brine_graph *graph =
        brine_graph_load(session->context, session->options->subject, &load, error);
    bool ok = graph && survey(session->options, graph, listing, error);
    brine_graph_destroy(graph);
    return ok;
}

bool cli_cache(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const char *subject = session->options->subject;
    struct stat status;
    bool is_folder = !subject || (stat(subject, &status) == 0 && S_ISDIR(status.st_mode));
    if (is_folder && session->options->prune)
        return brine_fail(
            error, "--prune needs a graph, to tell which caches are stale (--clear removes all)");
    cli_cache_listing listing = {subject ? brine_path_of("%s", subject)
                                         : brine_cache_root(session->context, "")};
    bool ok = is_folder ? list_folders(&listing, error) : list_for_graph(session, &listing, error);
    for (size_t i = 0; ok && i < listing.folders.count; i++)
        ok = treat(session->options, &listing, &listing.folders.items[i], !is_folder, error);
    if (ok && !listing.folders.count)
        printf("there are no caches in %s\n", listing.root.text);
    free(listing.folders.items);
    brine_arena_release(&listing.texts);
    return ok;
}
