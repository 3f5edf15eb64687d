#include "engine/io/sequence.h"

#include "engine/base/error.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The length of the frame's placeholder at `text`, or 0 if there is none. */
static size_t placeholder(const char *text, int *digits) {
    size_t hashes = strspn(text, "#");
    *digits = (int)hashes;
    if (hashes)
        return hashes;
    if (text[0] == '$' && text[1] == 'F' && !isalpha((unsigned char)text[2])) {
        *digits = isdigit((unsigned char)text[2]) ? text[2] - '0' : 0;
        return isdigit((unsigned char)text[2]) ? 3 : 2;
    }
    if (text[0] == '%' && text[1] == '0' && isdigit((unsigned char)text[2]) && text[3] == 'd') {
        *digits = text[2] - '0';
        return 4;
    }
    return text[0] == '%' && text[1] == 'd' ? 2 : 0;
}

static const char *first_placeholder(const char *pattern) {
    int digits = 0;
    for (const char *text = name_of(pattern); *text; text++)
        if (placeholder(text, &digits))
            return text;
    return NULL;
}

bool brine_has_placeholder(const char *pattern) {
    return first_placeholder(pattern) != NULL;
}

bool brine_is_sequence(const char *pattern) {
    return brine_has_placeholder(pattern) && access(pattern, F_OK) != 0;
}

bool brine_sequence_path(const char *pattern, long frame, brine_path *path, brine_error *error) {
    const char *name = name_of(pattern);
    size_t length = 0;
    path->text[0] = '\0';
    for (const char *text = pattern; *text;) {
        int digits = 0;
        size_t taken = text >= name ? placeholder(text, &digits) : 0,
               room = sizeof path->text - length;
        length += (size_t)(taken ? snprintf(path->text + length, room, "%0*ld", digits, frame)
                                 : snprintf(path->text + length, room, "%c", *text));
        if (length >= sizeof path->text)
            return brine_fail(error, "the path '%.80s...' is too long", pattern);
        text += taken ? taken : 1;
    }
    return true;
}

bool brine_sequence_has(const char *pattern, const char *path, long *frame) {
    const char *number = first_placeholder(pattern);
    if (!number || strncmp(path, pattern, (size_t)(number - pattern)) != 0)
        return false;
    brine_path own;
    *frame = strtol(path + (number - pattern), NULL, 10);
    return brine_sequence_path(pattern, *frame, &own, NULL) && strcmp(own.text, path) == 0;
}

/* ---- The frames that a folder has ---- */

/* In rising order. */
typedef BRINE_ARRAY(long) frame_list;

static int compare_frames(const void *a, const void *b) {
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static void destroy_list(void *list) {
    if (list)
        free(((frame_list *)list)->items);
    free(list);
}

static brine_resource list_frames(const void *pattern, brine_error *error) {
    frame_list *list = calloc(1, sizeof *list);
    DIR *folder = opendir(brine_folder_of(pattern).text);
    bool ok = list;
    long frame = 0;
    for (const struct dirent *entry = NULL; ok && folder && (entry = readdir(folder));)
        ok = !brine_sequence_has(name_of(pattern), entry->d_name, &frame) ||
             BRINE_PUSH(*list, frame);
    if (folder)
        closedir(folder);
    if (!ok) {
        destroy_list(list);
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    if (list->count)
        qsort(list->items, list->count, sizeof frame, compare_frames);
    return (brine_resource){list, list->capacity * sizeof frame, destroy_list};
}

static bool next_in(const frame_list *list, long frame, int step, long *found) {
    size_t low = 0, high = list->count; /* closes on the first that is not before the frame */
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->items[middle] < frame)
            low = middle + 1;
        else
            high = middle;
    }
    low -= step < 0 && (low == list->count || list->items[low] > frame);
    if (low < list->count)
        *found = list->items[low];
    return low < list->count;
}

bool brine_sequence_next(const char *pattern, long frame, int step, long *found) {
    frame_list *list = list_frames(pattern, NULL).data;
    bool any = list && next_in(list, frame, step, found);
    destroy_list(list);
    return any;
}

/* A folder's date moves in ticks, so a list that is made just after a change may miss another
 * change within the same tick. Such a list is not kept. */
static brine_resource list_frames_to_keep(const void *pattern, brine_error *error) {
    const double tick = 0.02; /* seconds */
    struct stat folder = {0};
    struct timespec now;
    stat(brine_folder_of(pattern).text, &folder);
    clock_gettime(CLOCK_REALTIME, &now);
    brine_resource list = list_frames(pattern, error);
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
    const frame_list *list =
        brine_cache_acquire(cache, key, list_frames_to_keep, query->pattern, error);
    if (!list)
        return false;
    long held = 0;
    file->exists = next_in(list, query->frame, -1, &held) || next_in(list, query->frame, 1, &held);
    brine_cache_release(cache, key);
    return !file->exists || brine_sequence_path(query->pattern, held, &file->path, error);
}

/* ---- The file of a frame ---- */

brine_file_query brine_query_at(const char *pattern, double time, double fps, bool holds) {
    if (!brine_is_sequence(pattern))
        return (brine_file_query){pattern, BRINE_PLAIN_FILE};
    return (brine_file_query){pattern, holds ? BRINE_HELD_FILE : BRINE_FRAME_FILE,
                              lround(brine_clamp(time * fps + 1, -1e15, 1e15))};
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
    brine_file_query query =
        brine_query_at(pattern, setup->time, setup->fps, missing == BRINE_MISSING_HOLD);
    if (!brine_setup_note(setup, &query, error) ||
        !brine_query_answer(setup->context, &query, file, error))
        return false;
    double late = setup->time * setup->fps + 1 - (double)query.frame;
    bool is_between = query.kind != BRINE_PLAIN_FILE && file->ages && fabs(late) > 1e-6;
    file->age = is_between ? late / setup->fps : 0;
    if (file->exists)
        return true;
    return missing == BRINE_MISSING_EMPTY ? check_folder(setup, pattern, error)
                                          : fail_missing(&query, file->path.text, error);
}
