/* A B-spline lies within the hull of its control values, and its slope within that of their
 * differences. So a sheet's bounds come from its cells alone. */
#include "engine/grid/sheet.h"

#include "engine/base/memory.h"

enum {
    BLOCK_ROWS = BRINE_SHEET_ROWS / BRINE_SHEET_BLOCK,
    BLOCK_COLUMNS = BRINE_SHEET_LENGTH / BRINE_SHEET_BLOCK,
    TAPS = BRINE_SHEET_BLOCK + 3, /* the cells that a block reads along each axis */
    MOST_BLOCKS = 64,             /* a larger box is bounded by whole tiles, */
    MOST_TILES = 256              /* and beyond this it is quicker to go through those that exist */
};

static const brine_sheet_bound no_bound = {INFINITY, -INFINITY};

static float least(float a, float b) {
    return a < b ? a : b;
}

static float most(float a, float b) {
    return a > b ? a : b;
}

static void include(brine_sheet_bound *bound, const brine_sheet_bound *other) {
    *bound = (brine_sheet_bound){
        least(bound->low, other->low),
        most(bound->high, other->high),
        {most(bound->rise[0], other->rise[0]), most(bound->rise[1], other->rise[1])}};
}

/* ---- Building ---- */

typedef struct building {
    brine_sheet *sheet;
    const brine_leaves *leaves;
    int component;
    float *cells; /* of the leaves, which are the first tiles; after a tile of zeros */
} building;

static void read_leaf(void *user, size_t leaf, int worker) {
    const building *job = user;
    job->leaves->read(job->leaves->user, leaf, job->component,
                      brine_cells_of(job->cells, leaf + 1));
}

static void pad_tile(const building *job, brine_coordinate place, float *padded) {
    const ptrdiff_t length = BRINE_SHEET_LENGTH;
    const float *around[3][3];
    for (int32_t i = 0; i < 9; i++) {
        brine_coordinate beside = {place.x + i / 3 - 1, 0, place.z + i % 3 - 1};
        size_t tile = brine_lattice_get(&job->sheet->tiles.numbers, beside);
        around[i / 3][i % 3] = brine_cells_of(job->cells, tile > job->leaves->count ? 0 : tile);
    }
    for (ptrdiff_t row = -1; row < BRINE_SHEET_ROWS + 2; row++, padded += BRINE_SHEET_PITCH) {
        const float *const *along = around[(row + BRINE_SHEET_ROWS) / BRINE_SHEET_ROWS];
        ptrdiff_t first = (row & (BRINE_SHEET_ROWS - 1)) * length;
        padded[0] = along[0][first + length - 1];
        memcpy(padded + 1, along[1] + first, length * sizeof *padded);
        memcpy(padded + 1 + length, along[2] + first, 3 * sizeof *padded);
    }
}

/* First down the rows, which vectorises, and then along them. */
static void bound_blocks(const float *rows, brine_sheet_bound blocks[BLOCK_COLUMNS]) {
    enum {
        WIDTH = BRINE_SHEET_PITCH
    };
    float low[WIDTH], high[WIDTH], rise[2][WIDTH] = {{0}};
    memcpy(low, rows, sizeof low);
    memcpy(high, rows, sizeof high);
    for (const float *row = rows; row < rows + (ptrdiff_t)TAPS * WIDTH; row += WIDTH) {
        const float *before = row > rows ? row - WIDTH : row;
        for (int k = 0; k < WIDTH; k++) {
            low[k] = least(low[k], row[k]);
            high[k] = most(high[k], row[k]);
            rise[0][k] = most(rise[0][k], fabsf(row[k] - before[k]));
        }
        for (int k = 0; k + 1 < WIDTH; k++)
            rise[1][k] = most(rise[1][k], fabsf(row[k + 1] - row[k]));
    }
    for (int block = 0; block < BLOCK_COLUMNS; block++) {
        blocks[block] = no_bound;
        for (int tap = 0, k = block * BRINE_SHEET_BLOCK; tap < TAPS; tap++, k++)
            include(&blocks[block],
                    &(brine_sheet_bound){
                        low[k], high[k], {rise[0][k], tap + 1 < TAPS ? rise[1][k] : 0}});
    }
}

static void fill_tile(void *user, size_t index, int worker) {
    const building *job = user;
    float *padded = job->sheet->values[job->component] + (index + 1) * BRINE_SHEET_FLOATS;
    brine_sheet_bounds *bounds = &job->sheet->bounds[job->component][index + 1];
    pad_tile(job, job->sheet->tiles.places.items[index], padded);
    bounds->whole = no_bound;
    for (size_t row = 0; row < BLOCK_ROWS; row++) {
        bound_blocks(padded + row * BRINE_SHEET_BLOCK * BRINE_SHEET_PITCH, bounds->blocks[row]);
        for (int column = 0; column < BLOCK_COLUMNS; column++)
            include(&bounds->whole, &bounds->blocks[row][column]);
    }
}

/* The spline spills into the tiles around the leaves. */
static bool list_tiles(brine_place_set *tiles, const brine_leaves *leaves) {
    bool ok = brine_lattice_start(&tiles->numbers);
    for (size_t leaf = 0; ok && leaf < leaves->count; leaf++)
        ok = brine_place_set_add(tiles, leaves->places[leaf]);
    for (size_t leaf = 0; ok && leaf < leaves->count; leaf++)
        for (int32_t i = 0; ok && i < 9; i++)
            ok = brine_place_set_add(
                tiles, brine_coordinate_add(leaves->places[leaf],
                                            (brine_coordinate){i / 3 - 1, 0, i % 3 - 1}));
    return ok;
}

static bool build_component(brine_context *context, building *job) {
    brine_sheet *sheet = job->sheet;
    size_t count = sheet->tiles.places.count;
    int c = job->component;
    sheet->values[c] = brine_allocate_buffer(count + 1, sizeof(float[BRINE_SHEET_FLOATS]));
    sheet->bounds[c] = calloc(count + 1, sizeof *sheet->bounds[c]);
    if (!sheet->values[c] || !sheet->bounds[c])
        return false;
    memset(sheet->values[c], 0, sizeof(float[BRINE_SHEET_FLOATS]));
    brine_parallel_for(context, job->leaves->count, read_leaf, job);
    brine_parallel_for(context, count, fill_tile, job);
    return true;
}

brine_sheet *brine_sheet_build(brine_context *context, const brine_leaves *leaves, int components,
                               double cell) {
    building job = {calloc(1, sizeof *job.sheet), leaves,
                    .cells = brine_allocate_buffer(leaves->count + 1, sizeof(float[BRINE_CELLS]))};
    bool ok = job.sheet && job.cells && list_tiles(&job.sheet->tiles, leaves);
    if (ok) {
        job.sheet->cell = cell;
        job.sheet->components = components;
        brine_cells_fill(job.cells, 0, 0);
    }
    for (; ok && job.component < components; job.component++)
        ok = build_component(context, &job);
    free(job.cells);
    if (!ok)
        brine_sheet_destroy(job.sheet);
    return ok ? job.sheet : NULL;
}

void brine_sheet_destroy(void *sheet) {
    brine_sheet *self = sheet;
    for (int c = 0; self && c < self->components; c++) {
        free(self->values[c]);
        free(self->bounds[c]);
    }
    if (self)
        brine_place_set_release(&self->tiles);
    free(self);
}

size_t brine_sheet_bytes(const brine_sheet *sheet) {
    return sizeof *sheet + (sheet->tiles.places.count + 1) * (size_t)sheet->components *
                               (sizeof(float[BRINE_SHEET_FLOATS]) + sizeof(brine_sheet_bounds));
}

/* ---- Ranges ---- */

static int32_t block_at(const brine_sheet *sheet, double coordinate) {
    double cells =
        brine_clamp(coordinate / sheet->cell - 0.5, -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT);
    return (int32_t)floor(cells / BRINE_SHEET_BLOCK);
}

static brine_coordinate tile_of(brine_coordinate block) {
    _Static_assert(BLOCK_ROWS == 4 && BLOCK_COLUMNS == 8, "the shifts divide by these");
    return (brine_coordinate){block.x >> 2, 0, block.z >> 3};
}

static const brine_sheet_bounds *bounds_of(const brine_sheet *sheet, int component,
                                           brine_coordinate tile) {
    return &sheet->bounds[component][brine_lattice_get(&sheet->tiles.numbers, tile)];
}

brine_sheet_bound brine_sheet_range(const brine_sheet *sheet, int component, const brine_box *box) {
    double slack = 1e-6 * sheet->cell; /* a kernel rounds otherwise */
    brine_span blocks = {
        {block_at(sheet, box->low[0] - slack), 0, block_at(sheet, box->low[2] - slack)},
        {block_at(sheet, box->high[0] + slack), 0, block_at(sheet, box->high[2] + slack)}};
    brine_span tiles = {tile_of(blocks.low), tile_of(blocks.high)};
    brine_sheet_bound bound = no_bound;
    if (brine_span_size(&blocks) <= MOST_BLOCKS) {
        BRINE_EACH_CELL (block, blocks)
            include(&bound,
                    &bounds_of(sheet, component, tile_of(block))
                         ->blocks[block.x & (BLOCK_ROWS - 1)][block.z & (BLOCK_COLUMNS - 1)]);
    } else if (brine_span_size(&tiles) <= MOST_TILES) {
        BRINE_EACH_CELL (tile, tiles)
            include(&bound, &bounds_of(sheet, component, tile)->whole);
    } else {
        bound = (brine_sheet_bound){0};
        for (size_t i = 0; i < sheet->tiles.places.count; i++)
            if (brine_span_holds(&tiles, sheet->tiles.places.items[i]))
                include(&bound, &sheet->bounds[component][i + 1].whole);
    }
    return bound;
}
