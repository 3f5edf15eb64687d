/* A spectrum as bands of wavelength, each six times shorter than the last. The edges depend on the
 * spectrum alone, so more detail only adds shorter waves.
 *
 * A band has two periodic tiles of waves, turned against each other and of unrelated sizes. They
 * are mixed by the cosine and sine of an angle that wanders at random over the sea. That keeps the
 * variance everywhere, and leaves no distance at which either tile repeats. */
#pragma once

#include "nodes/ocean/measures.h"
#include "nodes/ocean/spectrum.h"

enum {
    BRINE_MAX_BANDS = 12,
    BRINE_TILE_SIZE = 256,                  /* texels; the shortest wave spans at least four */
    BRINE_TILE_PITCH = BRINE_TILE_SIZE + 4, /* with the wrapped border that a cubic needs */
    BRINE_MODE_COLUMNS = BRINE_TILE_SIZE / 4,
    BRINE_MODE_ROWS = 2 * BRINE_MODE_COLUMNS,
    BRINE_DEPTH_KNOTS = 4,
};

/* The modes that have n periods down a tile, and from 0 up across it. Each is two opposite waves,
 * whose heights are amplitude * cos(k.x + 2 pi (phase - rate * t)). */
typedef struct brine_mode_row {
    float amplitude[2][BRINE_MODE_COLUMNS];
    float phase[2][BRINE_MODE_COLUMNS]; /* turns */
    float rate[2][BRINE_MODE_COLUMNS];  /* turns per second */
    float lean[BRINE_MODE_COLUMNS]; /* coth(k * depth) / k: times k, sideways over upward motion */
} brine_mode_row;

typedef struct brine_tile {
    double to_texels[2][2]; /* from world x and z */
    brine_mode_row *rows;   /* row n is at n + BRINE_MODE_COLUMNS */
} brine_tile;

typedef struct brine_band {
    brine_tile tiles[2];
    uint32_t mixing_seed;
    /* Wavenumbers between which the waves' decay with depth is interpolated, in their logarithm. */
    double knots[BRINE_DEPTH_KNOTS];
    brine_interval wavenumbers; /* the interpolation is clamped to this range */
    brine_measures measures;
} brine_band;

typedef struct brine_cascade {
    brine_key key;
    brine_water water;
    brine_band bands[BRINE_MAX_BANDS]; /* those that have any waves, from long to short */
    int band_count;
    brine_mode_row *memory;
} brine_cascade;

typedef struct brine_cascade_plan {
    brine_spectrum spectrum;
    brine_water water;
    brine_interval wavelengths; /* the range of waves to keep */
    uint64_t seed;
    /* The frequency that sets the bands, if not the spectrum's peak; else 0. A spectrum that is
     * keyed must keep its modes, and change only their amplitudes. */
    double lowest_peak;
} brine_cascade_plan;

/* The cascade is shared through the context, and lasts as long as the snapshot. */
const brine_cascade *brine_cascade_prepare(const brine_setup *setup, const brine_cascade_plan *plan,
                                           brine_error *error);

/* The wavevector of the mode in this column and row. */
static inline void brine_mode_wavevector(const brine_tile *tile, int column, int row, double k[2]) {
    for (int axis = 0; axis < 2; axis++)
        k[axis] = (column * tile->to_texels[0][axis] + row * tile->to_texels[1][axis]) * 2 *
                  BRINE_PI / BRINE_TILE_SIZE;
}
