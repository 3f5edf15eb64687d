/* Brine for tools, such as its own command-line program: baking, describing files, writing them
 * safely, and looking after solvers' caches. The rules of brine.h hold here too. */
#ifndef BRINE_TOOLS_H
#define BRINE_TOOLS_H

#include "brine_node.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BRINE_PATH_SIZE 4096 /* bytes, with the final 0 */

/* ---- Baking ---- */

typedef struct brine_bake_request {
    size_t size;
    /* Named as in a brine_request. With none it is the graph's first. Only fields that go to a .vdb
     * file can be several: those after the first that are plain are stored where it has voxels. */
    const char *const *outputs;
    size_t output_count;
    double time;
    /* These are NaN by default, and must stay so for an output that is geometry already. */
    double voxel;                /* NaN for 1/256 of the longest side */
    double width;                /* of the filter; NaN for 0 */
    brine_box bounds;            /* NaN for all that there is */
    double adaptivity;           /* of a mesh, from 0 to 1 */
    const char *const *channels; /* to store on a mesh */
    size_t channel_count;
} brine_bake_request;

BRINE_API void brine_bake_request_init(brine_bake_request *request, size_t size);

static inline brine_bake_request brine_bake_defaults(void) {
    brine_bake_request request;
    brine_bake_request_init(&request, sizeof request);
    return request;
}

/* Fails unless the name ends in .vdb, .ply, .obj, .bgeo or .csv. */
BRINE_API bool brine_bake_check_name(const char *path, brine_error *error);
/* Writes voxels, a mesh or points, by the name and the output's kind. `is_empty`, which may be
 * NULL, tells whether a field had nothing within the bounds. */
BRINE_API bool brine_bake_to_file(const brine_graph *graph, const char *path,
                                  const brine_bake_request *request, bool *is_empty,
                                  brine_error *error);

/* ---- Describing a file of voxels, points or a mesh ---- */

typedef enum brine_fact_type {
    BRINE_FACT_TEXT,
    BRINE_FACT_NUMBERS,
    BRINE_FACT_GROUP, /* the facts up to its end belong to it, and have names */
    BRINE_FACT_GROUP_END,
    BRINE_FACT_LIST, /* likewise, but they have none */
    BRINE_FACT_LIST_END,
} brine_fact_type;

typedef struct brine_fact {
    brine_fact_type type;
    const char *name, *text;
    const double *numbers;
    int count;
} brine_fact;

/* Gives one group, as `brine info` prints it. After a failure it has given nothing. */
typedef void brine_fact_visitor(void *user, const brine_fact *fact);
BRINE_API bool brine_describe_file(brine_context *context, const char *path,
                                   brine_fact_visitor *visit, void *user, brine_error *error);

/* ---- Tables and pictures ---- */

/* Reads the columns x, y and z of a table: from the stream if there is one, which `path` then names
 * in messages. Gives all the x, then all the y and all the z. The caller frees them. */
BRINE_API double *brine_read_positions(const char *path, FILE *stream, size_t *count,
                                       brine_error *error);
/* Prints one cell so that it reads back as this text, and no spreadsheet takes it for a formula. */
BRINE_API void brine_print_csv_text(FILE *stream, const char *text);

/* The picture that the graph's sky names: red, green, blue and alpha, from the top left. `size`
 * receives the width and height. The caller frees the pixels. */
BRINE_API float *brine_read_environment(const brine_graph *graph, size_t size[2],
                                        brine_error *error);

typedef struct brine_picture_channel {
    const char *name;
    const float *values; /* from the top left */
    size_t stride;       /* between pixels, in floats */
} brine_picture_channel;

BRINE_API bool brine_write_exr(const char *path, const size_t size[2],
                               const brine_picture_channel *channels, size_t count,
                               brine_error *error);

/* ---- Writing a file, so that nobody ever sees half of it ---- */

typedef enum brine_file_use {
    /* It keeps the old file's permissions. A symbolic link is followed, and a pipe or a device is
     * written to. */
    BRINE_FOR_USER,
    /* For a program's own records. It replaces whatever has the name, and does not wait for the
     * disk, so its readers must check it. */
    BRINE_FOR_RECORD,
} brine_file_use;

/* Has `write` make a file beside `path`, which replaces `path` only if that succeeds. Missing
 * folders are made. The message of a failure starts with the path. */
typedef bool brine_file_writer(const char *path, const void *user, brine_error *error);
BRINE_API bool brine_write_file(const char *path, brine_file_use use, brine_file_writer *write,
                                const void *user, brine_error *error);

/* ---- Sequences: in a name, ####, $F4 and %04d stand for the frame ---- */

/* A name with no placeholder is the same for every frame. */
BRINE_API bool brine_frame_path(const char *pattern, long frame, char path[BRINE_PATH_SIZE],
                                brine_error *error);
/* Visits the files that a sequence has, in no order, until a visit gives false. */
typedef bool brine_frame_visitor(void *user, const char *path, long frame);
BRINE_API bool brine_each_frame_file(const char *pattern, brine_frame_visitor *visit, void *user);

/* ---- Guard: keeps outputs off the files that work is made from ----
 *
 * Give it every file that will be written, and check it before the work starts. Files are compared
 * by device and inode, so no spelling or link hides one. */

typedef struct brine_guard brine_guard;

/* `frames` are those that will be made. */
BRINE_API brine_guard *brine_guard_create(brine_interval frames, brine_error *error);
BRINE_API void brine_guard_destroy(brine_guard *guard);
/* Fails if the file cannot be written, is a solver's frame, or is part of a published shot. */
BRINE_API bool brine_guard_add(brine_guard *guard, const char *path, brine_error *error);
/* How many of those would replace a file, rather than make one or go to a pipe or a device. */
BRINE_API size_t brine_guard_replaced(const brine_guard *guard);
/* Fails if one is the graph's file, a plugin, a file that a node names or that such a file refers
 * to, or one that the context has watched being read, such as a module. No other thread may be
 * using the context. */
BRINE_API bool brine_guard_check(const brine_guard *guard, const brine_graph *graph,
                                 brine_error *error);

/* False if either is missing. */
BRINE_API bool brine_is_same_file(const char *a, const char *b);

/* ---- Keys, to tell whether work is up to date ---- */

/* Of a file's bytes. */
BRINE_API bool brine_file_key(const char *path, brine_key *key, brine_error *error);
/* `nodes` is of a graph's outputs, labels, settings and plugins, so a comment does not change it.
 * `sequences` is of which frames its sequences have now. Neither is of the files' content. */
BRINE_API bool brine_graph_keys(const brine_graph *graph, brine_key *nodes, brine_key *sequences,
                                brine_error *error);

/* ---- Solvers' caches ---- */

/* The folder that holds a graph's caches. With no graph, it is that of one in the current folder.
 */
BRINE_API void brine_cache_location(const brine_context *context, const brine_graph *graph,
                                    char path[BRINE_PATH_SIZE]);

typedef enum brine_cache_standing {
    BRINE_CACHE_UNCLAIMED, /* the graph has not used it with these overrides, or there is no graph
                            */
    BRINE_CACHE_IN_USE,
    BRINE_CACHE_UNSURE, /* the graph might need it, if a file came back */
    BRINE_CACHE_SHARED, /* the graph no longer needs it, but another does */
    BRINE_CACHE_STALE,
    BRINE_CACHE_REMOVED,
    BRINE_CACHE_BUSY, /* it was to be removed, but is being written */
} brine_cache_standing;

/* One solver's frames. */
typedef struct brine_cache_entry {
    const char *name; /* of its folder */
    brine_cache_standing standing;
    const char *solver, *graph, *overrides; /* of the run that first wrote it; may be empty */
    const char *kept_for;                   /* the graph that it is shared with, or NULL */
    long frame_count, first_frame, last_frame;
    double bytes;
} brine_cache_entry;

typedef enum brine_cache_action {
    BRINE_LIST_CACHES,
    BRINE_PRUNE_CACHES, /* removes those that are stale */
    BRINE_CLEAR_CACHES, /* removes all that the graph uses or has used, or else all in the folder */
} brine_cache_action;

/* Both visit each cache after acting on it. Only files that Brine wrote are ever removed. */
typedef void brine_cache_visitor(void *user, const brine_cache_entry *entry);
BRINE_API bool brine_tend_cache_folder(const char *folder, brine_cache_action action,
                                       brine_cache_visitor *visit, void *user, brine_error *error);
/* To learn what is shared, it loads the graphs that have used a cache and those beside this one,
 * under the limits in `load`, which may be NULL. */
BRINE_API bool brine_tend_graph_caches(const brine_graph *graph, const brine_load_options *load,
                                       brine_cache_action action, brine_cache_visitor *visit,
                                       void *user, brine_error *error);

/* `copy` is the frozen form of `original`, with copies of its frames up to `last` in its own cache.
 * This binds those to the copy's solvers, so that any later release finds them. */
BRINE_API bool brine_adopt_frames(const brine_graph *copy, const brine_graph *original, int last,
                                  brine_error *error);

/* ---- For a program that owns its process. A plugin of another program must not call these. ----
 */

/* Runs a job on this thread. Until the context is destroyed, TBB starts no threads in the process
 * besides the context's. */
BRINE_API bool brine_run_as_program(brine_context *context, void (*job)(void *user), void *user,
                                    brine_error *error);

/* The handler runs when a library throws a C++ exception that nobody can catch, and must not
 * return. There, the second tells what the process ran out of, or gives NULL for any other cause.
 */
BRINE_API void brine_on_uncaught(void (*handler)(void));
BRINE_API const char *brine_uncaught_shortage(void);

/* ---- Messages ---- */

/* Ends a message about a wrong name with the nearest of the valid ones, or else with a list. It
 * returns false, as brine_fail does. */
BRINE_API bool brine_error_offer(brine_error *error, const char *wrong, const char *const *names,
                                 size_t count);

#ifdef __cplusplus
}
#endif
#endif
