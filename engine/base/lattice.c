/* The hash table of lattice cells: open addressing with linear probing, and a capacity that is a
 * power of 2. */
#include "brine_base.h"

#include <stdlib.h>

static bool start(brine_lattice *lattice, int bits) {
    *lattice = (brine_lattice){.capacity = (size_t)1 << bits, .shift = 32 - bits};
    lattice->slots = bits <= 32 ? calloc(lattice->capacity, sizeof *lattice->slots) : NULL;
    return lattice->slots != NULL;
}

bool brine_lattice_start(brine_lattice *lattice) {
    return start(lattice, 6);
}

void brine_lattice_release(brine_lattice *lattice) {
    free(lattice->slots);
    lattice->slots = NULL;
}

static bool grow(brine_lattice *lattice) {
    brine_lattice grown;
    if (!start(&grown, 33 - lattice->shift))
        return false;
    for (size_t i = 0; i < lattice->capacity; i++)
        if (lattice->slots[i].value)
            *brine_lattice_slot_of(&grown, lattice->slots[i].cell) = lattice->slots[i];
    grown.count = lattice->count;
    free(lattice->slots);
    *lattice = grown;
    return true;
}

bool brine_lattice_set(brine_lattice *lattice, brine_coordinate cell, uint32_t value) {
    /* A collision costs a mispredicted branch, so tables stay sparse while that is cheap. */
    size_t sparseness = lattice->capacity < 4096 ? 8 : 2;
    if (sparseness * lattice->count >= lattice->capacity && !grow(lattice))
        return false;
    brine_lattice_slot *slot = brine_lattice_slot_of(lattice, cell);
    lattice->count += !slot->value;
    *slot = (brine_lattice_slot){cell, value};
    return true;
}
