#include "engine/eval/columns.h"

enum {
    STRIDE = BRINE_BLOCK + BRINE_MAX_LANES,
    FRAME_LANES = 7,
    FLOAT_LANES = 4 /* a value and its gradient */
};

/* Within a shutter, samples differ in time as well. Operations on points have no lattices. */
static bool has_columns(const brine_sampler *sampler, const brine_step *step) {
    const brine_snapshot *snapshot = sampler->snapshot;
    bool has = step->kind == BRINE_STEP_FIELD && step->node->traits.columns &&
               step->node->traits.kind == BRINE_FLOAT && !snapshot->points &&
               brine_magnitude(snapshot->options.shutter) == 0;
    for (size_t i = 0; has && i < step->node->input_count; i++)
        has = brine_components(step->node->inputs[i]) == 1;
    return has;
}

static float *bind_float(brine_lanes *lanes, float *first) {
    for (size_t c = 0; c < 3; c++) {
        lanes->value[c] = first;
        for (size_t axis = 0; axis < 3; axis++)
            lanes->gradient[c][axis] = first + (1 + axis) * STRIDE;
    }
    return first + (size_t)FLOAT_LANES * STRIDE;
}

static bool start_scratch(brine_sampler *sampler, size_t input_count) {
    size_t floats = (FRAME_LANES + FLOAT_LANES * (1 + input_count)) * STRIDE;
    brine_column_scratch *scratch = sampler->column_scratch = calloc(1, sizeof *scratch);
    if (!scratch || !(scratch->memory = brine_allocate_buffer(floats, sizeof(float))))
        return false;
    float *next = memset(scratch->memory, 0, floats * sizeof *next);
    for (size_t axis = 0; axis < 3; axis++, next += 2 * (size_t)STRIDE)
        scratch->frame.position[axis] = (double *)next;
    scratch->frame.width = next;
    next = bind_float(&scratch->result, next + STRIDE);
    for (size_t i = 0; i < input_count; i++) {
        next = bind_float(&scratch->inputs[i], next);
        scratch->sources[i] = &scratch->inputs[i];
    }
    return true;
}

bool brine_columns_start(brine_sampler *sampler) {
    const brine_tape_plan *plan = &sampler->snapshot->plan;
    size_t most_inputs = 0;
    bool any = false;
    for (size_t i = 0; i < plan->steps.count; i++) {
        const brine_step *step = &plan->steps.items[i];
        if (!has_columns(sampler, step))
            continue;
        if (!(sampler->slots[i].columns = malloc(sizeof(brine_column_memo))))
            return false;
        sampler->slots[i].columns->is_cleared = false;
        most_inputs = step->input_count > most_inputs ? step->input_count : most_inputs;
        any = true;
    }
    return !any || start_scratch(sampler, most_inputs);
}

void brine_columns_release(brine_sampler *sampler) {
    for (size_t i = 0; sampler->slots && i < sampler->snapshot->plan.steps.count; i++)
        free(sampler->slots[i].columns);
    if (sampler->column_scratch)
        free(sampler->column_scratch->memory);
    free(sampler->column_scratch);
}
