/* A tile's modes at a time, as the components that a recipe asks for. */
#pragma once

#include "nodes/ocean/fft.h"
#include "nodes/ocean/textures.h"

#include <stdlib.h>

/* A vector of modes from one row. */
typedef struct brine_modes {
    const brine_mode_row *row;
    size_t column;
    vfloat kx, kz, gain;
} brine_modes;

/* `turns` is added to the phase. */
BRINE_INLINE vcomplex brine_wave_at(const brine_modes *modes, int way, double time, vfloat turns) {
    vdouble elapsed = vdouble_scale(vwiden(vload(modes->row->rate[way] + modes->column)), time);
    vfloat fraction = vnarrow(vdouble_subtract(elapsed, vdouble_floor(elapsed)));
    vcomplex wave;
    vsincos_turns(vload(modes->row->phase[way] + modes->column) - fraction + turns, &wave.imaginary,
                  &wave.real);
    return vcomplex_scale(wave, vload(modes->row->amplitude[way] + modes->column));
}

/* In turns per second, as the drifting water feels it. */
BRINE_INLINE vfloat brine_own_rate(const brine_modes *modes, int way, const brine_water *water) {
    return vload(modes->row->rate[way] + modes->column) -
           vfma(modes->kx, vsplat((float)(water->current[0] / (2 * BRINE_PI))),
                modes->kz * (float)(water->current[1] / (2 * BRINE_PI)));
}

BRINE_INLINE vfloat brine_squared_wavenumber(const brine_modes *modes) {
    return vfma(modes->kx, modes->kx, modes->kz * modes->kz);
}

static inline vfloat brine_knot_weight(const brine_band *band, int knot, vfloat k) {
    vfloat held = vclamp(k, (float)band->wavenumbers.low, (float)band->wavenumbers.high);
    vfloat weight = vsplat(1), logarithm = vlog(held);
    for (int other = 0; other < BRINE_DEPTH_KNOTS; other++)
        if (other != knot)
            weight *= (logarithm - logf((float)band->knots[other])) /
                      logf((float)(band->knots[knot] / band->knots[other]));
    return weight;
}

/* Sideways motion leads the height by a quarter turn, which takes water toward the crests. */
BRINE_INLINE void brine_find_motion(const brine_tile_order *order, const brine_modes *modes,
                                    vcomplex into[3]) {
    const brine_recipe *recipe = order->recipe;
    vcomplex sum = {{0}};
#pragma GCC unroll 2
    for (int way = 0; way < 2; way++) {
        vcomplex wave = brine_wave_at(modes, way, recipe->time, vsplat(0));
        for (int i = 0; i < recipe->order; i++)
            wave =
                vcomplex_scale(vtimes_i(wave), brine_own_rate(modes, way, &order->cascade->water) *
                                                   (float)(-2 * BRINE_PI));
        sum = vcomplex_add(sum, wave);
    }
    vfloat gain = modes->gain;
    if (recipe->knot)
        gain *=
            brine_knot_weight(order->band, recipe->knot, vsqrt(brine_squared_wavenumber(modes)));
    vfloat lean = vload(modes->row->lean + modes->column) * (float)recipe->chop;
    into[0] = vcomplex_scale(sum, gain);
    into[1] = vcomplex_scale(vtimes_i(into[0]), lean * modes->kx);
    into[2] = vcomplex_scale(vtimes_i(into[0]), lean * modes->kz);
}

BRINE_INLINE void brine_find_history(const brine_tile_order *order, const brine_modes *modes,
                                     vcomplex into[3]) {
    const float highest = (float)(2 * BRINE_PI / BRINE_SHORTEST_BREAKER);
    vfloat square = brine_squared_wavenumber(modes);
    vfloat gain = vwhere(square <= highest * highest,
                         modes->gain * square * vload(modes->row->lean + modes->column));
    for (int c = 0; c < 3; c++) {
        vcomplex waves[2];
        for (int way = 0; way < 2; way++)
            waves[way] = brine_wave_at(modes, way, order->recipe->time,
                                       brine_own_rate(modes, way, &order->cascade->water) *
                                           (float)order->recipe->ages[c]);
        into[c] = vcomplex_scale(vcomplex_add(waves[0], waves[1]), gain);
    }
}

/* What the modes in a row and a vector of columns give. `gains` are those of
 * brine_synthesis_tables; half is taken here, for the second pass. */
BRINE_INLINE void brine_advance_modes(const brine_tile_order *order, const float *gains, int row,
                                      size_t column, vcomplex values[3]) {
    double across[2], down[2];
    brine_mode_wavevector(order->tile, 1, 0, across);
    brine_mode_wavevector(order->tile, 0, 1, down);
    vfloat columns = vfrom_int(vlane_numbers() + (int32_t)column);
    brine_modes modes = {&order->tile->rows[row + BRINE_MODE_COLUMNS], column,
                         columns * (float)across[0] + (float)(row * down[0]),
                         columns * (float)across[1] + (float)(row * down[1]),
                         vload(gains + column) * (gains[abs(row)] / 2)};
    if (!vany(vload(modes.row->lean + column) > 0))
        values[0] = values[1] = values[2] = (vcomplex){vsplat(0), vsplat(0)};
    else if (order->recipe->is_history)
        brine_find_history(order, &modes, values);
    else
        brine_find_motion(order, &modes, values);
}

typedef struct brine_synthesis_tables {
    brine_fft_roots roots;
    float gains[BRINE_MODE_ROWS]; /* by periods; they undo the smoothing of a B-spline */
} brine_synthesis_tables;

static inline void brine_fill_synthesis_tables(brine_synthesis_tables *tables) {
    brine_fft_find_roots(&tables->roots);
    for (size_t periods = 0; periods < BRINE_MODE_ROWS; periods++)
        tables->gains[periods] = 3 / (2 + tables->roots.cosine[periods]);
}
