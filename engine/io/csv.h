/* Tables of numbers, as people and spreadsheets save them. */
#pragma once

#include "engine/io/geometry_file.h"
#include "engine/io/units.h"

#include <stdio.h>

enum {
    BRINE_CSV_MAX_COLUMNS = 256,
    BRINE_CSV_MAX_REQUIRED = 3
};

/* What a column's name says of its cells. */
typedef enum brine_column_content {
    BRINE_ANY_CONTENT, /* it is numbers if at least half of its cells are */
    BRINE_NUMBERS,     /* any text is an error */
    BRINE_LABELS,      /* it is numbers only if it has no text at all */
} brine_column_content;

/* The columns that a reader wants. */
typedef struct brine_csv_layout {
    size_t count; /* of those that it requires */
    const char *names[BRINE_CSV_MAX_REQUIRED];
    const char *summary; /* of a row, for messages */
    /* Which of those a heading is; -1 if none. */
    int (*required_column)(brine_heading heading);
    brine_unit_test *fits; /* for units that are not in brackets */
    /* If it is given, the other columns of numbers are read too, and NaN is let through. */
    brine_column_content (*content_of)(brine_text name);
    const char *columns; /* stands in for the header; may be NULL */
    /* Whether a heading gives way to another for the same required column. Optional. */
    bool (*is_second_best)(brine_heading heading);
} brine_csv_layout;

/* Its texts point into the file's content. */
typedef struct brine_csv_table {
    brine_text preamble; /* all that comes before the first row of numbers */
    brine_heading headings[BRINE_CSV_MAX_COLUMNS]; /* as in the file; empty if it has none */
    /* Places in the file: of the required columns and then the other numbers, and of the rest. */
    size_t columns[BRINE_CSV_MAX_COLUMNS], column_count;
    size_t left_out[BRINE_CSV_MAX_COLUMNS], left_out_count;
    double *values; /* row by row, in the file's units. The caller frees them in any case */
    size_t row_count, row_size;
} brine_csv_table;

/* Cells are parted by commas, semicolons, tabs, bars or spaces. Rows hold exactly the required
 * columns, unless a header names those among others. Blank rows, comments that start with #, and
 * titles above the first row are passed over. */
bool brine_csv_read(brine_text text, const brine_csv_layout *layout, brine_csv_table *table,
                    brine_error *error);

/* `column` counts those that were read. */
static inline double brine_csv_value(const brine_csv_table *table, size_t row, size_t column) {
    return table->values[row * table->row_size + table->columns[column]];
}

/* Its heading, or else like "column 4". */
brine_name brine_csv_column_name(const brine_csv_table *table, size_t place);

/* Prints one cell so that it reads back as this text, and no spreadsheet takes it for a formula. */
void brine_print_csv_text(FILE *stream, const char *text);

/* ---- Tables of points ---- */

/* From the columns x, y and z. */
brine_geometry *brine_csv_read_points(brine_text text, brine_error *error);
/* With all its columns of numbers, in metres, seconds and radians, for brine_gather_columns.
 * Lengths whose heading gives them in the file's `unit` are left for the caller to scale. */
brine_geometry *brine_csv_read_table(brine_text text, const brine_points_file *file,
                                     brine_error *error);
/* The columns that this would read, as the file has them. */
bool brine_csv_read_columns(brine_text text, brine_csv_table *table, brine_error *error);

/* ---- As version 0.1.0 read them ---- */

bool brine_csv_read_legacy_points(brine_text text, const char *columns, brine_csv_table *table,
                                  brine_error *error);
/* The table has no headings, so its columns are in Hz and m^2/Hz. */
bool brine_csv_read_legacy_spectrum(brine_text text, brine_csv_table *table, brine_error *error);
