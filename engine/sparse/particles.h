/* The engine's side of the particle store. */
#pragma once

#include "engine/sparse/tiles.h"

void brine_bucket_release(brine_bucket *bucket);

/* Particles that have moved out of their tiles change tile in two steps. The first takes them out
 * of their buckets, and hands them to the ranks that will own them. */
void brine_particles_dispatch(brine_particles *particles, const brine_tiles *tiles);
/* Adds the tiles that they are bound for. False if out of memory. */
bool brine_particles_destinations(const brine_particles *particles, const brine_tiles *tiles,
                                  brine_places *places);
/* Those tiles must exist by now. */
void brine_particles_deliver(brine_particles *particles, const brine_tiles *tiles);
