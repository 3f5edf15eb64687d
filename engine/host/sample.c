/* Sampling one large batch on all of a context's threads. */
#include "engine/eval/snapshot.h"
#include "engine/eval/workers.h"

enum {
    CHUNK = 1 << 15
};

typedef struct sampling {
    const brine_program *program;
    const brine_batch *batch;
    const brine_result *results;
} sampling;

/* An array that is NULL stays so. */
#define FROM(array, first) ((array) ? (array) + (first) : NULL)

static bool sample_chunk(void *user, size_t chunk, brine_sampler *sampler, brine_error *error) {
    const sampling *job = user;
    const brine_batch *all = job->batch;
    size_t first = chunk * CHUNK, rest = all->count - first;
    brine_result *results = calloc(job->program->request_count + 1, sizeof *results);
    if (!results)
        return brine_fail_memory(error);
    for (size_t i = 0; i < job->program->request_count; i++) {
        size_t offset = first * (size_t)brine_components(job->program->nodes[i]);
        results[i] = (brine_result){FROM(job->results[i].values, offset),
                                    FROM(job->results[i].gradients, 3 * offset)};
    }
    brine_batch batch = {rest < CHUNK ? rest : CHUNK, FROM(all->x, first),
                         FROM(all->y, first),         FROM(all->z, first),
                         FROM(all->width, first),     FROM(all->time_offset, first)};
    bool ok = brine_sample(sampler, &batch, results, error);
    free(results);
    return ok;
}

bool brine_snapshot_sample(const brine_snapshot *snapshot, const brine_batch *batch,
                           const brine_result *results, brine_error *error) {
    brine_workers workers;
    bool ok = brine_workers_start(&workers, snapshot, error) &&
              brine_workers_run(&workers, (batch->count + CHUNK - 1) / CHUNK, sample_chunk,
                                &(sampling){snapshot->program, batch, results}, error);
    brine_workers_release(&workers);
    return ok;
}
