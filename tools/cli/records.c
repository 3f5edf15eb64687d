#include "tools/cli/records.h"

#include "engine/base/error.h"
#include "engine/eval/program.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/io/sequence.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BEING_WRITTEN "being written\n"

/* ---- Records ---- */

static brine_path record_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return brine_path_of("%s.brine/%s.txt", brine_folder_of(path).text, slash ? slash + 1 : path);
}

/* NULL if there is none. The caller frees it. */
static char *read_record(const char *path) {
    size_t size = 0;
    return brine_read_file(record_of(path).text, &size, NULL);
}

static bool write_record(const char *path, brine_printer *print, const void *user,
                         brine_error *error) {
    return brine_replace_file_unsynced(record_of(path).text, brine_write_printed,
                                       &(brine_printing){print, user}, error);
}

static bool drop_record(const char *path, brine_error *error) {
    brine_path record = record_of(path);
    return access(record.text, F_OK) != 0 || unlink(record.text) == 0 || errno == ENOENT ||
           brine_fail(error, "%s: %s", record.text, strerror(errno));
}

typedef struct key_line {
    char text[40];
} key_line;

static key_line line_of(brine_key key) {
    key_line line;
    snprintf(line.text, sizeof line.text, "%016" PRIx64 "%016" PRIx64 "\n", key.words[0],
             key.words[1]);
    return line;
}

/* ---- Recipes ---- */

/* For the members of a set, whose order means nothing. */
static void add_unordered(brine_key *sum, brine_key key) {
    sum->words[0] += key.words[0];
    sum->words[1] += key.words[1];
}

static void add_flag(void *key, const char *name, const char *value) {
    *(brine_key *)key = brine_key_add_text(brine_key_add_text(*(brine_key *)key, name), value);
}

/* Compiling looks at files too, such as those beside a buoy's record. */
static brine_key key_as_compiled(const brine_graph *graph, const char *output) {
    brine_program *program = brine_program_compile(graph, &(brine_request){output}, 1, NULL);
    brine_key key = program ? program->nodes[0]->key : (brine_key){{0}};
    brine_program_destroy(program);
    return key;
}

/* By its nodes and not its text, so that editing a comment changes nothing. */
static brine_key key_of_graph(const brine_graph *graph) {
    brine_key sum = {{0}};
    for (size_t i = 0; i < graph->outputs.count; i++) {
        add_unordered(&sum, brine_key_add_text(graph->outputs.items[i].node->key,
                                               graph->outputs.items[i].name));
        add_unordered(&sum, key_as_compiled(graph, graph->outputs.items[i].name));
    }
    for (size_t i = 0; i < graph->settings.count; i++)
        add_unordered(&sum, graph->settings.items[i]->key);
    for (size_t i = 0; i < graph->nodes.all.count; i++)
        if (graph->nodes.all.items[i]->origin.label) /* --output takes labels too */
            add_unordered(&sum, graph->nodes.all.items[i]->key);
    return sum;
}

static bool add_plugins(const brine_context *context, brine_key *key, brine_error *error) {
    for (size_t i = 0; i < context->families.count; i++) {
        const char *path = inspect_plugin_path(context, i);
        brine_key code = {{0}};
        if (path && !brine_key_of_content(path, &code, error))
            return false;
        add_unordered(key, code);
    }
    return true;
}

static bool add_frame(void *sum, const char *path, long frame) {
    add_unordered(sum, brine_key_add_text((brine_key){{0}}, path));
    return true;
}

bool cli_recipe_of(const cli_session *session, cli_recipe *recipe, brine_error *error) {
    *recipe = (cli_recipe){brine_key_add_text(key_of_graph(session->graph), BRINE_VERSION)};
    cli_each_flag(session->options,
                  CLI_GRAPH | CLI_OUTPUTS | CLI_BAKE | CLI_WIDTH | CLI_PICTURE | CLI_RENDER,
                  CLI_INCIDENTAL, add_flag, &recipe->key);
    inspect_sources named = {0};
    bool ok = add_plugins(session->context, &recipe->key, error) &&
              inspect_sources_add_graph(&named, session->graph, error);
    for (size_t i = 0; ok && brine_watch_path(named.files, i); i++)
        if (brine_is_sequence(brine_watch_path(named.files, i)))
            inspect_each_frame(brine_watch_path(named.files, i), add_frame, &recipe->sequences);
        else if (strpbrk(brine_watch_path(named.files, i), "#%$")) /* it hides any sequence */
            add_frame(&recipe->key, brine_watch_path(named.files, i), 0);
    inspect_sources_release(&named);
    return ok;
}

/* ---- Frames. A record lists the files that were read, a line each, and ends with a key of their
 * versions and the recipe. ---- */

static brine_key start_key(const cli_recipe *recipe, const cli_moment *moment) {
    return brine_key_add(recipe->key, &moment->time, sizeof moment->time);
}

/* A version has no device or inode, which differ between the machines of a farm. For a file that
 * is missing, any other frame of its sequence may have been held. */
static brine_key add_version(brine_key key, const cli_recipe *recipe, const char *path) {
    struct stat status;
    key = brine_key_add_text(key, path);
    if (stat(path, &status) != 0)
        return brine_key_add(key, &recipe->sequences, sizeof recipe->sequences);
    int64_t version[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return brine_key_add(key, version, sizeof version);
}

cli_frame_state cli_state_of(const cli_recipe *recipe, const cli_moment *moment) {
    struct stat status;
    if (stat(moment->destination, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return CLI_FRAME_MISSING;
    char *record = recipe ? read_record(moment->destination) : NULL, *line = record;
    if (!record)
        return CLI_FRAME_UNRECORDED;
    brine_key key = start_key(recipe, moment);
    for (char *end = NULL; (end = strchr(line, '\n')) && end[1]; line = end + 1) {
        *end = '\0';
        key = add_version(key, recipe, line);
    }
    bool is_current = strcmp(line, line_of(key).text) == 0;
    free(record);
    return is_current ? CLI_FRAME_CURRENT : CLI_FRAME_OUTDATED;
}

bool cli_is_skipped(const cli_options *options, cli_frame_state state) {
    return options->skip_existing ? state != CLI_FRAME_MISSING
                                  : options->skip_unchanged && state == CLI_FRAME_CURRENT;
}

typedef struct made_frame {
    const cli_recipe *recipe;
    const cli_moment *moment;
    brine_watch *read;
} made_frame;

/* If a file has changed since it was read, the frame is outdated already. */
static void print_frame(FILE *stream, const void *user) {
    const made_frame *frame = user;
    brine_key key = start_key(frame->recipe, frame->moment);
    for (size_t i = 0; brine_watch_path(frame->read, i); i++) {
        key = add_version(key, frame->recipe, brine_watch_path(frame->read, i));
        fprintf(stream, "%s\n", brine_watch_path(frame->read, i));
    }
    fputs(brine_watch_changed(frame->read) ? "outdated\n" : line_of(key).text, stream);
}

bool cli_make_frame(const cli_session *session, const cli_recipe *recipe, const cli_moment *moment,
                    cli_action *action, brine_error *error) {
    if (!drop_record(moment->destination, error))
        return false;
    if (!recipe)
        return action(session, moment, error);
    made_frame frame = {recipe, moment, session->context->watch};
    brine_watch_forget(frame.read);
    return action(session, moment, error) &&
           write_record(moment->destination, print_frame, &frame, error);
}

/* ---- Brine's own files. A record is the key of the content. ---- */

bool cli_is_own(const char *path, cli_recogniser *recognises) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    char *record = read_record(path);
    if (!record)
        return recognises(path);
    brine_key content;
    bool is_own =
        strcmp(record, BEING_WRITTEN) == 0 ||
        (brine_key_of_content(path, &content, NULL) && strcmp(record, line_of(content).text) == 0);
    free(record);
    return is_own;
}

bool cli_check_own(const char *path, cli_recogniser *recognises, brine_error *error) {
    return access(path, F_OK) != 0 || cli_is_own(path, recognises) ||
           brine_fail(error,
                      "%s was not written by brine, or has been changed since: move it away, or "
                      "give -o another folder",
                      path);
}

bool cli_begin_own(const char *path, brine_error *error) {
    return write_record(path, brine_print_text, BEING_WRITTEN, error);
}

bool cli_end_own(const char *path, brine_error *error) {
    brine_key content;
    if (access(path, F_OK) != 0)
        return drop_record(path, error);
    return brine_key_of_content(path, &content, error) &&
           write_record(path, brine_print_text, line_of(content).text, error);
}

bool cli_print_own(const char *path, brine_printer *print, const void *user, brine_error *error) {
    bool ok = cli_begin_own(path, error) && brine_print_file(path, print, user, error);
    return cli_end_own(path, ok ? error : NULL) && ok;
}

bool cli_remove_own(const char *path, brine_error *error) {
    return (unlink(path) == 0 || errno == ENOENT ||
            brine_fail(error, "%s: %s", path, strerror(errno))) &&
           drop_record(path, error);
}
