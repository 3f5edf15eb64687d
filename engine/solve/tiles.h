/* The sparse grid that solvers share: a sorted set of tiles of 8^3 cells, z fastest. Cell i spans
 * i to i + 1 voxels from the origin. Tile 0 stands for all that are absent.
 *
 * A rank works on the tiles that it owns, and holds copies, or ghosts, of the slab on each side. */
#pragma once

#include "engine/base/memory.h"
#include "engine/grid/leaves.h"
#include "engine/solve/team.h"

enum {
    BRINE_CELLS = BRINE_LEAF_VOXELS, /* in a tile */
    BRINE_ITSELF = 13                /* a tile's place among the 3^3 around it */
};

/* Where the values of a quantity lie in their cells. Faces are the lower ones. */
typedef enum brine_site {
    BRINE_FACE_X,
    BRINE_FACE_Y,
    BRINE_FACE_Z,
    BRINE_CENTRE,
    BRINE_CORNER
} brine_site;

static inline float brine_site_offset(brine_site site, int axis) {
    return site == BRINE_CORNER || (int)site == axis ? 0 : 0.5F;
}

typedef BRINE_ARRAY(brine_coordinate) brine_places;

/* By x first, and without repeats. */
void brine_places_sort(brine_places *places);

/* Places that are listed once, however often they are added. It starts as zeros. */
typedef struct brine_place_set {
    brine_places places;
    brine_lattice numbers; /* in that list, plus 1 */
} brine_place_set;

/* Returns its number plus 1, or 0 if out of memory. */
uint32_t brine_place_set_add(brine_place_set *set, brine_coordinate place);
void brine_place_set_release(brine_place_set *set);

typedef struct brine_tiles {
    brine_context *context;
    brine_team *team;
    int level;                /* of coarseness, in a multigrid */
    size_t count;             /* with tile 0 and the ghosts */
    size_t first, end;        /* of those that this rank owns */
    brine_coordinate *places; /* in tiles */
    uint32_t (*around)[27];
    double *tallies; /* this and the next are for any pass to use */
    uint8_t *marks;
    brine_lattice index;
    float *layers; /* room for what brine_tiles_share_layer sends */
} brine_tiles;

/* Of the tiles that any rank wants, in any order and with repeats. The caller has set the members
 * down to `level`, and must release the tiles even if memory runs out. Sorts `wanted`. */
bool brine_tiles_build(brine_tiles *tiles, brine_places *wanted);
void brine_tiles_release(brine_tiles *tiles);

static inline size_t brine_tiles_find(const brine_tiles *tiles, brine_coordinate place) {
    return tiles->count ? brine_lattice_get(&tiles->index, place) : 0;
}

/* `side` is -1 or 1. */
static inline size_t brine_tile_beside(const brine_tiles *tiles, size_t tile, int axis, int side) {
    return tiles->around[tile][BRINE_ITSELF + side * (axis == 0 ? 9 : axis == 1 ? 3 : 1)];
}

/* Around those that this rank holds; empty if there are none. */
brine_span brine_tiles_span(const brine_tiles *tiles);

typedef struct brine_tile_run {
    size_t first, end;
} brine_tile_run;

/* This rank's tiles that are ghosts on another; or else its ghosts that the other owns. */
brine_tile_run brine_tiles_border(const brine_tiles *tiles, int rank, bool owned);

/* ---- Work on the tiles that this rank owns. Results do not depend on the threads. ---- */

typedef void brine_tile_task(void *user, size_t tile);
void brine_each_tile(const brine_tiles *tiles, brine_tile_task *task, void *user);
/* Tasks that run together are never on tiles that touch, so they may write to those around. */
void brine_each_tile_apart(const brine_tiles *tiles, brine_tile_task *task, void *user);
/* The same, in the opposite order. */
void brine_each_tile_apart_back(const brine_tiles *tiles, brine_tile_task *task, void *user);

/* Over all ranks. BRINE_MOST gives at least 0, and NaN if any task does. */
typedef double brine_tile_measure(void *user, size_t tile);
double brine_reduce_tiles(const brine_tiles *tiles, brine_reduction how,
                          brine_tile_measure *measure, void *user);

/* ---- Arrays with an item for each tile ---- */

/* Floats for every cell of `count` tiles, with room for vectors to read a little past either end.
 * They start as 0. */
float *brine_cells_allocate(size_t count);
void brine_cells_free(float *cells);

static inline float *brine_cells_of(float *cells, size_t tile) {
    return cells + tile * BRINE_CELLS;
}

static inline void brine_cells_fill(float *cells, size_t tile, float value) {
    for (size_t i = 0; i < BRINE_CELLS; i++)
        cells[tile * BRINE_CELLS + i] = value;
}

/* Bit for bit. */
static inline bool brine_cells_are_alike(const float *cells, size_t tile) {
    const char *first = (const char *)(cells + tile * BRINE_CELLS);
    return memcmp(first, first + sizeof *cells, (BRINE_CELLS - 1) * sizeof *cells) == 0;
}

/* Brings the ghosts up to date. */
void brine_tiles_share_items(const brine_tiles *tiles, void *items, size_t size);

static inline void brine_tiles_share(const brine_tiles *tiles, float *cells) {
    brine_tiles_share_items(tiles, cells, BRINE_CELLS * sizeof *cells);
}

/* The same for only their cells that touch this rank's, which is an eighth of the traffic. */
void brine_tiles_share_layer(const brine_tiles *tiles, float *cells);

/* Adds the ghosts to their owners' tiles, and then shares the sums. */
void brine_tiles_collect(const brine_tiles *tiles, float *cells);
