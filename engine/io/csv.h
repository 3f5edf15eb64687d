/* Tables of numbers, as people and spreadsheets save them. */
#pragma once

#include "engine/geometry/geometry.h"
#include "engine/io/text.h"

#include <stdio.h>

/* Points, one to a row. Cells are parted by commas, semicolons, tabs, bars or spaces. Rows hold
 * exactly x y z, unless a header names those among other columns. Blank rows, comments that start
 * with #, and titles above the first row are passed over. */
brine_geometry *brine_csv_read_points(brine_text text, brine_error *error);

/* Prints one cell so that it reads back as this text, and no spreadsheet takes it for a formula. */
void brine_print_csv_text(FILE *stream, const char *text);
