/* oneTBB, behind C. */
#pragma once

#include "brine.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(hidden)

typedef struct brine_pool brine_pool;

/* 0 threads means every core. */
brine_pool *brine_pool_create(int threads);
void brine_pool_destroy(brine_pool *pool);
int brine_pool_threads(const brine_pool *pool);
void brine_pool_run(brine_pool *pool, size_t count, brine_task *task, void *user);
/* Runs a job on this thread, and keeps the libraries that it calls to as many threads as the pool.
 */
void brine_pool_confine(const brine_pool *pool, void (*job)(void *user), void *user);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
