#include "engine/io/sequence.h"

#include "engine/base/memory.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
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

bool brine_is_sequence(const char *pattern) {
    return first_placeholder(pattern) && access(pattern, F_OK) != 0;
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

brine_resource brine_sequence_list(const char *pattern, brine_error *error) {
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

bool brine_sequence_next_listed(const void *frames, long frame, int step, long *found) {
    const frame_list *list = frames;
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

/* It makes no list, so that a want of memory cannot pass for a want of frames. */
bool brine_sequence_next(const char *pattern, long frame, int step, long *found) {
    DIR *folder = opendir(brine_folder_of(pattern).text);
    bool any = false;
    long own = 0;
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        if (brine_sequence_has(name_of(pattern), entry->d_name, &own) &&
            (step > 0 ? own >= frame && (!any || own < *found)
                      : own <= frame && (!any || own > *found))) {
            *found = own;
            any = true;
        }
    }
    if (folder)
        closedir(folder);
    return any;
}
