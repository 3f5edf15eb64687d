/* A hash table from content keys to indices. A zeroed map is empty. */
#pragma once

#include "brine_base.h"

typedef struct brine_map {
    struct brine_map_slot *slots;
    size_t count, capacity;
} brine_map;

bool brine_map_find(const brine_map *map, brine_key key, size_t *value);
/* Adds or replaces. False if out of memory. */
bool brine_map_put(brine_map *map, brine_key key, size_t value);
void brine_map_release(brine_map *map);

/* NULL differs from every text. */
brine_key brine_key_add_text(brine_key key, const char *text);

static inline bool brine_keys_are_equal(brine_key a, brine_key b) {
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

static inline bool brine_key_is_0(brine_key key) {
    return !key.words[0] && !key.words[1];
}

static inline brine_key brine_key_join(brine_key key, brine_key other) {
    return brine_key_add(key, &other, sizeof other);
}
