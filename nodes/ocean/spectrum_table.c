#include "nodes/ocean/spectrum_table.h"

#include "engine/io/csv.h"
#include <stdlib.h>

enum {
    FREQUENCY,
    DENSITY
};

/* ---- Headings ---- */

#define OMEGA "\u03c9"

static bool is_density_unit(brine_unit unit) {
    return unit.length == 2 && abs(unit.time) == 1;
}

static bool names_period(brine_text name) {
    return brine_text_mentions(name, BRINE_WORDS_OF("period")) || brine_text_is(name, "t");
}

static bool names_omega(brine_text name) {
    return brine_text_mentions(name, BRINE_WORDS_OF("omega", OMEGA, "angular", "(w)")) ||
           brine_text_is(name, "w");
}

/* The f of S(f) is no unit, but tells what the density is per. */
static bool is_variable(brine_text unit) {
    return brine_text_is_any(unit, BRINE_WORDS_OF("f", "w", "omega", OMEGA, "t"));
}

static bool names_density(brine_text name) {
    return brine_text_mentions(name, BRINE_WORDS_OF("dens", "energy", "psd", "s(f)")) ||
           brine_text_is(name, "s");
}

static bool names_frequency(brine_text name) {
    return brine_text_mentions(name, BRINE_WORDS_OF("freq", "hz")) || brine_text_is(name, "f");
}

static int column_of(brine_heading heading) {
    brine_text name = heading.name;
    brine_unit unit;
    bool has_unit = brine_unit_parse(heading.unit, &unit);
    if (names_density(name) || brine_text_is(name, "e") || (has_unit && is_density_unit(unit)) ||
        brine_text_mentions(name, BRINE_WORDS_OF("s(", "e(")))
        return DENSITY;
    if (brine_text_mentions(name, BRINE_WORDS_OF("width", "delta")) || brine_text_is(name, "df"))
        return -1;
    bool is_rate = has_unit && brine_unit_has_powers(unit, 0, -1);
    return names_frequency(name) || names_omega(name) || names_period(name) || is_rate ? FREQUENCY
                                                                                       : -1;
}

/* A table may have periods beside its frequencies, and they are often rounded. */
static bool is_second_best(brine_heading heading) {
    return names_omega(heading.name) ||
           !(names_frequency(heading.name) || names_density(heading.name));
}

static bool fits(brine_text name, brine_unit unit) {
    int column = column_of((brine_heading){name});
    if (column == DENSITY)
        return is_density_unit(unit);
    return column == FREQUENCY && !unit.length &&
           (names_period(name) ? unit.time == 1 && unit.scale == 1 : unit.time == -1);
}

/* ---- Units ---- */

/* A value times `scale` is in hertz, or if it is a period, in seconds. */
typedef struct axis {
    double scale;
    bool is_period, is_angular;
} axis;

/* A value times `scale` is in m^2 per hertz, or per second of period. */
typedef struct density {
    double scale;
    bool is_per_period;
} density;

static bool fail_unit(brine_heading heading, const char *expected, brine_error *error) {
    return brine_fail(error, "'%.*s' is in '%.*s', which is not a known unit of %s",
                      brine_text_excerpt(heading.name), heading.name.start,
                      brine_text_excerpt(heading.unit), heading.unit.start, expected);
}

/* Only its name tells whether 1/s counts turns or radians. */
static bool read_axis(brine_heading heading, axis *axis, brine_error *error) {
    brine_unit unit = {1, 0, names_period(heading.name) ? 1 : -1};
    if (!brine_text_is_empty(heading.unit) && !is_variable(heading.unit) &&
        (!brine_unit_parse(heading.unit, &unit) || unit.length || abs(unit.time) != 1))
        return fail_unit(heading, "frequency or period, like Hz, rad/s or s", error);
    bool is_period = unit.time == 1;
    double scale =
        unit.scale * (!is_period && !unit.angle && names_omega(heading.name) ? BRINE_RADIAN : 1);
    *axis = (struct axis){scale, is_period, !is_period && scale == BRINE_RADIAN};
    return true;
}

/* The unit m^2 s is per hertz or per rad/s, as the frequencies are. Beside anything but hertz, a
 * density with no unit could be either. */
static bool read_density(brine_heading heading, axis axis, density *density, brine_error *error) {
    bool has_unit = !brine_text_is_empty(heading.unit) && !is_variable(heading.unit);
    brine_text variable = is_variable(heading.unit) ? heading.unit : heading.name;
    bool per_hertz =
        brine_text_is(variable, "f") || brine_text_mentions(variable, BRINE_WORDS_OF("(f)"));
    bool per_omega = names_omega(variable), per_period = brine_text_is(variable, "t");
    brine_unit unit = {1, 2, per_period ? -1 : 1};
    if (has_unit && (!brine_unit_parse(heading.unit, &unit) || !is_density_unit(unit) ||
                     (unit.angle && (unit.angle != -1 || unit.time != 1))))
        return fail_unit(heading, "spectral density, like m^2/Hz", error);
    if (!has_unit && !per_hertz && !per_omega && !per_period && (axis.is_period || axis.is_angular))
        return brine_fail(error, "the density needs its unit in its heading, like (m^2/Hz) or "
                                 "(m^2 s/rad), unless it is beside frequency in Hz");
    bool is_per_radian =
        !unit.angle && unit.time == 1 && (per_omega || (axis.is_angular && !per_hertz));
    *density = (struct density){unit.scale / (is_per_radian ? BRINE_RADIAN : 1), unit.time == -1};
    return true;
}

/* A title or a comment may give units that no heading does. Whether it speaks of the columns cannot
 * be told, so unless they are the usual ones it is refused. */
static bool check_preamble(brine_text rest, const brine_heading headings[2], brine_error *error) {
    for (brine_text word; brine_text_word(&rest, &word);) {
        brine_unit unit;
        while (word.start < word.end && strchr("([#", *word.start))
            word.start++;
        while (word.start < word.end && strchr(")],;:.", word.end[-1]))
            word.end--;
        bool is_period = brine_text_is(word, "period") && brine_text_is_empty(headings->name);
        bool is_unusual = brine_unit_parse(word, &unit) && unit.scale != 1 &&
                          (is_density_unit(unit) || brine_unit_has_powers(unit, 0, -1));
        if (is_period ||
            (is_unusual &&
             !brine_unit_parse(headings[unit.length ? DENSITY : FREQUENCY].unit, &unit)))
            return brine_fail(error,
                              "'%.*s' stands above the numbers; give the columns' units in a "
                              "header, like \"frequency (Hz), density (m^2/Hz)\"",
                              brine_text_excerpt(word), word.start);
    }
    return true;
}

/* A table does not say whether its angles are to or from, or where they start. */
static bool check_no_directions(const brine_csv_table *table, brine_error *error) {
    for (size_t i = 0; i < table->left_out_count; i++) {
        brine_text name = table->headings[table->left_out[i]].name;
        if (brine_text_mentions(name, BRINE_WORDS_OF("dir", "theta", "alpha", "bearing", "spread")))
            return brine_fail(error,
                              "the column '%.*s' cannot be used, since only NDBC's files give "
                              "directions; give directional = false, and the sea's 'direction'",
                              brine_text_excerpt(name), name.start);
    }
    return true;
}

/* ---- Reading ---- */

/* The energy in a band is the same however it is counted, so S(f) df = S(T) dT. */
static void convert(const brine_csv_table *table, size_t row, axis axis, density density,
                    double pair[2]) {
    double place = axis.scale * brine_csv_value(table, row, FREQUENCY);
    double value = brine_csv_value(table, row, DENSITY);
    pair[0] = axis.is_period ? 1 / place : place;
    pair[1] = value == 999 || value == 9999
                  ? NAN
                  : value * density.scale / (density.is_per_period ? pair[0] * pair[0] : 1);
}

static double *to_pairs(const brine_csv_table *table, brine_error *error) {
    const brine_heading headings[] = {table->headings[table->columns[FREQUENCY]],
                                      table->headings[table->columns[DENSITY]]};
    axis axis = {0};
    density density = {0};
    if (!read_axis(headings[FREQUENCY], &axis, error) ||
        !read_density(headings[DENSITY], axis, &density, error) ||
        !check_preamble(table->preamble, headings, error))
        return NULL;
    size_t count = table->row_count;
    double *pairs = calloc(count + 1, 2 * sizeof *pairs);
    if (!pairs) {
        brine_fail_memory(error);
        return NULL;
    }
    bool falls = count && axis.is_period != (brine_csv_value(table, 0, FREQUENCY) >
                                             brine_csv_value(table, count - 1, FREQUENCY));
    for (size_t i = 0; i < count; i++)
        convert(table, falls ? count - 1 - i : i, axis, density, pairs + 2 * i);
    return pairs;
}

double *brine_spectrum_table_read(brine_text text, const brine_ocean *layer, size_t *count,
                                  brine_error *error) {
    static const brine_csv_layout layout = {
        2,    {"the frequency", "the density"}, "a frequency and a density", column_of,
        fits, .is_second_best = is_second_best};
    brine_csv_table table;
    bool ok = layer->legacy ? brine_csv_read_legacy_spectrum(text, &table, error)
                            : brine_csv_read(text, &layout, &table, error) &&
                                  (!layer->directional || check_no_directions(&table, error));
    double *pairs = ok ? to_pairs(&table, error) : NULL;
    *count = table.row_count;
    free(table.values);
    return pairs;
}
