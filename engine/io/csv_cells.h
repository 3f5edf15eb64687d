/* The rows and cells of a table, and what one cell holds. csv.c makes sense of them. */
#pragma once

#include "engine/io/csv.h"

typedef struct brine_row {
    brine_text cells[BRINE_CSV_MAX_COLUMNS]; /* without their quotes, or blanks at their ends */
    size_t count;                            /* without the empty cells at its end */
    char separator;
    bool overflows;
} brine_row;

/* Like brine_text_line, but a quoted cell may hold line breaks. `lines` counts all of them. */
bool brine_csv_take_record(brine_text *rest, brine_text *record, size_t *lines);

/* Whether a record has this separator outside its quotes. */
bool brine_csv_has_separator(brine_text record, char separator);
/* From one record alone, which should have at least `wanted` cells. */
char brine_csv_guess_separator(brine_text record, size_t wanted);
/* A space as the separator stands for any number of them. */
void brine_csv_split(brine_text record, char separator, brine_row *row);

typedef enum brine_cell_kind {
    BRINE_BLANK_CELL,
    BRINE_NUMBER_CELL,
    BRINE_MISSING_CELL,  /* a mark like NA or #N/A; its value is NaN */
    BRINE_BOOLEAN_CELL,  /* its value is 1 or 0 */
    BRINE_QUANTITY_CELL, /* a number with a unit or a percent sign */
    BRINE_TEXT_CELL,
} brine_cell_kind;

typedef struct brine_cell {
    brine_cell_kind kind;
    double value;
    char mark;         /* the decimal mark that it has or implies: a point, a comma or 0 */
    bool is_ambiguous; /* like 1,234, whose mark may part thousands; it is read as decimal */
    bool is_grouped;   /* like 1,234.5, which certainly parts thousands */
} brine_cell;

brine_cell brine_csv_parse_cell(brine_text text);
