/* Paths and plain files. */
#pragma once

#include "brine_tools.h"

typedef struct cli_path {
    char text[BRINE_PATH_SIZE];
} cli_path;

/* One that is too long is left too long for the system, which then says so. */
cli_path cli_path_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The folder that a path leads into, with its last slash: "./" if it has none. */
cli_path cli_folder_of(const char *path);
/* Whether the path ends in this extension, like ".png", in either case. */
bool cli_has_extension(const char *path, const char *extension);

/* False too if it cannot be read. */
bool cli_file_starts(const char *path, const char *start);
/* The content, with a 0 after it. The caller frees it. */
char *cli_read_file(const char *path, size_t *size, brine_error *error);

/* brine_write_file, for a writer that takes a stream and leaves its errors to be found there. */
typedef void cli_printer(FILE *stream, const void *user);
bool cli_print_file(const char *path, brine_file_use use, cli_printer *print, const void *user,
                    brine_error *error);
cli_printer cli_print_text; /* whose user is a string */

static inline bool cli_fail_memory(brine_error *error) {
    brine_fail(error, "out of memory");
    return false;
}
