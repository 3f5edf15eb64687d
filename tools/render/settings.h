/* A graph's `scene`. */
#pragma once

#include "brine.h"

/* 0 if it was left open. */
static inline double render_setting(const brine_graph *graph, const char *group, const char *name) {
    double values[3] = {0};
    brine_graph_setting(graph, group, name, values);
    return values[0];
}
