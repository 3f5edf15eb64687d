/* Finding the tiles where a field may put something. Cubes are halved until they are ruled out. */
#pragma once

#include "engine/solve/solver.h"

typedef struct brine_tile_search {
    brine_box box;
    double margin; /* voxels around it */
    bool (*may_hold)(const void *user, const brine_box *box);
    const void *user;
    double tile_bytes; /* a search for more than fits in memory is soon refused, with an estimate */
    const char *endless; /* the message if the box is */
    int detail;          /* the parameter 'voxel' over the state's, if they differ */
} brine_tile_search;

/* Adds them to `found`. */
bool brine_search_tiles(const brine_state *state, const brine_tile_search *search,
                        brine_places *found, brine_error *error);

/* Where one input is above 0, and lies in the water that another is or within a voxel of its
 * surface.
 */
typedef struct brine_source {
    const brine_solver *solver;
    size_t amount, water;
    bool is_on_surface;
    const char *endless;
} brine_source;

bool brine_search_source(const brine_source *source, brine_places *found, brine_error *error);
