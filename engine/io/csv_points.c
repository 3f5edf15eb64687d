/* Tables whose rows are points: what their headings mean, and their units. */
#include "engine/io/csv.h"

#include <stdlib.h>

/* The attributes whose units must be understood. */
static const struct quantity {
    const char *attribute, *kind;
    int length, time;
    bool is_angular; /* it is held in radians */
    bool of_waves;   /* its name means this only in a table that has wavevectors */
} quantities[] = {
    {"position", "length", 1},
    {"radius", "length", 1},
    {"velocity", "speed", 1, -1},
    {"wavevector", "wavenumber", -1, 0, true},
    {"amplitude", "length", 1, 0, false, true},
    {"phase", "angle", 0, 0, true, true},
};

static bool belongs_to(brine_text name, const char *attribute) {
    const char *usual = brine_column_attribute(name);
    return usual && strcmp(usual, attribute) == 0;
}

static const struct quantity *quantity_of(brine_text name) {
    for (size_t i = 0; i < BRINE_COUNT_OF(quantities); i++)
        if ((quantities[i].of_waves ? brine_text_is : belongs_to)(name, quantities[i].attribute))
            return &quantities[i];
    return NULL;
}

/* A velocity may be given as the length that it covers in a frame. */
static bool measures(brine_unit unit, const struct quantity *quantity) {
    return unit.length == quantity->length && (unit.time == quantity->time || !unit.time) &&
           (!unit.angle || (unit.angle == 1 && quantity->is_angular));
}

/* ---- The layout ---- */

/* Surveyors' names stand in for x, y and z. */
static int axis_of(brine_heading heading) {
    static const char *const names[3][7] = {{"east", "easting"},
                                            {"north", "northing"},
                                            {"up", "elevation", "elev", "height", "altitude"}};
    for (int axis = 0; axis < 3; axis++)
        if (brine_text_is_any(heading.name, names[axis]))
            return axis;
    return brine_position_axis(heading.name);
}

static bool is_surveyors(brine_heading heading) {
    return brine_position_axis(heading.name) < 0;
}

static bool fits(brine_text name, brine_unit unit) {
    const struct quantity *quantity = quantity_of(name);
    return quantity && !quantity->of_waves && measures(unit, quantity);
}

static brine_column_content content_of(brine_text name) {
    const struct quantity *quantity = quantity_of(name);
    if (quantity && !quantity->of_waves)
        return BRINE_NUMBERS;
    return belongs_to(name, "id") ||
                   brine_text_is_any(name, BRINE_WORDS_OF("name", "label", "tag", "code", "note",
                                                          "notes", "comment", "comments", "remark",
                                                          "remarks", "description"))
               ? BRINE_LABELS
               : BRINE_ANY_CONTENT;
}

static const brine_csv_layout positions = {
    3, {"x", "y", "z"}, "x y z", axis_of, fits, .is_second_best = is_surveyors};

static brine_csv_layout with_attributes(const char *columns) {
    brine_csv_layout layout = positions;
    layout.content_of = content_of;
    layout.columns = columns;
    return layout;
}

/* ---- Units ---- */

/* A remark may follow a length, as in "m above datum". */
static bool parse_unit(brine_text text, brine_unit *unit) {
    brine_text first;
    if (brine_unit_parse(text, unit))
        return true;
    if (!brine_text_word(&text, &first) ||
        brine_text_mentions(text, BRINE_WORDS_OF("/", "^", "-1", "per ")))
        return false;
    first.end -= first.end[-1] == ',';
    return !brine_text_is(first, "in")
               ? brine_unit_parse(first, unit) && brine_unit_has_powers(*unit, 1, 0)
               : brine_unit_parse(text, unit);
}

/* A column that means nothing to us is converted if it is of lengths and times, and else is left as
 * it is written. */
static bool find_scale(brine_heading heading, bool has_waves, double *scale, brine_error *error) {
    const struct quantity *quantity = quantity_of(heading.name);
    brine_unit unit = {1};
    *scale = 1;
    if (brine_text_is_empty(heading.unit) ||
        brine_text_is_any(heading.unit, BRINE_WORDS_OF("-", "1")))
        return true;
    bool is_known = parse_unit(heading.unit, &unit);
    if (!quantity || (quantity->of_waves && !has_waves)) {
        *scale = is_known && !unit.angle ? unit.scale : 1;
        return true;
    }
    *scale = unit.angle ? unit.scale / BRINE_RADIAN : unit.scale;
    return (is_known && measures(unit, quantity)) ||
           brine_fail(error, "'%.*s' is in '%.*s', which is not a known unit of %s",
                      brine_text_excerpt(heading.name), heading.name.start,
                      brine_text_excerpt(heading.unit), heading.unit.start, quantity->kind);
}

/* A length other than the metre, as in "Units: mm" or "all in feet". Empty if there is none. */
static brine_text stated_length(brine_text line) {
    bool is_announced = false;
    for (const char *at = line.start; at < line.end;) {
        brine_text word = {at, at};
        while (word.end < line.end && !strchr(" \t:=,;.()[]#\"", *word.end))
            word.end++;
        at = word.end + 1;
        brine_unit unit;
        bool is_in = brine_text_is(word, "in");
        if (is_announced && (!is_in || at >= line.end) && brine_unit_parse(word, &unit) &&
            brine_unit_has_powers(unit, 1, 0) && unit.scale != 1)
            return word;
        if (!brine_text_is_empty(word))
            is_announced = is_in || brine_text_is_any(word, BRINE_WORDS_OF("unit", "units"));
    }
    return brine_text_of("");
}

/* Which columns a title speaks of cannot be told, so its unit must be confirmed. */
static bool check_titles(const brine_csv_table *table, brine_error *error) {
    brine_heading x = table->headings[table->columns[0]];
    for (brine_text rest = table->preamble, line;
         brine_text_is_empty(x.unit) && brine_text_line(&rest, &line);) {
        brine_text length = stated_length(line);
        bool is_header = x.name.start >= line.start && x.name.start < line.end;
        if (!is_header && !brine_text_is_empty(length))
            return brine_fail(error,
                              "'%.*s' stands above the numbers; give the columns' units in a "
                              "header, like \"x (mm)\", or give b.points a 'unit'",
                              brine_text_excerpt(length), length.start);
    }
    return true;
}

/* ---- Reading ---- */

static brine_heading heading_at(const brine_csv_table *table, size_t column) {
    brine_heading heading = table->headings[table->columns[column]];
    if (column < positions.count)
        heading.name = brine_text_of(positions.names[column]);
    return heading;
}

static bool fill_columns(brine_geometry *points, const brine_csv_table *table, double unit,
                         brine_error *error) {
    bool has_waves = false;
    for (size_t c = 0; c < table->column_count; c++)
        has_waves |= belongs_to(heading_at(table, c).name, "wavevector");
    for (size_t c = 0; c < table->column_count; c++) {
        double scale = 1;
        if (!find_scale(heading_at(table, c), has_waves, &scale, error) ||
            !brine_add_columns(points, heading_at(table, c).name, BRINE_ATTRIBUTE_DOUBLE, 1, error))
            return false;
        const struct quantity *quantity = quantity_of(heading_at(table, c).name);
        if (quantity && !quantity->of_waves && quantity->length == 1 &&
            fabs(scale - unit) < 1e-4 * unit)
            scale = 1;
        for (size_t i = 0; i < points->point_count; i++)
            brine_attribute_set(&points->attributes[c + 1], 0, i,
                                scale * brine_csv_value(table, i, c));
    }
    return true;
}

static brine_geometry *read_points(brine_text text, brine_csv_layout layout,
                                   const brine_points_file *file, brine_error *error) {
    brine_csv_table table;
    brine_geometry *points = NULL;
    bool ok = file->is_legacy ? brine_csv_read_legacy_points(text, layout.columns, &table, error)
                              : brine_csv_read(text, &layout, &table, error) &&
                                    (file->unit != 1 || check_titles(&table, error));
    ok = ok && ((points = brine_geometry_create(table.row_count))
                    ? fill_columns(points, &table, file->is_legacy ? 1 : file->unit, error)
                    : brine_fail_memory(error));
    free(table.values);
    return brine_geometry_keep_if(ok, points);
}

brine_geometry *brine_csv_read_points(brine_text text, brine_error *error) {
    brine_geometry *table = read_points(text, positions, &(brine_points_file){.unit = 1}, error);
    return table ? brine_gather_columns(table, error) : NULL;
}

brine_geometry *brine_csv_read_table(brine_text text, const brine_points_file *file,
                                     brine_error *error) {
    return read_points(text, with_attributes(file->columns), file, error);
}

bool brine_csv_read_columns(brine_text text, brine_csv_table *table, brine_error *error) {
    brine_csv_layout layout = with_attributes(NULL);
    return brine_csv_read(text, &layout, table, error);
}
