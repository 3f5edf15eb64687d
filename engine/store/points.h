/* A solver's particles as a compact file of points. Each rank writes its own as one part. */
#pragma once

#include "engine/io/file.h"
#include "engine/sparse/state.h"

typedef struct brine_point_codecs {
    bool quantises;  /* positions, to 1/8192 of a voxel */
    uint32_t halves; /* a mask of the attributes that are rounded to 11 significant bits */
} brine_point_codecs;

/* A rounded copy of the positions, ids and attributes, which free() releases. */
typedef struct brine_point_table brine_point_table;

/* NULL if out of memory. */
brine_point_table *brine_point_table_copy(const brine_state *state, brine_point_codecs codecs);
/* About how large its file would be. */
double brine_point_table_bytes(const brine_state *state, brine_point_codecs codecs);

brine_writer brine_point_table_write; /* whose user is a table */
brine_geometry *brine_point_table_read(const char *path, brine_error *error);
