#include "engine/base/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool brine_text_starts(brine_text text, const char *prefix) {
    return (size_t)(text.end - text.start) >= strlen(prefix) &&
           memcmp(text.start, prefix, strlen(prefix)) == 0;
}

bool brine_text_open(brine_text *text, brine_error *error) {
    if (brine_text_starts(*text, "\xff\xfe") || brine_text_starts(*text, "\xfe\xff"))
        return brine_fail(error, "the file is UTF-16; save it as UTF-8");
    if (brine_text_starts(*text, "\xef\xbb\xbf"))
        text->start += 3;
    return true;
}

bool brine_text_line(brine_text *rest, brine_text *line) {
    if (rest->start == rest->end)
        return false;
    *line = (brine_text){rest->start, rest->start};
    while (line->end < rest->end && *line->end != '\n' && *line->end != '\r')
        line->end++;
    rest->start = line->end;
    rest->start += brine_text_starts(*rest, "\r\n") ? 2 : rest->start < rest->end;
    return true;
}

static bool is_blank(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

brine_text brine_text_trim(brine_text text) {
    while (text.start < text.end && is_blank(*text.start))
        text.start++;
    while (text.start < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

bool brine_text_word(brine_text *rest, brine_text *word) {
    while (rest->start < rest->end && is_blank(*rest->start))
        rest->start++;
    word->start = rest->start;
    while (rest->start < rest->end && !is_blank(*rest->start))
        rest->start++;
    word->end = rest->start;
    return word->start < word->end;
}

bool brine_text_is(brine_text text, const char *word) {
    return (size_t)(text.end - text.start) == strlen(word) &&
           strncasecmp(text.start, word, strlen(word)) == 0;
}

bool brine_text_is_any(brine_text text, const char *const *words) {
    while (*words && !brine_text_is(text, *words))
        words++;
    return *words;
}

bool brine_text_mentions(brine_text text, const char *const *words) {
    for (; *words; words++)
        for (const char *at = text.start; (size_t)(text.end - at) >= strlen(*words); at++)
            if (strncasecmp(at, *words, strlen(*words)) == 0)
                return true;
    return false;
}

bool brine_text_number(brine_text text, double *number) {
    if (text.start == text.end)
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* built in, so this costs nothing */
    char *end = NULL;
    *number = strtod_l(text.start, &end, plain);
    freelocale(plain);
    return end == text.end;
}
