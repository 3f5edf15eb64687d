#include "tools/cli/plumbing.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

cli_path cli_path_of(const char *format, ...) {
    cli_path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
        memset(path.text, '-', sizeof path.text - 1);
    va_end(arguments);
    return path;
}

cli_path cli_folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? cli_path_of("%.*s/", (int)(slash - path), path) : cli_path_of("./");
}

bool cli_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool cli_file_starts(const char *path, const char *start) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    while (*start && getc(stream) == (unsigned char)*start)
        start++;
    fclose(stream);
    return !*start;
}

/* To its end, since the files of /proc have no size. */
char *cli_read_file(const char *path, size_t *size, brine_error *error) {
    char *content = NULL, piece[1 << 14];
    FILE *source = fopen(path, "rbe"), *copy = source ? open_memstream(&content, size) : NULL;
    bool ok = copy;
    while (ok && !feof(source)) {
        size_t count = fread(piece, 1, sizeof piece, source);
        ok = !ferror(source) && fwrite(piece, 1, count, copy) == count;
    }
    if (!(copy && fclose(copy) == 0 && ok)) {
        brine_fail(error, "%s: %s", path, strerror(errno));
        free(content);
        content = NULL;
    }
    if (source)
        fclose(source);
    return content;
}

typedef struct printing {
    cli_printer *print;
    const void *user;
} printing;

static bool write_printed(const char *path, const void *user, brine_error *error) {
    const printing *job = user;
    FILE *stream = fopen(path, "wbe");
    if (stream)
        job->print(stream, job->user);
    bool is_whole = stream && !ferror(stream);
    return (stream && fclose(stream) == 0 && is_whole) ||
           brine_fail(error, "cannot write: %s", strerror(errno));
}

bool cli_print_file(const char *path, brine_file_use use, cli_printer *print, const void *user,
                    brine_error *error) {
    return brine_write_file(path, use, write_printed, &(printing){print, user}, error);
}

void cli_print_text(FILE *stream, const void *user) {
    fputs(user, stream);
}
