/* From a tile's modes to its texels. The first pass transforms along the modes' rows; the second
 * along their columns, two real components at a time as the parts of one complex signal. So a row
 * of texels runs along the tile's second axis. This is the FFT synthesis of Tessendorf, Simulating
 * Ocean Water, 2001. */
#include "nodes/ocean/modes.h"

#include "engine/base/memory.h"

enum {
    BLOCKS = BRINE_TILE_SIZE / BRINE_LANES
};

typedef struct workspace {
    vcomplex lines[3][BRINE_FFT_SIZE];
    vcomplex halfway[BLOCKS][3][BRINE_MODE_COLUMNS]; /* by block of positions, component, column */
    brine_synthesis_tables tables;
} workspace;

static void advance_columns(const brine_tile_order *order, workspace *space, size_t column) {
    const brine_tile tile = *order->tile; /* which no store can then change */
    const brine_tile_order own = {order->cascade, order->band, &tile, order->recipe};
    for (int row = -BRINE_MODE_COLUMNS; row < BRINE_MODE_COLUMNS; row++) {
        vcomplex values[3];
        brine_advance_modes(&own, space->tables.gains, row, column, values);
        for (int c = 0; c < 3; c++)
            space->lines[c][row & (BRINE_FFT_SIZE - 1)] = values[c];
    }
}

/* ---- Transforming ---- */

BRINE_INLINE void transpose(vfloat rows[BRINE_LANES]) {
#pragma GCC unroll 4
    for (int span = 1; span < BRINE_LANES; span *= 2) {
        vfloat next[BRINE_LANES];
#pragma GCC unroll 16
        for (size_t i = 0; i < BRINE_LANES; i++)
            next[i] = valternate(rows[2 * i % BRINE_LANES], rows[2 * i % BRINE_LANES + 1],
                                 i >= BRINE_LANES / 2);
#pragma GCC unroll 16
        for (size_t i = 0; i < BRINE_LANES; i++)
            rows[i] = next[i];
    }
}

/* Positions take the lanes from which a quad transposition puts them in order. */
static void turn_block(const vcomplex *line, size_t block, vcomplex *into) {
#pragma GCC unroll 2
    for (int part = 0; part < 2; part++) {
        vfloat rows[BRINE_LANES];
        const vcomplex *first = line + brine_fft_place(block * BRINE_LANES);
#pragma GCC unroll 16
        for (size_t lane = 0; lane < BRINE_LANES; lane++) {
            const vcomplex *item = first + brine_fft_place(lane % 4 * BRINE_QUADS + lane / 4);
            rows[lane] = part ? item->imaginary : item->real;
        }
        transpose(rows);
#pragma GCC unroll 16
        for (size_t lane = 0; lane < BRINE_LANES; lane++)
            *(part ? &into[lane].imaginary : &into[lane].real) = rows[lane];
    }
}

/* Two neighbouring blocks share the transform of their third components. */
static void write_blocks(brine_tile_order *order, const workspace *space, size_t block,
                         vfloat most[3]) {
    for (size_t row = 0; row < BRINE_TILE_SIZE; row++) {
        size_t place = brine_fft_place(row);
        float *texels = order->texels + 4 * (row * BRINE_TILE_PITCH + block * BRINE_LANES);
        vcomplex third = space->lines[2][place];
#pragma GCC unroll 2
        for (size_t side = 0; side < 2; side++) {
            vcomplex pair = space->lines[side][place];
            vfloat values[] = {pair.real, pair.imaginary, side ? third.imaginary : third.real, {0}};
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++)
                most[c] = vmax(most[c], vabs(values[c]));
            vquad_transpose(values);
#pragma GCC unroll 4
            for (size_t k = 0; k < 4; k++)
                vstream(texels + (4 * side + k) * BRINE_LANES, values[k]);
        }
    }
}

static void wrap_border(float *texels) {
    const size_t row = (size_t)4 * BRINE_TILE_PITCH, side = (size_t)4 * BRINE_TILE_SIZE;
    for (float *start = texels; start < texels + BRINE_TILE_SIZE * row; start += row)
        memcpy(start + side, start, (row - side) * sizeof(float));
    memcpy(texels + BRINE_TILE_SIZE * row, texels,
           (BRINE_TILE_PITCH - BRINE_TILE_SIZE) * row * sizeof(float));
}

BRINE_DISPATCHED(void, brine_synthesize, (brine_isa isa, brine_tile_order *order), (isa, order),
                 isa) {
    workspace *space = brine_allocate_buffer(1, sizeof *space);
    if (!space)
        return;
    brine_fill_synthesis_tables(&space->tables);
    BRINE_EACH_VECTOR (column, BRINE_MODE_COLUMNS) {
        advance_columns(order, space, column);
        for (int c = 0; c < 3; c++) {
            brine_fft(space->lines[c], &space->tables.roots);
            for (size_t block = 0; block < BLOCKS; block++)
                turn_block(space->lines[c], block, space->halfway[block][c] + column);
        }
    }
    vfloat most[3] = {{0}};
    for (size_t block = 0; block < BLOCKS; block += 2) {
        vcomplex(*own)[3][BRINE_MODE_COLUMNS] = space->halfway + block;
        brine_fft_pair(own[0][0], own[0][1], space->lines[0], &space->tables.roots);
        brine_fft_pair(own[1][0], own[1][1], space->lines[1], &space->tables.roots);
        brine_fft_pair(own[0][2], own[1][2], space->lines[2], &space->tables.roots);
        write_blocks(order, space, block, most);
    }
    vfinish_streaming();
    wrap_border(order->texels);
    for (int c = 0; c < 3; c++)
        for (int lane = 0; lane < BRINE_LANES; lane++)
            order->most[c] = fmaxf(order->most[c], most[c][lane]);
    free(space);
    order->done = true;
}
