/* The host's side of casting rays on a GPU. A run takes each ray a few steps on, so that none is
 * long enough for a driver to take it for hung. */
#include "engine/eval/gpu/offload.h"

#include "engine/eval/sampler.h"

enum {
    SAMPLES_PER_RAY = 20, /* roughly */
    MOST_RAYS = 1 << 18,  /* in one run */
    STEPS = 32,
    SOFTWARE_STEPS = 2, /* lavapipe allows a run few rounds of loops */
    LONGEST_TAPE = 256  /* beyond it, the CPU gains more by pruning */
};

bool brine_offload_takes_rays(const brine_snapshot *snapshot, const brine_ray *rays, size_t count) {
    if (!snapshot->offload || !snapshot->offload->has_all_forms ||
        snapshot->tape.count > LONGEST_TAPE)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!rays[i].trust_distance || !(rays[i].width > 0 || rays[i].spread > 0))
            return false;
    return brine_snapshot_uses_gpu(snapshot, count * SAMPLES_PER_RAY);
}

static bool cast_some(const brine_snapshot *snapshot, brine_ray_job *job, size_t count,
                      brine_error *error) {
    brine_launch launch = {job, sizeof *job,
                           &(brine_pass){&snapshot->offload->routine.whole, count}, 1};
    for (job->is_first = true; job->is_first || launch.report[BRINE_HAS_UNFINISHED_RAY];
         job->is_first = false)
        if (!brine_context_proceeds(snapshot->context, error) ||
            !brine_gpu_run(snapshot->context->gpu, &launch, error))
            return false;
    brine_gpu_count(snapshot->context->gpu, 0, count);
    return true;
}

bool brine_offload_rays(brine_sampler *sampler, const brine_snapshot *snapshot, size_t output,
                        const brine_ray *rays, size_t count, double *distances,
                        brine_error *error) {
    const brine_routine *routine = brine_offload_routine(snapshot, error);
    size_t part = count < MOST_RAYS ? count : MOST_RAYS, results = part * sizeof *rays,
           marches = results + part * sizeof *distances;
    brine_buffer *buffer =
        routine ? brine_context_allocate(snapshot->context, marches + part * sizeof(brine_march),
                                         false, error)
                : NULL;
    if (!buffer)
        return false;
    const brine_range *range = brine_sampler_range(
        sampler, output, &(brine_region){snapshot->options.region, {0, INFINITY}});
    brine_ray_job job = {
        .ops = brine_cargo_address(&snapshot->offload->cargo, routine->ops.items),
        .op_count = (uint32_t)routine->ops.count,
        .output_lane = snapshot->plan.steps.items[snapshot->plan.outputs.items[output]].lane,
        .steps = brine_context_device(snapshot->context).is_software ? SOFTWARE_STEPS : STEPS,
        .domain = routine->domain,
        .lipschitz = range->lipschitz,
        .feature_size = range->feature_size,
        .rays = brine_buffer_address(buffer, 0),
        .distances = brine_buffer_address(buffer, results),
        .marches = brine_buffer_address(buffer, marches)};
    job.bounds = *brine_ray_bounds(sampler, output);
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += part) {
        size_t some = count - done < part ? count - done : part;
        ok = brine_buffer_write(buffer, 0, rays + done, some * sizeof *rays, error) &&
             cast_some(snapshot, &job, some, error) &&
             brine_buffer_read(buffer, results, distances + done, some * sizeof *distances, error);
    }
    brine_buffer_destroy(buffer);
    return ok;
}
