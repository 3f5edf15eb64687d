/* Building a rank's tiles, parallel loops over them, and the halo exchange.
 *
 * Tiles are sorted along the axis of the cuts first, so what two ranks share is one run of
 * consecutive tiles, in the same order on both. A message is therefore just the cells, without
 * their places. */
#include "engine/sparse/tiles.h"

#include <assert.h>

enum {
    RUN = 16,   /* tiles that a thread takes at a time */
    LAYER = 64, /* cells in one layer of a tile */
    MARGIN = 64 /* floats before and after an array of cells */
};

/* ---- Building ---- */

typedef brine_tile_run run;

/* The first place that is in this slab or a later one. */
static size_t first_from(const brine_tiles *tiles, const brine_coordinate *places, run within,
                         int32_t slab) {
    while (within.first < within.end) {
        size_t middle = (within.first + within.end) / 2;
        within = brine_slab_of(tiles->ranks, places[middle]) < slab ? (run){middle + 1, within.end}
                                                                    : (run){within.first, middle};
    }
    return within.first;
}

/* The run of places that a rank owns, and its halo if asked. */
static run run_of(const brine_tiles *tiles, const brine_coordinate *places, run within, int rank,
                  bool with_halo) {
    int32_t halo = with_halo << tiles->coarsest;
    return (run){
        first_from(tiles, places, within, brine_rank_cut(tiles->ranks, rank, tiles->level) - halo),
        first_from(tiles, places, within,
                   brine_rank_cut(tiles->ranks, rank + 1, tiles->level) + halo)};
}

static int compare_places(const void *first, const void *second, void *ranks) {
    const brine_coordinate *a = first, *b = second;
    int32_t keys[2][4] = {{brine_slab_of(ranks, *a), a->x, a->y, a->z},
                          {brine_slab_of(ranks, *b), b->x, b->y, b->z}};
    for (int i = 0; i < 4; i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

/* With ranks, the tiles of all levels that start in one slab must lie together. */
static void sort_places(const brine_tiles *tiles, brine_places *places) {
    brine_places_sort(places, tiles->ranks->axis);
    if (tiles->coarsest && tiles->ranks->size > 1 && places->count)
        qsort_r(places->items, places->count, sizeof *places->items, compare_places, tiles->ranks);
}

bool brine_tiles_share(const brine_tiles *tiles, brine_places *wanted) {
    brine_communicator *ranks = tiles->ranks;
    sort_places(tiles, wanted);
    if (ranks->size == 1)
        return true;
    for (int rank = 0; wanted->count && rank < ranks->size; rank++) {
        run held = run_of(tiles, wanted->items, (run){0, wanted->count}, rank, true);
        ranks->out[rank] = (brine_bytes){wanted->items + held.first,
                                         (held.end - held.first) * sizeof(brine_coordinate)};
    }
    brine_all_to_all(ranks);
    wanted->count = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        const brine_coordinate *theirs = ranks->in[rank].data;
        for (size_t i = 0; i < ranks->in[rank].size / sizeof *theirs; i++)
            if (!BRINE_PUSH(*wanted, theirs[i]))
                return false;
    }
    sort_places(tiles, wanted);
    return true;
}

static void link_tile(void *user, size_t tile) {
    const brine_tiles *tiles = user;
    for (int32_t i = 0; i < 27; i++)
        tiles->around[tile][i] = brine_lattice_get(
            &tiles->index,
            brine_coordinate_add(tiles->places[tile], brine_coordinate_in_cube(i, 3, -1)));
}

bool brine_tiles_build(brine_tiles *tiles, brine_places *wanted) {
    if (!brine_tiles_share(tiles, wanted))
        return false;
    size_t count = wanted->count + 1;
    tiles->places = calloc(count, sizeof *tiles->places);
    tiles->around = calloc(count, sizeof *tiles->around);
    tiles->partials = calloc(count, sizeof *tiles->partials);
    tiles->marks = calloc(count, sizeof *tiles->marks);
    tiles->masks = calloc(count, sizeof *tiles->masks);
    tiles->parents = calloc(count, sizeof *tiles->parents);
    if (!brine_lattice_start(&tiles->index) || !tiles->places || !tiles->around ||
        !tiles->partials || !tiles->marks || !tiles->masks || !tiles->parents)
        return false;
    for (size_t tile = 1; tile < count; tile++)
        if (!brine_lattice_set(&tiles->index, tiles->places[tile] = wanted->items[tile - 1],
                               (uint32_t)tile))
            return false;
    run owned = run_of(tiles, tiles->places, (run){1, count}, tiles->ranks->rank, false);
    tiles->count = count;
    for (size_t tile = 1; tiles->coarsest && tile < count; tile++)
        tiles->parents[tile] =
            (uint32_t)brine_tiles_find(tiles, brine_place_parent(tiles->places[tile]));
    tiles->first = owned.first;
    tiles->end = owned.end;
    assert(0 < tiles->first && tiles->first <= tiles->end && tiles->end <= count);
    brine_each_tile(tiles, link_tile, tiles);
    size_t sent = 1;
    for (int rank = 0; rank < tiles->ranks->size; rank++) {
        run border = brine_tiles_border(tiles, rank, true);
        sent += border.end - border.first;
    }
    return (tiles->layers = calloc(sent, LAYER * sizeof(float)));
}

void brine_tiles_release(brine_tiles *tiles) {
    free(tiles->places);
    free(tiles->around);
    free(tiles->partials);
    free(tiles->marks);
    free(tiles->masks);
    free(tiles->parents);
    free(tiles->layers);
    brine_lattice_release(&tiles->index);
    *tiles = (brine_tiles){tiles->context, tiles->ranks, tiles->isa, tiles->level, tiles->coarsest};
}

static int32_t least(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static int32_t most(int32_t a, int32_t b) {
    return a > b ? a : b;
}

brine_span brine_tiles_span(const brine_tiles *tiles) {
    brine_span span = {{0, 0, 0}, {-1, -1, -1}};
    for (size_t tile = 1; tile < tiles->count; tile++) {
        brine_span own = brine_place_span(tiles->places[tile]);
        span = tile == 1
                   ? own
                   : (brine_span){{least(own.low.x, span.low.x), least(own.low.y, span.low.y),
                                   least(own.low.z, span.low.z)},
                                  {most(own.high.x, span.high.x), most(own.high.y, span.high.y),
                                   most(own.high.z, span.high.z)}};
    }
    return span;
}

/* ---- Parallel loops ---- */

typedef struct sweep {
    const brine_tiles *tiles;
    brine_tile_task *task;
    void *user;
    int colour; /* the parities of the tiles to take; -1 for all */
} sweep;

static void sweep_run(void *user, size_t index, int worker) {
    const sweep *job = user;
    size_t first = job->tiles->first + index * RUN;
    for (size_t tile = first; tile < first + RUN && tile < job->tiles->end; tile++) {
        if (job->colour < 0 || job->colour == brine_place_octant(job->tiles->places[tile]))
            job->task(job->user, tile);
    }
}

static void run_sweep(sweep job) {
    size_t runs = (job.tiles->end - job.tiles->first + RUN - 1) / RUN;
    if (runs > 1 && brine_context_threads(job.tiles->context) > 1)
        brine_parallel_for(job.tiles->context, runs, sweep_run, &job);
    else
        for (size_t index = 0; index < runs; index++)
            sweep_run(&job, index, 0);
}

void brine_each_tile(const brine_tiles *tiles, brine_tile_task *task, void *user) {
    run_sweep((sweep){tiles, task, user, -1});
}

void brine_each_tile_apart(const brine_tiles *tiles, brine_tile_task *task, void *user) {
    for (int colour = 0; colour < 8; colour++)
        run_sweep((sweep){tiles, task, user, colour});
}

void brine_each_tile_apart_back(const brine_tiles *tiles, brine_tile_task *task, void *user) {
    for (int colour = 7; colour >= 0; colour--)
        run_sweep((sweep){tiles, task, user, colour});
}

typedef struct reduction {
    double *partials;
    brine_tile_measure *measure;
    void *user;
} reduction;

static void measure_tile(void *user, size_t tile) {
    const reduction *job = user;
    job->partials[tile] = job->measure(job->user, tile);
}

double brine_reduce_tiles(const brine_tiles *tiles, brine_reduction how,
                          brine_tile_measure *measure, void *user) {
    brine_each_tile(tiles, measure_tile, &(reduction){tiles->partials, measure, user});
    double total = 0;
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        double part = tiles->partials[tile];
        total = how == BRINE_SUM ? total + part : part > total || isnan(part) ? part : total;
    }
    return brine_all_total(tiles->ranks, how, total);
}

typedef struct trial {
    const brine_tiles *tiles;
    brine_tile_attempt *attempt;
    void *user;
} trial;

static bool try_tile(void *user, size_t index, int worker, brine_error *error) {
    const trial *job = user;
    return job->attempt(job->user, job->tiles->first + index, worker, error);
}

bool brine_try_tiles(const brine_tiles *tiles, brine_tile_attempt *attempt, void *user,
                     brine_error *error) {
    return brine_try_all(tiles->context, tiles->end - tiles->first, try_tile,
                         &(trial){tiles, attempt, user}, error);
}

/* ---- Arrays, and the halo exchange ---- */

float *brine_cells_allocate(size_t count) {
    size_t floats = count * BRINE_CELLS + 2 * (size_t)MARGIN;
    float *cells = brine_allocate_buffer(floats, sizeof *cells);
    return cells ? (float *)memset(cells, 0, floats * sizeof *cells) + MARGIN : NULL;
}

void brine_cells_free(float *cells) {
    if (cells)
        free(cells - MARGIN);
}

brine_tile_run brine_tiles_border(const brine_tiles *tiles, int rank, bool owned) {
    if (rank == tiles->ranks->rank)
        return (run){0, 0};
    return owned ? run_of(tiles, tiles->places, (run){tiles->first, tiles->end}, rank, true)
                 : run_of(tiles, tiles->places, (run){1, tiles->count}, rank, false);
}

static void send_borders(const brine_tiles *tiles, const void *items, size_t size, bool owned) {
    for (int rank = 0; rank < tiles->ranks->size; rank++) {
        run border = brine_tiles_border(tiles, rank, owned);
        tiles->ranks->out[rank] = (brine_bytes){(const char *)items + border.first * size,
                                                (border.end - border.first) * size};
    }
    brine_all_to_all(tiles->ranks);
}

/* Where a rank's message belongs. Both ranks hold the same tiles there, so the sizes agree. */
static size_t first_received(const brine_tiles *tiles, int rank, bool owned, size_t tile_bytes) {
    run border = brine_tiles_border(tiles, rank, owned);
    assert(tiles->ranks->broken ||
           tiles->ranks->in[rank].size == (border.end - border.first) * tile_bytes);
    return border.first;
}

void brine_exchange_halo_items(const brine_tiles *tiles, void *items, size_t size) {
    const brine_communicator *ranks = tiles->ranks;
    if (ranks->size == 1)
        return;
    send_borders(tiles, items, size, true);
    for (int rank = 0; rank < ranks->size; rank++)
        if (ranks->in[rank].size)
            memcpy((char *)items + first_received(tiles, rank, false, size) * size,
                   ranks->in[rank].data, ranks->in[rank].size);
}

/* Where the cells of a tile's lowest or highest layer across the cuts lie. */
static void list_layer(const brine_communicator *ranks, bool is_highest, uint16_t cells[LAYER]) {
    unsigned shift = 6 - 3 * (unsigned)ranks->axis, below = (1U << shift) - 1;
    for (unsigned i = 0; i < LAYER; i++)
        cells[i] = (uint16_t)((i & ~below) << 3 | (is_highest ? 7U : 0) << shift | (i & below));
}

void brine_exchange_thin_halo(const brine_tiles *tiles, float *cells) {
    brine_communicator *ranks = tiles->ranks;
    float *next = tiles->layers;
    uint16_t layer[LAYER];
    if (ranks->size == 1)
        return;
    for (int rank = 0; rank < ranks->size; rank++) {
        run border = brine_tiles_border(tiles, rank, true);
        ranks->out[rank] = (brine_bytes){next, (border.end - border.first) * LAYER * sizeof *next};
        list_layer(ranks, rank > ranks->rank, layer);
        for (size_t tile = border.first; tile < border.end; tile++)
            for (size_t i = 0; i < LAYER; i++)
                *next++ = brine_cells_of(cells, tile)[layer[i]];
    }
    brine_all_to_all(ranks);
    for (int rank = 0; rank < ranks->size; rank++) {
        const float *theirs = ranks->in[rank].data;
        size_t tile = first_received(tiles, rank, false, LAYER * sizeof *theirs);
        list_layer(ranks, rank < ranks->rank, layer);
        for (size_t i = 0; i < ranks->in[rank].size / sizeof *theirs; i++)
            brine_cells_of(cells, tile + i / LAYER)[layer[i % LAYER]] = theirs[i];
    }
}

void brine_sum_halo(const brine_tiles *tiles, float *cells) {
    const brine_communicator *ranks = tiles->ranks;
    if (ranks->size == 1)
        return;
    send_borders(tiles, cells, BRINE_CELLS * sizeof *cells, false);
    for (int rank = 0; rank < ranks->size; rank++) {
        float *own =
            brine_cells_of(cells, first_received(tiles, rank, true, BRINE_CELLS * sizeof *cells));
        const float *theirs = ranks->in[rank].data;
        for (size_t i = 0; i < ranks->in[rank].size / sizeof *theirs; i++)
            own[i] += theirs[i];
    }
    brine_exchange_halo(tiles, cells);
}
