/* The guard of brine_tools.h, for a caller that has several graphs and keeps their sources. */
#pragma once

#include "brine_tools.h"
#include "engine/io/file.h"
#include "engine/io/watch.h"

/* What graphs are made from. Zeroed, it is empty. */
typedef struct brine_sources {
    brine_path graph;   /* the file of the one that is open, if any */
    brine_watch *files; /* paths, and the patterns of sequences */
} brine_sources;

/* Every path that its nodes name, whether or not an output uses them. */
bool brine_sources_add_graph(brine_sources *sources, const brine_graph *graph, brine_error *error);
/* The context's plugins, and all that its watch has seen read, such as modules. */
bool brine_sources_add_reads(brine_sources *sources, const brine_context *context,
                             brine_error *error);
void brine_sources_release(brine_sources *sources);

/* Fails if an output is one of the sources, a frame of one, or a file that one refers to. */
bool brine_guard_check_sources(const brine_guard *guard, const brine_sources *sources,
                               brine_context *context, brine_error *error);
