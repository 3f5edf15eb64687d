/* The warnings that a frame has earned, with those of the frames before it. */
#pragma once

#include "engine/base/text.h"

typedef struct brine_warnings {
    char lines[2048]; /* each ends in a newline */
} brine_warnings;

/* Warnings that differ only in their numbers are of one kind. */
brine_key brine_warning_kind(brine_text message);

/* Adds a warning, unless there is one of that kind already or no room. */
void brine_warnings_add(brine_warnings *warnings, brine_text message);
