#include "engine/store/memo.h"

#include "engine/base/map.h"
#include "engine/graph/context.h"

typedef struct order {
    size_t size;
    void (*release)(void *memo);
} order;

static void destroy(void *data) {
    brine_memo *memo = data;
    if (memo->release)
        memo->release(memo);
    pthread_mutex_destroy(&memo->lock);
    free(memo);
}

static brine_resource make(const void *user, brine_error *error) {
    const order *order = user;
    brine_memo *memo = calloc(1, order->size);
    if (!memo) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    pthread_mutex_init(&memo->lock, NULL);
    memo->release = order->release;
    return (brine_resource){memo, 0, destroy};
}

/* It is never released, so the cache never drops it. */
void *brine_memo_find(const brine_context *context, const char *subject, brine_key key, size_t size,
                      void (*release)(void *memo), brine_error *error) {
    return (void *)brine_cache_acquire(context->cache, brine_key_add_text(key, subject), make,
                                       &(order){size, release}, error);
}

typedef struct occasions {
    brine_memo memo;
    brine_map past;
} occasions;

static void release_occasions(void *memo) {
    brine_map_release(&((occasions *)memo)->past);
}

bool brine_is_first_time(const brine_context *context, const char *subject, brine_key key) {
    occasions *all =
        brine_memo_find(context, subject, (brine_key){{0}}, sizeof *all, release_occasions, NULL);
    if (!all)
        return true;
    size_t place = 0;
    pthread_mutex_lock(&all->memo.lock);
    bool is_first = !brine_map_find(&all->past, key, &place);
    if (is_first)
        brine_map_put(&all->past, key, 0);
    pthread_mutex_unlock(&all->memo.lock);
    return is_first;
}
