#include "engine/eval/crew.h"

#include "engine/base/error.h"
#include "engine/eval/snapshot.h"

#include <pthread.h>
#include <stdatomic.h>

bool brine_crew_start(brine_crew *crew, const brine_snapshot *snapshot, brine_error *error) {
    size_t count = (size_t)brine_context_threads(snapshot->context);
    *crew = (brine_crew){snapshot->context, calloc(count + 1, sizeof(brine_sampler *))};
    for (size_t i = 0; crew->samplers && i < count; i++)
        if (!(crew->samplers[i] = brine_sampler_create(snapshot, error)))
            return false;
    return crew->samplers || brine_fail_memory(error);
}

void brine_crew_release(brine_crew *crew) {
    for (size_t i = 0; crew->samplers && crew->samplers[i]; i++)
        brine_sampler_destroy(crew->samplers[i]);
    free(crew->samplers);
}

typedef struct shift {
    const brine_crew *crew;
    brine_crew_task *task;
    void *user;
    brine_error *error;
    pthread_mutex_t lock;
    atomic_size_t first_failure;
} shift;

static void run_task(void *user, size_t index, int worker) {
    shift *shift = user;
    brine_error error;
    if (index > shift->first_failure ||
        shift->task(shift->user, index, shift->crew->samplers[worker], &error))
        return;
    pthread_mutex_lock(&shift->lock);
    if (index < shift->first_failure) {
        shift->first_failure = index;
        brine_fail(shift->error, "%s", error.message);
    }
    pthread_mutex_unlock(&shift->lock);
}

bool brine_crew_run(const brine_crew *crew, size_t count, brine_crew_task *task, void *user,
                    brine_error *error) {
    shift shift = {crew, task, user, error, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX};
    brine_parallel_for(crew->context, count, run_task, &shift);
    return shift.first_failure == SIZE_MAX;
}
