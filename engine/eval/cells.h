/* One sampler's memory of the boxes that it has bounded, and of their pruned tapes. A cell at
 * level n is 2^n metres wide. It is pruned from a larger cell's tape, which is remembered too. */
#pragma once

#include "engine/eval/snapshot.h"

enum {
    BRINE_FINEST_LEVEL = -20,
    BRINE_COARSEST_LEVEL = 42
};

typedef struct brine_cell_key {
    int64_t index[3];
    int16_t level;
    int16_t flatness;                /* y is this many levels finer, for rays that skim the water */
    int16_t least_width, most_width; /* from brine_width_class */
    int16_t output;                  /* the output whose range is kept */
} brine_cell_key;

static inline int brine_cell_level(const brine_cell_key *key, int axis) {
    return key->level - (axis == 1 ? key->flatness : 0);
}

typedef struct brine_cell {
    brine_cell_key key;
    brine_tape tape;
    brine_interval value;
    float lipschitz, feature_size;
} brine_cell;

typedef struct brine_cells {
    const brine_snapshot *snapshot;
    brine_pruner pruner;
    uint16_t *slots; /* a hash table of places in `known`, plus 1 */
    brine_cell *known;
    brine_entry *entries; /* the cells' tapes */
    size_t cell_count, entry_count, entry_capacity;
} brine_cells;

bool brine_cells_start(brine_cells *cells, const brine_snapshot *snapshot);
void brine_cells_release(brine_cells *cells);

/* The cell lasts until the next call. */
const brine_cell *brine_cells_find(brine_cells *cells, const brine_cell_key *key);

/* Widths in one class differ by less than a factor of 2. Class 0 holds only 0. */
static inline int16_t brine_width_class(float width) {
    union {
        float number;
        uint32_t bits;
    } given = {width};
    return (int16_t)(width > 0 ? (given.bits >> 23) + 1 : 0);
}

/* 2^exponent, faster than ldexp. */
static inline double brine_power_of_two(int exponent) {
    union {
        uint64_t bits;
        double number;
    } power = {(uint64_t)(exponent + 1023) << 52};
    return power.number;
}

/* The lowest level whose cells are wider than `size`. */
int brine_level_above(double size);
