#include "engine/io/mesh/assimp.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/base/memory.h"
#include "engine/io/file.h"
#include "engine/io/mesh/obj_tidy.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct welder {
    brine_map by_position;
    BRINE_ARRAY(struct aiVector3D) points;
    BRINE_ARRAY(uint32_t) corners;
    BRINE_ARRAY(size_t) ends; /* of the faces, among the corners */
    BRINE_ARRAY(float) uvs;
    bool has_uvs;
} welder;

static bool add_corner(welder *welder, struct aiVector3D point, brine_error *error) {
    const ai_real position[] = {point.x + 0.0F, point.y + 0.0F, point.z + 0.0F}; /* without -0 */
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs((double)position[axis]) <= BRINE_WORLD_LIMIT))
            return brine_fail(error, "a vertex is at (%g, %g, %g)", point.x, point.y, point.z);
    size_t index = welder->points.count;
    bool ok = brine_map_find(&welder->by_position, BRINE_KEY_OF(position), &index) ||
              (brine_map_put(&welder->by_position, BRINE_KEY_OF(position), index) &&
               BRINE_PUSH(welder->points, point));
    return (ok && BRINE_PUSH(welder->corners, (uint32_t)index)) || brine_fail_memory(error);
}

static bool add_mesh(welder *welder, const struct aiMesh *mesh, brine_error *error) {
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (face->mNumIndices < 3)
            continue;
        for (unsigned i = 0; i < face->mNumIndices; i++) {
            const struct aiVector3D *uvs = mesh->mTextureCoords[0];
            struct aiVector3D uv = uvs ? uvs[face->mIndices[i]] : (struct aiVector3D){0};
            welder->has_uvs |= uvs != NULL;
            if (!add_corner(welder, mesh->mVertices[face->mIndices[i]], error))
                return false;
            if (!BRINE_PUSH(welder->uvs, uv.x) || !BRINE_PUSH(welder->uvs, uv.y))
                return brine_fail_memory(error);
        }
        if (!BRINE_PUSH(welder->ends, welder->corners.count))
            return brine_fail_memory(error);
    }
    return true;
}

static brine_geometry *finish(welder *welder, brine_error *error) {
    brine_geometry *mesh = brine_geometry_create(welder->points.count);
    if (!mesh || !brine_geometry_copy_faces(mesh, welder->ends.items, welder->ends.count,
                                            welder->corners.items)) {
        brine_geometry_destroy(mesh);
        brine_fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < welder->points.count; i++) {
        mesh->position[0][i] = welder->points.items[i].x;
        mesh->position[1][i] = welder->points.items[i].y;
        mesh->position[2][i] = welder->points.items[i].z;
    }
    if (welder->has_uvs) {
        mesh->elements.uvs = welder->uvs.items;
        welder->uvs.items = NULL;
    }
    return mesh;
}

/* From the text of an OBJ, or if that is NULL from the path. Assimp keeps its last error in a
 * global. */
static const struct aiScene *import(const char *path, const char *obj, brine_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const unsigned steps = aiProcess_PreTransformVertices | aiProcess_ValidateDataStructure;
    pthread_mutex_lock(&lock);
    const struct aiScene *scene =
        obj ? aiImportFileFromMemory(obj, (unsigned)strlen(obj), steps, "obj")
            : aiImportFile(path, steps);
    if (!scene)
        brine_fail(error, "%.*s", (int)strcspn(aiGetErrorString(), "\r\n"), aiGetErrorString());
    pthread_mutex_unlock(&lock);
    return scene;
}

/* It frees the content. */
static const struct aiScene *import_obj(char *content, size_t size, brine_error *error) {
    char *obj = brine_obj_tidy((brine_text){content, content + size}, error);
    free(content);
    bool ok =
        obj && (strchr(obj, 'f') || brine_fail(error, "there are no faces")) &&
        (strlen(obj) <= UINT_MAX || brine_fail(error, "it has over 4 GB of text; save it as PLY"));
    const struct aiScene *scene = ok ? import(NULL, obj, error) : NULL;
    free(obj);
    return scene;
}

brine_geometry *brine_assimp_read(const char *path, brine_error *error) {
    size_t size = 0;
    char *obj = NULL;
    if (brine_has_extension(path, ".obj") && !(obj = brine_read_file(path, &size, error)))
        return NULL;
    const struct aiScene *scene = obj ? import_obj(obj, size, error) : import(path, NULL, error);
    welder welder = {0};
    bool ok = scene != NULL;
    for (unsigned i = 0; ok && i < scene->mNumMeshes; i++)
        ok = add_mesh(&welder, scene->mMeshes[i], error);
    brine_geometry *mesh = ok ? finish(&welder, error) : NULL;
    if (!mesh)
        brine_error_prepend(error, "%s: ", path);
    aiReleaseImport(scene);
    brine_map_release(&welder.by_position);
    free(welder.points.items);
    free(welder.corners.items);
    free(welder.ends.items);
    free(welder.uvs.items);
    return mesh;
}
