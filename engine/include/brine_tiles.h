/* A solver's storage: a sparse MAC grid in tiles of 8^3 cells, with a bucket of particles in each
 * tile, divided among ranks.
 *
 * Cell i spans i to i + 1 voxels from the origin. A rank owns the tiles of a range along one axis,
 * and holds a halo: copies of the slab of tiles on each side. A call that names ranks or halos is
 * collective, so every rank must make it, in the same order. No result depends on the number of
 * threads. */
#ifndef BRINE_TILES_H
#define BRINE_TILES_H

#include "brine_base.h"

#include <string.h>

/* ---- The communicator, through which all messages between ranks pass ---- */

typedef struct brine_communicator brine_communicator;

struct brine_communicator {
    int rank, size;
    /* Sends out[r] to each rank r, and fills in[r] with what that rank sent, which lasts until the
     * next exchange. False once any rank has given up. This is all that a transport provides. */
    bool (*transport)(brine_communicator *ranks);
    brine_bytes *out, *in;
    /* Rank r owns the tiles from cuts[r] up to before cuts[r + 1], along the axis. */
    int32_t *cuts;
    int axis;
    int coarsest; /* the cuts count the finest tiles, but pass between those of this level */
    /* Another rank has failed. Exchanges then bring nothing, but the phase runs to its end. */
    bool broken;
    double exchanges, sent; /* counts of this rank's exchanges, and of the bytes it has sent */
};

typedef enum brine_reduction {
    BRINE_SUM,
    BRINE_MOST
} brine_reduction;

/* Replaces each value with its sum or maximum over the ranks. Every rank gets the same bits. */
BRINE_API void brine_all_reduce(brine_communicator *ranks, brine_reduction how, double *values,
                                size_t count);

static inline double brine_all_total(brine_communicator *ranks, brine_reduction how, double value) {
    brine_all_reduce(ranks, how, &value, 1);
    return value;
}

/* ---- Tiles ---- */

enum {
    BRINE_CELLS = 512, /* in a tile, z fastest */
    BRINE_ITSELF = 13  /* a tile's index among the 3^3 around it */
};

/* Where the values of a quantity lie. A cell's faces and corner are its lower ones. */
typedef enum brine_site {
    BRINE_FACE_X,
    BRINE_FACE_Y,
    BRINE_FACE_Z,
    BRINE_CENTRE,
    BRINE_CORNER,
    BRINE_STAGGERED, /* a vector of a MAC grid: each component is on the faces across its axis */
    BRINE_PARTICLES,
    BRINE_GLOBAL /* numbers of the whole solver, which must be the same on every rank */
} brine_site;

/* From a cell's corner to its value, in voxels. */
static inline float brine_site_offset(brine_site site, int axis) {
    return site == BRINE_CORNER || (int)site == axis ? 0 : 0.5F;
}

/* A tile's place counts tiles of its own level, as in brine_levels.h. The level is kept in the high
 * bits of x, so the places of different levels are far apart, and those of level 0 are plain. */
enum {
    BRINE_COARSEST = 5,
    BRINE_LEVEL_STEP = 1 << 28
};

static inline int brine_place_level(brine_coordinate place) {
    return (int)(((uint32_t)place.x + BRINE_LEVEL_STEP / 2) / BRINE_LEVEL_STEP);
}

static inline brine_coordinate brine_place_on_level(brine_coordinate place, int level) {
    place.x += (level - brine_place_level(place)) * BRINE_LEVEL_STEP;
    return place;
}

static inline brine_coordinate brine_place_parent(brine_coordinate place) {
    return brine_place_on_level(brine_coordinate_coarsen(brine_place_on_level(place, 0), 1),
                                brine_place_level(place) + 1);
}

/* Which eighth of its parent it is. Bits 4, 2 and 1 are for x, y and z. */
static inline int brine_place_octant(brine_coordinate place) {
    return (place.x & 1) << 2 | (place.y & 1) << 1 | (place.z & 1);
}

static inline brine_coordinate brine_place_child(brine_coordinate place, int octant) {
    brine_coordinate first = brine_coordinate_scale(brine_place_on_level(place, 0), 2);
    return brine_place_on_level(brine_coordinate_add(first, brine_coordinate_in_cube(octant, 2, 0)),
                                brine_place_level(place) - 1);
}

/* The finest tiles that it spans. */
static inline brine_span brine_place_span(brine_coordinate place) {
    int32_t size = 1 << brine_place_level(place);
    brine_coordinate low = brine_coordinate_scale(brine_place_on_level(place, 0), size);
    return (brine_span){
        low, brine_coordinate_add(low, (brine_coordinate){size - 1, size - 1, size - 1})};
}

/* The tiles that a rank holds, sorted by place, first along the axis of the cuts. So the tiles that
 * it owns are consecutive, with a halo on each side. Tile 0 stands for all tiles that are absent.
 */
typedef struct brine_tiles {
    brine_context *context;
    brine_communicator *ranks;
    brine_isa isa;     /* the instruction set of the context */
    int level;         /* in a multigrid; 0 is the finest */
    int coarsest;      /* of the levels that its places may have. The halo is one such tile wide */
    size_t count;      /* including tile 0 and the halo */
    size_t first, end; /* the range of tiles that this rank owns */
    brine_coordinate *places; /* in tiles */
    uint32_t (*around)[27];
    uint32_t *parents; /* if it has levels */
    double *partials;  /* scratch for any pass, as are the next two: one item for each tile */
    uint8_t *marks;
    uint64_t (*masks)[2][8]; /* two bits for each cell */
    brine_lattice index;
    float *layers; /* room for what brine_exchange_thin_halo sends */
} brine_tiles;

static inline size_t brine_tiles_find(const brine_tiles *tiles, brine_coordinate place) {
    return tiles->count ? brine_lattice_get(&tiles->index, place) : 0;
}

static inline int brine_tile_level(const brine_tiles *tiles, size_t tile) {
    return tiles->coarsest && tile ? brine_place_level(tiles->places[tile]) : 0;
}

/* Its voxel, over the finest. */
static inline float brine_tile_size(const brine_tiles *tiles, size_t tile) {
    return (float)(1 << brine_tile_level(tiles, tile));
}

/* `side` is -1 or 1. */
static inline size_t brine_tile_beside(const brine_tiles *tiles, size_t tile, int axis, int side) {
    return tiles->around[tile][BRINE_ITSELF + side * (axis == 0 ? 9 : axis == 1 ? 3 : 1)];
}

/* The span of finest tiles around those that this rank holds; empty if there are none. */
BRINE_API brine_span brine_tiles_span(const brine_tiles *tiles);

/* ---- Parallel work on the tiles that this rank owns ---- */

typedef void brine_tile_task(void *user, size_t tile);
/* A task may write only to its own tile. */
BRINE_API void brine_each_tile(const brine_tiles *tiles, brine_tile_task *task, void *user);
/* Visits the tiles in eight colours. Tasks that run together are never on tiles that touch, so a
 * task may also write to its neighbours. */
BRINE_API void brine_each_tile_apart(const brine_tiles *tiles, brine_tile_task *task, void *user);
/* The same, with the colours in the opposite order. */
BRINE_API void brine_each_tile_apart_back(const brine_tiles *tiles, brine_tile_task *task,
                                          void *user);

/* brine_each_tile, for tasks that sample inputs, and so have a worker's number and may fail. */
typedef bool brine_tile_attempt(void *user, size_t tile, int worker, brine_error *error);
BRINE_API bool brine_try_tiles(const brine_tiles *tiles, brine_tile_attempt *attempt, void *user,
                               brine_error *error);

/* Reduces a measure over the tiles of all ranks, in a fixed order. BRINE_MOST gives at least 0, and
 * NaN if any tile does. */
typedef double brine_tile_measure(void *user, size_t tile);
BRINE_API double brine_reduce_tiles(const brine_tiles *tiles, brine_reduction how,
                                    brine_tile_measure *measure, void *user);

/* ---- Arrays with a float for every cell. A vector may read a little past either end. ---- */

static inline float *brine_cells_of(float *cells, size_t tile) {
    return cells + tile * BRINE_CELLS;
}

static inline void brine_cells_fill(float *cells, size_t tile, float value) {
    for (size_t i = 0; i < BRINE_CELLS; i++)
        cells[tile * BRINE_CELLS + i] = value;
}

static inline void brine_cells_copy(float *to, const float *from, size_t tile) {
    memcpy(to + tile * BRINE_CELLS, from + tile * BRINE_CELLS, sizeof(float[BRINE_CELLS]));
}

/* The halo exchange: copies each tile's item of `size` bytes from its owner to the halos. */
BRINE_API void brine_exchange_halo_items(const brine_tiles *tiles, void *items, size_t size);

static inline void brine_exchange_halo(const brine_tiles *tiles, float *cells) {
    brine_exchange_halo_items(tiles, cells, BRINE_CELLS * sizeof *cells);
}

static inline void brine_exchange_halos(const brine_tiles *tiles, float *const *arrays, int count) {
    for (int i = 0; i < count; i++)
        brine_exchange_halo(tiles, arrays[i]);
}

/* A halo exchange of only the layer of cells that touches each rank: an eighth of the traffic. */
BRINE_API void brine_exchange_thin_halo(const brine_tiles *tiles, float *cells);

/* Adds what was written into the halo to its owners' tiles, and then exchanges the sums. */
BRINE_API void brine_sum_halo(const brine_tiles *tiles, float *cells);

/* ---- Particles. Positions are in voxels from the tile's corner, so they are as precise far from
 * the origin as near it. ---- */

/* The columns that particles have, unless they are bare. A solver's own follow. */
enum {
    BRINE_POSITION = 0,
    BRINE_ID = 3,       /* two columns, which hold the bits of one integer */
    BRINE_VELOCITY = 5, /* m/s */
    BRINE_OWN_COLUMNS = 8,
    BRINE_BARE_COLUMNS = 3 /* bare particles have only a position, and are not output */
};

/* A tile's particles, as a structure of arrays. Each column may be written up to a whole vector,
 * and a vector may be read from any particle. */
typedef struct brine_bucket {
    float *values;
    size_t count, capacity;
    BRINE_ARRAY(float) leaving; /* records of a tile's place and a particle's columns */
} brine_bucket;

typedef struct brine_particles {
    size_t width;               /* columns */
    brine_bucket *buckets;      /* by tile; the halo's are empty until they are exchanged */
    BRINE_ARRAY(float) arrived; /* records from other ranks */
    bool starved;               /* memory ran out, so some are lost and the phase will fail */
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

/* A cell's coordinate within its tile, from 0 to 7. */
static inline size_t brine_cell_place(size_t cell, int axis) {
    return cell >> (6 - 3 * axis) & 7;
}

/* The cell of a tile that is nearest to a place, in voxels from its corner. */
static inline size_t brine_nearest_cell(double x, double y, double z) {
    return (size_t)brine_clamp(x, 0, 7) * 64 + (size_t)brine_clamp(y, 0, 7) * 8 +
           (size_t)brine_clamp(z, 0, 7);
}

static inline size_t brine_particle_cell(const brine_bucket *bucket, size_t particle) {
    return brine_nearest_cell(brine_column(bucket, 0)[particle], brine_column(bucket, 1)[particle],
                              brine_column(bucket, 2)[particle]);
}

/* Makes room for `count` particles in all. False if out of memory. */
BRINE_API bool brine_bucket_reserve(brine_particles *particles, brine_bucket *bucket, size_t count);
/* Appends a particle, with 0 in its other columns. Bare particles ignore `id`. False if out of
 * memory. */
BRINE_API bool brine_bucket_add(brine_particles *particles, brine_bucket *bucket,
                                const float position[3], uint64_t id);
/* The bucket's last particle takes the place of the removed one. */
BRINE_API void brine_bucket_remove(const brine_particles *particles, brine_bucket *bucket,
                                   size_t particle);
/* Removes the particles from `first` on that have 0 in `column`. */
BRINE_API void brine_bucket_remove_marked(const brine_particles *particles, brine_bucket *bucket,
                                          size_t first, size_t column);

/* Moves each particle that has left its tile to its new tile and rank. It is lost if that tile does
 * not exist. */
BRINE_API void brine_particles_migrate(brine_particles *particles, const brine_tiles *tiles);

/* The halo exchange for particles: fills the halo's buckets with copies of their owners', for
 * neighbour searches. The copies must be dropped before the tiles change. */
BRINE_API void brine_exchange_halo_particles(brine_particles *particles, const brine_tiles *tiles);
BRINE_API void brine_drop_halo_particles(brine_particles *particles, const brine_tiles *tiles);

/* Counts the particles that this rank owns. */
BRINE_API size_t brine_particles_count(const brine_particles *particles, const brine_tiles *tiles);

/* ---- The state: tiles, the arrays of their cells, particles, and a few numbers ---- */

enum {
    BRINE_MAX_ARRAYS = 64,
    BRINE_MAX_ATTRIBUTES = 24,
    BRINE_STATE_NUMBERS = 16,
    BRINE_NAME_SIZE = 64
};

typedef struct brine_cell_array {
    /* Where its address is kept, which changes with the tiles: in a member of the solver's struct,
     * or in `idle` while no phase may use it. */
    float **cells;
    float *idle;
    float background; /* the value in absent tiles, and in new ones if the array persists */
    bool persists;    /* through a change of tiles, after which other arrays hold junk */
    bool is_stored;   /* in checkpoints */
} brine_cell_array;

/* Columns that the solver's points show. */
typedef struct brine_particle_attribute {
    char name[BRINE_NAME_SIZE];
    uint32_t column, components;
} brine_particle_attribute;

typedef struct brine_state {
    double voxel; /* m, on the finest level */
    double numbers[BRINE_STATE_NUMBERS];
    brine_tiles tiles;
    bool is_divided; /* the ranks' cuts have been chosen, which the first tiles do */

    brine_cell_array arrays[BRINE_MAX_ARRAYS];
    size_t array_count;
    size_t capacity;    /* of each array, in tiles */
    float *back_buffer; /* a spare array, which any pass may overwrite */
    float *roles;       /* NULL unless it has levels; see brine_levels.h */

    brine_particles particles;
    brine_particle_attribute attributes[BRINE_MAX_ATTRIBUTES];
    size_t attribute_count;
} brine_state;

/* Adds an attribute's columns to the particles, of which there must be none yet. */
BRINE_API bool brine_state_add_attribute(brine_state *state, const char *name, int components,
                                         brine_error *error);

/* Swaps a grid's array with `values`, which is a temporary grid or the back buffer and then holds
 * junk. It also exchanges the grid's halo. */
BRINE_API void brine_state_replace(brine_state *state, float **cells, float **values);

/* Replaces the tiles with those that any rank wants and those that have particles. `wanted` may be
 * in any order and have repeats; it is freed and left empty. */
BRINE_API bool brine_state_retile(brine_state *state, brine_places *wanted, brine_error *error);

/* Retiles, and migrates each particle that has left its tile, adding any tiles that this needs. */
BRINE_API bool brine_state_settle(brine_state *state, brine_places *wanted, brine_error *error);

static inline double brine_tile_voxel(const brine_state *state, size_t tile) {
    return state->voxel * brine_tile_size(&state->tiles, tile);
}

/* Converts a coordinate from voxels past a tile's corner to metres. */
static inline double brine_state_coordinate(const brine_state *state, size_t tile, int axis,
                                            double local) {
    brine_coordinate place = brine_place_on_level(state->tiles.places[tile], 0);
    return (8.0 * brine_coordinate_along(place, axis) + local) * brine_tile_voxel(state, tile);
}

/* The box in metres around a span of finest tiles, grown by `margin` voxels. */
BRINE_API brine_box brine_state_box(const brine_state *state, brine_span span, double margin);

static inline brine_box brine_tile_box(const brine_state *state, size_t tile) {
    return brine_state_box(state, brine_place_span(state->tiles.places[tile]), 0);
}

#endif
