/* A stable counting sort into numbered bins, such as the cells of a grid.
 *
 * `starts` begins as zeros, two more than there are bins. Count every item, accumulate, and then
 * place every item. After that, bin b runs from starts[b] up to starts[b + 1]. */
#pragma once

#include "brine_base.h"

static inline void brine_bins_count(uint32_t *starts, size_t bin) {
    starts[bin + 2]++;
}

static inline void brine_bins_accumulate(uint32_t *starts, size_t bins) {
    for (size_t i = 2; i < bins + 2; i++)
        starts[i] += starts[i - 1];
}

/* Returns the item's index in sorted order. */
static inline uint32_t brine_bins_place(uint32_t *starts, size_t bin) {
    return starts[bin + 1]++;
}
