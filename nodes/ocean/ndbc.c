#include "nodes/ocean/ndbc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"

/* Goes through a file's records. */
typedef struct cursor {
    brine_text rest, line;
    brine_text header; /* the latest, since files are often joined */
    size_t number;     /* of the line */
} cursor;

static bool has(brine_text text, const char *part) {
    return brine_text_mentions(text, BRINE_WORDS_OF(part));
}

/* What follows the first heading, if this is a header; else NULL. Unlike an ordinary table that
 * starts with a year, one of NDBC's with commas has its frequencies in its header. */
static const char *after_year(brine_text line) {
    line.start += strspn(line.start, "#\" \t");
    if (line.start >= line.end)
        return NULL;
    brine_text word = {line.start, line.start + strcspn(line.start, "\",; \t\r\n")};
    if (!brine_text_is_any(word, BRINE_WORDS_OF("YY", "YYYY")))
        return NULL;
    const char *next = word.end + (*word.end == '"');
    bool is_table = (*next == ',' || *next == ';') &&
                    !brine_text_mentions(line, BRINE_WORDS_OF(".0", ".1", ";0,", "freq_1"));
    return is_table ? NULL : next;
}

/* Empty if there is none. */
static brine_text first_header(brine_text text) {
    brine_text_open(&text, NULL);
    for (brine_text line; brine_text_line(&text, &line);)
        if (after_year(line))
            return line;
    return (brine_text){0};
}

void brine_ndbc_restore_spaces(char *content, size_t size) {
    brine_text header = first_header((brine_text){content, content + size});
    const char *separator = header.start ? after_year(header) : " ";
    if (!*separator || !strchr(",;\t", *separator))
        return;
    const char between = *separator;
    for (char *letter = content; letter < content + size; letter++)
        if (*letter == between || *letter == '"')
            *letter = ' ';
        else if (*letter == ',')
            *letter = '.';
}

static size_t count_words(brine_text text) {
    size_t count = 0;
    for (brine_text word; brine_text_word(&text, &word);)
        count++;
    return count;
}

/* Above the header, whatever does not look like a date and its values is a title. */
static bool is_record(const cursor *cursor) {
    brine_text line = cursor->line;
    return !brine_text_is_empty(line) && *line.start != '#' &&
           (cursor->header.start || (isdigit((unsigned char)*line.start) && count_words(line) > 6));
}

static bool next_record(cursor *cursor) {
    while (brine_text_line(&cursor->rest, &cursor->line)) {
        cursor->number++;
        brine_text_open(&cursor->line, NULL);
        cursor->line = brine_text_trim(cursor->line);
        if (after_year(cursor->line))
            cursor->header = cursor->line;
        else if (is_record(cursor))
            return true;
    }
    return false;
}

static cursor at_first_record(brine_text text) {
    cursor cursor = {text};
    if (brine_text_open(&cursor.rest, NULL))
        next_record(&cursor);
    return cursor;
}

bool brine_is_ndbc(brine_text text) {
    cursor first = at_first_record(text);
    return first_header(text).start || (has(first.line, " (0.") && count_words(first.line) > 8);
}

bool brine_ndbc_check_densities(brine_text text, brine_error *error) {
    brine_text header = at_first_record(text).header;
    const char *content = has(header, "WVHT")                          ? "a summary"
                          : has(header, "alpha")                       ? "directions"
                          : has(header, "r1_1") || has(header, "r2_1") ? "directional spreads"
                                                                       : NULL;
    return !content || brine_fail(error,
                                  "the file holds %s, not spectral densities; those are in the "
                                  "station's .data_spec file",
                                  content);
}

bool brine_ndbc_check_directions(brine_text text, int file, brine_error *error) {
    static const char *const names[] = {"alpha1", "alpha2", "r1", "r2"};
    brine_text header = at_first_record(text).header;
    return !has(header, "freq_1") || has(header, names[file]) ||
           brine_fail(error, "its header says that it does not hold %s", names[file]);
}

/* ---- One row ---- */

enum {
    YEAR,
    MONTH,
    DAY,
    HOUR,
    MINUTE,
    DATE_PARTS
};

/* Only their case tells MM from mm, and headers lose that, so the month is the first of them. */
static int part_named(brine_text heading, unsigned seen, int otherwise) {
    if (brine_text_is(heading, "mm"))
        return seen & 1U << MONTH ? MINUTE : MONTH;
    return brine_text_is(heading, "dd") ? DAY : brine_text_is(heading, "hh") ? HOUR : otherwise;
}

/* Takes the date's columns off the header. It tells how many there were, and which part each is. */
static int take_date_headings(brine_text *header, int order[DATE_PARTS]) {
    int count = 0;
    unsigned seen = 0;
    for (int i = 0; i < DATE_PARTS; i++)
        order[i] = i;
    for (brine_text rest = *header, word; count < DATE_PARTS && brine_text_word(&rest, &word);) {
        if (brine_text_number(word, &(double){0}))
            break;
        *header = rest;
        if (brine_text_is(word, "#"))
            continue;
        order[count] = part_named(word, seen, count);
        seen |= 1U << order[count++];
    }
    return count ? count : DATE_PARTS;
}

static void print_date(char date[64], const int parts[5]) {
    snprintf(date, 64, "%04d-%02d-%02d %02d:%02d", parts[0] + (parts[0] < 100 ? 1900 : 0), parts[1],
             parts[2], parts[3], parts[4]);
}

static bool take_date(brine_text *line, brine_text *header, char date[64], brine_error *error) {
    static const double limits[] = {9999, 12, 31, 24, 60};
    int parts[DATE_PARTS] = {0}, order[DATE_PARTS], count = take_date_headings(header, order);
    for (int i = 0; i < count; i++) {
        brine_text word;
        double number = 0;
        if (!brine_text_word(line, &word) || !brine_text_number(word, &number) ||
            !(number >= 0 && number <= limits[order[i]] && number == floor(number)))
            return brine_fail(error, "the row does not start with a date");
        parts[order[i]] = (int)number;
    }
    print_date(date, parts);
    return true;
}

static bool parse_value(brine_text word, double *value, brine_error *error) {
    bool marked = brine_text_is(word, "MM");
    if (!marked && !(brine_text_number(word, value) && isfinite(*value)))
        return brine_fail(error, "'%.*s' is not a number", brine_text_excerpt(word), word.start);
    if (marked || *value == 999 || *value == 9999)
        *value = NAN;
    return true;
}

static bool add_pair(brine_ndbc_row *row, brine_text frequency, brine_text value,
                     brine_error *error) {
    if (row->count == BRINE_NDBC_MAX_FREQUENCIES)
        return brine_fail(error, "there are over %d frequencies", BRINE_NDBC_MAX_FREQUENCIES);
    double *pair = row->pairs[row->count++];
    return parse_value(frequency, &pair[0], error) && parse_value(value, &pair[1], error);
}

static bool read_historical(brine_text line, brine_text header, brine_ndbc_row *row,
                            brine_error *error) {
    if (has(header, "(") || !header.start)
        return brine_fail(error, "the row has no frequencies in brackets");
    if (count_words(line) != count_words(header))
        return brine_fail(error, "there are %zu values under %zu frequencies", count_words(line),
                          count_words(header));
    for (brine_text frequency, value; brine_text_word(&header, &frequency);)
        if (!brine_text_word(&line, &value) || !add_pair(row, frequency, value, error))
            return false;
    return true;
}

/* Densities come after one more value: the frequency that parts swell from wind sea. */
static bool read_real_time(brine_text line, brine_ndbc_row *row, brine_error *error) {
    brine_text value, frequency, ahead = line;
    if (brine_text_word(&ahead, &value) && brine_text_word(&ahead, &frequency) &&
        *frequency.start != '(')
        brine_text_word(&line, &value);
    while (brine_text_word(&line, &value)) {
        if (!brine_text_word(&line, &frequency) || *frequency.start != '(' ||
            frequency.end[-1] != ')')
            return brine_fail(error, "value %zu is not followed by a frequency in brackets",
                              row->count + 1);
        if (!add_pair(row, (brine_text){frequency.start + 1, frequency.end - 1}, value, error))
            return false;
    }
    return true;
}

/* Nothing but its neighbours shows that a real-time row was cut off after a bracket. */
static bool check_length(cursor at, brine_text previous, brine_error *error) {
    size_t own = count_words(at.line), least = previous.start ? count_words(previous) : SIZE_MAX;
    if (next_record(&at) && count_words(at.line) < least)
        least = count_words(at.line);
    return own >= least || least == SIZE_MAX ||
           brine_fail(error, "the row is cut short: it has %zu words, and its neighbours %zu", own,
                      least);
}

static bool read_row(cursor at, brine_text previous, brine_ndbc_row *row, brine_error *error) {
    brine_text line = at.line, header = at.header;
    row->line = at.number;
    row->count = 0;
    row->is_historical = !has(line, "(");
    if (!take_date(&line, &header, row->date, error))
        return false;
    return row->is_historical
               ? read_historical(line, header, row, error)
               : read_real_time(line, row, error) && check_length(at, previous, error);
}

/* ---- Finding a record ---- */

static bool parse_date(const char *record, char date[64], brine_error *error) {
    int parts[5] = {0}, count = 0;
    const char *rest = record;
    for (; count < 5 && strspn(rest, DIGITS) > 0 && strspn(rest, DIGITS) <= 4; count++) {
        parts[count] = (int)strtol(rest, NULL, 10);
        rest += strspn(rest, DIGITS);
        rest += strspn(rest, "-/ T:Z");
    }
    print_date(date, parts);
    return (count >= 4 && !*rest) ||
           brine_fail(error,
                      "'record' must be a number from 1, or a date like '2020-06-08 03:50', not "
                      "'%.40s'",
                      record);
}

bool brine_ndbc_read(brine_text text, const char *record, brine_ndbc_row *row, brine_error *error) {
    char wanted[64] = "", first[64] = "", date[64] = "", next[64] = "";
    size_t index = record[strspn(record, DIGITS)] ? 0 : strtoul(record, NULL, 10), count = 0;
    if ((!index && !parse_date(record, wanted, error)) || !brine_text_open(&text, error))
        return false;
    brine_text previous = {0};
    for (cursor at = {text}; next_record(&at); previous = at.line) {
        brine_text line = at.line, header = at.header;
        bool dated = take_date(&line, &header, date, NULL);
        if (++count == index || (dated && strcmp(date, wanted) == 0))
            return read_row(at, previous, row, error) ||
                   brine_error_prepend(error, "line %zu: ", at.number);
        if (dated && !index && strcmp(date, wanted) > 0 && (!*next || strcmp(date, next) < 0))
            memcpy(next, date, sizeof next);
        if (!*first)
            memcpy(first, date, sizeof first);
    }
    if (count == 0)
        return brine_fail(error, "there are no records");
    brine_fail(error, "there is no record %.40s: it has %zu, from %s to %s", record, count, first,
               date);
    return *next && brine_error_append(error, ", and the next is at %s", next);
}

/* 41010.data_spec goes with 41010.swdir, and 41010w2019.txt with 41010d2019.txt. The part of the
 * name that changes is in capitals, or not. */
static bool name_sibling(const char *densities, int file, bool any_case, bool capitals,
                         brine_path *path) {
    static const char *const endings[2][4] = {{".swdir", ".swdir2", ".swr1", ".swr2"},
                                              {".SWDIR", ".SWDIR2", ".SWR1", ".SWR2"}};
    const char *slash = strrchr(densities, '/'), *name = slash ? slash + 1 : densities;
    const char *ending = any_case ? strcasestr(name, ".data_spec") : strstr(name, ".data_spec");
    if (ending)
        return snprintf(path->text, sizeof path->text, "%.*s%s%s", (int)(ending - densities),
                        densities, endings[capitals][file],
                        ending + strlen(".data_spec")) < (int)sizeof path->text;
    for (const char *letter = name; (letter = strpbrk(letter, any_case ? "wW" : "w")); letter++)
        if (letter - name >= 5 && strspn(letter + 1, DIGITS) >= 4)
            return snprintf(path->text, sizeof path->text, "%.*s%c%s", (int)(letter - densities),
                            densities, (capitals ? "DIJK" : "dijk")[file],
                            letter + 1) < (int)sizeof path->text;
    return false;
}

static bool find_gzipped_or_not(brine_path *path) {
    if (access(path->text, F_OK) == 0)
        return true;
    size_t length = strlen(path->text);
    if (brine_has_extension(path->text, ".gz"))
        path->text[length - strlen(".gz")] = '\0';
    else
        snprintf(path->text + length, sizeof path->text - length, ".gz");
    return access(path->text, F_OK) == 0;
}

bool brine_ndbc_find_sibling(const char *densities, int file, bool any_case, brine_path *path) {
    for (int capitals = 0; capitals <= any_case; capitals++)
        if (name_sibling(densities, file, any_case, capitals, path) && find_gzipped_or_not(path))
            return true;
    return false;
}
