#include "engine/io/geometry_file.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"
#include "engine/io/file.h"
#include "engine/io/text.h"

#include <string.h>

typedef struct scalar_type {
    const char *name, *alias;
    size_t size;
    enum {
        SIGNED,
        UNSIGNED,
        REAL
    } form;
} scalar_type;

static const scalar_type scalar_types[] = {
    {"char", "int8", 1, SIGNED},   {"uchar", "uint8", 1, UNSIGNED},
    {"short", "int16", 2, SIGNED}, {"ushort", "uint16", 2, UNSIGNED},
    {"int", "int32", 4, SIGNED},   {"uint", "uint32", 4, UNSIGNED},
    {"float", "float32", 4, REAL}, {"double", "float64", 8, REAL},
};

typedef struct property {
    brine_text name;
    const scalar_type *type;
    const scalar_type *length_type; /* of a list; else NULL */
    size_t attribute;               /* that a vertex's value goes to, plus 1 */
    int component;
} property;

typedef struct element {
    brine_text name;
    size_t count, first_property, property_count;
} element;

typedef enum encoding {
    NO_FORMAT,
    ASCII,
    LITTLE_END,
    BIG_END
} encoding;

typedef struct reader {
    brine_text rest;
    brine_text row; /* what is left of the current line of a text body */
    size_t line;
    encoding encoding;
    BRINE_ARRAY(element) elements;
    BRINE_ARRAY(property) properties;
    brine_geometry *geometry;
    brine_error *error;
} reader;

/* ---- The header ---- */

static bool parse_type(reader *reader, brine_text word, const scalar_type **type) {
    for (*type = scalar_types; *type < scalar_types + BRINE_COUNT_OF(scalar_types); ++*type)
        if (brine_text_is(word, (*type)->name) || brine_text_is(word, (*type)->alias))
            return true;
    return brine_fail(reader->error, "unknown type '%.*s'", brine_text_length(word), word.start);
}

static bool parse_property(reader *reader, const brine_text *words, size_t count) {
    bool list = count == 5 && brine_text_is(words[1], "list");
    if (!reader->elements.count || (count != 3 && !list))
        return brine_fail(reader->error,
                          "a property needs an element before it, a type and a name");
    property property = {words[count - 1]};
    if (!parse_type(reader, words[count - 2], &property.type) ||
        (list && !parse_type(reader, words[2], &property.length_type)))
        return false;
    reader->elements.items[reader->elements.count - 1].property_count++;
    return BRINE_PUSH(reader->properties, property) || brine_fail_memory(reader->error);
}

static bool parse_element(reader *reader, const brine_text *words, size_t count) {
    double size = 0;
    if (count != 3 || !brine_text_number(words[2], &size) || !(size >= 0 && size < 1e18) ||
        size != floor(size))
        return brine_fail(reader->error, "an element needs a name and a whole count");
    return BRINE_PUSH(reader->elements,
                      (element){words[1], (size_t)size, reader->properties.count}) ||
           brine_fail_memory(reader->error);
}

static bool parse_format(reader *reader, brine_text word) {
    reader->encoding = brine_text_is(word, "ascii")                  ? ASCII
                       : brine_text_is(word, "binary_little_endian") ? LITTLE_END
                       : brine_text_is(word, "binary_big_endian")    ? BIG_END
                                                                     : NO_FORMAT;
    return reader->encoding ||
           brine_fail(reader->error, "unknown format '%.*s'", brine_text_length(word), word.start);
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
                      (int)brine_min(brine_text_length(words[0]), 40), words[0].start);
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
            return reader->encoding || brine_fail(reader->error, "the header gives no format");
        if (!parse_header_line(reader, line))
            return brine_error_prepend(reader->error, "line %zu: ", reader->line);
    }
    return brine_fail(reader->error, "the file is truncated: it has no end_header");
}

/* ---- From properties to attributes ---- */

static property *find_property(const reader *reader, const element *element, const char *name) {
    for (size_t i = 0; i < element->property_count; i++) {
        property *property = &reader->properties.items[element->first_property + i];
        if (!property->length_type && brine_text_is(property->name, name))
            return property;
    }
    return NULL;
}

static bool add_attribute(reader *reader, const char *name, property *const *parts,
                          int components) {
    const scalar_type *type = parts[0]->type;
    brine_attribute_type stored = type->form == REAL && type->size == 4   ? BRINE_ATTRIBUTE_FLOAT
                                  : type->form == REAL || components == 3 ? BRINE_ATTRIBUTE_DOUBLE
                                                                          : BRINE_ATTRIBUTE_INTEGER;
    bool is_position = components == 3 && strcmp(name, "position") == 0;
    if (!is_position && brine_geometry_find(reader->geometry, name))
        return brine_fail(reader->error, "the vertices have '%s' twice", name);
    for (int c = 0; c < components; c++) {
        parts[c]->attribute = is_position ? 1 : reader->geometry->attribute_count + 1;
        parts[c]->component = c;
    }
    return is_position || brine_geometry_add(reader->geometry, name, stored, components) ||
           brine_fail_memory(reader->error);
}

static bool add_attributes(reader *reader, const element *vertices) {
    for (size_t i = 0; i < BRINE_COUNT_OF(brine_vector_names); i++) {
        property *parts[3];
        for (int c = 0; c < 3; c++)
            parts[c] = find_property(reader, vertices, brine_vector_names[i].columns[c]);
        bool whole = parts[0] && parts[1] && parts[2];
        if (i == 0 && !whole)
            return brine_fail(reader->error, "the vertices need the properties x, y and z");
        if (whole && !add_attribute(reader, brine_vector_names[i].name, parts, 3))
            return false;
    }
    for (size_t i = 0; i < vertices->property_count; i++) {
        property *property = &reader->properties.items[vertices->first_property + i];
        char name[128];
        snprintf(name, sizeof name, "%.*s", brine_text_length(property->name),
                 property->name.start);
        if (!property->attribute && !property->length_type &&
            !add_attribute(reader, name, &property, 1))
            return false;
    }
    return true;
}

/* ---- The body ---- */

static double decode(const scalar_type *type, uint64_t bits) {
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    if (type->form == REAL)
        return type->size == 8 ? wide.real : narrow.real;
    double span = ldexp(1, 8 * (int)type->size);
    return (double)bits - (type->form == SIGNED && (double)bits >= span / 2 ? span : 0);
}

static bool read_scalar(reader *reader, const scalar_type *type, double *value) {
    brine_text word;
    if (reader->encoding == ASCII && !brine_text_word(&reader->row, &word))
        return brine_fail(reader->error, "line %zu has too few values", reader->line);
    if (reader->encoding == ASCII)
        return (brine_text_number(word, value) &&
                (type->form == REAL || *value == floor(*value))) ||
               brine_fail(reader->error, "line %zu: '%.*s' is not a number of type %s",
                          reader->line, (int)brine_min(brine_text_length(word), 40), word.start,
                          type->name);
    if ((size_t)(reader->rest.end - reader->rest.start) < type->size)
        return brine_fail(reader->error, "the file is truncated");
    uint64_t bits = 0;
    for (size_t i = 0; i < type->size; i++)
        bits |= (uint64_t)(unsigned char)*reader->rest.start++
                << 8 * (reader->encoding == BIG_END ? type->size - 1 - i : i);
    *value = decode(type, bits);
    return true;
}

static bool read_row(reader *reader, const element *element, size_t row) {
    if (reader->encoding == ASCII && !next_line(reader, &reader->row))
        return brine_fail(reader->error, "the file is truncated: it has %zu of %zu rows", row,
                          element->count);
    for (size_t i = 0; i < element->property_count; i++) {
        const property *property = &reader->properties.items[element->first_property + i];
        double length = 1, value = 0;
        if (property->length_type && !read_scalar(reader, property->length_type, &length))
            return false;
        for (size_t item = 0; (double)item < length; item++)
            if (!read_scalar(reader, property->type, &value))
                return false;
        if (reader->geometry && property->attribute)
            brine_attribute_set(&reader->geometry->attributes[property->attribute - 1],
                                property->component, row, value);
    }
    return reader->row.start == reader->row.end ||
           brine_fail(reader->error, "line %zu has too many values", reader->line);
}

static bool start_vertices(reader *reader, const element *vertices) {
    /* Every value takes a byte at least, so a false count cannot cause a huge allocation. */
    if ((double)vertices->count * (double)(vertices->property_count + !vertices->property_count) >
        (double)(reader->rest.end - reader->rest.start))
        return brine_fail(reader->error, "the file is truncated: it is too short for %zu vertices",
                          vertices->count);
    reader->geometry = brine_geometry_create(vertices->count);
    return reader->geometry ? add_attributes(reader, vertices) : brine_fail_memory(reader->error);
}

static bool read_body(reader *reader) {
    for (size_t i = 0; i < reader->elements.count; i++) {
        const element *element = &reader->elements.items[i];
        if (!reader->geometry && brine_text_is(element->name, "vertex") &&
            !start_vertices(reader, element))
            return false;
        for (size_t row = 0; row < element->count && element->property_count; row++)
            if (!read_row(reader, element, row))
                return false;
    }
    if (reader->encoding == ASCII && next_line(reader, &reader->row))
        return brine_fail(reader->error, "line %zu: there are more rows than the header says",
                          reader->line);
    return reader->geometry || brine_fail(reader->error, "there is no element 'vertex'");
}

brine_geometry *brine_ply_read(const char *path, brine_error *error) {
    size_t size = 0;
    char *content = brine_read_file(path, &size, error);
    if (!content)
        return NULL;
    reader reader = {{content, content + size}, .error = error};
    if (!parse_header(&reader) || !read_body(&reader)) {
        brine_error_prepend(error, "%s: ", path);
        brine_geometry_destroy(reader.geometry);
        reader.geometry = NULL;
    }
    free(reader.elements.items);
    free(reader.properties.items);
    free(content);
    return reader.geometry;
}
