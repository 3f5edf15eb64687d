#include "engine/eval/workers.h"

#include "engine/eval/snapshot.h"

bool brine_workers_start(brine_workers *workers, const brine_snapshot *snapshot,
                         brine_error *error) {
    size_t count = (size_t)brine_context_threads(snapshot->context);
    *workers = (brine_workers){snapshot->context, calloc(count + 1, sizeof(brine_sampler *))};
    for (size_t i = 0; workers->samplers && i < count; i++)
        if (!(workers->samplers[i] = brine_sampler_create(snapshot, error)))
            return false;
    return workers->samplers || brine_fail_memory(error);
}

void brine_workers_release(brine_workers *workers) {
    for (size_t i = 0; workers->samplers && workers->samplers[i]; i++)
        brine_sampler_destroy(workers->samplers[i]);
    free(workers->samplers);
}

typedef struct job {
    const brine_workers *workers;
    brine_worker_task *task;
    void *user;
} job;

static bool run_task(void *user, size_t index, int worker, brine_error *error) {
    const job *job = user;
    return job->task(job->user, index, job->workers->samplers[worker], error);
}

bool brine_workers_run(const brine_workers *workers, size_t count, brine_worker_task *task,
                       void *user, brine_error *error) {
    return brine_try_all(workers->context, count, run_task, &(job){workers, task, user}, error);
}
