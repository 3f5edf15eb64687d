#include "engine/nodekit/stream.h"

#include "engine/eval/sampler.h"
#include "engine/nodekit/share.h"

/* While points are removed from a mesh, this attribute tells where they were. */
#define ORIGINAL " original"

enum {
    SCRATCH_FLOATS = (3 * BRINE_MAX_FIELDS + 9 + 1) * BRINE_CHUNK
};

typedef struct stream {
    brine_context *context;
    const brine_geometry *source;
    brine_stage *stages;
    size_t stage_count;
    bool removes;
    brine_geometry *layout; /* no points, taken through the stages that have started */

    float *scratch;         /* for each worker */
    brine_geometry *result; /* that chunks are copied into; or, if points are removed... */
    brine_geometry **kept;  /* ...each chunk's own */
} stream;

static const brine_operation *operation_of(const brine_node *node) {
    return node->type->build == brine_build_stream ? node->type->variant : NULL;
}

/* ---- One chunk ---- */

static bool check_finite(const brine_chunk *chunk, size_t field, brine_error *error) {
    const brine_node *node = chunk->stage->node;
    size_t components = (size_t)brine_components(node->inputs[field + 1]);
    for (size_t i = 0; i < components * chunk->points->point_count; i++)
        if (!isfinite(chunk->values[field][i]))
            return brine_fail(error, "'%s' is not finite at the point with id %lld",
                              brine_input_at(node->type, field + 1)->name,
                              (long long)brine_point_id(chunk->points,
                                                        brine_geometry_find(chunk->points, "id"),
                                                        i / components));
    return true;
}

void brine_stage_widths(const brine_stage *stage, const brine_geometry *points, float *widths) {
    const brine_attribute *own = brine_geometry_find_sized(points, "width", 1);
    for (size_t i = 0; i < points->point_count; i++)
        widths[i] = (float)(!isnan(stage->width) ? stage->width
                            : own                ? brine_attribute_get(own, 0, i)
                                                 : 0);
}

static void recall(const brine_chunk *chunk, size_t field) {
    const brine_result *all = &chunk->stage->foreseen[field];
    size_t components = (size_t)brine_components(chunk->stage->fields.nodes[field]);
    size_t first = components * chunk->first,
           bytes = components * chunk->points->point_count * sizeof(float);
    memcpy(chunk->values[field], all->values + first, bytes);
    if (all->gradients)
        memcpy(chunk->gradients, all->gradients + 3 * first, 3 * bytes);
}

bool brine_chunk_sample(brine_chunk *chunk, double *const positions[3], brine_error *error) {
    const brine_fields *fields = &chunk->stage->fields;
    size_t count = chunk->points->point_count;
    if (!count)
        return true;
    brine_stage_widths(chunk->stage, chunk->points, chunk->widths);
    brine_result results[BRINE_MAX_FIELDS];
    bool is_foreseen = chunk->stage->foreseen->values;
    for (size_t i = 0; i < fields->count; i++) {
        results[i] = (brine_result){chunk->values[i],
                                    fields->requests[i].gradient ? chunk->gradients : NULL};
        if (is_foreseen)
            recall(chunk, i);
    }
    chunk->sampler->points = chunk->points;
    bool ok = is_foreseen || brine_sample(chunk->sampler,
                                          &(brine_batch){count, positions[0], positions[1],
                                                         positions[2], chunk->widths},
                                          results, error);
    for (size_t i = 0; ok && i < fields->count; i++)
        ok = check_finite(chunk, i, error);
    return ok;
}

static bool check_positions(const brine_geometry *points, brine_error *error) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < points->point_count; i++)
            if (!(fabs(points->position[axis][i]) <= BRINE_WORLD_LIMIT))
                return brine_fail(error, "it moves a point over %g m from the origin",
                                  BRINE_WORLD_LIMIT);
    return true;
}

static bool run_stage(const stream *stream, const brine_stage *stage, int worker, size_t first,
                      brine_geometry **points, brine_error *error) {
    const brine_operation *operation = operation_of(stage->node);
    float *scratch = stream->scratch + (size_t)worker * SCRATCH_FLOATS;
    brine_chunk chunk = {
        *points, stage, stage->fields.count ? stage->fields.workers.samplers[worker] : NULL, first};
    for (size_t i = 0; i < BRINE_MAX_FIELDS; i++, scratch += (size_t)3 * BRINE_CHUNK)
        chunk.values[i] = scratch;
    chunk.widths = scratch;
    chunk.gradients = scratch + BRINE_CHUNK;
    bool ok = operation->apply(&chunk, error) &&
              (!operation->moves || check_positions(chunk.points, error));
    *points = chunk.points;
    return ok || brine_error_at(error, &stage->node->origin);
}

static brine_geometry *cut_chunk(const stream *stream, size_t first, size_t count) {
    brine_geometry *points = brine_geometry_slice(stream->source, first, count);
    if (!points || !stream->removes || !stream->source->elements.kind)
        return points;
    const brine_attribute *original =
        brine_geometry_add(points, ORIGINAL, BRINE_ATTRIBUTE_INTEGER, 1);
    for (size_t i = 0; original && i < count; i++)
        brine_attribute_set(original, 0, i, (double)(first + i));
    return brine_geometry_keep_if(original, points);
}

static bool run_chunk(void *user, size_t index, int worker, brine_error *error) {
    const stream *stream = user;
    size_t first = index * BRINE_CHUNK, left = stream->source->point_count - first;
    brine_geometry *points = cut_chunk(stream, first, left < BRINE_CHUNK ? left : BRINE_CHUNK);
    bool ok = points || brine_fail_memory(error);
    for (size_t i = 0; ok && i < stream->stage_count; i++)
        ok = run_stage(stream, &stream->stages[i], worker, first, &points, error);
    if (stream->removes) {
        stream->kept[index + 1] = points;
        return ok;
    }
    for (size_t a = 0; ok && a < points->attribute_count; a++)
        if (!points->attributes[a].borrowed)
            brine_attribute_copy(&stream->result->attributes[a], first, &points->attributes[a],
                                 points->point_count);
    brine_geometry_destroy(points);
    return ok;
}

/* ---- All of them ---- */

static size_t chunk_count(const stream *stream) {
    return (stream->source->point_count + BRINE_CHUNK - 1) / BRINE_CHUNK;
}

/* The attributes that no stage changes are borrowed from the source. */
static bool run_in_place(stream *stream, brine_error *error) {
    bool ok = (stream->result = brine_geometry_derive(stream->source));
    for (size_t a = 0; ok && a < stream->layout->attribute_count; a++) {
        const brine_attribute *own = &stream->layout->attributes[a];
        ok = own->borrowed ||
             brine_geometry_add(stream->result, own->name, own->type, own->components);
    }
    return ok ? brine_try_all(stream->context, chunk_count(stream), run_chunk, stream, error)
              : brine_fail_memory(error);
}

static bool restore_elements(brine_geometry *result, const brine_geometry *source) {
    const brine_attribute *original = brine_geometry_find(result, ORIGINAL);
    if (!original)
        return true;
    uint32_t *points = calloc(result->point_count + 1, sizeof *points);
    for (size_t i = 0; points && i < result->point_count; i++)
        points[i] = (uint32_t)brine_attribute_get(original, 0, i);
    bool ok = points && brine_geometry_keep_elements(result, source, points);
    free(points);
    brine_geometry_remove(result, ORIGINAL);
    return ok;
}

static bool run_removing(stream *stream, brine_error *error) {
    size_t count = chunk_count(stream);
    if (!(stream->kept = calloc(count + 1, sizeof(brine_geometry *))))
        return brine_fail_memory(error);
    stream->kept[0] = stream->layout;
    bool ok = brine_try_all(stream->context, count, run_chunk, stream, error) &&
              (stream->result = brine_geometry_concatenate((const brine_geometry **)stream->kept,
                                                           count + 1, error)) &&
              (restore_elements(stream->result, stream->source) || brine_fail_memory(error));
    for (size_t i = 1; i <= count; i++)
        brine_geometry_destroy(stream->kept[i]);
    free(stream->kept);
    return ok;
}

static brine_geometry *run(const void *user, brine_error *error) {
    stream stream = *(const struct stream *)user;
    bool mirrors = false;
    for (brine_stage *stage = stream.stages; stage < stream.stages + stream.stage_count; stage++) {
        mirrors ^= stage->mirrors;
        if (stage->fields.may_use_gpu && !brine_foresee_stage(stage, stream.source, error)) {
            brine_error_at(error, &stage->node->origin);
            return NULL;
        }
    }
    bool ok = (stream.removes ? run_removing : run_in_place)(&stream, error) &&
              (!mirrors || brine_geometry_reverse_faces(stream.result) || brine_fail_memory(error));
    return brine_geometry_keep_if(ok, stream.result);
}

/* ---- Starting ---- */

/* A node that reads its input a second time has had it made whole, so its chain starts there. */
static bool continues(const brine_node *node) {
    return operation_of(node->inputs[0]) &&
           (node->input_count == 1 || node->inputs[node->input_count - 1] != node->inputs[0]);
}

static bool find_stages(stream *stream, const brine_node *last) {
    stream->stage_count = 1;
    for (const brine_node *node = last; continues(node); node = node->inputs[0])
        stream->stage_count++;
    if (!(stream->stages = calloc(stream->stage_count, sizeof *stream->stages)))
        return false;
    for (size_t i = stream->stage_count; i-- > 0; last = last->inputs[0]) {
        stream->stages[i] = (brine_stage){last, .width = NAN};
        stream->removes |= operation_of(last)->removes;
    }
    return true;
}

/* Whether a stage that is about to start has the source's own points, with their places and widths.
 */
static bool meets_source(const stream *stream, const brine_stage *stage) {
    const brine_attribute *widths = brine_geometry_find(stream->layout, "width");
    bool meets = widths ? widths->borrowed : !brine_geometry_find(stream->source, "width");
    for (const brine_stage *earlier = stream->stages; earlier < stage; earlier++)
        meets &= !operation_of(earlier->node)->moves && !operation_of(earlier->node)->removes;
    return meets && brine_geometry_find(stream->layout, "position")->borrowed;
}

static bool start_stage(stream *stream, brine_stage *stage, brine_setup setup, brine_error *error) {
    const brine_node *node = setup.node = stage->node;
    const brine_operation *operation = operation_of(node);
    brine_fields *fields = &stage->fields;
    for (size_t i = 1;
         i < node->input_count && (brine_input_at(node->type, i)->accepts & BRINE_FIELD); i++) {
        fields->nodes[fields->count] = node->inputs[i];
        fields->requests[fields->count++].output = brine_input_at(node->type, i)->name;
    }
    fields->points = stream->layout;
    fields->may_use_gpu = operation->samples_once && meets_source(stream, stage);
    fields->region = setup.region;
    if ((operation->start && !operation->start(stage, &setup, stream->layout, error)) ||
        (fields->count && !brine_fields_start(fields, &setup, error)))
        return brine_error_at(error, &node->origin);
    return run_stage(stream, stage, 0, 0, &stream->layout, error);
}

/* Until a stage moves the points, fields need to be prepared only where those are. */
static bool start(stream *stream, brine_setup setup, brine_key *key, brine_error *error) {
    if (!find_stages(stream, setup.node))
        return brine_fail_memory(error);
    if (!(stream->source = brine_setup_geometry(&setup, stream->stages->node->inputs[0], error)))
        return false;
    stream->scratch = brine_allocate_buffer(
        (size_t)brine_context_threads(setup.context) * SCRATCH_FLOATS, sizeof(float));
    if (!stream->scratch || !(stream->layout = cut_chunk(stream, 0, 0)))
        return brine_fail_memory(error);
    setup.region = brine_geometry_bounds(stream->source);
    *key = brine_key_add(setup.node->key, &stream->source->key, sizeof *key);
    for (brine_stage *stage = stream->stages; stage < stream->stages + stream->stage_count;
         stage++) {
        stage->isa = brine_context_isa(setup.context);
        if (!start_stage(stream, stage, setup, error))
            return false;
        const brine_key keys[] = {stage->fields.key, stage->key};
        *key = brine_key_add(*key, keys, sizeof keys);
        setup.region = operation_of(stage->node)->moves ? brine_box_world() : setup.region;
    }
    return true;
}

const brine_geometry *brine_build_stream(const brine_setup *setup, brine_error *error) {
    stream stream = {setup->context};
    brine_key key;
    brine_geometry *result = start(&stream, *setup, &key, error)
                                 ? brine_share_geometry(setup, key, run, &stream, error)
                                 : NULL;
    if (result) {
        result->age = stream.source->age;
        result->ages = stream.source->ages;
    }
    for (size_t i = 0; stream.stages && i < stream.stage_count; i++) {
        brine_fields_release(&stream.stages[i].fields);
        free(stream.stages[i].foreseen->values);
    }
    brine_geometry_destroy(stream.layout);
    free(stream.stages);
    free(stream.scratch);
    return result;
}
