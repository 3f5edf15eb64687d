#include "engine/io/csv_cells.h"

#include <ctype.h>

#define DIGITS "0123456789"

/* ---- Rows ---- */

static bool is_among(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

/* The last letter of the quoted cell that starts at `at`, or else `at`. A quote that does not both
 * start and end a cell is plain text, as in 12" pipe. */
static const char *past_quotes(brine_text text, const char *at) {
    if (*at != '"' || (at > text.start && !is_among(at[-1], ",;\t| ")))
        return at;
    for (const char *next = at + 1; (next = memchr(next, '"', (size_t)(text.end - next)));
         next += 2)
        if (next + 1 == text.end || next[1] != '"')
            return next + 1 == text.end || is_among(next[1], ",;\t| \r\n") ? next : at;
    return at;
}

bool brine_csv_take_record(brine_text *rest, brine_text *record, size_t *lines) {
    const brine_text all = *rest;
    if (!brine_text_line(rest, record))
        return false;
    ++*lines;
    if (*all.start == '#' || !memchr(all.start, '"', (size_t)(record->end - all.start)))
        return true;
    for (const char *at = all.start; at < record->end; at++)
        for (at = past_quotes(all, at); record->end <= at; ++*lines) {
            brine_text more;
            brine_text_line(rest, &more);
            record->end = more.end;
        }
    return true;
}

/* The record's end if there is none. */
static const char *next_separator(brine_text record, const char *at, char separator) {
    while (at < record.end && *at != separator)
        at = past_quotes(record, at) + 1;
    return at;
}

bool brine_csv_has_separator(brine_text record, char separator) {
    return next_separator(record, record.start, separator) < record.end;
}

/* A comma comes late, since it may be a decimal mark; as it is in "1,5 2,5 3,5" but not "1, 2, 3".
 */
char brine_csv_guess_separator(brine_text record, size_t wanted) {
    for (const char *separator = ";\t|"; *separator; separator++)
        if (brine_csv_has_separator(record, *separator))
            return *separator;
    if (!brine_csv_has_separator(record, ','))
        return ' ';
    size_t numbers = 0;
    for (brine_text rest = record, word; brine_text_word(&rest, &word);) {
        if (*word.start == ',' || word.end[-1] == ',')
            return ',';
        numbers += brine_csv_parse_cell(word).kind == BRINE_NUMBER_CELL;
    }
    return numbers >= wanted ? ' ' : ',';
}

static brine_text unquoted(brine_text cell) {
    cell = brine_text_trim(cell);
    bool is_quoted = cell.end - cell.start >= 2 && *cell.start == '"' && cell.end[-1] == '"';
    return is_quoted ? brine_text_trim((brine_text){cell.start + 1, cell.end - 1}) : cell;
}

void brine_csv_split(brine_text record, char separator, brine_row *row) {
    row->separator = separator;
    row->count = 0;
    row->overflows = false;
    record = separator == '\t' ? record : brine_text_trim(record);
    const char *at = record.start;
    for (size_t column = 0; at < record.end && !row->overflows;) {
        brine_text cell = {at, next_separator(record, at, separator)};
        at = cell.end + (cell.end < record.end);
        cell = unquoted(cell);
        bool is_empty = brine_text_is_empty(cell);
        row->overflows = column == BRINE_CSV_MAX_COLUMNS && !is_empty;
        if (column == BRINE_CSV_MAX_COLUMNS || (is_empty && separator == ' '))
            continue;
        row->cells[column++] = cell;
        row->count = is_empty ? row->count : column;
    }
}

/* ---- Numbers ---- */

enum {
    LONGEST_NUMBER = 63
};

/* Copies a numeral into ASCII. Typeset minus signs become hyphens, and the spaces and apostrophes
 * that part thousands become plain spaces. */
static bool spell_plainly(brine_text text, char plain[LONGEST_NUMBER + 1]) {
    static const char *const spellings[][2] = {
        {"\u2212", "-"}, {"\u2013", "-"}, {"\u00a0", " "}, {"\u202f", " "},
        {"\u2009", " "}, {"\u2019", " "}, {"'", " "},
    };
    size_t length = 0;
    while (text.start < text.end && length < LONGEST_NUMBER) {
        size_t i = 0;
        while (i < BRINE_COUNT_OF(spellings) && !brine_text_starts(text, spellings[i][0]))
            i++;
        bool is_typeset = i < BRINE_COUNT_OF(spellings);
        plain[length] = *(is_typeset ? spellings[i][1] : text.start);
        length += length || plain[length] != ' ';
        text.start += is_typeset ? strlen(spellings[i][0]) : 1;
    }
    while (length && plain[length - 1] == ' ')
        length--;
    plain[length] = '\0';
    return text.start == text.end;
}

/* How many groups of three digits follow the first digits, each after the same separator. */
static size_t count_groups(const char *digits, const char *end, const char **separator) {
    const char *at = digits;
    while (at < end && isdigit((unsigned char)*at))
        at++;
    *separator = at;
    size_t groups = 0;
    if (at == digits || at - digits > 3 || *digits == '0' || !is_among(*at, "., "))
        return 0;
    for (; end - at >= 4 && *at == **separator && strspn(at + 1, DIGITS) == 3; at += 4)
        groups++;
    return at == end || (is_among(*at, ".,") && *at != **separator) ? groups : 0;
}

/* Leaves a numeral as C writes it. Fortran's exponents start with a D. */
static void remove_grouping(char *numeral, brine_cell *cell) {
    const char *end = numeral + strlen(numeral), *separator = NULL;
    size_t groups = count_groups(numeral + is_among(*numeral, "+-"), end, &separator);
    const char grouping = *separator;
    cell->is_ambiguous = groups == 1 && grouping != ' ' && separator + 4 == end;
    cell->is_grouped = groups && grouping != ' ' && !cell->is_ambiguous;
    if (cell->is_grouped)
        cell->mark = grouping == ',' ? '.' : ',';
    char *to = numeral;
    for (const char *from = numeral; *from; from++) {
        if (groups && !cell->is_ambiguous && *from == grouping)
            continue;
        if (is_among(*from, ".,"))
            cell->mark = *from;
        bool is_exponent = is_among(*from, "dD") && cell->mark && is_among(from[1], "+-");
        *to++ = (char)(*from == ',' ? '.' : is_exponent ? 'e' : *from);
    }
    *to = '\0';
}

static bool parse_number(brine_text text, brine_cell *cell) {
    if (brine_text_number(text, &cell->value)) { /* most are plain, and need no copy */
        const char *point = memchr(text.start, '.', (size_t)(text.end - text.start));
        cell->mark = point ? '.' : 0;
        cell->is_ambiguous =
            point && text.end - point == 4 &&
            count_groups(text.start + is_among(*text.start, "+-"), text.end, &point);
        return true;
    }
    char numeral[LONGEST_NUMBER + 1];
    if (!spell_plainly(text, numeral))
        return false;
    remove_grouping(numeral, cell);
    return brine_text_number(brine_text_of(numeral), &cell->value);
}

static bool is_quantity(brine_text text) {
    brine_text number = {text.start, text.start};
    while (number.end < text.end && is_among(*number.end, DIGITS "+-.,"))
        number.end++;
    brine_text unit = brine_text_trim((brine_text){number.end, text.end});
    return parse_number(number, &(brine_cell){0}) &&
           (brine_text_is(unit, "%") ||
            (!brine_text_starts(unit, "/") && brine_unit_parse(unit, &(brine_unit){0})));
}

/* A spreadsheet's errors look like #DIV/0! and #NAME?. */
static bool marks_missing(brine_text text) {
    bool is_error = brine_text_length(text) >= 4 && *text.start == '#' &&
                    is_among(text.end[-1], "!?") &&
                    strspn(text.start + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") >=
                        (size_t)brine_text_length(text) - 2;
    return is_error || brine_text_is_any(text, BRINE_WORDS_OF("NA", "N/A", "#N/A", "<NA>", "null",
                                                              "none", "-", "--", "?", "\u2014"));
}

brine_cell brine_csv_parse_cell(brine_text text) {
    brine_cell cell = {BRINE_NUMBER_CELL};
    if (brine_text_is_empty(text))
        return (brine_cell){BRINE_BLANK_CELL, NAN};
    if (parse_number(text, &cell))
        return cell;
    if (brine_text_is_any(text, BRINE_WORDS_OF("true", "false")))
        return (brine_cell){BRINE_BOOLEAN_CELL, brine_text_is(text, "true")};
    return (brine_cell){marks_missing(text) ? BRINE_MISSING_CELL
                        : is_quantity(text) ? BRINE_QUANTITY_CELL
                                            : BRINE_TEXT_CELL,
                        NAN};
}
