/* Sampling a solver's inputs over one of its tiles. */
#pragma once

#include "engine/solve/solver.h"

typedef struct brine_probe {
    const brine_solver *solver;
    size_t tile;
    int worker;
    brine_error *error;
    float width; /* of the filter, in voxels */
} brine_probe;

/* Into an array of the tile's cells for each component. */
bool brine_probe_values(const brine_probe *probe, size_t input, brine_site site,
                        float *const *values, int components);
/* A vec3 at the centres, interpolated from every second corner: a quarter of the samples. */
bool brine_probe_coarsely(const brine_probe *probe, size_t input, float *const values[3]);
/* In voxels, and held to `limit` either way. A tile that its range puts beyond that is not sampled.
 */
bool brine_probe_distance(const brine_probe *probe, size_t input, brine_site site, float limit,
                          float *values);
