/* oneTBB, behind C. */
#pragma once

#include "brine.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(hidden)

typedef struct brine_pool brine_pool;

/* 0 threads means one for each CPU that the process is allowed. Fails if they cannot be started. */
brine_pool *brine_pool_create(int threads, brine_error *error);
void brine_pool_destroy(brine_pool *pool);
int brine_pool_threads(const brine_pool *pool);
/* The tasks have the caller's locale, on whichever thread they run. */
void brine_pool_run(brine_pool *pool, size_t count, brine_task *task, void *user);
/* Runs a job on this thread, and keeps the libraries that it calls to as many threads as the pool.
 */
void brine_pool_confine(const brine_pool *pool, void (*job)(void *user), void *user);
/* For a program that owns its process: while the pool lasts, TBB starts no threads besides its. */
bool brine_pool_own_process(brine_pool *pool, brine_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
