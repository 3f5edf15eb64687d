/* Files that are numbered by frame. In a file's name, "####", "$F4" and "%04d" stand for the frame
 * with at least four digits, and likewise for other widths; "#", "$F" and "%d" do not pad it. */
#pragma once

#include "engine/io/file.h"

/* These two look only at the text. */
bool brine_sequence_path(const char *pattern, long frame, brine_path *path, brine_error *error);
/* Whether the path is that of one of the pattern's frames, and which. */
bool brine_sequence_has(const char *pattern, const char *path, long *frame);

/* Of a path to be read: it has a placeholder, and no file has that very name. */
bool brine_is_sequence(const char *pattern);

/* The first frame from `frame` on that has a file, going up if `step` is 1 and down if it is -1. */
bool brine_sequence_next(const char *pattern, long frame, int step, long *found);

/* The same in two steps, for a caller that keeps the list of the frames that have files. */
brine_resource brine_sequence_list(const char *pattern, brine_error *error);
bool brine_sequence_next_listed(const void *frames, long frame, int step, long *found);
