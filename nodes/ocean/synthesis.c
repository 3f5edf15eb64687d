/* From a tile's modes to its texels. The first pass transforms along the modes' rows; the second
 * along their columns, two real components at a time as the parts of one complex signal. So a row
 * of texels runs along the tile's second axis. This is the FFT synthesis of Tessendorf, Simulating
 * Ocean Water, 2001. */
#include "nodes/ocean/fft.h"
#include "nodes/ocean/textures.h"

#include "engine/base/memory.h"

enum {
    BLOCKS = BRINE_TILE_SIZE / BRINE_LANES
};

typedef struct workspace {
    vcomplex lines[3][BRINE_FFT_SIZE];
    vcomplex halfway[BLOCKS][3][BRINE_MODE_COLUMNS]; /* by block of positions, component, column */
    brine_fft_roots roots;
    float gain[BRINE_MODE_ROWS]; /* by periods; undoes the smoothing of a B-spline */
} workspace;

/* A vector of modes from one row. */
typedef struct modes {
    const brine_mode_row *row;
    size_t column;
    vfloat kx, kz, gain;
} modes;

/* ---- Advancing the modes ---- */

/* `turns` is added to the phase. */
BRINE_INLINE vcomplex wave_at(const modes *modes, int way, double time, vfloat turns) {
    vdouble elapsed = vdouble_scale(vwiden(vload(modes->row->rate[way] + modes->column)), time);
    vfloat fraction = vnarrow(vdouble_subtract(elapsed, vdouble_floor(elapsed)));
    vcomplex wave;
    vsincos_turns(vload(modes->row->phase[way] + modes->column) - fraction + turns, &wave.imaginary,
                  &wave.real);
    return vcomplex_scale(wave, vload(modes->row->amplitude[way] + modes->column));
}

/* In turns per second, as the drifting water feels it. */
BRINE_INLINE vfloat own_rate(const modes *modes, int way, const brine_water *water) {
    return vload(modes->row->rate[way] + modes->column) -
           vfma(modes->kx, vsplat((float)(water->current[0] / (2 * BRINE_PI))),
                modes->kz * (float)(water->current[1] / (2 * BRINE_PI)));
}

BRINE_INLINE vfloat squared_wavenumber(const modes *modes) {
    return vfma(modes->kx, modes->kx, modes->kz * modes->kz);
}

static vfloat knot_weight(const brine_band *band, int knot, vfloat k) {
    vfloat held = vclamp(k, (float)band->wavenumbers.low, (float)band->wavenumbers.high);
    vfloat weight = vsplat(1), logarithm = vlog(held);
    for (int other = 0; other < BRINE_DEPTH_KNOTS; other++)
        if (other != knot)
            weight *= (logarithm - logf((float)band->knots[other])) /
                      logf((float)(band->knots[knot] / band->knots[other]));
    return weight;
}

/* Sideways motion leads the height by a quarter turn, which takes water toward the crests. */
BRINE_INLINE void find_motion(const brine_tile_order *order, const modes *modes, vcomplex into[3]) {
    const brine_recipe *recipe = order->recipe;
    vcomplex sum = {{0}};
#pragma GCC unroll 2
    for (int way = 0; way < 2; way++) {
        vcomplex wave = wave_at(modes, way, recipe->time, vsplat(0));
        for (int i = 0; i < recipe->order; i++)
            wave = vcomplex_scale(vtimes_i(wave), own_rate(modes, way, &order->cascade->water) *
                                                      (float)(-2 * BRINE_PI));
        sum = vcomplex_add(sum, wave);
    }
    vfloat gain = modes->gain;
    if (recipe->knot)
        gain *= knot_weight(order->band, recipe->knot, vsqrt(squared_wavenumber(modes)));
    vfloat lean = vload(modes->row->lean + modes->column) * (float)recipe->chop;
    into[0] = vcomplex_scale(sum, gain);
    into[1] = vcomplex_scale(vtimes_i(into[0]), lean * modes->kx);
    into[2] = vcomplex_scale(vtimes_i(into[0]), lean * modes->kz);
}

BRINE_INLINE void find_history(const brine_tile_order *order, const modes *modes,
                               vcomplex into[3]) {
    const float highest = (float)(2 * BRINE_PI / BRINE_SHORTEST_BREAKER);
    vfloat square = squared_wavenumber(modes);
    vfloat gain = vwhere(square <= highest * highest,
                         modes->gain * square * vload(modes->row->lean + modes->column));
    for (int c = 0; c < 3; c++) {
        vcomplex waves[2];
        for (int way = 0; way < 2; way++)
            waves[way] = wave_at(modes, way, order->recipe->time,
                                 own_rate(modes, way, &order->cascade->water) *
                                     (float)order->recipe->ages[c]);
        into[c] = vcomplex_scale(vcomplex_add(waves[0], waves[1]), gain);
    }
}

/* The gain has a half in it, for the second pass. */
static void advance_columns(const brine_tile_order *order, workspace *space, size_t column) {
    double across[2], down[2];
    brine_mode_wavevector(order->tile, 1, 0, across);
    brine_mode_wavevector(order->tile, 0, 1, down);
    vfloat columns = vfrom_int(vlane_numbers() + (int32_t)column);
    for (int row = -BRINE_MODE_COLUMNS; row < BRINE_MODE_COLUMNS; row++) {
        modes modes = {&order->tile->rows[row + BRINE_MODE_COLUMNS], column,
                       columns * (float)across[0] + (float)(row * down[0]),
                       columns * (float)across[1] + (float)(row * down[1]),
                       vload(space->gain + column) * (space->gain[abs(row)] / 2)};
        vcomplex values[3];
        if (!vany(vload(modes.row->lean + column) > 0))
            values[0] = values[1] = values[2] = (vcomplex){vsplat(0), vsplat(0)};
        else if (order->recipe->is_history)
            find_history(order, &modes, values);
        else
            find_motion(order, &modes, values);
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

/* Leaves twice the real part of `a`'s transform in the real parts, and `b`'s in the imaginary. */
static void transform_pair(const vcomplex *a, const vcomplex *b, vcomplex *line,
                           const brine_fft_roots *roots) {
    line[0] = (vcomplex){2 * a->real, 2 * b->real};
    line[BRINE_FFT_SIZE - BRINE_MODE_COLUMNS] = (vcomplex){{0}};
    for (size_t m = 1; m < BRINE_MODE_COLUMNS; m++) {
        line[m] = vcomplex_add(a[m], vtimes_i(b[m]));
        line[BRINE_FFT_SIZE - m] = vcomplex_add(vconjugate(a[m]), vtimes_i(vconjugate(b[m])));
    }
    brine_fft(line, roots);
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
    brine_fft_find_roots(&space->roots);
    for (size_t periods = 0; periods < BRINE_MODE_ROWS; periods++)
        space->gain[periods] = 3 / (2 + space->roots.cosine[periods]);
    BRINE_EACH_VECTOR (column, BRINE_MODE_COLUMNS) {
        advance_columns(order, space, column);
        for (int c = 0; c < 3; c++) {
            brine_fft(space->lines[c], &space->roots);
            for (size_t block = 0; block < BLOCKS; block++)
                turn_block(space->lines[c], block, space->halfway[block][c] + column);
        }
    }
    vfloat most[3] = {{0}};
    for (size_t block = 0; block < BLOCKS; block += 2) {
        vcomplex(*own)[3][BRINE_MODE_COLUMNS] = space->halfway + block;
        transform_pair(own[0][0], own[0][1], space->lines[0], &space->roots);
        transform_pair(own[1][0], own[1][1], space->lines[1], &space->roots);
        transform_pair(own[0][2], own[1][2], space->lines[2], &space->roots);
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
