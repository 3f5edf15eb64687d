/* First the header and the first row are found. Then every cell is read, and tallied by column.
 * Only the whole of a column tells whether it is numbers or text, and what its commas mean. */
#include "engine/io/csv_cells.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"

#include <ctype.h>

/* A cell that a message may have to point to. */
typedef struct witness {
    size_t line; /* 0 if there is none */
    brine_text text;
} witness;

/* What some cells show of how their numbers are written. */
typedef struct notation {
    bool has_points, has_commas; /* as certain decimal marks */
    bool is_grouped;
} notation;

typedef struct tally {
    size_t numbers, texts;
    bool has_booleans;
    notation notation;
    witness fault;                            /* the first cell that would not do as a number */
    witness ambiguous_point, ambiguous_comma; /* the first like 1.234, and like 1,234 */
} tally;

typedef struct cursor {
    brine_text rest, record;
    size_t line, lines_taken; /* the line is where the record starts */
} cursor;

typedef struct reader {
    const brine_csv_layout *layout;
    brine_csv_table *table;
    brine_error *error;
    cursor at;
    bool has_header;
    brine_text header, units; /* their records, which files that were joined repeat */
    char separator;
    double promised; /* the count of rows that some formats start with; else NaN */
    BRINE_ARRAY(double) values;
    BRINE_ARRAY(char) ambiguous_marks; /* for each value; 0 for most */
    tally tallies[BRINE_CSV_MAX_COLUMNS];
} reader;

/* ---- Records ---- */

/* It passes over those that have nothing but separators. */
static bool next_record(cursor *at) {
    do {
        at->line = at->lines_taken + 1;
        if (!brine_csv_take_record(&at->rest, &at->record, &at->lines_taken))
            return false;
    } while (strspn(at->record.start, ",;| \t\"") >= (size_t)(at->record.end - at->record.start));
    return true;
}

/* A spreadsheet's #N/A is none, since it stands for a value. Markdown's fences count as such. */
static bool is_comment(brine_text record) {
    brine_text first = brine_text_trim(record);
    first.end = first.start + strcspn(first.start, ",;| \t\r\n");
    return brine_text_starts(first, "```") ||
           (*first.start == '#' && brine_csv_parse_cell(first).kind != BRINE_MISSING_CELL);
}

static bool is_same(brine_text a, brine_text b) {
    return a.end - a.start == b.end - b.start && a.start &&
           memcmp(a.start, b.start, (size_t)(a.end - a.start)) == 0;
}

/* The table's own separator comes first, since a note may hold any of the others. */
static void split_row(const reader *reader, brine_text record, brine_row *row) {
    char separator = reader->separator;
    if (!separator || separator == ' ' || !brine_csv_has_separator(record, separator))
        separator = brine_csv_guess_separator(record, reader->layout->count);
    brine_csv_split(record, separator, row);
    if (separator == '\t' &&
        (separator != reader->separator || row->count > reader->table->row_size))
        brine_csv_split(brine_text_trim(record), separator, row); /* its first tab only indents */
}

static size_t count_cells(const brine_row *row, brine_cell_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++)
        count += brine_csv_parse_cell(row->cells[i]).kind == kind;
    return count;
}

static bool has_word(brine_text cell) {
    for (const char *at = cell.start; at + 1 < cell.end; at++)
        if ((isalpha((unsigned char)at[0]) && isalpha((unsigned char)at[1])) ||
            (unsigned char)at[0] >= 0xe3) /* in UTF-8, the scripts of East Asia */
            return brine_csv_parse_cell(cell).kind == BRINE_TEXT_CELL;
    return false;
}

/* A row that is mistyped must be refused and not passed over. So a title starts with text, and has
 * either no numbers, or a word and few of them. */
static bool is_title(const brine_row *row) {
    size_t numbers = count_cells(row, BRINE_NUMBER_CELL), words = 0;
    for (size_t i = 0; i < row->count; i++)
        words += has_word(row->cells[i]);
    if (!row->count)
        return true;
    brine_cell_kind first = brine_csv_parse_cell(row->cells[0]).kind;
    bool starts_with_text =
        first == BRINE_BLANK_CELL ||
        (first == BRINE_TEXT_CELL && (!isdigit((unsigned char)*row->cells[0].start) || !numbers));
    return starts_with_text && (words ? 2 * numbers <= row->count : !numbers);
}

/* ---- The header ---- */

/* Without the marks that NumPy, CloudCompare and others put before one. */
static brine_text uncommented(brine_text record) {
    brine_text trimmed = brine_text_trim(record);
    size_t marks = strspn(trimmed.start, "#%/");
    bool is_a_column = marks == 1 && trimmed.start[1] == '\t';
    return marks && !is_a_column ? brine_text_trim((brine_text){trimmed.start + marks, trimmed.end})
                                 : record;
}

/* Spaces part the headings of "x (m) y (m)", but not those from their units. */
static void split_headings(brine_text record, char separator, brine_row *row) {
    brine_csv_split(record, separator, row);
    if (separator != ' ')
        return;
    size_t count = 0;
    bool is_open = false;
    for (size_t i = 0; i < row->count; i++) {
        brine_text cell = row->cells[i];
        if (count && (is_open || strchr("([", *cell.start)))
            row->cells[count - 1].end = cell.end;
        else
            row->cells[count++] = cell;
        is_open = brine_text_mentions(row->cells[count - 1], BRINE_WORDS_OF("(", "[")) &&
                  !brine_text_mentions(row->cells[count - 1], BRINE_WORDS_OF(")", "]"));
    }
    row->count = count;
}

/* Beside a column x, one called x_mm is another column, with a name of its own. */
static brine_heading heading_of(const reader *reader, const brine_row *row, size_t place) {
    brine_heading heading = brine_heading_parse(row->cells[place]), suffixed;
    if (!brine_text_is_empty(heading.unit) ||
        !brine_heading_parse_suffix(heading.name, reader->layout->fits, &suffixed))
        return heading;
    for (size_t other = 0; other < row->count; other++)
        if (is_same(brine_heading_parse(row->cells[other]).name, suffixed.name))
            return heading;
    return suffixed;
}

/* The first heading for each required column. False unless all are there. */
static bool find_required(const reader *reader, const brine_row *row, size_t *places) {
    const brine_csv_layout *layout = reader->layout;
    unsigned found = 0;
    for (size_t place = row->count; place-- > 0;) {
        brine_heading heading = heading_of(reader, row, place);
        int column = layout->required_column(heading);
        bool gives_way = layout->is_second_best && layout->is_second_best(heading);
        if (column >= 0 && !(gives_way && found & 1U << column)) {
            places[column] = place;
            found |= 1U << column;
        }
    }
    return found + 1 == 1U << layout->count;
}

/* A heading may have spaces and commas of its own, so each separator is tried. Spaces part no
 * header that has any other, which keeps a sentence from passing for one. */
static bool parse_header(const reader *reader, brine_text record, brine_row *row) {
    bool has_separators = false;
    record = uncommented(record);
    for (const char *separator = ";\t|, "; *separator; separator++) {
        if (!brine_csv_has_separator(record, *separator) || (*separator == ' ' && has_separators))
            continue;
        has_separators = true;
        split_headings(record, *separator, row);
        if (find_required(reader, row, (size_t[BRINE_CSV_MAX_REQUIRED]){0}))
            return true;
    }
    return false;
}

static bool adopt_header(reader *reader, const brine_row *row) {
    brine_csv_table *table = reader->table;
    reader->has_header = find_required(reader, row, table->columns);
    table->row_size = row->count;
    for (size_t place = 0; place < row->count; place++)
        table->headings[place] = heading_of(reader, row, place);
    for (size_t c = 0; c < reader->layout->count; c++) {
        brine_text name = table->headings[table->columns[c]].name;
        for (size_t place = table->columns[c] + 1; place < row->count; place++)
            if (is_same(name, table->headings[place].name))
                return brine_fail(reader->error, "the header has '%.*s' twice",
                                  brine_text_excerpt(name), name.start);
    }
    return !row->overflows ||
           brine_fail(reader->error, "the header has over %d columns", BRINE_CSV_MAX_COLUMNS);
}

/* It comes before any row that has as many numbers as are required and starts with one. One in a
 * comment must have as many cells as the first row, since it may be only a remark. */
static bool find_header(const reader *reader, cursor *found, brine_row *header) {
    brine_row row;
    bool any = false;
    for (cursor at = reader->at; next_record(&at);) {
        bool was_comment = any && is_comment(found->record);
        if (parse_header(reader, at.record, &row) &&
            (!any || was_comment || !is_comment(at.record))) {
            *found = at;
            *header = row;
            any = true;
        } else if (!is_comment(at.record)) {
            split_row(reader, at.record, &row);
            if (any && (!was_comment || !is_title(&row)))
                return !was_comment || row.count == header->count;
            if (count_cells(&row, BRINE_NUMBER_CELL) >= reader->layout->count &&
                brine_csv_parse_cell(row.cells[0]).kind == BRINE_NUMBER_CELL)
                return false;
        }
    }
    return any;
}

static brine_text unbracketed(brine_text cell) {
    bool is_bracketed =
        brine_text_length(cell) >= 2 && strchr("([", *cell.start) && strchr(")]", cell.end[-1]);
    return (brine_text){cell.start + is_bracketed, cell.end - is_bracketed};
}

static bool is_no_unit(brine_text cell) {
    return brine_text_is_any(unbracketed(cell), BRINE_WORDS_OF("", "-"));
}

/* Data loggers put the units in a row of their own, under the names. */
static void take_units(reader *reader) {
    brine_csv_table *table = reader->table;
    cursor ahead = reader->at;
    brine_row row;
    if (!next_record(&ahead))
        return;
    brine_csv_split(uncommented(ahead.record), reader->separator, &row);
    if (count_cells(&row, BRINE_NUMBER_CELL))
        return;
    for (size_t c = 0; c < reader->layout->count; c++) {
        size_t place = table->columns[c];
        if (place < row.count && !is_no_unit(row.cells[place]) &&
            !brine_unit_parse(unbracketed(row.cells[place]), &(brine_unit){0}))
            return;
    }
    for (size_t place = 0; place < row.count; place++)
        if (!is_no_unit(row.cells[place]))
            table->headings[place].unit = unbracketed(row.cells[place]);
    reader->at = ahead;
    reader->units = ahead.record;
}

/* A title with a word over each column is a header that lacks a required heading, and the columns'
 * order is then no guide. A comment or a sentence is one only if it has some of those headings. */
static bool check_title(const reader *reader, const cursor *title, char separator) {
    const brine_csv_layout *layout = reader->layout;
    brine_text record = uncommented(title->record);
    brine_row row;
    split_headings(record, separator, &row);
    if (row.count != layout->count || count_cells(&row, BRINE_NUMBER_CELL))
        return true;
    unsigned found = 0;
    for (size_t place = 0; place < row.count; place++) {
        int column = layout->required_column(heading_of(reader, &row, place));
        found |= column < 0 ? 0 : 1U << column;
    }
    bool has_units = brine_text_mentions(record, BRINE_WORDS_OF("(", "["));
    if (!found && !has_units && (separator == ' ' || is_comment(title->record)))
        return true;
    size_t missing = 0;
    while (missing + 1 < layout->count && found & 1U << missing)
        missing++;
    return brine_fail(reader->error, "line %zu: the header '%.*s' has no heading for %s%s",
                      title->line, brine_text_excerpt(record), record.start, layout->names[missing],
                      layout->content_of ? " (rename its columns, or name them with 'columns')"
                                         : "");
}

/* Leaves the reader before the first row. */
static bool skip_titles(reader *reader) {
    cursor title = {0};
    brine_row row;
    bool has_titles = false;
    for (cursor ahead = reader->at; next_record(&ahead); title = reader->at = ahead) {
        split_row(reader, ahead.record, &row);
        bool is_header = reader->has_header && parse_header(reader, ahead.record, &(brine_row){0});
        if (is_comment(ahead.record))
            continue;
        if (!is_header &&
            (!is_title(&row) ||
             (reader->has_header && count_cells(&row, BRINE_NUMBER_CELL) >= reader->layout->count)))
            return reader->has_header || !title.line || check_title(reader, &title, row.separator);
        has_titles = true;
    }
    return reader->has_header || !has_titles ||
           brine_fail(reader->error, "there are no rows of %s", reader->layout->summary);
}

/* XYZ files start with the count of their rows. */
static void take_promise(reader *reader) {
    cursor ahead = reader->at;
    double count = 0;
    if (reader->layout->content_of && next_record(&ahead) && ahead.line == 1 &&
        brine_text_number(brine_text_trim(ahead.record), &count)) {
        reader->promised = count;
        reader->at = ahead;
    }
}

/* A header may have other separators than its rows, if those have decimal commas. */
static void confirm_separator(reader *reader) {
    cursor ahead = reader->at;
    brine_row own, guessed;
    while (next_record(&ahead) && is_comment(ahead.record))
        ;
    if (!ahead.record.start)
        return;
    brine_csv_split(ahead.record, reader->separator, &own);
    brine_csv_split(ahead.record, brine_csv_guess_separator(ahead.record, reader->layout->count),
                    &guessed);
    if (guessed.count == reader->table->row_size &&
        count_cells(&guessed, BRINE_NUMBER_CELL) == guessed.count &&
        guessed.separator != own.separator)
        reader->separator = guessed.separator;
}

static bool read_preamble(reader *reader) {
    const char *columns = reader->layout->columns;
    brine_row header;
    cursor found = {0};
    take_promise(reader);
    if (columns) {
        split_headings(brine_text_of(columns), strchr(columns, ',') ? ',' : ' ', &header);
        return (find_required(reader, &header, reader->table->columns) ||
                brine_fail(reader->error, "'columns' must name x, y and z")) &&
               adopt_header(reader, &header) && skip_titles(reader);
    }
    if (!find_header(reader, &found, &header))
        return skip_titles(reader);
    reader->at = found;
    reader->header = found.record;
    reader->separator = header.separator;
    if (!adopt_header(reader, &header))
        return brine_error_prepend(reader->error, "line %zu: ", found.line);
    take_units(reader);
    confirm_separator(reader);
    return !is_comment(found.record) || skip_titles(reader);
}

/* ---- The rows ---- */

static void note(witness *witness, size_t line, brine_text text) {
    if (!witness->line)
        *witness = (struct witness){line, text};
}

static void tally_cell(const reader *reader, tally *tally, brine_text text, brine_cell cell) {
    bool is_text = cell.kind == BRINE_TEXT_CELL, is_quantity = cell.kind == BRINE_QUANTITY_CELL;
    bool is_finite = cell.kind == BRINE_NUMBER_CELL && isfinite(cell.value);
    tally->texts += is_text;
    tally->has_booleans |= cell.kind == BRINE_BOOLEAN_CELL;
    tally->numbers += !is_text && cell.kind != BRINE_BLANK_CELL && cell.kind != BRINE_MISSING_CELL;
    if (reader->layout->content_of ? is_text || is_quantity || cell.kind == BRINE_BLANK_CELL
                                   : !is_finite)
        note(&tally->fault, reader->at.line, text);
    if (cell.is_ambiguous)
        note(cell.mark == ',' ? &tally->ambiguous_comma : &tally->ambiguous_point, reader->at.line,
             text);
    tally->notation.has_points |= cell.mark == '.' && !cell.is_ambiguous;
    tally->notation.has_commas |= cell.mark == ',' && !cell.is_ambiguous;
    tally->notation.is_grouped |= cell.is_grouped;
}

static bool check_width(const reader *reader, const brine_row *row) {
    const brine_csv_layout *layout = reader->layout;
    size_t size = reader->table->row_size;
    if (row->overflows)
        return brine_fail(reader->error, "there are over %d columns", BRINE_CSV_MAX_COLUMNS);
    if (!reader->has_header && row->count != size)
        return brine_fail(
            reader->error, "expected %s, but found %zu values%s", layout->summary, row->count,
            row->count < size    ? ""
            : layout->content_of ? " (name the columns in a header, or with 'columns')"
                                 : " (a header can name the columns)");
    return row->count <= size ||
           brine_fail(reader->error, "there are %zu values under a header of %zu", row->count,
                      size);
}

static bool read_row(reader *reader, const brine_row *row) {
    if (!check_width(reader, row))
        return brine_error_prepend(reader->error, "line %zu: ", reader->at.line);
    for (size_t place = 0; place < reader->table->row_size; place++) {
        brine_text text = place < row->count ? row->cells[place] : brine_text_of("");
        brine_cell cell = brine_csv_parse_cell(text);
        tally_cell(reader, &reader->tallies[place], text, cell);
        if (!BRINE_PUSH(reader->values, cell.value) ||
            !BRINE_PUSH(reader->ambiguous_marks, (char)(cell.is_ambiguous ? cell.mark : 0)))
            return brine_fail_memory(reader->error);
    }
    reader->table->row_count++;
    return true;
}

/* A row whose first cell is a label like #12 or a colour like #ff0000 is no comment. */
static bool is_labelled_row(const reader *reader, const brine_row *row) {
    bool fits = row->count == reader->table->row_size && row->separator != ' ';
    for (size_t c = 0; fits && c < reader->layout->count; c++)
        fits =
            reader->table->columns[c] > 0 &&
            brine_csv_parse_cell(row->cells[reader->table->columns[c]]).kind == BRINE_NUMBER_CELL;
    return fits && !reader->tallies[0].numbers && !isspace((unsigned char)row->cells[0].start[1]);
}

/* A spreadsheet's last row may sum up the others. */
static bool is_summary(const reader *reader, const brine_row *row) {
    cursor ahead = reader->at;
    return reader->table->row_count && reader->table->columns[0] > 0 && row->count &&
           brine_text_is_any(row->cells[0],
                             BRINE_WORDS_OF("total", "totals", "sum", "mean", "average")) &&
           !next_record(&ahead);
}

static bool read_rows(reader *reader) {
    brine_row row;
    while (next_record(&reader->at)) {
        brine_text record = reader->at.record;
        brine_text_open(&record, NULL);
        if (is_same(record, reader->header) || is_same(record, reader->units))
            continue;
        split_row(reader, record, &row);
        bool is_data =
            is_comment(record) ? is_labelled_row(reader, &row) : !is_summary(reader, &row);
        if (is_data && !read_row(reader, &row))
            return false;
    }
    return isnan(reader->promised) || reader->promised == (double)reader->table->row_count ||
           brine_fail(reader->error, "its first line promises %g rows, but there are %zu",
                      reader->promised, reader->table->row_count);
}

/* ---- The columns ---- */

static bool holds_numbers(const reader *reader, size_t place) {
    const tally *tally = &reader->tallies[place];
    brine_text name = reader->table->headings[place].name;
    if (!reader->layout->content_of || brine_text_is_empty(name))
        return false;
    brine_column_content content = reader->layout->content_of(name);
    if (content == BRINE_NUMBERS || !reader->table->row_count)
        return true;
    if (content == BRINE_LABELS || tally->has_booleans)
        return tally->numbers && !tally->texts && (!tally->fault.line || brine_text_is(name, "id"));
    return tally->numbers && tally->numbers >= tally->texts;
}

static void choose_columns(const reader *reader) {
    brine_csv_table *table = reader->table;
    for (size_t place = 0; place < table->row_size; place++) {
        bool is_required = false;
        for (size_t c = 0; c < reader->layout->count; c++)
            is_required |= table->columns[c] == place;
        if (!is_required && holds_numbers(reader, place))
            table->columns[table->column_count++] = place;
        else if (!is_required)
            table->left_out[table->left_out_count++] = place;
    }
}

/* It reports the earliest fault among the columns that are read. */
static bool check_cells(const reader *reader) {
    const brine_csv_table *table = reader->table;
    witness first = {SIZE_MAX};
    brine_name name;
    for (size_t c = 0; c < table->column_count; c++) {
        witness fault = reader->tallies[table->columns[c]].fault;
        if (!fault.line || fault.line >= first.line)
            continue;
        first = fault;
        name = brine_csv_column_name(table, table->columns[c]);
        if (c < reader->layout->count)
            snprintf(name.text, sizeof name.text, "%s", reader->layout->names[c]);
    }
    if (first.line == SIZE_MAX)
        return true;
    if (brine_text_is_empty(first.text))
        return brine_fail(reader->error, "line %zu: %s is missing", first.line, name.text);
    bool has_unit = brine_csv_parse_cell(first.text).kind == BRINE_QUANTITY_CELL;
    return brine_fail(reader->error, "line %zu: '%.*s' is not a finite number, as %s must be%s",
                      first.line, brine_text_excerpt(first.text), first.text.start, name.text,
                      has_unit ? " (a unit belongs in the heading)" : "");
}

static bool fail_ambiguous(const reader *reader, witness cell) {
    return brine_fail(reader->error,
                      "line %zu: '%.*s' is ambiguous; write numbers with a decimal point, and "
                      "nothing between their thousands",
                      cell.line, brine_text_excerpt(cell.text), cell.text.start);
}

/* A column's other numbers, or failing those the table's, tell what 1,234 and 1.234 mean. A mark
 * that is not the decimal one parts thousands only where some number shows that habit. */
static bool settle_marks(reader *reader, size_t place, notation whole) {
    const tally *tally = &reader->tallies[place];
    notation own = tally->notation, shown = own.has_points || own.has_commas ? own : whole;
    bool commas_are_decimal = shown.has_commas && !shown.has_points;
    bool commas_group = shown.has_points && !shown.has_commas && whole.is_grouped;
    if (tally->ambiguous_comma.line && !commas_are_decimal && !commas_group)
        return fail_ambiguous(reader, tally->ambiguous_comma);
    if (tally->ambiguous_point.line && commas_are_decimal && !whole.is_grouped)
        return fail_ambiguous(reader, tally->ambiguous_point);
    char grouping = commas_are_decimal ? '.' : ',';
    for (size_t i = place; i < reader->values.count; i += reader->table->row_size)
        if (reader->ambiguous_marks.items[i] == grouping)
            reader->values.items[i] = round(1000 * reader->values.items[i]);
    return true;
}

static bool settle_notation(reader *reader) {
    const brine_csv_table *table = reader->table;
    notation whole = {0};
    for (size_t c = 0; c < table->column_count; c++) {
        notation own = reader->tallies[table->columns[c]].notation;
        whole.has_points |= own.has_points;
        whole.has_commas |= own.has_commas;
        whole.is_grouped |= own.is_grouped;
    }
    for (size_t c = 0; c < table->column_count; c++)
        if (!settle_marks(reader, table->columns[c], whole))
            return false;
    return true;
}

static bool read_all(reader *reader) {
    if (!brine_text_open(&reader->at.rest, reader->error))
        return false;
    const char *start = reader->at.rest.start;
    if (!read_preamble(reader))
        return false;
    reader->table->preamble = (brine_text){start, reader->at.rest.start};
    if (!read_rows(reader))
        return false;
    choose_columns(reader);
    return check_cells(reader) && settle_notation(reader);
}

bool brine_csv_read(brine_text text, const brine_csv_layout *layout, brine_csv_table *table,
                    brine_error *error) {
    *table = (brine_csv_table){
        .columns = {0, 1, 2}, .column_count = layout->count, .row_size = layout->count};
    reader reader = {layout, table, error, {text}, .promised = NAN};
    bool ok = read_all(&reader);
    table->values = reader.values.items;
    free(reader.ambiguous_marks.items);
    return ok;
}

brine_name brine_csv_column_name(const brine_csv_table *table, size_t place) {
    brine_text heading = table->headings[place].name;
    brine_name name;
    if (brine_text_is_empty(heading))
        snprintf(name.text, sizeof name.text, "column %zu", place + 1);
    else
        snprintf(name.text, sizeof name.text, "%.*s", brine_text_excerpt(heading), heading.start);
    return name;
}

void brine_print_csv_text(FILE *stream, const char *text) {
    bool formula = *text && strchr("=+-@\t\r", *text), quoted = formula || strpbrk(text, ",\"\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", stream);
    for (; *text; text++)
        fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", stream);
}
