/* Keeps outputs off the files that work is made from. A command gives a guard every file that it
 * means to write, and checks it against the sources before it starts. Files are compared by device
 * and inode, so no spelling or link hides one. */
#pragma once

#include "engine/base/map.h"
#include "engine/base/memory.h"
#include "engine/io/file.h"
#include "engine/io/watch.h"

/* What graphs are made from. Zeroed, it is empty. */
typedef struct inspect_sources {
    brine_path graph;   /* the file of the one that is open, if any */
    brine_watch *files; /* paths, and the patterns of sequences */
} inspect_sources;

/* Every path that its nodes name, whether or not an output uses them. */
bool inspect_sources_add_graph(inspect_sources *sources, const brine_graph *graph,
                               brine_error *error);
/* The context's plugins, and all that its watch has seen read, such as modules. */
bool inspect_sources_add_reads(inspect_sources *sources, const brine_context *context,
                               brine_error *error);
void inspect_sources_release(inspect_sources *sources);

/* The file of one of the context's families of nodes, or NULL if that is built in. */
const char *inspect_plugin_path(const brine_context *context, size_t family);

/* Visits the files that a sequence has, in no order, until a visit fails. */
typedef bool inspect_frame_visitor(void *user, const char *path, long frame);
bool inspect_each_frame(const char *pattern, inspect_frame_visitor *visit, void *user);

typedef struct inspect_guard {
    brine_interval frames; /* that are being made */
    brine_arena texts;
    BRINE_ARRAY(const char *) paths; /* of those outputs that exist, and so would be replaced */
    brine_map by_identity;           /* places in `paths` */
} inspect_guard;

/* Empty, and for any frames. */
inspect_guard inspect_guard_start(void);
/* Fails if the file cannot be written, is a solver's frame, or is part of a published shot. */
bool inspect_guard_add(inspect_guard *guard, const char *path, brine_error *error);
/* Fails if an output is one of the sources, a frame of one, or a file that one refers to. */
bool inspect_guard_check(const inspect_guard *guard, const inspect_sources *sources,
                         brine_context *context, brine_error *error);
void inspect_guard_release(inspect_guard *guard);

bool inspect_is_same_file(const char *a, const char *b);
