#include "brine_base.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct attempts {
    brine_context *context;
    brine_attempt *attempt;
    void *user;
    brine_error *error;
    pthread_mutex_t lock;
    atomic_size_t first_failure;
} attempts;

static void run_attempt(void *user, size_t index, int worker) {
    attempts *all = user;
    brine_error error;
    if (index > all->first_failure || (brine_context_proceeds(all->context, &error) &&
                                       all->attempt(all->user, index, worker, &error)))
        return;
    pthread_mutex_lock(&all->lock);
    if (index < all->first_failure) {
        all->first_failure = index;
        brine_fail(all->error, "%s", error.message);
    }
    pthread_mutex_unlock(&all->lock);
}

bool brine_try_all(brine_context *context, size_t count, brine_attempt *attempt, void *user,
                   brine_error *error) {
    attempts all = {context, attempt, user, error, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX};
    brine_parallel_for(context, count, run_attempt, &all);
    return all.first_failure == SIZE_MAX;
}
