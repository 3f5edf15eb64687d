#include "engine/io/csv.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"
#include "engine/io/columns.h"

#include <string.h>

enum {
    MAX_COLUMNS = 256
};

typedef struct row {
    brine_text cells[MAX_COLUMNS];
    size_t count; /* without the empty cells at its end */
    char separator;
    bool overflows;
} row;

typedef struct table {
    const brine_csv_layout *layout;
    bool has_header;
    size_t columns[MAX_COLUMNS],
        column_count; /* that are read: the layout's, and then any others */
    row header;
    double promised; /* the count of rows that some formats start with; else NaN */
    BRINE_ARRAY(double) values;
} table;

static bool has(brine_text text, char letter) {
    return memchr(text.start, letter, (size_t)(text.end - text.start)) != NULL;
}

/* A comma comes late, since it may be a decimal mark; as it is in "1,5 2,5 3,5" but not "1, 2, 3".
 */
static char separator_of(brine_text line, size_t wanted) {
    for (const char *separator = ";\t|"; *separator; separator++)
        if (has(line, *separator))
            return *separator;
    size_t words = 0;
    for (brine_text rest = line, word; brine_text_word(&rest, &word); words++)
        if (*word.start == ',' || word.end[-1] == ',' || has(word, '"'))
            return has(line, ',') ? ',' : ' ';
    return words >= wanted || !has(line, ',') ? ' ' : ',';
}

static brine_text take_cell(brine_text *rest, char separator) {
    brine_text cell = {rest->start, rest->start};
    for (bool quoted = false; cell.end < rest->end && (quoted || *cell.end != separator);
         cell.end++)
        quoted ^= *cell.end == '"';
    rest->start = cell.end + (cell.end < rest->end);
    cell = brine_text_trim(cell);
    if (cell.end - cell.start >= 2 && *cell.start == '"' && cell.end[-1] == '"')
        cell = brine_text_trim((brine_text){cell.start + 1, cell.end - 1});
    return cell;
}

static void split(brine_text line, char separator, row *row) {
    row->separator = separator;
    row->count = 0;
    row->overflows = false;
    for (size_t column = 0; line.start < line.end && !row->overflows;) {
        brine_text cell = take_cell(&line, row->separator);
        row->overflows = column == MAX_COLUMNS && cell.start < cell.end;
        if (column == MAX_COLUMNS || (cell.start == cell.end && row->separator == ' '))
            continue;
        row->cells[column++] = cell;
        row->count = cell.start < cell.end ? column : row->count;
    }
}

/* "1,234" may be a decimal comma or a thousands separator, so it is refused. */
static bool parse_cell(brine_text cell, bool may_be_nan, double *number, brine_error *error) {
    char copy[64];
    const char *given = cell.start;
    int length = (int)brine_min(brine_text_length(cell), sizeof copy - 1);
    const char *comma = memchr(cell.start, ',', (size_t)length);
    if (comma && cell.end - comma == 4 &&
        strspn(cell.start + (*cell.start == '-'), "123456789") > 0 &&
        comma - cell.start <= 3 + (*cell.start == '-'))
        return brine_fail(error, "'%.*s' is ambiguous; write numbers with a decimal point", length,
                          cell.start);
    memcpy(copy, cell.start, (size_t)length);
    copy[length] = '\0';
    if (comma && length == brine_text_length(cell)) {
        copy[comma - cell.start] = '.';
        cell = (brine_text){copy, copy + length};
    }
    return (brine_text_number(cell, number) && (may_be_nan || isfinite(*number))) ||
           brine_fail(error, "'%.*s' is not a finite number", length, given);
}

static void read_header(table *table, const row *row) {
    size_t columns[BRINE_CSV_MAX_COLUMNS] = {0};
    for (size_t c = 0; c < table->layout->count; c++) {
        while (columns[c] < row->count && !table->layout->is_heading(row->cells[columns[c]], c))
            columns[c]++;
        if (columns[c] == row->count)
            return;
    }
    memcpy(table->columns, columns, sizeof columns);
    table->has_header = true;
    table->header = *row;
}

/* Those that have a heading, and no text in the first row. */
static void choose_other_columns(table *table, const row *first) {
    for (size_t column = 0; column < table->header.count; column++) {
        bool wanted = brine_text_length(table->header.cells[column]) > 0;
        for (size_t c = 0; c < table->layout->count; c++)
            wanted &= table->columns[c] != column;
        if (column < first->count && brine_text_length(first->cells[column]) > 0)
            wanted &= strchr("0123456789+-.#", *first->cells[column].start) ||
                      brine_text_number(first->cells[column], &(double){0});
        if (wanted)
            table->columns[table->column_count++] = column;
    }
}

/* A title starts with something other than a number, and is not mostly numbers. */
static bool is_title(const row *row) {
    size_t numbers = 0;
    double number = 0;
    for (size_t i = 0; i < row->count; i++)
        numbers += parse_cell(row->cells[i], false, &number, NULL);
    brine_text first = row->cells[0];
    bool numeric = first.start < first.end &&
                   (strchr("0123456789+-.#", *first.start) || brine_text_number(first, &number));
    return !numeric && 2 * numbers <= row->count;
}

/* Unlike a spreadsheet's "#N/A" or "#DIV/0!", which stands for a value. */
static bool is_comment(const row *row) {
    brine_text first = row->cells[0];
    size_t length = (size_t)brine_text_length(first);
    bool is_mark = length >= 4 &&
                   strspn(first.start + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?") >= length - 1 &&
                   (brine_text_is(first, "#N/A") || strchr("!?", first.end[-1]));
    return length && *first.start == '#' && !is_mark;
}

static bool check_width(const table *table, const row *row, brine_error *error) {
    const brine_csv_layout *layout = table->layout;
    if (!table->has_header && row->count != layout->count)
        return brine_fail(error, "expected %s, but found %zu values%s", layout->summary, row->count,
                          row->count <= layout->count ? ""
                          : layout->keeps_others
                              ? " (name the columns in a header, or with 'columns')"
                              : " (a header can name the columns)");
    return !table->has_header || row->count <= table->header.count ||
           brine_fail(error, "there are %zu values under a header of %zu", row->count,
                      table->header.count);
}

static bool read_row(table *table, const row *row, brine_error *error) {
    const brine_csv_layout *layout = table->layout;
    if (!check_width(table, row, error))
        return false;
    if (!table->values.count && layout->keeps_others)
        choose_other_columns(table, row);
    for (size_t c = 0; c < table->column_count; c++) {
        size_t column = table->columns[c];
        double number = 0;
        if (column >= row->count || !brine_text_length(row->cells[column])) {
            brine_text name =
                c < layout->count ? brine_text_of(layout->names[c]) : table->header.cells[column];
            return brine_fail(error, "%.*s is missing", brine_text_excerpt(name), name.start);
        }
        if (!parse_cell(row->cells[column], layout->keeps_others, &number, error))
            return false;
        if (!BRINE_PUSH(table->values, number))
            return brine_fail_memory(error);
    }
    return true;
}

/* A heading like "x (m)" has spaces of its own, so a comma is tried first. */
static bool read_title(table *table, brine_text line, const row *split_row, brine_error *error) {
    if (table->has_header)
        return true;
    row by_commas;
    split(line, ',', &by_commas);
    read_header(table, &by_commas);
    if (!table->has_header && !(split_row->separator == ' ' && has(line, ',')))
        read_header(table, split_row);
    return table->has_header || !table->layout->check_title ||
           table->layout->check_title(line, error);
}

static bool read_rows(table *table, brine_text text, brine_error *error) {
    row row;
    size_t titles = 0, number = 0;
    for (brine_text line; brine_text_line(&text, &line);) {
        number++;
        line = brine_text_trim(line);
        split(line, separator_of(line, table->layout->count), &row);
        if (row.count == 0 || is_comment(&row))
            continue;
        if (row.overflows)
            return brine_fail(error, "line %zu has over %d columns", number, MAX_COLUMNS);
        double count = 0;
        if (number == 1 && table->layout->keeps_others && row.count == 1 &&
            brine_text_number(row.cells[0], &count)) {
            table->promised = count;
            continue;
        }
        bool title = !table->values.count &&
                     (!table->has_header || table->header.separator == '\0') && is_title(&row);
        titles += title;
        if (!(title ? read_title(table, line, &row, error) : read_row(table, &row, error)))
            return brine_error_prepend(error, "line %zu: ", number);
    }
    size_t rows = table->values.count / table->column_count;
    if (!isnan(table->promised) && table->promised != (double)rows)
        return brine_fail(error, "its first line promises %g rows, but there are %zu",
                          table->promised, rows);
    return rows || table->has_header || !titles ||
           brine_fail(error, "there are no rows of %s", table->layout->summary);
}

static bool read_table(table *table, brine_text text, brine_error *error) {
    table->column_count = table->layout->count;
    table->promised = NAN;
    return (BRINE_RESERVE(table->values, 1) || brine_fail_memory(error)) &&
           brine_text_open(&text, error) && read_rows(table, text, error);
}

double *brine_csv_read(brine_text text, const brine_csv_layout *layout, size_t *row_count,
                       brine_error *error) {
    table table = {layout, .columns = {0, 1, 2}};
    if (read_table(&table, text, error)) {
        *row_count = table.values.count / layout->count;
        return table.values.items;
    }
    free(table.values.items);
    return NULL;
}

/* ---- Points ---- */

/* Takes a unit like "(m)" or "[m/s]" off a heading, and returns its length in metres. */
static double take_unit(brine_text *heading) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"mm", 1e-3}, {"cm", 1e-2}, {"km", 1e3}, {"in", 0.0254}, {"ft", 0.3048}};
    const char *open = heading->start;
    while (open < heading->end && *open != '(' && !(*open == '[' && heading->end - open > 3) &&
           !brine_text_starts((brine_text){open, heading->end}, "[m]"))
        open++;
    brine_text unit = {open + (open < heading->end), open + (open < heading->end)};
    while (unit.end < heading->end && !strchr("/)]", *unit.end))
        unit.end++;
    *heading = brine_text_trim((brine_text){heading->start, open});
    for (size_t i = 0; i < BRINE_COUNT_OF(units); i++)
        if (brine_text_is(unit, units[i].name))
            return units[i].metres;
    return 1;
}

static bool names_axis(brine_text cell, size_t axis) {
    take_unit(&cell);
    return brine_position_axis(cell) == (int)axis;
}

static bool fill_columns(brine_geometry *points, const table *table, brine_error *error) {
    for (size_t c = 0; c < table->column_count; c++) {
        brine_text name =
            table->has_header ? table->header.cells[table->columns[c]] : brine_text_of("");
        double scale = take_unit(&name);
        if (!brine_add_columns(points, c < 3 ? brine_text_of(table->layout->names[c]) : name,
                               BRINE_ATTRIBUTE_DOUBLE, 1, error))
            return false;
        for (size_t i = 0; i < points->point_count; i++)
            brine_attribute_set(&points->attributes[c + 1], 0, i,
                                scale * table->values.items[i * table->column_count + c]);
    }
    return true;
}

static brine_geometry *read_points(brine_text text, const char *columns, bool keeps_others,
                                   brine_error *error) {
    const brine_csv_layout layout = {
        3, {"x", "y", "z"}, "x y z", names_axis, .keeps_others = keeps_others};
    table table = {&layout, .columns = {0, 1, 2}};
    if (columns) {
        row given;
        split(brine_text_of(columns), strchr(columns, ',') ? ',' : ' ', &given);
        given.separator = '\0'; /* so that titles may still follow */
        read_header(&table, &given);
    }
    brine_geometry *points = NULL;
    bool ok =
        (!columns || table.has_header || brine_fail(error, "'columns' must name x, y and z")) &&
        read_table(&table, text, error) &&
        ((points = brine_geometry_create(table.values.count / table.column_count))
             ? fill_columns(points, &table, error)
             : brine_fail_memory(error));
    free(table.values.items);
    if (ok)
        return points;
    brine_geometry_destroy(points);
    return NULL;
}

brine_geometry *brine_csv_read_table(brine_text text, const char *columns, brine_error *error) {
    return read_points(text, columns, true, error);
}

brine_geometry *brine_csv_read_points(brine_text text, brine_error *error) {
    brine_geometry *table = read_points(text, NULL, false, error);
    return table ? brine_gather_columns(table, error) : NULL;
}

void brine_print_csv_text(FILE *stream, const char *text) {
    bool formula = *text && strchr("=+-@\t\r", *text), quoted = formula || strpbrk(text, ",\"\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", stream);
    for (; *text; text++)
        fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", stream);
}
