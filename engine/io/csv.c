#include "engine/io/csv.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"

#include <string.h>

enum {
    MAX_COLUMNS = 256
};

typedef struct row {
    brine_text cells[MAX_COLUMNS];
    size_t count; /* without the empty cells at its end */
    char separator;
} row;

typedef struct table {
    const brine_csv_layout *layout;
    bool has_header;
    size_t columns[BRINE_CSV_MAX_COLUMNS];
    size_t width; /* of the header */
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
    for (size_t column = 0; line.start < line.end && column < MAX_COLUMNS;) {
        brine_text cell = take_cell(&line, row->separator);
        if (cell.start == cell.end && row->separator == ' ')
            continue;
        row->cells[column++] = cell;
        row->count = cell.start < cell.end ? column : row->count;
    }
}

/* "1,234" may be a decimal comma or a thousands separator, so it is refused. */
static bool parse_cell(brine_text cell, double *number, brine_error *error) {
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
    return (brine_text_number(cell, number) && isfinite(*number)) ||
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
    table->width = row->count;
}

/* A title starts with something other than a number, and is not mostly numbers. */
static bool is_title(const row *row) {
    size_t numbers = 0;
    double number = 0;
    for (size_t i = 0; i < row->count; i++)
        numbers += parse_cell(row->cells[i], &number, NULL);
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

static bool read_row(table *table, const row *row, brine_error *error) {
    const brine_csv_layout *layout = table->layout;
    if (!table->has_header && row->count != layout->count)
        return brine_fail(error, "expected %s, but found %zu values%s", layout->summary, row->count,
                          row->count > layout->count ? " (a header can name the columns)" : "");
    if (table->has_header && row->count > table->width)
        return brine_fail(error, "there are %zu values under a header of %zu", row->count,
                          table->width);
    for (size_t c = 0; c < layout->count; c++) {
        double number = 0;
        if (table->columns[c] >= row->count)
            return brine_fail(error, "%s is missing", layout->names[c]);
        if (!parse_cell(row->cells[table->columns[c]], &number, error))
            return false;
        if (!BRINE_PUSH(table->values, number))
            return brine_fail_memory(error);
    }
    return true;
}

/* A heading like "x (m)" has spaces of its own, so a comma is tried first. */
static bool read_title(table *table, brine_text line, const row *split_row, brine_error *error) {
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
        bool title = !table->values.count && !table->has_header && is_title(&row);
        titles += title;
        if (!(title ? read_title(table, line, &row, error) : read_row(table, &row, error)))
            return brine_error_prepend(error, "line %zu: ", number);
    }
    return table->values.count || table->has_header || !titles ||
           brine_fail(error, "there are no rows of %s", table->layout->summary);
}

double *brine_csv_read(brine_text text, const brine_csv_layout *layout, size_t *row_count,
                       brine_error *error) {
    table table = {layout, .columns = {0, 1, 2}};
    if ((BRINE_RESERVE(table.values, 1) || brine_fail_memory(error)) &&
        brine_text_open(&text, error) && read_rows(&table, text, error)) {
        *row_count = table.values.count / layout->count;
        return table.values.items;
    }
    free(table.values.items);
    return NULL;
}

/* "x", or "X (m)" and the like. */
static bool names_axis(brine_text cell, size_t axis) {
    char name[] = {"xyz"[axis], '\0'};
    brine_text unit = brine_text_trim((brine_text){cell.start + (cell.start < cell.end), cell.end});
    return cell.start < cell.end && brine_text_is((brine_text){cell.start, cell.start + 1}, name) &&
           (unit.start == unit.end || brine_text_is(unit, "(m)") || brine_text_is(unit, "[m]"));
}

brine_geometry *brine_csv_read_points(brine_text text, brine_error *error) {
    static const brine_csv_layout layout = {3, {"x", "y", "z"}, "x y z", names_axis};
    size_t count = 0;
    double *values = brine_csv_read(text, &layout, &count, error);
    brine_geometry *points = values ? brine_geometry_create(count) : NULL;
    if (values && !points)
        brine_fail_memory(error);
    for (size_t i = 0; points && i < 3 * count; i++)
        points->position[i % 3][i / 3] = values[i];
    free(values);
    return points;
}

void brine_print_csv_text(FILE *stream, const char *text) {
    bool formula = *text && strchr("=+-@\t\r", *text), quoted = formula || strpbrk(text, ",\"\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", stream);
    for (; *text; text++)
        fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", stream);
}
