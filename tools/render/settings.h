/* A graph's `scene`. */
#pragma once

#include "tools/render/render.h"

/* At the request's time; 0 if it was left open. */
static inline double render_setting(const render_request *request, const char *group,
                                    const char *name) {
    double values[3] = {0};
    brine_graph_setting_at(request->graph, group, name, request->time, values);
    return values[0];
}
