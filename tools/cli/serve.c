/* brine view. */
#include "tools/cli/cli.h"

#include <errno.h>
#include <jansson.h>
#include <semaphore.h>
#include <signal.h>

view_server *cli_start_viewer(const cli_options *options, const char *subject, brine_error *error) {
    view_options wanted = {brine_context_defaults(), cli_load_options(options),
                           (int)fmax(options->port, 0), !options->no_browser, subject};
    cli_choose_context(options, &wanted.context);
    wanted.context.device = options->device ? wanted.context.device : BRINE_DEVICE_AUTO;
    return view_start(&wanted, error);
}

/* NULL if some of it is not UTF-8. The caller frees it. */
static char *subject_of(const cli_options *options) {
    json_t *overrides = json_object();
    bool ok = true;
    for (size_t i = 0; i < options->overrides.count; i++) {
        const char *name = options->overrides.items[i], *equals = strchr(name, '=');
        ok &= json_object_setn_new(overrides, name, (size_t)(equals - name),
                                   json_string(equals + 1)) == 0;
    }
    json_t *frames = isnan(options->frames[0])
                         ? NULL
                         : json_pack("[ff]", options->frames[0], options->frames[1]);
    json_t *subject =
        json_pack("{ss so so*}", "path", options->subject, "set", overrides, "frames", frames);
    char *text = ok ? json_dumps(subject, 0) : NULL;
    json_decref(subject);
    return text;
}

static sem_t told_to_end; /* a signal handler can be given nothing */

static void await_end(void) {
    while (sem_wait(&told_to_end) != 0 && errno == EINTR) {
    }
}

static void tell_to_end(int signal_number) {
    sem_post(&told_to_end);
}

/* A second one ends the process at once. */
static void catch_ending_signals(void) {
    const struct sigaction once = {.sa_handler = tell_to_end, .sa_flags = SA_RESETHAND};
    sem_init(&told_to_end, 0, 0);
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
}

bool cli_serve(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    brine_load_options load = cli_load_options(options);
    brine_graph *graph = brine_graph_load(session->context, options->subject, &load, error);
    if (!graph)
        return false;
    brine_graph_destroy(graph);
    char *subject = subject_of(options);
    if (!subject)
        return brine_fail(error,
                          "the viewer needs the graph's name and its --set values to be UTF-8");
    catch_ending_signals();
    view_server *server = cli_start_viewer(options, subject, error);
    free(subject);
    if (!server)
        return false;
    puts(view_url(server));
    fflush(stdout);
    fputs("The viewer is at that address until Ctrl-C.\n", stderr);
    await_end();
    view_stop(server);
    return true;
}
