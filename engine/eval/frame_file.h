/* Which file a node reads at a time, when its path may be a sequence. */
#pragma once

#include "engine/io/sequence.h"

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

/* For the nearest whole frame, of a pattern that may also be a plain path. */
brine_file_query brine_query_at(const char *pattern, double frame, bool holds);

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
