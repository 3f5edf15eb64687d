#include "engine/store/frames.h"

#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/store/claims.h"
#include "engine/store/ledger.h"
#include "engine/store/seal.h"
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT 3

enum {
    KEY_DIGITS = 32,
    LOCK_PAUSE = 20000 /* microseconds */
};

/* ---- Names ---- */

brine_path brine_cache_root(const brine_context *context, const char *graph_folder) {
    const char *chosen = context->solver_cache;
    return chosen ? brine_path_of("%s", chosen) : brine_path_of("%scache", graph_folder);
}

brine_path brine_graph_cache_root(const brine_graph *graph) {
    return brine_graph_is_frozen(graph)
               ? brine_path_of("%scache", graph->nodes.folder)
               : brine_cache_root(graph->nodes.context, graph->nodes.folder);
}

brine_path brine_part_path(const char *folder, int frame, int part, int count, const char *ending) {
    return count > 1 ? brine_path_of("%s/frame.%04d.part%d.%s", folder, frame, part + 1, ending)
                     : brine_path_of("%s/frame.%04d.%s", folder, frame, ending);
}

int brine_frame_before(int first, double time, const brine_tempo *tempo, double *age) {
    double exact = brine_clamp(brine_time_frame(tempo, time), first, BRINE_LAST_FRAME);
    double frame = floor(exact + 1e-6);
    *age =
        exact - frame > 1e-6 ? brine_frame_time(tempo, exact) - brine_frame_time(tempo, frame) : 0;
    return (int)frame;
}

brine_path brine_manifest_path(const char *folder, int frame) {
    return brine_path_of("%s/frame.%04d.txt", folder, frame);
}

static bool is_ending(brine_text text) {
    const char *digits = text.start + strlen("points");
    return brine_text_is_any(text, BRINE_WORDS_OF(BRINE_GRIDS_FILE, BRINE_CHECKPOINT_FILE)) ||
           (brine_text_starts(text, "points") &&
            digits + strspn(digits, "0123456789") == text.end) ||
           (brine_text_starts(text, "grid-") && strncmp(text.end - 4, ".vdb", 4) == 0);
}

brine_cache_file brine_cache_file_kind(const char *name, long *frame) {
    char *rest = NULL;
    if (strcmp(name, BRINE_LEDGER_FILE) == 0 || strcmp(name, BRINE_CLAIMS_FILE) == 0)
        return BRINE_RECORD_FILE;
    if (strncmp(name, "frame.", 6) != 0 || !strchr("-0123456789", name[6]))
        return BRINE_FOREIGN_FILE;
    *frame = strtol(name + 6, &rest, 10);
    if (strncmp(rest, ".part", 5) == 0 && strtol(rest + 5, &rest, 10) < 1)
        return BRINE_FOREIGN_FILE;
    if (*rest != '.')
        return BRINE_FOREIGN_FILE;
    brine_text ending = brine_text_of(rest + 1);
    bool is_unfinished = brine_has_extension(ending.start, ".tmp");
    if (is_unfinished) { /* as in .vdb.123-0.tmp */
        for (ending.end -= 4; strchr("-0123456789", ending.end[-1]);)
            ending.end--;
        if (ending.end == ending.start || *--ending.end != '.')
            return BRINE_FOREIGN_FILE;
    }
    bool is_manifest = brine_text_is(ending, "txt");
    return !is_manifest && !is_ending(ending) ? BRINE_FOREIGN_FILE
           : is_unfinished                    ? BRINE_UNFINISHED_FILE
           : is_manifest                      ? BRINE_MANIFEST_FILE
                                              : BRINE_PART_FILE;
}

/* ---- Endings ---- */

brine_grid_name brine_name_on_level(const char *name, int level) {
    brine_grid_name named;
    snprintf(named.text, sizeof named.text, "%.*s%s%.0d", BRINE_NAME_SIZE, name, level ? "_" : "",
             level);
    return named;
}

brine_ending brine_grid_ending(const char *name) {
    brine_ending ending;
    snprintf(ending.text, sizeof ending.text, "grid-%.*s.vdb", BRINE_NAME_SIZE, name);
    return ending;
}

brine_ending brine_points_ending(int place) {
    brine_ending ending;
    snprintf(ending.text, sizeof ending.text, "points%.0d", place ? place + 1 : 0);
    return ending;
}

bool brine_endings_next(const char **rest, brine_ending *ending) {
    int length = 0;
    bool has_more = sscanf(*rest, "%79s%n", ending->text, &length) == 1;
    *rest += length;
    return has_more;
}

bool brine_endings_have(const brine_endings *endings, const char *ending) {
    brine_ending each;
    for (const char *rest = endings->words; brine_endings_next(&rest, &each);)
        if (strcmp(each.text, ending) == 0)
            return true;
    return false;
}

void brine_endings_add(brine_endings *endings, const char *ending) {
    size_t used = strlen(endings->words), room = sizeof endings->words - used;
    if (strlen(ending) + 1 < room && !brine_endings_have(endings, ending))
        snprintf(endings->words + used, room, " %s", ending);
}

/* ---- Writing a manifest ---- */

static void print_manifest(FILE *stream, const brine_manifest *manifest) {
    fprintf(stream, "brine-frame %d\nkey " BRINE_KEY_FORMAT "\n", FORMAT,
            BRINE_KEY_WORDS(manifest->key));
    for (const brine_part *part = manifest->parts; part < manifest->parts + manifest->part_count;
         part++)
        fprintf(stream, "part " BRINE_KEY_FORMAT " " BRINE_KEY_FORMAT "\n",
                BRINE_KEY_WORDS(part->state), BRINE_KEY_WORDS(part->grids));
    const brine_box *box = &manifest->extent;
    if (!brine_box_is_empty(box))
        fprintf(stream, "extent %.10g %.10g %.10g %.10g %.10g %.10g\n", box->low[0], box->low[1],
                box->low[2], box->high[0], box->high[1], box->high[2]);
    fprintf(stream, "sealed%s\n", manifest->sealed.words);
    for (size_t i = 0; i < manifest->statistic_count; i++)
        fprintf(stream, "statistic %s %.10g\n", manifest->statistics[i].name,
                manifest->statistics[i].value);
    for (brine_text rest = brine_text_of(manifest->warnings.lines), line;
         brine_text_line(&rest, &line);)
        fprintf(stream, "warning %.*s\n", brine_text_length(line), line.start);
}

/* The last line is the key of those before it. */
static void print_sealed(FILE *stream, const void *text) {
    brine_key key = brine_key_add((brine_key){{0}}, text, strlen(text));
    fprintf(stream, "%s" BRINE_KEY_FORMAT "\n", (const char *)text, BRINE_KEY_WORDS(key));
}

void brine_frame_remove(const char *folder, int frame, const char *ending) {
    unlink(brine_part_path(folder, frame, 0, 1, ending).text);
    for (int part = 0, misses = 0; misses < 4; part++)
        misses += unlink(brine_part_path(folder, frame, part, 2, ending).text) != 0;
}

bool brine_frame_commit(const char *folder, const brine_manifest *manifest, brine_error *error) {
    assert(0 < manifest->part_count && manifest->part_count <= BRINE_MAX_RANKS);
    char text[(BRINE_MAX_RANKS + 3) * 80 + BRINE_MAX_STATISTICS * 80 + sizeof(brine_endings) +
              2 * sizeof(brine_warnings)] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    if (!stream)
        return brine_fail_memory(error);
    print_manifest(stream, manifest);
    fclose(stream);
    return brine_replace_file_unsynced(brine_manifest_path(folder, manifest->frame).text,
                                       brine_write_printed, &(brine_printing){print_sealed, text},
                                       error);
}

/* ---- Reading one ---- */

brine_key brine_take_key(brine_text *rest) {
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

static double take_number(brine_text *rest) {
    brine_text word;
    double number = NAN;
    return brine_text_word(rest, &word) && brine_text_number(word, &number) ? number : NAN;
}

static brine_frame_status parse_line(brine_text line, brine_manifest *manifest) {
    brine_text word = {0}, name = {0};
    if (!brine_text_word(&line, &word))
        return BRINE_FRAME_DAMAGED;
    if (brine_text_is(word, "brine-frame")) {
        double format = take_number(&line);
        manifest->has_seals = format >= 3;
        return format > FORMAT ? BRINE_FRAME_TOO_NEW : BRINE_FRAME_WHOLE;
    }
    if (brine_text_is(word, "extent")) {
        for (int i = 0; i < 6; i++)
            (i < 3 ? manifest->extent.low : manifest->extent.high)[i % 3] = take_number(&line);
        return BRINE_FRAME_WHOLE;
    }
    if (brine_text_is(word, "sealed")) {
        snprintf(manifest->sealed.words, sizeof manifest->sealed.words, "%.*s",
                 brine_text_length(line), line.start);
        return BRINE_FRAME_WHOLE;
    }
    if (brine_text_is(word, "key")) {
        brine_key wanted = manifest->key;
        manifest->key = brine_take_key(&line);
        return brine_key_is_0(wanted) || brine_keys_are_equal(wanted, manifest->key)
                   ? BRINE_FRAME_WHOLE
                   : BRINE_FRAME_ABSENT;
    }
    if (brine_text_is(word, "warning")) {
        brine_warnings_add(&manifest->warnings, brine_text_trim(line));
        return BRINE_FRAME_WHOLE;
    }
    if (brine_text_is(word, "part") && manifest->part_count < BRINE_MAX_RANKS) {
        manifest->parts[manifest->part_count].state = brine_take_key(&line);
        manifest->parts[manifest->part_count++].grids = brine_take_key(&line);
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
    if (!brine_keys_are_equal(brine_take_key(&seal), brine_key_add((brine_key){{0}}, text, body)))
        return BRINE_FRAME_DAMAGED;
    brine_frame_status status = BRINE_FRAME_WHOLE;
    manifest->part_count = 0;
    manifest->extent = brine_box_empty();
    manifest->statistic_count = 0;
    *manifest->warnings.lines = *manifest->sealed.words = '\0';
    while (status == BRINE_FRAME_WHOLE && brine_text_line(&rest, &line))
        status = parse_line(line, manifest);
    return status == BRINE_FRAME_WHOLE && !manifest->part_count ? BRINE_FRAME_DAMAGED : status;
}

bool brine_frame_exists(const char *folder, int frame) {
    return access(brine_manifest_path(folder, frame).text, F_OK) == 0;
}

brine_frame_status brine_frame_read(const char *folder, brine_manifest *manifest,
                                    brine_error *error) {
    brine_path path = brine_manifest_path(folder, manifest->frame);
    if (!brine_frame_exists(folder, manifest->frame))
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
    return status;
}

/* ---- Its files ---- */

static brine_key owner_of(const brine_manifest *manifest, int part, const char *ending) {
    return brine_key_add_text(brine_key_join(manifest->key, manifest->parts[part].state), ending);
}

bool brine_frame_seal(const char *folder, const brine_manifest *manifest, int part,
                      const char *ending, brine_writer *write, const void *user,
                      brine_error *error) {
    return brine_seal_write(
        brine_part_path(folder, manifest->frame, part, manifest->part_count, ending).text,
        owner_of(manifest, part, ending), write, user, error);
}

static brine_frame_status check_part(const char *folder, const brine_manifest *manifest, int part,
                                     const char *ending, brine_error *error) {
    brine_path path = brine_part_path(folder, manifest->frame, part, manifest->part_count, ending);
    bool is_grids = strcmp(ending, BRINE_GRIDS_FILE) == 0;
    brine_key expected = is_grids ? manifest->parts[part].grids : manifest->parts[part].state,
              found = {{0}};
    if (manifest->has_seals && !is_grids)
        return brine_seal_check(path.text, owner_of(manifest, part, ending), error);
    bool is_whole =
        brine_key_is_0(expected) || (brine_key_of_content(path.text, &found, error) &&
                                     (brine_keys_are_equal(expected, found) ||
                                      brine_fail(error, "%s is not as it was written", path.text)));
    return is_whole ? BRINE_FRAME_WHOLE : BRINE_FRAME_DAMAGED;
}

brine_frame_status brine_frame_check(const char *folder, const brine_manifest *manifest,
                                     const char *ending, brine_error *error) {
    brine_frame_status status = BRINE_FRAME_WHOLE;
    for (int part = 0; status == BRINE_FRAME_WHOLE && part < manifest->part_count; part++)
        status = check_part(folder, manifest, part, ending, error);
    if (status == BRINE_FRAME_DAMAGED)
        brine_error_prepend(error, "frame %d is damaged: ", manifest->frame);
    return status;
}

void brine_frame_note(brine_watch *watch, const char *folder, const brine_manifest *manifest,
                      const char *ending) {
    brine_watch_note(watch, brine_manifest_path(folder, manifest->frame).text);
    for (int part = 0; part < manifest->part_count; part++)
        brine_watch_note(
            watch,
            brine_part_path(folder, manifest->frame, part, manifest->part_count, ending).text);
}

/* ---- The marker ---- */

/* Ends the text before a label, and returns what followed that. */
static const char *cut_field(char *text, const char *label) {
    char *found = strstr(text, label);
    if (!found)
        return "";
    *found = '\0';
    return found + strlen(label);
}

bool brine_marker_read(const char *folder, brine_marker *marker) {
    const char title[] = "Brine cache";
    int file = open(brine_path_of("%s/" BRINE_CACHE_MARKER, folder).text,
                    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, marker->text, sizeof marker->text);
    close(file);
    if (size < (ssize_t)sizeof title || strncmp(marker->text, title, strlen(title)) != 0)
        return false;
    marker->text[size - 1] = '\0';
    marker->graph = cut_field(marker->text, "\ngraph ");
    marker->overrides = cut_field(marker->text, "\nwith ");
    marker->solver = cut_field(marker->text, "\nsolver ");
    marker->format = (int)brine_max(1, (double)strtol(marker->text + strlen(title), NULL, 10));
    return *marker->solver;
}

static bool write_marker(int file, const brine_marker *marker) {
    return dprintf(file, "Brine cache %d\nsolver %.200s\nwith %.1024s\ngraph %s\n", FORMAT,
                   marker->solver, marker->overrides, marker->graph) > 0;
}

/* ---- The lock ---- */

/* Once the lock is held, an unfinished file can only be from a run that was killed. */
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

int brine_cache_lock(const brine_context *context, const char *folder, const brine_marker *marker,
                     brine_error *error) {
    brine_path path = brine_path_of("%s/" BRINE_CACHE_MARKER, folder);
    if (access(brine_path_of("%s/" BRINE_PUBLISHED_FILE, folder).text, F_OK) == 0) {
        brine_fail(error, "%s is part of a published shot: choose another --cache", folder);
        return -1;
    }
    for (;;) {
        brine_make_folders(path);
        int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        struct stat status;
        bool ok = file >= 0 ? await_lock(context, file, folder, error)
                            : brine_fail(error, "cannot write to %s: %s", folder, strerror(errno));
        bool was_pruned = ok && (fstat(file, &status) != 0 || status.st_nlink == 0);
        if (ok && !was_pruned &&
            (status.st_size > 0 || write_marker(file, marker) ||
             brine_fail(error, "%s: %s", path.text, strerror(errno)))) {
            remove_unfinished(folder);
            return file;
        }
        if (file >= 0)
            close(file);
        if (!was_pruned)
            return -1;
    }
}
