#include "engine/eval/gpu/offload.h"

#include "engine/base/map.h"

/* Rough costs, in seconds, by which `auto` chooses. */
#define CPU_INSTRUCTION 4e-11 /* for each that a kernel's form has, for a sample on one thread */
#define MOVING_A_SAMPLE 5e-9
#define STARTING_A_JOB 2e-3
#define COMPILING 1.0 /* with opening the device */

/* ---- Making a snapshot ---- */

bool brine_offload_start(brine_snapshot *snapshot) {
    brine_offload *self = snapshot->offload = calloc(1, sizeof *self);
    if (!self)
        return false;
    const brine_tape_plan *plan = &snapshot->program->plan;
    pthread_mutex_init(&self->lock, NULL);
    self->has_all_forms = true;
    for (const brine_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count;
         step++)
        self->has_all_forms &= !brine_step_has_kernel(step) || brine_form_of(step);
    return true;
}

void brine_offload_note_step(brine_snapshot *snapshot, size_t holdings) {
    brine_key owner = {{0}};
    bool is_fleeting = false;
    for (size_t i = holdings; i < snapshot->shared.count; i++) {
        brine_cache_item item =
            brine_cache_describe(snapshot->context->cache, snapshot->shared.items[i].key);
        owner = brine_key_add(owner, &item.serial, sizeof item.serial);
        is_fleeting |= item.is_fleeting;
    }
    brine_cargo *cargo = &snapshot->offload->cargo;
    for (size_t i = snapshot->offload->parcels_noted; i < cargo->parcels.count; i++) {
        brine_parcel *parcel = &cargo->parcels.items[i];
        parcel->owner = parcel->is_followed ? owner : (brine_key){{0}};
        parcel->is_fleeting = is_fleeting;
    }
    snapshot->offload->parcels_noted = cargo->parcels.count;
}

void brine_offload_weigh(brine_snapshot *snapshot) {
    for (uint32_t i = 0; i < snapshot->tape.count; i++) {
        const brine_step *step = &snapshot->plan.steps.items[snapshot->tape.entries[i].step];
        const brine_shader_form *form = brine_form_of(step);
        snapshot->offload->instructions += form ? form->instructions : 0;
    }
}

void brine_offload_release(brine_snapshot *snapshot) {
    brine_offload *self = snapshot->offload;
    if (!self)
        return;
    brine_snapshot_destroy(self->twin);
    brine_cargo_release(&self->cargo, snapshot->context);
    brine_routine_release(&self->routine);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

void brine_setup_follow(const brine_setup *setup, const void *pointer, size_t bytes) {
    if (setup->snapshot->offload)
        brine_cargo_follow(&setup->snapshot->offload->cargo, pointer, bytes);
}

/* Under `auto`, the CPU must be able to take over, with its own bits. A snapshot within another is
 * sure to need samplers. */
bool brine_setup_prefers_gpu(const brine_setup *setup) {
    brine_offload *self = setup->snapshot->offload;
    return self && self->has_all_forms && !setup->snapshot->nesting &&
           setup->context->options.device == BRINE_DEVICE_GPU && (self->has_data_there = true);
}

const brine_snapshot *brine_snapshot_for_cpu(const brine_snapshot *snapshot, brine_error *error) {
    brine_offload *self = snapshot->offload;
    if (!self || !self->has_data_there)
        return snapshot;
    pthread_mutex_lock(&self->lock);
    if (!self->twin)
        self->twin = brine_snapshot_create_within(snapshot, snapshot->program, &snapshot->options,
                                                  NULL, error);
    const brine_snapshot *twin = self->twin;
    pthread_mutex_unlock(&self->lock);
    return twin;
}

/* ---- Jobs ---- */

/* The GPU is started once the CPU has lost as much time for want of it as that takes. */
static bool is_worth_it(const brine_snapshot *snapshot, size_t count) {
    brine_context *context = snapshot->context;
    const brine_offload *self = snapshot->offload;
    double each = self->instructions * CPU_INSTRUCTION / brine_context_threads(context);
    double saving = (double)count * (each - MOVING_A_SAMPLE) - STARTING_A_JOB;
    return saving > 0 && self->has_all_forms &&
           snapshot->plan.lane_count <= BRINE_MAX_SHADER_LANES &&
           __atomic_add_fetch(&context->microseconds_forgone,
                              (uint64_t)(1e6 * brine_min(saving, 1e3)),
                              __ATOMIC_RELAXED) >= (uint64_t)(1e6 * COMPILING);
}

bool brine_snapshot_uses_gpu(const brine_snapshot *snapshot, size_t count) {
    brine_context *context = snapshot->context;
    return snapshot->offload && count &&
           (context->options.device == BRINE_DEVICE_GPU ||
            (is_worth_it(snapshot, count) && brine_gpu_open(context->gpu, false, NULL)));
}

bool brine_offload_excuses(const brine_snapshot *snapshot, const brine_error *trouble,
                           brine_error *error) {
    brine_context *context = snapshot->context;
    if (context->options.device != BRINE_DEVICE_AUTO || brine_context_is_cancelled(context))
        return brine_fail(error, "%s", trouble->message);
    brine_error note;
    brine_fail(&note, "the CPU takes over, since %s", trouble->message);
    if (!__atomic_exchange_n(&context->has_warned_of_gpu, true, __ATOMIC_RELAXED))
        brine_log(context, BRINE_LOG_WARNING, note.message);
    return true;
}

const brine_routine *brine_offload_routine(const brine_snapshot *snapshot, brine_error *error) {
    brine_offload *self = snapshot->offload;
    if (snapshot->plan.lane_count > BRINE_MAX_SHADER_LANES) {
        brine_fail(error,
                   "the graph holds %u numbers at once for each sample, and a GPU takes at most %d",
                   snapshot->plan.lane_count, BRINE_MAX_SHADER_LANES);
        return NULL;
    }
    pthread_mutex_lock(&self->lock);
    bool ok = self->cargo.buffer ||
              ((self->routine.stages.count ||
                brine_routine_make(&self->routine, snapshot, &self->cargo, error)) &&
               brine_cargo_ship(&self->cargo, snapshot->context, error));
    pthread_mutex_unlock(&self->lock);
    return ok ? &self->routine : NULL;
}
