#include "engine/eval/crew.h"

#include "engine/base/error.h"
#include "engine/eval/snapshot.h"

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
} shift;

static bool run_task(void *user, size_t index, int worker, brine_error *error) {
    const shift *shift = user;
    return shift->task(shift->user, index, shift->crew->samplers[worker], error);
}

bool brine_crew_run(const brine_crew *crew, size_t count, brine_crew_task *task, void *user,
                    brine_error *error) {
    return brine_try_all(crew->context, count, run_task, &(shift){crew, task, user}, error);
}
