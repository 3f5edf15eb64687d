/* Choosing a plain mesh file's reader. */
#include "engine/io/mesh/readers.h"

#include "engine/io/file.h"
#include "engine/io/geometry_file.h"

static brine_mesh_reader *reader_of(const char *path) {
    static const struct {
        const char *extension, *gzipped;
        brine_mesh_reader *read;
    } formats[] = {{".obj", ".obj.gz", brine_obj_read},
                   {".stl", ".stl.gz", brine_stl_read},
                   {".off", ".off.gz", brine_off_read}};
    for (size_t i = 0; i < BRINE_COUNT_OF(formats); i++)
        if (brine_has_extension(path, formats[i].extension) ||
            brine_has_extension(path, formats[i].gzipped))
            return formats[i].read;
    return NULL;
}

static brine_geometry *read_whole(brine_mesh_file *file, brine_error *error) {
    size_t size = 0;
    char *content = brine_read_file(file->path, &size, error);
    if (!content)
        return NULL;
    brine_geometry *mesh =
        size || brine_fail_empty(error)
            ? reader_of(file->path)(file, (brine_text){content, content + size}, error)
            : NULL;
    free(content);
    if (!mesh)
        brine_error_prepend(error, "%s: ", file->path);
    return mesh;
}

bool brine_is_ply(const char *path) {
    return brine_has_extension(path, ".ply") || brine_has_extension(path, ".ply.gz") ||
           brine_file_starts(path, "ply");
}

bool brine_is_plain_mesh(const char *path) {
    return reader_of(path) || brine_is_ply(path);
}

/* Colours are sRGB, except those that a PLY holds as floats. A PLY with no points is an empty
 * frame, as our own bakes write it. */
brine_geometry *brine_plain_mesh_read(brine_mesh_file *file, brine_error *error) {
    const char *path = file->path;
    bool is_ply = brine_is_ply(path);
    brine_points_file ply = {path};
    brine_geometry *mesh = is_ply ? brine_points_read(&ply, error) : read_whole(file, error);
    if (mesh && (!is_ply || ply.has_byte_colors))
        brine_make_colors_linear(file, mesh);
    if (!mesh || mesh->elements.count || (is_ply && !mesh->point_count))
        return mesh;
    brine_fail(error, "%s: there are no faces (b.points reads points)", path);
    brine_geometry_destroy(mesh);
    return NULL;
}
