#include "tools/cli/cli.h"

#include "tools/cli/ranks.h"
#include "tools/cli/records.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

brine_load_options cli_load_options(const cli_options *options) {
    brine_load_options load = brine_load_defaults();
    load.overrides = options->overrides.items;
    load.override_count = options->overrides.count;
    if (!isnan(options->memory_limit))
        load.memory_limit = (size_t)(options->memory_limit * (1 << 20));
    if (!isnan(options->instruction_limit))
        load.instruction_limit = (uint64_t)options->instruction_limit;
    return load;
}

cli_schedule cli_schedule_of(const cli_session *session) {
    const cli_options *options = session->options;
    double first = !isnan(options->time) ? brine_graph_time_frame(session->graph, options->time)
                   : !isnan(options->frames[0]) ? options->frames[0]
                   : !isnan(options->frame)     ? options->frame
                                                : brine_graph_frames(session->graph).low;
    double step = fmax(options->step, 1);
    long count = cli_frame_count(options), chunk = lround(fmax(options->chunk[0], 1));
    long chunks = lround(fmax(options->chunk[1], 1)), before = (chunk - 1) * count / chunks;
    return (cli_schedule){first + (double)before * step, step, chunk * count / chunks - before};
}

double cli_time_at(const cli_session *session, const cli_schedule *frames, long place) {
    return isnan(session->options->time)
               ? brine_graph_frame_time(session->graph,
                                        frames->first + (double)place * frames->step)
               : session->options->time;
}

/* NULL for the commands that are quick, or wait for input, unless a solver has to run. */
static const char *verb_of(cli_action *action) {
    return action == cli_sim       ? "simulating"
           : action == cli_bake    ? "baking"
           : action == cli_render  ? "rendering"
           : action == cli_handoff ? "handing off"
           : action == cli_publish ? "publishing"
           : action == cli_check   ? "checking"
                                   : NULL;
}

void cli_announce(const cli_session *session, cli_action *action, const char *path, long place,
                  long count) {
    if (!session->console || !verb_of(action))
        return;
    cli_path task = cli_path_of("%s %s", verb_of(action), *path ? path : session->options->subject);
    if (count > 1)
        task = cli_path_of("%s (%ld of %ld)", task.text, place + 1, count);
    inspect_console_task(session->console, task.text);
}

/* `outdated` counts the frames that are skipped although they are out of date. */
static bool act_at(const cli_session *session, const cli_schedule *frames, long place,
                   const cli_recipe *recipe, cli_action *action, long *outdated,
                   brine_error *error) {
    const cli_options *options = session->options;
    double frame = frames->first + (double)place * frames->step;
    cli_path destination = {""};
    cli_moment moment = {cli_time_at(session, frames, place), destination.text};
    if (options->destination &&
        !brine_frame_path(options->destination, lround(frame), destination.text, error))
        return false;
    cli_announce(session, action, destination.text, place, frames->count);
    if (action != cli_bake && action != cli_render)
        return action(session, &moment, error);
    cli_frame_state state = cli_state_of(recipe, &moment);
    if (!cli_is_skipped(options, state))
        return cli_make_frame(session, recipe, &moment, action, error);
    *outdated += state == CLI_FRAME_OUTDATED;
    return true;
}

static bool act_at_each(const cli_session *session, const cli_recipe *recipe, cli_action *action,
                        brine_error *error) {
    cli_schedule frames = cli_schedule_of(session);
    long outdated = 0;
    bool ok = true;
    for (long i = 0; ok && i < frames.count; i++)
        ok = act_at(session, &frames, i, recipe, action, &outdated, error);
    if (outdated)
        fprintf(stderr,
                "warning: the graph, its data or the flags have changed since %ld of the skipped "
                "frames %s made; --skip-unchanged makes such frames again\n",
                outdated, outdated > 1 ? "were" : "was");
    return ok;
}

typedef enum outcome {
    DONE,
    FAILED,
    REFUSED /* for a name on the command line, which no edit of the graph is likely to mend */
} outcome;

static outcome act(const cli_session *session, cli_action *action, brine_error *error) {
    const cli_options *options = session->options;
    cli_recipe made_from;
    cli_recipe *recipe = options->skip_existing || options->skip_unchanged ? &made_from : NULL;
    if (recipe && !cli_recipe_of(session, recipe, error))
        return FAILED;
    if (!cli_check_destinations(session, recipe, error))
        return REFUSED;
    if (!recipe && !options->watch) /* nothing more is asked of the watch */
        brine_context_watch(session->context, false, NULL);
    bool is_reported = session->console && verb_of(action);
    cli_announce(session, action, "", 0, 1);
    if (is_reported)
        inspect_console_begin(session->console);
    bool ok = action == cli_sim || action == cli_farm || action == cli_publish
                  ? action(session, NULL, error)
              : action == cli_render && cli_is_movie(options, CLI_RENDER)
                  ? cli_render_movie(session, error)
                  : act_at_each(session, recipe, action, error);
    if (is_reported)
        inspect_console_end(session->console);
    return ok ? DONE : FAILED;
}

static outcome load_and_act(cli_session session, cli_action *action, brine_error *error) {
    struct stat status;
    if (stat(session.options->subject, &status) == 0 && S_ISDIR(status.st_mode)) {
        brine_fail(error, "%s is a folder: name the graph in it, like shot.lua or shot.yaml",
                   session.options->subject);
        return REFUSED;
    }
    brine_load_options load = cli_load_options(session.options);
    session.graph = brine_graph_load(session.context, session.options->subject, &load, error);
    outcome result = session.graph ? act(&session, action, error) : FAILED;
    brine_graph_destroy(session.graph);
    return result;
}

/* After a failure it does not wait for ever, since the file at fault may never have been read. */
static void await_change(const brine_context *context, bool has_failed) {
    enum {
        PAUSE = 100000, /* microseconds */
        PAUSES_BEFORE_RETRY = 30
    };
    for (long pauses = 0; !brine_context_files_changed(context); pauses++) {
        if (has_failed && pauses == PAUSES_BEFORE_RETRY)
            break;
        usleep(PAUSE);
    }
    usleep(PAUSE); /* editors save in several steps */
}

/* It ends only by a signal or a refusal. */
static outcome act_on_changes(cli_session session, cli_action *action, brine_error *error) {
    for (brine_error last = {""};; last = *error) {
        outcome result = load_and_act(session, action, error);
        if (result == REFUSED)
            return result;
        bool ok = result == DONE;
        if (ok)
            brine_fail(error, "wrote %s; waiting for a change", session.options->destination);
        if (ok || strcmp(error->message, last.message) != 0)
            fprintf(stderr, "%s\n", error->message);
        await_change(session.context, !ok);
        if (!brine_context_watch(session.context, true, error))
            return FAILED;
    }
}

typedef struct command_job {
    cli_session session;
    unsigned groups;
    cli_action *action;
    brine_error *error;
    bool ok;
} command_job;

static void run_command(void *user) {
    command_job *job = user;
    if (job->groups & (CLI_OUTPUTS | CLI_PUBLISH))
        job->ok = (job->session.options->watch ? act_on_changes : load_and_act)(
                      job->session, job->action, job->error) == DONE;
    else
        job->ok = job->action(&job->session, &(cli_moment){0}, job->error);
}

void cli_choose_context(const cli_options *options, brine_context_options *wanted) {
    wanted->threads = options->threads > 0 ? (int)options->threads : wanted->threads;
    wanted->solver_cache = options->cache;
    wanted->partitions = (int)fmax(options->partitions, 0);
    wanted->fresh = options->fresh;
    wanted->device = (brine_device)cli_device_of(options);
    if (!isnan(options->frames[0]))
        wanted->frames = (brine_interval){options->frames[0], options->frames[1]};
}

/* The first rank meets the same warnings as the others, and alone reports. */
static bool start_session(cli_session *session, inspect_console *console, int threads,
                          brine_error *error) {
    const cli_options *options = session->options;
    if (session->ranks && options->partitions > 1)
        return brine_fail(error, "--partitions is for one process, but MPI has started several");
    brine_context_options wanted = inspect_console_open(console);
    wanted.threads = threads;
    cli_choose_context(options, &wanted);
    if (session->ranks && session->ranks->rank > 0) {
        wanted.log = NULL;
        wanted.simulated = NULL;
    } else {
        session->console = console;
    }
    return (session->context = brine_context_create(&wanted, error)) &&
           brine_context_watch(session->context, true, error);
}

bool cli_run(const cli_options *options, unsigned groups, cli_action *action, brine_error *error) {
    command_job job = {{options}, groups, action, error};
    inspect_console console;
    int threads = 0;
    if (cli_ranks_launched() > 1 && (options->destination || options->folder) &&
        isnan(options->chunk[0]))
        return brine_fail(error,
                          "only brine sim runs across ranks: each of these would do all the work");
    if (action == cli_sim && !cli_ranks_join(&job.session.ranks, &threads, error))
        return false;
    if (start_session(&job.session, &console, threads, error))
        brine_run_as_program(job.session.context, run_command, &job, error);
    brine_context_destroy(job.session.context);
    return cli_ranks_leave(job.session.ranks, job.ok, error);
}

bool cli_view_start(cli_view *view, const cli_session *session, const brine_request *requests,
                    size_t count, double time, brine_error *error) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    view->program = brine_program_compile(session->graph, requests, count, error);
    view->snapshot = view->program ? brine_snapshot_create(view->program, &options, error) : NULL;
    return view->snapshot != NULL;
}

void cli_view_release(cli_view *view) {
    brine_snapshot_destroy(view->snapshot);
    brine_program_destroy(view->program);
    *view = (cli_view){0};
}

brine_program *cli_compile_all(const cli_session *session, brine_error *error) {
    const cli_list *asked = &session->options->outputs;
    size_t count = asked->count ? asked->count : brine_graph_output_count(session->graph);
    brine_request *requests = calloc(count + 1, sizeof *requests);
    if (!requests) {
        cli_fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        requests[i].output =
            asked->count ? asked->items[i] : brine_graph_output_name(session->graph, i);
    brine_program *program = brine_program_compile(session->graph, requests, count, error);
    free(requests);
    return program;
}
