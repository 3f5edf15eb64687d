#include "tools/cli/cli.h"

#include <stdio.h>

static const char *describe(const brine_program *program) {
    static const char *const roles[] = {"scalar", "surface", "density"};
    brine_kind kind = brine_program_kind(program, 0);
    return kind == BRINE_VEC3       ? "vec3"
           : kind == BRINE_GEOMETRY ? "geometry"
                                    : roles[brine_program_role(program, 0)];
}

bool cli_check(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    const cli_list *asked = &options->outputs;
    size_t count = asked->count ? asked->count : brine_graph_output_count(session->graph);
    bool is_last = !(moment->time < brine_graph_frame_time(session->graph, options->frames[1]));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        brine_request request = {asked->count ? asked->items[i]
                                              : brine_graph_output_name(session->graph, i)};
        cli_view view;
        ok = cli_view_start(&view, session, &request, 1, moment->time, error);
        if (ok && is_last)
            printf("%s: %s\n", request.output, describe(view.program));
        cli_view_release(&view);
    }
    return ok && (asked->count || brine_graph_camera(session->graph, 1, NULL, &moment->time, 1,
                                                     &(brine_camera){0}, error));
}
