/* Reading whole files, and writing them so that nobody ever sees half of one. */
#pragma once

#include "brine_node.h"

#include <limits.h>
#include <stdio.h>

/* The parameters `up` and `unit`, for the descriptor of a node that reads files. */
/* clang-format off */
#define BRINE_SPACE_PARAMETERS(record) \
    {BRINE_PARAMETER(record, up, BRINE_CHOICE), \
     .doc = "The file's up axis. With z, as from Blender, its (x, y, z) becomes (x, z, -y).", \
     .choices = (const char *const[]){"y", "z", NULL}}, \
    {BRINE_PARAMETER(record, unit, BRINE_NUMBER), .unit = "m", \
     .doc = "The file's unit of length, for positions, distances and velocities.", \
     .initial = {1}, .minimum = 1e-9, .maximum = 1e9}
/* clang-format on */

typedef struct brine_path {
    char text[PATH_MAX];
} brine_path;

/* One that is too long is left too long for the system, which then says so. */
brine_path brine_path_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The folder that a path leads into, with its last slash: "./" if it has none. */
brine_path brine_folder_of(const char *path);

/* Whether the path ends in this extension, like ".vdb", in either case. */
bool brine_has_extension(const char *path, const char *extension);

/* False too if it cannot be read. */
bool brine_file_starts(const char *path, const char *start);

/* The content, with a 0 after it. The caller frees it. A gzipped file is unpacked. */
char *brine_read_file(const char *path, size_t *size, brine_error *error);
char *brine_read_stream(FILE *stream, const char *name, size_t *size, brine_error *error);

/* Adds what identifies this version of a file to a key. */
bool brine_key_add_file(brine_key *key, const char *path, brine_error *error);

/* The key of its bytes. */
bool brine_key_of_content(const char *path, brine_key *key, brine_error *error);

/* Those that a file at this path needs. A failure shows when the file itself is made. */
void brine_make_folders(brine_path path);

/* A device, a pipe, or an open file by a name like /dev/stdout. */
bool brine_is_stream(const char *path);
/* Fails for a folder, a read-only file, or a place where no file can be made. */
bool brine_check_writable(const char *path, brine_error *error);

/* Has `write` make a file beside `path`, which replaces `path` only if that succeeds, and keeps its
 * permissions. A symbolic link is followed, a stream is written to, and missing folders are made.
 * The message of a failure starts with the file's path. */
typedef bool brine_writer(const char *path, const void *user, brine_error *error);
bool brine_replace_file(const char *path, brine_writer *write, const void *user,
                        brine_error *error);

/* The same for Brine's own storage: it replaces whatever has the name, and does not wait for the
 * disk. A power cut may then spoil the file, so its readers must check it. */
bool brine_replace_file_unsynced(const char *path, brine_writer *write, const void *user,
                                 brine_error *error);

/* The first, for a copy of a file. */
bool brine_copy_file(const char *from, const char *to, brine_error *error);

/* The first, for a writer that takes a stream and leaves its errors to be found there. */
typedef void brine_printer(FILE *stream, const void *user);
bool brine_print_file(const char *path, brine_printer *print, const void *user, brine_error *error);
brine_printer brine_print_text; /* whose user is a string */

typedef struct brine_printing {
    brine_printer *print;
    const void *user;
} brine_printing;

/* A brine_writer, whose user is one of those. */
bool brine_write_printed(const char *path, const void *printing, brine_error *error);
