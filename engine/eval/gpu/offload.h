/* Giving a snapshot's large jobs to the context's GPU. Such a job goes:
 *
 *     if (brine_snapshot_uses_gpu(snapshot, count)) {
 *         if (brine_offload_...(snapshot, ..., &trouble)) return true;
 *         if (!brine_offload_excuses(snapshot, &trouble, error)) return false;
 *     }
 *     ...all of it on the CPU */
#pragma once

#include "engine/eval/gpu/routine.h"

#include <pthread.h>

/* What a snapshot has if it may use the GPU. */
struct brine_offload {
    brine_cargo cargo;
    size_t parcels_noted;
    bool has_all_forms;  /* every step of its plan can run there */
    bool has_data_there; /* that is not on the host too */

    double instructions; /* of its tape's kernels */

    pthread_mutex_t lock; /* of the two below, which are made when first needed */
    brine_routine routine;
    brine_snapshot *twin; /* the same, with its data on the host */
};

/* ---- Making a snapshot ---- */

bool brine_offload_start(brine_snapshot *snapshot);
/* After a step's `prepare`, with the count of the snapshot's holdings from before it. */
void brine_offload_note_step(brine_snapshot *snapshot, size_t holdings);
/* Once it has its tape. */
void brine_offload_weigh(brine_snapshot *snapshot);
void brine_offload_release(brine_snapshot *snapshot);

/* Whether the node that is being prepared should make its data on the GPU, and there only. Its
 * `range` must then do without. If a sampler is wanted, it is prepared again with this false. A
 * pointer to such data holds its address there, and is not followed. */
bool brine_setup_prefers_gpu(const brine_setup *setup);

/* What samplers read: the snapshot itself, or its twin. NULL after a failure. */
const brine_snapshot *brine_snapshot_for_cpu(const brine_snapshot *snapshot, brine_error *error);

/* ---- Jobs ---- */

/* Of a snapshot that uses the GPU. NULL after a failure. */
const brine_routine *brine_offload_routine(const brine_snapshot *snapshot, brine_error *error);
/* Whether the CPU is to take over after this failure. If so the host is warned of it, and if not
 * it becomes the error. */
bool brine_offload_excuses(const brine_snapshot *snapshot, const brine_error *trouble,
                           brine_error *error);

/* sampling.c. The batch has been checked. */
bool brine_offload_batch(const brine_snapshot *snapshot, const brine_batch *batch,
                         const brine_result *results, brine_error *error);

/* Cubes of side^3 voxels, which start at leaves[0], leaves[step] and so on. */
typedef struct brine_cubes {
    const brine_coordinate *leaves;
    size_t count, step;
    uint32_t side;
    double voxel_size;
    float width;
} brine_cubes;

/* Samples the first output, with z fastest. */
bool brine_offload_cubes(const brine_snapshot *snapshot, const brine_cubes *cubes, float *values,
                         brine_error *error);

/* casting.c. The rays have been checked. */
bool brine_offload_takes_rays(const brine_snapshot *snapshot, const brine_ray *rays, size_t count);
bool brine_offload_rays(brine_sampler *sampler, const brine_snapshot *snapshot, size_t output,
                        const brine_ray *rays, size_t count, double *distances, brine_error *error);
