/* Stepping a solver from frame to frame, on every rank, and writing what it reaches. */
#include "engine/sim/writer.h"

#include "engine/base/clock.h"
#include "engine/graph/context.h"
#include "engine/sparse/balance.h"
#include "engine/store/checkpoint.h"

#include <sys/statvfs.h>

typedef struct run {
    brine_history *history;
    const brine_run_order *order;
    double started;
} run;

/* ---- Substeps ---- */

static bool find_pace(brine_solver *leader, double *longest, brine_error *error) {
    for (brine_solver *solver = leader; solver; solver = solver->next) {
        double own = INFINITY;
        if (solver->type->pace && !solver->type->pace(solver, &own, error))
            return false;
        if (!(own >= 0))
            return brine_fail(error, "the `pace` of '%s' is %g s", solver->type->name, own);
        *longest = brine_min(*longest, own);
    }
    return true;
}

/* What is left of the frame is divided evenly, so that its last substep is no sliver. */
static bool step_frame(brine_solver *solver, brine_effort *effort, brine_error *error) {
    const brine_clock *clock = solver->parameters;
    double length = brine_frame_length(brine_setup_tempo(&solver->setup), solver->frame),
           end = brine_solver_frame_end(solver);
    if (!brine_rebalance(solver, &effort->has_rebalanced, error))
        return false;
    for (double left = length; left > 0; effort->substeps++) {
        double longest = INFINITY;
        if (!find_pace(solver, &longest, error))
            return false;
        double wanted =
            brine_max(ceil(left / longest - 1e-9), clock->min_substeps - effort->substeps);
        double count = brine_clamp(wanted, 1, clock->max_substeps - effort->substeps);
        if (wanted > count)
            effort->wanted = brine_max(effort->wanted, ceil(length / longest));
        solver->substep = effort->substeps + 1;
        solver->step = left / count;
        left = count > 1 ? left - solver->step : 0;
        solver->core->started = solver->time;
        solver->time = end - left;
        if (!brine_solver_run(solver, BRINE_STEPPING, error))
            return false;
    }
    return true;
}

/* ---- Frames ---- */

static void warn_of_early_start(const brine_solver *solver) {
    const brine_recipe *recipe = brine_simulation_of(solver->setup.node)->recipe;
    int latest = INT_MIN;
    for (size_t i = 0; i < recipe->solver_count; i++)
        latest = (int)brine_max(latest, brine_first_frame(recipe->solvers[i]));
    if (latest > ((const brine_clock *)solver->parameters)->start)
        brine_solver_warn(solver,
                          "it begins at frame %d, but a solver that it reads stands still until "
                          "frame %d: set its 'start'",
                          brine_first_frame(solver->setup.node), latest);
}

static void begin_frame(const run *job, brine_solver *solver, int frame) {
    double moment[] = {job->started, frame};
    solver->frame = frame;
    solver->substep = 0;
    solver->core->key = brine_key_add(solver->setup.node->key, moment, sizeof moment);
    for (brine_solver *each = solver; each; each = each->next)
        brine_reuse_sweep(&each->core->reuse);
}

/* The starting phases may have gone back in time, to settle. */
static bool start(const run *job, brine_solver *solver, brine_effort *effort, brine_error *error) {
    int first = solver->frame;
    warn_of_early_start(solver);
    if (!brine_solver_run(solver, BRINE_STARTING, error))
        return false;
    for (int earliest = solver->frame; solver->frame < first;) {
        begin_frame(job, solver, solver->frame + 1);
        effort->substeps = 0;
        if (!step_frame(solver, effort, error))
            return false;
        solver->core->settling = brine_now() - effort->started;
        if (solver->state.tiles.ranks->rank == 0)
            brine_report_progress(solver->setup.context, brine_solver_name(solver->setup.node),
                                  (double)(solver->frame - earliest) / (first - earliest));
    }
    return true;
}

static bool run_frame(const run *job, brine_solver *solver, int frame, brine_effort *effort,
                      brine_error *error) {
    const brine_communicator *ranks = solver->state.tiles.ranks;
    bool is_first = frame == job->history->first;
    *effort =
        (brine_effort){.started = brine_now(), .exchanges = ranks->exchanges, .sent = ranks->sent};
    begin_frame(job, solver, frame);
    solver->time = brine_setup_frame_time(&solver->setup, frame - !is_first);
    for (brine_solver *each = solver; each; each = each->next) {
        memset(each->statistics, 0, sizeof each->statistics);
        for (size_t i = 0; i < each->core->phase_count; i++)
            each->core->phases[i].seconds = 0;
    }
    if (!(is_first ? start(job, solver, effort, error) : step_frame(solver, effort, error)))
        return false;
    if (!(solver->state.voxel > 0) && solver->state.tiles.count > 1)
        return brine_fail(error, "the solver '%s' has not set its state's `voxel`",
                          solver->type->name);
    if (effort->wanted > 0)
        brine_solver_warn(
            solver,
            "frame %d needs %.0f substeps, but 'max_substeps' is %d: the result is less accurate",
            frame, effort->wanted, ((const brine_clock *)solver->parameters)->max_substeps);
    effort->stepped = brine_now();
    return brine_solver_run(solver, BRINE_FINISHING, error);
}

static void report(const run *job, brine_frame_writer *writer, const brine_solver *solver) {
    double bytes = brine_frame_writer_forecast(writer, solver);
    struct statvfs disk;
    if (writer->ranks->rank > 0)
        return;
    bool is_known = statvfs(job->history->edition.folder.text, &disk) == 0;
    brine_report_frame(solver->setup.context,
                       &(brine_frame_report){
                           brine_solver_name(solver->setup.node), job->order->from, solver->frame,
                           job->order->last, brine_now() - job->started - solver->core->settling,
                           job->order->amends ? 0 : bytes,
                           is_known ? (double)disk.f_bavail * (double)disk.f_frsize : INFINITY});
}

static bool run_frames(const run *job, brine_solver *solver, brine_recorder *recorder,
                       brine_frame_writer *writer, brine_error *error) {
    for (int frame = job->order->from; frame <= job->order->last; frame++) {
        brine_effort effort;
        bool ok = run_frame(job, solver, frame, &effort, error);
        if (writer->ranks->rank == 0)
            brine_history_warn(job->history, &solver->core->warnings);
        if (!ok)
            return brine_error_prepend(error, "frame %d: ", frame);
        if (!brine_frame_writer_take(writer, solver, recorder, &effort, error))
            return false;
        report(job, writer, solver);
        if (!brine_context_proceeds(solver->setup.context, NULL) &&
            !brine_frame_writer_pause(writer, solver, error))
            return false;
    }
    return true;
}

static bool resume(brine_solver *solver, const brine_history *history, brine_error *error) {
    int place = 0;
    solver->core->warnings = history->manifest.warnings;
    for (brine_solver *each = solver; each; each = each->next)
        if (!brine_checkpoint_read(&each->state, place++, history->edition.folder.text,
                                   &history->manifest, error))
            return false;
    return true;
}

static bool run_rank(brine_communicator *ranks, void *user, brine_error *error) {
    const run *job = user;
    brine_history *history = job->history;
    const brine_simulation *simulation = brine_simulation_of(history->setup.node);
    brine_solver *solver = NULL;
    brine_recorder recorder;
    brine_frame_writer writer;
    brine_frame_writer_start(&writer, history, job->order, ranks);
    brine_setup setup = history->setup;
    setup.snapshot =
        &(brine_snapshot){setup.snapshot->program, setup.context,
                          .nesting = setup.snapshot->nesting, .listener = &recorder.listener};
    bool ok =
        brine_recorder_start(&recorder, setup.context, simulation->recipe, history->finding.ledger,
                             job->order->from, job->order->last, error) &&
        (ranks->size == 1 || brine_check_locality(setup.node, error)) &&
        brine_solver_create(&solver, simulation, &setup, ranks, error) &&
        (!job->order->resumes || resume(solver, history, error)) &&
        run_frames(job, solver, &recorder, &writer, error);
    brine_frame_writer_release(&writer);
    brine_solver_destroy(solver);
    brine_recorder_release(&recorder);
    return ok;
}

/* ---- Ranks ---- */

/* What rank 0 tells the other processes to run. An empty message means that all is done. */
typedef struct broadcast {
    brine_run_order order;
    brine_edition edition;
    brine_manifest manifest;
} broadcast;

bool brine_is_distributed(const brine_node *node) {
    const brine_simulation *simulation = brine_simulation_of(node);
    unsigned flags = simulation->type->flags;
    for (size_t i = 0; i < simulation->companion_count; i++)
        flags &= brine_simulation_of(simulation->companions[i])->type->flags;
    return flags & BRINE_DISTRIBUTED;
}

/* Frames are amended by as many ranks as made them, which may have to be threads. */
static bool takes_processes(const brine_history *history, const brine_run_order *order) {
    return history->ranks && brine_is_distributed(history->setup.node) &&
           (!order->amends || order->amends == history->ranks->size);
}

static bool simulate(brine_history *history, const brine_run_order *order, brine_error *error) {
    int ranks = order->amends ? order->amends : history->setup.context->options.partitions;
    run job = {history, order, brine_now()};
    if (!brine_edition_audit(&history->setup, &history->edition, history->first - 1,
                             &history->finding, error))
        return false;
    if (!takes_processes(history, order))
        return brine_run_ranks(ranks > 1 && brine_is_distributed(history->setup.node) ? ranks : 1,
                               run_rank, &job, error);
    brine_communicator_start(history->ranks);
    return run_rank(history->ranks, &job, error);
}

bool brine_history_simulate(brine_history *history, const brine_run_order *order,
                            brine_error *error) {
    const brine_setup *setup = &history->setup;
    if (takes_processes(history, order)) {
        brine_all_gather(history->ranks,
                         (brine_bytes){&(broadcast){*order, history->edition, history->manifest},
                                       sizeof(broadcast)});
    } else if (!brine_is_distributed(history->setup.node) &&
               (history->ranks || setup->context->options.partitions > 1)) {
        brine_error note = {
            "it, or one of its states, is not distributed among ranks, so it runs on one"};
        brine_history_note(history, &note);
    }
    return simulate(history, order, error);
}

bool brine_history_complete_together(brine_history *history, brine_communicator *ranks, int last,
                                     brine_error *error) {
    history->ranks = ranks;
    if (ranks->rank == 0 && !brine_history_complete(history, last, error))
        return false;
    for (brine_all_to_all(ranks); ranks->in[0].size; brine_all_to_all(ranks)) {
        broadcast told = *(const broadcast *)ranks->in[0].data;
        history->edition = told.edition;
        history->manifest = told.manifest;
        if (!simulate(history, &told.order, error))
            return false;
    }
    return !ranks->broken || brine_fail(error, "another rank has failed");
}
