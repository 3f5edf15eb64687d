#include "engine/io/asset/gltf_data.h"

#include <ctype.h>
#include <meshoptimizer.h>

enum {
    JSON_CHUNK = 0x4e4f534a,
    BINARY_CHUNK = 0x004e4942,
    MOST_COMPRESSION = 256 /* meshoptimizer's codecs shrink their data by less than this */
};

/* A member that is a size or an offset. It is 0 if absent, and too large for anything if wrong. */
static double size_in(const json_t *object, const char *name) {
    double size = json_number_value(json_object_get(object, name));
    return size >= 0 && size < 1e15 && size == floor(size) ? size : 1e15;
}

static bool member_is(const json_t *object, const char *name, const char *text) {
    const char *value = json_string_value(json_object_get(object, name));
    return value && strcmp(value, text) == 0;
}

static bool cut(brine_text *bytes, double offset, double length) {
    if (offset + length > (double)(bytes->end - bytes->start))
        return false;
    *bytes = (brine_text){bytes->start + (size_t)offset, bytes->start + (size_t)(offset + length)};
    return true;
}

static void *allocate(brine_gltf *self, size_t count, size_t size) {
    void *memory = brine_arena_allocate(&self->arena, count + 1, size);
    if (!memory)
        brine_fail_memory(self->error);
    return memory;
}

/* ---- The document ---- */

static bool take_words(brine_text *rest, double *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!brine_take_scalar(rest, BRINE_LITTLE_ENDIAN, brine_scalar_of("uint"), words + i, NULL))
            return false;
    return true;
}

/* A .glb has its magic, version and length, and then chunks, each after its length and type. */
static bool split_chunks(brine_gltf *self, brine_text rest, brine_text *document) {
    double header[3], chunk[2];
    size_t size = (size_t)(rest.end - rest.start);
    if (!take_words(&rest, header, 3))
        return brine_fail(self->error, "the file is truncated: it has only %zu bytes", size);
    if (!cut(&rest, 0, brine_max(header[2] - 12, 0)))
        return brine_fail(self->error, "the file is truncated: it has %zu of its %.0f bytes", size,
                          header[2]);
    for (int number = 0; take_words(&rest, chunk, 2); number++) {
        brine_text bytes = rest;
        if (!cut(&bytes, 0, chunk[0]))
            return brine_fail(self->error, "the file is truncated: a chunk runs past its end");
        if (number == 0) /* the first version has 0 here, in place of JSON_CHUNK */
            *document = bytes;
        if (number == 1 && chunk[1] == BINARY_CHUNK)
            self->binary = bytes;
        rest.start = bytes.end;
        if (number == 0 && chunk[1] != JSON_CHUNK)
            break;
    }
    return true;
}

bool brine_gltf_open(brine_gltf *self, brine_text content) {
    brine_text document = content;
    if ((brine_text_starts(content, "glTF") && !split_chunks(self, content, &document)) ||
        !brine_text_open(&document, self->error))
        return false;
    json_error_t fault;
    self->root =
        json_loadb(document.start, (size_t)(document.end - document.start),
                   JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &fault);
    if (!self->root)
        return json_error_code(&fault) == json_error_premature_end_of_input
                   ? brine_fail(self->error, "the file is truncated: it stops within its JSON")
                   : brine_fail(self->error, "line %d: %.*s", fault.line,
                                (int)strcspn(fault.text, "\r\n"), fault.text);
    return (self->buffers = allocate(self, json_array_size(json_object_get(self->root, "buffers")),
                                     sizeof(brine_text))) &&
           (self->views =
                allocate(self, json_array_size(json_object_get(self->root, "bufferViews")),
                         sizeof(brine_text)));
}

void brine_gltf_release(brine_gltf *self) {
    json_decref(self->root);
    brine_arena_release(&self->arena);
    for (size_t i = 0; i < self->blocks.count; i++)
        free(self->blocks.items[i]);
    free(self->blocks.items);
}

bool brine_gltf_keep(brine_gltf *self, void *block) {
    if (BRINE_PUSH(self->blocks, block))
        return true;
    free(block);
    return brine_fail_memory(self->error);
}

json_t *brine_gltf_item(const brine_gltf *self, const char *list, const json_t *number) {
    const json_t *items = json_object_get(self->root, list);
    double index = json_is_number(number) ? json_number_value(number) : -1;
    if (index >= 0 && index < (double)json_array_size(items))
        return json_array_get(items, (size_t)index);
    brine_fail(self->error, "it refers to one of its %s that it does not have", list);
    return NULL;
}

bool brine_gltf_numbers(const json_t *object, const char *name, double *numbers, size_t count,
                        brine_error *error) {
    const json_t *array = json_object_get(object, name);
    for (size_t i = 0; array && i < count; i++) {
        if (!json_is_number(json_array_get(array, i)))
            return brine_fail(error, "a '%s' is not a list of %zu numbers", name, count);
        numbers[i] = json_number_value(json_array_get(array, i));
    }
    return true;
}

/* ---- Buffers ---- */

static bool decode_base64(brine_gltf *self, const char *uri, brine_text *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(uri, ";base64,");
    char *end = text ? allocate(self, strlen(text), 1) : NULL;
    if (!end)
        return !text && brine_fail(self->error, "a buffer's data is not in base 64");
    bytes->start = end;
    unsigned held = 0, bits = 0;
    for (text += strlen(";base64,"); *text && *text != '='; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit)
            return brine_fail(self->error, "a buffer's data is not in base 64");
        held = (held & 0xff) << 6 | (unsigned)(digit - digits);
        if ((bits += 6) >= 8)
            *end++ = (char)(held >> (bits -= 8));
    }
    bytes->end = end;
    return true;
}

/* In place. */
static void decode_percents(char *text) {
    for (const char *from = text; (*text = *from); text++, from++) {
        if (*from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *text = (char)strtol((const char[]){from[1], from[2], 0}, NULL, 16);
            from += 2;
        }
    }
}

/* A URI should have its spaces and percent signs escaped, but not every exporter does that. */
static FILE *open_uri(brine_gltf *self, const char *uri, brine_path *path) {
    const char *slash = strrchr(self->file->path, '/');
    int folder = slash && *uri != '/' ? (int)(slash + 1 - self->file->path) : 0;
    brine_path literal;
    if (snprintf(literal.text, sizeof literal.text, "%.*s%s", folder, self->file->path, uri) >=
        (int)sizeof literal.text) {
        brine_fail(self->error, "a buffer's path is too long");
        return NULL;
    }
    *path = literal;
    decode_percents(path->text + folder);
    FILE *stream = brine_open_reference(self->file, path->text, self->error);
    return stream ? stream : brine_open_reference(self->file, literal.text, NULL);
}

static bool read_uri(brine_gltf *self, const char *uri, brine_text *bytes) {
    brine_path path;
    size_t size = 0;
    FILE *stream = open_uri(self, uri, &path);
    if (!stream)
        return brine_error_prepend(self->error, "it needs ");
    char *content = brine_read_stream(stream, path.text, &size, self->error);
    fclose(stream);
    if (!content)
        return false;
    *bytes = (brine_text){content, content + size};
    return brine_gltf_keep(self, content);
}

/* The range of a buffer that a view, or its compressed form, gives. */
static bool read_range(brine_gltf *self, const json_t *range, brine_text *bytes) {
    const json_t *number = json_object_get(range, "buffer"),
                 *buffer = brine_gltf_item(self, "buffers", number);
    if (!buffer)
        return false;
    brine_text *whole = &self->buffers[(size_t)json_number_value(number)];
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    bool is_inline = !uri || strncmp(uri, "data:", 5) == 0;
    if (!uri)
        *whole = self->binary;
    else if (!whole->start && !(is_inline ? decode_base64 : read_uri)(self, uri, whole))
        return false;
    *bytes = *whole;
    return (bytes->start &&
            cut(bytes, size_in(range, "byteOffset"), size_in(range, "byteLength"))) ||
           brine_fail(self->error, "%.200s is truncated: it has only %td bytes",
                      is_inline ? "its buffer" : uri, whole->end - whole->start);
}

/* A view in another file is left out unless the meshes have opened that. */
bool brine_gltf_image(brine_gltf *self, const json_t *image, brine_text *bytes, brine_path *path) {
    const char *uri = json_string_value(json_object_get(image, "uri"));
    if (uri && strncmp(uri, "data:", 5) == 0)
        return decode_base64(self, uri, bytes);
    if (uri) {
        *path = brine_path_of("%s", uri);
        decode_percents(path->text);
        return true;
    }
    const json_t *view = brine_gltf_item(self, "bufferViews", json_object_get(image, "bufferView")),
                 *number = json_object_get(view, "buffer"),
                 *buffer = brine_gltf_item(self, "buffers", number);
    uri = json_string_value(json_object_get(buffer, "uri"));
    return buffer &&
           (!uri || strncmp(uri, "data:", 5) == 0 ||
            self->buffers[(size_t)json_number_value(number)].start) &&
           read_range(self, view, bytes);
}

/* ---- Views, which EXT_meshopt_compression may have packed ---- */

/* meshoptimizer asserts on sizes that the extension forbids. */
static bool unpack_attributes(const json_t *packing, char *into, size_t count, size_t stride,
                              brine_text packed) {
    if (!stride || stride % 4 ||
        meshopt_decodeVertexBuffer(into, count, stride, (const unsigned char *)packed.start,
                                   (size_t)(packed.end - packed.start)) != 0)
        return false;
    if (member_is(packing, "filter", "OCTAHEDRAL") && stride <= 8)
        meshopt_decodeFilterOct(into, count, stride);
    else if (member_is(packing, "filter", "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(into, count, stride);
    else if (member_is(packing, "filter", "EXPONENTIAL"))
        meshopt_decodeFilterExp(into, count, stride);
    else
        return !json_object_get(packing, "filter") || member_is(packing, "filter", "NONE");
    return true;
}

static bool unpack_indices(const json_t *packing, char *into, size_t count, size_t stride,
                           brine_text packed) {
    bool are_triangles = member_is(packing, "mode", "TRIANGLES");
    return (stride == 2 || stride == 4) && !(are_triangles && count % 3) &&
           (are_triangles ? meshopt_decodeIndexBuffer : meshopt_decodeIndexSequence)(
               into, count, stride, (const unsigned char *)packed.start,
               (size_t)(packed.end - packed.start)) == 0;
}

static bool unpack(brine_gltf *self, const json_t *packing, brine_text *bytes) {
    brine_text packed;
    if (!read_range(self, packing, &packed))
        return false;
    double count = size_in(packing, "count"), stride = size_in(packing, "byteStride");
    bool is_sane =
        stride <= 256 && count * stride <= MOST_COMPRESSION * (double)(packed.end - packed.start);
    char *into = allocate(self, is_sane ? (size_t)(count * stride) : 0, 1);
    if (!into)
        return false;
    if (!is_sane || !(member_is(packing, "mode", "ATTRIBUTES")
                          ? unpack_attributes
                          : unpack_indices)(packing, into, (size_t)count, (size_t)stride, packed))
        return brine_fail(self->error, "its EXT_meshopt_compression data is damaged");
    *bytes = (brine_text){into, into + (size_t)(count * stride)};
    return true;
}

bool brine_gltf_view(brine_gltf *self, const json_t *number, brine_text *bytes) {
    const json_t *view = brine_gltf_item(self, "bufferViews", number);
    if (!view)
        return false;
    brine_text *kept = &self->views[(size_t)json_number_value(number)];
    const json_t *packing = brine_gltf_extension(view, "EXT_meshopt_compression");
    bool ok = kept->start || (packing ? unpack(self, packing, kept) : read_range(self, view, kept));
    *bytes = *kept;
    return ok;
}

/* ---- Accessors ---- */

/* By OpenGL's numbers. */
static const brine_scalar *type_of(const json_t *object) {
    static const char *const names[] = {"char", "uchar", "short", "ushort", "int", "uint", "float"};
    double index = size_in(object, "componentType") - 5120;
    return index >= 0 && index < 7 ? brine_scalar_of(names[(size_t)index]) : NULL;
}

bool brine_gltf_describe(const brine_gltf *self, const json_t *number, size_t components,
                         brine_accessor *accessor) {
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    const json_t *source = brine_gltf_item(self, "accessors", number);
    if (!source)
        return false;
    *accessor =
        (brine_accessor){.count = (size_t)size_in(source, "count"), .type = type_of(source)};
    for (size_t i = 0; i < BRINE_COUNT_OF(shapes); i++)
        accessor->components += member_is(source, "type", shapes[i]) ? i + 1 : 0;
    if (components == 16 && member_is(source, "type", "MAT4"))
        accessor->components = 16;
    if (!accessor->type || accessor->components < components)
        return brine_fail(self->error, "accessor %g has the wrong type", json_number_value(number));
    accessor->stride = accessor->components * accessor->type->size;
    int bits = 8 * (int)accessor->type->size - (accessor->type->form == BRINE_SIGNED);
    if (json_is_true(json_object_get(source, "normalized")) && accessor->type->form != BRINE_REAL)
        accessor->whole = ldexp(1, bits) - 1;
    return true;
}

/* `source` names a view and an offset in it. */
static bool locate(brine_gltf *self, const json_t *source, brine_accessor *accessor) {
    const json_t *number = json_object_get(source, "bufferView");
    brine_text bytes;
    if (!brine_gltf_view(self, number, &bytes))
        return false;
    double size = (double)(accessor->components * accessor->type->size);
    double stride =
        brine_max(size_in(brine_gltf_item(self, "bufferViews", number), "byteStride"), size);
    if (!cut(&bytes, size_in(source, "byteOffset"),
             accessor->count ? stride * (double)(accessor->count - 1) + size : 0))
        return brine_fail(self->error, "an accessor runs past the end of its data");
    accessor->data = bytes.start;
    accessor->stride = (size_t)stride;
    return true;
}

/* Gives the accessor a copy of its data, or zeros if it has none, with some elements replaced. */
static bool apply_sparse(brine_gltf *self, const json_t *sparse, brine_accessor *accessor) {
    size_t size = accessor->components * accessor->type->size,
           count = (size_t)size_in(sparse, "count");
    if (accessor->count > brine_memory_available() / 256)
        return brine_fail(self->error, "an accessor is too large for memory");
    char *copy = allocate(self, accessor->count, size);
    for (size_t i = 0; copy && accessor->data && i < accessor->count; i++)
        memcpy(copy + i * size, accessor->data + i * accessor->stride, size);
    accessor->data = copy;
    accessor->stride = size;
    if (!copy || !count)
        return copy;
    const json_t *places = json_object_get(sparse, "indices");
    brine_accessor indices = {NULL, count, 1, .type = type_of(places)}, values = *accessor;
    values.count = count;
    if (!indices.type)
        return brine_fail(self->error, "a sparse accessor's indices have the wrong type");
    if (!locate(self, places, &indices) ||
        !locate(self, json_object_get(sparse, "values"), &values))
        return false;
    for (size_t i = 0; i < count; i++) {
        double index = *brine_accessor_read(&indices, i, (double[4]){0});
        if (!(index >= 0 && index < (double)accessor->count))
            return brine_fail(self->error, "a sparse accessor's index is out of range");
        memcpy(copy + (size_t)index * size, values.data + i * values.stride, size);
    }
    return true;
}

bool brine_gltf_accessor(brine_gltf *self, const json_t *number, size_t components,
                         brine_accessor *accessor) {
    *accessor = (brine_accessor){0};
    if (!number)
        return true;
    if (!brine_gltf_describe(self, number, components, accessor))
        return false;
    const json_t *source = brine_gltf_item(self, "accessors", number),
                 *sparse = json_object_get(source, "sparse");
    return (!json_object_get(source, "bufferView") || locate(self, source, accessor)) &&
           ((accessor->data && !sparse) || apply_sparse(self, sparse, accessor));
}

const double *brine_accessor_read(const brine_accessor *accessor, size_t element, double *values) {
    if (!accessor->data)
        return NULL;
    const char *start = accessor->data + element * accessor->stride;
    brine_text rest = {start, start + accessor->components * accessor->type->size};
    for (size_t c = 0; c < accessor->components; c++) {
        brine_take_scalar(&rest, BRINE_LITTLE_ENDIAN, accessor->type, &values[c], NULL);
        if (accessor->whole > 0)
            values[c] = brine_max(values[c] / accessor->whole, -1);
    }
    return values;
}
