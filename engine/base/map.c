#include "engine/base/map.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct brine_map_slot {
    brine_key key;
    size_t value_plus_one; /* 0 in an empty slot */
};

brine_key brine_key_add(brine_key key, const void *bytes, size_t size) {
    XXH128_hash_t part = XXH3_128bits(bytes, size);
    uint64_t words[] = {key.words[0], key.words[1], part.low64, part.high64};
    XXH128_hash_t whole = XXH3_128bits(words, sizeof words);
    return (brine_key){{whole.low64, whole.high64}};
}

brine_key brine_key_add_text(brine_key key, const char *text) {
    return text ? brine_key_add(key, text, strlen(text) + 1) : brine_key_add(key, "", 0);
}

static struct brine_map_slot *slot_for(const brine_map *map, brine_key key) {
    for (size_t i = key.words[0];; i++) {
        struct brine_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->value_plus_one || memcmp(&slot->key, &key, sizeof key) == 0)
            return slot;
    }
}

static bool grow(brine_map *map) {
    brine_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 32};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value_plus_one)
            *slot_for(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

bool brine_map_find(const brine_map *map, brine_key key, size_t *value) {
    size_t found = map->count ? slot_for(map, key)->value_plus_one : 0;
    if (found)
        *value = found - 1;
    return found != 0;
}

bool brine_map_put(brine_map *map, brine_key key, size_t value) {
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    struct brine_map_slot *slot = slot_for(map, key);
    map->count += !slot->value_plus_one;
    *slot = (struct brine_map_slot){key, value + 1};
    return true;
}

void brine_map_release(brine_map *map) {
    free(map->slots);
    *map = (brine_map){0};
}
