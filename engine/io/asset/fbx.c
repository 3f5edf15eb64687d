/* An FBX 7 file's scene: its settings, models and cameras. */
#include "engine/io/asset/fbx.h"

#include "engine/base/map.h"

/* ---- Elements ---- */

bool brine_fbx_is(const brine_fbx_element *element, const char *name, const char *subclass) {
    return element->record && brine_text_is(element->record->name, name) &&
           (!subclass || brine_text_is(brine_fbx_value_at(element->record, 2).text, subclass));
}

brine_fbx_element *brine_fbx_next(const brine_fbx_element *element, const char *name,
                                  const char *subclass, size_t *place) {
    while (element && *place < element->sources.count) {
        const brine_fbx_link *link = &element->sources.items[(*place)++];
        if (brine_text_is_empty(link->property) && brine_fbx_is(link->element, name, subclass))
            return link->element;
    }
    return NULL;
}

/* As text it is "Model::name", and else "name\0\1Model". */
brine_path brine_fbx_name(const brine_fbx_element *element) {
    brine_text text = brine_fbx_value_at(element->record, 1).text;
    brine_path name = brine_path_of("%.*s", brine_text_length(text), text.start);
    const char *colons = strstr(name.text, "::");
    return colons && (int)strlen(name.text) == brine_text_length(text)
               ? brine_path_of("%s", colons + 2)
               : name;
}

/* Its values are its name, three more strings, and then its numbers. */
static const brine_fbx_record *property_of(const brine_fbx_element *element, const char *name) {
    for (int is_default = 0; is_default < 2; is_default++) {
        const brine_fbx_record *list =
            brine_fbx_child(is_default ? element->defaults : element->record, "Properties70");
        for (const brine_fbx_record *next = list ? list->first : NULL; next; next = next->next)
            if (brine_text_is(brine_fbx_value_at(next, 0).text, name))
                return next;
    }
    return NULL;
}

double brine_fbx_number(const brine_fbx_element *element, const char *property, double otherwise) {
    const brine_fbx_record *found = property_of(element, property);
    return found ? brine_fbx_value_at(found, 4).number : otherwise;
}

double *brine_fbx_vector(const brine_fbx_element *element, const char *property, double vector[3]) {
    const brine_fbx_record *found = property_of(element, property);
    for (size_t c = 0; found && c < 3; c++)
        vector[c] = brine_fbx_value_at(found, 4 + c).number;
    return vector;
}

bool brine_fbx_add_use(brine_fbx *self, brine_fbx_element *element, brine_fbx_use use) {
    return BRINE_PUSH(element->uses, use) || brine_fail_memory(self->error);
}

static const brine_fbx_record *defaults_of(const brine_fbx_record *definitions, const char *name) {
    const brine_fbx_record *type = definitions ? definitions->first : NULL;
    while (type && !brine_text_is(brine_fbx_value_at(type, 0).text, name))
        type = type->next;
    return brine_fbx_child(type, "PropertyTemplate");
}

static bool link_elements(brine_fbx *self, const brine_map *places, const brine_fbx_record *link) {
    int64_t source_id = brine_fbx_value_at(link, 1).id, target_id = brine_fbx_value_at(link, 2).id;
    size_t source = 0, target = 0;
    if (!brine_map_find(places, BRINE_KEY_OF(source_id), &source) ||
        (target_id && !brine_map_find(places, BRINE_KEY_OF(target_id), &target)))
        return true;
    brine_fbx_element *elements = self->elements.items;
    brine_text property = brine_fbx_value_at(link, 3).text;
    return BRINE_PUSH(elements[target].sources, (brine_fbx_link){elements + source, property}) &&
           BRINE_PUSH(elements[source].targets, (brine_fbx_link){elements + target, property});
}

static bool read_elements(brine_fbx *self) {
    const brine_fbx_record *root = &self->document.root,
                           *objects = brine_fbx_child(root, "Objects"),
                           *links = brine_fbx_child(root, "Connections"),
                           *definitions = brine_fbx_child(root, "Definitions");
    const brine_fbx_record *of_models = defaults_of(definitions, "Model"),
                           *of_others = defaults_of(definitions, "NodeAttribute");
    if (!objects || !links)
        return brine_fail(self->error, "the file is truncated, or is not FBX: it has no %s",
                          objects ? "Connections" : "Objects");
    brine_map places = {0};
    bool ok = BRINE_PUSH(self->elements, (brine_fbx_element){0});
    for (const brine_fbx_record *next = objects->first; ok && next; next = next->next) {
        int64_t id = brine_fbx_value_at(next, 0).id;
        ok = brine_map_put(&places, BRINE_KEY_OF(id), self->elements.count) &&
             BRINE_PUSH(self->elements,
                        (brine_fbx_element){next, brine_text_is(next->name, "Model") ? of_models
                                                                                     : of_others});
    }
    for (const brine_fbx_record *next = links->first; ok && next; next = next->next)
        ok = link_elements(self, &places, next);
    brine_map_release(&places);
    return ok || brine_fail_memory(self->error);
}

/* ---- Settings ---- */

/* Among BRINE_AXIS_NAMES, or -1. */
static int axis_of(const brine_fbx_element *settings, const char *name, double otherwise) {
    double axis = brine_fbx_number(settings, name, otherwise);
    bool is_negative = brine_fbx_number(settings, brine_path_of("%sSign", name).text, 1) < 0;
    return axis < 0 ? -1 : (axis == 0 ? 2 : axis == 2 ? 1 : 0) + (is_negative ? 3 : 0);
}

static bool read_settings(brine_fbx *self) {
    static const double rates[] = {0,  120, 100,  60,     50, 48, 30, 30,    29.97, 29.97,
                                   25, 24,  1000, 23.976, 0,  96, 72, 59.94, 119.88};
    const brine_fbx_record *root = &self->document.root;
    const brine_fbx_record *version =
        brine_fbx_child(brine_fbx_child(root, "FBXHeaderExtension"), "FBXVersion");
    if (version && brine_fbx_value_at(version, 0).number < 7000)
        return brine_fail(self->error, "it is FBX 6 or older; export it as FBX 2011 or later");
    const brine_fbx_element settings = {brine_fbx_child(root, "GlobalSettings")};
    double unit = brine_fbx_number(&settings, "UnitScaleFactor", 1) / 100;
    size_t mode = (size_t)brine_clamp(brine_fbx_number(&settings, "TimeMode", 0), 0, 18);
    self->rig->asset.fps =
        mode == 14 ? brine_max(brine_fbx_number(&settings, "CustomFrameRate", 0), 0) : rates[mode];
    int up = axis_of(&settings, "UpAxis", 1);
    self->rig->asset.space = brine_mesh_space_of(
        unit >= 1e-9 && unit <= 1e9 ? unit : 0.01, up < 0 ? 0 : up,
        axis_of(&settings, "FrontAxis", -1), axis_of(&settings, "CoordAxis", -1));
    return true;
}

/* ---- Models ---- */

static brine_pivots pivots_of(const brine_fbx_element *model) {
    static const char *const orders[] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    double pre[3] = {0}, post[3] = {0}, order = 0;
    if (brine_fbx_number(model, "RotationActive", 0) != 0) {
        brine_fbx_vector(model, "PreRotation", pre);
        brine_fbx_vector(model, "PostRotation", post);
        order = brine_fbx_number(model, "RotationOrder", 0);
    }
    brine_pivots pivots = {
        .before = brine_affine_turning((const double[]){-post[0], -post[1], -post[2]}, "zyx"),
        .after = brine_affine_turning(pre, "xyz"),
        .order = orders[order >= 0 && order < 6 ? (int)order : 0],
        .inheritance = (int)brine_clamp(brine_fbx_number(model, "InheritType", 0), 0, 2)};
    brine_fbx_vector(model, "RotationOffset", pivots.rotation_offset);
    brine_fbx_vector(model, "RotationPivot", pivots.rotation_pivot);
    brine_fbx_vector(model, "ScalingOffset", pivots.scaling_offset);
    brine_fbx_vector(model, "ScalingPivot", pivots.scaling_pivot);
    return pivots;
}

static brine_fbx_element *geometry_of(const brine_fbx_element *model) {
    return brine_fbx_next(model, "Geometry", "Mesh", &(size_t){0});
}

static bool add_model(brine_fbx *self, brine_fbx_element *model, size_t parent) {
    size_t object = self->rig->nodes.count;
    brine_rig_node *node =
        brine_rig_add_node(self->rig, brine_fbx_name(model).text, parent,
                           brine_fbx_morph_count(geometry_of(model)), self->error);
    brine_pivots pivots = pivots_of(model);
    if (!node ||
        !(node->pivots = brine_asset_copy(&self->rig->asset, &pivots, sizeof pivots, self->error)))
        return false;
    brine_fbx_vector(model, "Lcl Translation", node->values + BRINE_TRANSLATION);
    brine_fbx_vector(model, "Lcl Rotation", node->values + BRINE_ROTATION);
    brine_fbx_vector(model, "Lcl Scaling", node->values + BRINE_SCALE);
    node->values[BRINE_VISIBILITY] = brine_fbx_number(model, "Visibility", 1);
    if (brine_text_mentions(brine_fbx_value_at(model->record, 2).text,
                            BRINE_WORDS_OF("NurbsSurface", "Patch")))
        self->rig->asset.objects.items[object].kind = BRINE_UNREAD_OBJECT;
    return brine_fbx_add_use(self, model, (brine_fbx_use){object});
}

/* Depth first. A model that has several parents goes under the first. */
static bool add_models(brine_fbx *self) {
    BRINE_ARRAY(struct visit {
        const brine_fbx_element *model;
        size_t place;
    })
    stack = {0};
    bool ok =
        BRINE_PUSH(stack, (struct visit){self->elements.items}) || brine_fail_memory(self->error);
    while (ok && stack.count) {
        struct visit *top = &stack.items[stack.count - 1];
        brine_fbx_element *child = brine_fbx_next(top->model, "Model", NULL, &top->place);
        if (!child)
            stack.count--;
        else if (!child->uses.count)
            ok = add_model(self, child,
                           top->model->uses.count ? top->model->uses.items->object
                                                  : BRINE_NO_OBJECT) &&
                 (BRINE_PUSH(stack, (struct visit){child}) || brine_fail_memory(self->error));
    }
    free(stack.items);
    return ok;
}

/* ---- What a model holds, which may be offset from it as its children are not ---- */

static brine_rig_node *add_holder(brine_fbx *self, const brine_fbx_element *model,
                                  brine_affine offset) {
    brine_rig_node *node = brine_rig_add_node(
        self->rig, brine_path_of("%sShape", brine_fbx_name(model).text).text,
        model->uses.items->object, brine_fbx_morph_count(geometry_of(model)), self->error);
    return node && brine_rig_set_matrix(self->rig, node, offset, self->error) ? node : NULL;
}

static bool add_mesh(brine_fbx *self, const brine_fbx_element *model) {
    double move[3] = {0}, turn[3] = {0}, scale[3] = {1, 1, 1};
    brine_affine offset =
        brine_affine_turning(brine_fbx_vector(model, "GeometricRotation", turn), "xyz");
    brine_fbx_vector(model, "GeometricTranslation", move);
    brine_fbx_vector(model, "GeometricScaling", scale);
    for (int k = 0; k < 12; k++)
        offset.rows[k / 4][k % 4] =
            k % 4 < 3 ? offset.rows[k / 4][k % 4] * scale[k % 4] : move[k / 4];
    bool is_offset = brine_length(move) + brine_length(turn) +
                         brine_distance(scale, (const double[]){1, 1, 1}) !=
                     0;
    return (!is_offset || add_holder(self, model, offset)) &&
           brine_fbx_mesh(self, model, geometry_of(model),
                          is_offset ? self->rig->nodes.count - 1 : model->uses.items->object,
                          &offset);
}

static size_t aperture_mode(const brine_fbx_element *camera) {
    return (size_t)brine_clamp(brine_fbx_number(camera, "ApertureMode", 2), 0, 3);
}

const char *brine_fbx_zoom(const brine_fbx_element *camera) {
    return (const char *const[]){"FieldOfViewX", "FieldOfView", "FieldOfView",
                                 "FocalLength"}[aperture_mode(camera)];
}

static size_t target_of(const brine_fbx_element *model) {
    for (size_t i = 0; i < model->sources.count; i++) {
        const brine_fbx_link *link = &model->sources.items[i];
        if (brine_text_is(link->property, "LookAtProperty") && link->element->uses.count)
            return link->element->uses.items->object;
    }
    return BRINE_NO_OBJECT;
}

/* It looks along its model's x. Its film is in inches. The defaults are the FBX SDK's. */
static bool add_camera(brine_fbx *self, const brine_fbx_element *model, brine_fbx_element *source) {
    static const int zooms[] = {BRINE_DEGREES_ACROSS, BRINE_DEGREES_ACROSS, BRINE_DEGREES_UP,
                                BRINE_FOCAL_LENGTH};
    static const double usual_zooms[] = {40, 25.115, 25.115, 34.8933};
    brine_rig_node *node =
        add_holder(self, model, brine_affine_turning((const double[]){0, -90, 0}, "xyz"));
    if (!node)
        return false;
    size_t mode = aperture_mode(source);
    brine_rig_camera camera = {
        brine_fbx_number(source, "CameraProjectionType", 0) != 0 ? BRINE_ORTHOGRAPHIC : zooms[mode],
        {25.4 * brine_fbx_number(source, "FilmWidth", 0.816) *
             brine_fbx_number(source, "FilmSqueezeRatio", 1),
         25.4 * brine_fbx_number(source, "FilmHeight", 0.612)},
        target_of(model)};
    node->values[BRINE_ZOOM] = brine_fbx_number(source, brine_fbx_zoom(source), usual_zooms[mode]);
    node->values[BRINE_FOCUS] = brine_fbx_number(source, "UseDepthOfField", 0) *
                                brine_fbx_number(source, "FocusDistance", 200);
    node->values[BRINE_ROLL] = brine_fbx_number(source, "Roll", 0);
    node->values[BRINE_SHIFT] = 25.4 * brine_fbx_number(source, "FilmOffsetX", 0);
    node->values[BRINE_SHIFT + 1] = 25.4 * brine_fbx_number(source, "FilmOffsetY", 0);
    return brine_rig_set_camera(self->rig, node, camera, self->error) &&
           brine_fbx_add_use(self, source, (brine_fbx_use){self->rig->nodes.count - 1});
}

static bool add_contents(brine_fbx *self) {
    bool ok = true;
    for (size_t i = 0; ok && i < self->elements.count; i++) {
        const brine_fbx_element *model = &self->elements.items[i];
        if (!brine_fbx_is(model, "Model", NULL) || !model->uses.count)
            continue;
        brine_fbx_element *camera = brine_fbx_next(model, "NodeAttribute", "Camera", &(size_t){0});
        ok = (!geometry_of(model) || add_mesh(self, model)) &&
             (!camera || add_camera(self, model, camera));
    }
    return ok;
}

bool brine_fbx_parse(brine_mesh_file *file, brine_text content, brine_asset **asset,
                     brine_error *error) {
    brine_fbx self = {{.error = error}, .file = file, brine_rig_create("FBX", asset, error), error};
    bool ok = self.rig && brine_fbx_parse_records(&self.document, content) &&
              read_settings(&self) && read_elements(&self) && add_models(&self) &&
              add_contents(&self) && brine_fbx_clips(&self) && brine_rig_finish(self.rig, error);
    for (size_t i = 0; i < self.elements.count; i++) {
        free(self.elements.items[i].sources.items);
        free(self.elements.items[i].targets.items);
        free(self.elements.items[i].uses.items);
    }
    free(self.elements.items);
    brine_arena_release(&self.document.arena);
    return ok;
}
