#include "engine/sim/writer.h"

#include "engine/base/clock.h"
#include "engine/graph/context.h"
#include "engine/store/checkpoint.h"

/* Besides the checkpoints that are kept, the latest stands in case of a kill. It is renewed after
 * this many seconds, or this many times as long as it took to write if that is more. */
#define CHECKPOINT_SECONDS 5.0
#define CHECKPOINT_RATIO 50.0

static const char *folder_of(const brine_frame_writer *self) {
    return self->history->edition.folder.text;
}

static bool is_kept(const brine_frame_writer *self, int frame) {
    return frame > self->history->first &&
           (frame - self->history->first) % BRINE_CHECKPOINT_FRAMES == 0;
}

/* A checkpoint from another number of ranks is kept, since the frames after it cannot be had again
 * from an earlier one. */
void brine_frame_writer_start(brine_frame_writer *writer, brine_history *history,
                              const brine_run_order *order, brine_communicator *ranks) {
    const brine_manifest *resumed = &history->manifest;
    *writer = (brine_frame_writer){history,
                                   order,
                                   ranks,
                                   INT_MIN,
                                   brine_now() + CHECKPOINT_SECONDS,
                                   NAN,
                                   .uncommitted = PTHREAD_MUTEX_INITIALIZER};
    if (ranks->rank == 0 && order->resumes && resumed->part_count == ranks->size &&
        !is_kept(writer, resumed->frame))
        writer->spare = resumed->frame;
}

/* ---- Planning, on rank 0 ---- */

static bool has_file(const brine_frame_writer *self, const brine_manifest *manifest,
                     const char *ending) {
    return brine_frame_check(folder_of(self), manifest, ending, NULL) == BRINE_FRAME_WHOLE;
}

static bool have_same_states(const brine_manifest *a, const brine_manifest *b) {
    bool same = a->part_count == b->part_count;
    for (int part = 0; same && part < a->part_count; part++)
        same = brine_keys_are_equal(a->parts[part].state, b->parts[part].state);
    return same;
}

static void warn_of_rounding(brine_frame_writer *self, int frame) {
    brine_error note;
    brine_fail(&note,
               "frame %d was first made on another instruction set or number of ranks, so %s",
               frame,
               self->order->amends
                   ? "what is recomputed from there on differs a little from what is stored"
                   : "the frames from there on are replaced");
    if (!self->has_warned)
        brine_history_note(self->history, &note);
    self->has_warned = true;
}

/* A run passes through the frames after its checkpoint that are there already. To those it adds
 * only the files that they lack. */
static void keep_what_is_there(brine_frame_writer *self) {
    brine_frame_plan *plan = &self->plan;
    brine_manifest stored = {plan->manifest.key, plan->manifest.frame};
    bool exists = brine_frame_read(folder_of(self), &stored, NULL) == BRINE_FRAME_WHOLE;
    bool is_same = exists && have_same_states(&stored, &plan->manifest);
    if (exists && !is_same)
        warn_of_rounding(self, stored.frame);
    plan->is_new = !self->order->amends && !(is_same && has_file(self, &stored, BRINE_GRIDS_FILE));
    if (plan->is_new)
        return;
    brine_endings lacking = {""};
    brine_ending each;
    for (const char *rest = plan->files.words; brine_endings_next(&rest, &each);)
        if (exists && stored.part_count == self->ranks->size &&
            brine_endings_have(&stored.sealed, each.text) && !has_file(self, &stored, each.text))
            brine_endings_add(&lacking, each.text);
    plan->files = lacking;
    plan->has_checkpoint &= is_same;
    plan->manifest = stored;
}

/* Whatever an earlier run left of this frame goes first, beginning with its manifest. */
static void clear_frame(const brine_frame_writer *self) {
    const brine_manifest *manifest = &self->plan.manifest;
    brine_endings all = manifest->sealed;
    brine_ending each;
    brine_endings_add(&all, BRINE_GRIDS_FILE);
    brine_endings_add(&all, BRINE_CHECKPOINT_FILE);
    remove(brine_manifest_path(folder_of(self), manifest->frame).text);
    for (const char *rest = all.words; brine_endings_next(&rest, &each);)
        brine_frame_remove(folder_of(self), manifest->frame, each.text);
}

/* The ranks' digests have just been gathered. */
static void plan_frame(brine_frame_writer *self, const brine_solver *solver, brine_key entries) {
    brine_frame_plan *plan = &self->plan;
    *plan = (brine_frame_plan){
        {self->order->amends
             ? BRINE_ANY_KEY
             : brine_edition_frame_key(&self->history->edition, entries, solver->frame),
         solver->frame, self->ranks->size, .has_seals = true, .warnings = solver->core->warnings},
        .has_checkpoint = solver->frame == self->order->last || is_kept(self, solver->frame) ||
                          brine_now() >= self->checkpoint_due};
    for (int rank = 0; rank < self->ranks->size; rank++)
        memcpy(&plan->manifest.parts[rank].state, self->ranks->in[rank].data, sizeof(brine_key));
    brine_list_outputs(solver, &self->order->wanted, &plan->manifest.sealed, &plan->files);
    keep_what_is_there(self);
    if (plan->is_new)
        clear_frame(self);
}

static bool hold_together(const brine_communicator *ranks, brine_error *error) {
    return !ranks->broken || brine_fail(error, "another rank has failed");
}

/* A run that only amends frames leaves their ledger alone. */
static bool agree_on_plan(brine_frame_writer *self, const brine_solver *solver,
                          brine_recorder *recorder, brine_error *error) {
    brine_communicator *ranks = self->ranks;
    brine_key entries = {{0}}, digest = {{0}};
    for (const brine_solver *each = solver; each; each = each->next)
        if (!brine_checkpoint_digest(&each->state, &digest))
            return brine_fail_memory(error);
    if (!self->order->amends &&
        !brine_recorder_close_frame(recorder, ranks, solver->frame, &entries, error))
        return false;
    ranks->out[0] = (brine_bytes){&digest, sizeof digest};
    brine_all_to_all(ranks);
    if (ranks->rank == 0 && !ranks->broken)
        plan_frame(self, solver, entries);
    brine_all_gather(ranks, (brine_bytes){&self->plan, ranks->rank == 0 ? sizeof self->plan : 0});
    if (ranks->rank > 0 && !ranks->broken)
        memcpy(&self->plan, ranks->in[0].data, sizeof self->plan);
    return hold_together(ranks, error);
}

/* ---- Writing ---- */

static void print_states(FILE *stream, const void *leader) {
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        brine_checkpoint_print(stream, &solver->state);
}

static bool write_checkpoint(brine_frame_writer *self, const brine_solver *solver,
                             brine_error *error) {
    double started = brine_now();
    bool ok = brine_frame_seal(folder_of(self), &self->plan.manifest, self->ranks->rank,
                               BRINE_CHECKPOINT_FILE, brine_write_printed,
                               &(brine_printing){print_states, solver}, error);
    self->checkpoint_due =
        brine_now() + brine_max(CHECKPOINT_SECONDS, CHECKPOINT_RATIO * (brine_now() - started));
    return ok;
}

/* On rank 0, once all the parts are there. */
static bool commit(brine_frame_writer *self, brine_error *error) {
    int frame = self->plan.manifest.frame;
    if (self->plan.is_new && !brine_frame_commit(folder_of(self), &self->plan.manifest, error))
        return false;
    if (self->plan.has_checkpoint && self->spare != INT_MIN)
        brine_frame_remove(folder_of(self), self->spare, BRINE_CHECKPOINT_FILE);
    if (self->plan.has_checkpoint)
        self->spare = is_kept(self, frame) ? INT_MIN : frame;
    return true;
}

static void write_outputs(void *user) {
    brine_frame_writer *self = user;
    brine_manifest *manifest = &self->plan.manifest;
    BRINE_USE_LOCALE(brine_c_locale());
    self->is_written =
        brine_outputs_write(self->outputs, folder_of(self), manifest, self->ranks->rank,
                            &manifest->parts[self->ranks->rank].grids, &self->error);
    brine_outputs_destroy(self->outputs);
    self->outputs = NULL;
}

/* Several ranks cannot commit until they next meet. */
static void commit_if_alone(brine_frame_writer *self) {
    BRINE_USE_LOCALE(brine_c_locale());
    pthread_mutex_lock(&self->uncommitted);
    self->is_written = self->is_written && (self->ranks->size > 1 || commit(self, &self->error));
    pthread_mutex_unlock(&self->uncommitted);
}

static void *write_in_background(void *user) {
    brine_frame_writer *self = user;
    brine_pool_confine(self->history->setup.context->pool, write_outputs, self);
    commit_if_alone(self);
    return NULL;
}

void brine_frame_writer_release(brine_frame_writer *writer) {
    if (writer->has_thread)
        pthread_join(writer->thread, NULL);
    writer->has_thread = false;
}

static bool commit_together(brine_frame_writer *self, brine_error *error) {
    brine_communicator *ranks = self->ranks;
    brine_part *parts = self->plan.manifest.parts;
    ranks->out[0] = (brine_bytes){&parts[ranks->rank], sizeof *parts};
    brine_all_to_all(ranks);
    for (int rank = 1; ranks->rank == 0 && !ranks->broken && rank < ranks->size; rank++)
        memcpy(&parts[rank], ranks->in[rank].data, sizeof *parts);
    return hold_together(ranks, error) && (ranks->rank > 0 || commit(self, error));
}

bool brine_frame_writer_flush(brine_frame_writer *writer, brine_error *error) {
    if (!writer->is_pending)
        return true;
    brine_frame_writer_release(writer);
    writer->is_pending = false;
    bool ok = writer->is_written ? writer->ranks->size == 1 || commit_together(writer, error)
                                 : brine_fail(error, "%s", writer->error.message);
    if (ok && writer->ranks->rank == 0)
        writer->history->manifest = writer->plan.manifest;
    return ok || brine_error_prepend(error, "frame %d: ", writer->plan.manifest.frame);
}

/* A context of one thread writes in the foreground, as it does if no thread can be started. */
bool brine_frame_writer_take(brine_frame_writer *writer, const brine_solver *solver,
                             brine_recorder *recorder, const brine_effort *effort,
                             brine_error *error) {
    const brine_context *context = solver->setup.context;
    if (!brine_frame_writer_flush(writer, error))
        return false;
    if (!agree_on_plan(writer, solver, recorder, error) ||
        (writer->plan.has_checkpoint && !write_checkpoint(writer, solver, error)) ||
        !((writer->outputs = brine_outputs_copy(solver, &writer->plan.files)) ||
          brine_fail_memory(error)))
        return brine_error_prepend(error, "frame %d: ", solver->frame);
    bool is_awaited = solver->frame == writer->order->last ||
                      (writer->plan.has_checkpoint && writer->ranks->size > 1);
    writer->is_pending = true;
    pthread_mutex_lock(&writer->uncommitted);
    writer->has_thread = !is_awaited && brine_context_threads(context) > 1 &&
                         pthread_create(&writer->thread, NULL, write_in_background, writer) == 0;
    if (!writer->has_thread)
        brine_pool_confine(context->pool, write_outputs, writer);
    if (writer->plan.is_new)
        brine_set_statistics(&writer->plan.manifest, solver, effort);
    pthread_mutex_unlock(&writer->uncommitted);
    if (writer->has_thread)
        return true;
    commit_if_alone(writer);
    return brine_frame_writer_flush(writer, error);
}

/* Several ranks would first have to agree that they are cancelled. */
bool brine_frame_writer_pause(brine_frame_writer *writer, const brine_solver *solver,
                              brine_error *error) {
    if (writer->ranks->size > 1 || writer->order->amends || writer->plan.has_checkpoint)
        return true;
    if (!brine_frame_writer_flush(writer, error) || !write_checkpoint(writer, solver, error))
        return false;
    writer->plan.is_new = false;
    writer->plan.has_checkpoint = true;
    return commit(writer, error);
}

/* ---- The disk ---- */

/* The solver is taken to go on growing as it has in this run. */
double brine_frame_writer_forecast(brine_frame_writer *writer, const brine_solver *solver) {
    brine_endings sealed = {""}, files = {""};
    brine_list_outputs(solver, &writer->order->wanted, &sealed, &files);
    double left = writer->order->last - solver->frame, done = solver->frame - writer->order->from;
    double bytes[] = {brine_outputs_bytes(solver, &files), 0};
    for (const brine_solver *each = solver; each; each = each->next)
        bytes[1] += brine_checkpoint_bytes(&each->state);
    brine_all_reduce(writer->ranks, BRINE_SUM, bytes, BRINE_COUNT_OF(bytes));
    double now = left * bytes[0] + ceil(left / BRINE_CHECKPOINT_FRAMES) * bytes[1];
    writer->first_bytes = isnan(writer->first_bytes) ? bytes[0] : writer->first_bytes;
    double growth = done >= 12 && bytes[0] > writer->first_bytes
                        ? (1 - writer->first_bytes / bytes[0]) / done
                        : 0;
    return now * (1 + growth * left / 2);
}
