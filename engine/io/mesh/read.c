/* Choosing a mesh file's reader. */
#include "engine/io/mesh/readers.h"

#include "engine/base/srgb.h"
#include "engine/geometry/combine.h"
#include "engine/io/file.h"
#include "engine/io/geometry_file.h"

static brine_mesh_reader *reader_of(const char *path) {
    static const struct {
        const char *extension, *gzipped;
        brine_mesh_reader *read;
    } formats[] = {{".obj", ".obj.gz", brine_obj_read},
                   {".stl", ".stl.gz", brine_stl_read},
                   {".off", ".off.gz", brine_off_read},
                   {".gltf", ".gltf.gz", brine_gltf_read},
                   {".glb", ".glb.gz", brine_gltf_read}};
    for (size_t i = 0; i < BRINE_COUNT_OF(formats); i++)
        if (brine_has_extension(path, formats[i].extension) ||
            brine_has_extension(path, formats[i].gzipped))
            return formats[i].read;
    return brine_file_starts(path, "glTF") ? brine_gltf_read : NULL;
}

static brine_geometry *read_scene(brine_mesh_file *file, brine_error *error) {
    brine_mesh_reader *read = reader_of(file->path);
    size_t size = 0;
    char *content = read ? brine_read_file(file->path, &size, error) : NULL;
    if (read && !content)
        return NULL;
    brine_geometry *mesh = NULL;
    if (!read)
        mesh = brine_assimp_read(file, error);
    else if (size)
        mesh = read(file, (brine_text){content, content + size}, error);
    else
        brine_fail(error, "the file is empty, as a failed export leaves it");
    free(content);
    if (!mesh)
        brine_error_prepend(error, "%s: ", file->path);
    return mesh;
}

bool brine_is_ply(const char *path) {
    return brine_has_extension(path, ".ply") || brine_has_extension(path, ".ply.gz") ||
           brine_file_starts(path, "ply");
}

static void make_colors_linear(const brine_geometry *mesh) {
    const brine_attribute *colors = brine_geometry_find_sized(mesh, "color", 3);
    for (int c = 0; colors && c < 3; c++)
        for (size_t i = 0; i < mesh->point_count; i++)
            brine_attribute_set(colors, c, i,
                                brine_from_srgb((float)brine_attribute_get(colors, c, i)));
}

/* Colours are sRGB, except glTF's and those that a PLY holds as floats. A PLY with no points is an
 * empty frame, as our own bakes write it. */
brine_geometry *brine_mesh_import(brine_mesh_file *file, brine_error *error) {
    const char *path = file->path;
    bool is_ply = brine_is_ply(path);
    brine_points_file ply = {path};
    brine_geometry *mesh = is_ply ? brine_points_read(&ply, error) : read_scene(file, error);
    if (mesh && !file->keeps_srgb &&
        (is_ply ? ply.has_byte_colors : reader_of(path) != brine_gltf_read))
        make_colors_linear(mesh);
    if (!mesh || mesh->elements.count || (is_ply && !mesh->point_count))
        return mesh;
    brine_fail(error, "%s: there are no faces (b.points reads points)", path);
    brine_geometry_destroy(mesh);
    return NULL;
}

brine_geometry *brine_mesh_read(const char *path, brine_error *error) {
    brine_mesh_file file = {path};
    brine_mesh_space space;
    brine_affine to_world;
    brine_geometry *mesh = brine_mesh_import(&file, error);
    brine_mesh_file_release(&file);
    bool ok = mesh && brine_mesh_read_space(path, &space, error) &&
              brine_mesh_space_to_world(&space, &to_world, error) &&
              (brine_geometry_transform(mesh, &to_world) || brine_fail_memory(error));
    return brine_geometry_keep_if(ok, mesh);
}
