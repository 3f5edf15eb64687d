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

bool brine_is_sequence(const char *pattern);
bool brine_sequence_path(const char *pattern, long frame, brine_path *path, brine_error *error);

/* The first frame from `frame` on that has a file, going up if `step` is 1 and down if it is -1. */
bool brine_sequence_next(const char *pattern, long frame, int step, long *found);

typedef struct brine_frame_file {
    brine_path path;
    bool exists;
    bool ages;  /* false for a held frame, which stands still */
    double age; /* seconds from the file's frame to the setup's time */
} brine_frame_file;

/* The file whose frame is nearest to the setup's time. A pattern may also be a plain path. */
bool brine_sequence_locate(const brine_setup *setup, const char *pattern, brine_missing missing,
                           brine_frame_file *file, brine_error *error);
