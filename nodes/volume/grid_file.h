/* Finding a grid in an OpenVDB file, and loading it for sampling. */
#pragma once

#include "engine/eval/frame_file.h"
#include "engine/geometry/columns.h"
#include "engine/nodekit/grid_field.h"

typedef enum brine_grid_type {
    BRINE_AS_DECLARED,
    BRINE_AS_SURFACE,
    BRINE_AS_DENSITY,
    BRINE_AS_SCALAR,
    BRINE_AS_VEC3,
    BRINE_AS_VELOCITY,
    BRINE_AS_NORMAL,
    BRINE_AS_COLOR,
} brine_grid_type;

/* The parameters of the vdb node. */
typedef struct brine_grid_source {
    const char *path, *grid, *velocity;
    int type, interpolation, up, missing, extend;
    bool crop, detect_vectors;
    bool filter; /* when loading: whether to make the pyramid */
    double unit, value_scale, velocity_scale, background;
} brine_grid_source;

/* What the source's grid is, from the header of the first frame that has it. */
bool brine_grid_probe(const brine_grid_source *source, brine_grid_type *type, brine_error *error);

/* The name of the grid, or of the three grids, that hold the velocity in the source's file. */
bool brine_grid_find_velocity(const brine_grid_source *source, brine_name *name);

/* The source's type must not be BRINE_AS_DECLARED. A grid with no voxels stands in for a missing
 * one where the source allows that. */
const brine_loaded_grid *brine_grid_load(const brine_setup *setup, const brine_grid_source *source,
                                         brine_error *error);
