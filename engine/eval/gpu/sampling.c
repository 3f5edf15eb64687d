/* The host's side of sampling on a GPU: from the host's arrays, from cubes of voxels, and from
 * buffers that are there already. */
#include "engine/eval/gpu/offload.h"

#include "engine/eval/sampler.h"

/* One run does no more than this, so that the slowest card ends it within its watchdog's time. */
#define MOST_INSTRUCTIONS 1e10

enum {
    MOST_SPILL_BYTES = 128 << 20,
    MOST_STAGED_BYTES = 32 << 20,
    LEAST_RUN = 1 << 12
};

typedef struct sampling {
    const brine_snapshot *snapshot;
    const brine_routine *routine;
    brine_sample_job *job;
    size_t job_bytes;
    size_t most;        /* samples in one run */
    brine_pass *passes; /* by stage */
    brine_buffer *spill, *staged;
} sampling;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Leaves the job's feed and its outputs' views to fill. It must be released even if this fails. */
static bool start(sampling *self, const brine_snapshot *snapshot, size_t count,
                  brine_error *error) {
    const brine_program *program = snapshot->program;
    const brine_tape_plan *plan = &snapshot->plan;
    *self = (sampling){snapshot, .job_bytes = sizeof *self->job +
                                              program->request_count * sizeof(brine_output_view)};
    if (self->job_bytes > BRINE_MAX_JOB_BYTES) {
        brine_fail(error, "a GPU cannot sample %zu outputs at once", program->request_count);
        return false;
    }
    if (!(self->routine = brine_offload_routine(snapshot, error)))
        return false;
    if (!(self->job = calloc(1, self->job_bytes)) ||
        !(self->passes = calloc(self->routine->stages.count, sizeof *self->passes)))
        return brine_fail_memory(error);
    *self->job =
        (brine_sample_job){brine_cargo_address(&snapshot->offload->cargo, self->routine->ops.items),
                           (uint32_t)self->routine->ops.count, .domain = self->routine->domain,
                           .output_count = program->request_count};
    for (size_t i = 0; i < program->request_count; i++)
        self->job->outputs[i] = (brine_output_view){plan->steps.items[plan->outputs.items[i]].lane,
                                                    (uint32_t)brine_components(program->nodes[i])};
    self->most =
        least(count, (size_t)brine_clamp(MOST_INSTRUCTIONS / (snapshot->offload->instructions + 1),
                                         LEAST_RUN, BRINE_MAX_PASS));
    if (self->routine->stages.count == 1)
        return true;
    size_t each = plan->lane_count * sizeof(uint32_t);
    self->most = least(self->most, MOST_SPILL_BYTES / each);
    if (!(self->spill = brine_context_allocate(snapshot->context, self->most * each, false, error)))
        return false;
    self->job->spill = brine_buffer_address(self->spill, 0);
    return true;
}

static void release(sampling *self) {
    brine_buffer_destroy(self->spill);
    brine_buffer_destroy(self->staged);
    free(self->passes);
    free(self->job);
}

/* Runs the stages, as many at once as need nothing of the CPU. */
static bool run_stages(const sampling *self, brine_error *error) {
    const brine_snapshot *snapshot = self->snapshot;
    brine_launch launch = {self->job, self->job_bytes, self->passes};
    for (size_t i = 0; i < self->routine->stages.count; i++) {
        const brine_routine_stage *stage = &self->routine->stages.items[i];
        self->passes[launch.pass_count++] =
            (brine_pass){&stage->shader, self->job->count, {stage->start, stage->end}};
        if (!stage->then && i + 1 < self->routine->stages.count)
            continue;
        if (!brine_context_proceeds(snapshot->context, error) ||
            !brine_gpu_run(snapshot->context->gpu, &launch, error))
            return false;
        if (launch.report[BRINE_HAS_INVALID_SAMPLE])
            return brine_fail(error, "a sample's position, width or time offset is not finite, or "
                                     "is outside the snapshot's region or shutter");
        if (stage->then &&
            !brine_run_host_step(snapshot, stage->then, self->spill, self->job->count, error))
            return false;
        launch.pass_count = 0;
    }
    return true;
}

static bool run(const sampling *self, size_t count, brine_error *error) {
    brine_sample_job *job = self->job;
    for (job->first = 0; job->first < count; job->first += job->count) {
        job->count = least(self->most, count - job->first);
        if (!run_stages(self, error))
            return false;
    }
    brine_gpu_count(self->snapshot->context->gpu, count, 0);
    return true;
}

/* ---- From the host's memory ---- */

/* One of the host's arrays, and the view of the GPU's copy of a part of it. */
typedef struct array {
    const void *from; /* one of these two is NULL */
    void *to;
    size_t bytes; /* of an item */
    brine_column_view *view;
} array;

/* An item stands for `each` samples. */
static bool run_arrays(sampling *self, const array *arrays, size_t array_count, size_t count,
                       size_t each, brine_error *error) {
    size_t bytes = arrays->bytes;
    for (const array *one = arrays + 1; one < arrays + array_count; one++)
        bytes += one->bytes;
    size_t part = least(count, MOST_STAGED_BYTES / bytes + 1);
    bool ok = (self->staged =
                   brine_context_allocate(self->snapshot->context, part * bytes, false, error));
    for (size_t done = 0; ok && done < count; done += part) {
        size_t items = least(part, count - done), offset = 0;
        for (const array *one = arrays; ok && one < arrays + array_count;
             offset += part * one++->bytes) {
            one->view->data = brine_buffer_address(self->staged, offset);
            ok = !one->from || brine_buffer_write(self->staged, offset,
                                                  (const char *)one->from + done * one->bytes,
                                                  items * one->bytes, error);
        }
        ok = ok && run(self, items * each, error);
        offset = 0;
        for (const array *one = arrays; ok && one < arrays + array_count;
             offset += part * one++->bytes)
            ok = !one->to ||
                 brine_buffer_read(self->staged, offset, (char *)one->to + done * one->bytes,
                                   items * one->bytes, error);
    }
    return ok;
}

static size_t list_arrays(brine_sample_job *job, const brine_batch *batch,
                          const brine_result *results, array *arrays) {
    brine_feed *feed = &job->feed;
    size_t count = 0, kept = 0;
    feed->precision = BRINE_DOUBLE;
    arrays[count++] = (array){batch->x, NULL, sizeof(double), &feed->positions[0]};
    arrays[count++] = (array){batch->y, NULL, sizeof(double), &feed->positions[1]};
    arrays[count++] = (array){batch->z, NULL, sizeof(double), &feed->positions[2]};
    arrays[count++] = (array){batch->width, NULL, sizeof(float), &feed->widths};
    arrays[count++] = (array){batch->time_offset, NULL, sizeof(float), &feed->time_offsets};
    for (size_t i = 0; i < job->output_count; i++) {
        brine_output_view *output = &job->outputs[i];
        size_t bytes = output->components * sizeof(float);
        arrays[count++] = (array){NULL, results[i].values, bytes, &output->values};
        arrays[count++] = (array){NULL, results[i].gradients, 3 * bytes, &output->gradients};
    }
    for (size_t i = 0; i < count; i++) {
        arrays[i].view->stride = arrays[i].bytes;
        if (arrays[i].from || arrays[i].to)
            arrays[kept++] = arrays[i];
    }
    return kept;
}

bool brine_offload_batch(const brine_snapshot *snapshot, const brine_batch *batch,
                         const brine_result *results, brine_error *error) {
    sampling self;
    array *arrays = calloc(5 + 2 * snapshot->program->request_count, sizeof *arrays);
    bool ok = start(&self, snapshot, batch->count, error) && (arrays || brine_fail_memory(error)) &&
              run_arrays(&self, arrays, list_arrays(self.job, batch, results, arrays), batch->count,
                         1, error);
    free(arrays);
    release(&self);
    return ok;
}

bool brine_offload_cubes(const brine_snapshot *snapshot, const brine_cubes *cubes, float *values,
                         brine_error *error) {
    size_t each = (size_t)cubes->side * cubes->side * cubes->side;
    sampling self;
    bool ok = start(&self, snapshot, cubes->count * each, error);
    if (ok) {
        brine_feed *feed = &self.job->feed;
        brine_output_view *output = self.job->outputs;
        *feed = (brine_feed){.leaves.stride = cubes->step * sizeof *cubes->leaves,
                             cubes->side,
                             cubes->width,
                             cubes->voxel_size};
        output->values.stride = output->components * sizeof(float);
        const array arrays[] = {{cubes->leaves, NULL, feed->leaves.stride, &feed->leaves},
                                {NULL, values, each * output->values.stride, &output->values}};
        ok = run_arrays(&self, arrays, 2, cubes->count, each, error);
    }
    release(&self);
    return ok;
}

/* ---- From the host's buffers ---- */

brine_buffer *brine_buffer_create(brine_context *context, size_t bytes, brine_error *error) {
    if (context->options.device == BRINE_DEVICE_GPU)
        return brine_context_allocate(context, bytes, true, error);
    brine_fail(error, "a buffer needs a context whose device is BRINE_DEVICE_GPU");
    return NULL;
}

typedef struct viewing {
    const brine_gpu *gpu;
    size_t count;
    brine_error *error;
} viewing;

static bool take_view(const viewing *self, const char *what, brine_buffer_view given, size_t bytes,
                      bool is_written, brine_column_view *view) {
    if (!given.buffer)
        return true;
    size_t size = brine_buffer_size(given.buffer);
    if (brine_buffer_gpu(given.buffer) != self->gpu)
        return brine_fail(self->error, "the buffer of the %s is another context's", what);
    if ((given.offset | given.stride) % 4)
        return brine_fail(self->error, "the offset and the stride of the %s must be multiples of 4",
                          what);
    if (is_written && self->count > 1 && given.stride < bytes)
        return brine_fail(self->error, "the stride of the %s must be at least %zu bytes", what,
                          bytes);
    if (given.offset > size || bytes > size - given.offset ||
        (given.stride && self->count - 1 > (size - given.offset - bytes) / given.stride))
        return brine_fail(self->error,
                          "the %s of %zu samples do not fit in their buffer of %zu bytes", what,
                          self->count, size);
    *view = (brine_column_view){brine_buffer_address(given.buffer, given.offset), given.stride};
    return true;
}

static bool take_views(const sampling *self, const brine_buffer_batch *batch,
                       const brine_buffer_result *results, brine_error *error) {
    const viewing viewing = {self->snapshot->context->gpu, batch->count, error};
    brine_feed *feed = &self->job->feed;
    size_t coordinate = batch->precision == BRINE_DOUBLE ? sizeof(double) : sizeof(float);
    if (!batch->positions.buffer)
        return brine_fail(error, "a batch needs a buffer of positions");
    bool ok = take_view(&viewing, "positions", batch->positions, 3 * coordinate, false,
                        feed->positions) &&
              take_view(&viewing, "widths", batch->widths, sizeof(float), false, &feed->widths) &&
              take_view(&viewing, "time offsets", batch->time_offsets, sizeof(float), false,
                        &feed->time_offsets);
    feed->precision = batch->precision;
    for (size_t axis = 1; ok && axis < 3; axis++)
        feed->positions[axis] =
            (brine_column_view){feed->positions->data + axis * coordinate, batch->positions.stride};
    for (size_t i = 0; ok && i < self->job->output_count; i++) {
        brine_output_view *output = &self->job->outputs[i];
        size_t bytes = output->components * sizeof(float);
        ok = brine_check_result(self->snapshot, i, results[i].values.buffer,
                                results[i].gradients.buffer, error) &&
             take_view(&viewing, "values", results[i].values, bytes, true, &output->values) &&
             take_view(&viewing, "gradients", results[i].gradients, 3 * bytes, true,
                       &output->gradients);
    }
    return ok;
}

bool brine_snapshot_sample_buffers(const brine_snapshot *snapshot, const brine_buffer_batch *batch,
                                   const brine_buffer_result *results, brine_error *error) {
    if (snapshot->context->options.device != BRINE_DEVICE_GPU)
        return brine_fail(error,
                          "sampling buffers needs a context whose device is BRINE_DEVICE_GPU");
    if (!batch->count)
        return true;
    sampling self;
    bool ok = start(&self, snapshot, batch->count, error) &&
              take_views(&self, batch, results, error) && run(&self, batch->count, error);
    release(&self);
    return ok;
}
