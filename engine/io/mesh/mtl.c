#include "engine/io/mesh/mtl.h"

#include "engine/io/file.h"
#include "engine/io/mesh/readers.h"

#include <ctype.h>

/* Takes up to `most` numbers off the line, and tells how many there were. */
static size_t take_numbers(brine_text *line, double *numbers, size_t most) {
    size_t count = 0;
    double number = 0;
    for (brine_text rest = *line, word;
         count < most && brine_text_word(&rest, &word) && brine_mesh_number(word, &number, NULL);
         *line = rest)
        numbers[count++] = number;
    return count;
}

/* Options come before the path, which may have spaces. Each has up to three numbers, or a word. */
static bool read_map(brine_finish *finish, brine_text line, brine_error *error) {
    for (brine_text option; brine_text_starts(line = brine_text_trim(line), "-");) {
        brine_text_word(&line, &option);
        bool scales = brine_text_is(option, "-s"), moves = brine_text_is(option, "-o");
        double numbers[3] = {scales, scales};
        bool wraps = brine_text_is(option, "-clamp");
        if (!take_numbers(&line, numbers, 3))
            brine_text_word(&line, &option);
        if (wraps && brine_text_is(option, "on"))
            finish->wrapping[0] = finish->wrapping[1] = BRINE_WRAP_CLAMP;
        for (int axis = 0; (scales || moves) && axis < 2; axis++)
            finish->uv_to_picture[axis][moves ? 2 : axis] = numbers[axis];
    }
    for (const char *at = line.start; at + 1 < line.end; at++) /* a name may have a # of its own */
        if (isspace((unsigned char)at[0]) && at[1] == '#' &&
            memchr(line.start, '.', (size_t)(at - line.start)))
            line.end = at;
    line = brine_text_trim(line);
    return brine_text_is_empty(line) ||
           brine_finish_keep(finish, line, &finish->picture_path, error);
}

static bool read_statement(brine_finish *finish, brine_text keyword, brine_text line,
                           brine_error *error) {
    if (brine_text_is(keyword, "Kd") && take_numbers(&line, finish->color, 3) == 1)
        finish->color[1] = finish->color[2] = finish->color[0];
    if (brine_text_is(keyword, "Pr") && take_numbers(&line, &finish->roughness, 1))
        finish->roughness *= finish->roughness;
    return !brine_text_is(keyword, "map_Kd") || read_map(finish, line, error);
}

static brine_finish *add_finish(brine_mtl *library, const char *path, brine_text name,
                                brine_error *error) {
    brine_finish *finish = brine_finish_create(&library->set, path, error);
    bool ok = finish && brine_finish_keep(finish, name, &finish->name, error) &&
              ((brine_map_put(&library->places, brine_key_add_text((brine_key){{0}}, finish->name),
                              library->finishes.count) &&
                BRINE_PUSH(library->finishes, finish)) ||
               brine_fail_memory(error));
    return ok ? finish : NULL;
}

bool brine_mtl_read(brine_mtl *library, const char *path, brine_error *error) {
    size_t size = 0;
    char *content = brine_read_file(path, &size, error);
    if (!content)
        return false;
    brine_text rest = {content, content + size};
    brine_finish *finish = NULL;
    bool ok = brine_text_open(&rest, error) || brine_error_prepend(error, "%s: ", path);
    for (brine_text line, keyword; ok && brine_text_line(&rest, &line);) {
        const char *comment = memchr(line.start, '#', (size_t)(line.end - line.start));
        if (!brine_text_word(&line, &keyword))
            continue;
        if (brine_text_is(keyword, "newmtl")) /* its name ends where the OBJ's does */
            ok = (finish = add_finish(
                      library, path,
                      brine_text_trim((brine_text){line.start, comment ? comment : line.end}),
                      error));
        else if (finish)
            ok = read_statement(finish, keyword, line, error);
    }
    free(content);
    return ok;
}

const brine_finish *brine_mtl_find(const brine_mtl *library, const char *name) {
    size_t place = 0;
    return brine_map_find(&library->places, brine_key_add_text((brine_key){{0}}, name), &place)
               ? library->finishes.items[place]
               : NULL;
}

void brine_mtl_release(brine_mtl *library) {
    brine_finish_set_release(library->set);
    free(library->finishes.items);
    brine_map_release(&library->places);
}
