/* A folder that renders by itself. The frames are loaded as a render would, to learn which files
 * they read; lua/brine/publish/package.lua copies those; and the copy must then load in the same
 * way. */
#include "tools/cli/cli.h"

#include "tools/render/element.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

static bool load_frame(const cli_session *session, double time, brine_error *error) {
    bool ok = true, can_render = false;
    for (size_t i = 0; ok && i < brine_graph_output_count(session->graph); i++) {
        const char *output = brine_graph_output_name(session->graph, i);
        bool is_drawable = false;
        cli_view view;
        ok = cli_view_start(&view, session, &(brine_request){output}, 1, time, error) &&
             render_is_drawable(session->graph, output, &is_drawable, error);
        can_render |= is_drawable && !render_is_hidden(session->graph, output);
        cli_view_release(&view);
    }
    if (!ok || !can_render)
        return ok;
    render_request request = cli_render_request(session, &(cli_moment){time});
    render_image image;
    request.width = request.height = request.samples = 1;
    request.layers = true;
    ok = render(&request, &image, error);
    render_image_release(&image);
    return ok;
}

static bool load_frames(const cli_session *session, brine_error *error) {
    double first = session->options->frames[0];
    for (long i = 0; i < cli_frame_count(session->options); i++)
        if (!load_frame(session, brine_graph_frame_time(session->graph, first + (double)i), error))
            return false;
    return true;
}

/* In a context of its own, so that nothing is left over from the original. */
static bool finish_copy(const cli_session *session, const char *folder, brine_error *error) {
    const cli_options *options = session->options;
    char path[BRINE_PATH_SIZE + 16];
    snprintf(path, sizeof path, "%s/shot.yaml", folder);
    brine_context_options quiet = brine_context_defaults();
    quiet.threads = (int)fmax(options->threads, 0);
    brine_load_options load = cli_load_options(options);
    load.override_count = 0;
    cli_session copy = {options, brine_context_create(&quiet, error)};
    bool ok = copy.context && (copy.graph = brine_graph_load(copy.context, path, &load, error)) &&
              brine_adopt_frames(copy.graph, session->graph, (int)options->frames[1], error) &&
              load_frames(&copy, error);
    brine_graph_destroy(copy.graph);
    brine_context_destroy(copy.context);
    return ok || brine_error_prepend(error, "the copy does not load: ");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}

static bool make_beside(const char *destination, cli_path *temporary, brine_error *error) {
    int length = (int)strlen(destination);
    while (length > 1 && destination[length - 1] == '/')
        length--;
    if (snprintf(temporary->text, sizeof temporary->text, "%.*s.%d.tmp", length, destination,
                 getpid()) >= (int)sizeof temporary->text)
        return brine_fail(error, "the name after -o is too long");
    for (char *slash = temporary->text; (slash = strchr(slash + 1, '/'));)
        mkdir(cli_path_of("%.*s", (int)(slash - temporary->text), temporary->text).text, 0777);
    return mkdir(temporary->text, 0777) == 0 ||
           brine_fail(error, "%s: %s", temporary->text, strerror(errno));
}

static bool copy_into(const cli_session *session, const char *folder, brine_error *error) {
    cli_options options = *session->options;
    cli_path cache;
    brine_cache_location(session->context, session->graph, cache.text);
    options.destination = folder;
    options.cache = cache.text;
    return cli_scripted(&(cli_session){&options, session->context}, NULL, error);
}

static bool deliver(const cli_session *session, brine_error *error) {
    const char *folder = session->options->folder;
    cli_path temporary;
    if (!make_beside(folder, &temporary, error))
        return false;
    bool ok = copy_into(session, temporary.text, error) &&
              finish_copy(session, temporary.text, error) &&
              (rename(temporary.text, folder) == 0 ||
               brine_fail(error, "%s: %s", folder, strerror(errno)));
    if (!ok)
        nftw(temporary.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return ok;
}

/* rename() replaces an empty folder, and nothing else. */
static bool is_vacant(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    DIR *folder = S_ISDIR(status.st_mode) ? opendir(path) : NULL;
    if (!folder)
        return false;
    int entries = 0;
    while (readdir(folder))
        entries++;
    closedir(folder);
    return entries <= 2; /* "." and ".." */
}

bool cli_publish(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    const char *overrides = brine_graph_overrides(session->graph);
    if (!is_vacant(options->folder))
        return brine_fail(error, "%s is there already", options->folder);
    printf("publishing frames %.0f to %.0f of %s, with %s\n", options->frames[0],
           options->frames[1], options->subject, *overrides ? overrides : "no --set");
    fflush(stdout);
    bool ok = brine_context_watch(session->context, true, error) && load_frames(session, error) &&
              deliver(session, error);
    if (ok)
        printf("wrote %s/shot.yaml\n", options->folder);
    return ok;
}
