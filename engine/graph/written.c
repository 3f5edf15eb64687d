#include "engine/graph/written.h"

#include <string.h>

bool brine_is_given(const brine_node *node, const char *name) {
    for (size_t i = 0; node->written && i < node->written->count; i++)
        if (strcmp(node->written->arguments[i].name, name) == 0)
            return true;
    return false;
}

/* Both of these recurse as deep as lists nest, which their makers limit. */

bool brine_copy_value(brine_arena *arena, brine_value *value) {
    if (value->type == BRINE_VALUE_TEXT)
        return (value->text = brine_arena_text(arena, value->text)) != NULL;
    if (value->type != BRINE_VALUE_LIST || !value->count)
        return true;
    brine_value *items = brine_arena_copy(arena, value->items, value->count * sizeof *items);
    if (!(value->items = items))
        return false;
    for (brine_value *item = items; item < items + value->count; item++)
        if ((item->name && !(item->name = brine_arena_text(arena, item->name))) ||
            !brine_copy_value(arena, item))
            return false;
    return true;
}

brine_key brine_key_add_links(brine_key key, const brine_value *value) {
    const brine_key none = {{0}};
    if (value->type == BRINE_VALUE_NODE)
        return brine_key_add_text(brine_key_add(key, &value->node->key, sizeof key), value->name);
    for (size_t i = 0; value->type == BRINE_VALUE_LIST && i < value->count; i++) {
        brine_key inner = brine_key_add_links(none, &value->items[i]);
        uint64_t link[] = {inner.words[0], inner.words[1], i};
        if (inner.words[0] || inner.words[1])
            key = brine_key_add_text(brine_key_add(key, link, sizeof link), value->name);
    }
    return key;
}
