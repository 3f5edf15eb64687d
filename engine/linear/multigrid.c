/* Poisson's equation by MGPCG: conjugate gradients, preconditioned by one multigrid V-cycle
 * (McAdams, Sifakis and Teran, A Parallel Multigrid Poisson Solver for Fluids Simulation on Large
 * Grids, 2010).
 *
 * Unlike theirs, our levels are made by aggregation. A coarse cell is the sum of eight fine ones,
 * and its couplings are sums of theirs, so walls and surfaces of any thinness exist on every level.
 * Those sums are twice as stiff as the equation that they stand for, and are halved.
 *
 * The cycle is symmetric: prolongation is the transpose of restriction, and the sweeps on the way
 * up are those of the way down, reversed. Every owned tile has a parent on the next level. */
#include "brine_linear.h"

#include "engine/sparse/tiles.h"
#include <assert.h>

enum {
    MOST_LEVELS = 16,
    MOST_ITERATIONS = 200
};

#define EMPTY 0.0F
#define VARIED (-1.0F)
#define COUPLING_SHARE 0.5F
#define ANCHOR_SHARE 0.5F

/* Two Jacobi sweeps with these weights form the Chebyshev polynomial for eigenvalues from 1/3 to 2,
 * which are those that a coarser level cannot show. */
static const float sweep_weights[] = {0.5695F, 1.7319F};

typedef struct level {
    brine_tiles tiles;
    float *coupling[3], *anchor, *right, *solution, *spare;
    float *kinds;      /* by tile: EMPTY, VARIED, or the coupling of all its faces */
    uint32_t *parents; /* by tile */
} level;

typedef struct hierarchy {
    level levels[MOST_LEVELS];
    int count;
    float *direction;
    const brine_poisson *problem;
} hierarchy;

/* ---- The matrix ---- */

typedef struct rows {
    brine_star coupling[3], input;
    const float *anchor;
    float kind;
} rows;

BRINE_INLINE rows rows_of(const level *level, size_t tile, float *input) {
    rows rows = {.input = brine_star_of(&level->tiles, input, tile),
                 .anchor = brine_cells_of(level->anchor, tile),
                 .kind = level->kinds[tile]};
    BRINE_EACH_AXIS (axis) {
        rows.coupling[axis].own = brine_cells_of(level->coupling[axis], tile);
        rows.coupling[axis].beside[axis][1] =
            brine_cells_of(level->coupling[axis], brine_tile_beside(&level->tiles, tile, axis, 1));
    }
    return rows;
}

/* The matrix times the input. It is summed from differences, which keep their precision where the
 * solution is large and smooth. */
BRINE_INLINE vfloat product(const rows *rows, size_t i, bool varied, vfloat *inverse_diagonal) {
    vfloat own = vload(rows->input.own + i),
           diagonal = varied ? vload(rows->anchor + i) : vsplat(0);
    vfloat sum = diagonal * own;
    BRINE_EACH_AXIS (axis) {
        vfloat low = own - vbeside(&rows->input, i, axis, -1);
        vfloat high = own - vbeside(&rows->input, i, axis, 1);
        if (!varied) {
            sum = axis ? sum + (low + high) : low + high;
            continue;
        }
        vfloat below = vload(rows->coupling[axis].own + i);
        vfloat above = vbeside(&rows->coupling[axis], i, axis, 1);
        sum = vfma(below, low, vfma(above, high, sum));
        diagonal += below + above;
    }
    *inverse_diagonal = varied ? vinverse(diagonal) : vsplat(1 / (6 * rows->kind));
    return varied ? sum : sum * rows->kind;
}

static void classify(void *user, size_t tile) {
    const level *level = user;
    rows rows = rows_of(level, tile, level->anchor);
    float first = rows.coupling[0].own[0];
    vint differs = {0}, present = {0};
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        differs |= vload(rows.anchor + i) != 0;
        BRINE_EACH_AXIS (axis) {
            vfloat below = vload(rows.coupling[axis].own + i);
            differs |= (below != first) | (vbeside(&rows.coupling[axis], i, axis, 1) != first);
            present |= below != 0;
        }
    }
    level->kinds[tile] = vany(differs) ? VARIED : vany(present) ? first : EMPTY;
}

/* ---- Passes ---- */

typedef enum pass_kind {
    START, /* a sweep from 0 */
    SWEEP, /* which also gives the dot product of its result with the right-hand side */
    RESIDUAL,
    PRODUCT, /* which also gives the dot product of its result with its input */
} pass_kind;

typedef struct pass {
    const level *level;
    float *input, *output;
    float weight;
} pass;

BRINE_INLINE float run_rows(const pass *pass, size_t tile, pass_kind kind, bool varied,
                            float *output) {
    rows rows = rows_of(pass->level, tile, pass->input);
    const float *right = brine_cells_of(pass->level->right, tile);
    vfloat dot = {0}, weight = vsplat(pass->weight);
    for (size_t slice = 0; slice < BRINE_CELLS; slice += 64) {
#pragma GCC unroll 4
        for (size_t within = 0; within < 64; within += BRINE_LANES) {
            size_t i = slice | within;
            vfloat inverse, own = vload(rows.input.own + i), wanted = vload(right + i);
            vfloat image = product(&rows, i, varied, &inverse);
            vfloat result = kind == START      ? wanted * inverse * weight
                            : kind == SWEEP    ? vfma(wanted - image, inverse * weight, own)
                            : kind == RESIDUAL ? wanted - image
                                               : image;
            vstore(output + i, result);
            dot = vfma(result, kind == PRODUCT ? own : wanted, dot);
        }
    }
    return vsum(dot);
}

/* The arrays stay 0 in empty tiles. */
BRINE_INLINE float run_pass(const pass *pass, size_t tile, pass_kind kind, float *output) {
    float tile_kind = pass->level->kinds[tile];
    return tile_kind == EMPTY    ? 0
           : tile_kind == VARIED ? run_rows(pass, tile, kind, true, output)
                                 : run_rows(pass, tile, kind, false, output);
}

static void start_tile(void *user, size_t tile) {
    run_pass(user, tile, START, brine_cells_of(((const pass *)user)->output, tile));
}

static double sweep_tile(void *user, size_t tile) {
    return run_pass(user, tile, SWEEP, brine_cells_of(((const pass *)user)->output, tile));
}

static void smooth_tile(void *user, size_t tile) {
    sweep_tile(user, tile);
}

static double product_tile(void *user, size_t tile) {
    return run_pass(user, tile, PRODUCT, brine_cells_of(((const pass *)user)->output, tile));
}

static void residual_tile(void *user, size_t tile) {
    run_pass(user, tile, RESIDUAL, brine_cells_of(((const pass *)user)->output, tile));
}

/* ---- Between levels ---- */

/* Where a tile's cells lie on the next level. */
static float *octant_of(const level *level, size_t tile, float *coarse) {
    brine_coordinate at = level->tiles.places[tile];
    return brine_cells_of(coarse, level->parents[tile]) +
           ((at.x & 1) << 8 | (at.y & 1) << 5 | (at.z & 1) << 2);
}

static void sum_into(float *octant, const float *fine) {
    for (size_t x = 0; x < 4; x++) {
        for (size_t y = 0; y < 4; y++) {
            const vquad *from = (const vquad *)(fine + 128 * x + 16 * y);
            vquad low = (from[0] + from[2]) + (from[16] + from[18]);
            vquad high = (from[1] + from[3]) + (from[17] + from[19]);
            *(vquad *)(octant + 64 * x + 8 * y) = (vquad){low[0], low[2], high[0], high[2]} +
                                                  (vquad){low[1], low[3], high[1], high[3]};
        }
    }
}

static void restrict_tile(void *user, size_t tile) {
    const pass *job = user;
    _Alignas(64) float residual[BRINE_CELLS];
    if (job->level->kinds[tile] == EMPTY)
        return;
    run_pass(job, tile, RESIDUAL, residual);
    sum_into(octant_of(job->level, tile, job->output), residual);
}

/* Prolongation also reaches cells that are not unknowns, but nothing is coupled to those. */
static void prolong_tile(void *user, size_t tile) {
    const level *fine = user;
    const float *octant = octant_of(fine, tile, fine[1].solution);
    vquad *to = (vquad *)brine_cells_of(fine->solution, tile);
    for (size_t row = 0; fine->kinds[tile] != EMPTY && row < 64; row++) {
        vquad from = *(const vquad *)(octant + 64 * (row >> 4) + 8 * (row >> 1 & 3));
        to[2 * row] += (vquad){from[0], from[0], from[1], from[1]};
        to[2 * row + 1] += (vquad){from[2], from[2], from[3], from[3]};
    }
}

static void coarsen_tile(void *user, size_t tile) {
    const level *fine = user, *coarse = fine + 1;
    _Alignas(64) float parts[BRINE_CELLS];
    for (int axis = 0; axis < 3; axis++) {
        const float *coupling = brine_cells_of(fine->coupling[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(parts + i,
                   vwhere((vcell_place(i, axis) & 1) == 0, vload(coupling + i) * COUPLING_SHARE));
        sum_into(octant_of(fine, tile, coarse->coupling[axis]), parts);
    }
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(parts + i, vload(brine_cells_of(fine->anchor, tile) + i) * ANCHOR_SHARE);
    sum_into(octant_of(fine, tile, coarse->anchor), parts);
}

/* ---- The cycle ---- */

static void smooth(level *level, float *input, float *output, int sweep) {
    brine_exchange_thin_halo(&level->tiles, input);
    brine_each_tile(&level->tiles, smooth_tile,
                    &(pass){level, input, output, sweep_weights[sweep]});
}

static void smooth_and_restrict(level *level, bool is_last) {
    const brine_tiles *tiles = &level->tiles;
    brine_each_tile(tiles, start_tile,
                    &(pass){level, level->right, level->spare, sweep_weights[0]});
    smooth(level, level->spare, level->solution, 1);
    if (is_last)
        return;
    struct level *coarse = level + 1;
    if (tiles->ranks->size > 1)
        memset(coarse->right, 0, coarse->tiles.count * BRINE_CELLS * sizeof(float));
    brine_exchange_thin_halo(tiles, level->solution);
    brine_each_tile(tiles, restrict_tile, &(pass){level, level->solution, coarse->right});
    brine_sum_halo(&coarse->tiles, coarse->right);
}

static double v_cycle(void *user) {
    hierarchy *all = user;
    for (int i = 0; i < all->count; i++)
        smooth_and_restrict(&all->levels[i], i == all->count - 1);
    for (level *level = &all->levels[all->count - 1];; level--) {
        smooth(level, level->solution, level->spare, 1);
        if (level == all->levels)
            break;
        smooth(level, level->spare, level->solution, 0);
        brine_exchange_halo(&level->tiles, level->solution);
        brine_each_tile(&level[-1].tiles, prolong_tile, level - 1);
    }
    const level *finest = all->levels;
    brine_exchange_thin_halo(&finest->tiles, finest->spare);
    return brine_reduce_tiles(&finest->tiles, BRINE_SUM, sweep_tile,
                              &(pass){finest, finest->spare, finest->solution, sweep_weights[0]});
}

/* The cycle leaves out any further term, whose few eigenvalues cost a few more iterations. */
static double apply(void *user) {
    const hierarchy *all = user;
    const brine_poisson *problem = all->problem;
    double dot = brine_reduce_tiles(&all->levels->tiles, BRINE_SUM, product_tile,
                                    &(pass){all->levels, all->direction, all->levels->solution});
    return problem->add_term
               ? dot + problem->add_term(problem->user, all->direction, all->levels->solution, 1)
               : dot;
}

/* ---- Building the levels ---- */

static bool classify_level(level *level) {
    level->kinds = calloc(level->tiles.count + 1, sizeof *level->kinds);
    level->parents = calloc(level->tiles.count + 1, sizeof *level->parents);
    if (level->kinds)
        brine_each_tile(&level->tiles, classify, level);
    return level->kinds && level->parents;
}

static bool place_parents(level *fine) {
    const brine_tiles *tiles = &fine->tiles;
    brine_tiles *coarse = &fine[1].tiles;
    brine_places wanted = {0};
    bool ok = true;
    for (size_t tile = tiles->first; ok && tile < tiles->end; tile++)
        ok = BRINE_PUSH(wanted, brine_coordinate_coarsen(tiles->places[tile], 1));
    *coarse = (brine_tiles){tiles->context, tiles->ranks, tiles->isa, tiles->level + 1};
    ok = ok && brine_tiles_build(coarse, &wanted);
    free(wanted.items);
    for (size_t tile = tiles->first; ok && tile < tiles->end; tile++) {
        fine->parents[tile] =
            (uint32_t)brine_tiles_find(coarse, brine_coordinate_coarsen(tiles->places[tile], 1));
        assert(fine->parents[tile] != 0 || tiles->ranks->broken);
    }
    return ok;
}

/* A level's seven arrays are one allocation, which `anchor` owns. */
static bool add_level(level *fine) {
    assert(fine->tiles.level + 1 < MOST_LEVELS);
    level *coarse = fine + 1;
    if (!place_parents(fine) || !(coarse->anchor = brine_cells_allocate(7 * coarse->tiles.count)))
        return false;
    float **arrays[] = {&coarse->coupling[0], &coarse->coupling[1], &coarse->coupling[2],
                        &coarse->right,       &coarse->solution,    &coarse->spare};
    for (size_t i = 0; i < BRINE_COUNT_OF(arrays); i++)
        *arrays[i] = brine_cells_of(coarse->anchor, (i + 1) * coarse->tiles.count);
    brine_each_tile(&fine->tiles, coarsen_tile, fine);
    brine_sum_halo(&coarse->tiles, coarse->anchor);
    for (int axis = 0; axis < 3; axis++)
        brine_sum_halo(&coarse->tiles, coarse->coupling[axis]);
    return classify_level(coarse);
}

/* There are enough levels that the coarsest is about two cells across. */
static int count_levels(const brine_tiles *tiles) {
    brine_span span = brine_tiles_span(tiles);
    double ends[] = {-span.low.x, -span.low.y, -span.low.z, span.high.x, span.high.y, span.high.z};
    for (int i = 0; tiles->count == 1 && i < 6; i++)
        ends[i] = -INFINITY;
    brine_all_reduce(tiles->ranks, BRINE_MOST, ends, 6);
    double across = 1;
    for (int axis = 0; axis < 3; axis++)
        across = brine_max(across, ends[axis] + ends[3 + axis] + 1);
    return (int)brine_min(floor(log2(8 * across)), MOST_LEVELS);
}

static void release(hierarchy *all) {
    for (int i = 0; i < MOST_LEVELS; i++) {
        free(all->levels[i].kinds);
        free(all->levels[i].parents);
        if (i == 0)
            continue;
        brine_cells_free(all->levels[i].anchor);
        brine_tiles_release(&all->levels[i].tiles);
    }
}

static void clear_work(void *user, size_t tile) {
    const level *finest = user;
    if (finest->kinds[tile] != EMPTY)
        return;
    brine_cells_fill(finest->solution, tile, 0);
    brine_cells_fill(finest->spare, tile, 0);
}

BRINE_DISPATCHED(bool, brine_solve_poisson,
                 (const brine_poisson *problem, brine_convergence *convergence),
                 (problem, convergence), problem->state->tiles.isa) {
    const brine_tiles *tiles = &problem->state->tiles;
    float *const *coupling = problem->arrays->coupling;
    hierarchy all = {{{*tiles,
                       {coupling[0], coupling[1], coupling[2]},
                       problem->arrays->anchor,
                       problem->arrays->right,
                       problem->arrays->scratch[0],
                       problem->arrays->scratch[1]}},
                     count_levels(tiles),
                     problem->state->back_buffer,
                     problem};
    double scale = brine_cells_length(tiles, &problem->arrays->right, 1);
    bool ok = classify_level(all.levels), has_sealed = false;
    if (ok) {
        /* Sealed cells are anchored after this, and so to the guess: that adds no steady error. */
        brine_each_tile(tiles, residual_tile,
                        &(pass){all.levels, problem->solution, problem->arrays->right});
        if (problem->add_term)
            problem->add_term(problem->user, problem->solution, problem->arrays->right, -1);
        ok = brine_anchor_sealed(problem, &has_sealed);
    }
    if (has_sealed)
        brine_each_tile(tiles, classify, all.levels);
    for (int i = 1; ok && i < all.count; i++)
        ok = add_level(&all.levels[i - 1]);
    if (ok) {
        brine_cells_fill(all.levels->solution, 0, 0);
        brine_cells_fill(all.levels->spare, 0, 0);
        brine_cells_fill(all.direction, 0, 0);
        brine_each_tile(tiles, clear_work, all.levels);
        *convergence = brine_conjugate_gradients(
            &(brine_system){tiles, 1, &problem->solution, &problem->arrays->right, &all.direction,
                            &all.levels->solution, apply, v_cycle, &all, scale, problem->tolerance,
                            MOST_ITERATIONS});
    }
    release(&all);
    return ok;
}
