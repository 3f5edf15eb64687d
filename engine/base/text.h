/* Walking through text as people and their programs save it. */
#pragma once

#include "brine_node.h"

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Part of a buffer that has a 0 somewhere after it. */
typedef struct brine_text {
    const char *start, *end;
} brine_text;

static inline int brine_text_length(brine_text text) {
    return text.end - text.start < 1 << 30 ? (int)(text.end - text.start) : 1 << 30;
}

/* How many characters of a text to quote in a message. */
static inline int brine_text_excerpt(brine_text text) {
    return brine_text_length(text) < 40 ? brine_text_length(text) : 40;
}

static inline brine_text brine_text_of(const char *string) {
    brine_text text = {string, string + strlen(string)};
    return text;
}

static inline bool brine_text_is_empty(brine_text text) {
    return text.start == text.end;
}

bool brine_text_starts(brine_text text, const char *prefix);

/* Drops a UTF-8 byte order mark, and refuses UTF-16. */
bool brine_text_open(brine_text *text, brine_error *error);

/* Takes the next line off `rest`, whether it ends in LF, CRLF or CR. False at the end. */
bool brine_text_line(brine_text *rest, brine_text *line);
/* Takes the next run of characters that are not blank off `rest`. False if there is none. */
bool brine_text_word(brine_text *rest, brine_text *word);
brine_text brine_text_trim(brine_text text);

/* Whether the text is this word, ignoring case. */
bool brine_text_is(brine_text text, const char *word);
/* The same for any of a list that ends with NULL. */
bool brine_text_is_any(brine_text text, const char *const *words);
/* Whether the text contains any word of such a list, ignoring case. */
bool brine_text_mentions(brine_text text, const char *const *words);
/* The whole text as a number with a decimal point, whatever the host's locale. */
bool brine_text_number(brine_text text, double *number);

#define BRINE_WORDS_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

#ifdef __cplusplus
}
#endif
