/* In place of the viewer, in a build that lacks what it needs. */
#include "tools/view/view.h"

#include "tools/render/render.h"

view_server *view_start(const view_options *options, brine_error *error) {
    render_fail(error,
                "this build has no viewer: run tools/setup view, and build with -Dviewer=enabled");
    return NULL;
}

void view_stop(view_server *server) {}

const char *view_url(const view_server *server) {
    return "";
}

void view_set_subject(view_server *server, const char *subject) {}
