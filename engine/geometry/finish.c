#include "engine/geometry/finish.h"

#include "engine/base/error.h"

brine_finish *brine_finish_create(brine_finish_set **set, const char *file, brine_error *error) {
    if (!*set && (*set = calloc(1, sizeof **set))) {
        (*set)->holders = 1;
        (*set)->file = brine_arena_text(&(*set)->arena, file);
    }
    const brine_finish plain = {*set, .color = {NAN, NAN, NAN}, .roughness = NAN,
                                .uv_to_picture = {{1, 0, 0}, {0, 1, 0}}};
    brine_finish *finish =
        *set && (*set)->file ? brine_arena_copy(&(*set)->arena, &plain, sizeof plain) : NULL;
    if (!finish)
        brine_fail_memory(error);
    return finish;
}

bool brine_finish_keep(const brine_finish *finish, brine_text text, const char **copy,
                       brine_error *error) {
    size_t size = (size_t)(text.end - text.start);
    char *bytes = brine_arena_allocate(&finish->set->arena, size + 1, 1);
    if (bytes && size)
        memcpy(bytes, text.start, size);
    return (*copy = bytes) || brine_fail_memory(error);
}

bool brine_finish_keep_picture(brine_finish *finish, brine_text bytes, brine_error *error) {
    if (!brine_finish_keep(finish, bytes, &finish->picture.start, error))
        return false;
    finish->picture.end = finish->picture.start + (bytes.end - bytes.start);
    return true;
}

void brine_finish_set_release(brine_finish_set *set) {
    if (!set || --set->holders)
        return;
    brine_arena_release(&set->arena);
    free(set);
}

static bool starts_run(const brine_finish **list, size_t face) {
    return list[face] && (face == 0 || list[face] != list[face - 1]);
}

void brine_finishes_append(const brine_finish **list, size_t count, const brine_finish *finish) {
    list[count] = finish;
    if (starts_run(list, count))
        finish->set->holders++;
}

void brine_finishes_release(const brine_finish **list, size_t count) {
    for (size_t face = 0; list && face < count; face++)
        if (starts_run(list, face))
            brine_finish_set_release(list[face]->set);
    free(list);
}
