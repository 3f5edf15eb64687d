/* The points of a legacy VTK file, with their data. It is a series of sections: a line of words,
 * then values as text or in big-endian binary. Cells, and their data, are passed over. */
#include "engine/io/geometry_file.h"

#include "engine/base/error.h"
#include "engine/io/scalars.h"

#include <string.h>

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

static bool take_type(reader *reader, brine_text *line, const brine_scalar **type) {
    brine_text word;
    brine_text_word(line, &word);
    return brine_scalar_named(word, type, reader->error);
}

/* It lasts until a blank line. */
static void skip_metadata(reader *reader) {
    brine_text line;
    if (take_line(reader, "METADATA", &line))
        while (brine_text_line(&reader->rest, &line) && brine_text_length(brine_text_trim(line)))
            ;
}

/* The values go to new columns if `name` is given. */
static bool read_array(reader *reader, const brine_text *name, const brine_scalar *type,
                       size_t tuples, size_t size) {
    brine_geometry *table = reader->table;
    size_t first = table ? table->attribute_count : 0;
    if (!brine_check_room(reader->rest, tuples, size, "rows", reader->error) ||
        (name && table &&
         !brine_add_columns(table, *name, brine_scalar_storage(type), size, reader->error)))
        return false;
    for (size_t i = 0; i < tuples * size; i++) {
        double value = 0;
        if (!brine_take_scalar(&reader->rest, reader->encoding, type, &value, reader->error))
            return false;
        if (name && table)
            brine_attribute_set(&table->attributes[first + i % size], 0, i / size, value);
    }
    skip_metadata(reader);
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
    if (read_all(&reader))
        return reader.table;
    brine_geometry_destroy(reader.table);
    return NULL;
}
