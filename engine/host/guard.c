#include "engine/host/guard.h"

#include "engine/graph/context.h"
#include "engine/host/looks.h"
#include "engine/io/sequence.h"
#include "engine/store/frames.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct brine_guard {
    brine_interval frames; /* that are being made */
    brine_arena texts;
    BRINE_ARRAY(const char *) paths; /* of those outputs that exist, and so would be replaced */
    brine_map by_identity;           /* places in `paths` */
    bool has_pictures;               /* among them */
};

/* False if there is no such file. */
static bool identify(const char *path, brine_key *identity) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    uint64_t numbers[] = {status.st_dev, status.st_ino};
    *identity = BRINE_KEY_OF(numbers);
    return true;
}

bool brine_is_same_file(const char *a, const char *b) {
    brine_key first, second;
    return identify(a, &first) && identify(b, &second) && brine_keys_are_equal(first, second);
}

/* ---- Stored work, of whatever graph. These take paths as realpath gives them. ---- */

static bool is_solvers_frame(const char *path) {
    brine_path folder = brine_folder_of(path);
    long frame = 0;
    return brine_cache_file_kind(path + strlen(folder.text), &frame) != BRINE_FOREIGN_FILE &&
           (access(brine_path_of("%s" BRINE_CACHE_MARKER, folder.text).text, F_OK) == 0 ||
            brine_file_starts(brine_path_of("%sframe.%04ld.txt", folder.text, frame).text,
                              "brine-frame "));
}

static bool is_frozen(const char *graph) {
    size_t size = 0;
    char *text = brine_read_file(graph, &size, NULL);
    bool found = text && strstr(text, " frozen: true");
    free(text);
    return found;
}

/* The layout is shot.yaml, data/N/FILE and cache/SOLVER/FILE. */
static bool is_published(const char *path) {
    for (const char *rest = path; rest; rest = strchr(rest + 1, '/'))
        if ((strcmp(rest, "/shot.yaml") == 0 || fnmatch("/data/[0-9]*/*", rest, 0) == 0 ||
             fnmatch("/cache/*-*/*", rest, 0) == 0) &&
            is_frozen(brine_path_of("%.*s/shot.yaml", (int)(rest - path), path).text))
            return true;
    return false;
}

/* ---- The outputs ---- */

brine_guard *brine_guard_create(brine_interval frames, brine_error *error) {
    brine_guard *guard = calloc(1, sizeof *guard);
    if (guard)
        guard->frames = frames;
    else
        brine_fail_memory(error);
    return guard;
}

/* The output that is this file, or NULL. */
static const char *output_at(const brine_guard *guard, const char *path) {
    brine_key identity;
    size_t place = 0;
    return identify(path, &identity) && brine_map_find(&guard->by_identity, identity, &place)
               ? guard->paths.items[place]
               : NULL;
}

/* Hard links may be shared, since a new file takes only the one name. */
static bool check_unshared(const brine_guard *guard, const char *path, const char *real,
                           brine_error *error) {
    const char *other = output_at(guard, path);
    brine_path theirs;
    return !other || strcmp(other, path) == 0 || !realpath(other, theirs.text) ||
           strcmp(theirs.text, real) != 0 ||
           brine_fail(error, "%s and %s are one file, through a link, and both would be written",
                      other, path);
}

bool brine_guard_add(brine_guard *guard, const char *path, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    brine_key identity;
    brine_path real;
    if (brine_is_stream(path) || !identify(path, &identity) || !realpath(path, real.text))
        return brine_check_writable(path, error);
    if (is_published(real.text))
        return brine_fail(error, "%s is part of a published shot: write to another name", path);
    if (is_solvers_frame(real.text))
        return brine_fail(error, "%s is one of a solver's frames: write to another name", path);
    if (!brine_check_writable(path, error) || !check_unshared(guard, path, real.text, error))
        return false;
    guard->has_pictures |= brine_has_extension(path, ".png") || brine_has_extension(path, ".exr");
    const char *copy = brine_arena_text(&guard->texts, path);
    return (copy && BRINE_PUSH(guard->paths, copy) &&
            brine_map_put(&guard->by_identity, identity, guard->paths.count - 1)) ||
           brine_fail_memory(error);
}

size_t brine_guard_replaced(const brine_guard *guard) {
    return guard->paths.count;
}

void brine_guard_destroy(brine_guard *guard) {
    if (!guard)
        return;
    brine_arena_release(&guard->texts);
    brine_map_release(&guard->by_identity);
    free(guard->paths.items);
    free(guard);
}

/* ---- Against the sources ---- */

typedef struct comparison {
    const brine_guard *guard;
    brine_context *context;
    const char *source; /* as the graph has it */
    brine_error *error;
} comparison;

static bool check_file(const comparison *job, const char *path) {
    const char *output = output_at(job->guard, path);
    if (!output)
        return true;
    brine_fail(job->error, "%s is read by the graph", output);
    if (strcmp(output, job->source) != 0)
        brine_error_append(job->error, ", through %s", job->source);
    return brine_error_append(job->error, ": write to another name");
}

/* A mesh that does not load is for the graph to report, if it uses it. */
static void load_mesh(brine_context *context, const char *path) {
    brine_graph *graph = brine_graph_create(context, "", NULL);
    const brine_value argument = {"path", BRINE_VALUE_TEXT, .text = path};
    const brine_node *mesh =
        graph ? brine_graph_add_node(graph, "mesh", NULL, &argument, 1, NULL) : NULL;
    brine_program *program = mesh && brine_graph_set_output(graph, "mesh", mesh, NULL)
                                 ? brine_program_compile(graph, &(brine_request){"mesh"}, 1, NULL)
                                 : NULL;
    brine_snapshot *snapshot = program ? brine_snapshot_create(program, NULL, NULL) : NULL;
    if (snapshot)
        brine_looks_note_files(context, brine_snapshot_geometry(snapshot, 0, NULL));
    brine_snapshot_destroy(snapshot);
    brine_program_destroy(program);
    brine_graph_destroy(graph);
}

/* glTF keeps its buffers in files of any name, and others their pictures, which only reading them
 * tells. */
static bool check_referred(const comparison *job, const char *path) {
    bool names_pictures = brine_has_extension(path, ".obj") || brine_has_extension(path, ".fbx") ||
                          brine_has_extension(path, ".dae");
    if (!brine_has_extension(path, ".gltf") && !brine_has_extension(path, ".glb") &&
        !(names_pictures && job->guard->has_pictures))
        return true;
    brine_watch *usual = job->context->watch, *read = brine_watch_create();
    if (!read)
        return brine_fail_memory(job->error);
    job->context->watch = read;
    load_mesh(job->context, path);
    job->context->watch = usual;
    bool ok = true;
    for (size_t i = 0; ok && brine_watch_path(read, i); i++)
        ok = check_file(job, brine_watch_path(read, i));
    brine_watch_destroy(read);
    return ok;
}

/* Only the frames that are being made are read, so that a task costs no more than its share. */
static bool check_frame(void *user, const char *path, long frame) {
    const comparison *job = user;
    brine_interval made = job->guard->frames;
    return check_file(job, path) && ((double)frame < made.low - 1 ||
                                     (double)frame > made.high + 1 || check_referred(job, path));
}

bool brine_guard_check_sources(const brine_guard *guard, const brine_sources *sources,
                               brine_context *context, brine_error *error) {
    if (!guard->paths.count)
        return true;
    const char *graph = output_at(guard, sources->graph.text);
    if (graph)
        return brine_fail(error, "%s is the graph itself: write to another name", graph);
    for (size_t i = 0; sources->files && brine_watch_path(sources->files, i); i++) {
        comparison job = {guard, context, brine_watch_path(sources->files, i), error};
        if (!check_file(&job, job.source) ||
            !(brine_is_sequence(job.source) ? brine_each_frame_file(job.source, check_frame, &job)
                                            : check_referred(&job, job.source)))
            return false;
    }
    return true;
}

bool brine_guard_check(const brine_guard *guard, const brine_graph *graph, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    brine_sources sources = {brine_path_of("%s", graph->path)};
    bool ok = brine_sources_add_graph(&sources, graph, error) &&
              brine_sources_add_reads(&sources, graph->nodes.context, error) &&
              brine_guard_check_sources(guard, &sources, graph->nodes.context, error);
    brine_sources_release(&sources);
    return ok;
}
