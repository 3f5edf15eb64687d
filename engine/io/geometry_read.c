#include "engine/io/geometry_file.h"

#include "engine/base/error.h"
#include "engine/bridge/vdb.h"
#include "engine/io/file.h"
#include "engine/io/mesh/assimp.h"

#include <stdlib.h>
#include <string.h>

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
        points = brine_points_parse((brine_text){content, content + size}, file->columns,
                                    &file->format, error);
        free(content);
    }
    if (!points)
        brine_error_prepend(error, "%s: ", file->path);
    return points;
}

/* Assimp would drop a PLY's own attributes, such as its velocity. */
brine_geometry *brine_mesh_read(const char *path, brine_error *error) {
    bool is_ply = brine_file_starts(path, "ply") || strcasestr(path, ".ply.gz");
    brine_geometry *mesh = is_ply ? brine_points_read(&(brine_points_file){path}, error)
                                  : brine_assimp_read(path, error);
    if (!mesh || mesh->elements.count || (is_ply && !mesh->point_count))
        return mesh;
    brine_fail(error, "%s: there are no faces (b.points reads points)", path);
    brine_geometry_destroy(mesh);
    return NULL;
}
