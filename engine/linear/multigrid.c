/* Poisson's equation by MGPCG: conjugate gradients, preconditioned by one multigrid V-cycle
 * (McAdams, Sifakis and Teran, A Parallel Multigrid Poisson Solver for Fluids Simulation on Large
 * Grids, 2010).
 *
 * Unlike theirs, our levels are made by aggregation. A coarse cell is the sum of eight fine ones,
 * and its couplings are sums of theirs, so walls and surfaces of any thinness exist on every level.
 * Those sums are twice as stiff as the equation that they stand for, and are halved.
 *
 * The cycle is symmetric: prolongation is the transpose of restriction, and the sweeps on the way
 * up are those of the way down, reversed. Every owned tile has a parent on the next level.
 *
 * On an adaptive grid, each level of the cycle also takes in the leaves of its own size, as in FAC
 * (McCormick and Thomas, The Fast Adaptive Composite Grid Method, 1986). */
#include "engine/linear/junctions.h"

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
    level whole; /* the matrix, on the tiles of all levels. The first level shares its arrays */
    brine_links links;
    uint32_t *twins; /* by the state's tile: its index on its own level */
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
    return brine_cells_of(coarse, level->parents[tile]) +
           brine_octant_cell(brine_place_octant(level->tiles.places[tile]));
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
    if (brine_tile_level(&fine->tiles, tile) > 0)
        return;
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

/* ---- The leaves of an adaptive grid's coarser levels ---- */

typedef struct intake {
    const hierarchy *all;
    int level;
} intake;

static void take_matrix(void *user, size_t tile) {
    const intake *job = user;
    const level *whole = &job->all->whole, *own = &job->all->levels[job->level];
    for (int k = 0; brine_tile_level(&whole->tiles, tile) == job->level && k < 4; k++) {
        float *to = brine_cells_of(k < 3 ? own->coupling[k] : own->anchor, job->all->twins[tile]);
        const float *from = brine_cells_of(k < 3 ? whole->coupling[k] : whole->anchor, tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(to + i, vload(to + i) + vload(from + i));
    }
}

static void take_right(void *user, size_t tile) {
    const intake *job = user;
    const hierarchy *all = job->all;
    if (brine_tile_level(&all->whole.tiles, tile) == job->level)
        memcpy(brine_cells_of(all->levels[job->level].right, all->twins[tile]),
               brine_cells_of(all->whole.right, tile), sizeof(float[BRINE_CELLS]));
}

/* Returns the dot product with the right-hand side. */
static double give_solution(void *user, size_t tile) {
    const hierarchy *all = user;
    int own = brine_tile_level(&all->whole.tiles, tile);
    const float *from = brine_cells_of(all->levels[own].solution, all->twins[tile]);
    vfloat dot = {0};
    if (own == 0 || all->whole.kinds[tile] == EMPTY)
        return 0;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vstore(all->whole.solution + cell, vload(from + i));
        dot = vfma(vload(from + i), vload(all->whole.right + cell), dot);
    }
    return vsum(dot);
}

static size_t twin_of(const hierarchy *all, size_t cell) {
    return all->twins[cell / BRINE_CELLS] * (size_t)BRINE_CELLS + cell % BRINE_CELLS;
}

/* Ghosts are not smoothed. They are 0 on the way down, and the coarser solution on the way up. */
static void set_ghosts(const hierarchy *all, int index, bool is_rising) {
    const level *own = &all->levels[index];
    for (size_t i = 0; i < all->links.count; i++) {
        const brine_link *link = &all->links.items[i];
        if (link->level != index || !link->owns_coarse)
            continue;
        float value = is_rising ? own[1].solution[twin_of(all, link->coarse)] : 0;
        for (int k = 0; k < 4; k++) {
            size_t ghost = twin_of(all, link->ghosts[k]);
            own->solution[ghost] = own->spare[ghost] = value;
        }
    }
}

static void restrict_links(const hierarchy *all, int index) {
    const level *own = &all->levels[index];
    for (size_t i = 0; i < all->links.count; i++) {
        const brine_link *link = &all->links.items[i];
        for (int k = 0; link->level == index && link->owns_coarse && k < 4; k++)
            own[1].right[twin_of(all, link->coarse)] +=
                link->couplings[k] * own->solution[twin_of(all, link->fine[k])];
    }
}

/* ---- The cycle ---- */

static void smooth(level *level, float *input, float *output, int sweep) {
    brine_exchange_thin_halo(&level->tiles, input);
    brine_each_tile(&level->tiles, smooth_tile,
                    &(pass){level, input, output, sweep_weights[sweep]});
}

static void smooth_and_restrict(hierarchy *all, int index) {
    level *level = &all->levels[index];
    const brine_tiles *tiles = &level->tiles;
    set_ghosts(all, index, false);
    brine_each_tile(tiles, start_tile,
                    &(pass){level, level->right, level->spare, sweep_weights[0]});
    smooth(level, level->spare, level->solution, 1);
    if (index == all->count - 1)
        return;
    struct level *coarse = level + 1;
    if (tiles->ranks->size > 1)
        memset(coarse->right, 0, coarse->tiles.count * BRINE_CELLS * sizeof(float));
    if (index < all->whole.tiles.coarsest)
        brine_each_tile(&all->whole.tiles, take_right, &(intake){all, index + 1});
    brine_exchange_thin_halo(tiles, level->solution);
    brine_each_tile(tiles, restrict_tile, &(pass){level, level->solution, coarse->right});
    restrict_links(all, index);
    brine_sum_halo(&coarse->tiles, coarse->right);
}

static double v_cycle(void *user) {
    hierarchy *all = user;
    for (int i = 0; i < all->count; i++)
        smooth_and_restrict(all, i);
    for (level *level = &all->levels[all->count - 1];; level--) {
        smooth(level, level->solution, level->spare, 1);
        if (level == all->levels)
            break;
        smooth(level, level->spare, level->solution, 0);
        brine_exchange_halo(&level->tiles, level->solution);
        brine_each_tile(&level[-1].tiles, prolong_tile, level - 1);
        set_ghosts(all, (int)(level - all->levels) - 1, true);
    }
    const level *finest = all->levels;
    brine_exchange_thin_halo(&finest->tiles, finest->spare);
    double dot =
        brine_reduce_tiles(&finest->tiles, BRINE_SUM, sweep_tile,
                           &(pass){finest, finest->spare, finest->solution, sweep_weights[0]});
    if (!finest->tiles.coarsest)
        return dot;
    dot += brine_reduce_tiles(&finest->tiles, BRINE_SUM, give_solution, all);
    brine_mirror_links(&all->links, finest->solution);
    return dot;
}

/* The cycle leaves out any further term, whose few eigenvalues cost a few more iterations. */
static double apply(void *user) {
    const hierarchy *all = user;
    const brine_poisson *problem = all->problem;
    const level *whole = &all->whole;
    double dot = brine_reduce_tiles(&whole->tiles, BRINE_SUM, product_tile,
                                    &(pass){whole, all->direction, whole->solution});
    if (whole->tiles.coarsest)
        dot += brine_all_total(whole->tiles.ranks, BRINE_SUM,
                               brine_add_links(&all->links, all->direction, whole->solution, 1));
    return problem->add_term
               ? dot + problem->add_term(problem->user, all->direction, whole->solution, 1)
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

/* Only the coarse cells of links may be unknowns with no coupling and no anchor. */
static void classify_whole(const hierarchy *all) {
    const brine_tiles *tiles = &all->whole.tiles;
    brine_each_tile(tiles, classify, (void *)&all->whole);
    for (size_t i = 0; i < all->links.count; i++)
        all->whole.kinds[all->links.items[i].coarse / BRINE_CELLS] = VARIED;
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        if (brine_tile_is_ghost(all->problem->state, tile))
            all->whole.kinds[tile] = EMPTY;
        all->levels->kinds[tile] = brine_tile_level(tiles, tile) ? EMPTY : all->whole.kinds[tile];
    }
}

static bool start_levels(hierarchy *all) {
    size_t count = all->whole.tiles.count;
    all->levels[0] = all->whole;
    all->whole.kinds = calloc(count + 1, sizeof(float));
    all->levels->kinds = calloc(count + 1, sizeof(float));
    all->levels->parents = calloc(count + 1, sizeof(uint32_t));
    all->twins = calloc(count + 1, sizeof(uint32_t));
    if (!all->whole.kinds || !all->levels->kinds || !all->levels->parents || !all->twins ||
        !brine_list_links(all->problem, &all->links))
        return false;
    for (size_t tile = 0; tile < count; tile++)
        all->twins[tile] = (uint32_t)tile;
    classify_whole(all);
    return true;
}

static bool place_parents(hierarchy *all, level *fine) {
    const brine_tiles *tiles = &fine->tiles, *whole = &all->whole.tiles;
    brine_tiles *coarse = &fine[1].tiles;
    brine_places wanted = {0};
    bool ok = true;
    *coarse = (brine_tiles){tiles->context, tiles->ranks, tiles->isa, tiles->level + 1};
    bool has_leaves = coarse->level <= whole->coarsest;
    for (size_t tile = whole->first; ok && has_leaves && tile < whole->end; tile++)
        ok = brine_tile_level(whole, tile) != coarse->level ||
             BRINE_PUSH(wanted, brine_place_on_level(whole->places[tile], 0));
    for (size_t tile = tiles->first; ok && !has_leaves && tile < tiles->end; tile++)
        ok = BRINE_PUSH(wanted, brine_coordinate_coarsen(tiles->places[tile], 1));
    ok = ok && brine_tiles_build(coarse, &wanted);
    free(wanted.items);
    for (size_t tile = 1; ok && has_leaves && tile < whole->count; tile++)
        if (brine_tile_level(whole, tile) == coarse->level)
            all->twins[tile] =
                (uint32_t)brine_tiles_find(coarse, brine_place_on_level(whole->places[tile], 0));
    for (size_t tile = tiles->first; ok && tile < tiles->end; tile++) {
        fine->parents[tile] =
            (uint32_t)brine_tiles_find(coarse, brine_coordinate_coarsen(tiles->places[tile], 1));
        assert(fine->parents[tile] != 0 || brine_tile_level(tiles, tile) || tiles->ranks->broken);
    }
    return ok;
}

/* A level's seven arrays are one allocation, which `anchor` owns. */
static bool add_level(hierarchy *all, level *fine) {
    assert(fine->tiles.level + 1 < MOST_LEVELS);
    level *coarse = fine + 1;
    if (!place_parents(all, fine) ||
        !(coarse->anchor = brine_cells_allocate(7 * coarse->tiles.count)))
        return false;
    float **arrays[] = {&coarse->coupling[0], &coarse->coupling[1], &coarse->coupling[2],
                        &coarse->right,       &coarse->solution,    &coarse->spare};
    for (size_t i = 0; i < BRINE_COUNT_OF(arrays); i++)
        *arrays[i] = brine_cells_of(coarse->anchor, (i + 1) * coarse->tiles.count);
    brine_each_tile(&fine->tiles, coarsen_tile, fine);
    const brine_tiles *whole = &all->whole.tiles;
    if (coarse->tiles.level <= whole->coarsest)
        brine_each_tile(whole, take_matrix, &(intake){all, coarse->tiles.level});
    brine_sum_halo(&coarse->tiles, coarse->anchor);
    for (int axis = 0; axis < 3; axis++)
        brine_sum_halo(&coarse->tiles, coarse->coupling[axis]);
    if (!classify_level(coarse))
        return false;
    for (size_t tile = whole->first; whole->coarsest && tile < whole->end; tile++)
        if (brine_tile_level(whole, tile) == coarse->tiles.level &&
            brine_tile_is_ghost(all->problem->state, tile))
            coarse->kinds[all->twins[tile]] = EMPTY;
    return true;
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
    free(all->whole.kinds);
    free(all->links.items);
    free(all->twins);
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

/* A coarse cell's row is a sum over more area. This is as if it were divided into the finest. */
static double square_right(void *user, size_t tile) {
    const level *whole = user;
    vfloat sum = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        sum = vfma(vload(whole->right + cell), vload(whole->right + cell), sum);
    return ldexp(vsum(sum), -2 * brine_tile_level(&whole->tiles, tile));
}

/* Replaces the right-hand side with the residual of the first guess. */
static void find_residual(const hierarchy *all) {
    const brine_poisson *problem = all->problem;
    const brine_tiles *tiles = &all->whole.tiles;
    brine_mirror_links(&all->links, problem->solution);
    if (tiles->coarsest)
        brine_exchange_halo(tiles, problem->solution);
    brine_each_tile(tiles, residual_tile,
                    &(pass){&all->whole, problem->solution, all->whole.right});
    brine_add_links(&all->links, problem->solution, all->whole.right, -1);
    if (problem->add_term)
        problem->add_term(problem->user, problem->solution, all->whole.right, -1);
}

BRINE_DISPATCHED(bool, brine_solve_poisson,
                 (const brine_poisson *problem, brine_convergence *convergence),
                 (problem, convergence), problem->state->tiles.isa) {
    const brine_tiles *tiles = &problem->state->tiles;
    float *const *coupling = problem->arrays->coupling;
    hierarchy all = {{*tiles,
                      {coupling[0], coupling[1], coupling[2]},
                      problem->arrays->anchor,
                      problem->arrays->right,
                      problem->arrays->scratch[0],
                      problem->arrays->scratch[1]},
                     .count = count_levels(tiles),
                     .direction = problem->state->back_buffer,
                     .problem = problem};
    double scale = sqrt(brine_reduce_tiles(tiles, BRINE_SUM, square_right, &all.whole));
    bool ok = start_levels(&all), has_sealed = false;
    if (ok) {
        /* Sealed cells are anchored after this, and so to the guess: that adds no steady error. */
        find_residual(&all);
        ok = brine_anchor_sealed(problem, &has_sealed);
    }
    if (has_sealed)
        classify_whole(&all);
    for (int i = 1; ok && i < all.count; i++)
        ok = add_level(&all, &all.levels[i - 1]);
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
