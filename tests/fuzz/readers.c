/* A fuzz target for the readers that are written here: gzip, PLY, .geo, .bgeo, VTK, OBJ, tables and
 * NDBC's records. tools/fuzz gives it to libFuzzer, and the tests give it damaged files. */
#include "tests/fuzz/readers.h"

#include "engine/io/geometry_file.h"
#include "engine/io/gzip.h"
#include "engine/io/mesh/obj_tidy.h"
#include "nodes/ocean/ndbc.h"

#include <stdlib.h>

static void read_content(const char *content, size_t size) {
    brine_text text = {content, content + size};
    brine_error error = {""};
    const char *format = NULL;
    brine_geometry *points = brine_points_parse(text, NULL, &format, &error);
    if (points ? points->point_count > size : !*error.message)
        abort();
    brine_geometry_destroy(points);
    free(brine_obj_tidy(text, &error));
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
