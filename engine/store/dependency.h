/* One question that a solver's inputs asked of the disk, with its answer. */
#pragma once

#include "engine/eval/frame_file.h"
#include "engine/store/recipe.h"

typedef struct brine_file_version {
    enum {
        BRINE_FILE_MISSING,
        BRINE_FILE_PRESENT,
        BRINE_FILE_HELD /* another frame's stands in */
    } state;
    int64_t size;
    brine_key content;
    brine_key stamp; /* as from brine_key_add_file: while it stays, the content need not be read */
} brine_file_version;

/* A dependency holds no path that a graph gives, so the files may be moved or renamed. */
typedef struct brine_dependency {
    int frame;  /* the solver's first frame that depends on the file */
    int source; /* the file's place among the recipe's sources, or -1 */
    /* Empty for the source itself; or else a file that the source refers to, from its folder. */
    const char *name;
    int kind; /* this and the next are the query's */
    long file_frame;
    brine_file_version version;
} brine_dependency;

/* Leaves the frame and version 0. The name is kept in `storage`. `referrer` is as in watch.h. */
brine_dependency brine_dependency_of(const brine_recipe *recipe, const brine_file_query *query,
                                     const char *referrer, brine_path *storage);
/* Turns a dependency back into its query. False if the recipe has no such source. */
bool brine_dependency_query(const brine_dependency *dependency, const brine_recipe *recipe,
                            brine_file_query *query, const char **referrer, brine_path *storage);
/* The key of the question, without its answer. */
brine_key brine_dependency_key(const brine_dependency *dependency);

/* Answers a query as things are now. `known` may be NULL; if the file has its stamp, or only its
 * size where `trusts_size`, the file is taken to have its content. A context reads a version of a
 * file only once. `path` receives the file's path. */
bool brine_examine_file(brine_context *context, const brine_file_query *query,
                        const brine_file_version *known, bool trusts_size,
                        brine_file_version *version, brine_path *path, brine_error *error);

/* Prints a dependency as one line. */
void brine_dependency_print(FILE *stream, const brine_dependency *dependency);
/* Parses such a line, without its newline. The name then points into the line. */
bool brine_dependency_parse(const char *line, brine_dependency *dependency);
