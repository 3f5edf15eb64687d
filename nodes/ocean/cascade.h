/* A sea as bands of wavelength. Each band's variance is split among a few periodic tiles, turned
 * against each other and of unrelated sizes, so that their sum never repeats. The bands' edges
 * depend on the peak alone, so more detail only adds shorter waves. */
#pragma once

#include "brine_node.h"
#include "engine/bridge/fft.h"
#include "nodes/ocean/spectrum.h"

enum {
    BRINE_MAX_BANDS = 7,
    BRINE_MAX_TILES = 2 * BRINE_MAX_BANDS + 1,
    BRINE_TILE_SIZE = 256,                  /* texels; the shortest wave spans at least four */
    BRINE_TILE_PITCH = BRINE_TILE_SIZE + 3, /* with the wrapped border that a cubic needs */
};

/* Two opposite waves. Their height is the real part of
 * 2 * (forward * exp(-i w t) + conj(backward) * exp(i w t)) * exp(i k.x). */
typedef struct brine_mode {
    int16_t column, row; /* periods across the tile; the column is never negative */
    brine_complex forward, backward;
    double frequency;
    float lean[2]; /* horizontal over vertical motion, along world x and z */
    float gain;    /* undoes the smoothing of a cubic B-spline */
} brine_mode;

typedef struct brine_tile {
    double to_texels[2][2]; /* from world x and z */
    brine_mode *modes;
    size_t mode_count;
} brine_tile;

typedef struct brine_band {
    int first_tile, tile_count;
    double wavelength; /* a typical one, by which the band fades with width and with depth */
    double shortest;
    double height_variance, slope_variance;
    double strain_variance; /* of the horizontal motion */
    double speed_variance;
    double mean_drop; /* how far chop lowers the mean level, in metres */
} brine_band;

typedef struct brine_cascade {
    brine_band bands[BRINE_MAX_BANDS];
    brine_tile tiles[BRINE_MAX_TILES];
    int band_count, tile_count;
} brine_cascade;

/* Both of these are shared through the context, and last as long as the snapshot. */
const brine_cascade *brine_cascade_prepare(const brine_setup *setup, brine_error *error);

/* B-spline coefficients at one time. A texel is four floats: motion along y, x and z, and 0.
 * Texel (column, row) is stored at (column + 1, row + 1). */
typedef struct brine_sea_state {
    float *texels[BRINE_MAX_TILES];
    float most[BRINE_MAX_BANDS][2]; /* bounds on the vertical, and on each horizontal, component */
} brine_sea_state;

/* The displacement, or its rate of change. */
const brine_sea_state *brine_sea_state_prepare(const brine_setup *setup,
                                               const brine_cascade *cascade, double time, bool rate,
                                               brine_error *error);
