#include "engine/eval/frame_file.h"

#include "engine/eval/snapshot.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A folder's date moves in ticks, so a list that is made just after a change may miss another
 * change within the same tick. Such a list is not kept. */
static brine_resource list_frames_to_keep(const void *pattern, brine_error *error) {
    const double tick = 0.02; /* seconds */
    struct stat folder = {0};
    struct timespec now;
    stat(brine_folder_of(pattern).text, &folder);
    clock_gettime(CLOCK_REALTIME, &now);
    brine_resource list = brine_sequence_list(pattern, error);
    list.fleeting = fabs((double)(now.tv_sec - folder.st_ctim.tv_sec) +
                         1e-9 * (double)(now.tv_nsec - folder.st_ctim.tv_nsec)) <
                    (folder.st_ctim.tv_nsec ? tick : 2);
    return list;
}

/* The folder is listed once for each time that it changes, and not for each frame. */
static bool find_held(brine_cache *cache, const brine_file_query *query, brine_frame_file *file,
                      brine_error *error) {
    struct stat folder;
    if (stat(brine_folder_of(query->pattern).text, &folder) != 0)
        return true;
    int64_t version[] = {(int64_t)folder.st_dev, (int64_t)folder.st_ino, folder.st_ctim.tv_sec,
                         folder.st_ctim.tv_nsec};
    brine_key key = brine_key_add_text(BRINE_KEY_OF(version), query->pattern);
    const void *list = brine_cache_acquire(cache, key, list_frames_to_keep, query->pattern, error);
    if (!list)
        return false;
    long held = 0;
    file->exists = brine_sequence_next_listed(list, query->frame, -1, &held) ||
                   brine_sequence_next_listed(list, query->frame, 1, &held);
    brine_cache_release(cache, key);
    return !file->exists || brine_sequence_path(query->pattern, held, &file->path, error);
}

brine_file_query brine_query_at(const char *pattern, double frame, bool holds) {
    if (!brine_is_sequence(pattern))
        return (brine_file_query){pattern, BRINE_PLAIN_FILE};
    return (brine_file_query){pattern, holds ? BRINE_HELD_FILE : BRINE_FRAME_FILE,
                              lround(brine_clamp(frame, -1e15, 1e15))};
}

bool brine_query_answer(brine_context *context, const brine_file_query *query,
                        brine_frame_file *file, brine_error *error) {
    if (query->kind == BRINE_PLAIN_FILE)
        file->path = brine_path_of("%s", query->pattern);
    else if (!brine_sequence_path(query->pattern, query->frame, &file->path, error))
        return false;
    file->exists = file->ages = access(file->path.text, F_OK) == 0;
    if (query->kind == BRINE_PLAIN_FILE)
        return true;
    brine_watch_note(context->watch, file->path.text);
    if (file->exists || query->kind != BRINE_HELD_FILE)
        return true;
    if (!find_held(context->cache, query, file, error))
        return false;
    brine_watch_note(context->watch, file->path.text);
    return true;
}

static bool fail_missing(const brine_file_query *query, const char *path, brine_error *error) {
    long first = 0, last = 0;
    if (query->kind == BRINE_PLAIN_FILE)
        return brine_fail(error, "there is no file %s", path);
    brine_fail(error, "frame %ld is missing: there is no file %s", query->frame, path);
    if (!brine_sequence_next(query->pattern, LONG_MIN, 1, &first) ||
        !brine_sequence_next(query->pattern, LONG_MAX, -1, &last))
        return brine_error_append(error, ", nor any other frame");
    brine_error_append(error, " (the frames run from %ld to %ld", first, last);
    if (query->frame < first)
        brine_error_append(error, ", so a solver that reads them needs start = %ld", first);
    return brine_error_append(error, "; or set missing = \"hold\" or \"empty\")");
}

/* A published shot has no folder for a sequence of which its frames read nothing. */
static bool check_folder(const brine_setup *setup, const char *pattern, brine_error *error) {
    brine_path folder = brine_folder_of(pattern);
    return access(folder.text, F_OK) == 0 ||
           brine_graph_is_frozen(setup->snapshot->program->graph) ||
           brine_fail(error, "there is no folder %s (missing = \"empty\" excuses only files)",
                      folder.text);
}

bool brine_sequence_locate(const brine_setup *setup, const char *pattern, brine_missing missing,
                           brine_frame_file *file, brine_error *error) {
    double frame = brine_setup_time_frame(setup, setup->time);
    brine_file_query query = brine_query_at(pattern, frame, missing == BRINE_MISSING_HOLD);
    if (!brine_setup_note(setup, &query, error) ||
        !brine_query_answer(setup->context, &query, file, error))
        return false;
    double late = frame - (double)query.frame;
    bool is_between = query.kind != BRINE_PLAIN_FILE && file->ages && fabs(late) > 1e-6;
    file->age = is_between ? setup->time - brine_setup_frame_time(setup, (double)query.frame) : 0;
    if (file->exists)
        return true;
    return missing == BRINE_MISSING_EMPTY ? check_folder(setup, pattern, error)
                                          : fail_missing(&query, file->path.text, error);
}
