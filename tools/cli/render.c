#include "tools/cli/cli.h"

#define PREVIEW_PAUSE 2.0 /* seconds */

/* ---- Files ---- */

bool cli_display(const cli_session *session, const cli_moment *moment, const render_image *image,
                 const render_bytes *bytes, brine_error *error) {
    const cli_options *options = session->options;
    if (!render_display(image, (render_view_choice){options->display, options->view}, bytes, error))
        return false;
    if (options->burn_in)
        render_burn_in(bytes, lround(brine_graph_time_frame(session->graph, moment->time)));
    return true;
}

static bool write_png(const char *path, const void *bytes, brine_error *error) {
    return render_write_png(path, bytes, error);
}

static bool write_exr(const char *path, const render_image *image, brine_error *error) {
    static const char *const layers[] = {"Z",          "normal.X",   "normal.Y",  "normal.Z",
                                         "velocity.X", "velocity.Y", "velocity.Z"};
    brine_picture_channel channels[7 + RENDER_LAYER_CHANNELS + RENDER_MAX_ELEMENTS] = {
        {"R", image->pixels, 3},
        {"G", image->pixels + 1, 3},
        {"B", image->pixels + 2, 3},
        {"albedo.R", image->albedo, 3},
        {"albedo.G", image->albedo + 1, 3},
        {"albedo.B", image->albedo + 2, 3},
        {"A", image->alpha, 1}};
    size_t count = 7;
    for (size_t i = 0; i < RENDER_LAYER_CHANNELS; i++)
        channels[count++] =
            (brine_picture_channel){layers[i], image->layers + i, RENDER_LAYER_CHANNELS};
    char names[RENDER_MAX_ELEMENTS][256]; /* as long as OpenEXR allows */
    for (int i = 0; i < image->matte_count; i++) {
        snprintf(names[i], sizeof names[i], "matte.%s", image->matte_names[i]);
        channels[count++] =
            (brine_picture_channel){names[i], image->mattes + i, (size_t)image->matte_count};
    }
    return brine_write_exr(path, (size_t[]){(size_t)image->width, (size_t)image->height}, channels,
                           count, error);
}

static bool write_image(const cli_session *session, const cli_moment *moment,
                        const render_image *image, brine_error *error) {
    if (image->layers)
        return write_exr(moment->destination, image, error);
    render_bytes bytes = {image->width, image->height, image->has_sky ? 3 : 4,
                          malloc(4 * (size_t)image->width * (size_t)image->height)};
    bool ok = (bytes.values || cli_fail_memory(error)) &&
              cli_display(session, moment, image, &bytes, error) &&
              brine_write_file(moment->destination, BRINE_FOR_USER, write_png, &bytes, error);
    free(bytes.values);
    return ok;
}

/* ---- Rendering ---- */

typedef struct watcher {
    const cli_session *session;
    const cli_moment *moment;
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
    return write_image(self->session, self->moment, image, error);
}

static void print_statistics(const render_request *request, const render_statistics *last) {
    double tracing = last->seconds - last->setup_seconds;
    printf("%.2f s, of which %.2f s to set up; %.1f samples a pixel; %.1f%% of pixels clean; %.2f "
           "million rays a second\n",
           last->seconds, last->setup_seconds,
           (double)last->samples / request->width / request->height, 100 * (1 - last->noisy),
           (double)last->rays / tracing / 1e6);
    brine_device_report gpu = brine_context_device(request->context);
    if (gpu.name)
        printf("%s so far: %llu rays and %llu samples in %.2f s; %.2f s in transfers; %llu shaders "
               "in %.2f s\n",
               gpu.name, (unsigned long long)gpu.rays, (unsigned long long)gpu.samples,
               gpu.running_seconds, gpu.transfer_seconds, (unsigned long long)gpu.shaders,
               gpu.compiling_seconds);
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
                            options->flipbook         ? 1
                            : isnan(options->samples) ? (options->no_denoise ? 64 : 16)
                                                      : (int)options->samples,
                            isnan(options->noise) ? 0.015 : options->noise,
                            fmax(options->seconds, 0),
                            options->breakdown,
                            .flipbook = options->flipbook,
                            .read_environment = brine_read_environment};
}

/* A picture that cannot be denoised is still worth having. */
static void denoise(const cli_session *session, render_image *image) {
    static bool has_warned;
    brine_error cause;
    if (render_denoise(session->context, image, &cause) || has_warned)
        return;
    fprintf(stderr, "warning: not denoised: %s\n", cause.message);
    has_warned = true;
}

bool cli_render_image(const cli_session *session, const cli_moment *moment, render_image *image,
                      brine_error *error) {
    const cli_options *options = session->options;
    watcher watcher = {session, moment, -PREVIEW_PAUSE};
    render_request request = cli_render_request(session, moment);
    request.layers = cli_has_extension(moment->destination, ".exr");
    request.after_pass = after_pass;
    request.user = &watcher;
    *image = (render_image){0};
    bool ok = (request.layers ||
               render_check_view((render_view_choice){options->display, options->view}, error)) &&
              render(&request, image, error);
    inspect_console_detail(session->console, "");
    if (ok && !options->no_denoise && !options->flipbook)
        denoise(session, image);
    if (ok && options->statistics)
        print_statistics(&request, &watcher.last);
    return ok;
}

bool cli_check_picture_name(const char *path, brine_error *error) {
    return cli_has_extension(path, ".png") || cli_has_extension(path, ".exr") ||
           brine_fail(error, "%s: the name must end in .png or .exr", path);
}

bool cli_render(const cli_session *session, const cli_moment *moment, brine_error *error) {
    if (!cli_check_picture_name(moment->destination, error))
        return brine_error_append(error, ", or in .mp4 for a movie");
    render_image image;
    bool ok = cli_render_image(session, moment, &image, error) &&
              write_image(session, moment, &image, error);
    render_image_release(&image);
    return ok;
}
