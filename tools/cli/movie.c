/* brine render, to a movie. */
#include "tools/cli/cli.h"

static bool make_frame(const void *user, long place, const render_bytes *bytes,
                       brine_error *error) {
    const cli_session *session = user;
    cli_schedule frames = cli_schedule_of(session);
    cli_moment moment = {cli_time_at(session, &frames, place), session->options->destination};
    cli_announce(session, cli_render, moment.destination, place, frames.count);
    render_image image;
    bool ok = cli_render_image(session, &moment, &image, error) &&
              cli_display(session, &moment, &image, bytes, error);
    render_image_release(&image);
    return ok;
}

static bool write_movie(const char *path, const void *movie, brine_error *error) {
    return render_write_movie(path, movie, error);
}

bool cli_render_movie(const cli_session *session, brine_error *error) {
    render_request request = cli_render_request(session, &(cli_moment){0});
    cli_schedule frames = cli_schedule_of(session);
    render_movie movie = {
        request.width, request.height,   brine_graph_fps(session->graph) / frames.step,
        frames.count,  request.flipbook, make_frame,
        session};
    return brine_write_file(session->options->destination, BRINE_FOR_USER, write_movie, &movie,
                            error);
}
