/* Tables as version 0.1.0 read them, for the graphs that it stored. These rules never change. A
 * line that is not a header with all the usual names is passed over, and the first row decides
 * which columns are numbers. */
#include "engine/io/csv_cells.h"

typedef struct reader {
    size_t count; /* of the required columns */
    bool (*is_heading)(brine_text cell, size_t column);
    const char *const *refused; /* words that no title may have; NULL for points */
    brine_csv_table *table;
    brine_error *error;
    brine_row header;
    bool is_past_titles;
    BRINE_ARRAY(double) values;
} reader;

static bool looks_numeric(brine_text cell) {
    return !brine_text_is_empty(cell) &&
           (strchr("0123456789+-.#", *cell.start) || brine_text_number(cell, &(double){0}));
}

static bool is_title(const brine_row *row) {
    size_t numbers = 0;
    for (size_t i = 0; i < row->count; i++) {
        brine_cell cell = brine_csv_parse_cell(row->cells[i]);
        numbers += looks_numeric(row->cells[i]) && isfinite(cell.value);
    }
    return !looks_numeric(row->cells[0]) && 2 * numbers <= row->count;
}

static bool adopt_header(reader *self, brine_text line, char separator) {
    brine_row row;
    size_t places[BRINE_CSV_MAX_REQUIRED] = {0};
    brine_csv_split(line, separator, &row);
    for (size_t c = 0; c < self->count; c++) {
        while (places[c] < row.count && !self->is_heading(row.cells[places[c]], c))
            places[c]++;
        if (places[c] == row.count)
            return false;
    }
    memcpy(self->table->columns, places, sizeof places);
    self->table->row_size = row.count;
    self->header = row;
    return true;
}

static bool read_title(reader *self, brine_text line, char separator) {
    if (self->header.count)
        return true;
    self->is_past_titles = adopt_header(self, line, ',') ||
                           ((separator != ' ' || !brine_csv_has_separator(line, ',')) &&
                            adopt_header(self, line, separator));
    return self->is_past_titles || !self->refused || !brine_text_mentions(line, self->refused) ||
           brine_fail(self->error, "with 'legacy', the columns must be in Hz and m^2/Hz");
}

static void choose_other_columns(const reader *self, const brine_row *first) {
    brine_csv_table *table = self->table;
    for (size_t place = 0; place < self->header.count; place++) {
        bool is_wanted = !brine_text_is_empty(self->header.cells[place]) &&
                         (place >= first->count || brine_text_is_empty(first->cells[place]) ||
                          looks_numeric(first->cells[place]));
        for (size_t c = 0; c < self->count; c++)
            is_wanted &= table->columns[c] != place;
        if (is_wanted)
            table->columns[table->column_count++] = place;
    }
}

static bool read_row(reader *self, const brine_row *row) {
    brine_csv_table *table = self->table;
    if (row->count > table->row_size)
        return brine_fail(self->error, "there are over %zu values", table->row_size);
    if (!table->row_count && !self->refused)
        choose_other_columns(self, row);
    if (!BRINE_RESERVE(self->values, (table->row_count + 1) * table->row_size))
        return brine_fail_memory(self->error);
    for (size_t c = 0; c < table->column_count; c++) {
        size_t place = table->columns[c];
        brine_cell cell =
            brine_csv_parse_cell(place < row->count ? row->cells[place] : brine_text_of(""));
        if (cell.kind != BRINE_NUMBER_CELL || (cell.is_ambiguous && cell.mark == ','))
            return brine_fail(self->error, "column %zu has no plain number", place + 1);
        self->values.items[table->row_count * table->row_size + place] = cell.value;
    }
    table->row_count++;
    return self->is_past_titles = true;
}

static bool read_lines(reader *self, brine_text text) {
    brine_row row;
    double promised = NAN;
    size_t number = 1;
    for (brine_text line; brine_text_line(&text, &line); number++) {
        line = brine_text_trim(line);
        brine_csv_split(line, brine_csv_guess_separator(line, self->count), &row);
        bool is_comment = row.count && brine_text_starts(row.cells[0], "#") &&
                          brine_csv_parse_cell(row.cells[0]).kind != BRINE_MISSING_CELL;
        if (!row.count || is_comment ||
            (number == 1 && row.count == 1 && brine_text_number(row.cells[0], &promised)))
            continue;
        if (!(!self->is_past_titles && is_title(&row) ? read_title(self, line, row.separator)
                                                      : read_row(self, &row)))
            return brine_error_prepend(self->error, "line %zu: ", number);
    }
    return !(promised > (double)self->table->row_count) ||
           brine_fail(self->error, "it has fewer rows than its first line promises");
}

static bool read_table(reader *self, brine_text text, const char *columns) {
    *self->table = (brine_csv_table){
        .columns = {0, 1, 2}, .column_count = self->count, .row_size = self->count};
    bool ok =
        (!columns || adopt_header(self, brine_text_of(columns), strchr(columns, ',') ? ',' : ' ') ||
         brine_fail(self->error, "'columns' must name x, y and z")) &&
        brine_text_open(&text, self->error) && read_lines(self, text);
    self->table->values = self->values.items;
    return ok;
}

/* ---- Points ---- */

/* Of a unit like (km/h) only the length counts, and only if it is one of five. */
static brine_heading heading_of(brine_text cell) {
    const char *open = cell.start;
    while (open < cell.end && *open != '(' && !(*open == '[' && cell.end - open > 3) &&
           !brine_text_starts((brine_text){open, cell.end}, "[m]"))
        open++;
    brine_text unit = {open + (open < cell.end), open + (open < cell.end)};
    while (unit.end < cell.end && !strchr("/)]", *unit.end))
        unit.end++;
    bool is_known = brine_text_is_any(unit, BRINE_WORDS_OF("mm", "cm", "km", "in", "ft"));
    return (brine_heading){brine_text_trim((brine_text){cell.start, open}),
                           is_known ? unit : brine_text_of("")};
}

static bool names_axis(brine_text cell, size_t axis) {
    return brine_position_axis(heading_of(cell).name) == (int)axis;
}

bool brine_csv_read_legacy_points(brine_text text, const char *columns, brine_csv_table *table,
                                  brine_error *error) {
    reader self = {3, names_axis, NULL, table, error};
    bool ok = read_table(&self, text, columns);
    for (size_t place = 0; place < self.header.count; place++)
        table->headings[place] = heading_of(self.header.cells[place]);
    return ok;
}

/* ---- Spectra ---- */

static const char *const other_units[] = {"rad/", "/rad", "omega", "period", "(ft", "cm", NULL};

static bool names_spectral_column(brine_text cell, size_t column) {
    bool is_density = brine_text_mentions(cell, BRINE_WORDS_OF("dens", "energy", "psd", "s(f)")) ||
                      brine_text_is(cell, "s");
    bool is_frequency =
        brine_text_mentions(cell, BRINE_WORDS_OF("freq", "hz")) || brine_text_is(cell, "f");
    return !brine_text_mentions(cell, other_units) &&
           (column ? is_density : is_frequency && !is_density);
}

bool brine_csv_read_legacy_spectrum(brine_text text, brine_csv_table *table, brine_error *error) {
    return read_table(&(reader){2, names_spectral_column, other_units, table, error}, text, NULL);
}
