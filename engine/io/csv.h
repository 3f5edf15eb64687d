/* Tables of numbers, as people and spreadsheets save them. */
#pragma once

#include "engine/geometry/geometry.h"
#include "engine/io/text.h"

#include <stdio.h>

enum {
    BRINE_CSV_MAX_COLUMNS = 3
};

/* The columns that a reader wants. */
typedef struct brine_csv_layout {
    size_t count;
    const char *names[BRINE_CSV_MAX_COLUMNS];
    const char *summary; /* of a row, for messages */
    bool (*is_heading)(brine_text cell, size_t column);
    /* May refuse a line above the numbers that is not the header. Optional. */
    bool (*check_title)(brine_text line, brine_error *error);
    bool keeps_others; /* of the columns that a header names; and lets NaN through */
} brine_csv_layout;

/* Cells are parted by commas, semicolons, tabs, bars or spaces. Rows hold exactly the layout's
 * columns, unless a header names those among others. Blank rows, comments that start with #, and
 * titles above the first row are passed over. The caller frees the numbers, which go row by row. */
double *brine_csv_read(brine_text text, const brine_csv_layout *layout, size_t *row_count,
                       brine_error *error);

/* From the columns x, y and z. */
brine_geometry *brine_csv_read_points(brine_text text, brine_error *error);
/* With all its columns of numbers, for brine_gather_columns. `columns` stands in for a header, and
 * may be NULL. */
brine_geometry *brine_csv_read_table(brine_text text, const char *columns, brine_error *error);

/* Prints one cell so that it reads back as this text, and no spreadsheet takes it for a formula. */
void brine_print_csv_text(FILE *stream, const char *text);
