/* One large batch of samples or rays, on all of a context's threads or on its GPU. */
#include "engine/eval/gpu/offload.h"
#include "engine/eval/workers.h"

enum {
    CHUNK = 1 << 15,
    RAYS = 1 << 10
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
    if (brine_snapshot_uses_gpu(snapshot, batch->count)) {
        for (size_t i = 0; i < snapshot->program->request_count; i++)
            if (!brine_check_result(snapshot, i, results[i].values, results[i].gradients, error))
                return false;
        brine_error trouble;
        if (!brine_check_batch(snapshot, batch, error))
            return false;
        if (brine_offload_batch(snapshot, batch, results, &trouble))
            return true;
        if (!brine_offload_excuses(snapshot, &trouble, error))
            return false;
    }
    brine_workers workers;
    bool ok = brine_workers_start(&workers, snapshot, error) &&
              brine_workers_run(&workers, (batch->count + CHUNK - 1) / CHUNK, sample_chunk,
                                &(sampling){snapshot->program, batch, results}, error);
    brine_workers_release(&workers);
    return ok;
}

typedef struct casting {
    size_t output;
    const brine_ray *rays;
    size_t count;
    double *distances;
} casting;

static bool cast_chunk(void *user, size_t chunk, brine_sampler *sampler, brine_error *error) {
    const casting *job = user;
    size_t first = chunk * RAYS, rest = job->count - first;
    return brine_raycast(sampler, job->output, job->rays + first, rest < RAYS ? rest : RAYS,
                         job->distances + first, error);
}

static bool cast(const brine_snapshot *snapshot, const brine_workers *workers, casting *job,
                 brine_error *error) {
    brine_sampler *sampler = *workers->samplers;
    if (!brine_check_rays(sampler, job->output, job->rays, job->count, error) ||
        !brine_check_surface(snapshot->program, job->output, error))
        return false;
    if (brine_offload_takes_rays(snapshot, job->rays, job->count)) {
        brine_error trouble;
        if (brine_offload_rays(sampler, snapshot, job->output, job->rays, job->count,
                               job->distances, &trouble))
            return true;
        if (!brine_offload_excuses(snapshot, &trouble, error))
            return false;
    }
    return brine_workers_run(workers, (job->count + RAYS - 1) / RAYS, cast_chunk, job, error);
}

bool brine_snapshot_raycast(const brine_snapshot *snapshot, size_t output, const brine_ray *rays,
                            size_t count, double *distances, brine_error *error) {
    brine_workers workers;
    bool ok = brine_workers_start(&workers, snapshot, error) &&
              cast(snapshot, &workers, &(casting){output, rays, count, distances}, error);
    brine_workers_release(&workers);
    return ok;
}
