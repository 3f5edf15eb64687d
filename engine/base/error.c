#include "engine/base/error.h"

#include "engine/base/c_locale.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool continues_letter(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The cause may be at either end of a message, so one that is too long loses its middle. */
static void shorten(char *text, size_t room) {
    static const char gap[] = " ... ";
    size_t length = strlen(text), head = (room - sizeof gap) / 2;
    if (length < room)
        return;
    const char *tail = text + length - head;
    while (continues_letter(*tail))
        tail++;
    while (head && continues_letter(text[head]))
        head--;
    memcpy(text + head, gap, sizeof gap - 1);
    memmove(text + head + sizeof gap - 1, tail, strlen(tail) + 1);
}

/* Names and paths come from users, and may hold anything; a message must stay one line. */
static void compose(brine_error *error, const char *before, const char *after, const char *format,
                    va_list arguments) {
    enum {
        LONGEST_PART = 16384 /* on the stack, since the fault may be a lack of memory */
    };
    BRINE_USE_LOCALE(brine_c_locale()); /* queries stay in the host's locale until they fail */
    char text[LONGEST_PART + sizeof error->message];
    size_t start = (size_t)snprintf(text, sizeof error->message, "%s", before);
    vsnprintf(text + start, LONGEST_PART - start, format, arguments);
    snprintf(text + strlen(text), sizeof error->message, "%s", after);
    shorten(text, sizeof error->message);
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = ' ';
    memcpy(error->message, text, strlen(text) + 1);
}

bool brine_fail(brine_error *error, const char *format, ...) {
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", "", format, arguments);
    va_end(arguments);
    return false;
}

bool brine_error_append(brine_error *error, const char *format, ...) {
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->message, "", format, arguments);
    va_end(arguments);
    return false;
}

bool brine_error_prepend(brine_error *error, const char *format, ...) {
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", error->message, format, arguments);
    va_end(arguments);
    return false;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Counts insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    enum {
        LONGEST = 63
    };
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST || columns > LONGEST)
        return SIZE_MAX;
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void brine_suggestion_offer(brine_suggestion *suggestion, const char *name) {
    BRINE_USE_LOCALE(brine_c_locale());
    size_t distance = edit_distance(suggestion->wrong, name);
    if (suggestion->count++ == 0 || distance < suggestion->distance) {
        suggestion->distance = distance;
        snprintf(suggestion->nearest, sizeof suggestion->nearest, "%s", name);
    }
    size_t used = strlen(suggestion->list);
    if (used + strlen(name) + 3 > sizeof suggestion->list)
        return;
    snprintf(suggestion->list + used, sizeof suggestion->list - used, "%s%s", used ? ", " : "",
             name);
    suggestion->listed++;
}

bool brine_suggestion_is_close(const brine_suggestion *suggestion) {
    return suggestion->count && suggestion->distance <= (strlen(suggestion->wrong) + 1) / 3;
}

bool brine_error_suggest(brine_error *error, const brine_suggestion *suggestion) {
    if (suggestion->count == 0)
        return brine_error_append(error, " (there are none)");
    if (brine_suggestion_is_close(suggestion))
        return brine_error_append(error, " (did you mean '%s'?)", suggestion->nearest);
    return brine_error_append(error, " (choose from: %s%s)", suggestion->list,
                              suggestion->listed < suggestion->count ? ", ..." : "");
}

void brine_give_options(void *options, size_t size, const void *defaults) {
    if (size < sizeof size)
        return;
    memcpy(memset(options, 0, size), defaults, least(size, *(const size_t *)defaults));
    memcpy(options, &size, sizeof size);
}

bool brine_take_options(void *options, const void *given, const char *defaults,
                        brine_error *error) {
    if (!given)
        return true;
    size_t known = *(size_t *)options, size = *(const size_t *)given;
    if (size <= sizeof size || size > known)
        return brine_fail(error, "options must start from %s(), of a brine.h no newer than ABI %u",
                          defaults, BRINE_ABI);
    memcpy((size_t *)options + 1, (const size_t *)given + 1, size - sizeof size);
    return true;
}
