/* Telling formats by their content. */
#include "engine/io/geometry_file.h"

#include "engine/io/csv.h"

#include <string.h>

typedef brine_geometry *parser(brine_text content, brine_error *error);

static const struct {
    const char *start, *name;
    parser *parse;
    const char *advice; /* if it cannot be read */
} formats[] = {
    {"ply", "ply", brine_ply_parse},
    {"BgeoV", "bgeo", brine_houdini_parse},
    {"PGEOMETRY", "geo", brine_houdini_parse},
    {"# vtk DataFile", "vtk", brine_vtk_parse},
    {"\x7fNSJb", "Houdini's JSON .bgeo", .advice = "classic .bgeo (.bhclassic), PLY or VDB points"},
    {"\x7f"
     "bJSN",
     "Houdini's JSON .bgeo", .advice = "classic .bgeo (.bhclassic), PLY or VDB points"},
    {"scf1", "Houdini's Blosc .bgeo.sc", .advice = "classic .bgeo (.bhclassic), PLY or VDB points"},
    {"[", "JSON (such as Houdini's newer .geo)", .advice = "classic .geo (.hclassic), PLY or CSV"},
    {"{", "JSON", .advice = "PLY or CSV"},
    {"<", "XML (such as VTK's .vtu or .vtp)", .advice = "legacy .vtk, or CSV"},
    {"Ogawa", "Alembic", .advice = "PLY or VDB points"},
    {"PXR-USDC", "USD", .advice = "PLY or VDB points"},
    {"#usda", "USD", .advice = "PLY or VDB points"},
    {"PK\x03\x04", "a zip archive (such as a spreadsheet's .xlsx)", .advice = "CSV"},
    {"\x89HDF", "HDF5", .advice = "PLY or CSV"},
    {" BDV", "a gzipped OpenVDB file", .advice = "a plain .vdb"},
};

static brine_geometry *parse_table(brine_text content, const brine_points_file *file,
                                   brine_error *error) {
    if (content.start == content.end) {
        brine_fail(error, "the file is empty, as a failed export leaves it");
        return NULL;
    }
    if (!brine_text_open(&content, error))
        return NULL;
    if (!memchr(content.start, '\0', (size_t)brine_min(brine_text_length(content), 256)))
        return brine_csv_read_table(content, file, error);
    brine_fail(error, "it is binary, and not OpenVDB, PLY, classic .bgeo or legacy VTK");
    return NULL;
}

static bool starts(brine_text content, const char *start) {
    brine_text_open(&content, NULL);
    return brine_text_starts(content, start) || brine_text_starts(brine_text_trim(content), start);
}

static bool has_byte_colors(const brine_geometry *table) {
    for (size_t i = 0; i < table->attribute_count; i++) {
        const char *attribute = brine_column_attribute(brine_text_of(table->attributes[i].name));
        if (attribute && strcmp(attribute, "color") == 0)
            return table->attributes[i].type == BRINE_ATTRIBUTE_INTEGER;
    }
    return false;
}

brine_geometry *brine_points_parse(brine_text content, brine_points_file *file,
                                   brine_error *error) {
    size_t i = 0;
    while (i < BRINE_COUNT_OF(formats) && !starts(content, formats[i].start))
        i++;
    bool is_table = i == BRINE_COUNT_OF(formats);
    file->format = is_table ? "table" : formats[i].name;
    if (!is_table && !formats[i].parse) {
        brine_fail(error, "%s is not supported; save it as %s", file->format, formats[i].advice);
        return NULL;
    }
    brine_geometry *table =
        is_table ? parse_table(content, file, error) : formats[i].parse(content, error);
    file->has_byte_colors = table && has_byte_colors(table);
    return table ? brine_gather_columns(table, error) : NULL;
}
