/* A chunk is too small for a GPU, so it samples a stage's fields at all the points beforehand. */
#include "engine/nodekit/stream.h"

#include "engine/eval/gpu/offload.h"

/* Returns how many floats they take. With no memory, it only counts. */
static size_t lay_out(brine_stage *stage, size_t count, float *memory) {
    size_t used = 0;
    for (size_t i = 0; i < stage->fields.count; i++) {
        size_t floats = count * (size_t)brine_components(stage->fields.nodes[i]);
        bool has_gradient = stage->fields.requests[i].gradient;
        stage->foreseen[i] = (brine_result){memory ? memory + used : NULL,
                                            memory && has_gradient ? memory + used + floats : NULL};
        used += has_gradient ? 4 * floats : floats;
    }
    return used;
}

bool brine_foresee_stage(brine_stage *stage, const brine_geometry *source, brine_error *error) {
    const brine_snapshot *snapshot = stage->fields.snapshot;
    size_t count = source->point_count;
    /* Nodes that read a point's attributes need its chunk. */
    if (!snapshot->offload || !snapshot->offload->has_all_forms ||
        !brine_snapshot_uses_gpu(snapshot, count))
        return true;
    size_t floats = lay_out(stage, count, NULL);
    float *memory = brine_allocate_buffer(floats + count, sizeof *memory);
    if (!memory)
        return brine_fail_memory(error);
    lay_out(stage, count, memory);
    brine_stage_widths(stage, source, memory + floats);
    brine_batch batch = {count, source->position[0], source->position[1], source->position[2],
                         memory + floats};
    brine_error trouble;
    if (!brine_check_batch(snapshot, &batch, error))
        return false;
    if (brine_offload_batch(snapshot, &batch, stage->foreseen, &trouble))
        return true;
    free(memory);
    lay_out(stage, count, NULL);
    return brine_offload_excuses(snapshot, &trouble, error);
}
