/* Points and meshes from files. */
#include "brine_kernel.h"

#include "engine/base/error.h"
#include "engine/bridge/mesh_read.h"
#include "engine/geometry/share.h"
#include "engine/io/csv.h"
#include "engine/io/geometry_file.h"
#include "engine/io/sequence.h"

typedef struct file {
    const char *path;
    int missing;
} file;

static brine_geometry *nothing(brine_error *error) {
    brine_geometry *geometry = brine_geometry_create(0);
    if (!geometry)
        brine_fail_memory(error);
    return geometry;
}

static brine_geometry *read_points(const void *path, brine_error *error) {
    size_t size = 0;
    char *content = path ? brine_read_file(path, &size, error) : NULL;
    if (!content)
        return path ? NULL : nothing(error);
    bool is_ply = strncmp(content, "ply", 3) == 0;
    brine_geometry *points =
        is_ply ? brine_ply_read(path, error)
               : brine_csv_read_points((brine_text){content, content + size}, error);
    if (!points && !is_ply)
        brine_error_prepend(error, "%s: ", (const char *)path);
    free(content);
    return points;
}

static brine_geometry *read_mesh(const void *path, brine_error *error) {
    return path ? brine_mesh_read(path, error) : nothing(error);
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->animated = brine_is_sequence(((const file *)node->parameters)->path);
    return true;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const file *self = setup->node->parameters;
    brine_geometry_maker *const *read = setup->node->type->variant;
    return brine_share_geometry_file(setup, self->path, self->missing, *read, error);
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(file, path, BRINE_PATH), .doc = "A file or a sequence.",
     .flags = BRINE_REQUIRED},
    BRINE_MISSING_PARAMETER(file),
    {0},
};

#define FILE_NODE(read)                                                                            \
    .traits = {BRINE_GEOMETRY}, .parameters = {sizeof(file), parameters},                          \
    .variant = &(brine_geometry_maker *const){read}, .infer = infer, .build = build

const brine_node_type BRINE_TYPE(points) = {
    .name = "points",
    .doc = "Points from PLY, or from a table of x y z.",
    .example = "b.points { path = 'floats.ply' }",
    FILE_NODE(read_points),
};

const brine_node_type BRINE_TYPE(mesh) = {
    .name = "mesh",
    .doc = "A mesh from OBJ, STL, PLY, glTF, FBX or another format that Assimp reads.",
    .example = "b.mesh { path = 'raft.obj' }",
    FILE_NODE(read_mesh),
};
