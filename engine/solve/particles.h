/* The particle store: a bucket of columns for each tile. Positions are in voxels from the tile's
 * corner, so they are as precise far from the origin as near it. */
#pragma once

#include "engine/solve/tiles.h"

/* The columns that particles have, unless they are bare. A solver's own follow. */
enum {
    BRINE_POSITION = 0,
    BRINE_ID = 3,       /* two columns, which hold the bits of one integer */
    BRINE_VELOCITY = 5, /* m/s */
    BRINE_OWN_COLUMNS = 8,
    BRINE_BARE_COLUMNS = 3 /* of those that have only a position, and are never shown as points */
};

/* Each column may be written up to a whole vector, and a vector may be read from any particle. */
typedef struct brine_bucket {
    float *values;
    size_t count, capacity;
    BRINE_ARRAY(float) leaving; /* records of a tile's place and a particle's columns */
} brine_bucket;

typedef struct brine_particles {
    size_t width;               /* columns */
    brine_bucket *buckets;      /* by tile; those of ghosts are empty, unless they are lent */
    BRINE_ARRAY(float) arrived; /* records from other ranks */
    bool starved;               /* memory ran out, and some are lost */
} brine_particles;

static inline float *brine_column(const brine_bucket *bucket, size_t column) {
    return bucket->values + column * bucket->capacity;
}

static inline uint64_t brine_particle_id(const brine_bucket *bucket, size_t particle) {
    uint32_t halves[2];
    for (size_t half = 0; half < 2; half++)
        memcpy(&halves[half], brine_column(bucket, BRINE_ID + half) + particle, sizeof *halves);
    return (uint64_t)halves[1] << 32 | halves[0];
}

/* Makes room for exactly this many, or a few more. False if the store has starved. */
bool brine_bucket_reserve(brine_particles *particles, brine_bucket *bucket, size_t count);
/* Its other columns are 0, and a bare one has no id. False if the store has starved. */
bool brine_bucket_add(brine_particles *particles, brine_bucket *bucket, const float position[3],
                      uint64_t id);
/* The last takes its place. */
void brine_bucket_remove(const brine_particles *particles, brine_bucket *bucket, size_t particle);
/* Removes those from `first` on that have 0 in a column. */
void brine_bucket_remove_marked(const brine_particles *particles, brine_bucket *bucket,
                                size_t first, size_t column);
void brine_bucket_release(brine_bucket *bucket);

/* Particles that have moved out of their tiles change tile in two steps. The first takes them out
 * of their buckets, and hands them to the ranks that will own them. */
void brine_particles_dispatch(brine_particles *particles, const brine_tiles *tiles);
/* Adds the tiles that they are bound for. False if out of memory. */
bool brine_particles_destinations(const brine_particles *particles, const brine_tiles *tiles,
                                  brine_places *places);
/* Those tiles must exist by now. */
void brine_particles_deliver(brine_particles *particles, const brine_tiles *tiles);

/* Fills the ghosts' buckets with copies of their owners', for work on neighbours. They must be
 * dropped before the tiles change. */
void brine_particles_lend(brine_particles *particles, const brine_tiles *tiles);
void brine_particles_drop_lent(brine_particles *particles, const brine_tiles *tiles);

/* On this rank. */
size_t brine_particles_count(const brine_particles *particles, const brine_tiles *tiles);
