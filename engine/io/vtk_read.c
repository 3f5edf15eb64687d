/* The points of a legacy VTK file, with their data. It is a series of sections: a line of words,
 * then values as text or in big-endian binary. Cells, their data, and arrays of strings are passed
 * over. */
#include "engine/io/geometry_file.h"

#include "engine/io/scalars.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct reader {
    brine_text rest;
    brine_encoding encoding;
    size_t tuples;     /* in each array of the current POINT_DATA or CELL_DATA */
    bool about_points; /* it is POINT_DATA */
    brine_geometry *table;
    brine_error *error;
} reader;

static bool next_line(reader *reader, brine_text *line) {
    while (brine_text_line(&reader->rest, line)) {
        *line = brine_text_trim(*line);
        if (line->start < line->end)
            return true;
    }
    return false;
}

/* Takes the next line only if it starts with this word. */
static bool take_line(reader *reader, const char *word, brine_text *line) {
    struct reader ahead = *reader;
    brine_text first;
    if (!next_line(&ahead, line) || !brine_text_word(line, &first) || !brine_text_is(first, word))
        return false;
    *reader = ahead;
    return true;
}

/* The types that are not plain numbers. A bit is read as a number, and the others are text. */
static const brine_scalar bit_type = {"bit", 1, BRINE_UNSIGNED}, string_type = {"string"},
                          variant_type = {"variant"};

static bool take_type(reader *reader, brine_text *line, const brine_scalar **type) {
    brine_text word;
    brine_text_word(line, &word);
    *type = brine_text_is(word, "bit")                                         ? &bit_type
            : brine_text_is(word, "variant")                                   ? &variant_type
            : brine_text_is_any(word, BRINE_WORDS_OF("string", "utf8_string")) ? &string_type
                                                                               : NULL;
    return *type || brine_scalar_named(word, type, reader->error);
}

/* It lasts until a blank line, but a component with no name has a blank line too. */
static void skip_metadata(reader *reader, size_t components) {
    brine_text line;
    if (!take_line(reader, "METADATA", &line))
        return;
    while (brine_text_line(&reader->rest, &line) && brine_text_length(brine_text_trim(line)))
        if (brine_text_is(brine_text_trim(line), "COMPONENT_NAMES"))
            for (size_t i = 0; i < components && brine_text_line(&reader->rest, &line); i++)
                ;
}

/* In binary, the top two bits of its length tell whether that takes 8, 4, 2 or 1 bytes. */
static bool skip_binary_string(brine_text *rest) {
    if (brine_text_is_empty(*rest))
        return false;
    ptrdiff_t bytes = 8 >> ((unsigned char)*rest->start >> 6);
    if (rest->end - rest->start < bytes)
        return false;
    uint64_t length = *rest->start++ & 0x3f;
    while (--bytes > 0)
        length = length << 8 | (unsigned char)*rest->start++;
    if (length > (uint64_t)(rest->end - rest->start))
        return false;
    rest->start += length;
    return true;
}

/* A string in a text file is a line, and so is a variant in any file. */
static bool skip_texts(reader *reader, const brine_scalar *type, size_t count) {
    brine_text line;
    for (size_t i = 0; i < count; i++)
        if (!(type == &string_type && reader->encoding ? skip_binary_string(&reader->rest)
                                                       : brine_text_line(&reader->rest, &line)))
            return brine_fail(reader->error, "the file is truncated");
    return true;
}

/* Eight bits share a byte, from its top. */
static bool take_value(reader *reader, const brine_scalar *type, size_t index, size_t count,
                       double *value) {
    if (type != &bit_type || !reader->encoding)
        return brine_take_scalar(&reader->rest, reader->encoding, type, value, reader->error);
    *value = (unsigned char)*reader->rest.start >> (7 - index % 8) & 1;
    reader->rest.start += index % 8 == 7 || index + 1 == count;
    return true;
}

/* `columns` may be NULL, to pass over them. */
static bool read_values(reader *reader, const brine_attribute *columns, const brine_scalar *type,
                        size_t tuples, size_t size) {
    for (size_t i = 0; i < tuples * size; i++) {
        double value = 0;
        if (!take_value(reader, type, i, tuples * size, &value))
            return false;
        if (columns)
            brine_attribute_set(&columns[i % size], 0, i / size, value);
    }
    return true;
}

static bool has_array(const brine_geometry *table, const char *name) {
    brine_name first;
    snprintf(first.text, sizeof first.text, "%.128s_0", name);
    return brine_geometry_find(table, name) || brine_geometry_find(table, first.text);
}

/* A space in a name is written %20. One that is taken, as P and position are, gains an underscore.
 */
static brine_name column_name(const brine_geometry *table, brine_text written) {
    brine_name name = {""};
    size_t length = 0;
    for (const char *at = written.start; at < written.end && length < 100; at++) {
        bool is_code = *at == '%' && written.end - at > 2 && isxdigit((unsigned char)at[1]) &&
                       isxdigit((unsigned char)at[2]);
        name.text[length++] = (char)(is_code ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_code ? 2 : 0;
    }
    while (length < 128 && has_array(table, name.text))
        name.text[length++] = '_';
    return name;
}

/* The values go to new columns if `name` is given, unless there are too many to be of use. */
static bool read_array(reader *reader, const brine_text *name, const brine_scalar *type,
                       size_t tuples, size_t size) {
    brine_geometry *table = reader->table;
    bool is_packed = type == &bit_type && reader->encoding;
    bool is_text = type == &string_type || type == &variant_type;
    bool is_kept = name && table && !is_text && table->attribute_count + size <= BRINE_MAX_COLUMNS;
    double bytes = ceil((double)tuples * (double)size / (is_packed ? 8 : 1));
    if (bytes > (double)(reader->rest.end - reader->rest.start))
        return brine_fail(reader->error, "the file is truncated: it is too short for %zu rows",
                          tuples);
    if (is_kept && !brine_add_columns(table, brine_text_of(column_name(table, *name).text),
                                      brine_scalar_storage(type), size, reader->error))
        return false;
    if (!(is_text ? skip_texts(reader, type, tuples * size)
                  : read_values(reader,
                                is_kept ? table->attributes + table->attribute_count - size : NULL,
                                type, tuples, size)))
        return false;
    skip_metadata(reader, size);
    return true;
}

static bool read_points(reader *reader, brine_text line) {
    size_t count = 0;
    const brine_scalar *type = NULL;
    if (reader->table)
        return brine_fail(reader->error, "they are given twice");
    if (!brine_take_count(&line, &count, reader->error) || !take_type(reader, &line, &type) ||
        !brine_check_room(reader->rest, count, 3, "points", reader->error))
        return false;
    brine_text name = brine_text_of("P");
    return (reader->table = brine_geometry_create(count))
               ? read_array(reader, &name, type, count, 3)
               : brine_fail_memory(reader->error);
}

/* From version 5, offsets and corners are two arrays with lines of their own. */
static bool skip_cells(reader *reader, brine_text line) {
    size_t count = 0, size = 0;
    const brine_scalar *type = brine_scalar_of("int");
    if (!brine_take_count(&line, &count, reader->error) ||
        !brine_take_count(&line, &size, reader->error))
        return false;
    if (take_line(reader, "OFFSETS", &line) &&
        !(take_type(reader, &line, &type) && read_array(reader, NULL, type, count, 1)))
        return false;
    return (!take_line(reader, "CONNECTIVITY", &line) || take_type(reader, &line, &type)) &&
           read_array(reader, NULL, type, size, 1);
}

static bool skip_cell_types(reader *reader, brine_text line) {
    size_t count = 0;
    return brine_take_count(&line, &count, reader->error) &&
           read_array(reader, NULL, brine_scalar_of("int"), count, 1);
}

static bool start_cell_data(reader *reader, brine_text line) {
    reader->about_points = false;
    return brine_take_count(&line, &reader->tuples, reader->error);
}

static bool start_point_data(reader *reader, brine_text line) {
    reader->about_points = true;
    return brine_take_count(&line, &reader->tuples, reader->error) &&
           ((reader->table && reader->tuples == reader->table->point_count) ||
            brine_fail(reader->error, "its count is not that of the points"));
}

static bool read_data(reader *reader, brine_text name, const brine_scalar *type, size_t size) {
    return read_array(reader, reader->about_points ? &name : NULL, type, reader->tuples, size);
}

static bool read_scalars(reader *reader, brine_text line) {
    brine_text name;
    const brine_scalar *type = NULL;
    size_t size = 1;
    brine_text_word(&line, &name);
    if (!take_type(reader, &line, &type) ||
        (line.start < line.end && !brine_take_count(&line, &size, reader->error)))
        return false;
    take_line(reader, "LOOKUP_TABLE", &line);
    return read_data(reader, name, type, size);
}

static const brine_scalar *color_type(const reader *reader) {
    return brine_scalar_of(reader->encoding ? "uchar" : "float");
}

static bool skip_lookup_table(reader *reader, brine_text line) {
    brine_text name;
    size_t count = 0;
    brine_text_word(&line, &name);
    return brine_take_count(&line, &count, reader->error) &&
           read_array(reader, NULL, color_type(reader), count, 4);
}

/* COLOR_SCALARS name size, or TEXTURE_COORDINATES name size type. */
static bool read_sized(reader *reader, brine_text line) {
    brine_text name;
    const brine_scalar *type = color_type(reader);
    size_t size = 0;
    brine_text_word(&line, &name);
    return brine_take_count(&line, &size, reader->error) &&
           (line.start == line.end || take_type(reader, &line, &type)) &&
           read_data(reader, name, type, size);
}

static bool read_field(reader *reader, brine_text line) {
    brine_text name;
    size_t arrays = 0, size = 0, tuples = 0;
    const brine_scalar *type = NULL;
    brine_text_word(&line, &name);
    bool ok = brine_take_count(&line, &arrays, reader->error);
    for (size_t i = 0; ok && i < arrays; i++) {
        if (!next_line(reader, &line))
            return brine_fail(reader->error, "the file is truncated");
        brine_text_word(&line, &name);
        if (brine_text_is(name, "NULL_ARRAY"))
            continue;
        ok = brine_take_count(&line, &size, reader->error) &&
             brine_take_count(&line, &tuples, reader->error) && take_type(reader, &line, &type) &&
             read_array(reader, reader->about_points && tuples == reader->tuples ? &name : NULL,
                        type, tuples, size);
    }
    return ok;
}

static bool check_dataset(reader *reader, brine_text line) {
    line = brine_text_trim(line);
    return (!brine_text_is(line, "STRUCTURED_POINTS") &&
            !brine_text_is(line, "RECTILINEAR_GRID")) ||
           brine_fail(reader->error, "a %.*s is a volume, not points", brine_text_excerpt(line),
                      line.start);
}

static bool skip_line(reader *reader, brine_text line) {
    return true;
}

/* Those without a function are `name type`, and have tuples of a fixed size. */
static const struct section {
    const char *name;
    bool (*read)(reader *reader, brine_text line);
    size_t size;
} sections[] = {
    {"DATASET", check_dataset},
    {"DIMENSIONS", skip_line},
    {"POINTS", read_points},
    {"CELLS", skip_cells},
    {"VERTICES", skip_cells},
    {"LINES", skip_cells},
    {"POLYGONS", skip_cells},
    {"TRIANGLE_STRIPS", skip_cells},
    {"CELL_TYPES", skip_cell_types},
    {"POINT_DATA", start_point_data},
    {"CELL_DATA", start_cell_data},
    {"SCALARS", read_scalars},
    {"LOOKUP_TABLE", skip_lookup_table},
    {"COLOR_SCALARS", read_sized},
    {"TEXTURE_COORDINATES", read_sized},
    {"FIELD", read_field},
    {"VECTORS", .size = 3},
    {"NORMALS", .size = 3},
    {"TENSORS", .size = 9},
    {"TENSORS6", .size = 6},
    {"GLOBAL_IDS", .size = 1},
    {"PEDIGREE_IDS", .size = 1},
    {"EDGE_FLAGS", .size = 1},
};

static bool read_section(reader *reader, brine_text line) {
    brine_text word, name;
    const brine_scalar *type = NULL;
    brine_text_word(&line, &word);
    for (const struct section *section = sections; section < sections + BRINE_COUNT_OF(sections);
         section++) {
        if (!brine_text_is(word, section->name))
            continue;
        bool ok = section->read
                      ? section->read(reader, line)
                      : (brine_text_word(&line, &name), take_type(reader, &line, &type)) &&
                            read_data(reader, name, type, section->size);
        return ok || brine_error_prepend(reader->error, "%s: ", section->name);
    }
    return brine_fail(reader->error, "'%.*s' is not a section of legacy VTK (is a count wrong?)",
                      brine_text_excerpt(word), word.start);
}

/* The second line is a title, which may be empty. */
static bool read_all(reader *reader) {
    brine_text line = {0};
    if (!next_line(reader, &line) || !brine_text_line(&reader->rest, &line) ||
        !next_line(reader, &line))
        return brine_fail(reader->error, "the file is truncated");
    reader->encoding = brine_text_is(line, "BINARY") ? BRINE_BIG_ENDIAN : BRINE_AS_TEXT;
    if (!reader->encoding && !brine_text_is(line, "ASCII"))
        return brine_fail(reader->error, "its third line must be ASCII or BINARY");
    while (next_line(reader, &line))
        if (!read_section(reader, line))
            return false;
    return reader->table || brine_fail(reader->error, "it has no POINTS");
}

brine_geometry *brine_vtk_parse(brine_text content, brine_error *error) {
    reader reader = {content, .error = error};
    brine_text_open(&reader.rest, NULL);
    bool ok = read_all(&reader);
    return brine_geometry_keep_if(ok, reader.table);
}
