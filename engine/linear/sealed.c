/* A region with only Neumann conditions makes Poisson's equation singular. Such sealed cells are
 * those that a flood fill from the anchored cells does not reach. The fill has a bit for each
 * cell. */
#include "engine/linear/junctions.h"

#define WEAK_ANCHOR 1e-5F
#define FIRST_Y UINT64_C(0xff)
#define FIRST_Z UINT64_C(0x0101010101010101)

/* A word for each x, in which cell (y, z) is bit 8 * y + z. */
typedef struct marks {
    uint64_t reached[8];
    uint64_t linked[3][8]; /* to the cell below */
    uint64_t unknown[8];
} marks;

typedef struct flood {
    const brine_poisson *problem;
    marks *tiles;
    brine_links links;
    float mean;
} flood;

static void mark_tile(void *user, size_t tile) {
    const flood *job = user;
    const brine_poisson *problem = job->problem;
    marks *own = &job->tiles[tile];
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        own->reached[i / 64] |=
            (uint64_t)vbits(vload(brine_cells_of(problem->arrays->anchor, tile) + i) > 0) << i % 64;
    BRINE_EACH_AXIS (axis) {
        brine_star star =
            brine_star_of(&problem->state->tiles, problem->arrays->coupling[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            own->linked[axis][i / 64] |= (uint64_t)vbits(vload(star.own + i) > 0) << i % 64;
            own->unknown[i / 64] |= (uint64_t)vbits(vbetween(&star, i, axis, 1) > 0) << i % 64;
        }
    }
}

/* The cells of slice x that touch a reached one. */
static uint64_t spread(const flood *job, size_t tile, int x) {
    const brine_tiles *tiles = &job->problem->state->tiles;
    const marks *own = &job->tiles[tile];
    const marks *back = x > 0 ? own : &job->tiles[brine_tile_beside(tiles, tile, 0, -1)];
    const marks *front = x < 7 ? own : &job->tiles[brine_tile_beside(tiles, tile, 0, 1)];
    uint64_t wet = (back->reached[(x + 7) % 8] & own->linked[0][x]) |
                   (front->reached[(x + 1) % 8] & front->linked[0][(x + 1) % 8]);
    for (int axis = 1; axis < 3; axis++) {
        const marks *low = &job->tiles[brine_tile_beside(tiles, tile, axis, -1)];
        const marks *high = &job->tiles[brine_tile_beside(tiles, tile, axis, 1)];
        uint64_t first = axis == 1 ? FIRST_Y : FIRST_Z, links = own->linked[axis][x];
        int step = axis == 1 ? 8 : 1;
        wet |= ((own->reached[x] << step & ~first) | (low->reached[x] >> 7 * step & first)) & links;
        wet |= (own->reached[x] & links & ~first) >> step;
        wet |= (high->reached[x] & high->linked[axis][x] & first) << 7 * step;
    }
    return wet;
}

static bool flood_tile(const flood *job, size_t tile) {
    marks *own = &job->tiles[tile];
    for (bool has_grown = false;; has_grown = true) {
        uint64_t added = 0;
        for (int x = 0; x < 8; x++) {
            uint64_t dry = own->unknown[x] & ~own->reached[x];
            uint64_t wet = dry ? dry & spread(job, tile, x) : 0;
            own->reached[x] |= wet;
            added |= wet;
        }
        if (!added)
            return has_grown;
    }
}

static uint64_t *reached_word(const flood *job, size_t cell) {
    return &job->tiles[cell / BRINE_CELLS].reached[cell / 64 % 8];
}

/* A linked ghost is reached when its coarse cell is, and the reverse. */
static bool flood_links(const flood *job) {
    bool has_grown = false;
    for (size_t i = 0; i < job->links.count; i++) {
        const brine_link *link = &job->links.items[i];
        for (int k = 0; link->owns_coarse && k < 4; k++) {
            uint64_t *coarse = reached_word(job, link->coarse),
                     *ghost = reached_word(job, link->ghosts[k]);
            if (link->couplings[k] == 0 ||
                (*coarse >> link->coarse % 64 & 1) == (*ghost >> link->ghosts[k] % 64 & 1))
                continue;
            *coarse |= UINT64_C(1) << link->coarse % 64;
            *ghost |= UINT64_C(1) << link->ghosts[k] % 64;
            has_grown = true;
        }
    }
    return has_grown;
}

/* Forwards and backwards in turn, so that most shapes fill in a few rounds. */
static void flood_all(const flood *job) {
    const brine_tiles *tiles = &job->problem->state->tiles;
    for (bool backwards = true, has_grown = true; has_grown; backwards = !backwards) {
        brine_exchange_halo_items(tiles, job->tiles, sizeof(marks));
        has_grown = false;
        for (size_t i = tiles->first; i < tiles->end; i++)
            has_grown |= flood_tile(job, backwards ? tiles->end - 1 - (i - tiles->first) : i);
        has_grown |= flood_links(job);
        has_grown = brine_all_total(tiles->ranks, BRINE_MOST, has_grown) != 0;
    }
}

/* Adds the number of sealed cells and the sum of their `right` to `totals`. With `anchors`, it also
 * removes the mean from them and anchors them. */
static void visit_sealed(const flood *job, bool anchors, double totals[2]) {
    const brine_poisson *problem = job->problem;
    for (size_t slice = 8 * problem->state->tiles.first; slice < 8 * problem->state->tiles.end;
         slice++) {
        const marks *own = &job->tiles[slice / 8];
        if (brine_tile_is_ghost(problem->state, slice / 8))
            continue;
        BRINE_EACH_LIVE (bit, own->unknown[slice % 8] & ~own->reached[slice % 8]) {
            size_t cell = 64 * slice + bit;
            totals[0]++;
            totals[1] += problem->arrays->right[cell];
            if (!anchors)
                continue;
            problem->arrays->right[cell] -= job->mean;
            problem->arrays->anchor[cell] = WEAK_ANCHOR;
        }
    }
}

BRINE_DISPATCHED(bool, brine_anchor_sealed, (const brine_poisson *problem, bool *found),
                 (problem, found), problem->state->tiles.isa) {
    flood job = {problem, calloc(problem->state->tiles.count, sizeof(marks))};
    if (!job.tiles || !brine_list_links(problem, &job.links)) {
        free(job.tiles);
        free(job.links.items);
        return false;
    }
    brine_each_tile(&problem->state->tiles, mark_tile, &job);
    for (size_t i = 0; i < job.links.count; i++) {
        size_t cell = job.links.items[i].coarse;
        job.tiles[cell / BRINE_CELLS].unknown[cell / 64 % 8] |= UINT64_C(1) << cell % 64;
    }
    flood_all(&job);
    double totals[2] = {0};
    visit_sealed(&job, false, totals);
    brine_all_reduce(problem->state->tiles.ranks, BRINE_SUM, totals, 2);
    if ((*found = totals[0] > 0)) {
        job.mean = (float)(totals[1] / totals[0]);
        visit_sealed(&job, true, totals);
    }
    free(job.tiles);
    free(job.links.items);
    return true;
}
