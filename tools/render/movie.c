/* A movie: frames are piped to ffmpeg as they are made. */
#include "tools/render/programs.h"
#include "tools/render/render.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* H.264 needs even sides. The pixels are the display's already, so only their matrix changes. */
#define FILTERS "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p"

static bool send_frames(const render_movie *movie, FILE *pipe, brine_error *error) {
    size_t pixels = (size_t)movie->width * (size_t)movie->height;
    render_bytes bytes = {movie->width, movie->height, 3, malloc(3 * pixels)};
    bool ok = bytes.values || render_fail_memory(error);
    for (long place = 0; ok && place < movie->frame_count && !ferror(pipe); place++)
        if ((ok = movie->make_frame(movie->user, place, &bytes, error)))
            fwrite(bytes.values, 3, pixels, pipe);
    free(bytes.values);
    return ok;
}

static pid_t start_ffmpeg(const render_movie *movie, const char *path, int input,
                          brine_error *error) {
    char size[32], rate[32], file[PATH_MAX + 8];
    snprintf(size, sizeof size, "%dx%d", movie->width, movie->height);
    snprintf(rate, sizeof rate, "%.9g", movie->rate);
    snprintf(file, sizeof file, "file:%s", path);
    /* clang-format off */
    const char *const arguments[] = {
        "ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", rate, "-i", "-",
        "-vf", FILTERS, "-c:v", "libx264", "-crf", "16", "-preset", movie->is_hurried ? "veryfast" : "medium",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-movflags", "+faststart", "-f", "mp4", "-y", file, NULL};
    /* clang-format on */
    brine_error cause;
    pid_t child = render_start_program(arguments, input, &cause);
    return child ? child : render_fail(error, "%s; install it to make movies", cause.message);
}

bool render_write_movie(const char *path, const render_movie *movie, brine_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return render_fail(error, "%s", strerror(errno));
    pid_t child = start_ffmpeg(movie, path, ends[0], error);
    close(ends[0]);
    FILE *pipe = fdopen(ends[1], "w");
    void (*former)(int) = signal(SIGPIPE, SIG_IGN); /* if ffmpeg stops, its status tells */
    bool ok = child && (pipe ? send_frames(movie, pipe, error) : render_fail_memory(error));
    if (pipe)
        fclose(pipe);
    else
        close(ends[1]);
    signal(SIGPIPE, former);
    return child &&
           (render_await_program(child) == 0 ? ok : ok && render_fail(error, "ffmpeg has failed"));
}
