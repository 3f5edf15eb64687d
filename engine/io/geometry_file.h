/* Geometry in files. */
#pragma once

#include "engine/geometry/columns.h"

/* Each of these reads a whole file's content, as a table for brine_gather_columns. */
brine_geometry *brine_ply_parse(brine_text content, brine_error *error);
brine_geometry *brine_houdini_parse(brine_text content, brine_error *error);
brine_geometry *brine_vtk_parse(brine_text content, brine_error *error);

typedef struct brine_points_file {
    const char *path;
    const char *grid;    /* of an OpenVDB file; NULL for its only points */
    const char *columns; /* names those of a table that has no header; may be NULL */
    double unit;         /* that the caller will scale lengths by, as in brine_csv_read_table */
    bool is_legacy;      /* a table is read as version 0.1.0 read it */
    const char *format;  /* set by reading, as is the next */
    bool has_byte_colors;
} brine_points_file;

/* Any of those, or a table, told by its content. The file's path is not used. */
brine_geometry *brine_points_parse(brine_text content, brine_points_file *file, brine_error *error);

/* The same from a file, which may also be OpenVDB's. A PLY's faces are kept. */
brine_geometry *brine_points_read(brine_points_file *file, brine_error *error);

/* As binary PLY, OBJ, CSV, classic .bgeo or OpenVDB points, by the path's extension. */
bool brine_is_geometry_file(const char *path);
bool brine_geometry_write(const char *path, const brine_geometry *geometry, brine_error *error);
bool brine_houdini_write(const char *path, const brine_geometry *geometry, brine_error *error);
