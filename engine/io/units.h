/* Units as people write them in files: the one table that every reader shares. */
#pragma once

#include "engine/base/text.h"

#define BRINE_RADIAN (1 / (2 * BRINE_PI)) /* in turns */

/* `scale` times these powers of a metre, a second and a turn. A hertz is a turn per second. */
typedef struct brine_unit {
    double scale;
    int length, time, angle;
} brine_unit;

/* Reads the likes of "mm", "Feet", "km/h", "m s-1", "ft^2/Hz" and "rad per m". False for nothing,
 * and for any unit that is not made of lengths, times and angles. */
bool brine_unit_parse(brine_text text, brine_unit *unit);

static inline bool brine_unit_has_powers(brine_unit unit, int length, int time) {
    return unit.length == length && unit.time == time;
}

/* A column's heading, taken apart. */
typedef struct brine_heading {
    brine_text name, unit; /* the unit may be empty, or unknown */
} brine_heading;

/* Takes off a unit in brackets, as in "x (m)" or "vx [km/h]". */
brine_heading brine_heading_parse(brine_text text);

/* Takes off a known unit that is written like "x_mm", "x/mm" or "x in mm", if `fits` accepts it
 * for that name. It must not accept minutes for x_min. */
typedef bool brine_unit_test(brine_text name, brine_unit unit);
bool brine_heading_parse_suffix(brine_text text, brine_unit_test *fits, brine_heading *heading);
