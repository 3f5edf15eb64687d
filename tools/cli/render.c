#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/io/file.h"
#include "tools/render/render.h"

#include <stdlib.h>

static bool write_png(const char *path, const void *image, brine_error *error) {
    return render_write_png(path, image, error);
}

static bool write_exr(const char *path, const void *image, brine_error *error) {
    return render_write_exr(path, image, error);
}

bool cli_render(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    const char *path = moment->destination;
    if (!brine_has_extension(path, ".png") && !brine_has_extension(path, ".exr"))
        return brine_fail(error, "%s: the name must end in .png or .exr", path);
    if (options->outputs.count > 1)
        return brine_fail(error, "only one output can be rendered");
    bool sized = !isnan(options->size[0]);
    render_request request = {session->context,
                              session->graph,
                              cli_outputs(session).items[0],
                              moment->time,
                              sized ? (int)options->size[0] : 960,
                              sized ? (int)options->size[1] : 540,
                              isnan(options->samples) ? 3 : (int)options->samples};
    render_image image;
    bool ok = render(&request, &image, error) &&
              brine_replace_file(path, brine_has_extension(path, ".png") ? write_png : write_exr,
                                 &image, error);
    free(image.pixels);
    return ok;
}
