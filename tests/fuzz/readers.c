/* A fuzz target for the readers that are written here: gzip, PLY, .geo, .bgeo, VTK, OBJ, STL, OFF,
 * glTF, FBX, Alembic, tables and NDBC's records. tools/fuzz gives it to libFuzzer, and the tests
 * give it damaged files. */
#include "tests/fuzz/readers.h"

#include "engine/geometry/faces.h"
#include "engine/io/asset/formats.h"
#include "engine/io/geometry_file.h"
#include "engine/io/gzip.h"
#include "engine/io/mesh/readers.h"
#include "nodes/ocean/ndbc.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Its reader takes a file. */
static bool parse_alembic(brine_mesh_file *file, brine_text content, brine_asset **asset,
                          brine_error *error) {
    if (!brine_text_starts(content, "Ogawa"))
        return brine_fail(error, "it is of another format");
    int descriptor = memfd_create("archive", 0);
    if (write(descriptor, content.start, (size_t)(content.end - content.start)) < 0)
        abort();
    bool ok = brine_alembic_read(
        &(brine_mesh_file){brine_path_of("/proc/self/fd/%d", descriptor).text}, asset, error);
    close(descriptor);
    return ok;
}

static void pose(const brine_asset *asset, double time) {
    if (!asset)
        abort();
    brine_posing posing = {asset, {BRINE_USUAL_CLIPS, time}};
    for (size_t i = brine_posing_start(&posing, NULL) ? 0 : SIZE_MAX;
         i < asset->objects.count && i < 64; i++) {
        brine_object_kind kind = asset->objects.items[i].kind;
        if (kind == BRINE_CAMERA_OBJECT)
            asset->format->lens(asset, i, posing.cue, &(brine_lens){0}, NULL);
        if (!(kind & (BRINE_MESH_OBJECT | BRINE_POINTS_OBJECT | BRINE_CURVES_OBJECT)))
            continue;
        brine_geometry *shape = brine_posing_gather(&posing, &i, 1, 1, true, NULL);
        free(shape && kind == BRINE_MESH_OBJECT ? brine_triangles_of(shape, NULL) : NULL);
        brine_geometry_destroy(shape);
    }
    brine_posing_release(&posing);
}

static void read_assets(brine_text text) {
    static brine_asset_parser *const parsers[] = {brine_gltf_parse, brine_fbx_parse, parse_alembic};
    for (size_t i = 0; i < BRINE_COUNT_OF(parsers); i++) {
        brine_error error = {""};
        brine_mesh_file file = {"", .is_alone = true};
        brine_asset *asset = NULL;
        if (parsers[i](&file, text, &asset, &error))
            pose(asset, 0.3);
        else if (!*error.message)
            abort();
        brine_asset_destroy(asset);
        brine_mesh_file_release(&file);
    }
}

static void read_meshes(brine_text text) {
    static brine_mesh_reader *const readers[] = {brine_obj_read, brine_stl_read, brine_off_read};
    for (size_t i = 0; i < BRINE_COUNT_OF(readers); i++) {
        brine_error error = {""};
        brine_mesh_file file = {"", .is_alone = true};
        brine_geometry *mesh = readers[i](&file, text, &error);
        if (!mesh && !*error.message)
            abort();
        free(mesh ? brine_triangles_of(mesh, NULL) : NULL);
        brine_geometry_destroy(mesh);
        brine_mesh_file_release(&file);
    }
}

static void read_content(const char *content, size_t size) {
    brine_text text = {content, content + size};
    brine_error error = {""};
    brine_geometry *points = brine_points_parse(text, &(brine_points_file){0}, &error);
    if (points ? points->point_count > size : !*error.message)
        abort();
    brine_geometry_destroy(points);
    read_meshes(text);
    read_assets(text);
    brine_ndbc_row row;
    if (brine_is_ndbc(text) && brine_ndbc_check_densities(text, &error)) {
        brine_ndbc_read(text, "1", &row, &error);
        brine_ndbc_read(text, "1996-01-01 00:00", &row, &error);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *content = calloc(size + 1, 1);
    if (!content)
        return 0;
    memcpy(content, data, size);
    read_content(content, size);
    char *unpacked = brine_is_gzip(content, size) ? brine_gunzip(content, &size, NULL) : NULL;
    if (unpacked)
        read_content(unpacked, size);
    free(unpacked);
    free(content);
    return 0;
}
