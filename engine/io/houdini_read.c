/* The points of Houdini's classic formats: .geo as text, and .bgeo in big-endian binary. Both have
 * a header of counts, a dictionary of the points' attributes, and then each point as x y z w and
 * its attributes. The primitives that follow are not read. */
#include "engine/io/geometry_file.h"

#include "engine/io/scalars.h"

#include <string.h>

enum {
    REAL = 0,
    INTEGER = 1,
    STRING_INDEX = 4,
    VECTOR = 5
};

typedef struct reader {
    brine_text rest;
    brine_encoding encoding;
    const brine_scalar *real, *integer;
    size_t point_count, attribute_count;
    brine_geometry *table;
    brine_error *error;
} reader;

/* In text, a point's attributes stand in brackets. */
static bool take(reader *reader, const brine_scalar *type, double *value) {
    brine_text *rest = &reader->rest, word = *rest;
    if (reader->encoding)
        return brine_take_scalar(rest, reader->encoding, type, value, reader->error);
    while (rest->start < rest->end && *rest->start && strchr("() \t\r\n", *rest->start))
        rest->start++;
    brine_text_word(rest, &word);
    word.end -= word.start < word.end && word.end[-1] == ')';
    return brine_take_scalar(&word, BRINE_AS_TEXT, type, value, reader->error);
}

static bool take_count(reader *reader, const char *type, size_t *count) {
    double value = 0;
    if (!take(reader, brine_scalar_of(type), &value))
        return false;
    *count = value >= 0 && value <= INT32_MAX ? (size_t)value : 0;
    return (double)*count == value || brine_fail(reader->error, "%g is not a count", value);
}

/* In text, one with spaces is quoted. */
static bool take_string(reader *reader, brine_text *text) {
    brine_text *rest = &reader->rest;
    size_t length = 0;
    if (reader->encoding) {
        if (!take_count(reader, "ushort", &length) ||
            !brine_check_room(*rest, length, 1, "letters", reader->error))
            return false;
        *text = (brine_text){rest->start, rest->start + length};
        rest->start += length;
        return true;
    }
    if (!brine_text_word(rest, text))
        return brine_fail(reader->error, "the file is truncated");
    if (*text->start != '"')
        return true;
    text->end = ++text->start;
    while (text->end < rest->end && *text->end != '"')
        text->end += 1 + (*text->end == '\\' && text->end + 1 < rest->end);
    rest->start = text->end + (text->end < rest->end);
    return true;
}

/* ---- The header ---- */

/* In the order of .bgeo, after its version. */
static const char *const count_names[] = {"NPoints",     "NPrims",       "NPointGroups",
                                          "NPrimGroups", "NPointAttrib", "NVertexAttrib",
                                          "NPrimAttrib", "NAttrib"};

static bool read_header(reader *reader) {
    size_t counts[BRINE_COUNT_OF(count_names)], version = 5;
    brine_text word;
    if (reader->encoding) {
        reader->rest.start += strlen("BgeoV");
        if (!take_count(reader, "int", &version))
            return false;
    } else {
        brine_text_open(&reader->rest, NULL);
        reader->rest.start = brine_text_trim(reader->rest).start;
        brine_text_line(&reader->rest, &word);
    }
    if (version != 5)
        return brine_fail(reader->error, "it is version %zu of .bgeo, and only 5 is supported",
                          version);
    for (size_t i = 0; i < BRINE_COUNT_OF(counts); i++) {
        if (!reader->encoding &&
            !(brine_text_word(&reader->rest, &word) && brine_text_is(word, count_names[i])))
            return brine_fail(reader->error, "the header lacks %s", count_names[i]);
        if (!take_count(reader, "int", &counts[i]))
            return false;
    }
    reader->point_count = counts[0];
    reader->attribute_count = counts[4];
    return reader->encoding || !reader->attribute_count ||
           (brine_text_word(&reader->rest, &word) && brine_text_is(word, "PointAttrib")) ||
           brine_fail(reader->error, "the header lacks PointAttrib");
}

/* The high half of a binary type, like what follows a colon in a written one, only qualifies it. */
static bool take_type(reader *reader, size_t *type) {
    static const char *const names[] = {"float", "int", "string", "mixed", "index", "vector"};
    brine_text word;
    if (reader->encoding)
        return take_count(reader, "ushort", &(size_t){0}) && take_count(reader, "ushort", type);
    if (!take_string(reader, &word))
        return false;
    for (*type = 0; *type < BRINE_COUNT_OF(names) && !brine_text_starts(word, names[*type]);)
        ++*type;
    return true;
}

/* A string attribute keeps its numbers, and loses the strings. */
static bool read_attribute(reader *reader) {
    brine_text name = {0}, unused;
    size_t size = 0, type = 0, strings = 0;
    if (!take_string(reader, &name) || !take_count(reader, "ushort", &size) ||
        !take_type(reader, &type))
        return false;
    if (type != REAL && type != INTEGER && type != STRING_INDEX && type != VECTOR)
        return brine_fail(reader->error, "the attribute '%.*s' has a type that is not supported",
                          brine_text_excerpt(name), name.start);
    if (type == STRING_INDEX && !take_count(reader, "int", &strings))
        return false;
    for (size_t i = 0; i < (type == STRING_INDEX ? strings : size); i++)
        if (!(type == STRING_INDEX ? take_string(reader, &unused)
                                   : take(reader, reader->real, &(double){0})))
            return false;
    return brine_check_room(reader->rest, reader->point_count,
                            reader->table->attribute_count + size, "points", reader->error) &&
           brine_add_columns(reader->table, name,
                             type == REAL || type == VECTOR ? BRINE_ATTRIBUTE_FLOAT
                                                            : BRINE_ATTRIBUTE_INTEGER,
                             size, reader->error);
}

/* ---- The points ---- */

static bool read_point(reader *reader, size_t point) {
    const brine_geometry *table = reader->table;
    for (size_t column = 1; column < table->attribute_count; column++) {
        const brine_attribute *attribute = &table->attributes[column];
        double value = 0;
        if (!take(reader,
                  attribute->type == BRINE_ATTRIBUTE_INTEGER ? reader->integer : reader->real,
                  &value) ||
            (column == 3 && !take(reader, reader->real, &(double){0})))
            return brine_error_prepend(reader->error, "point %zu of %zu: ", point + 1,
                                       table->point_count);
        brine_attribute_set(attribute, 0, point, value);
    }
    return true;
}

/* See houdini_write.c. */
static void join_ids(brine_geometry *table) {
    const brine_attribute *low = brine_geometry_find(table, "id");
    const brine_attribute *high = brine_geometry_find(table, "id_high");
    if (!low || !high)
        return;
    for (size_t i = 0; i < table->point_count; i++)
        brine_attribute_set(
            low, 0, i, brine_attribute_get(low, 0, i) + 0x1p31 * brine_attribute_get(high, 0, i));
    brine_geometry_remove(table, "id_high");
}

static bool read_all(reader *reader) {
    if (!read_header(reader) ||
        !brine_check_room(reader->rest, reader->point_count, 4, "points", reader->error))
        return false;
    if (!(reader->table = brine_geometry_create(reader->point_count)))
        return brine_fail_memory(reader->error);
    bool ok = brine_add_columns(reader->table, brine_text_of("P"),
                                reader->encoding ? BRINE_ATTRIBUTE_FLOAT : BRINE_ATTRIBUTE_DOUBLE,
                                3, reader->error);
    for (size_t i = 0; ok && i < reader->attribute_count; i++)
        ok = read_attribute(reader);
    for (size_t i = 0; ok && i < reader->point_count; i++)
        ok = read_point(reader, i);
    if (ok)
        join_ids(reader->table);
    return ok;
}

brine_geometry *brine_houdini_parse(brine_text content, brine_error *error) {
    reader reader = {content,
                     brine_text_starts(content, "BgeoV") ? BRINE_BIG_ENDIAN : BRINE_AS_TEXT,
                     brine_scalar_of("float"), brine_scalar_of("int"), .error = error};
    bool ok = read_all(&reader);
    return brine_geometry_keep_if(ok, reader.table);
}
