/* Restriction and prolongation between the levels of an adaptive grid. Restriction is the mean.
 * Prolongation adds centred slopes, which keeps that mean and is exact for a quadratic's means; and
 * across faces it is linear, which keeps the divergence. */
#include "brine_levels.h"

typedef int32_t vquad_mask __attribute__((vector_size(16)));

/* Which tiles are prolonged to. */
typedef enum targets {
    GHOSTS,
    WHOLE_GHOSTS, /* with their faces beside leaves */
    NEW_TILES
} targets;

typedef struct transfer {
    const brine_state *state;
    const brine_graded_grid *grids;
    size_t count;
    int level; /* the finer of the two */
    targets targets;
} transfer;

static vquad_mask is_known(vquad a) {
    return ((vquad_mask)a & INT32_MAX) <= 0x7f800000;
}

static vquad choose(vquad_mask mask, vquad a, vquad b) {
    return (vquad)((mask & (vquad_mask)a) | (~mask & (vquad_mask)b));
}

static vquad known_or(vquad a, vquad otherwise) {
    return choose(is_known(a), a, otherwise);
}

/* A ghost's lowest faces are the upper faces of the tile below it. */
static bool borders_leaves(const brine_state *state, size_t ghost, brine_site site) {
    size_t below =
        site == BRINE_CENTRE ? 0 : brine_tile_beside(&state->tiles, ghost, (int)site, -1);
    return below && !brine_tile_is_ghost(state, below);
}

/* ---- Restriction ---- */

/* The means of a row of four coarse values, which starts at `fine`. */
static vquad mean_of(const float *fine, brine_site site) {
    vquad sum = {0}, count = {0};
    for (size_t k = 0; k < 4; k++) {
        if ((site == BRINE_FACE_X && k / 2) || (site == BRINE_FACE_Y && k % 2))
            continue;
        const vquad *row = (const vquad *)(fine + k / 2 * 64 + k % 2 * 8);
        vquad halves[] = {{row[0][0], row[0][2], row[1][0], row[1][2]},
                          {row[0][1], row[0][3], row[1][1], row[1][3]}};
        for (int half = 0; half < (site == BRINE_FACE_Z ? 1 : 2); half++) {
            sum += known_or(halves[half], (vquad){0});
            count += choose(is_known(halves[half]), (vquad){1, 1, 1, 1}, (vquad){0});
        }
    }
    return sum / count;
}

/* Near its clamp, a distance tells only that the coarser level's is at least so far. */
static vquad halve_distance(const brine_graded_grid *grid, vquad mean, vquad own) {
    vquad_mask is_beyond = ((mean > grid->outside - 1.5F) & (own > 0.5F * mean)) |
                           ((mean < 1.5F - grid->inside) & (own < 0.5F * mean));
    return choose(is_beyond, own, 0.5F * mean);
}

static void restrict_tile(void *user, size_t tile) {
    const transfer *job = user;
    const brine_tiles *tiles = &job->state->tiles;
    if (brine_tile_level(tiles, tile) != job->level)
        return;
    bool is_ghost = brine_tile_is_ghost(job->state, tile);
    for (const brine_graded_grid *grid = job->grids; grid < job->grids + job->count; grid++) {
        if (is_ghost && (grid->is_stale || !borders_leaves(job->state, tile, grid->site)))
            continue;
        float *octant = brine_cells_of(grid->cells, tiles->parents[tile]) +
                        brine_octant_cell(brine_place_octant(tiles->places[tile]));
        for (size_t x = 0; x < (is_ghost && grid->site == BRINE_FACE_X ? 1 : 4); x++) {
            for (size_t y = 0; y < (is_ghost && grid->site == BRINE_FACE_Y ? 1 : 4); y++) {
                vquad *to = (vquad *)(octant + 64 * x + 8 * y);
                vquad mean =
                    mean_of(brine_cells_of(grid->cells, tile) + 128 * x + 16 * y, grid->site);
                mean = known_or(grid->inside > 0 ? halve_distance(grid, mean, *to) : mean, *to);
                *to = is_ghost && grid->site == BRINE_FACE_Z
                          ? choose((vquad_mask){-1, 0, 0, 0}, mean, *to)
                          : mean;
            }
        }
    }
}

/* ---- Prolongation ---- */

/* Four cells along z, and those on each side of them. */
static void load_around(const brine_star *star, size_t i, vquad *own, vquad sides[3][2]) {
    *own = *(const vquad *)(star->own + i);
    for (int axis = 0; axis < 2; axis++) {
        size_t stride = 64U >> 3 * axis, place = brine_cell_place(i, axis);
        sides[axis][0] = *(const vquad *)(place > 0 ? star->own + i - stride
                                                    : star->beside[axis][0] + i + 7 * stride);
        sides[axis][1] = *(const vquad *)(place < 7 ? star->own + i + stride
                                                    : star->beside[axis][1] + i - 7 * stride);
    }
    sides[2][0] = (vquad){i & 4 ? star->own[i - 1] : star->beside[2][0][i + 7], (*own)[0],
                          (*own)[1], (*own)[2]};
    sides[2][1] = (vquad){(*own)[1], (*own)[2], (*own)[3],
                          i & 4 ? star->beside[2][1][i - 4] : star->own[i + 4]};
}

static vquad double_distance(const brine_graded_grid *grid, vquad value) {
    vquad least = (vquad){0} - grid->inside, most = (vquad){0} + grid->outside;
    value *= 2;
    return choose(value < least, least, choose(value > most, most, value));
}

static void prolong(const brine_tiles *tiles, size_t tile, const brine_graded_grid *grid,
                    float fine[BRINE_CELLS]) {
    brine_star star = brine_star_of(tiles, grid->cells, tiles->parents[tile]);
    size_t first = brine_octant_cell(brine_place_octant(tiles->places[tile]));
    for (size_t row = 0; row < 16; row++) {
        size_t offset = row / 4 * 64 + row % 4 * 8;
        vquad own, sides[3][2], shifts[3][2];
        load_around(&star, first + offset, &own, sides);
        for (int axis = 0; axis < 3; axis++) {
            vquad up = sides[axis][1] - own, down = own - sides[axis][0];
            vquad shift = known_or(known_or(up, down) + known_or(down, up), (vquad){0}) / 8;
            shifts[axis][0] = (int)grid->site == axis ? (vquad){0} : -shift;
            shifts[axis][1] = (int)grid->site == axis ? known_or(up / 2, (vquad){0}) : shift;
        }
        for (size_t k = 0; k < 4; k++) {
            vquad middle = own + shifts[0][k / 2] + shifts[1][k % 2];
            vquad low = middle + shifts[2][0], high = middle + shifts[2][1];
            if (grid->inside > 0) {
                low = double_distance(grid, low);
                high = double_distance(grid, high);
            }
            vquad *to = (vquad *)(fine + 2 * offset + k / 2 * 64 + k % 2 * 8);
            to[0] = (vquad){low[0], high[0], low[1], high[1]};
            to[1] = (vquad){low[2], high[2], low[3], high[3]};
        }
    }
}

static void prolong_tile(void *user, size_t tile) {
    const transfer *job = user;
    const brine_state *state = job->state;
    if (brine_tile_level(&state->tiles, tile) != job->level ||
        !(job->targets == NEW_TILES ? isnan(*brine_cells_of(state->back_buffer, tile))
                                    : brine_tile_is_ghost(state, tile)))
        return;
    for (const brine_graded_grid *grid = job->grids; grid < job->grids + job->count; grid++) {
        float *cells = brine_cells_of(grid->cells, tile), kept[64];
        size_t count =
            job->targets == GHOSTS && !grid->is_stale && borders_leaves(state, tile, grid->site)
                ? 64
                : 0;
        size_t below = count ? (64U >> 3 * grid->site) - 1 : 0;
        for (size_t i = 0; i < count; i++)
            kept[i] = cells[(i & ~below) << 3 | (i & below)];
        prolong(&state->tiles, tile, grid, cells);
        for (size_t i = 0; i < count; i++)
            if (!isnan(kept[i]))
                cells[(i & ~below) << 3 | (i & below)] = kept[i];
    }
}

static void exchange(const transfer *job) {
    for (size_t i = 0; i < job->count; i++)
        brine_exchange_halo(&job->state->tiles, job->grids[i].cells);
}

/* Its halos must be up to date. */
static void prolong_levels(transfer job, int coarsest, int finest) {
    for (job.level = coarsest; job.level >= finest; job.level--) {
        brine_each_tile(&job.state->tiles, prolong_tile, &job);
        exchange(&job);
    }
}

void brine_join_levels(const brine_state *state, const brine_graded_grid *grids, size_t count) {
    transfer job = {state, grids, count, 0, GHOSTS};
    for (; job.level < state->tiles.coarsest; job.level++)
        brine_each_tile(&state->tiles, restrict_tile, &job);
    exchange(&job);
    prolong_levels(job, state->tiles.coarsest - 1, 0);
}

void brine_bound_level(const brine_state *state, int level, const brine_graded_grid *grids,
                       size_t count) {
    prolong_levels((transfer){state, grids, count, .targets = WHOLE_GHOSTS}, level, level);
}

void brine_fill_new_tiles(const brine_state *state, const brine_graded_grid *grids, size_t count) {
    prolong_levels((transfer){state, grids, count, .targets = NEW_TILES}, state->tiles.coarsest - 1,
                   0);
}
