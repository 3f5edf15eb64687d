/* A sampler for each of a context's threads. */
#pragma once

#include "brine_base.h"

typedef struct brine_crew {
    brine_context *context;
    brine_sampler **samplers;
} brine_crew;

/* The crew must be released even if this fails. */
bool brine_crew_start(brine_crew *crew, const brine_snapshot *snapshot, brine_error *error);
void brine_crew_release(brine_crew *crew);

/* brine_try_all, with the worker's sampler. */
typedef bool brine_crew_task(void *user, size_t index, brine_sampler *sampler, brine_error *error);
bool brine_crew_run(const brine_crew *crew, size_t count, brine_crew_task *task, void *user,
                    brine_error *error);
