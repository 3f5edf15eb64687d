#include "tools/cli/cli.h"

static brine_bake_request request_of(const cli_options *options, double time) {
    brine_bake_request request = brine_bake_defaults();
    request.outputs = options->outputs.items;
    request.output_count = options->outputs.count;
    request.time = time;
    request.voxel = options->voxel;
    request.width = options->width;
    memcpy(request.bounds.low, options->bounds, sizeof request.bounds.low);
    memcpy(request.bounds.high, options->bounds + 3, sizeof request.bounds.high);
    request.adaptivity = options->adaptivity;
    request.channels = options->channels.items;
    request.channel_count = options->channels.count;
    return request;
}

bool cli_bake_file(const brine_graph *graph, const char *path, const brine_bake_request *request,
                   brine_error *error) {
    bool is_empty = false;
    if (!brine_bake_to_file(graph, path, request, &is_empty, error))
        return false;
    if (is_empty)
        fprintf(stderr, "%s is empty: there is nothing within the bounds\n", path);
    return true;
}

bool cli_bake(const cli_session *session, const cli_moment *moment, brine_error *error) {
    brine_bake_request request = request_of(session->options, moment->time);
    return cli_bake_file(session->graph, moment->destination, &request, error);
}
