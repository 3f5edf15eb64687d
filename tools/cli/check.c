#include "tools/cli/cli.h"

#include "engine/eval/program.h"

#include <stdio.h>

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
            printf("%s: %s\n", request.output, brine_program_describe(view.program, 0));
        cli_view_release(&view);
    }
    return ok;
}
