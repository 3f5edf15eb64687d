/* A movie: frames are piped to ffmpeg as they are rendered. */
#include "tools/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* H.264 needs even sides. The pixels are the display's already, so only their matrix changes. */
#define FILTERS "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p"

static bool send_frame(const cli_session *session, const cli_moment *moment, FILE *pipe,
                       brine_error *error) {
    render_image image;
    render_bytes bytes = {0};
    bool ok = cli_render_image(session, moment, &image, error) &&
              cli_display(session, moment, &image, 3, &bytes, error);
    if (ok)
        fwrite(bytes.values, 3, (size_t)image.width * (size_t)image.height, pipe);
    free(bytes.values);
    render_image_release(&image);
    return ok;
}

static bool send_frames(const cli_session *session, FILE *pipe, brine_error *error) {
    cli_schedule frames = cli_schedule_of(session);
    for (long place = 0; place < frames.count && !ferror(pipe); place++) {
        cli_moment moment = {cli_time_at(session, &frames, place), session->options->destination};
        cli_announce(session, cli_render, moment.destination, place, frames.count);
        if (!send_frame(session, &moment, pipe, error))
            return false;
    }
    return true;
}

static pid_t start_ffmpeg(const cli_session *session, const char *path, int input,
                          brine_error *error) {
    render_request request = cli_render_request(session, &(cli_moment){0});
    cli_path size = cli_path_of("%dx%d", request.width, request.height),
             file = cli_path_of("file:%s", path);
    cli_path rate =
        cli_path_of("%.9g", brine_graph_fps(session->graph) / cli_schedule_of(session).step);
    /* clang-format off */
    const char *const arguments[] = {
        "ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size.text, "-r", rate.text, "-i", "-",
        "-vf", FILTERS, "-c:v", "libx264", "-crf", "16", "-preset", request.flipbook ? "veryfast" : "medium",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-movflags", "+faststart", "-f", "mp4", "-y", file.text, NULL};
    /* clang-format on */
    pid_t child = cli_start_program(arguments, input, error);
    if (!child)
        brine_error_append(error, "; install it to make movies");
    return child;
}

static bool write_movie(const char *path, const void *user, brine_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return brine_fail(error, "%s", strerror(errno));
    pid_t child = start_ffmpeg(user, path, ends[0], error);
    close(ends[0]);
    FILE *pipe = fdopen(ends[1], "w");
    void (*former)(int) = signal(SIGPIPE, SIG_IGN); /* if ffmpeg stops, its status tells */
    bool ok = child && (pipe ? send_frames(user, pipe, error) : cli_fail_memory(error));
    if (pipe)
        fclose(pipe);
    else
        close(ends[1]);
    signal(SIGPIPE, former);
    return child &&
           (cli_await_program(child) == 0 ? ok : ok && brine_fail(error, "ffmpeg has failed"));
}

bool cli_render_movie(const cli_session *session, brine_error *error) {
    return brine_write_file(session->options->destination, BRINE_FOR_USER, write_movie, session,
                            error);
}
