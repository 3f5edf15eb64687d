/* A glTF 2 file's scene: its nodes, skins and cameras. */
#include "engine/io/asset/gltf.h"

#include "engine/io/file.h"

#define INSTANCING "EXT_mesh_gpu_instancing"
#define QUANTIZATION "KHR_mesh_quantization"
#define VISIBILITY "KHR_node_visibility"

/* ---- Extensions ---- */

/* We read the first five. The others are families that say nothing of a mesh's shape or place. */
static bool is_understood(const char *extension) {
    static const char *const starts[] = {
        QUANTIZATION,     BRINE_GLTF_DRACO, INSTANCING,     "EXT_meshopt_compression",
        VISIBILITY,       "KHR_materials_", "KHR_texture_", "EXT_texture_",
        "MSFT_texture_",  "KHR_lights_",    "EXT_lights_",  "KHR_techniques_",
        "KHR_animation_", "KHR_xmp"};
    for (size_t i = 0; i < BRINE_COUNT_OF(starts); i++)
        if (brine_text_starts(brine_text_of(extension), starts[i]))
            return true;
    return false;
}

static bool check_extensions(brine_gltf_reader *self) {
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

/* ---- What a node holds ---- */

static size_t morph_count(const json_t *mesh) {
    const json_t *primitives = json_object_get(mesh, "primitives");
    size_t most = 0;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        size_t count = json_array_size(json_object_get(json_array_get(primitives, i), "targets"));
        most = count > most ? count : most;
    }
    return most;
}

static bool read_morphs(brine_gltf_reader *self, const json_t *source, const json_t *mesh,
                        brine_rig_node *node) {
    const json_t *weights =
        json_object_get(json_object_get(source, "weights") ? source : mesh, "weights");
    bool ok = true;
    for (size_t value = BRINE_NODE_VALUES; ok && value < node->value_count; value++) {
        node->values[value] = json_number_value(json_array_get(weights, value - BRINE_NODE_VALUES));
        ok = BRINE_PUSH(node->morphs, (brine_morph){.value = value, .peak = 1}) ||
             brine_fail_memory(self->error);
    }
    return ok;
}

static bool read_place(brine_gltf_reader *self, const json_t *source, brine_rig_node *node) {
    double columns[16] = {0};
    if (!brine_gltf_numbers(source, "translation", node->values + BRINE_TRANSLATION, 3,
                            self->error) ||
        !brine_gltf_numbers(source, "rotation", node->values + BRINE_ROTATION, 4, self->error) ||
        !brine_gltf_numbers(source, "scale", node->values + BRINE_SCALE, 3, self->error) ||
        !brine_gltf_numbers(source, "matrix", columns, 16, self->error))
        return false;
    node->values[BRINE_VISIBILITY] =
        !json_is_false(json_object_get(brine_gltf_extension(source, VISIBILITY), "visible"));
    return !json_object_get(source, "matrix") ||
           brine_rig_set_matrix(self->rig, node, brine_affine_of_columns(columns), self->error);
}

/* Its film is 1 high. */
static bool read_camera(brine_gltf_reader *self, const json_t *number, brine_rig_node *node) {
    const json_t *source = brine_gltf_item(&self->gltf, "cameras", number);
    const json_t *view = json_object_get(source, "perspective");
    brine_rig_camera camera = {view ? BRINE_RADIANS_UP : BRINE_ORTHOGRAPHIC,
                               {json_number_value(json_object_get(view, "aspectRatio")), 1},
                               BRINE_NO_OBJECT};
    node->values[BRINE_ZOOM] = json_number_value(json_object_get(view, "yfov"));
    return source && brine_rig_set_camera(self->rig, node, camera, self->error);
}

/* Each instance becomes a child, which takes the mesh over. */
static bool add_instances(brine_gltf_reader *self, const json_t *lists, size_t object) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const size_t places[] = {BRINE_TRANSLATION, BRINE_ROTATION, BRINE_SCALE};
    const brine_rig_mesh *mesh = self->rig->nodes.items[object].mesh;
    brine_accessor parts[3];
    size_t count = SIZE_MAX;
    for (size_t k = 0; k < 3; k++) {
        if (!brine_gltf_accessor(&self->gltf, json_object_get(lists, names[k]), 3 + k % 2,
                                 parts + k))
            return false;
        count = parts[k].data && parts[k].count < count ? parts[k].count : count;
    }
    if (count == SIZE_MAX)
        return true;
    self->rig->nodes.items[object].mesh = NULL;
    for (size_t i = 0; i < count; i++) {
        brine_rig_node *node =
            brine_rig_add_node(self->rig, brine_path_of("%zu", i + 1).text, object, 0, self->error);
        if (!node)
            return false;
        node->mesh = mesh;
        double values[4];
        for (size_t k = 0; k < 3; k++)
            if (brine_accessor_read(&parts[k], i, values))
                memcpy(node->values + places[k], values, (3 + k % 2) * sizeof *values);
    }
    return true;
}

static bool add_node(brine_gltf_reader *self, const json_t *number, size_t parent) {
    const json_t *source = brine_gltf_item(&self->gltf, "nodes", number);
    const json_t *mesh_number = json_object_get(source, "mesh"),
                 *camera = json_object_get(source, "camera");
    const json_t *mesh = mesh_number ? brine_gltf_item(&self->gltf, "meshes", mesh_number) : NULL;
    if (!source || (mesh_number && !mesh))
        return false;
    size_t index = (size_t)json_number_value(number), object = self->rig->nodes.count;
    const char *name =
        json_string_value(json_object_get(json_object_get(source, "name") ? source : mesh, "name"));
    brine_rig_node *node =
        brine_rig_add_node(self->rig, name ? name : brine_path_of("node%zu", index).text, parent,
                           morph_count(mesh), self->error);
    if (!node || !read_place(self, source, node) || !read_morphs(self, source, mesh, node))
        return false;
    self->nodes[index] = (brine_gltf_node){true, object, object};
    if (!mesh)
        return !camera || read_camera(self, camera, node);
    const brine_rig_mesh **kept = &self->meshes[(size_t)json_number_value(mesh_number)];
    if (!(node->mesh = *kept = *kept ? *kept : brine_gltf_mesh(self, mesh)) ||
        !add_instances(
            self, json_object_get(brine_gltf_extension(source, INSTANCING), "attributes"), object))
        return false;
    self->nodes[index].camera = self->rig->nodes.count;
    return !camera || ((node = brine_rig_add_node(self->rig, "camera", object, 0, self->error)) &&
                       read_camera(self, camera, node));
}

/* ---- The tree ---- */

/* Some siblings, and how many of them have been visited. */
typedef struct family {
    const json_t *numbers;
    size_t visited, parent;
} family;

/* Depth first. A node should have one parent; a few more are borne with, but a loop is not. */
static bool add_nodes(brine_gltf_reader *self, const json_t *roots) {
    BRINE_ARRAY(family) stack = {0};
    size_t visits_left = 64 * brine_gltf_count(&self->gltf, "nodes");
    bool ok =
        BRINE_PUSH(stack, (family){roots, 0, BRINE_NO_OBJECT}) || brine_fail_memory(self->error);
    while (ok && stack.count) {
        family *top = &stack.items[stack.count - 1];
        if (top->visited == json_array_size(top->numbers)) {
            stack.count--;
            continue;
        }
        const json_t *number = json_array_get(top->numbers, top->visited++);
        size_t object = self->rig->nodes.count;
        ok = add_node(self, number, top->parent) &&
             (visits_left-- || brine_fail(self->error, "its nodes do not form a tree")) &&
             (BRINE_PUSH(stack,
                         (family){json_object_get(brine_gltf_item(&self->gltf, "nodes", number),
                                                  "children"),
                                  0, object}) ||
              brine_fail_memory(self->error));
    }
    free(stack.items);
    return ok;
}

static bool read_skin(brine_gltf_reader *self, const json_t *skin, brine_rig_node *node) {
    const json_t *joints = json_object_get(skin, "joints");
    brine_accessor binds;
    bool ok = skin && brine_gltf_accessor(&self->gltf, json_object_get(skin, "inverseBindMatrices"),
                                          16, &binds);
    for (size_t i = 0; ok && i < json_array_size(joints); i++) {
        const json_t *number = json_array_get(joints, i);
        if (!brine_gltf_item(&self->gltf, "nodes", number))
            return false;
        const brine_gltf_node *joint = &self->nodes[(size_t)json_number_value(number)];
        if (!joint->is_in_scene || (binds.data && i >= binds.count))
            return brine_fail(self->error, "a skin's joint %s",
                              joint->is_in_scene ? "has no bind matrix" : "is not in the scene");
        double columns[16];
        ok = BRINE_PUSH(node->joints, (brine_joint){.object = joint->object,
                                                    .bind = brine_accessor_read(&binds, i, columns)
                                                                ? brine_affine_of_columns(columns)
                                                                : brine_affine_scaling(1)}) ||
             brine_fail_memory(self->error);
    }
    return ok;
}

static bool read_skins(brine_gltf_reader *self) {
    const json_t *nodes = json_object_get(self->gltf.root, "nodes");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(nodes); i++) {
        const json_t *number = json_object_get(json_array_get(nodes, i), "skin");
        ok = !number || !self->nodes[i].is_in_scene ||
             read_skin(self, brine_gltf_item(&self->gltf, "skins", number),
                       &self->rig->nodes.items[self->nodes[i].object]);
    }
    return ok;
}

static bool read_scene(brine_gltf_reader *self, brine_asset **asset) {
    const json_t *root = self->gltf.root, *number = json_object_get(root, "scene");
    const json_t *scene = number ? brine_gltf_item(&self->gltf, "scenes", number)
                                 : json_array_get(json_object_get(root, "scenes"), 0);
    self->meshes = calloc(brine_gltf_count(&self->gltf, "meshes") + 1, sizeof(brine_rig_mesh *));
    self->nodes = calloc(brine_gltf_count(&self->gltf, "nodes") + 1, sizeof *self->nodes);
    self->finishes = calloc(brine_gltf_count(&self->gltf, "materials") + 1, sizeof(brine_finish *));
    self->image_users = calloc(brine_gltf_count(&self->gltf, "images") + 1, sizeof(brine_finish *));
    bool ok = ((self->meshes && self->nodes && self->finishes && self->image_users) ||
               brine_fail_memory(self->error)) &&
              (scene || !number) && (self->rig = brine_rig_create("glTF", asset, self->error)) &&
              check_extensions(self) && add_nodes(self, json_object_get(scene, "nodes")) &&
              read_skins(self) && brine_gltf_clips(self) &&
              brine_rig_finish(self->rig, self->error);
    free(self->meshes);
    free(self->nodes);
    free(self->finishes);
    free(self->image_users);
    return ok;
}

/* The first version of glTF is another format, which keeps its objects by name and not in lists. */
bool brine_gltf_parse(brine_mesh_file *file, brine_text content, brine_asset **asset,
                      brine_error *error) {
    brine_gltf_reader self = {{file, .error = error}, .error = error};
    bool ok = brine_gltf_open(&self.gltf, content) &&
              (json_is_object(json_object_get(self.gltf.root, "meshes"))
                   ? brine_assimp_read(file, asset, error)
                   : read_scene(&self, asset));
    brine_gltf_release(&self.gltf);
    return ok;
}
