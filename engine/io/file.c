#include "engine/io/file.h"

#include "engine/base/memory.h"
#include "engine/io/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* that Linux follows */
};

static bool fail_errno(brine_error *error, const char *subject) {
    return brine_fail(error, "%s: %s", subject, strerror(errno));
}

brine_path brine_path_of(const char *format, ...) {
    brine_path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
        memset(path.text, '-', sizeof path.text - 1);
    va_end(arguments);
    return path;
}

brine_path brine_folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? brine_path_of("%.*s/", (int)(slash - path), path) : brine_path_of("./");
}

bool brine_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool brine_file_starts(const char *path, const char *start) {
    char content[64] = "";
    FILE *stream = fopen(path, "rbe");
    size_t count = stream ? fread(content, 1, sizeof content - 1, stream) : 0;
    if (stream)
        fclose(stream);
    return count >= strlen(start) && strncmp(content, start, strlen(start)) == 0;
}

char *brine_read_stream(FILE *stream, const char *name, size_t *size, brine_error *error) {
    BRINE_ARRAY(char) content = {0};
    bool ok = true;
    while (ok && (!content.items || !feof(stream))) {
        ok = (content.count < brine_memory_available() / 2 &&
              BRINE_RESERVE(content, content.count + 65536)) ||
             brine_fail(error, "%s: too large to read", name);
        if (ok)
            content.count += fread(content.items + content.count, 1,
                                   content.capacity - content.count - 1, stream);
        ok = ok && (!ferror(stream) || fail_errno(error, name));
    }
    if (!ok) {
        free(content.items);
        return NULL;
    }
    content.items[content.count] = '\0';
    *size = content.count;
    return content.items;
}

char *brine_read_file(const char *path, size_t *size, brine_error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        fail_errno(error, path);
        return NULL;
    }
    char *content = brine_read_stream(stream, path, size, error);
    fclose(stream);
    if (!content || !brine_is_gzip(content, *size))
        return content;
    char *unpacked = brine_gunzip(content, size, error);
    if (!unpacked)
        brine_error_prepend(error, "%s: ", path);
    free(content);
    return unpacked;
}

bool brine_key_add_file(brine_key *key, const char *path, brine_error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, path);
    if (!S_ISREG(status.st_mode))
        return brine_fail(error, "%s: not a file", path);
    int64_t identity[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    *key = brine_key_add(*key, identity, sizeof identity);
    return true;
}

bool brine_key_of_content(const char *path, brine_key *key, brine_error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_errno(error, path);
    char piece[1 << 16];
    *key = (brine_key){{0}};
    for (size_t size = 0; (size = fread(piece, 1, sizeof piece, stream));)
        *key = brine_key_add(*key, piece, size);
    bool ok = !ferror(stream) || fail_errno(error, path);
    fclose(stream);
    return ok;
}

/* Making the folder in "new/../a" would turn a name that was checked as free into that of "a". */
void brine_make_folders(brine_path path) {
    for (char *slash = path.text; (slash = strchr(slash + 1, '/'));) {
        if (strstr(slash, "/../"))
            continue;
        *slash = '\0';
        mkdir(path.text, 0777);
        *slash = '/';
    }
}

/* Returns the new file, open. */
static int make_temporary(const char *path, brine_path *temporary) {
    for (int attempt = 0;; attempt++) {
        int length = snprintf(temporary->text, sizeof temporary->text, "%s.%d-%d.tmp", path,
                              getpid(), attempt);
        errno = ENAMETOOLONG;
        if (length >= (int)sizeof temporary->text)
            return -1;
        brine_make_folders(*temporary);
        int file = open(temporary->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

/* The owner and the group are kept too, as far as this user may give them. */
static void copy_permissions(const char *from, int to) {
    struct stat old;
    if (stat(from, &old) != 0)
        return;
    if (fchown(to, old.st_uid, old.st_gid) != 0 && fchown(to, (uid_t)-1, old.st_gid) != 0)
        old.st_mode = (old.st_mode & ~S_IRWXG) | (old.st_mode & S_IRWXO) << 3; /* another group */
    fchmod(to, old.st_mode & ACCESSPERMS);
}

static bool replace(const char *path, bool is_output, brine_writer *write, const void *user,
                    brine_error *error) {
    brine_path temporary;
    int file = make_temporary(path, &temporary);
    if (file < 0)
        return fail_errno(error, path);
    if (is_output)
        copy_permissions(path, file);
    bool ok = write(temporary.text, user, error) || brine_error_prepend(error, "%s: ", path);
    ok = ok && (((!is_output || fsync(file) == 0) && rename(temporary.text, path) == 0) ||
                fail_errno(error, path));
    close(file);
    if (!ok)
        unlink(temporary.text);
    return ok;
}

/* The number in /dev/fd/N or /proc/self/fd/N, which is where /dev/stdout leads; or else -1. */
static int descriptor_named(const char *path) {
    brine_path folder = brine_folder_of(path);
    bool is_open =
        strcmp(folder.text, "/dev/fd/") == 0 || strcmp(folder.text, "/proc/self/fd/") == 0;
    return is_open ? (int)strtol(path + strlen(folder.text), NULL, 10) : -1;
}

/* Unlike realpath, it stops at a descriptor, and the file at the end need not exist. */
static brine_path follow_links(const char *path) {
    brine_path end = brine_path_of("%s", path);
    for (int links = 0; links < MOST_LINKS && descriptor_named(end.text) < 0; links++) {
        brine_path target = {""};
        if (readlink(end.text, target.text, sizeof target.text - 1) < 0)
            break;
        end = *target.text == '/'
                  ? target
                  : brine_path_of("%s%s", brine_folder_of(end.text).text, target.text);
    }
    return end;
}

bool brine_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode) ||
                                        descriptor_named(follow_links(path).text) >= 0);
}

/* The nearest of the folders on the way to a file that exists. */
static brine_path existing_folder(const char *path) {
    brine_path folder = brine_folder_of(path);
    while (access(folder.text, F_OK) != 0 && errno == ENOENT && strcmp(folder.text, "./") != 0) {
        folder.text[strlen(folder.text) - 1] = '\0';
        folder = brine_folder_of(folder.text);
    }
    return folder;
}

bool brine_check_writable(const char *path, brine_error *error) {
    if (brine_is_stream(path))
        return true;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return fail_errno(error, path);
    if (exists && !S_ISREG(status.st_mode))
        return brine_fail(error, "%s: %s", path,
                          S_ISDIR(status.st_mode) ? "this is a folder" : "not a file");
    if (exists && (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0))
        return brine_fail(error, "%s: the file is read-only", path);
    brine_path target = follow_links(path), folder = existing_folder(target.text);
    size_t known = strcmp(folder.text, "./") == 0 ? 0 : strlen(folder.text);
    if (strstr(target.text + known, "/../"))
        return brine_fail(error, "%s: '..' follows a folder that does not exist", path);
    return access(folder.text, W_OK) == 0 || fail_errno(error, path);
}

static bool pour(int from, int to) {
    char piece[1 << 16];
    ssize_t size = 0;
    while ((size = read(from, piece, sizeof piece)) > 0)
        for (ssize_t done = 0, more = 0; done < size; done += more)
            if ((more = write(to, piece + done, (size_t)(size - done))) < 0)
                return false;
    return size == 0;
}

/* Writers may seek, so the file is made in memory first. A descriptor is not opened anew, which
 * would lose its place in the file that a shell has led it to. */
static bool write_to_stream(const char *path, brine_writer *write, const void *user,
                            brine_error *error) {
    int descriptor = descriptor_named(follow_links(path).text);
    int stream = descriptor < 0 ? open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY)
                                : fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (stream < 0)
        return fail_errno(error, path);
    int whole = memfd_create("brine", MFD_CLOEXEC);
    bool ok = (whole >= 0 || fail_errno(error, path)) &&
              (write(brine_path_of("/proc/self/fd/%d", whole).text, user, error) ||
               brine_error_prepend(error, "%s: ", path)) &&
              (pour(whole, stream) || fail_errno(error, path));
    if (whole >= 0)
        close(whole);
    close(stream);
    return ok;
}

bool brine_replace_file(const char *path, brine_writer *write, const void *user,
                        brine_error *error) {
    if (brine_is_stream(path))
        return write_to_stream(path, write, user, error);
    return brine_check_writable(path, error) &&
           replace(follow_links(path).text, true, write, user, error);
}

bool brine_replace_file_unsynced(const char *path, brine_writer *write, const void *user,
                                 brine_error *error) {
    return replace(path, false, write, user, error);
}

bool brine_write_printed(const char *path, const void *printing, brine_error *error) {
    const brine_printing *job = printing;
    FILE *stream = fopen(path, "wbe");
    if (!stream)
        return fail_errno(error, "cannot write");
    char buffer[1 << 17];
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    job->print(stream, job->user);
    bool failed = ferror(stream);
    return (fclose(stream) == 0 && !failed) || fail_errno(error, "cannot write");
}

static void print_copy(FILE *stream, const void *user) {
    FILE *source = *(FILE *const *)user;
    char piece[1 << 16];
    for (size_t size = 0; !ferror(stream) && (size = fread(piece, 1, sizeof piece, source));)
        fwrite(piece, 1, size, stream);
}

static bool write_copy(const char *path, const void *from, brine_error *error) {
    FILE *source = fopen(from, "rbe");
    if (!source)
        return fail_errno(error, from);
    bool ok = brine_write_printed(path, &(brine_printing){print_copy, &source}, error) &&
              (!ferror(source) || fail_errno(error, from));
    fclose(source);
    return ok;
}

bool brine_copy_file(const char *from, const char *to, brine_error *error) {
    return brine_replace_file(to, write_copy, from, error);
}

bool brine_print_file(const char *path, brine_printer *print, const void *user,
                      brine_error *error) {
    return brine_replace_file(path, brine_write_printed, &(brine_printing){print, user}, error);
}

void brine_print_text(FILE *stream, const void *text) {
    fputs(text, stream);
}
