#include "engine/io/sequence.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"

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
    return first_placeholder(pattern) != NULL;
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

static bool frame_of(const char *pattern, const char *name, long *frame) {
    size_t prefix = (size_t)(first_placeholder(pattern) - name_of(pattern));
    if (strlen(name) <= prefix)
        return false;
    brine_path path;
    *frame = strtol(name + prefix, NULL, 10);
    return brine_sequence_path(name_of(pattern), *frame, &path, NULL) &&
           strcmp(path.text, name) == 0;
}

bool brine_sequence_next(const char *pattern, long frame, int step, long *found) {
    brine_path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(name_of(pattern) - pattern), pattern);
    DIR *listing = opendir(folder.text);
    bool any = false;
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        long candidate = 0;
        if (!frame_of(pattern, entry->d_name, &candidate) ||
            (step > 0 ? candidate < frame : candidate > frame))
            continue;
        if (!any || (step > 0 ? candidate < *found : candidate > *found))
            *found = candidate;
        any = true;
    }
    if (listing)
        closedir(listing);
    return any;
}

static bool fail_missing(const char *pattern, long frame, const brine_path *path,
                         brine_error *error) {
    long first = 0, last = 0;
    brine_fail(error, "frame %ld is missing: there is no file %s", frame, path->text);
    if (!brine_sequence_next(pattern, LONG_MIN, 1, &first) ||
        !brine_sequence_next(pattern, LONG_MAX, -1, &last))
        return brine_error_append(error, ", nor any other frame");
    brine_error_append(error, " (the frames run from %ld to %ld", first, last);
    if (frame < first)
        brine_error_append(error, ", so a solver that reads them needs start = %ld", first);
    return brine_error_append(error, "; or set missing = \"hold\" or \"empty\")");
}

bool brine_sequence_locate(const brine_setup *setup, const char *pattern, brine_missing missing,
                           brine_frame_file *file, brine_error *error) {
    double exact = setup->time * setup->fps + 1;
    long frame = lround(brine_clamp(exact, -1e15, 1e15)), held = 0;
    bool numbered = brine_is_sequence(pattern);
    if (!brine_sequence_path(pattern, frame, &file->path, error))
        return false;
    brine_watch_note(setup->context->watch, file->path.text);
    file->exists = file->ages = access(file->path.text, F_OK) == 0;
    bool between = numbered && file->exists && fabs(exact - (double)frame) > 1e-6;
    file->age = between ? (exact - (double)frame) / setup->fps : 0;
    if (file->exists || missing == BRINE_MISSING_EMPTY)
        return true;
    if (!numbered)
        return brine_fail(error, "there is no file %s", pattern);
    file->exists =
        missing == BRINE_MISSING_HOLD && (brine_sequence_next(pattern, frame, -1, &held) ||
                                          brine_sequence_next(pattern, frame, 1, &held));
    if (!(file->exists ? brine_sequence_path(pattern, held, &file->path, error)
                       : fail_missing(pattern, frame, &file->path, error)))
        return false;
    brine_watch_note(setup->context->watch, file->path.text);
    return true;
}
