/* Files that are numbered by frame. In a file's name, "####", "$F4" and "%04d" stand for the frame
 * with at least four digits, and likewise for other widths; "#", "$F" and "%d" do not pad it. */
#pragma once

#include "engine/io/file.h"

typedef enum brine_missing {
    BRINE_MISSING_ERROR,
    BRINE_MISSING_HOLD,
    BRINE_MISSING_EMPTY
} brine_missing;

/* The parameter `missing`, for the descriptor of a node that reads sequences. */
#define BRINE_MISSING_PARAMETER(record)                                                            \
    {                                                                                              \
        BRINE_PARAMETER(record, missing, BRINE_CHOICE),                                            \
            .doc = "For a frame that has no file: fail, hold the one before (or else the first), " \
                   "or have nothing.",                                                             \
            .choices = (const char *const[]) {                                                     \
            "error", "hold", "empty", NULL                                                         \
        }                                                                                          \
    }

/* These three look only at the text. */
bool brine_has_placeholder(const char *pattern);
bool brine_sequence_path(const char *pattern, long frame, brine_path *path, brine_error *error);
/* Whether the path is that of one of the pattern's frames, and which. */
bool brine_sequence_has(const char *pattern, const char *path, long *frame);

/* Of a path to be read: it has a placeholder, and no file has that very name. */
bool brine_is_sequence(const char *pattern);

/* The first frame from `frame` on that has a file, going up if `step` is 1 and down if it is -1. */
bool brine_sequence_next(const char *pattern, long frame, int step, long *found);

/* What a node asks of the disk. */
typedef struct brine_file_query {
    const char *pattern;
    enum {
        BRINE_PLAIN_FILE, /* the pattern is a path */
        BRINE_FRAME_FILE,
        BRINE_HELD_FILE /* the frame's, or else the last before it, or else the first after it */
    } kind;
    long frame;
} brine_file_query;

/* For the frame nearest to a time, of a pattern that may also be a plain path. */
brine_file_query brine_query_at(const char *pattern, double time, double fps, bool holds);

typedef struct brine_frame_file {
    brine_path path; /* that of the frame asked for, if none exists */
    bool exists;
    bool ages;  /* false for a held frame, which stands still */
    double age; /* seconds from the file's frame to the setup's time */
} brine_frame_file;

/* Sets all but the age. That the file does not exist is no failure. */
bool brine_query_answer(brine_context *context, const brine_file_query *query,
                        brine_frame_file *file, brine_error *error);

/* For a node: the file at the setup's time. The query is noted, as the result depends on it. */
bool brine_sequence_locate(const brine_setup *setup, const char *pattern, brine_missing missing,
                           brine_frame_file *file, brine_error *error);
