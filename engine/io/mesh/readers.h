/* The readers of mesh formats, and what they build their meshes with. */
#pragma once

#include "engine/base/text.h"
#include "engine/io/mesh/file.h"

#include <stdio.h>

/* `content` is the whole of the file. */
typedef brine_geometry *brine_mesh_reader(brine_mesh_file *file, brine_text content,
                                          brine_error *error);
brine_mesh_reader brine_obj_read, brine_stl_read, brine_off_read;

bool brine_fail_empty(brine_error *error);
/* From sRGB, unless the file keeps that. */
void brine_make_colors_linear(const brine_mesh_file *file, const brine_geometry *mesh);

/* Opens a file that the mesh's file refers to, and adds it to the references, found or not. */
FILE *brine_open_reference(brine_mesh_file *file, const char *path, brine_error *error);

/* A finite number. Some exporters write it with their country's decimal comma. */
bool brine_mesh_number(brine_text word, double *number, brine_error *error);
/* Takes three of them off the line. */
bool brine_take_vertex(brine_text *line, double position[3], brine_error *error);

/* ---- One object ---- */

typedef BRINE_ARRAY(float) brine_floats;

/* A zeroed draft is empty. */
typedef struct brine_draft {
    size_t point_count;
    BRINE_ARRAY(double) positions;
    BRINE_ARRAY(uint32_t) corners;
    BRINE_ARRAY(size_t) ends; /* of the faces, among the corners */
    /* Of points, corners and corners. Each stops at the last one that was given. */
    brine_floats colors, uvs, normals;
    const brine_finish *finish; /* of the faces to come, which the file holds; or NULL */
    BRINE_ARRAY(const brine_finish *) finishes;
} brine_draft;

/* A colour, a uv and a normal may be NULL. */
bool brine_draft_point(brine_draft *draft, const double position[3], const double color[3],
                       brine_error *error);
bool brine_draft_corner(brine_draft *draft, size_t point, const double uv[2],
                        const double normal[3], brine_error *error);
/* Makes a face of the corners since the last one. Fewer than three are dropped. */
bool brine_draft_face(brine_draft *draft, brine_error *error);

/* Takes colours that a text gave as whole numbers up to 255 down to 1. */
void brine_draft_scale_colors(brine_draft *draft);

typedef enum brine_vertex_identity {
    BRINE_INDEXED, /* the file says which corners are one vertex */
    BRINE_LOOSE,   /* it does not, so its faces are stitched together */
} brine_vertex_identity;

/* Releases the draft. It gives NULL, and leaves the error alone, unless `ok`. */
brine_geometry *brine_draft_finish(brine_draft *draft, bool ok, brine_vertex_identity identity,
                                   brine_error *error);
