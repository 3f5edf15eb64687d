/* FBX, Collada and the other formats that Assimp reads. It gives most of them a vertex for every
 * corner, so each object's faces are stitched together again. */
#include "engine/io/mesh/readers.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <pthread.h>
#include <sys/stat.h>

/* ---- Assimp opens every file through these, so that we know which it reads ---- */

static FILE *stream_of(const struct aiFile *file) {
    return (FILE *)file->UserData;
}

static size_t read_items(struct aiFile *file, char *items, size_t size, size_t count) {
    return fread(items, size, count, stream_of(file));
}

static size_t tell(struct aiFile *file) {
    return (size_t)ftello(stream_of(file));
}

static size_t size_of(struct aiFile *file) {
    struct stat status;
    return fstat(fileno(stream_of(file)), &status) == 0 ? (size_t)status.st_size : 0;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseeko(stream_of(file), (off_t)offset, whence) == 0 ? aiReturn_SUCCESS
                                                               : aiReturn_FAILURE;
}

static struct aiFile *open_file(struct aiFileIO *system, const char *path, const char *mode) {
    struct aiFile *file = malloc(sizeof *file);
    FILE *stream =
        file ? brine_open_reference((brine_mesh_file *)system->UserData, path, NULL) : NULL;
    if (!stream) {
        free(file);
        return NULL;
    }
    *file = (struct aiFile){.ReadProc = read_items,
                            .TellProc = tell,
                            .FileSizeProc = size_of,
                            .SeekProc = seek,
                            .UserData = (aiUserData)stream};
    return file;
}

static void close_file(struct aiFileIO *system, struct aiFile *file) {
    fclose(stream_of(file));
    free(file);
}

/* Assimp keeps its last error in a global. */
static const struct aiScene *import(brine_mesh_file *file, brine_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct aiFileIO system = {open_file, close_file, (aiUserData)file};
    pthread_mutex_lock(&lock);
    const struct aiScene *scene =
        aiImportFileEx(file->path, aiProcess_ValidateDataStructure, &system);
    if (!scene)
        brine_fail(error, "%.*s", (int)strcspn(aiGetErrorString(), "\r\n"), aiGetErrorString());
    pthread_mutex_unlock(&lock);
    return scene;
}

/* ---- The scene ---- */

/* NULL if the mesh has no such array. */
static const double *vector_at(const struct aiVector3D *vectors, unsigned index, double vector[3]) {
    if (!vectors)
        return NULL;
    vector[0] = vectors[index].x;
    vector[1] = vectors[index].y;
    vector[2] = vectors[index].z;
    return vector;
}

static bool add_mesh(brine_draft *draft, const struct aiMesh *mesh, brine_error *error) {
    if (!(mesh->mPrimitiveTypes & (aiPrimitiveType_TRIANGLE | aiPrimitiveType_POLYGON)))
        return true;
    size_t first = draft->point_count;
    double position[3], uv[3], normal[3];
    bool ok = true;
    for (unsigned i = 0; ok && i < mesh->mNumVertices; i++) {
        const struct aiColor4D *color = mesh->mColors[0] ? &mesh->mColors[0][i] : NULL;
        ok =
            brine_draft_point(draft, vector_at(mesh->mVertices, i, position),
                              color ? (const double[]){color->r, color->g, color->b} : NULL, error);
    }
    for (const struct aiFace *face = mesh->mFaces; ok && face < mesh->mFaces + mesh->mNumFaces;
         face++) {
        for (const unsigned *at = face->mIndices; ok && at < face->mIndices + face->mNumIndices;
             at++)
            ok = brine_draft_corner(draft, first + *at, vector_at(mesh->mTextureCoords[0], *at, uv),
                                    vector_at(mesh->mNormals, *at, normal), error);
        ok = ok && brine_draft_face(draft, error);
    }
    return ok;
}

static brine_affine affine_of(const struct aiMatrix4x4 *m) {
    return (brine_affine){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

/* A node's meshes are one object, which Assimp has divided by its materials. */
static bool add_node(brine_scene *scene, const struct aiScene *source, const struct aiNode *node,
                     const brine_affine *to_world, brine_error *error) {
    brine_draft draft = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < node->mNumMeshes; i++)
        ok = add_mesh(&draft, source->mMeshes[node->mMeshes[i]], error);
    ok = brine_scene_place(scene, brine_draft_finish(&draft, ok, BRINE_LOOSE, error), to_world,
                           error);
    for (unsigned i = 0; ok && i < node->mNumChildren; i++) {
        brine_affine local = affine_of(&node->mChildren[i]->mTransformation),
                     child = brine_affine_then(&local, to_world);
        ok = add_node(scene, source, node->mChildren[i], &child, error);
    }
    return ok;
}

/* Newer Assimps put an FBX file's units and axes in its root, but we apply those ourselves. */
brine_geometry *brine_assimp_read(brine_mesh_file *file, brine_error *error) {
    const struct aiScene *source = import(file, error);
    if (!source)
        return NULL;
    brine_affine root = brine_mesh_states_space(file->path)
                            ? brine_affine_scaling(1)
                            : affine_of(&source->mRootNode->mTransformation);
    brine_scene scene = {0};
    bool ok = add_node(&scene, source, source->mRootNode, &root, error);
    aiReleaseImport(source);
    return brine_scene_finish(&scene, ok, error);
}
