/* A glTF 2 file's animations. */
#include "engine/io/asset/gltf.h"

/* The values that a channel drives. It has none if it is of something else, such as a material. */
typedef struct target {
    size_t object, value, count;
} target;

static target target_in_node(const brine_gltf_reader *self, size_t number, const char *path) {
    static const struct {
        const char *path;
        size_t value, count;
    } parts[] = {{"translation", BRINE_TRANSLATION, 3},
                 {"rotation", BRINE_ROTATION, 4},
                 {"scale", BRINE_SCALE, 3},
                 {"extensions/KHR_node_visibility/visible", BRINE_VISIBILITY, 1}};
    if (number >= brine_gltf_count(&self->gltf, "nodes") || !self->nodes[number].is_in_scene)
        return (target){0};
    size_t object = self->nodes[number].object;
    for (size_t i = 0; i < BRINE_COUNT_OF(parts); i++)
        if (strcmp(path, parts[i].path) == 0)
            return (target){object, parts[i].value, parts[i].count};
    return (target){object, BRINE_NODE_VALUES,
                    strcmp(path, "weights") == 0 ? self->rig->nodes.items[object].morphs.count : 0};
}

static target zoom_of_camera(const brine_gltf_reader *self, size_t camera) {
    const json_t *nodes = json_object_get(self->gltf.root, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *number = json_object_get(json_array_get(nodes, i), "camera");
        if (number && json_number_value(number) == (double)camera && self->nodes[i].is_in_scene)
            return (target){self->nodes[i].camera, BRINE_ZOOM, 1};
    }
    return (target){0};
}

/* A pointer is like "/cameras/0/perspective/yfov". */
static target target_of(const brine_gltf_reader *self, const json_t *source) {
    const char *path = json_string_value(json_object_get(source, "path"));
    const char *pointer = json_string_value(
        json_object_get(brine_gltf_extension(source, "KHR_animation_pointer"), "pointer"));
    const json_t *node = json_object_get(source, "node");
    if (node && path)
        return target_in_node(self, (size_t)brine_clamp(json_number_value(node), 0, 1e15), path);
    const char *slash = pointer && *pointer ? strchr(pointer + 1, '/') : NULL;
    char *rest = NULL;
    size_t number = slash ? strtoul(slash + 1, &rest, 10) : 0;
    if (!slash || *rest != '/')
        return (target){0};
    if (brine_text_starts(brine_text_of(pointer), "/nodes/"))
        return target_in_node(self, number, rest + 1);
    return strcmp(rest, "/perspective/yfov") == 0 ? zoom_of_camera(self, number) : (target){0};
}

typedef struct sampler {
    brine_accessor times, values;
    bool is_stepped, is_cubic; /* a cubic one has a slope before and after each value */
    size_t width;              /* the numbers in each of those */
} sampler;

/* Morphs' weights are scalars, one after another. */
static double number_at(const sampler *sampler, size_t row, size_t component) {
    size_t place = row * sampler->width + component, size = sampler->values.components;
    double element[16];
    return brine_accessor_read(&sampler->values, place / size, element)[place % size];
}

static bool read_curve(brine_gltf_reader *self, const sampler *sampler, size_t component,
                       brine_curve *curve) {
    if (!brine_rig_make_curve(self->rig, sampler->times.count, curve, self->error))
        return false;
    for (size_t i = 0; i < curve->count; i++) {
        brine_curve_key *key = &curve->keys[i];
        key->time = *brine_accessor_read(&sampler->times, i, (double[4]){0});
        key->value = number_at(sampler, sampler->is_cubic ? 3 * i + 1 : i, component);
        key->span = sampler->is_cubic     ? BRINE_CURVED
                    : sampler->is_stepped ? BRINE_HELD
                                          : BRINE_STRAIGHT;
        for (size_t side = 0; sampler->is_cubic && side < 2; side++)
            key->slopes[side] = (float)brine_clamp(number_at(sampler, 3 * i + 2 * side, component),
                                                   -BRINE_HUGE, BRINE_HUGE);
    }
    return true;
}

static bool read_channel(brine_gltf_reader *self, const json_t *source, target target) {
    const char *kind = json_string_value(json_object_get(source, "interpolation"));
    sampler sampler = {.is_stepped = kind && strcmp(kind, "STEP") == 0,
                       .is_cubic = kind && strcmp(kind, "CUBICSPLINE") == 0,
                       .width = target.count};
    if (!brine_gltf_accessor(&self->gltf, json_object_get(source, "input"), 1, &sampler.times) ||
        !brine_gltf_accessor(&self->gltf, json_object_get(source, "output"), 1, &sampler.values))
        return false;
    if (!sampler.times.data || sampler.values.count * sampler.values.components <
                                   sampler.times.count * target.count * (sampler.is_cubic ? 3 : 1))
        return brine_fail(self->error, "an animation has fewer values than keys");
    size_t curves = target.value == BRINE_ROTATION ? 4 : 1;
    bool ok = true;
    for (size_t first = 0; ok && first < target.count; first += curves) {
        brine_track track = {.value = target.value + first};
        for (size_t c = 0; ok && c < curves; c++)
            ok = read_curve(self, &sampler, first + c, &track.curves[c]);
        ok = ok && brine_rig_add_track(self->rig, target.object, track, self->error);
    }
    return ok;
}

bool brine_gltf_clips(brine_gltf_reader *self) {
    const json_t *clips = json_object_get(self->gltf.root, "animations");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(clips); i++) {
        const json_t *clip = json_array_get(clips, i),
                     *channels = json_object_get(clip, "channels");
        const char *name = json_string_value(json_object_get(clip, "name"));
        ok = brine_rig_add_clip(self->rig, name ? name : brine_path_of("%zu", i + 1).text,
                                self->error);
        for (size_t k = 0; ok && k < json_array_size(channels); k++) {
            const json_t *channel = json_array_get(channels, k);
            double number =
                brine_clamp(json_number_value(json_object_get(channel, "sampler")), 0, 1e15);
            target target = target_of(self, json_object_get(channel, "target"));
            ok = !target.count ||
                 read_channel(self,
                              json_array_get(json_object_get(clip, "samplers"), (size_t)number),
                              target);
        }
    }
    return ok;
}
