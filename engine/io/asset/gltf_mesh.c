/* A glTF 2 mesh, with its weights and morph targets. Its vertices are the file's own, in its order.
 */
#include "engine/io/asset/gltf.h"

#include "engine/base/map.h"
#include "engine/bridge/draco.h"

enum {
    POSITION,
    NORMAL,
    UV,
    COLOR,
    SKIN, /* four joints and then their weights, for each set of them */
    ATTRIBUTES = SKIN + 2 * 8
};

enum {
    TRIANGLES = 4, /* the modes before it are points and lines */
    TRIANGLE_STRIP,
    TRIANGLE_FAN
};

typedef struct attribute {
    char name[16];
    size_t components;
} attribute;

static attribute attribute_at(size_t number) {
    static const attribute plain[] = {
        {"POSITION", 3}, {"NORMAL", 3}, {"TEXCOORD_0", 2}, {"COLOR_0", 3}};
    attribute skin = {"", 4};
    if (number < SKIN)
        return plain[number];
    snprintf(skin.name, sizeof skin.name, "%s_%c", number % 2 ? "WEIGHTS" : "JOINTS",
             (int)('0' + (number - SKIN) / 2));
    return skin;
}

typedef struct primitive {
    const json_t *source;
    double mode;
    brine_accessor values[ATTRIBUTES], indices;
    double uv_offset[2], uv_scale[2];
    size_t first_point; /* in the draft */
} primitive;

static const json_t *attribute_of(const json_t *owner, size_t number) {
    return json_object_get(json_object_get(owner, "attributes"), attribute_at(number).name);
}

/* Draco holds the indices and some of the attributes, whose accessors then only describe them. */
static bool read_draco(brine_gltf_reader *self, const json_t *packing, primitive *part) {
    brine_draco_attribute wanted[ATTRIBUTES];
    for (size_t a = 0; a < ATTRIBUTES; a++) {
        const json_t *id = attribute_of(packing, a), *number = attribute_of(part->source, a);
        if (id && number &&
            !brine_gltf_describe(&self->gltf, number, attribute_at(a).components, &part->values[a]))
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
static bool read_uv_range(const brine_gltf_reader *self, primitive *part) {
    const json_t *number = json_object_get(part->source, "material");
    const json_t *material =
        self->is_quantized && number ? brine_gltf_item(&self->gltf, "materials", number) : NULL;
    const json_t *texture =
        json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    const json_t *transform = brine_gltf_extension(
        texture ? texture : json_object_get(material, "normalTexture"), "KHR_texture_transform");
    return brine_gltf_numbers(transform, "offset", part->uv_offset, 2, self->error) &&
           brine_gltf_numbers(transform, "scale", part->uv_scale, 2, self->error);
}

static bool read_primitive(brine_gltf_reader *self, primitive *part) {
    const json_t *packing = brine_gltf_extension(part->source, BRINE_GLTF_DRACO);
    if (!(packing ? read_draco(self, packing, part)
                  : brine_gltf_accessor(&self->gltf, json_object_get(part->source, "indices"), 1,
                                        &part->indices)))
        return false;
    for (size_t a = 0; a < ATTRIBUTES; a++) {
        brine_accessor *values = &part->values[a];
        if (!values->data && !brine_gltf_accessor(&self->gltf, attribute_of(part->source, a),
                                                  attribute_at(a).components, values))
            return false;
        if (values->data && values->count < part->values[POSITION].count)
            return brine_fail(self->error, "a mesh has fewer %s values than positions",
                              attribute_at(a).name);
    }
    return read_uv_range(self, part);
}

static bool add_weights(brine_rig_mesh *mesh, const primitive *part) {
    bool ok = true;
    for (const brine_accessor *set = part->values + SKIN; set < part->values + ATTRIBUTES;
         set += 2) {
        double joints[4], weights[4];
        for (size_t i = 0;
             ok && i < part->values[POSITION].count && brine_accessor_read(set, i, joints) &&
             brine_accessor_read(set + 1, i, weights);
             i++)
            for (size_t k = 0; ok && k < 4; k++)
                ok = !(weights[k] > 0) ||
                     BRINE_PUSH(mesh->weights,
                                (brine_influence){(uint32_t)(part->first_point + i),
                                                  (uint32_t)brine_clamp(joints[k], 0, UINT32_MAX),
                                                  {(float)brine_min(weights[k], 1e9)}});
    }
    return ok;
}

static bool add_offsets(brine_gltf_reader *self, brine_rig_mesh *mesh, const primitive *part) {
    const json_t *targets = json_object_get(part->source, "targets");
    for (size_t k = 0; k < json_array_size(targets); k++) {
        brine_accessor offsets;
        if (!brine_gltf_accessor(
                &self->gltf, json_object_get(json_array_get(targets, k), "POSITION"), 3, &offsets))
            return false;
        for (size_t i = 0; i < offsets.count && i < part->values[POSITION].count; i++) {
            double offset[4];
            if (!brine_rig_add_offset(mesh, part->first_point + i, k,
                                      brine_accessor_read(&offsets, i, offset), self->error))
                return false;
        }
    }
    return true;
}

/* Primitives that differ only in their material share their points. `firsts` finds those. */
static bool add_points(brine_gltf_reader *self, brine_rig_mesh *mesh, brine_draft *draft,
                       primitive *part, brine_map *firsts) {
    const brine_accessor *positions = &part->values[POSITION], *colors = &part->values[COLOR];
    const json_t *target = json_array_get(json_object_get(part->source, "targets"), 0);
    const uintptr_t identity[] = {
        (uintptr_t)positions->data, positions->count, (uintptr_t)colors->data,
        (uintptr_t)part->values[SKIN].data,
        (uintptr_t)brine_clamp(json_number_value(json_object_get(target, "POSITION")), 0, 1e9)};
    if (brine_map_find(firsts, BRINE_KEY_OF(identity), &part->first_point))
        return true;
    part->first_point = draft->point_count;
    bool ok = (brine_map_put(firsts, BRINE_KEY_OF(identity), part->first_point) &&
               add_weights(mesh, part)) ||
              brine_fail_memory(self->error);
    double position[4], color[4];
    for (size_t i = 0; ok && i < positions->count; i++)
        ok = brine_draft_point(draft, brine_accessor_read(positions, i, position),
                               brine_accessor_read(colors, i, color), self->error);
    return ok && add_offsets(self, mesh, part);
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

brine_rig_mesh *brine_gltf_mesh(brine_gltf_reader *self, const json_t *description) {
    const json_t *primitives = json_object_get(description, "primitives");
    brine_rig_mesh *mesh = brine_rig_add_mesh(self->rig, self->error);
    brine_draft draft = {0};
    brine_map firsts = {0};
    bool ok = mesh, is_indexed = false;
    for (size_t i = 0; ok && i < json_array_size(primitives); i++) {
        const json_t *source = json_array_get(primitives, i),
                     *mode = json_object_get(source, "mode");
        primitive part = {source, mode ? json_number_value(mode) : TRIANGLES, .uv_scale = {1, 1}};
        if (part.mode < TRIANGLES || !attribute_of(source, POSITION))
            continue;
        ok = read_primitive(self, &part) && add_points(self, mesh, &draft, &part, &firsts) &&
             brine_gltf_material(self, json_object_get(source, "material"), &draft.finish) &&
             add_faces(&draft, &part, self->error);
        is_indexed |= part.indices.data != NULL;
    }
    brine_map_release(&firsts);
    return mesh && brine_rig_finish_mesh(self->rig, mesh, &draft, ok,
                                         is_indexed ? BRINE_INDEXED : BRINE_LOOSE, self->error)
               ? mesh
               : NULL;
}
