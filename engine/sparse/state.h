/* The engine's side of a solver's state. */
#pragma once

#include "engine/sparse/particles.h"

/* An empty state, whose particles have only the standard columns. */
brine_state brine_state_create(brine_context *context, brine_communicator *ranks);
void brine_state_release(brine_state *state);

/* Adds the attributes that a user lists, in the syntax of names.h. */
bool brine_state_add_attributes(brine_state *state, const char *words, brine_error *error);

/* ---- Particles as points, in metres. NULL if out of memory. ---- */

/* Zeroed points with a position, an id, and then these attributes. */
brine_geometry *brine_points_create(const brine_particle_attribute *attributes,
                                    size_t attribute_count, size_t count);
/* The particles of tiles `first` up to `end`. */
brine_geometry *brine_state_points(const brine_state *state, size_t first, size_t end);
/* A run of one tile's particles. */
brine_geometry *brine_bucket_points(const brine_state *state, size_t tile, size_t first,
                                    size_t count);

/* The reverse, for an empty state on one rank. Attributes that the points lack are 0. */
bool brine_state_take_points(brine_state *state, const brine_geometry *points, brine_error *error);
