/* All that a solver carries from step to step: tiles, quantities on their cells, particles and a
 * few numbers. */
#pragma once

#include "engine/solve/particles.h"

enum {
    BRINE_MAX_QUANTITIES = 64,
    BRINE_MAX_ATTRIBUTES = 24,
    BRINE_STATE_NUMBERS = 16,
    BRINE_NAME_SIZE = 64
};

typedef enum brine_lifetime {
    BRINE_SCRATCH, /* junk once the tiles change */
    BRINE_KEPT,    /* stays with its tiles, but can be worked out again */
    BRINE_STORED,  /* kept, and part of a checkpoint */
} brine_lifetime;

typedef struct brine_quantity {
    float **cells;    /* the solver's own pointer, which follows the array as it moves */
    float background; /* of absent tiles, and of new ones unless it is scratch */
    brine_lifetime lifetime;
} brine_quantity;

/* Columns that the solver's points show. */
typedef struct brine_particle_attribute {
    char name[BRINE_NAME_SIZE];
    uint32_t column, components;
} brine_particle_attribute;

typedef struct brine_state {
    double voxel; /* m */
    double numbers[BRINE_STATE_NUMBERS];
    brine_tiles tiles;

    brine_quantity quantities[BRINE_MAX_QUANTITIES];
    size_t quantity_count;
    size_t capacity; /* of their arrays, in tiles */
    float *spare;    /* one more such array, which any step may overwrite */

    brine_particles particles;
    brine_particle_attribute attributes[BRINE_MAX_ATTRIBUTES];
    size_t attribute_count;
} brine_state;

/* Empty, and with only the columns that all particles have. */
brine_state brine_state_create(brine_context *context, brine_team *team);
void brine_state_release(brine_state *state);

/* These come before the first tiles. `count` pointers lie side by side. */
void brine_state_add_quantities(brine_state *state, float **cells, size_t count, float background,
                                brine_lifetime lifetime);
bool brine_state_add_attribute(brine_state *state, const char *name, int components,
                               brine_error *error);
/* Those that a user names, as in names.h. */
bool brine_state_add_attributes(brine_state *state, const char *words, brine_error *error);

/* Gives a quantity the values of a scratch one or of the spare array, which become junk. Their
 * ghosts need not be set. */
void brine_state_replace(brine_state *state, float **cells, float **values);

/* Changes to the tiles that any rank wants, and those that have particles. It takes `wanted` over.
 */
bool brine_state_retile(brine_state *state, brine_places *wanted, brine_error *error);

/* The same, and puts every particle that has moved in its tile. */
bool brine_state_settle(brine_state *state, brine_places *wanted, brine_error *error);

/* In metres, of a point that is given in voxels from a tile's corner. */
static inline double brine_state_coordinate(const brine_state *state, size_t tile, int axis,
                                            double local) {
    brine_coordinate at = state->tiles.places[tile];
    return (8.0 * (axis == 0 ? at.x : axis == 1 ? at.y : at.z) + local) * state->voxel;
}

/* Of cells, in tiles from `low` to `high`, and `margin` voxels more. */
brine_box brine_state_box(const brine_state *state, brine_span span, double margin);

/* ---- Particles as points, in metres. NULL if out of memory. ---- */

/* Those of tiles `first` up to `end`. */
brine_geometry *brine_state_points(const brine_state *state, size_t first, size_t end);
/* Some of one tile's. */
brine_geometry *brine_bucket_points(const brine_state *state, size_t tile, size_t first,
                                    size_t count);

/* The reverse, for an empty state on one rank. Attributes that the points lack are 0. */
bool brine_state_take_points(brine_state *state, const brine_geometry *points, brine_error *error);
