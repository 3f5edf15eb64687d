/* A hash table from the cells of an endless integer lattice to 32-bit values. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct brine_coordinate {
    int32_t x, y, z;
} brine_coordinate;

typedef struct brine_lattice_slot {
    brine_coordinate cell;
    uint32_t value; /* 0 in an empty slot, and so for every cell that was never set */
} brine_lattice_slot;

typedef struct brine_lattice {
    brine_lattice_slot *slots;
    size_t count, capacity;
    int shift; /* takes a hash to a slot */
} brine_lattice;

bool brine_lattice_start(brine_lattice *lattice);
void brine_lattice_release(brine_lattice *lattice);
/* `value` must not be 0. False if out of memory. */
bool brine_lattice_set(brine_lattice *lattice, brine_coordinate cell, uint32_t value);

/* For unsigned scalars or vectors. */
#define BRINE_LATTICE_HASH(lattice, x, y, z)                                                       \
    (((x)*0xd1b54a33U + (y)*0xabc98389U + (z)*0x8cb92ba7U) >> (lattice)->shift)

/* The cell's slot, or the empty one where it would go, searching from its hash. */
static inline brine_lattice_slot *brine_lattice_probe(const brine_lattice *lattice,
                                                      brine_coordinate cell, uint32_t hash) {
    for (size_t i = hash;; i = (i + 1) & (lattice->capacity - 1)) {
        brine_lattice_slot *slot = &lattice->slots[i];
        if (((slot->cell.x ^ cell.x) | (slot->cell.y ^ cell.y) | (slot->cell.z ^ cell.z)) == 0 ||
            !slot->value)
            return slot;
    }
}

static inline brine_lattice_slot *brine_lattice_slot_of(const brine_lattice *lattice,
                                                        brine_coordinate cell) {
    return brine_lattice_probe(
        lattice, cell,
        BRINE_LATTICE_HASH(lattice, (uint32_t)cell.x, (uint32_t)cell.y, (uint32_t)cell.z));
}

static inline uint32_t brine_lattice_get(const brine_lattice *lattice, brine_coordinate cell) {
    return brine_lattice_slot_of(lattice, cell)->value;
}

static inline brine_coordinate brine_coordinate_add(brine_coordinate a, brine_coordinate b) {
    return (brine_coordinate){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline brine_coordinate brine_coordinate_scale(brine_coordinate a, int32_t factor) {
    return (brine_coordinate){a.x * factor, a.y * factor, a.z * factor};
}

/* The cell that holds it in a lattice 2^levels times coarser. */
static inline brine_coordinate brine_coordinate_coarsen(brine_coordinate a, int levels) {
    return (brine_coordinate){a.x >> levels, a.y >> levels, a.z >> levels};
}

/* Cell `index` of a cube that is `size` cells wide and starts at `first` on each axis; z runs
 * fastest, as in a brick. */
static inline brine_coordinate brine_coordinate_in_cube(int32_t index, int32_t size,
                                                        int32_t first) {
    return (brine_coordinate){first + index / (size * size), first + index / size % size,
                              first + index % size};
}

/* Cells from low to high, both included. */
typedef struct brine_span {
    brine_coordinate low, high;
} brine_span;

static inline double brine_span_size(const brine_span *span) {
    return ((double)span->high.x - span->low.x + 1) * ((double)span->high.y - span->low.y + 1) *
           ((double)span->high.z - span->low.z + 1);
}

static inline bool brine_span_holds(const brine_span *span, brine_coordinate a) {
    return a.x >= span->low.x && a.x <= span->high.x && a.y >= span->low.y && a.y <= span->high.y &&
           a.z >= span->low.z && a.z <= span->high.z;
}

static inline brine_span brine_span_coarsen(brine_span span, int levels) {
    return (brine_span){brine_coordinate_coarsen(span.low, levels),
                        brine_coordinate_coarsen(span.high, levels)};
}

static inline void brine_span_advance(const brine_span *span, brine_coordinate *cell) {
    if (++cell->z <= span->high.z)
        return;
    cell->z = span->low.z;
    if (++cell->y <= span->high.y)
        return;
    cell->y = span->low.y;
    cell->x++;
}

/* The span must not be empty. */
#define BRINE_EACH_CELL(cell, span)                                                                \
    for (brine_coordinate cell = (span).low; (cell).x <= (span).high.x;                            \
         brine_span_advance(&(span), &(cell)))
