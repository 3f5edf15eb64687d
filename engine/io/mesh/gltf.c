/* The meshes of a glTF 2 file's scene, at rest. Their vertices are the file's own, in its order. */
#include "engine/io/mesh/gltf_data.h"

#include "engine/base/map.h"
#include "engine/bridge/draco.h"

#define DRACO "KHR_draco_mesh_compression"
#define INSTANCING "EXT_mesh_gpu_instancing"
#define QUANTIZATION "KHR_mesh_quantization"

typedef struct reader {
    brine_gltf gltf;
    bool is_quantized;
    brine_geometry **meshes; /* by their numbers; NULL until a node needs one */
    brine_scene scene;
    brine_error *error;
} reader;

/* They stay as they are if the object has no such array. */
static bool read_numbers(const json_t *object, const char *name, double *numbers, size_t count,
                         brine_error *error) {
    const json_t *array = json_object_get(object, name);
    for (size_t i = 0; array && i < count; i++) {
        if (!json_is_number(json_array_get(array, i)))
            return brine_fail(error, "a '%s' is not a list of %zu numbers", name, count);
        numbers[i] = json_number_value(json_array_get(array, i));
    }
    return true;
}

/* ---- Extensions ---- */

/* We read the first four. The others are families that say nothing of a mesh's shape or place. */
static bool is_understood(const char *extension) {
    static const char *const starts[] = {
        QUANTIZATION,     DRACO,          INSTANCING,        "EXT_meshopt_compression",
        "KHR_materials_", "KHR_texture_", "EXT_texture_",    "MSFT_texture_",
        "KHR_lights_",    "EXT_lights_",  "KHR_techniques_", "KHR_animation_",
        "KHR_xmp"};
    for (size_t i = 0; i < BRINE_COUNT_OF(starts); i++)
        if (brine_text_starts(brine_text_of(extension), starts[i]))
            return true;
    return false;
}

static bool check_extensions(reader *self) {
    const json_t *required = json_object_get(self->gltf.root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !is_understood(name))
            return brine_fail(self->error,
                              "it requires the glTF extension %.*s, which is not supported; export "
                              "it without that",
                              (int)strcspn(name, "\r\n"), name);
        self->is_quantized |= name && strcmp(name, QUANTIZATION) == 0;
    }
    return true;
}

/* ---- Primitives ---- */

enum {
    POSITION,
    NORMAL,
    UV,
    COLOR,
    ATTRIBUTES
};

enum {
    TRIANGLES = 4, /* the modes before it are points and lines */
    TRIANGLE_STRIP,
    TRIANGLE_FAN
};

static const struct {
    const char *name;
    size_t components;
} attributes[ATTRIBUTES] = {{"POSITION", 3}, {"NORMAL", 3}, {"TEXCOORD_0", 2}, {"COLOR_0", 3}};

typedef struct primitive {
    const json_t *source;
    double mode;
    brine_accessor values[ATTRIBUTES], indices;
    double uv_offset[2], uv_scale[2];
    size_t first_point; /* in the draft */
} primitive;

static const json_t *attribute_of(const json_t *owner, size_t attribute) {
    return json_object_get(json_object_get(owner, "attributes"), attributes[attribute].name);
}

/* Draco holds the indices and some of the attributes, whose accessors then only describe them. */
static bool read_draco(reader *self, const json_t *packing, primitive *part) {
    brine_draco_attribute wanted[ATTRIBUTES];
    for (size_t a = 0; a < ATTRIBUTES; a++) {
        const json_t *id = attribute_of(packing, a), *number = attribute_of(part->source, a);
        if (id && number &&
            !brine_gltf_describe(&self->gltf, number, attributes[a].components, &part->values[a]))
            return false;
        wanted[a] =
            (brine_draco_attribute){(uint32_t)brine_clamp(json_number_value(id), 0, UINT32_MAX),
                                    part->values[a].components};
    }
    brine_text bytes;
    brine_draco_mesh mesh = {wanted, ATTRIBUTES};
    if (!brine_gltf_view(&self->gltf, json_object_get(packing, "bufferView"), &bytes) ||
        !brine_draco_decode(bytes.start, (size_t)(bytes.end - bytes.start), &mesh, self->error) ||
        !brine_gltf_keep(&self->gltf, mesh.corners))
        return false;
    for (size_t a = 0; a < ATTRIBUTES; a++)
        part->values[a] = (brine_accessor){
            (const char *)wanted[a].values,       mesh.point_count,         wanted[a].components,
            wanted[a].components * sizeof(float), brine_scalar_of("float"), part->values[a].whole};
    part->indices = (brine_accessor){(const char *)mesh.corners, mesh.corner_count, 1,
                                     sizeof(uint32_t), brine_scalar_of("uint")};
    part->mode = TRIANGLES;
    return true;
}

/* Quantized uvs are brought back to their range by the transform of the material's textures. */
static bool read_uv_range(const reader *self, primitive *part) {
    const json_t *number = json_object_get(part->source, "material");
    const json_t *material =
        self->is_quantized && number ? brine_gltf_item(&self->gltf, "materials", number) : NULL;
    const json_t *texture =
        json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    const json_t *transform = brine_gltf_extension(
        texture ? texture : json_object_get(material, "normalTexture"), "KHR_texture_transform");
    return read_numbers(transform, "offset", part->uv_offset, 2, self->error) &&
           read_numbers(transform, "scale", part->uv_scale, 2, self->error);
}

static bool read_primitive(reader *self, primitive *part) {
    const json_t *packing = brine_gltf_extension(part->source, DRACO);
    if (!(packing ? read_draco(self, packing, part)
                  : brine_gltf_accessor(&self->gltf, json_object_get(part->source, "indices"), 1,
                                        &part->indices)))
        return false;
    for (size_t a = 0; a < ATTRIBUTES; a++) {
        brine_accessor *values = &part->values[a];
        if (!values->data && !brine_gltf_accessor(&self->gltf, attribute_of(part->source, a),
                                                  attributes[a].components, values))
            return false;
        if (values->data && values->count < part->values[POSITION].count)
            return brine_fail(self->error, "a mesh has fewer %s values than positions",
                              attributes[a].name);
    }
    return read_uv_range(self, part);
}

/* Primitives that differ only in their material share their points. `firsts` finds those. */
static bool add_points(brine_draft *draft, primitive *part, brine_map *firsts, brine_error *error) {
    const brine_accessor *positions = &part->values[POSITION], *colors = &part->values[COLOR];
    const uintptr_t identity[] = {(uintptr_t)positions->data, positions->count,
                                  (uintptr_t)colors->data};
    if (brine_map_find(firsts, BRINE_KEY_OF(identity), &part->first_point))
        return true;
    part->first_point = draft->point_count;
    bool ok = brine_map_put(firsts, BRINE_KEY_OF(identity), part->first_point) ||
              brine_fail_memory(error);
    double position[4], color[4];
    for (size_t i = 0; ok && i < positions->count; i++)
        ok = brine_draft_point(draft, brine_accessor_read(positions, i, position),
                               brine_accessor_read(colors, i, color), error);
    return ok;
}

/* glTF's v runs down its pictures, and ours runs up. */
static bool add_corner(brine_draft *draft, const primitive *part, size_t place,
                       brine_error *error) {
    double index[4] = {(double)place}, uv[4] = {0}, normal[4];
    brine_accessor_read(&part->indices, place, index);
    if (!(*index >= 0 && *index < (double)part->values[POSITION].count))
        return brine_fail(error, "a face has a vertex that is not among the %zu",
                          part->values[POSITION].count);
    size_t vertex = (size_t)*index;
    bool has_uv = brine_accessor_read(&part->values[UV], vertex, uv);
    uv[0] = part->uv_offset[0] + part->uv_scale[0] * uv[0];
    uv[1] = 1 - (part->uv_offset[1] + part->uv_scale[1] * uv[1]);
    return brine_draft_corner(draft, part->first_point + vertex, has_uv ? uv : NULL,
                              brine_accessor_read(&part->values[NORMAL], vertex, normal), error);
}

static bool add_faces(brine_draft *draft, const primitive *part, brine_error *error) {
    size_t count = part->indices.data ? part->indices.count : part->values[POSITION].count;
    bool ok = true;
    for (size_t i = 0; ok && i + 2 < count; i += part->mode == TRIANGLES ? 3 : 1) {
        size_t swap = part->mode == TRIANGLE_STRIP ? i % 2 : 0;
        const size_t places[] = {part->mode == TRIANGLE_FAN ? 0 : i + swap, i + 1 - swap, i + 2};
        for (size_t k = 0; ok && k < 3; k++)
            ok = add_corner(draft, part, places[k], error);
        ok = ok && brine_draft_face(draft, error);
    }
    return ok;
}

static brine_geometry *read_mesh(reader *self, const json_t *mesh) {
    const json_t *primitives = json_object_get(mesh, "primitives");
    brine_draft draft = {0};
    brine_map firsts = {0};
    bool ok = true, is_indexed = false;
    for (size_t i = 0; ok && i < json_array_size(primitives); i++) {
        const json_t *source = json_array_get(primitives, i),
                     *mode = json_object_get(source, "mode");
        primitive part = {source, mode ? json_number_value(mode) : TRIANGLES, .uv_scale = {1, 1}};
        if (part.mode < TRIANGLES || !attribute_of(source, POSITION))
            continue;
        ok = read_primitive(self, &part) && add_points(&draft, &part, &firsts, self->error) &&
             add_faces(&draft, &part, self->error);
        is_indexed |= part.indices.data != NULL;
    }
    brine_map_release(&firsts);
    return brine_draft_finish(&draft, ok, is_indexed ? BRINE_INDEXED : BRINE_LOOSE, self->error);
}

/* ---- Nodes ---- */

typedef struct pose {
    double translation[4], rotation[4], scale[4]; /* the rotation is a quaternion, with w last */
} pose;

static const pose rest = {{0}, {0, 0, 0, 1}, {1, 1, 1}};

static brine_affine affine_of(const pose *pose) {
    const double *q = pose->rotation;
    double square = brine_dot(q, q) + q[3] * q[3], twice = square > 0 ? 2 / square : 0;
    brine_affine map;
    for (int c = 0; c < 3; c++) {
        int next = (c + 1) % 3, last = (c + 2) % 3;
        map.rows[c][c] = (1 - twice * (q[next] * q[next] + q[last] * q[last])) * pose->scale[c];
        map.rows[next][c] = twice * (q[c] * q[next] + q[last] * q[3]) * pose->scale[c];
        map.rows[last][c] = twice * (q[c] * q[last] - q[next] * q[3]) * pose->scale[c];
        map.rows[c][3] = pose->translation[c];
    }
    return map;
}

static bool read_place(const json_t *node, const brine_affine *parent, brine_affine *to_world,
                       brine_error *error) {
    pose pose = rest;
    double columns[16] = {0};
    if (!read_numbers(node, "translation", pose.translation, 3, error) ||
        !read_numbers(node, "rotation", pose.rotation, 4, error) ||
        !read_numbers(node, "scale", pose.scale, 3, error) ||
        !read_numbers(node, "matrix", columns, 16, error))
        return false;
    brine_affine local = affine_of(&pose);
    for (size_t k = 0; k < 12 && json_object_get(node, "matrix"); k++)
        local.rows[k % 3][k / 3] = columns[k / 3 * 4 + k % 3];
    *to_world = brine_affine_then(&local, parent);
    return true;
}

static bool place_copy(reader *self, const brine_geometry *mesh, const brine_affine *to_world) {
    brine_geometry *copy = brine_geometry_derive(mesh);
    return copy ? brine_scene_place(&self->scene, copy, to_world, self->error)
                : brine_fail_memory(self->error);
}

static bool place_instances(reader *self, const brine_geometry *mesh, const json_t *lists,
                            const brine_affine *to_world) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    brine_accessor parts[3];
    size_t count = SIZE_MAX;
    for (size_t k = 0; k < 3; k++) {
        if (!brine_gltf_accessor(&self->gltf, json_object_get(lists, names[k]), 3 + k % 2,
                                 parts + k))
            return false;
        count = parts[k].data && parts[k].count < count ? parts[k].count : count;
    }
    bool ok = count != SIZE_MAX || place_copy(self, mesh, to_world);
    for (size_t i = 0; ok && count != SIZE_MAX && i < count; i++) {
        pose pose = rest;
        brine_accessor_read(&parts[0], i, pose.translation);
        brine_accessor_read(&parts[1], i, pose.rotation);
        brine_accessor_read(&parts[2], i, pose.scale);
        brine_affine local = affine_of(&pose), map = brine_affine_then(&local, to_world);
        ok = place_copy(self, mesh, &map);
    }
    return ok;
}

static bool place_mesh(reader *self, const json_t *node, const brine_affine *to_world) {
    const json_t *number = json_object_get(node, "mesh");
    const json_t *source = number ? brine_gltf_item(&self->gltf, "meshes", number) : NULL;
    if (!source)
        return !number;
    brine_geometry **mesh = &self->meshes[(size_t)json_number_value(number)];
    return (*mesh || (*mesh = read_mesh(self, source))) &&
           place_instances(self, *mesh,
                           json_object_get(brine_gltf_extension(node, INSTANCING), "attributes"),
                           to_world);
}

/* Some siblings, and how many of them have been visited. */
typedef struct family {
    const json_t *numbers;
    size_t visited;
    brine_affine to_world; /* of their parent */
} family;

/* Depth first. A node should have one parent; a few more are borne with, but a loop is not. */
static bool place_nodes(reader *self, const json_t *roots) {
    BRINE_ARRAY(family) stack = {0};
    size_t visits_left = 64 * json_array_size(json_object_get(self->gltf.root, "nodes"));
    bool ok = BRINE_PUSH(stack, (family){roots, 0, brine_affine_scaling(1)}) ||
              brine_fail_memory(self->error);
    while (ok && stack.count) {
        family *top = &stack.items[stack.count - 1];
        if (top->visited == json_array_size(top->numbers)) {
            stack.count--;
            continue;
        }
        const json_t *node =
            brine_gltf_item(&self->gltf, "nodes", json_array_get(top->numbers, top->visited++));
        brine_affine to_world;
        ok = node && read_place(node, &top->to_world, &to_world, self->error) &&
             (visits_left-- || brine_fail(self->error, "its nodes do not form a tree")) &&
             place_mesh(self, node, &to_world) &&
             (BRINE_PUSH(stack, (family){json_object_get(node, "children"), 0, to_world}) ||
              brine_fail_memory(self->error));
    }
    free(stack.items);
    return ok;
}

static brine_geometry *read_scene(reader *self) {
    const json_t *root = self->gltf.root, *number = json_object_get(root, "scene");
    const json_t *scene = number ? brine_gltf_item(&self->gltf, "scenes", number)
                                 : json_array_get(json_object_get(root, "scenes"), 0);
    size_t count = json_array_size(json_object_get(root, "meshes"));
    self->meshes = calloc(count + 1, sizeof(brine_geometry *));
    bool ok = (self->meshes || brine_fail_memory(self->error)) && (scene || !number) &&
              check_extensions(self) && place_nodes(self, json_object_get(scene, "nodes"));
    brine_geometry *mesh = brine_scene_finish(&self->scene, ok, self->error);
    for (size_t i = 0; self->meshes && i < count; i++)
        brine_geometry_destroy(self->meshes[i]);
    free(self->meshes);
    return mesh;
}

/* The first version of glTF is another format, which keeps its objects by name and not in lists. */
brine_geometry *brine_gltf_read(brine_mesh_file *file, brine_text content, brine_error *error) {
    reader self = {{file, .error = error}, .error = error};
    brine_geometry *mesh = NULL;
    if (brine_gltf_open(&self.gltf, content))
        mesh = json_is_object(json_object_get(self.gltf.root, "meshes"))
                   ? brine_assimp_read(file, error)
                   : read_scene(&self);
    brine_gltf_release(&self.gltf);
    return mesh;
}
