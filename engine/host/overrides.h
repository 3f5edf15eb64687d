/* A graph's line of overrides, taken apart again. */
#pragma once

#include "engine/io/file.h"

enum {
    BRINE_MAX_OVERRIDES = 256
};

typedef struct brine_overrides {
    const char *items[BRINE_MAX_OVERRIDES]; /* "name=value", which point into the text */
    size_t count;
    brine_path text;
} brine_overrides;

/* `line` is as brine_graph_overrides gives it. */
void brine_split_overrides(const char *line, brine_overrides *overrides);
