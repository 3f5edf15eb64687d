/* One rivulet's way down a mesh. */
#pragma once

#include "engine/base/memory.h"
#include "engine/nodekit/skin.h"
#include "engine/spatial/neighbours.h"

typedef struct brine_rivulets {
    int octaves, seed;
    double step, length, meander, attraction, gravity[3];
} brine_rivulets;

typedef struct brine_footstep {
    double position[3], normal[3], tangent[3];
    double along; /* metres from the path's start */
} brine_footstep;

typedef BRINE_ARRAY(brine_footstep) brine_footsteps;

typedef struct brine_slope {
    const brine_rivulets *options;
    double down[3]; /* a unit vector */
    const brine_geometry *mesh;
    const brine_attribute *normals;
    const brine_mesh_tree *tree;
    const brine_geometry *earlier; /* the paths that attract; NULL if there are none */
    brine_neighbours index;        /* of those */
} brine_slope;

/* Every step is lower than the last, and where the sampler's mask is above a half. */
bool brine_walk_down(const brine_slope *slope, brine_sampler *mask, const double start[3],
                     double length, uint64_t seed, brine_footsteps *path, brine_error *error);
