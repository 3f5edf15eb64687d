/* PLY, as text or binary: the vertices with all their properties, and the faces. */
#include "engine/io/geometry_file.h"

#include "engine/io/scalars.h"

typedef struct property {
    brine_text name;
    const brine_scalar *type;
    const brine_scalar *length_type; /* of a list; else NULL */
    size_t column;                   /* that a vertex's value goes to; else 0 */
    bool is_corners, is_uvs;
} property;

typedef struct element {
    brine_text name;
    size_t count, first_property, property_count;
} element;

typedef struct reader {
    brine_text rest;
    brine_text row; /* what is left of the current line of a text body */
    size_t line;
    bool has_format;
    brine_encoding encoding;
    BRINE_ARRAY(element) elements;
    BRINE_ARRAY(property) properties;
    BRINE_ARRAY(uint32_t) corners;
    BRINE_ARRAY(size_t) face_ends;
    BRINE_ARRAY(float) uvs; /* from the faces' lists, as MeshLab writes them */
    brine_geometry *table;
    brine_error *error;
} reader;

/* ---- The header ---- */

static bool parse_property(reader *reader, const brine_text *words, size_t count) {
    bool list = count == 5 && brine_text_is(words[1], "list");
    if (!reader->elements.count || (count != 3 && !list))
        return brine_fail(reader->error,
                          "a property needs an element before it, a type and a name");
    element *owner = &reader->elements.items[reader->elements.count - 1];
    property property = {words[count - 1]};
    if (!brine_scalar_named(words[count - 2], &property.type, reader->error) ||
        (list && !brine_scalar_named(words[2], &property.length_type, reader->error)))
        return false;
    property.is_corners = list && brine_text_is(owner->name, "face") &&
                          (brine_text_is(property.name, "vertex_indices") ||
                           brine_text_is(property.name, "vertex_index"));
    property.is_uvs =
        list && brine_text_is(owner->name, "face") && brine_text_is(property.name, "texcoord");
    owner->property_count++;
    return BRINE_PUSH(reader->properties, property) || brine_fail_memory(reader->error);
}

static bool parse_element(reader *reader, brine_text *words, size_t count) {
    element element = {words[1], .first_property = reader->properties.count};
    if (count != 3 || !brine_take_count(&words[2], &element.count, NULL))
        return brine_fail(reader->error, "an element needs a name and a whole count");
    return BRINE_PUSH(reader->elements, element) || brine_fail_memory(reader->error);
}

static bool parse_format(reader *reader, brine_text word) {
    reader->has_format = true;
    reader->encoding = brine_text_is(word, "binary_little_endian") ? BRINE_LITTLE_ENDIAN
                       : brine_text_is(word, "binary_big_endian")  ? BRINE_BIG_ENDIAN
                                                                   : BRINE_AS_TEXT;
    return reader->encoding || brine_text_is(word, "ascii") ||
           brine_fail(reader->error, "unknown format '%.*s'", brine_text_excerpt(word), word.start);
}

static bool parse_header_line(reader *reader, brine_text line) {
    brine_text words[6] = {{line.start, line.start}, {line.start, line.start}};
    size_t count = 0;
    while (count < BRINE_COUNT_OF(words) && brine_text_word(&line, &words[count]))
        count++;
    if (count == 0 || brine_text_is(words[0], "comment") || brine_text_is(words[0], "obj_info"))
        return true;
    if (brine_text_is(words[0], "format"))
        return parse_format(reader, words[1]);
    if (brine_text_is(words[0], "element"))
        return parse_element(reader, words, count);
    if (brine_text_is(words[0], "property"))
        return parse_property(reader, words, count);
    return brine_fail(reader->error, "'%.*s' does not belong in a PLY header",
                      brine_text_excerpt(words[0]), words[0].start);
}

static bool next_line(reader *reader, brine_text *line) {
    while (brine_text_line(&reader->rest, line)) {
        reader->line++;
        *line = brine_text_trim(*line);
        if (line->start < line->end)
            return true;
    }
    return false;
}

static bool parse_header(reader *reader) {
    brine_text line;
    if (!brine_text_open(&reader->rest, reader->error))
        return false;
    if (!next_line(reader, &line) || !brine_text_is(line, "ply"))
        return brine_fail(reader->error, "not a PLY file");
    while (next_line(reader, &line)) {
        if (brine_text_is(line, "end_header"))
            return reader->has_format || brine_fail(reader->error, "the header gives no format");
        if (!parse_header_line(reader, line))
            return brine_error_prepend(reader->error, "line %zu: ", reader->line);
    }
    return brine_fail(reader->error, "the file is truncated: it has no end_header");
}

/* ---- The body ---- */

static bool read_scalar(reader *reader, const brine_scalar *type, double *value) {
    if (reader->encoding)
        return brine_take_scalar(&reader->rest, reader->encoding, type, value, reader->error);
    if (reader->row.start == reader->row.end)
        return brine_fail(reader->error, "line %zu has too few values", reader->line);
    return brine_take_scalar(&reader->row, BRINE_AS_TEXT, type, value, reader->error) ||
           brine_error_prepend(reader->error, "line %zu: ", reader->line);
}

static bool read_list(reader *reader, const property *property) {
    double length = 0, value = 0;
    if (!read_scalar(reader, property->length_type, &length))
        return false;
    bool is_face = property->is_corners && length >= 3;
    for (size_t item = 0; (double)item < length; item++) {
        if (!read_scalar(reader, property->type, &value))
            return false;
        uint32_t corner = value >= 0 && value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
        if ((is_face && !BRINE_PUSH(reader->corners, corner)) ||
            (property->is_uvs && length >= 6 &&
             !BRINE_PUSH(reader->uvs, (float)brine_clamp(value, -BRINE_HUGE, BRINE_HUGE))))
            return brine_fail_memory(reader->error);
    }
    return !is_face || BRINE_PUSH(reader->face_ends, reader->corners.count) ||
           brine_fail_memory(reader->error);
}

static bool read_row(reader *reader, const element *element, size_t row) {
    if (!reader->encoding && !next_line(reader, &reader->row))
        return brine_fail(reader->error, "the file is truncated: it has %zu of %zu rows", row,
                          element->count);
    for (size_t i = 0; i < element->property_count; i++) {
        const property *property = &reader->properties.items[element->first_property + i];
        double value = 0;
        if (!(property->length_type ? read_list(reader, property)
                                    : read_scalar(reader, property->type, &value)))
            return false;
        if (reader->table && property->column)
            brine_attribute_set(&reader->table->attributes[property->column], 0, row, value);
    }
    return reader->row.start == reader->row.end ||
           brine_fail(reader->error, "line %zu has too many values", reader->line);
}

static bool start_vertices(reader *reader, const element *vertices) {
    if (!brine_check_room(reader->rest, vertices->count, vertices->property_count, "vertices",
                          reader->error))
        return false;
    if (!(reader->table = brine_geometry_create(vertices->count)))
        return brine_fail_memory(reader->error);
    for (size_t i = 0; i < vertices->property_count; i++) {
        property *property = &reader->properties.items[vertices->first_property + i];
        property->column = property->length_type ? 0 : reader->table->attribute_count;
        if (property->column &&
            !brine_add_columns(reader->table, property->name, brine_scalar_storage(property->type),
                               1, reader->error))
            return false;
    }
    return true;
}

static bool read_body(reader *reader) {
    for (size_t i = 0; i < reader->elements.count; i++) {
        const element *element = &reader->elements.items[i];
        if (!reader->table && brine_text_is(element->name, "vertex") &&
            !start_vertices(reader, element))
            return false;
        for (size_t row = 0; row < element->count && element->property_count; row++)
            if (!read_row(reader, element, row))
                return false;
    }
    if (!reader->encoding && next_line(reader, &reader->row))
        return brine_fail(reader->error, "line %zu: there are more rows than the header says",
                          reader->line);
    return reader->table || brine_fail(reader->error, "there is no element 'vertex'");
}

static bool add_uvs(const brine_geometry *table, brine_elements *faces) {
    static const char *const names[][2] = {{"s", "t"}, {"u", "v"}, {"texture_u", "texture_v"}};
    for (size_t i = 0; i < BRINE_COUNT_OF(names) && !faces->uvs; i++) {
        const brine_attribute *parts[] = {brine_geometry_find(table, names[i][0]),
                                          brine_geometry_find(table, names[i][1])};
        size_t count = 2 * faces->starts[faces->count];
        if (parts[0] && parts[1] && !(faces->uvs = calloc(count + 1, sizeof(float))))
            return false;
        for (size_t k = 0; parts[0] && parts[1] && k < count; k++)
            faces->uvs[k] = (float)brine_attribute_get(parts[k % 2], 0, faces->corners[k / 2]);
    }
    return true;
}

static bool add_faces(reader *reader) {
    brine_geometry *table = reader->table;
    if (!table || !reader->face_ends.count)
        return true;
    for (size_t i = 0; i < reader->corners.count; i++)
        if (reader->corners.items[i] >= table->point_count)
            return brine_fail(reader->error, "a face has a vertex that is not among the %zu",
                              table->point_count);
    if (!brine_geometry_copy_faces(table, reader->face_ends.items, reader->face_ends.count,
                                   reader->corners.items))
        return brine_fail_memory(reader->error);
    if (reader->uvs.count == 2 * reader->corners.count) {
        table->elements.uvs = reader->uvs.items;
        reader->uvs.items = NULL;
    }
    return add_uvs(table, &table->elements) || brine_fail_memory(reader->error);
}

brine_geometry *brine_ply_parse(brine_text content, brine_error *error) {
    reader reader = {content, .error = error};
    if (!parse_header(&reader) || !read_body(&reader) || !add_faces(&reader)) {
        brine_geometry_destroy(reader.table);
        reader.table = NULL;
    }
    free(reader.elements.items);
    free(reader.properties.items);
    free(reader.corners.items);
    free(reader.face_ends.items);
    free(reader.uvs.items);
    return reader.table;
}
