/* Building one-line messages. */
#pragma once

#include "brine_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gathers the valid names for a misspelt one, to end a message with the nearest or with a list. */
typedef struct brine_suggestion {
    const char *wrong;
    char nearest[64];
    size_t distance;
    char list[400];
    size_t count, listed;
} brine_suggestion;

void brine_suggestion_offer(brine_suggestion *suggestion, const char *name);
bool brine_suggestion_is_close(const brine_suggestion *suggestion);
bool brine_error_suggest(brine_error *error, const brine_suggestion *suggestion);

/* Gives a host the default options, as far as its struct of `size` bytes holds them. */
void brine_give_options(void *options, size_t size, const void *defaults);
/* Overwrites default options with those that a host gave, if any. Both start with their size. */
bool brine_take_options(void *options, const void *given, const char *defaults, brine_error *error);

#ifdef __cplusplus
}
#endif
