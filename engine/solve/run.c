/* Stepping a solver from frame to frame, on every rank, and writing what it reaches. */
#include "engine/solve/history.h"

#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/geometry/geometry.h"
#include "engine/graph/context.h"
#include "engine/solve/balance.h"
#include "engine/solve/checkpoint.h"
#include "engine/solve/recorder.h"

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
    double wanted;                        /* substeps, if that is above the cap */
    double seconds[BRINE_MAX_STATISTICS]; /* by component */
    double started, exchanges, sent;      /* as the frame began */
    bool has_rebalanced;
} effort;

/* ---- Substeps ---- */

static bool check_health(const brine_solver *solver, brine_error *error) {
    if (solver->state.particles.starved)
        return brine_fail_memory(error);
    return solver->state.tiles.team->broken ? brine_fail(error, "another rank has failed")
                                            : brine_context_proceeds(solver->setup.context, error);
}

static void keep_time(brine_solver *leader) {
    for (brine_solver *solver = leader->next; solver; solver = solver->next) {
        solver->frame = leader->frame;
        solver->substep = leader->substep;
        solver->time = leader->time;
        solver->step = leader->step;
        solver->key = leader->key;
    }
}

static bool run_components(brine_solver *leader, effort *effort, brine_error *error) {
    double *seconds = effort->seconds;
    keep_time(leader);
    for (brine_solver *solver = leader; solver; solver = solver->next) {
        for (const brine_component *part = solver->type->components; part->name; part++) {
            double started = brine_now();
            if (!part->run(solver, error) || !check_health(solver, error))
                return false;
            *seconds++ += brine_now() - started;
        }
    }
    return true;
}

static bool begin(brine_solver *leader, brine_error *error) {
    keep_time(leader);
    for (brine_solver *solver = leader; solver; solver = solver->next)
        if (!solver->type->begin(solver, error))
            return false;
    return true;
}

static bool find_pace(brine_solver *leader, double *longest, brine_error *error) {
    for (brine_solver *solver = leader; solver; solver = solver->next) {
        double its = INFINITY;
        if (solver->type->pace && !solver->type->pace(solver, &its, error))
            return false;
        *longest = brine_min(*longest, its);
    }
    return true;
}

/* What is left of the frame is divided evenly, so that its last substep is no sliver. */
static bool step_frame(brine_solver *solver, effort *effort, brine_error *error) {
    const brine_clock *clock = solver->parameters;
    double fps = solver->setup.fps, end = brine_solver_frame_end(solver);
    if (!brine_rebalance(solver, &effort->has_rebalanced, error))
        return false;
    for (double left = 1 / fps; left > 0; effort->substeps++) {
        double longest = INFINITY;
        if (!find_pace(solver, &longest, error))
            return false;
        double wanted =
            brine_max(ceil(left / longest - 1e-9), clock->min_substeps - effort->substeps);
        double count = brine_clamp(wanted, 1, clock->max_substeps - effort->substeps);
        if (wanted > count)
            effort->wanted = brine_max(effort->wanted, ceil(1 / (fps * longest)));
        solver->substep = effort->substeps + 1;
        solver->step = left / count;
        left = count > 1 ? left - solver->step : 0;
        solver->time = end - left;
        if (!run_components(solver, effort, error))
            return false;
    }
    return true;
}

/* ---- Writing ---- */

/* An export's tiles that are not empty. */
typedef struct exported {
    const brine_export *grid;
    const brine_state *state;
    BRINE_ARRAY(size_t) tiles;
    brine_places places;
} exported;

static bool list_leaves(exported *self) {
    const brine_tiles *tiles = &self->state->tiles;
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        bool is_empty = true;
        for (float *const *cells = self->grid->cells; cells < self->grid->cells + 3 && *cells;
             cells++)
            is_empty &= *brine_cells_of(*cells, tile) == self->grid->background &&
                        brine_cells_are_alike(*cells, tile);
        if (!is_empty &&
            !(BRINE_PUSH(self->tiles, tile) && BRINE_PUSH(self->places, tiles->places[tile])))
            return false;
    }
    return true;
}

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const exported *self = user;
    memcpy(voxels, brine_cells_of(self->grid->cells[component], self->tiles.items[leaf]),
           BRINE_CELLS * sizeof *voxels);
}

static bool write_grids(const char *path, const brine_solver *solver, const brine_geometry *points,
                        brine_error *error) {
    const int32_t most = BRINE_VOXEL_LIMIT;
    exported sources[BRINE_MAX_EXPORTS] = {{0}};
    brine_baked_grid grids[BRINE_MAX_EXPORTS] = {{0}};
    bool ok = true;
    size_t count = 0;
    for (const brine_solver *each = solver; each; each = each->next)
        for (size_t i = 0; i < each->export_count; i++)
            sources[count++] = (exported){&each->exports[i], &each->state};
    for (size_t i = 0; ok && i < count; i++) {
        const brine_export *grid = sources[i].grid;
        ok = list_leaves(&sources[i]) || brine_fail_memory(error);
        grids[i] = (brine_baked_grid){grid->name,
                                      grid->cells[1] ? 3 : 1,
                                      grid->is_surface   ? BRINE_GRID_LEVEL_SET
                                      : grid->is_density ? BRINE_GRID_FOG
                                                         : BRINE_GRID_UNKNOWN,
                                      sources[i].state->voxel,
                                      {{-most, -most, -most}, {most, most, most}},
                                      {{grid->background},
                                       sources[i].places.items,
                                       sources[i].places.count,
                                       .read = read_leaf,
                                       .user = &sources[i]},
                                      .is_of_cells = true};
    }
    ok = ok && brine_vdb_write(path, grids, count, points, error);
    for (size_t i = 0; i < count; i++) {
        free(sources[i].tiles.items);
        free(sources[i].places.items);
    }
    return ok;
}

/* Of a leader and its companions; NULL if none does. */
static const brine_solver *exporter_of_particles(const brine_solver *solver) {
    while (solver && !solver->type->exports_particles)
        solver = solver->next;
    return solver;
}

static bool write_exports(const char *path, const void *solver, brine_error *error) {
    const brine_solver *exporter = exporter_of_particles(solver);
    if (!exporter)
        return write_grids(path, solver, NULL, error);
    const brine_state *state = &exporter->state;
    brine_geometry *points = brine_state_points(state, state->tiles.first, state->tiles.end);
    bool ok = points ? write_grids(path, solver, points, error) : brine_fail_memory(error);
    brine_geometry_destroy(points);
    return ok;
}

static void print_states(FILE *stream, const void *leader) {
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        brine_checkpoint_print(stream, &solver->state);
}

typedef struct part {
    const brine_solver *solver;
    const char *folder;
    brine_key *contents;
} part;

static bool write_file(void *user, size_t kind, int worker, brine_error *error) {
    const part *job = user;
    const brine_solver *solver = job->solver;
    brine_path path = brine_part_path(job->folder, solver->frame, solver->state.tiles.team->rank,
                                      solver->state.tiles.team->size, (brine_part_kind)kind);
    if (kind == BRINE_VDB_PART && !solver->export_count && !exporter_of_particles(solver))
        return true;
    return (kind == BRINE_VDB_PART
                ? brine_replace_file_unsynced(path.text, write_exports, solver, error)
                : brine_replace_file_unsynced(path.text, brine_write_printed,
                                              &(brine_printing){print_states, solver}, error)) &&
           brine_key_of_content(path.text, &job->contents[kind], error);
}

/* Each file takes mostly one thread, so they are written side by side. */
static bool write_part(const brine_solver *solver, const char *folder, brine_key *contents,
                       brine_error *error) {
    return brine_try_all(solver->setup.context, BRINE_PART_KINDS, write_file,
                         &(part){solver, folder, contents}, error);
}

static void add_statistic(brine_manifest *manifest, const char *name, const char *suffix,
                          double value) {
    brine_statistic added = {.value = value}, *same = manifest->statistics;
    snprintf(added.name, sizeof added.name, "%s%s", name, suffix);
    while (same < manifest->statistics + manifest->statistic_count &&
           strcmp(same->name, added.name) != 0)
        same++;
    if (same < manifest->statistics + manifest->statistic_count)
        same->value += value;
    else
        manifest->statistics[manifest->statistic_count++] = added;
}

static void set_statistics(brine_manifest *manifest, const brine_solver *leader,
                           const effort *effort, double writing) {
    const double *seconds = effort->seconds;
    manifest->statistic_count = 0;
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        for (size_t i = 0; solver->type->statistics[i]; i++)
            add_statistic(manifest, solver->type->statistics[i], "", solver->statistics[i]);
    add_statistic(manifest, "substeps", "", effort->substeps);
    add_statistic(manifest, "seconds", "", brine_now() - effort->started);
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        for (const brine_component *part = solver->type->components; part->name; part++)
            add_statistic(manifest, part->name, "_seconds", *seconds++);
    add_statistic(manifest, "write", "_seconds", writing);
}

static double peak_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

/* The first rank commits it, once it has heard from all. */
static bool write_frame(brine_solver *solver, brine_history *history, brine_recorder *recorder,
                        const effort *effort, brine_error *error) {
    brine_team *team = solver->state.tiles.team;
    brine_key contents[BRINE_PART_KINDS] = {{{0}}}, entries = {{0}};
    double started = brine_now();
    for (brine_solver *each = solver; each; each = each->next)
        if (!each->type->finish(each, error) || !check_health(each, error))
            return false;
    if (!write_part(solver, history->edition.folder.text, contents, error) ||
        !brine_recorder_close_frame(recorder, team, solver->frame, &entries, error))
        return false;
    double greatest[] = {peak_bytes(), team->sent - effort->sent};
    brine_team_reduce(team, BRINE_MOST, greatest, BRINE_COUNT_OF(greatest));
    team->out[0] = (brine_parcel){contents, sizeof contents};
    brine_team_exchange(team);
    if (team->rank > 0 || team->broken)
        return check_health(solver, error);
    brine_manifest *manifest = &history->manifest;
    manifest->key = brine_edition_frame_key(&history->edition, entries, solver->frame);
    manifest->warnings = solver->warnings;
    manifest->frame = solver->frame;
    manifest->part_count = team->size;
    for (int rank = 0; rank < team->size; rank++)
        memcpy(manifest->contents[rank], team->in[rank].data, sizeof contents);
    set_statistics(manifest, solver, effort, brine_now() - started);
    add_statistic(manifest, "peak_bytes", "", greatest[0]);
    if (team->size > 1) {
        add_statistic(manifest, "sent_bytes", "", greatest[1]);
        add_statistic(manifest, "exchanges", "", team->exchanges - effort->exchanges);
        add_statistic(manifest, "rebalanced", "", effort->has_rebalanced);
    }
    return brine_frame_commit(history->edition.folder.text, manifest, error);
}

/* ---- Frames ---- */

static void warn_of_cap(const brine_solver *solver, double wanted) {
    brine_error note;
    brine_fail(
        &note,
        "frame %d needs %.0f substeps, but 'max_substeps' is %d: the result is less accurate",
        solver->frame, wanted, ((const brine_clock *)solver->parameters)->max_substeps);
    brine_solver_warn(solver, note.message);
}

static void warn_of_early_start(const brine_solver *solver) {
    const brine_recipe *recipe = brine_simulation_of(solver->setup.node)->recipe;
    int latest = INT_MIN;
    for (size_t i = 0; i < recipe->solver_count; i++)
        latest = (int)brine_max(latest, brine_first_frame(recipe->solvers[i]));
    brine_error note;
    brine_fail(&note,
               "it begins at frame %d, but a solver that it reads stands still until frame %d: set "
               "its 'start'",
               brine_first_frame(solver->setup.node), latest);
    if (latest > ((const brine_clock *)solver->parameters)->start)
        brine_solver_warn(solver, note.message);
}

static bool run_frame(const run *job, brine_solver *solver, brine_recorder *recorder, int frame,
                      brine_error *error) {
    const brine_team *team = solver->state.tiles.team;
    bool is_first = frame == job->history->first;
    effort effort = {.started = brine_now(), .exchanges = team->exchanges, .sent = team->sent};
    double moment[] = {job->started, frame};
    solver->frame = frame;
    solver->substep = 0;
    solver->time = (frame - 1 - !is_first) / solver->setup.fps;
    solver->key = brine_key_add(solver->setup.node->key, moment, sizeof moment);
    for (brine_solver *each = solver; each; each = each->next)
        memset(each->statistics, 0, sizeof each->statistics);
    if (is_first)
        warn_of_early_start(solver);
    if (!(is_first ? begin(solver, error) : step_frame(solver, &effort, error)))
        return false;
    if (effort.wanted > 0)
        warn_of_cap(solver, effort.wanted);
    return write_frame(solver, job->history, recorder, &effort, error);
}

static bool run_frames(const run *job, brine_solver *solver, brine_recorder *recorder,
                       brine_error *error) {
    bool leads = solver->state.tiles.team->rank == 0;
    for (int frame = job->from; frame <= job->last; frame++) {
        bool ok = run_frame(job, solver, recorder, frame, error);
        if (leads)
            brine_history_warn(job->history, &solver->warnings);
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
    solver->warnings = history->manifest.warnings;
    for (brine_solver *each = solver; each; each = each->next)
        if (!brine_checkpoint_read(&each->state, place++, history->edition.folder.text,
                                   &history->manifest, error))
            return false;
    return true;
}

static bool run_rank(brine_team *team, void *user, brine_error *error) {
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
              (team->size == 1 || brine_check_locality(setup.node, error)) &&
              brine_solver_create(&solver, simulation, &setup, team, error) &&
              (!job->resumes || resume(solver, history, error)) &&
              run_frames(job, solver, &recorder, error);
    brine_solver_destroy(solver);
    brine_recorder_release(&recorder);
    return ok;
}

/* ---- Ranks ---- */

/* From the first process to the others. An empty parcel dismisses them. */
typedef struct summons {
    bool resumes;
    int last;
    brine_edition edition;
    brine_manifest manifest;
} summons;

static bool is_distributed(const brine_history *history) {
    return brine_simulation_of(history->setup.node)->type->is_distributed;
}

static bool simulate(brine_history *history, bool resumes, int last, brine_error *error) {
    int ranks = history->setup.context->options.partitions;
    run job = {history, resumes, resumes ? history->manifest.frame + 1 : history->first, last,
               brine_now()};
    if (!brine_edition_audit(&history->setup, &history->edition, history->first - 1,
                             &history->finding, error))
        return false;
    if (!history->team || !is_distributed(history))
        return brine_team_run(ranks > 1 && is_distributed(history) ? ranks : 1, run_rank, &job,
                              error);
    brine_team_start(history->team);
    return run_rank(history->team, &job, error);
}

bool brine_history_simulate(brine_history *history, bool resumes, int last, brine_error *error) {
    const brine_setup *setup = &history->setup;
    if (history->team && is_distributed(history)) {
        brine_team_tell_all(
            history->team,
            (brine_parcel){&(summons){resumes, last, history->edition, history->manifest},
                           sizeof(summons)});
    } else if (!is_distributed(history) &&
               (history->team || setup->context->options.partitions > 1)) {
        brine_error note = {"it is not distributed among ranks, so it runs on one"};
        brine_error_at(&note, &setup->node->origin);
        brine_log(setup->context, BRINE_LOG_WARNING, note.message);
    }
    return simulate(history, resumes, last, error);
}

bool brine_history_complete_together(brine_history *history, brine_team *team, int last,
                                     brine_error *error) {
    history->team = team;
    if (team->rank == 0 && !brine_history_complete(history, last, error))
        return false;
    for (brine_team_exchange(team); team->in[0].size; brine_team_exchange(team)) {
        summons call = *(const summons *)team->in[0].data;
        history->edition = call.edition;
        history->manifest = call.manifest;
        if (!simulate(history, call.resumes, call.last, error))
            return false;
    }
    return !team->broken || brine_fail(error, "another rank has failed");
}
