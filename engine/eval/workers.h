/* A sampler for each of a context's worker threads. */
#pragma once

#include "brine_base.h"

typedef struct brine_workers {
    brine_context *context;
    brine_sampler **samplers;
} brine_workers;

/* The workers must be released even if this fails. */
bool brine_workers_start(brine_workers *workers, const brine_snapshot *snapshot,
                         brine_error *error);
void brine_workers_release(brine_workers *workers);

/* brine_try_all, with the worker's sampler. */
typedef bool brine_worker_task(void *user, size_t index, brine_sampler *sampler,
                               brine_error *error);
bool brine_workers_run(const brine_workers *workers, size_t count, brine_worker_task *task,
                       void *user, brine_error *error);
