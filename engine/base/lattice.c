/* The hash table of lattice cells: open addressing with linear probing, and a capacity that is a
 * power of 2. */
#include "engine/base/lattice.h"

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

uint32_t brine_place_set_add(brine_place_set *set, brine_coordinate place) {
    if (!set->numbers.slots && !brine_lattice_start(&set->numbers))
        return 0;
    uint32_t number = brine_lattice_get(&set->numbers, place);
    if (number || !BRINE_PUSH(set->places, place))
        return number;
    number = (uint32_t)set->places.count;
    return brine_lattice_set(&set->numbers, place, number) ? number : 0;
}

void brine_place_set_release(brine_place_set *set) {
    free(set->places.items);
    brine_lattice_release(&set->numbers);
}

static int compare_places(const void *first, const void *second, void *axis) {
    for (int i = 0; i < 3; i++) {
        int32_t a =
            brine_coordinate_along(*(const brine_coordinate *)first, (*(int *)axis + i) % 3);
        int32_t b =
            brine_coordinate_along(*(const brine_coordinate *)second, (*(int *)axis + i) % 3);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

void brine_places_sort(brine_places *places, int axis) {
    if (places->count)
        qsort_r(places->items, places->count, sizeof *places->items, compare_places, &axis);
    size_t kept = 0;
    for (size_t i = 0; i < places->count; i++)
        if (!kept || compare_places(&places->items[kept - 1], &places->items[i], &axis) != 0)
            places->items[kept++] = places->items[i];
    places->count = kept;
}
