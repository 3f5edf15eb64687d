#include "engine/eval/sampler.h"

#include "engine/eval/columns.h"
#include "engine/eval/gpu/offload.h"

#include <string.h>

enum {
    SCRATCH_BUDGET = 32 << 20 /* bytes; a program that holds many results takes short blocks */
};

void brine_bind_lanes(brine_lanes *lanes, const brine_step *step, float *first, size_t stride) {
    size_t components = (size_t)brine_components(step->node);
    for (size_t c = 0; c < 3; c++) {
        lanes->value[c] = first + c % components * stride;
        for (size_t axis = 0; axis < 3 && step->gradient; axis++)
            lanes->gradient[c][axis] = first + (components + c % components * 3 + axis) * stride;
    }
}

void brine_bind_frame(brine_frame *frame, float *first, size_t stride, bool has_shutter) {
    for (size_t axis = 0; axis < 3; axis++)
        frame->position[axis] = (double *)(first + 2 * axis * stride);
    frame->width = first + 6 * stride;
    frame->time_offset = has_shutter ? first + 7 * stride : NULL;
}

static void bind_frame(brine_frame *frame, const brine_sampler *sampler, float *first,
                       size_t stride) {
    brine_bind_frame(frame, first, stride, brine_magnitude(sampler->snapshot->options.shutter) > 0);
    frame->point = sampler->snapshot->points ? first + 7 * stride : NULL;
    frame->points = &sampler->points;
}

static void bind_slots(brine_sampler *sampler, size_t stride) {
    const brine_tape_plan *plan = &sampler->snapshot->plan;
    for (size_t i = 0; i < plan->inputs.count; i++)
        sampler->sources[i] = &sampler->slots[plan->inputs.items[i]].lanes;
    for (size_t index = 0; index < plan->steps.count; index++) {
        const brine_step *step = &plan->steps.items[index];
        brine_slot *slot = &sampler->slots[index];
        float *first = sampler->scratch + step->lane * stride;
        if (brine_step_makes_frame(step))
            bind_frame(&slot->frame, sampler, first, stride);
        else if (brine_step_makes_value(step))
            brine_bind_lanes(&slot->lanes, step, first, stride);
        else
            slot->scope.indices = (int32_t *)first;
        slot->call = (brine_call){.node = step->node,
                                  .state = sampler->snapshot->states[index],
                                  .gradient = step->gradient,
                                  .frame = &sampler->slots[step->frame].frame,
                                  .inputs = sampler->sources + step->first_input,
                                  .result = &slot->lanes,
                                  .warped = &slot->frame,
                                  .isa = sampler->isa};
    }
}

static bool allocate(brine_sampler *sampler) {
    const brine_tape_plan *plan = &sampler->program->plan;
    sampler->block = BRINE_BLOCK;
    while (sampler->block > BRINE_MAX_LANES &&
           plan->lane_count * sampler->block * sizeof(float) > SCRATCH_BUDGET)
        sampler->block /= 2;
    size_t stride = sampler->block + BRINE_MAX_LANES; /* room for a vector that starts at the end */
    sampler->scratch = brine_allocate_buffer(plan->lane_count * stride, sizeof(float));
    sampler->slots = calloc(plan->steps.count, sizeof *sampler->slots);
    sampler->sources = calloc(plan->inputs.count + 1, sizeof(const brine_lanes *));
    sampler->runs = malloc(BRINE_WINDOW * sizeof *sampler->runs);
    sampler->results = calloc(plan->outputs.count + 1, sizeof *sampler->results);
    sampler->ray_bounds = calloc(plan->outputs.count + 1, sizeof *sampler->ray_bounds);
    if (!brine_cells_start(&sampler->cells, sampler->snapshot) || !sampler->scratch ||
        !sampler->slots || !sampler->sources || !sampler->runs || !sampler->results ||
        !sampler->ray_bounds)
        return false;
    memset(sampler->scratch, 0, plan->lane_count * stride * sizeof(float));
    for (size_t i = 0; i < plan->outputs.count; i++)
        sampler->ray_bounds[i].low[0] = NAN;
    bind_slots(sampler, stride);
    return brine_columns_start(sampler);
}

static bool has_a_field(const brine_snapshot *snapshot, brine_error *error) {
    if (!snapshot)
        return brine_fail(error, "a sampler needs a snapshot, not NULL");
    for (size_t i = 0; i < snapshot->program->request_count; i++)
        if (!snapshot->geometries[i])
            return true;
    return brine_program_check_field(snapshot->program, 0, error);
}

brine_sampler *brine_sampler_create(const brine_snapshot *snapshot, brine_error *error) {
    if (!has_a_field(snapshot, error) || !(snapshot = brine_snapshot_for_cpu(snapshot, error)))
        return NULL;
    brine_sampler *sampler = calloc(1, sizeof *sampler);
    if (sampler) {
        brine_interval shutter = snapshot->options.shutter;
        sampler->snapshot = snapshot;
        sampler->program = snapshot->program;
        sampler->isa = snapshot->context->isa;
        sampler->finest_level = brine_level_above(brine_min(snapshot->feature_size, 1));
        sampler->prunes = true;
        sampler->resting_offset = (float)brine_clamp(0, shutter.low, shutter.high);
        if (allocate(sampler))
            return sampler;
    }
    brine_sampler_destroy(sampler);
    brine_fail_memory(error);
    return NULL;
}

void brine_sampler_destroy(brine_sampler *sampler) {
    if (!sampler)
        return;
    brine_cells_release(&sampler->cells);
    brine_columns_release(sampler);
    free(sampler->scratch);
    free(sampler->slots);
    free(sampler->sources);
    free(sampler->runs);
    free(sampler->results);
    free(sampler->ray_bounds);
    free(sampler);
}

static bool check_sample(const brine_snapshot_options *options, const brine_batch *batch, size_t i,
                         brine_error *error) {
    double p[] = {batch->x[i], batch->y[i], batch->z[i]};
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(p[axis]) <= BRINE_WORLD_LIMIT))
            return brine_fail(error, "the position (%g, %g, %g) is not within %g m of the origin",
                              p[0], p[1], p[2], BRINE_WORLD_LIMIT);
        if (p[axis] < options->region.low[axis] || p[axis] > options->region.high[axis])
            return brine_fail(error, "the position (%g, %g, %g) is outside the snapshot's region",
                              p[0], p[1], p[2]);
    }
    if (batch->width && !(batch->width[i] >= 0 && isfinite(batch->width[i])))
        return brine_fail(error, "a width must be finite and at least 0, not %g", batch->width[i]);
    if (batch->time_offset && !(batch->time_offset[i] >= (float)options->shutter.low &&
                                batch->time_offset[i] <= (float)options->shutter.high))
        return brine_fail(error, "the time offset %g is outside the shutter",
                          batch->time_offset[i]);
    return true;
}

bool brine_check_batch(const brine_snapshot *snapshot, const brine_batch *batch,
                       brine_error *error) {
    for (size_t i = 0; i < batch->count; i++)
        if (!check_sample(&snapshot->options, batch, i, error))
            return false;
    return true;
}

bool brine_check_result(const brine_snapshot *snapshot, size_t output, bool has_values,
                        bool has_gradients, brine_error *error) {
    const brine_program *program = snapshot->program;
    if (snapshot->geometries[output] && (has_values || has_gradients))
        return brine_program_check_field(program, output, error);
    return !has_gradients || program->requests[output].gradient ||
           brine_fail(error, "the output '%s' was compiled without its gradient",
                      program->requests[output].output);
}

bool brine_sample(brine_sampler *sampler, const brine_batch *batch, const brine_result *results,
                  brine_error *error) {
    const brine_snapshot *snapshot = sampler->snapshot;
    for (size_t i = 0; i < sampler->program->request_count; i++)
        if (!brine_check_result(snapshot, i, results[i].values, results[i].gradients, error))
            return false;
    if (!brine_context_proceeds(snapshot->context, error))
        return false;
    if (brine_sample_batch(sampler, batch, results))
        return true;
    brine_check_batch(snapshot, batch, error);
    return false;
}

bool brine_sample_one(brine_sampler *sampler, const double position[3], float width,
                      const brine_result *results, brine_error *error) {
    brine_batch batch = {1, &position[0], &position[1], &position[2], &width, NULL};
    return brine_sample(sampler, &batch, results, error);
}

bool brine_sample_output(brine_sampler *sampler, size_t output, const brine_batch *batch,
                         brine_result result, brine_error *error) {
    sampler->results[output] = result;
    bool ok = brine_sample(sampler, batch, sampler->results, error);
    sampler->results[output] = (brine_result){0};
    return ok;
}

const brine_range *brine_sampler_range(brine_sampler *sampler, size_t output,
                                       const brine_region *region) {
    brine_pruner *pruner = &sampler->cells.pruner;
    brine_bound_tape(pruner, &sampler->snapshot->tape, region);
    return &pruner->bounds[sampler->program->plan.outputs.items[output]].range;
}

bool brine_range_over(brine_sampler *sampler, size_t output, const brine_region *region,
                      brine_range *range, brine_error *error) {
    if (!brine_program_check_field(sampler->program, output, error))
        return false;
    if (!(region->width.low >= 0 && region->width.low <= region->width.high))
        return brine_fail(error, "a region's widths must be at least 0, and in order");
    brine_region inside = {brine_box_intersection(&region->box, &sampler->snapshot->options.region),
                           region->width};
    if (brine_box_is_empty(&region->box) || brine_box_is_empty(&inside.box))
        return brine_fail(error, "the box is empty, or outside the snapshot's region");
    *range = *brine_sampler_range(sampler, output, &inside);
    return true;
}

bool brine_motion_over(brine_sampler *sampler, size_t velocity, const brine_region *region,
                       brine_box *motion, brine_error *error) {
    brine_range range = {0};
    if (!brine_range_over(sampler, velocity, region, &range, error))
        return false;
    if (brine_program_kind(sampler->program, velocity) != BRINE_VEC3)
        return brine_fail(error, "the output '%s' is not a velocity; request 'NAME.velocity'",
                          sampler->program->requests[velocity].output);
    brine_interval times = brine_hull(sampler->snapshot->options.shutter, (brine_interval){0});
    for (int axis = 0; axis < 3; axis++) {
        brine_interval moved = brine_product(range.value[axis], times);
        motion->low[axis] = moved.low;
        motion->high[axis] = moved.high;
    }
    return true;
}

uint64_t brine_sampler_count(const brine_sampler *sampler, const char *name) {
    const brine_tape_plan *plan = &sampler->program->plan;
    uint64_t total = 0;
    for (size_t index = 0; index < plan->steps.count; index++) {
        const brine_node *node = plan->steps.items[index].node;
        if (plan->steps.items[index].kind != BRINE_STEP_FIELD)
            continue;
        if (strcmp(node->origin.label ? node->origin.label : "", name) == 0 ||
            strcmp(node->type->name, name) == 0)
            total += sampler->slots[index].samples_run;
    }
    return total;
}
