#include "tools/cli/cli.h"

#define PREVIEW_PAUSE 2.0 /* seconds */

static bool write_png(const char *path, const void *image, brine_error *error) {
    return render_write_png(path, image, error);
}

static bool write_image(const char *path, const render_image *image, brine_error *error) {
    static const char *const layers[] = {"Z",          "normal.X",   "normal.Y",  "normal.Z",
                                         "velocity.X", "velocity.Y", "velocity.Z"};
    if (!image->layers)
        return brine_write_file(path, BRINE_FOR_USER, write_png, image, error);
    brine_picture_channel channels[3 + RENDER_LAYER_CHANNELS] = {
        {"R", image->pixels, 3}, {"G", image->pixels + 1, 3}, {"B", image->pixels + 2, 3}};
    for (size_t i = 0; i < RENDER_LAYER_CHANNELS; i++)
        channels[3 + i] =
            (brine_picture_channel){layers[i], image->layers + i, RENDER_LAYER_CHANNELS};
    return brine_write_exr(path, (size_t[]){(size_t)image->width, (size_t)image->height}, channels,
                           BRINE_COUNT_OF(channels), error);
}

typedef struct watcher {
    const cli_session *session;
    const char *path;
    double last_preview;
    render_statistics last;
} watcher;

static bool after_pass(void *user, const render_image *image, const render_statistics *statistics,
                       brine_error *error) {
    watcher *self = user;
    self->last = *statistics;
    char detail[64];
    snprintf(detail, sizeof detail, "%.0f samples a pixel, %.0f%% clean",
             (double)statistics->samples / image->width / image->height,
             100 * (1 - statistics->noisy));
    inspect_console_detail(self->session->console, detail);
    if (!self->session->options->preview ||
        statistics->seconds < self->last_preview + PREVIEW_PAUSE)
        return true;
    self->last_preview = statistics->seconds;
    return write_image(self->path, image, error);
}

static void print_statistics(const render_request *request, const render_statistics *last) {
    double tracing = last->seconds - last->setup_seconds;
    printf("%.2f s, of which %.2f s to set up; %.1f samples a pixel; %.1f%% of pixels clean; %.2f "
           "million rays a "
           "second\n",
           last->seconds, last->setup_seconds,
           (double)last->samples / request->width / request->height, 100 * (1 - last->noisy),
           (double)last->rays / tracing / 1e6);
}

render_request cli_render_request(const cli_session *session, const cli_moment *moment) {
    const cli_options *options = session->options;
    bool sized = !isnan(options->size[0]);
    return (render_request){session->context,
                            session->graph,
                            options->outputs.items,
                            options->outputs.count,
                            moment->time,
                            sized ? (int)options->size[0] : 960,
                            sized ? (int)options->size[1] : 540,
                            isnan(options->samples) ? 64 : (int)options->samples,
                            isnan(options->noise) ? 0.015 : options->noise,
                            fmax(options->seconds, 0),
                            options->breakdown,
                            .read_environment = brine_read_environment};
}

bool cli_check_picture_name(const char *path, brine_error *error) {
    return cli_has_extension(path, ".png") || cli_has_extension(path, ".exr") ||
           brine_fail(error, "%s: the name must end in .png or .exr", path);
}

bool cli_render(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const char *path = moment->destination;
    if (!cli_check_picture_name(path, error))
        return false;
    watcher watcher = {session, path, -PREVIEW_PAUSE};
    render_request request = cli_render_request(session, moment);
    request.layers = cli_has_extension(path, ".exr");
    request.after_pass = after_pass;
    request.user = &watcher;
    render_image image;
    bool ok = render(&request, &image, error) && write_image(path, &image, error);
    render_image_release(&image);
    inspect_console_detail(session->console, "");
    if (ok && session->options->statistics)
        print_statistics(&request, &watcher.last);
    return ok;
}
