/* An Alembic archive's schemas. It states no units or axes, and so is taken as metres with y up. */
#include "engine/io/asset/formats.h"
#include "engine/io/asset/ogawa.h"

typedef struct alembic {
    brine_asset asset;
    brine_abc_archive archive;
    BRINE_ARRAY(const brine_abc_object *) sources; /* by object; instances share them */
} alembic;

static const brine_abc_property *schema_of(const brine_abc_object *source) {
    const brine_abc_property *transform = brine_abc_find(&source->properties, ".xform");
    return transform ? transform : brine_abc_find(&source->properties, ".geom");
}

static bool has_schema(const brine_abc_object *source, const char *start) {
    return brine_text_starts(brine_abc_entry(source->metadata, "schema"), start);
}

/* One call's reading. */
typedef struct reading {
    const alembic *self;
    const brine_abc_object *source;
    brine_arena arena;
    brine_error *error;
} reading;

static reading reading_of(const brine_asset *asset, size_t object, brine_error *error) {
    return (reading){(const alembic *)asset, ((const alembic *)asset)->sources.items[object],
                     .error = error};
}

static bool read_at(reading *job, const brine_abc_property *property, double time,
                    brine_numbers *numbers) {
    return brine_abc_read(&job->self->archive, property, brine_abc_sample(property, time),
                          &job->arena, numbers, job->error);
}

static bool read_named(reading *job, const char *name, double time, brine_numbers *numbers) {
    return read_at(job, brine_abc_find(schema_of(job->source), name), time, numbers);
}

/* The last sample's own time is on the span before it, so that it has a rate. */
static brine_bracket span_of(const brine_abc_property *property, double time) {
    if (!property || !property->last_change)
        return (brine_bracket){0};
    size_t sample = brine_abc_sample(property, time), last = property->sample_count - 1;
    double at = brine_abc_time(property, sample);
    if (!last || time < at - brine_time_slack(time) ||
        (sample == last && time > at + brine_time_slack(time)))
        return (brine_bracket){at, at, .is_held = true};
    return sample == last ? (brine_bracket){brine_abc_time(property, last - 1), at}
                          : (brine_bracket){at, brine_abc_time(property, sample + 1)};
}

/* ---- Transforms ---- */

enum {
    SCALE,
    TRANSLATE,
    ROTATE, /* about an axis; the last three are about x, y and z */
    MATRIX,
    ROTATE_X,
    OPERATIONS = ROTATE_X + 3
};

static brine_affine map_of(size_t operation, const double *values) {
    static const double zeros[3] = {0}, ones[3] = {1, 1, 1};
    if (operation == MATRIX)
        return brine_affine_of_columns(values);
    double turn[4] = {0}, half = BRINE_PI / 360 *
                                 (operation == ROTATE     ? values[3]
                                  : operation >= ROTATE_X ? *values
                                                          : 0);
    for (size_t c = 0; c < 3; c++)
        turn[c] =
            sin(half) * (operation == ROTATE ? values[c] / brine_max(brine_length(values), 1e-300)
                                             : operation == ROTATE_X + c);
    turn[3] = cos(half);
    return brine_affine_of_parts(operation == TRANSLATE ? values : zeros, turn,
                                 operation == SCALE ? values : ones);
}

/* A point meets the last operation first. The high bits of each give its kind. */
static bool read_transform(reading *job, double time, brine_affine *map) {
    static const size_t sizes[] = {3, 3, 4, 16, 1, 1, 1};
    brine_numbers operations, stored;
    *map = brine_affine_scaling(1);
    if (!read_named(job, ".ops", time, &operations) || !read_named(job, ".vals", time, &stored))
        return false;
    for (size_t i = 0, next = 0; stored.data && i < operations.count; i++) {
        size_t operation = (size_t)brine_clamp(brine_number_at(operations, i), 0, 255) >> 4;
        if (operation >= OPERATIONS || next + sizes[operation] > stored.count)
            return brine_fail(job->error, "its transform is damaged");
        double values[16] = {0};
        for (size_t k = 0; k < sizes[operation]; k++)
            values[k] = brine_number_at(stored, next++);
        brine_affine step = map_of(operation, values);
        *map = brine_affine_then(&step, map);
    }
    return true;
}

typedef struct passage {
    brine_affine ends[2];
    brine_bracket span;
    double time;
} passage;

static brine_affine passage_at(const void *user, double nudge) {
    const passage *self = user;
    return brine_affine_between(self->ends, self->ends + 1,
                                (self->time + nudge - self->span.start) /
                                    (self->span.end - self->span.start));
}

static bool place(const brine_asset *asset, size_t object, brine_cue cue, brine_placement *local,
                  brine_error *error) {
    reading job = reading_of(asset, object, error);
    passage passage = {.span = span_of(brine_abc_find(schema_of(job.source), ".vals"), cue.time),
                       cue.time};
    brine_numbers visible, inherits;
    bool moves = passage.span.end > passage.span.start;
    bool ok =
        read_at(&job, brine_abc_find(&job.source->properties, "visible"), cue.time, &visible) &&
        read_named(&job, ".inherits", cue.time, &inherits) &&
        read_transform(&job, passage.span.start, passage.ends) &&
        (!moves || read_transform(&job, passage.span.end, passage.ends + 1));
    local->map = *passage.ends;
    if (ok && moves)
        brine_differentiate(passage_at, &passage, local);
    local->is_hidden = ok && visible.count && brine_number_at(visible, 0) == 0;
    local->is_absolute = ok && inherits.count && brine_number_at(inherits, 0) == 0;
    brine_arena_release(&job.arena);
    return ok;
}

/* ---- Geometry ---- */

/* An indexed one is a compound. Maya's colour sets may have any name. */
static bool add_primvar(reading *job, const brine_abc_property *property, double time,
                        brine_shape *shape) {
    const brine_abc_property *values = property && property->form == BRINE_ABC_COMPOUND
                                           ? brine_abc_find(property, ".vals")
                                           : property;
    if (!values || !values->type || !values->sample_count)
        return true;
    brine_text scope = brine_abc_entry(property->metadata, "geoScope");
    bool is_color = shape->kind == BRINE_FACES &&
                    !brine_text_is_empty(brine_abc_entry(property->metadata, "mayaColorSet"));
    brine_primvar primvar = {is_color ? "color" : property->name,
                             brine_text_is(scope, "con")   ? BRINE_ON_THE_WHOLE
                             : brine_text_is(scope, "uni") ? BRINE_ON_ELEMENTS
                             : brine_text_is(scope, "fvr") ? BRINE_ON_CORNERS
                                                           : BRINE_ON_POINTS,
                             values->extent};
    return read_at(job, values, time, &primvar.values) &&
           read_at(job, brine_abc_find(property, ".indices"), time, &primvar.indices) &&
           (BRINE_PUSH(shape->primvars, primvar) || brine_fail_memory(job->error));
}

static brine_geometry *read_shape(void *user, double time, brine_error *error) {
    static const char *const known[] = {".velocities", "uv", "N", ".pointIds", ".widths", "width"};
    reading *job = user;
    const brine_abc_property *schema = schema_of(job->source),
                             *others = brine_abc_find(schema, ".arbGeomParams");
    bool is_curves = has_schema(job->source, "AbcGeom_Curve"),
         is_mesh = !is_curves && !has_schema(job->source, "AbcGeom_Points");
    brine_shape shape = {is_mesh     ? BRINE_FACES
                         : is_curves ? BRINE_CURVES
                                     : BRINE_NO_ELEMENTS,
                         .is_clockwise = is_mesh,
                         .is_smooth = has_schema(job->source, "AbcGeom_SubD")};
    brine_numbers basis = {0};
    bool ok = read_named(job, "P", time, &shape.positions) &&
              read_named(job, is_mesh ? ".faceCounts" : "nVertices", time, &shape.sizes) &&
              read_named(job, ".faceIndices", time, &shape.corners) &&
              read_named(job, "curveBasisAndType", time, &basis);
    shape.is_periodic = is_curves && basis.count > 1 && brine_number_at(basis, 1) == 1;
    for (size_t i = 0; ok && i < BRINE_COUNT_OF(known); i++)
        ok = add_primvar(job, brine_abc_find(schema, known[i]), time, &shape);
    for (const brine_abc_property *next = others ? others->first : NULL; ok && next;
         next = next->next)
        ok = add_primvar(job, next, time, &shape);
    brine_geometry *geometry = ok ? brine_shape_build(&shape, NULL, error) : NULL;
    free(shape.primvars.items);
    brine_arena_release(&job->arena);
    job->arena = (brine_arena){0};
    return geometry;
}

static brine_geometry *shape(brine_posing *posing, size_t object, brine_error *error) {
    reading job = reading_of(posing->asset, object, error);
    double time = posing->cue.time;
    brine_bracket span = span_of(brine_abc_find(schema_of(job.source), "P"), time);
    return brine_shape_within(
        read_shape, &job,
        span.end > span.start || span.is_held ? span : (brine_bracket){time, time}, time, error);
}

/* ---- Cameras. Their focal length is in millimetres, and their film in centimetres. ---- */

enum {
    FOCAL_LENGTH,
    FILM_WIDTH,
    SHIFT_ACROSS,
    FILM_HEIGHT,
    SHIFT_UP,
    SQUEEZE,
    FOCUS = 11,
    CORE = 16
};

static bool lens(const brine_asset *asset, size_t object, brine_cue cue, brine_lens *lens,
                 brine_error *error) {
    reading job = reading_of(asset, object, error);
    brine_bracket span = span_of(brine_abc_find(schema_of(job.source), ".core"), cue.time);
    brine_numbers from, to;
    bool ok = read_named(&job, ".core", span.start, &from) &&
              read_named(&job, ".core", span.end, &to) &&
              ((from.count >= CORE && to.count >= CORE) || brine_fail(error, "it has no lens"));
    double core[CORE] = {1},
           share = span.end > span.start ? (cue.time - span.start) / (span.end - span.start) : 0;
    for (size_t i = 0; ok && i < CORE; i++)
        core[i] =
            brine_number_at(from, i) + share * (brine_number_at(to, i) - brine_number_at(from, i));
    double scale = 10 / core[FOCAL_LENGTH], across = scale * core[SQUEEZE];
    *lens = (brine_lens){across * core[FILM_WIDTH] / 2,
                         scale * core[FILM_HEIGHT] / 2,
                         {across * core[SHIFT_ACROSS], scale * core[SHIFT_UP]},
                         core[FOCUS],
                         .target = BRINE_NO_OBJECT};
    brine_arena_release(&job.arena);
    return ok;
}

/* ---- The tree ---- */

static brine_object_kind kind_of(const brine_abc_object *source) {
    static const struct {
        const char *schema;
        brine_object_kind kind;
    } kinds[] = {{"AbcGeom_PolyMesh", BRINE_MESH_OBJECT}, {"AbcGeom_SubD", BRINE_MESH_OBJECT},
                 {"AbcGeom_Points", BRINE_POINTS_OBJECT}, {"AbcGeom_Curve", BRINE_CURVES_OBJECT},
                 {"AbcGeom_Camera", BRINE_CAMERA_OBJECT}, {"AbcGeom_NuPatch", BRINE_UNREAD_OBJECT}};
    for (size_t i = 0; i < BRINE_COUNT_OF(kinds); i++)
        if (has_schema(source, kinds[i].schema))
            return kinds[i].kind;
    return BRINE_GROUP_OBJECT;
}

/* Whether it changes, or any property within it does. Their times join the archive's clip. */
static bool note_changes(alembic *self, const brine_abc_property *property) {
    bool changes = property && property->last_change && property->sample_count > 1;
    brine_interval *times = &self->asset.clips.items->times;
    if (changes)
        *times = brine_hull(*times,
                            (brine_interval){brine_abc_time(property, 0),
                                             brine_abc_time(property, property->sample_count - 1)});
    for (const brine_abc_property *child = property ? property->first : NULL; child;
         child = child->next)
        if (!brine_text_is_any(brine_text_of(child->name),
                               BRINE_WORDS_OF(".selfBnds", ".childBnds", ".userProperties")))
            changes |= note_changes(self, child);
    return changes;
}

/* An instance names its source by a path from the top. */
static const brine_abc_object *source_of(alembic *self, const brine_abc_object *object,
                                         brine_error *error) {
    const brine_abc_property *link = brine_abc_find(&object->properties, ".instanceSource");
    reading job = {self, .error = error};
    brine_numbers text;
    if (!link || !read_at(&job, link, 0, &text))
        return link ? NULL : object;
    const brine_abc_object *source = text.data ? &self->archive.top : NULL;
    for (const char *name = text.data; source && *name; name += strcspn(name, "/")) {
        size_t length = strcspn(name += *name == '/', "/");
        for (source = source->first;
             source && (strncmp(source->name, name, length) != 0 || source->name[length]);)
            source = source->next;
    }
    if (!source)
        brine_fail(error, "the instance '%.80s' has no source", object->name);
    brine_arena_release(&job.arena);
    return source;
}

static bool add_children(alembic *self, const brine_abc_object *family, size_t parent, int depth,
                         brine_error *error) {
    if (depth > 1000)
        return brine_fail(error, "an instance contains itself");
    for (const brine_abc_object *child = family->first; child; child = child->next) {
        const brine_abc_object *source = source_of(self, child, error);
        if (!source)
            return false;
        brine_object object = {
            child->name, parent, kind_of(source),
            .blinks = note_changes(self, brine_abc_find(&source->properties, "visible"))};
        *(object.kind == BRINE_GROUP_OBJECT ? &object.moves : &object.deforms) =
            note_changes(self, schema_of(source));
        if (!brine_asset_add(&self->asset, object, error) ||
            !(BRINE_PUSH(self->sources, source) || brine_fail_memory(error)) ||
            !add_children(self, source, self->sources.count - 1, depth + 1, error))
            return false;
    }
    return true;
}

static void release(brine_asset *asset) {
    brine_abc_close(&((alembic *)asset)->archive);
    free(((alembic *)asset)->sources.items);
}

bool brine_alembic_read(brine_mesh_file *file, brine_asset **asset, brine_error *error) {
    static const brine_asset_format format = {place, shape, lens, release};
    alembic *self = brine_asset_create(sizeof *self, &format, "Alembic", asset, error);
    if (!self || !brine_abc_open(&self->archive, file->path, error))
        return false;
    self->asset.bytes = self->archive.arena.bytes + BRINE_OPEN_FILE_BYTES;
    if (!brine_text_number(brine_abc_entry(self->archive.metadata, "_ai_DCC_FPS"),
                           &self->asset.fps))
        self->asset.fps = 0;
    return (BRINE_PUSH(self->asset.clips, (brine_clip){NULL, {INFINITY, -INFINITY}, true}) ||
            brine_fail_memory(error)) &&
           add_children(self, &self->archive.top, BRINE_NO_OBJECT, 0, error);
}
