/* A fuzz target for the readers that are written here: gzip, PLY, .geo, .bgeo, VTK, OBJ, STL, OFF,
 * glTF, tables and NDBC's records. tools/fuzz gives it to libFuzzer, and the tests give it damaged
 * files. */
#include "tests/fuzz/readers.h"

#include "engine/geometry/faces.h"
#include "engine/io/geometry_file.h"
#include "engine/io/gzip.h"
#include "engine/io/mesh/readers.h"
#include "nodes/ocean/ndbc.h"

#include <stdlib.h>

static void read_meshes(brine_text text) {
    static brine_mesh_reader *const readers[] = {brine_obj_read, brine_stl_read, brine_off_read,
                                                 brine_gltf_read};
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
