/* A spectrum as a table, of density against frequency, angular frequency or period. */
#pragma once

#include "engine/base/text.h"
#include "nodes/ocean/parameters.h"

/* Pairs of hertz and m^2 per hertz, whatever the table's units, with the lowest frequency first. A
 * density that is marked as missing is NaN. The caller frees them. */
double *brine_spectrum_table_read(brine_text text, const brine_ocean *layer, size_t *count,
                                  brine_error *error);
