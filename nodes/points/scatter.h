/* What the two ways of scattering share. */
#pragma once

#include "engine/geometry/geometry.h"
#include "engine/nodekit/grid_field.h"

enum {
    BRINE_SCATTER_INSIDE,
    BRINE_SCATTER_SURFACE
};

typedef struct brine_scatter {
    int where, seed;
    double spacing, jitter;
    brine_rows bounds;
    bool fill_cavities;
} brine_scatter;

/* Points with their radii, and room for their ids. */
brine_geometry *brine_scatter_start(const brine_scatter *self, size_t count);

const brine_geometry *brine_scatter_on_mesh(const brine_setup *setup, brine_error *error);
