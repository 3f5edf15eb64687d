/* An FBX mesh, with its skin and blend shapes. Its vertices are the file's own, in its order. */
#include "engine/io/asset/fbx.h"

/* ---- At rest ---- */

static bool add_layer(brine_fbx *self, const brine_fbx_record *layer, brine_primvar primvar,
                      const char *values, const char *indices, brine_shape *shape) {
    brine_text mapping =
        brine_fbx_value_at(brine_fbx_child(layer, "MappingInformationType"), 0).text;
    brine_text reference =
        brine_fbx_value_at(brine_fbx_child(layer, "ReferenceInformationType"), 0).text;
    primvar.scope = brine_text_is(mapping, "ByPolygonVertex") ? BRINE_ON_CORNERS
                    : brine_text_is(mapping, "ByPolygon")     ? BRINE_ON_ELEMENTS
                    : brine_text_is(mapping, "AllSame")       ? BRINE_ON_THE_WHOLE
                                                              : BRINE_ON_POINTS;
    return brine_fbx_array(&self->document, layer, values, &primvar.values) &&
           (brine_text_is(reference, "Direct") ||
            brine_fbx_array(&self->document, layer, indices, &primvar.indices)) &&
           (BRINE_PUSH(shape->primvars, primvar) || brine_fail_memory(self->error));
}

/* The last corner of each face is stored with its bits flipped. */
static brine_geometry *read_rest(brine_fbx *self, const brine_fbx_element *model,
                                 const brine_fbx_record *record, uint32_t **copies) {
    brine_shape shape = {BRINE_FACES};
    brine_numbers stored = {0};
    bool ok = brine_fbx_array(&self->document, record, "Vertices", &shape.positions) &&
              brine_fbx_array(&self->document, record, "PolygonVertexIndex", &stored) &&
              add_layer(self, brine_fbx_child(record, "LayerElementNormal"),
                        (brine_primvar){"normal", .width = 3}, "Normals", "NormalsIndex", &shape) &&
              add_layer(self, brine_fbx_child(record, "LayerElementUV"),
                        (brine_primvar){"uv", .width = 2}, "UV", "UVIndex", &shape) &&
              add_layer(self, brine_fbx_child(record, "LayerElementColor"),
                        (brine_primvar){"color", .width = 4}, "Colors", "ColorIndex", &shape) &&
              brine_fbx_array(&self->document, brine_fbx_child(record, "LayerElementMaterial"),
                              "Materials", &shape.finish_numbers) &&
              brine_fbx_materials(self, model, &shape);
    double *corners = ok ? calloc(2 * stored.count + 1, sizeof *corners) : NULL;
    brine_geometry *rest = NULL;
    if (corners) {
        double *sizes = corners + stored.count;
        shape.corners = (brine_numbers){corners, stored.count, 'd'};
        shape.sizes = (brine_numbers){sizes, 0, 'd'};
        for (size_t i = 0; i < stored.count; i++) {
            double index = brine_number_at(stored, i);
            corners[i] = index < 0 ? -1 - index : index;
            sizes[shape.sizes.count]++;
            shape.sizes.count += index < 0;
        }
        rest = brine_shape_build(&shape, copies, self->error);
    } else if (ok) {
        brine_fail_memory(self->error);
    }
    if (rest) {
        brine_make_colors_linear(self->file, rest);
        self->rig->asset.bytes += brine_geometry_bytes(rest);
    }
    free(corners);
    free(shape.primvars.items);
    free(shape.finishes.items);
    return rest;
}

/* ---- Deformers. The first node that has the mesh also reads its influences. ---- */

typedef struct deforming {
    brine_fbx *self;
    size_t object;
    brine_rig_node *node;
    brine_rig_mesh *mesh;
    uint32_t *copies; /* NULL for the later nodes */
} deforming;

static bool add_influences(const deforming *job, const brine_fbx_element *element, const char *name,
                           size_t width, size_t source, brine_influences *influences) {
    brine_numbers points, amounts;
    brine_fbx *self = job->self;
    if (!job->copies)
        return true;
    if (!brine_fbx_array(&self->document, element->record, "Indexes", &points) ||
        !brine_fbx_array(&self->document, element->record, name, &amounts))
        return false;
    for (size_t i = 0; i < points.count; i++) {
        double point = brine_number_at(points, i);
        if (!(point >= 0 && point < (double)job->mesh->rest->point_count) ||
            amounts.count < width * points.count)
            return brine_fail(self->error, "'%.80s' does not fit the mesh that it deforms",
                              brine_fbx_name(element).text);
        brine_influence influence = {(uint32_t)point, (uint32_t)source};
        for (size_t c = 0; c < width; c++)
            influence.amounts[c] = (float)brine_clamp(brine_number_at(amounts, width * i + c),
                                                      -BRINE_HUGE, BRINE_HUGE);
        do {
            if (!BRINE_PUSH(*influences, influence))
                return brine_fail_memory(self->error);
        } while ((influence.point = job->copies[influence.point]));
    }
    return true;
}

/* A cluster's Transform is from the mesh's model to its joint, as they were bound. */
static bool add_skin(const deforming *job, const brine_fbx_element *skin,
                     const brine_affine *offset) {
    const brine_fbx_element *cluster = NULL;
    for (size_t place = 0; (cluster = brine_fbx_next(skin, "Deformer", "Cluster", &place));) {
        const brine_fbx_element *joint = brine_fbx_next(cluster, "Model", NULL, &(size_t){0});
        brine_numbers stored;
        if (!brine_fbx_array(&job->self->document, cluster->record, "Transform", &stored))
            return false;
        if (!joint || !joint->uses.count || stored.count != 16)
            continue;
        double columns[16];
        for (size_t k = 0; k < 16; k++)
            columns[k] = brine_number_at(stored, k);
        brine_affine bind = brine_affine_of_columns(columns);
        if (!add_influences(job, cluster, "Weights", 1, job->node->joints.count,
                            &job->mesh->weights) ||
            !(BRINE_PUSH(job->node->joints,
                         (brine_joint){.object = joint->uses.items->object,
                                       .bind = brine_affine_then(offset, &bind)}) ||
              brine_fail_memory(job->self->error)))
            return false;
    }
    return true;
}

/* Its value is in per cent, and each of its shapes is reached at one of its FullWeights. */
static bool add_channel(const deforming *job, brine_fbx_element *channel, size_t value) {
    brine_numbers peaks;
    const brine_fbx_element *shape = NULL;
    job->node->values[value] = brine_fbx_number(
        channel, "DeformPercent",
        brine_fbx_value_at(brine_fbx_child(channel->record, "DeformPercent"), 0).number);
    bool ok = brine_fbx_array(&job->self->document, channel->record, "FullWeights", &peaks) &&
              brine_fbx_add_use(job->self, channel, (brine_fbx_use){job->object, value});
    for (size_t place = 0, k = 0;
         ok && (shape = brine_fbx_next(channel, "Geometry", "Shape", &place)); k++) {
        /* Blender writes a weight for each vertex there. */
        bool has_peaks = k < peaks.count && peaks.count <= channel->sources.count &&
                         brine_number_at(peaks, k) != 0;
        brine_morph morph = {.value = value, .peak = has_peaks ? brine_number_at(peaks, k) : 100};
        if (k) {
            job->node->morphs.items[job->node->morphs.count - 1].upper = morph.peak;
            morph.lower = job->node->morphs.items[job->node->morphs.count - 1].peak;
        }
        ok = add_influences(job, shape, "Vertices", 3, job->node->morphs.count,
                            &job->mesh->offsets) &&
             (BRINE_PUSH(job->node->morphs, morph) || brine_fail_memory(job->self->error));
    }
    return ok;
}

/* `places` starts at 0. */
static brine_fbx_element *next_channel(const brine_fbx_element *geometry, size_t places[2]) {
    for (;; places[1] = 0) {
        size_t after = places[0];
        const brine_fbx_element *set = brine_fbx_next(geometry, "Deformer", "BlendShape", &after);
        brine_fbx_element *channel =
            brine_fbx_next(set, "Deformer", "BlendShapeChannel", &places[1]);
        if (channel || !set)
            return channel;
        places[0] = after;
    }
}

size_t brine_fbx_morph_count(const brine_fbx_element *geometry) {
    size_t count = 0, places[2] = {0};
    while (next_channel(geometry, places))
        count++;
    return count;
}

bool brine_fbx_mesh(brine_fbx *self, const brine_fbx_element *model, brine_fbx_element *geometry,
                    size_t object, const brine_affine *offset) {
    deforming job = {self, object, &self->rig->nodes.items[object], geometry->mesh};
    bool ok =
        job.mesh || ((job.mesh = geometry->mesh = brine_rig_add_mesh(self->rig, self->error)) &&
                     (job.mesh->rest = read_rest(self, model, geometry->record, &job.copies)));
    job.node->mesh = job.mesh;
    ok = ok && add_skin(&job, brine_fbx_next(geometry, "Deformer", "Skin", &(size_t){0}), offset);
    brine_fbx_element *channel = NULL;
    for (size_t places[2] = {0}, value = BRINE_NODE_VALUES;
         ok && (channel = next_channel(geometry, places)); value++)
        ok = add_channel(&job, channel, value);
    free(job.copies);
    return ok;
}
