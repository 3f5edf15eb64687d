#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/graph/graph.h"
#include "engine/io/sequence.h"

static void print_line(void *user, const char *line) {
    fprintf(stderr, "%s\n", line);
}

static brine_graph *load_graph(brine_context *context, const cli_options *options,
                               brine_error *error) {
    brine_load_options load = brine_load_defaults();
    load.overrides = options->overrides.items;
    load.override_count = options->overrides.count;
    load.print = print_line;
    if (!isnan(options->memory_limit))
        load.memory_limit = (size_t)(options->memory_limit * (1 << 20));
    if (!isnan(options->instruction_limit))
        load.instruction_limit = (uint64_t)options->instruction_limit;
    return brine_graph_load(context, options->subject, &load, error);
}

static bool act_at(const cli_session *session, double time, cli_action *action,
                   brine_error *error) {
    const char *pattern = session->options->destination;
    brine_path destination = {""};
    long frame = lround(time * brine_graph_fps(session->graph) + 1);
    return (!pattern || brine_sequence_path(pattern, frame, &destination, error)) &&
           action(session, &(cli_moment){time, destination.text}, error);
}

static bool act(const cli_session *session, cli_action *action, brine_error *error) {
    const cli_options *options = session->options;
    if (!isnan(options->time))
        return act_at(session, options->time, action, error);
    double first = !isnan(options->frames[0]) ? options->frames[0]
                   : !isnan(options->frame)   ? options->frame
                                              : 1;
    long count = isnan(options->frames[0]) ? 1 : lround(options->frames[1] - first) + 1;
    for (long i = 0; i < count; i++)
        if (!act_at(session, brine_graph_frame_time(session->graph, first + (double)i), action,
                    error))
            return false;
    return true;
}

bool cli_run(const cli_options *options, unsigned groups, cli_action *action, brine_error *error) {
    brine_context_options context = brine_context_defaults();
    context.threads = isnan(options->threads) ? 0 : (int)options->threads;
    cli_session session = {options, brine_context_create(&context, error)};
    bool ok = session.context != NULL;
    if (ok && (groups & CLI_GRAPH))
        ok = (session.graph = load_graph(session.context, options, error)) &&
             act(&session, action, error);
    else if (ok)
        ok = action(&session, &(cli_moment){0}, error);
    brine_graph_destroy(session.graph);
    brine_context_destroy(session.context);
    return ok;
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

cli_list cli_outputs(const cli_session *session) {
    const cli_list *given = &session->options->outputs;
    return given->count ? *given : (cli_list){{brine_graph_output_name(session->graph, 0)}, 1};
}
