/* From the columns of a file, under its own names, to attributes under ours, and back. Readers fill
 * a geometry with scalar attributes, and leave its position alone. */
#pragma once

#include "engine/base/text.h"
#include "engine/geometry/geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    BRINE_MAX_COLUMNS = 512
};

/* Adds a column called `name`, or `size` of them called name_0 and so on. */
bool brine_add_columns(brine_geometry *table, brine_text name, brine_attribute_type type,
                       size_t size, brine_error *error);

/* Joins columns into vectors, and gives the usual ones our names. It destroys `table`. */
brine_geometry *brine_gather_columns(brine_geometry *table, brine_error *error);

/* Splits names like vx, v.x, v_0, "v:0" and v[x]. Returns the component from 0 to 3, or -1. */
int brine_split_component(brine_text name, brine_text *stem);

/* Our name for the usual attribute that a column belongs to, like "velocity" for vx; else NULL. */
const char *brine_column_attribute(brine_text name);

/* Ours for one such as pscale; or else the same. */
const char *brine_usual_name(const char *name, int components);

typedef struct brine_name {
    char text[160];
} brine_name;

/* For formats that have only columns: x, vx, nx, or else name_x. */
brine_name brine_column_name(const brine_attribute *attribute, int component);
/* For those that Houdini reads: P, v, N, Cd, pscale. */
const char *brine_houdini_name(const char *name);

#ifdef __cplusplus
}
#endif

/* The axis of the position that a column of this name holds; -1 if none. */
int brine_position_axis(brine_text name);
