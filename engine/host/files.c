/* Reading and writing files for a host. Each call enters the library's locale. */
#include "brine_tools.h"
#include "engine/geometry/geometry.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/graph/written.h"
#include "engine/io/csv.h"
#include "engine/io/picture.h"
#include "engine/io/sequence.h"

#include <dirent.h>

double *brine_read_positions(const char *path, FILE *stream, size_t *count, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    size_t size = 0;
    char *text = stream ? brine_read_stream(stream, path, &size, error)
                        : brine_read_file(path, &size, error);
    if (!text)
        return NULL;
    brine_geometry *points = brine_csv_read_points((brine_text){text, text + size}, error);
    free(text);
    *count = points ? points->point_count : 0;
    double *positions = points ? calloc(3 * *count + 1, sizeof *positions) : NULL;
    for (size_t axis = 0; positions && *count && axis < 3; axis++)
        memcpy(positions + axis * *count, points->position[axis], *count * sizeof *positions);
    if (!points)
        brine_error_prepend(error, "%s: ", path);
    else if (!positions)
        brine_fail_memory(error);
    brine_geometry_destroy(points);
    return positions;
}

float *brine_read_environment(const brine_graph *graph, size_t size[2], brine_error *error) {
    const char *path = brine_graph_setting_text(graph, "sky", "environment");
    brine_exr_choice choice = {NULL};
    if (!path) {
        brine_fail(error, "the sky has no environment");
        return NULL;
    }
    for (size_t i = 0; i < graph->settings.count; i++)
        choice.is_legacy |= graph->settings.items[i]->written->format == 1;
    BRINE_USE_LOCALE(brine_c_locale());
    brine_picture picture = {0};
    brine_watch_note(graph->nodes.context->watch, path);
    if (!brine_picture_read(path, choice, &picture, error))
        return NULL;
    size[0] = picture.width;
    size[1] = picture.height;
    return picture.pixels;
}

bool brine_write_exr(const char *path, const size_t size[2], const brine_picture_channel *channels,
                     size_t count, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    return brine_replace_file(path, brine_exr_write,
                              &(brine_channels){size[0], size[1], channels, count}, error);
}

typedef struct host_writer {
    brine_file_writer *write;
    const void *user;
} host_writer;

static bool call_writer(const char *path, const void *user, brine_error *error) {
    BRINE_USE_LOCALE(brine_host_locale());
    const host_writer *writer = user;
    return writer->write(path, writer->user, error);
}

bool brine_write_file(const char *path, brine_file_use use, brine_file_writer *write,
                      const void *user, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    return (use == BRINE_FOR_RECORD ? brine_replace_file_unsynced : brine_replace_file)(
        path, call_writer, &(host_writer){write, user}, error);
}

bool brine_file_key(const char *path, brine_key *key, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    return brine_key_of_content(path, key, error);
}

bool brine_frame_path(const char *pattern, long frame, char path[BRINE_PATH_SIZE],
                      brine_error *error) {
    brine_path found;
    if (!brine_sequence_path(pattern, frame, &found, error))
        return false;
    snprintf(path, BRINE_PATH_SIZE, "%s", found.text);
    return true;
}

bool brine_each_frame_file(const char *pattern, brine_frame_visitor *visit, void *user) {
    brine_path folder = brine_folder_of(pattern);
    DIR *listing = opendir(folder.text);
    bool ok = true;
    for (const struct dirent *entry = NULL; ok && listing && (entry = readdir(listing));) {
        brine_path path =
            brine_path_of("%s%s", strchr(pattern, '/') ? folder.text : "", entry->d_name);
        long frame = 0;
        ok = !brine_sequence_has(pattern, path.text, &frame) || visit(user, path.text, frame);
    }
    if (listing)
        closedir(listing);
    return ok;
}
