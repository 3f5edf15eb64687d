/* Collada and the other formats that Assimp reads. It gives most of them a vertex for every
 * corner, so each object's faces are stitched together again. */
#include "engine/io/asset/rig.h"

#include "engine/base/map.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/material.h>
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

/* ---- Meshes ---- */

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

typedef struct reader {
    const struct aiScene *scene;
    brine_rig *rig;
    brine_map objects;             /* by their names */
    const brine_finish **finishes; /* by their materials' numbers */
    brine_error *error;
} reader;

static bool find_object(const reader *self, const char *name, size_t *object) {
    return brine_map_find(&self->objects, brine_key_add_text((brine_key){{0}}, name), object);
}

static bool add_bones(reader *self, const struct aiMesh *source, size_t first, brine_rig_node *node,
                      brine_rig_mesh *mesh) {
    bool ok = true;
    for (unsigned i = 0; ok && i < source->mNumBones; i++) {
        const struct aiBone *bone = source->mBones[i];
        for (unsigned k = 0; ok && k < bone->mNumWeights; k++)
            ok = BRINE_PUSH(mesh->weights,
                            (brine_influence){(uint32_t)first + bone->mWeights[k].mVertexId,
                                              (uint32_t)node->joints.count,
                                              {bone->mWeights[k].mWeight}});
        ok = ok && BRINE_PUSH(node->joints, (brine_joint){bone->mName.data,
                                                          .bind = affine_of(&bone->mOffsetMatrix)});
    }
    return ok || brine_fail_memory(self->error);
}

static bool add_targets(reader *self, const struct aiMesh *source, size_t first,
                        brine_rig_node *node, brine_rig_mesh *mesh) {
    bool ok = true;
    for (unsigned k = 0; ok && k < source->mNumAnimMeshes; k++) {
        const struct aiAnimMesh *target = source->mAnimMeshes[k];
        node->values[BRINE_NODE_VALUES + k] = target->mWeight;
        double from[3], to[3];
        for (unsigned i = 0;
             ok && i < source->mNumVertices && i < target->mNumVertices &&
             vector_at(target->mVertices, i, to) && vector_at(source->mVertices, i, from);
             i++)
            ok = brine_rig_add_offset(
                mesh, first + i, k,
                (const double[]){to[0] - from[0], to[1] - from[1], to[2] - from[2]}, self->error);
    }
    return ok;
}

/* A picture within the file is named by a star and its number, and has no height if it is packed.
 */
static bool read_material(reader *self, const struct aiMaterial *material, brine_finish *finish) {
    struct aiColor4D color;
    struct aiString text;
    if (aiGetMaterialString(material, AI_MATKEY_NAME, &text) == aiReturn_SUCCESS &&
        strcmp(text.data, AI_DEFAULT_MATERIAL_NAME) == 0)
        return true;
    if (aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color) == aiReturn_SUCCESS)
        memcpy(finish->color, (double[]){color.r, color.g, color.b}, sizeof finish->color);
    if (aiGetMaterialString(material, AI_MATKEY_TEXTURE_DIFFUSE(0), &text) != aiReturn_SUCCESS)
        return true;
    size_t number = *text.data == '*' ? strtoul(text.data + 1, NULL, 10) : SIZE_MAX;
    if (number >= self->scene->mNumTextures || self->scene->mTextures[number]->mHeight)
        return brine_finish_keep(finish, brine_text_of(text.data), &finish->picture_path,
                                 self->error);
    const struct aiTexture *texture = self->scene->mTextures[number];
    const char *bytes = (const char *)texture->pcData;
    return brine_finish_keep_picture(finish, (brine_text){bytes, bytes + texture->mWidth},
                                     self->error);
}

static bool read_materials(reader *self, brine_mesh_file *file) {
    bool ok = (self->finishes = calloc(self->scene->mNumMaterials + 1, sizeof(brine_finish *))) ||
              brine_fail_memory(self->error);
    for (unsigned i = 0; ok && i < self->scene->mNumMaterials; i++) {
        brine_finish *finish = brine_finish_create(&file->finishes, file->path, self->error);
        ok =
            (self->finishes[i] = finish) && read_material(self, self->scene->mMaterials[i], finish);
    }
    return ok;
}

/* A node's meshes are one object, which Assimp has divided by its materials. */
static bool add_meshes(reader *self, const struct aiNode *source, brine_rig_node *node) {
    brine_rig_mesh *mesh = brine_rig_add_mesh(self->rig, self->error);
    brine_draft draft = {0};
    bool ok = (node->mesh = mesh);
    for (unsigned i = 0; ok && i < source->mNumMeshes; i++) {
        const struct aiMesh *part = self->scene->mMeshes[source->mMeshes[i]];
        size_t first = draft.point_count;
        draft.finish = self->finishes[part->mMaterialIndex];
        ok = add_mesh(&draft, part, self->error) &&
             (draft.point_count == first || (add_bones(self, part, first, node, mesh) &&
                                             add_targets(self, part, first, node, mesh)));
    }
    for (size_t value = BRINE_NODE_VALUES; ok && value < node->value_count; value++)
        ok = BRINE_PUSH(node->morphs, (brine_morph){.value = value, .peak = 1}) ||
             brine_fail_memory(self->error);
    return mesh && brine_rig_finish_mesh(self->rig, mesh, &draft, ok, BRINE_LOOSE, self->error);
}

/* ---- Nodes ---- */

static bool add_node(reader *self, const struct aiNode *source, size_t parent) {
    size_t object = self->rig->nodes.count, morphs = 0;
    for (unsigned i = 0; i < source->mNumMeshes; i++)
        morphs = (size_t)brine_max((double)morphs,
                                   self->scene->mMeshes[source->mMeshes[i]]->mNumAnimMeshes);
    brine_rig_node *node =
        brine_rig_add_node(self->rig, source->mName.data, parent, morphs, self->error);
    bool ok =
        node &&
        brine_rig_set_matrix(self->rig, node, affine_of(&source->mTransformation), self->error) &&
        (!source->mNumMeshes || add_meshes(self, source, node)) &&
        (brine_map_put(&self->objects, brine_key_add_text((brine_key){{0}}, source->mName.data),
                       object) ||
         brine_fail_memory(self->error));
    for (unsigned i = 0; ok && i < source->mNumChildren; i++)
        ok = add_node(self, source->mChildren[i], object);
    return ok;
}

/* A bone that is no node leaves its mesh as it was modelled. */
static void find_joints(reader *self) {
    for (brine_rig_node *node = self->rig->nodes.items;
         node < self->rig->nodes.items + self->rig->nodes.count; node++)
        for (size_t i = 0; i < node->joints.count; i++)
            if (!find_object(self, node->joints.items[i].name, &node->joints.items[i].object))
                node->joints.count = 0;
}

/* ---- Clips ---- */

static bool add_vector_keys(reader *self, size_t object, size_t value,
                            const struct aiVectorKey *keys, size_t count, double second) {
    bool ok = true;
    for (size_t c = 0; ok && c < 3; c++) {
        brine_track track = {.value = value + c};
        ok = brine_rig_make_curve(self->rig, count, track.curves, self->error);
        for (size_t i = 0; ok && i < count; i++) {
            track.curves->keys[i].time = keys[i].mTime / second;
            track.curves->keys[i].value = vector_at(&keys[i].mValue, 0, (double[3]){0})[c];
        }
        ok = ok && brine_rig_add_track(self->rig, object, track, self->error);
    }
    return ok;
}

static bool add_channel(reader *self, const struct aiNodeAnim *channel, double second) {
    brine_track turn = {.value = BRINE_ROTATION};
    size_t object = 0;
    bool ok = true;
    if (!find_object(self, channel->mNodeName.data, &object))
        return true;
    for (size_t c = 0; ok && c < 4; c++) {
        ok = brine_rig_make_curve(self->rig, channel->mNumRotationKeys, &turn.curves[c],
                                  self->error);
        for (size_t i = 0; ok && i < channel->mNumRotationKeys; i++) {
            const struct aiQuaternion *q = &channel->mRotationKeys[i].mValue;
            turn.curves[c].keys[i].time = channel->mRotationKeys[i].mTime / second;
            turn.curves[c].keys[i].value = (const double[]){q->x, q->y, q->z, q->w}[c];
        }
    }
    return ok && brine_rig_add_track(self->rig, object, turn, self->error) &&
           add_vector_keys(self, object, BRINE_TRANSLATION, channel->mPositionKeys,
                           channel->mNumPositionKeys, second) &&
           add_vector_keys(self, object, BRINE_SCALE, channel->mScalingKeys,
                           channel->mNumScalingKeys, second);
}

static bool add_clip(reader *self, const struct aiAnimation *clip, size_t number) {
    bool ok = brine_rig_add_clip(
        self->rig, clip->mName.length ? clip->mName.data : brine_path_of("%zu", number).text,
        self->error);
    for (unsigned i = 0; ok && i < clip->mNumChannels; i++)
        ok = add_channel(self, clip->mChannels[i],
                         clip->mTicksPerSecond > 0 ? clip->mTicksPerSecond : 25);
    if (ok && clip->mNumMorphMeshChannels + clip->mNumMeshChannels)
        self->rig->asset.clips.items[number - 1].problem =
            "has morphs, which play only from glTF, FBX, Alembic and USD";
    return ok;
}

bool brine_assimp_read(brine_mesh_file *file, brine_asset **asset, brine_error *error) {
    reader self = {import(file, error), .error = error};
    bool ok = self.scene && (self.rig = brine_rig_create("a format of Assimp's", asset, error)) &&
              read_materials(&self, file) &&
              add_node(&self, self.scene->mRootNode, BRINE_NO_OBJECT);
    if (ok)
        find_joints(&self);
    for (unsigned i = 0; ok && i < self.scene->mNumAnimations; i++)
        ok = add_clip(&self, self.scene->mAnimations[i], i + 1);
    bool is_gltf =
        brine_has_extension(file->path, ".gltf") || brine_file_starts(file->path, "glTF");
    for (size_t i = 0; ok && !is_gltf && i < self.rig->meshes.count; i++)
        brine_make_colors_linear(file, self.rig->meshes.items[i]->rest);
    brine_map_release(&self.objects);
    free(self.finishes);
    aiReleaseImport(self.scene);
    return ok && brine_rig_finish(self.rig, error);
}
