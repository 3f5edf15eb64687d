/* Samples that lie in a host's own records, gathered a chunk at a time. */
#include "engine/eval/sampler.h"

enum {
    CHUNK = 1024
};

typedef struct chunk {
    size_t first, count;
    double positions[3][CHUNK];
    float widths[CHUNK], offsets[CHUNK], values[3 * CHUNK], gradients[9 * CHUNK];
} chunk;

static void gather_positions(chunk *chunk, const brine_strided_batch *batch) {
    for (size_t i = 0; i < chunk->count; i++) {
        const char *record =
            (const char *)batch->positions + (chunk->first + i) * batch->position_stride;
        double precise[3];
        float single[3];
        if (batch->precision == BRINE_DOUBLE)
            memcpy(precise, record, sizeof precise);
        else
            memcpy(single, record, sizeof single);
        for (int axis = 0; axis < 3; axis++)
            chunk->positions[axis][i] =
                batch->precision == BRINE_DOUBLE ? precise[axis] : single[axis];
    }
}

static const float *gather(const chunk *chunk, float *to, const float *from, size_t stride) {
    for (size_t i = 0; from && i < chunk->count; i++)
        memcpy(to + i, (const char *)from + (chunk->first + i) * stride, sizeof *to);
    return from ? to : NULL;
}

static void scatter(const chunk *chunk, float *to, size_t stride, const float *from, size_t each) {
    for (size_t i = 0; to && i < chunk->count; i++)
        for (size_t k = 0; k < each; k++)
            memcpy((char *)(to + k) + (chunk->first + i) * stride, from + i * each + k, sizeof *to);
}

bool brine_sample_strided(brine_sampler *sampler, size_t output, const brine_strided_batch *batch,
                          brine_error *error) {
    if (!brine_program_check_field(sampler->program, output, error))
        return false;
    size_t components = (size_t)brine_components(sampler->program->nodes[output]);
    size_t size = batch->count > 1 ? components * sizeof(float) : 0;
    if ((batch->values && batch->value_stride < size) ||
        (batch->gradients && batch->gradient_stride < 3 * size))
        return brine_fail(error, "a result's stride is too short for the output '%s'",
                          sampler->program->requests[output].output);
    chunk chunk;
    for (chunk.first = 0; chunk.first < batch->count; chunk.first += CHUNK) {
        chunk.count = batch->count - chunk.first < CHUNK ? batch->count - chunk.first : CHUNK;
        gather_positions(&chunk, batch);
        brine_batch own = {
            chunk.count,
            chunk.positions[0],
            chunk.positions[1],
            chunk.positions[2],
            gather(&chunk, chunk.widths, batch->widths, batch->width_stride),
            gather(&chunk, chunk.offsets, batch->time_offsets, batch->time_offset_stride)};
        brine_result result = {chunk.values, batch->gradients ? chunk.gradients : NULL};
        if (!brine_sample_output(sampler, output, &own, result, error))
            return false;
        scatter(&chunk, batch->values, batch->value_stride, chunk.values, components);
        scatter(&chunk, batch->gradients, batch->gradient_stride, chunk.gradients, 3 * components);
    }
    return true;
}
