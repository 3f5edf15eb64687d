/* What a context remembers of caches and files from one snapshot to the next. */
#pragma once

#include "brine_node.h"

#include <pthread.h>

/* A memo's struct starts with this. */
typedef struct brine_memo {
    pthread_mutex_t lock;
    void (*release)(void *memo);
} brine_memo;

/* The memo of this subject and key, which is zeroed at first and lasts as long as the context.
 * `release` frees what it holds, and may be NULL. */
void *brine_memo_find(const brine_context *context, const char *subject, brine_key key, size_t size,
                      void (*release)(void *memo), brine_error *error);

/* True the first time that it is asked of this subject and key, and whenever memory runs out. */
bool brine_is_first_time(const brine_context *context, const char *subject, brine_key key);
