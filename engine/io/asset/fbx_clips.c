/* An FBX file's takes. A stack has layers, a layer has curve nodes, and each of those drives one
 * property with a curve for each component. */
#include "engine/io/asset/fbx.h"

/* ---- Curves ---- */

enum {
    CONSTANT = 0x2,
    CUBIC = 0x8,
    TAKES_NEXT = 0x100, /* if it is constant */
    GIVEN_SLOPES = 0x400,
    CLAMPED = 0x1000,
    NEVER_OVERSHOOTS = 0x4000,
    WEIGHTED_OUT = 0x1000000,
    WEIGHTED_IN = 0x2000000 /* at the next key */
};

/* Keys share attributes in runs. Each has flags, and four floats: the slopes out of this key and
 * into the next, and in the third's bits their two weights. */
typedef struct attributes {
    brine_numbers flags, data, runs;
} attributes;

/* The text form prints those floats' bits as integers. */
static uint32_t bits_at(brine_numbers data, size_t index) {
    uint32_t bits = 0;
    if (data.type == 'f')
        memcpy(&bits, (const char *)data.data + 4 * index, sizeof bits);
    else
        bits = (uint32_t)(int64_t)brine_clamp(brine_number_at(data, index), INT32_MIN, UINT32_MAX);
    return bits;
}

static float automatic_slope(const brine_curve *curve, size_t index, uint32_t flags) {
    const brine_curve_key *key = &curve->keys[index];
    if (!index || index + 1 == curve->count ||
        !(key[-1].time < key->time && key->time < key[1].time))
        return 0;
    double before = (key->value - key[-1].value) / (key->time - key[-1].time);
    double after = (key[1].value - key->value) / (key[1].time - key->time);
    double slope = (key[1].value - key[-1].value) / (key[1].time - key[-1].time);
    double most = flags & NEVER_OVERSHOOTS
                      ? (before * after > 0) * 3 * brine_min(fabs(before), fabs(after))
                  : flags & CLAMPED && before * after == 0 ? 0
                                                           : BRINE_HUGE;
    return (float)brine_clamp(slope, -most, most);
}

static void shape_span(brine_curve *curve, size_t index, const attributes *all, size_t run,
                       double scale) {
    brine_curve_key *key = &curve->keys[index],
                    *next = index + 1 < curve->count ? key + 1 : &(brine_curve_key){0};
    uint32_t flags = bits_at(all->flags, run), bits[3];
    float slopes[2];
    for (size_t k = 0; k < 3; k++)
        bits[k] = bits_at(all->data, 4 * run + k);
    memcpy(slopes, bits, sizeof slopes);
    key->span = flags & CUBIC         ? BRINE_CURVED
                : !(flags & CONSTANT) ? BRINE_STRAIGHT
                : flags & TAKES_NEXT  ? BRINE_HELD_AT_NEXT
                                      : BRINE_HELD;
    key->slopes[1] = slopes[0] * (float)scale;
    next->slopes[0] = slopes[1] * (float)scale;
    if (key->span != BRINE_CURVED)
        key->slopes[1] = next->slopes[0] = 0;
    else if (!(flags & GIVEN_SLOPES))
        key->slopes[0] = key->slopes[1] = automatic_slope(curve, index, flags);
    key->reaches[1] = flags & WEIGHTED_OUT ? (float)(bits[2] & 0xffff) / 9999 : key->reaches[1];
    next->reaches[0] = flags & WEIGHTED_IN ? (float)(bits[2] >> 16) / 9999 : next->reaches[0];
}

static double ticks_per_second(const brine_fbx *self) {
    const brine_fbx_record *header = brine_fbx_child(&self->document.root, "FBXHeaderExtension");
    const brine_fbx_record *definition =
        brine_fbx_child(brine_fbx_child(header, "OtherFlags"), "TCDefinition");
    return definition && brine_fbx_value_at(definition, 0).id != 127 ? 141120000 : 46186158000;
}

static bool read_curve(brine_fbx *self, const brine_fbx_record *record, double scale,
                       brine_curve *curve) {
    brine_fbx_document *document = &self->document;
    brine_numbers times, values;
    attributes all;
    if (!brine_fbx_array(document, record, "KeyTime", &times) ||
        !brine_fbx_array(document, record, "KeyValueFloat", &values) ||
        !brine_fbx_array(document, record, "KeyAttrFlags", &all.flags) ||
        !brine_fbx_array(document, record, "KeyAttrDataFloat", &all.data) ||
        !brine_fbx_array(document, record, "KeyAttrRefCount", &all.runs))
        return false;
    if (values.count < times.count || all.flags.count < all.runs.count ||
        all.data.count < 4 * all.runs.count)
        return brine_fail(self->error, "an animation has fewer values than keys");
    if (!brine_rig_make_curve(self->rig, times.count, curve, self->error))
        return false;
    double second = ticks_per_second(self);
    for (size_t i = 0; i < curve->count; i++) {
        curve->keys[i].time = brine_number_at(times, i) / second;
        curve->keys[i].value = scale * brine_number_at(values, i);
    }
    for (size_t run = 0, key = 0; run < all.runs.count; run++)
        for (size_t left = bits_at(all.runs, run); left && key < curve->count; left--)
            shape_span(curve, key++, &all, run, scale);
    return true;
}

/* ---- What they drive ---- */

typedef struct driven {
    const char *element, *property;
    size_t value, count; /* no values, if it is nothing that we read */
    double scale;
} driven;

static driven driven_by(const brine_fbx_link *link) {
    const brine_fbx_element *element = link->element;
    bool is_camera = brine_fbx_is(element, "NodeAttribute", "Camera");
    const driven all[] = {
        {"Model", "Lcl Translation", BRINE_TRANSLATION, 3, 1},
        {"Model", "Lcl Rotation", BRINE_ROTATION, 3, 1},
        {"Model", "Lcl Scaling", BRINE_SCALE, 3, 1},
        {"Model", "Visibility", BRINE_VISIBILITY, 1, 1},
        {"Deformer", "DeformPercent", 0, 1, 1},
        {"NodeAttribute", is_camera ? brine_fbx_zoom(element) : "", BRINE_ZOOM, 1, 1},
        {"NodeAttribute", "FocusDistance", BRINE_FOCUS,
         is_camera && brine_fbx_number(element, "UseDepthOfField", 0) != 0, 1},
        {"NodeAttribute", "Roll", BRINE_ROLL, 1, 1},
        {"NodeAttribute", "FilmOffsetX", BRINE_SHIFT, 1, 25.4},
        {"NodeAttribute", "FilmOffsetY", BRINE_SHIFT + 1, 1, 25.4}};
    for (size_t i = 0; element->uses.count && i < BRINE_COUNT_OF(all); i++)
        if (brine_fbx_is(element, all[i].element, NULL) &&
            brine_text_is(link->property, all[i].property))
            return all[i];
    return (driven){0};
}

/* A curve is linked to a component like "d|X". */
static bool add_tracks(brine_fbx *self, const brine_fbx_element *curve_node,
                       const brine_fbx_link *target, size_t *count) {
    driven what = driven_by(target);
    bool ok = true;
    for (size_t i = 0; ok && what.count && i < curve_node->sources.count; i++) {
        const brine_fbx_link *link = &curve_node->sources.items[i];
        size_t component = what.count == 1 ? 0
                                           : brine_text_is(link->property, "d|Y") +
                                                 2 * brine_text_is(link->property, "d|Z");
        brine_track track = {0};
        ok = read_curve(self, link->element->record, what.scale, track.curves);
        for (size_t k = 0; ok && k < target->element->uses.count; k++) {
            const brine_fbx_use *use = &target->element->uses.items[k];
            track.value = use->value + what.value + component;
            ok = (++*count < 20 * (size_t)BRINE_MOST_OBJECTS ||
                  brine_fail(self->error, "it has too many curves")) &&
                 brine_rig_add_track(self->rig, use->object, track, self->error);
        }
    }
    return ok;
}

static bool add_clip(brine_fbx *self, const brine_fbx_element *stack, size_t *tracks) {
    const brine_fbx_element *layer = NULL, *node = NULL;
    size_t layers = 0;
    bool ok = brine_rig_add_clip(self->rig, brine_fbx_name(stack).text, self->error);
    for (size_t place = 0; ok && (layer = brine_fbx_next(stack, "AnimationLayer", NULL, &place));) {
        size_t before = *tracks;
        for (size_t next = 0;
             ok && (node = brine_fbx_next(layer, "AnimationCurveNode", NULL, &next));)
            for (size_t i = 0; ok && i < node->targets.count; i++)
                ok = add_tracks(self, node, &node->targets.items[i], tracks);
        layers += *tracks > before;
    }
    if (!ok)
        return false;
    brine_clip *clip = &self->rig->asset.clips.items[self->rig->asset.clips.count - 1];
    brine_interval range = {brine_fbx_number(stack, "LocalStart", 0) / ticks_per_second(self),
                            brine_fbx_number(stack, "LocalStop", 0) / ticks_per_second(self)};
    clip->times = layers && range.high > range.low ? range : clip->times;
    clip->problem =
        layers > 1 ? "has several animation layers: merge them before exporting it" : NULL;
    return true;
}

bool brine_fbx_clips(brine_fbx *self) {
    brine_asset *asset = &self->rig->asset;
    bool ok = true;
    for (size_t i = 0, tracks = 0; ok && i < self->elements.count; i++) {
        const brine_fbx_element *element = &self->elements.items[i];
        if (brine_fbx_is(element, "AnimationStack", NULL))
            ok = add_clip(self, element, &tracks);
        else if (brine_fbx_is(element, "Deformer", "VertexCacheDeformer") &&
                 (ok = brine_rig_add_clip(self->rig, "cache", self->error)))
            asset->clips.items[asset->clips.count - 1].problem =
                "is a geometry cache in another file: export it as Alembic";
    }
    return ok;
}
