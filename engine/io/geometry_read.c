#include "engine/io/geometry_file.h"

#include "engine/bridge/vdb.h"
#include "engine/io/file.h"

#include <stdlib.h>

brine_geometry *brine_points_read(brine_points_file *file, brine_error *error) {
    brine_geometry *points = NULL;
    if (brine_file_starts(file->path, BRINE_VDB_MAGIC)) {
        file->format = "vdb";
        if (!(points = brine_vdb_read_points(file->path, file->grid, error)))
            return NULL;
        points = brine_gather_columns(points, error);
    } else {
        size_t size = 0;
        char *content = brine_read_file(file->path, &size, error);
        if (!content)
            return NULL;
        points = brine_points_parse((brine_text){content, content + size}, file, error);
        free(content);
    }
    if (!points)
        brine_error_prepend(error, "%s: ", file->path);
    return points;
}
