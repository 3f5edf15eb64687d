#include "engine/store/warnings.h"

#include "engine/base/map.h"
#include <stdio.h>

brine_key brine_warning_kind(brine_text message) {
    brine_key key = {{0}};
    for (const char *next = message.start; next < message.end; next++)
        if (!strchr("-0123456789", *next))
            key = brine_key_add(key, next, 1);
    return key;
}

void brine_warnings_add(brine_warnings *warnings, brine_text message) {
    brine_key kind = brine_warning_kind(message);
    for (brine_text rest = brine_text_of(warnings->lines), line; brine_text_line(&rest, &line);)
        if (brine_keys_are_equal(brine_warning_kind(line), kind))
            return;
    size_t used = strlen(warnings->lines), room = sizeof warnings->lines - used;
    if ((size_t)brine_text_length(message) + 2 <= room)
        snprintf(warnings->lines + used, room, "%.*s\n", brine_text_length(message), message.start);
}
