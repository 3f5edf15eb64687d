/* The engine's side of the particle store. */
#pragma once

#include "engine/sparse/tiles.h"

void brine_bucket_release(brine_bucket *bucket);

/* Migration has two steps, between which the tiles may change. This first one takes the particles
 * that have left their tiles out of their buckets, and sends them to their new ranks. */
void brine_particles_dispatch(brine_particles *particles, const brine_tiles *tiles);
/* Adds the tiles that dispatched particles are bound for. False if out of memory. */
bool brine_particles_destinations(const brine_particles *particles, const brine_tiles *tiles,
                                  brine_places *places);
/* The second step puts them in their new buckets. Any whose tile does not exist are lost. */
void brine_particles_deliver(brine_particles *particles, const brine_tiles *tiles);
