#include "engine/base/spares.h"

#include "engine/base/memory.h"
#include <pthread.h>

typedef struct spare {
    void *buffer;
    size_t bytes;
} spare;

struct brine_spares {
    pthread_mutex_t lock;
    BRINE_ARRAY(spare) all;
};

brine_spares *brine_spares_create(void) {
    brine_spares *spares = calloc(1, sizeof *spares);
    if (spares)
        pthread_mutex_init(&spares->lock, NULL);
    return spares;
}

static void free_all(brine_spares *spares) {
    while (spares->all.count)
        free(spares->all.items[--spares->all.count].buffer);
}

void brine_spares_destroy(brine_spares *spares) {
    if (!spares)
        return;
    free_all(spares);
    free(spares->all.items);
    pthread_mutex_destroy(&spares->lock);
    free(spares);
}

void *brine_spares_take(brine_spares *spares, size_t bytes) {
    void *buffer = NULL;
    pthread_mutex_lock(&spares->lock);
    for (size_t i = spares->all.count; i-- > 0 && !buffer;) {
        if (spares->all.items[i].bytes == bytes) {
            buffer = spares->all.items[i].buffer;
            spares->all.items[i] = spares->all.items[--spares->all.count];
        }
    }
    if (!buffer)
        free_all(spares);
    pthread_mutex_unlock(&spares->lock);
    return buffer ? buffer : brine_allocate_buffer(bytes, 1);
}

void brine_spares_return(brine_spares *spares, void *buffer, size_t bytes) {
    pthread_mutex_lock(&spares->lock);
    if (!buffer || !BRINE_PUSH(spares->all, (spare){buffer, bytes}))
        free(buffer);
    pthread_mutex_unlock(&spares->lock);
}
