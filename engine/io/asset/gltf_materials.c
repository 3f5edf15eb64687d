/* A glTF 2 material's base colour, its picture and its roughness. One that is damaged is left out
 * in part, since the mesh may be only a collider. */
#include "engine/io/asset/gltf.h"

enum {
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648
};

/* Materials that share an image share its bytes. */
static bool read_image(brine_gltf_reader *self, const json_t *number, brine_finish *finish) {
    const json_t *image = number ? brine_gltf_item(&self->gltf, "images", number) : NULL;
    if (!image)
        return true;
    const brine_finish **first = &self->image_users[(size_t)json_number_value(number)];
    if (*first) {
        finish->picture = (*first)->picture;
        finish->picture_path = (*first)->picture_path;
        return true;
    }
    *first = finish;
    brine_text bytes = {0};
    brine_path path = {""};
    if (!brine_gltf_image(&self->gltf, image, &bytes, &path))
        return true;
    if (!bytes.start)
        return brine_finish_keep(finish, brine_text_of(path.text), &finish->picture_path,
                                 self->error);
    return brine_finish_keep_picture(finish, bytes, self->error);
}

/* glTF's v runs down its pictures, and ours runs up. Quantized uvs have been moved already. */
static void read_transform(const brine_gltf_reader *self, const json_t *use, brine_finish *finish) {
    const json_t *transform =
        self->is_quantized ? NULL : brine_gltf_extension(use, "KHR_texture_transform");
    double offset[2] = {0}, scale[2] = {1, 1},
           turn = json_number_value(json_object_get(transform, "rotation"));
    brine_gltf_numbers(transform, "offset", offset, 2, NULL);
    brine_gltf_numbers(transform, "scale", scale, 2, NULL);
    double cosine = cos(turn), sine = sin(turn);
    const double rows[2][3] = {
        {cosine * scale[0], -sine * scale[1], offset[0] + sine * scale[1]},
        {sine * scale[0], cosine * scale[1], 1 - offset[1] - cosine * scale[1]}};
    memcpy(finish->uv_to_picture, rows, sizeof rows);
}

static void read_wrapping(const brine_gltf_reader *self, const json_t *texture,
                          brine_finish *finish) {
    const json_t *number = json_object_get(texture, "sampler"),
                 *sampler = number ? brine_gltf_item(&self->gltf, "samplers", number) : NULL;
    for (int axis = 0; axis < 2; axis++) {
        double mode = json_number_value(json_object_get(sampler, axis ? "wrapT" : "wrapS"));
        finish->wrapping[axis] = mode == CLAMP_TO_EDGE     ? BRINE_WRAP_CLAMP
                                 : mode == MIRRORED_REPEAT ? BRINE_WRAP_MIRROR
                                                           : BRINE_WRAP_REPEAT;
    }
}

bool brine_gltf_material(brine_gltf_reader *self, const json_t *number,
                         const brine_finish **found) {
    const json_t *material = number ? brine_gltf_item(&self->gltf, "materials", number) : NULL;
    const brine_finish **kept =
        material ? &self->finishes[(size_t)json_number_value(number)] : NULL;
    if ((*found = kept ? *kept : NULL) || !kept)
        return true;
    brine_mesh_file *file = self->gltf.file;
    brine_finish *finish = brine_finish_create(&file->finishes, file->path, self->error);
    if (!(*found = *kept = finish))
        return false;
    const json_t *older = brine_gltf_extension(material, "KHR_materials_pbrSpecularGlossiness");
    const json_t *base = older ? older : json_object_get(material, "pbrMetallicRoughness"),
                 *roughness = json_object_get(base, "roughnessFactor"),
                 *use = json_object_get(base, older ? "diffuseTexture" : "baseColorTexture"),
                 *texture =
                     use ? brine_gltf_item(&self->gltf, "textures", json_object_get(use, "index"))
                         : NULL;
    finish->color[0] = finish->color[1] = finish->color[2] = 1;
    finish->tints_picture = use;
    brine_gltf_numbers(base, older ? "diffuseFactor" : "baseColorFactor", finish->color, 3, NULL);
    if (!older &&
        !json_object_get(base, "metallicRoughnessTexture")) /* which the factor would only scale */
        finish->roughness = roughness ? pow(json_number_value(roughness), 2) : 1;
    read_transform(self, use, finish);
    read_wrapping(self, texture, finish);
    return json_number_value(json_object_get(use, "texCoord")) != 0 ||
           read_image(self, json_object_get(texture, "source"), finish);
}
