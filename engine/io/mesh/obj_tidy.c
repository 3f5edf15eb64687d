#include "engine/io/mesh/obj_tidy.h"

#include "engine/base/error.h"

#include <math.h>
#include <stdlib.h>

/* Without its comment. */
static brine_text statement_of(brine_text line) {
    const char *comment = memchr(line.start, '#', (size_t)(line.end - line.start));
    return brine_text_trim((brine_text){line.start, comment ? comment : line.end});
}

typedef struct tidier {
    brine_text rest, line;
    size_t line_number;
    char *end; /* of the copy, beyond which all is 0 */
} tidier;

static bool next_line(tidier *self) {
    self->line_number++;
    if (!brine_text_line(&self->rest, &self->line))
        return false;
    self->line = statement_of(self->line);
    return true;
}

/* A backslash carries a statement on to the next line. */
static bool next_word(tidier *self, brine_text *word) {
    while (brine_text_word(&self->line, word)) {
        bool carries_on = word->end == self->line.end && word->end[-1] == '\\';
        word->end -= carries_on;
        if (carries_on)
            next_line(self);
        if (word->start < word->end)
            return true;
    }
    return false;
}

static brine_text copy_word(tidier *self, brine_text word) {
    *self->end++ = ' ';
    const char *start = self->end;
    if (*word.start == '.' || *word.start == ',')
        *self->end++ = '0';
    for (const char *letter = word.start; letter < word.end; letter++)
        *self->end++ = (char)(*letter == ',' ? '.' : *letter);
    return (brine_text){start, self->end};
}

/* A weight or a colour may follow, and is left out. */
static bool copy_position(tidier *self, brine_error *error) {
    size_t line_number = self->line_number;
    for (int axis = 0; axis < 3; axis++) {
        brine_text word;
        double number = 0;
        if (!next_word(self, &word))
            return brine_fail(error, "line %zu: a vertex needs three numbers", line_number);
        if (!brine_text_number(copy_word(self, word), &number) || !isfinite(number))
            return brine_fail(error, "line %zu: '%.*s' is not a number", line_number,
                              brine_text_excerpt(word), word.start);
    }
    return true;
}

static bool copy_statement(tidier *self, brine_error *error) {
    static const char *const kept[] = {"v", "vt", "vn", "f"};
    brine_text keyword, word;
    if (!brine_text_word(&self->line, &keyword))
        return true;
    for (size_t i = 0; i < BRINE_COUNT_OF(kept); i++) {
        if (!brine_text_is(keyword, kept[i]))
            continue;
        self->end = stpcpy(self->end, kept[i]);
        if (i == 0 && !copy_position(self, error))
            return false;
        while (i > 0 && next_word(self, &word))
            copy_word(self, word);
        *self->end++ = '\n';
    }
    return true;
}

char *brine_obj_tidy(brine_text text, brine_error *error) {
    if (!brine_text_open(&text, error))
        return NULL;
    /* A word and its blank gain one letter at most. */
    char *copy = calloc((size_t)(text.end - text.start) / 2 * 3 + 8, 1);
    if (!copy) {
        brine_fail_memory(error);
        return NULL;
    }
    tidier self = {.rest = text, .end = copy};
    while (next_line(&self))
        if (!copy_statement(&self, error)) {
            free(copy);
            return NULL;
        }
    return copy;
}
