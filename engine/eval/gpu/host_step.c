/* A step that has no form for a GPU. Its samples' lanes come back to the host, and those samples
 * that are within its gate go through its kernel in blocks, in a sampler's own scratch memory. */
#include "engine/eval/gpu/routine.h"
#include "engine/eval/sampler.h"
#include "engine/eval/workers.h"

enum {
    SAMPLES_PER_TASK = 4096
};

typedef struct job {
    const brine_tape_plan *plan;
    const brine_entry *entry;
    const brine_step *step;
    uint32_t *lanes; /* as on the GPU; only those that the step uses are filled */
    size_t count;
} job;

/* The steps whose lanes it reads: its frame, and then its live inputs. Returns how many. */
static size_t find_sources(const job *job, uint32_t sources[1 + BRINE_MAX_INPUTS]) {
    size_t count = 0;
    sources[count++] = job->step->frame;
    BRINE_EACH_LIVE (input, job->entry->live)
        sources[count++] = brine_step_inputs(job->plan, job->step)[input];
    return count;
}

/* Between the GPU's lanes and a sampler's, where a position's two lanes are one array of doubles.
 */
static void move_step(const job *job, brine_sampler *sampler, uint32_t index, const size_t *samples,
                      size_t count, bool is_inward) {
    const brine_step *step = &job->plan->steps.items[index];
    size_t stride = sampler->block + BRINE_MAX_LANES;
    for (size_t lane = 0; lane < brine_step_lanes(step); lane++) {
        size_t words = brine_step_makes_frame(step) && lane < BRINE_WIDTH_LANE ? 2 : 1;
        float *here =
            sampler->scratch + (step->lane + lane / words * words) * stride + lane % words;
        uint32_t *there = job->lanes + (step->lane + lane) * job->count;
        for (size_t i = 0; i < count; i++) {
            if (is_inward)
                memcpy(here + i * words, there + samples[i], sizeof *here);
            else
                memcpy(there + samples[i], here + i * words, sizeof *here);
        }
    }
}

/* The last sample is repeated to fill its vector, as in brine_pad_frame. */
static void run_block(const job *job, brine_sampler *sampler, size_t *samples, size_t count) {
    uint32_t sources[1 + BRINE_MAX_INPUTS];
    size_t padded = count;
    while (padded % BRINE_MAX_LANES)
        samples[padded++] = samples[count - 1];
    for (size_t i = find_sources(job, sources); i-- > 0;)
        move_step(job, sampler, sources[i], samples, padded, true);
    brine_call *call = &sampler->slots[job->entry->step].call;
    call->count = count;
    call->live = job->entry->live;
    (job->step->kind == BRINE_STEP_WARP ? call->node->type->warp
                                        : call->node->type->evaluate)(call);
    if (job->step->kind == BRINE_STEP_WARP && call->frame->time_offset)
        memcpy(call->warped->time_offset, call->frame->time_offset, count * sizeof(float));
    move_step(job, sampler, job->entry->step, samples, count, false);
}

static bool run_task(void *user, size_t task, brine_sampler *sampler, brine_error *error) {
    const job *job = user;
    const uint32_t *gate = job->lanes + job->plan->steps.items[job->step->gate].lane * job->count;
    size_t samples[BRINE_BLOCK], count = 0;
    for (size_t i = task * SAMPLES_PER_TASK; i < (task + 1) * SAMPLES_PER_TASK && i < job->count;
         i++) {
        if (!job->step->gate || gate[i])
            samples[count++] = i;
        if (count == sampler->block) {
            run_block(job, sampler, samples, count);
            count = 0;
        }
    }
    if (count)
        run_block(job, sampler, samples, count);
    return true;
}

static bool transfer(const job *job, brine_buffer *spill, uint32_t index, bool is_inward,
                     brine_error *error) {
    const brine_step *step = &job->plan->steps.items[index];
    size_t first = step->lane * job->count,
           bytes = brine_step_lanes(step) * job->count * sizeof *job->lanes;
    return is_inward ? brine_buffer_read(spill, first * sizeof *job->lanes, job->lanes + first,
                                         bytes, error)
                     : brine_buffer_write(spill, first * sizeof *job->lanes, job->lanes + first,
                                          bytes, error);
}

bool brine_run_host_step(const brine_snapshot *snapshot, const brine_entry *entry,
                         brine_buffer *spill, size_t count, brine_error *error) {
    const brine_tape_plan *plan = &snapshot->plan;
    job job = {plan, entry, &plan->steps.items[entry->step],
               calloc(plan->lane_count * count, sizeof *job.lanes), count};
    uint32_t sources[1 + BRINE_MAX_INPUTS];
    brine_workers workers;
    bool ok = brine_workers_start(&workers, snapshot, error) &&
              (job.lanes || brine_fail_memory(error)) &&
              (!job.step->gate || transfer(&job, spill, job.step->gate, true, error));
    for (size_t i = find_sources(&job, sources); ok && i-- > 0;)
        ok = transfer(&job, spill, sources[i], true, error);
    ok = ok &&
         brine_workers_run(&workers, (count + SAMPLES_PER_TASK - 1) / SAMPLES_PER_TASK, run_task,
                           &job, error) &&
         transfer(&job, spill, entry->step, false, error);
    brine_workers_release(&workers);
    free(job.lanes);
    return ok;
}
