/* The spectral files of NOAA's National Data Buoy Center. Each row is a date, then a value for each
 * frequency. In real-time files the frequency follows its value in brackets; in historical ones the
 * header lists them, and before 2005 the date has no minutes. */
#pragma once

#include "engine/base/text.h"
#include "engine/io/file.h"

enum {
    BRINE_NDBC_MAX_FREQUENCIES = 256
};

typedef struct brine_ndbc_row {
    char date[64]; /* like "2020-06-08 03:50" */
    size_t line, count;
    bool is_historical;
    double pairs[BRINE_NDBC_MAX_FREQUENCIES][2]; /* hertz and value; NaN if marked as missing */
} brine_ndbc_row;

/* Puts back the spaces and decimal points of an NDBC file that a spreadsheet has saved. */
void brine_ndbc_restore_spaces(char *content, size_t size);

bool brine_is_ndbc(brine_text text);
/* Fails if the header shows that the file holds something else. */
bool brine_ndbc_check_densities(brine_text text, brine_error *error);
bool brine_ndbc_check_directions(brine_text text, int file, brine_error *error);

/* `record` is a number from 1, or a date. */
bool brine_ndbc_read(brine_text text, const char *record, brine_ndbc_row *row, brine_error *error);

/* Looks for a direction file under the name that NDBC gives it, gzipped or not. With
 * `any_case`, the names may be in capitals too. */
bool brine_ndbc_find_sibling(const char *densities, int file, bool any_case, brine_path *path);
