/* An FBX model's materials: their diffuse colours, and the pictures that stand for those. */
#include "engine/io/asset/fbx.h"

static const brine_fbx_element *texture_of(const brine_fbx_element *material) {
    for (const brine_fbx_link *link = material->sources.items;
         link < material->sources.items + material->sources.count; link++)
        if (brine_text_is(link->property, "DiffuseColor") &&
            brine_fbx_is(link->element, "Texture", NULL))
            return link->element;
    return NULL;
}

static brine_text text_in(const brine_fbx_element *element, const char *name) {
    return brine_fbx_value_at(element ? brine_fbx_child(element->record, name) : NULL, 0).text;
}

/* A binary file may hold the picture in the texture's video. */
static bool read_texture(brine_fbx *self, const brine_fbx_element *texture, brine_finish *finish) {
    brine_text path = text_in(texture, "RelativeFilename"),
               bytes = text_in(brine_fbx_next(texture, "Video", NULL, &(size_t){0}), "Content");
    double move[3] = {0}, scale[3] = {1, 1, 1};
    brine_fbx_vector(texture, "Translation", move);
    brine_fbx_vector(texture, "Scaling", scale);
    for (int axis = 0; axis < 2; axis++) {
        finish->uv_to_picture[axis][axis] = scale[axis];
        finish->uv_to_picture[axis][2] = move[axis];
    }
    if (self->document.is_text || brine_text_is_empty(bytes)) {
        path = brine_text_is_empty(path) ? text_in(texture, "FileName") : path;
        return brine_text_is_empty(path) ||
               brine_finish_keep(finish, path, &finish->picture_path, self->error);
    }
    return brine_finish_keep_picture(finish, bytes, self->error);
}

static bool read_material(brine_fbx *self, brine_fbx_element *material) {
    brine_finish *finish =
        brine_finish_create(&self->file->finishes, self->file->path, self->error);
    if (!(material->finish = finish))
        return false;
    brine_fbx_vector(material, "DiffuseColor", finish->color);
    const brine_fbx_element *texture = texture_of(material);
    return !texture || read_texture(self, texture, finish);
}

bool brine_fbx_materials(brine_fbx *self, const brine_fbx_element *model, brine_shape *shape) {
    brine_fbx_element *material = NULL;
    for (size_t place = 0; (material = brine_fbx_next(model, "Material", NULL, &place));)
        if (!(material->finish || read_material(self, material)) ||
            !(BRINE_PUSH(shape->finishes, material->finish) || brine_fail_memory(self->error)))
            return false;
    return true;
}
