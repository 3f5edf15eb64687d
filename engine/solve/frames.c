#include "engine/solve/frames.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/io/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT 1
#define KEY_FORMAT "%016" PRIx64 "%016" PRIx64

enum {
    KEY_DIGITS = 32,
    LOCK_PAUSE = 20000 /* microseconds */
};

static const char *const extensions[] = {"state", "vdb"};

/* ---- Names ---- */

/* One that is too long is left too long for the system, which then says so. */
static __attribute__((format(printf, 1, 2))) brine_path path_of(const char *format, ...) {
    brine_path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
        memset(path.text, '-', sizeof path.text - 1);
    va_end(arguments);
    return path;
}

brine_path brine_cache_root(const brine_context *context, const char *graph_folder) {
    const char *chosen = context->solving.folder;
    return chosen ? path_of("%s", chosen) : path_of("%scache", graph_folder);
}

bool brine_graph_is_frozen(const brine_graph *graph) {
    double values[3] = {0};
    return brine_graph_setting(graph, "settings", "frozen", values) && values[0] != 0;
}

brine_path brine_graph_cache_root(const brine_graph *graph) {
    return brine_graph_is_frozen(graph)
               ? path_of("%scache", graph->nodes.folder)
               : brine_cache_root(graph->nodes.context, graph->nodes.folder);
}

brine_path brine_part_path(const char *folder, int frame, int part, int count,
                           brine_part_kind kind) {
    return count > 1 ? path_of("%s/frame.%04d.part%d.%s", folder, frame, part + 1, extensions[kind])
                     : path_of("%s/frame.%04d.%s", folder, frame, extensions[kind]);
}

static brine_path manifest_path(const char *folder, int frame) {
    return path_of("%s/frame.%04d.txt", folder, frame);
}

brine_cache_file brine_cache_file_kind(const char *name, long *frame) {
    char *rest = NULL;
    if (strncmp(name, "frame.", 6) != 0 || !strchr("-0123456789", name[6]))
        return BRINE_FOREIGN_FILE;
    *frame = strtol(name + 6, &rest, 10);
    if (strncmp(rest, ".part", 5) == 0 && strtol(rest + 5, &rest, 10) < 1)
        return BRINE_FOREIGN_FILE;
    const char *const endings[] = {".txt", ".state", ".vdb"};
    for (size_t i = 0; i < BRINE_COUNT_OF(endings); i++) {
        if (strncmp(rest, endings[i], strlen(endings[i])) != 0)
            continue;
        const char *after = rest + strlen(endings[i]);
        if (!*after)
            return i ? BRINE_PART_FILE : BRINE_MANIFEST_FILE;
        if (*after == '.' && strcmp(after + 1 + strspn(after + 1, "-0123456789"), ".tmp") == 0)
            return BRINE_UNFINISHED_FILE;
    }
    return BRINE_FOREIGN_FILE;
}

/* ---- Writing a manifest ---- */

static void print_manifest(FILE *stream, const brine_manifest *manifest) {
    fprintf(stream, "brine-frame %d\nkey " KEY_FORMAT "\n", FORMAT, manifest->key.words[0],
            manifest->key.words[1]);
    for (int part = 0; part < manifest->part_count; part++) {
        fputs("part", stream);
        for (int kind = 0; kind < BRINE_PART_KINDS; kind++)
            fprintf(stream, " " KEY_FORMAT, manifest->contents[part][kind].words[0],
                    manifest->contents[part][kind].words[1]);
        fputc('\n', stream);
    }
    for (size_t i = 0; i < manifest->statistic_count; i++)
        fprintf(stream, "statistic %s %.10g\n", manifest->statistics[i].name,
                manifest->statistics[i].value);
}

/* The last line is the key of those before it. */
static void print_sealed(FILE *stream, const void *text) {
    brine_key key = brine_key_add((brine_key){{0}}, text, strlen(text));
    fprintf(stream, "%s" KEY_FORMAT "\n", (const char *)text, key.words[0], key.words[1]);
}

/* Those of an earlier run with another number of ranks. */
static void remove_other_parts(const char *folder, const brine_manifest *manifest) {
    int count = manifest->part_count;
    for (brine_part_kind kind = 0; kind < BRINE_PART_KINDS; kind++) {
        if (count > 1)
            unlink(brine_part_path(folder, manifest->frame, 0, 1, kind).text);
        for (int part = count > 1 ? count : 0, misses = 0; misses < 4; part++)
            misses += unlink(brine_part_path(folder, manifest->frame, part, 2, kind).text) != 0;
    }
}

bool brine_frame_commit(const char *folder, const brine_manifest *manifest, brine_error *error) {
    char text[BRINE_MAX_PARTS * 80 + BRINE_MAX_STATISTICS * 80] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    if (!stream)
        return brine_fail_memory(error);
    print_manifest(stream, manifest);
    fclose(stream);
    remove_other_parts(folder, manifest);
    return brine_replace_file_unsynced(manifest_path(folder, manifest->frame).text,
                                       brine_write_printed, &(brine_printing){print_sealed, text},
                                       error);
}

/* ---- Reading one ---- */

static brine_key take_key(brine_text *rest) {
    brine_text word;
    brine_key key = {{0}};
    if (brine_text_word(rest, &word) && brine_text_length(word) == KEY_DIGITS) {
        for (size_t half = 0; half < 2; half++) {
            char digits[KEY_DIGITS / 2 + 1] = "";
            memcpy(digits, word.start + half * KEY_DIGITS / 2, KEY_DIGITS / 2);
            key.words[half] = strtoull(digits, NULL, 16);
        }
    }
    return key;
}

static bool are_equal(brine_key a, brine_key b) {
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

static double take_number(brine_text *rest) {
    brine_text word;
    double number = NAN;
    return brine_text_word(rest, &word) && brine_text_number(word, &number) ? number : NAN;
}

static brine_frame_status parse_line(brine_text line, brine_manifest *manifest) {
    brine_text word = {0}, name = {0};
    if (!brine_text_word(&line, &word))
        return BRINE_FRAME_DAMAGED;
    if (brine_text_is(word, "brine-frame"))
        return take_number(&line) > FORMAT ? BRINE_FRAME_TOO_NEW : BRINE_FRAME_WHOLE;
    if (brine_text_is(word, "key"))
        return are_equal(take_key(&line), manifest->key) ? BRINE_FRAME_WHOLE : BRINE_FRAME_ABSENT;
    if (brine_text_is(word, "part") && manifest->part_count < BRINE_MAX_PARTS) {
        for (int kind = 0; kind < BRINE_PART_KINDS; kind++)
            manifest->contents[manifest->part_count][kind] = take_key(&line);
        manifest->part_count++;
        return BRINE_FRAME_WHOLE;
    }
    if (manifest->statistic_count == BRINE_MAX_STATISTICS || !brine_text_word(&line, &name))
        return BRINE_FRAME_DAMAGED;
    brine_statistic *statistic = &manifest->statistics[manifest->statistic_count++];
    snprintf(statistic->name, sizeof statistic->name, "%.*s", brine_text_length(name), name.start);
    statistic->value = take_number(&line);
    return BRINE_FRAME_WHOLE;
}

static brine_frame_status parse(const char *text, size_t size, brine_manifest *manifest) {
    if (size <= KEY_DIGITS)
        return BRINE_FRAME_DAMAGED;
    size_t body = size - KEY_DIGITS - 1;
    brine_text rest = {text, text + body}, seal = {text + body, text + size}, line;
    if (!are_equal(take_key(&seal), brine_key_add((brine_key){{0}}, text, body)))
        return BRINE_FRAME_DAMAGED;
    brine_frame_status status = BRINE_FRAME_WHOLE;
    manifest->part_count = 0;
    manifest->statistic_count = 0;
    while (status == BRINE_FRAME_WHOLE && brine_text_line(&rest, &line))
        status = parse_line(line, manifest);
    return status == BRINE_FRAME_WHOLE && !manifest->part_count ? BRINE_FRAME_DAMAGED : status;
}

static bool check_part(const char *folder, const brine_manifest *manifest, int part,
                       brine_part_kind kind, brine_error *error) {
    brine_key expected = manifest->contents[part][kind], found = {{0}};
    brine_path path = brine_part_path(folder, manifest->frame, part, manifest->part_count, kind);
    return are_equal(expected, found) ||
           (brine_key_of_content(path.text, &found, error) &&
            (are_equal(expected, found) ||
             brine_fail(error, "%s is not as it was written", path.text)));
}

brine_frame_status brine_frame_check(const char *folder, brine_manifest *manifest, unsigned kinds,
                                     brine_error *error) {
    brine_path path = manifest_path(folder, manifest->frame);
    if (access(path.text, F_OK) != 0)
        return BRINE_FRAME_ABSENT;
    size_t size = 0;
    char *text = brine_read_file(path.text, &size, error);
    if (!text)
        return BRINE_FRAME_DAMAGED;
    brine_frame_status status = parse(text, size, manifest);
    free(text);
    if (status >= BRINE_FRAME_DAMAGED)
        brine_fail(error, "%s %s", path.text,
                   status == BRINE_FRAME_DAMAGED ? "is not as it was written"
                                                 : "is from a later version of Brine");
    for (int part = 0; status == BRINE_FRAME_WHOLE && part < manifest->part_count; part++)
        for (int kind = 0; kind < BRINE_PART_KINDS; kind++)
            if (kinds >> kind & 1 &&
                !check_part(folder, manifest, part, (brine_part_kind)kind, error))
                return BRINE_FRAME_DAMAGED;
    return status;
}

void brine_frame_note(brine_watch *watch, const char *folder, const brine_manifest *manifest,
                      brine_part_kind kind) {
    brine_watch_note(watch, manifest_path(folder, manifest->frame).text);
    for (int part = 0; part < manifest->part_count; part++)
        brine_watch_note(
            watch, brine_part_path(folder, manifest->frame, part, manifest->part_count, kind).text);
}

/* ---- The lock ---- */

/* Under the lock, these can only be left by a run that was killed. */
static void remove_unfinished(const char *folder) {
    DIR *listing = opendir(folder);
    long frame = 0;
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        if (brine_cache_file_kind(entry->d_name, &frame) == BRINE_UNFINISHED_FILE)
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
}

/* A file system without locks is used without them. */
static bool await_lock(const brine_context *context, int file, const char *folder,
                       brine_error *error) {
    for (long pauses = 0; flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; pauses++) {
        brine_error note;
        brine_fail(&note, "waiting for another run that is writing to %s", folder);
        if (pauses == 500)
            brine_log(context, BRINE_LOG_WARNING, note.message);
        if (!brine_context_proceeds(context, error))
            return false;
        usleep(LOCK_PAUSE);
    }
    return true;
}

int brine_cache_lock(const brine_context *context, const char *folder, const char *description,
                     brine_error *error) {
    brine_path marker = path_of("%s/" BRINE_CACHE_MARKER, folder);
    for (;;) {
        brine_make_folders(marker);
        int file = open(marker.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        struct stat status;
        bool ok = file >= 0 ? await_lock(context, file, folder, error)
                            : brine_fail(error, "cannot write to %s: %s", folder, strerror(errno));
        bool was_pruned = ok && (fstat(file, &status) != 0 || status.st_nlink == 0);
        if (ok && !was_pruned &&
            (status.st_size > 0 || dprintf(file, "%s", description) > 0 ||
             brine_fail(error, "%s: %s", marker.text, strerror(errno)))) {
            remove_unfinished(folder);
            return file;
        }
        if (file >= 0)
            close(file);
        if (!was_pruned)
            return -1;
    }
}
