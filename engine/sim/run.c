/* Stepping a solver from frame to frame, on every rank, and writing what it reaches. */
#include "engine/sim/history.h"

#include "engine/base/clock.h"
#include "engine/graph/context.h"
#include "engine/sim/outputs.h"
#include "engine/sparse/balance.h"
#include "engine/store/checkpoint.h"
#include "engine/store/recorder.h"
#include <sys/resource.h>

typedef struct run {
    brine_history *history;
    bool resumes;
    int from, last;
    double started;
} run;

/* What is measured of every kind of solver. */
typedef struct effort {
    int substeps;
    double wanted;                   /* substeps, if that is above the cap */
    double started, exchanges, sent; /* as the frame began */
    bool has_rebalanced;
} effort;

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
static bool step_frame(brine_solver *solver, effort *effort, brine_error *error) {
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

/* ---- Writing ---- */

static void add_statistic(brine_manifest *manifest, const char *name, const char *suffix,
                          double value) {
    brine_statistic added = {.value = value}, *same = manifest->statistics;
    snprintf(added.name, sizeof added.name, "%s%s", name, suffix);
    while (same < manifest->statistics + manifest->statistic_count &&
           strcmp(same->name, added.name) != 0)
        same++;
    if (same < manifest->statistics + manifest->statistic_count)
        same->value += value;
    else if (manifest->statistic_count < BRINE_MAX_STATISTICS)
        manifest->statistics[manifest->statistic_count++] = added;
}

/* A phase that the features leave out still has its column, so that all runs have the same ones. */
static void add_timers(brine_manifest *manifest, const brine_solver_core *core) {
    for (size_t i = 0; i < core->phase_count; i++) {
        const brine_phase *phase = core->phases[i].phase;
        if (!phase->when || phase->when & BRINE_STEPPING)
            add_statistic(manifest, phase->timer ? phase->timer : phase->name, "_seconds",
                          core->phases[i].seconds);
    }
}

static void set_statistics(brine_manifest *manifest, const brine_solver *leader,
                           const effort *effort, double writing) {
    manifest->statistic_count = 0;
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        for (size_t i = 0; solver->type->statistics && solver->type->statistics[i]; i++)
            add_statistic(manifest, solver->type->statistics[i], "", solver->statistics[i]);
    add_statistic(manifest, "substeps", "", effort->substeps);
    add_statistic(manifest, "seconds", "", brine_now() - effort->started);
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        add_timers(manifest, solver->core);
    add_statistic(manifest, "write", "_seconds", writing);
}

static double peak_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

/* Each rank writes its part. Rank 0 commits the frame once it has heard from all. */
static bool write_frame(brine_solver *solver, brine_history *history, brine_recorder *recorder,
                        const effort *effort, brine_error *error) {
    brine_communicator *ranks = solver->state.tiles.ranks;
    brine_key contents[BRINE_PART_KINDS] = {{{0}}}, entries = {{0}};
    double started = brine_now();
    if (!brine_solver_run(solver, BRINE_FINISHING, error) ||
        !brine_write_part(solver, history->edition.folder.text, contents, error) ||
        !brine_recorder_close_frame(recorder, ranks, solver->frame, &entries, error))
        return false;
    double greatest[] = {peak_bytes(), ranks->sent - effort->sent};
    brine_all_reduce(ranks, BRINE_MOST, greatest, BRINE_COUNT_OF(greatest));
    ranks->out[0] = (brine_bytes){contents, sizeof contents};
    brine_all_to_all(ranks);
    if (ranks->rank > 0 || ranks->broken)
        return !ranks->broken || brine_fail(error, "another rank has failed");
    brine_manifest *manifest = &history->manifest;
    manifest->key = brine_edition_frame_key(&history->edition, entries, solver->frame);
    manifest->warnings = solver->core->warnings;
    manifest->frame = solver->frame;
    manifest->part_count = ranks->size;
    for (int rank = 0; rank < ranks->size; rank++)
        memcpy(manifest->contents[rank], ranks->in[rank].data, sizeof contents);
    set_statistics(manifest, solver, effort, brine_now() - started);
    add_statistic(manifest, "peak_bytes", "", greatest[0]);
    if (ranks->size > 1) {
        add_statistic(manifest, "sent_bytes", "", greatest[1]);
        add_statistic(manifest, "exchanges", "", ranks->exchanges - effort->exchanges);
        add_statistic(manifest, "rebalanced", "", effort->has_rebalanced);
    }
    return brine_frame_commit(history->edition.folder.text, manifest, error);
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

static bool run_frame(const run *job, brine_solver *solver, brine_recorder *recorder, int frame,
                      brine_error *error) {
    const brine_communicator *ranks = solver->state.tiles.ranks;
    bool is_first = frame == job->history->first;
    effort effort = {.started = brine_now(), .exchanges = ranks->exchanges, .sent = ranks->sent};
    double moment[] = {job->started, frame};
    solver->frame = frame;
    solver->substep = 0;
    solver->time = brine_setup_frame_time(&solver->setup, frame - !is_first);
    solver->core->key = brine_key_add(solver->setup.node->key, moment, sizeof moment);
    for (brine_solver *each = solver; each; each = each->next) {
        memset(each->statistics, 0, sizeof each->statistics);
        for (size_t i = 0; i < each->core->phase_count; i++)
            each->core->phases[i].seconds = 0;
    }
    if (is_first)
        warn_of_early_start(solver);
    if (!(is_first ? brine_solver_run(solver, BRINE_STARTING, error)
                   : step_frame(solver, &effort, error)))
        return false;
    if (!(solver->state.voxel > 0) && solver->state.tiles.count > 1)
        return brine_fail(error, "the solver '%s' has not set its state's `voxel`",
                          solver->type->name);
    if (effort.wanted > 0)
        brine_solver_warn(
            solver,
            "frame %d needs %.0f substeps, but 'max_substeps' is %d: the result is less accurate",
            frame, effort.wanted, ((const brine_clock *)solver->parameters)->max_substeps);
    return write_frame(solver, job->history, recorder, &effort, error);
}

static bool run_frames(const run *job, brine_solver *solver, brine_recorder *recorder,
                       brine_error *error) {
    bool leads = solver->state.tiles.ranks->rank == 0;
    for (int frame = job->from; frame <= job->last; frame++) {
        bool ok = run_frame(job, solver, recorder, frame, error);
        if (leads)
            brine_history_warn(job->history, &solver->core->warnings);
        if (!ok)
            return brine_error_prepend(error, "frame %d: ", frame);
        if (leads)
            brine_report_frame(solver->setup.context,
                               &(brine_frame_report){brine_solver_name(solver->setup.node),
                                                     job->from, frame, job->last,
                                                     brine_now() - job->started});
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
    const brine_history *history = job->history;
    const brine_simulation *simulation = brine_simulation_of(history->setup.node);
    brine_solver *solver = NULL;
    brine_recorder recorder;
    brine_setup setup = history->setup;
    setup.snapshot =
        &(brine_snapshot){setup.snapshot->program, setup.context,
                          .nesting = setup.snapshot->nesting, .listener = &recorder.listener};
    bool ok = brine_recorder_start(&recorder, setup.context, simulation->recipe,
                                   history->finding.ledger, job->from, job->last, error) &&
              (ranks->size == 1 || brine_check_locality(setup.node, error)) &&
              brine_solver_create(&solver, simulation, &setup, ranks, error) &&
              (!job->resumes || resume(solver, history, error)) &&
              run_frames(job, solver, &recorder, error);
    brine_solver_destroy(solver);
    brine_recorder_release(&recorder);
    return ok;
}

/* ---- Ranks ---- */

/* What rank 0 tells the other processes to run. An empty message means that all is done. */
typedef struct run_order {
    bool resumes;
    int last;
    brine_edition edition;
    brine_manifest manifest;
} run_order;

bool brine_is_distributed(const brine_node *node) {
    const brine_simulation *simulation = brine_simulation_of(node);
    unsigned flags = simulation->type->flags;
    for (size_t i = 0; i < simulation->companion_count; i++)
        flags &= brine_simulation_of(simulation->companions[i])->type->flags;
    return flags & BRINE_DISTRIBUTED;
}

static bool simulate(brine_history *history, bool resumes, int last, brine_error *error) {
    int ranks = history->setup.context->options.partitions;
    run job = {history, resumes, resumes ? history->manifest.frame + 1 : history->first, last,
               brine_now()};
    if (!brine_edition_audit(&history->setup, &history->edition, history->first - 1,
                             &history->finding, error))
        return false;
    if (!history->ranks || !brine_is_distributed(history->setup.node))
        return brine_run_ranks(ranks > 1 && brine_is_distributed(history->setup.node) ? ranks : 1,
                               run_rank, &job, error);
    brine_communicator_start(history->ranks);
    return run_rank(history->ranks, &job, error);
}

bool brine_history_simulate(brine_history *history, bool resumes, int last, brine_error *error) {
    const brine_setup *setup = &history->setup;
    if (history->ranks && brine_is_distributed(history->setup.node)) {
        brine_all_gather(history->ranks, (brine_bytes){&(run_order){resumes, last, history->edition,
                                                                    history->manifest},
                                                       sizeof(run_order)});
    } else if (!brine_is_distributed(history->setup.node) &&
               (history->ranks || setup->context->options.partitions > 1)) {
        brine_error note = {
            "it, or one of its states, is not distributed among ranks, so it runs on one"};
        brine_error_at(&note, &setup->node->origin);
        brine_log(setup->context, BRINE_LOG_WARNING, note.message);
    }
    return simulate(history, resumes, last, error);
}

bool brine_history_complete_together(brine_history *history, brine_communicator *ranks, int last,
                                     brine_error *error) {
    history->ranks = ranks;
    if (ranks->rank == 0 && !brine_history_complete(history, last, error))
        return false;
    for (brine_all_to_all(ranks); ranks->in[0].size; brine_all_to_all(ranks)) {
        run_order order = *(const run_order *)ranks->in[0].data;
        history->edition = order.edition;
        history->manifest = order.manifest;
        if (!simulate(history, order.resumes, order.last, error))
            return false;
    }
    return !ranks->broken || brine_fail(error, "another rank has failed");
}
