/* What gpu_synthesis.c gives its three tasks. The pointers are addresses on the GPU. */
#pragma once

#include "nodes/ocean/modes.h"

typedef struct brine_complex {
    float real, imaginary;
} brine_complex;

/* One tile between the passes: by component, by row or position, and by column. */
typedef struct brine_tile_lines {
    brine_complex items[3][BRINE_FFT_SIZE][BRINE_MODE_COLUMNS];
} brine_tile_lines;

typedef struct brine_synthesis_job {
    const brine_cascade *cascade;
    brine_recipe recipe;
    brine_synthesis_tables tables;
    brine_tile_lines *lines;
    float *texels; /* tile after tile */
} brine_synthesis_job;

/* Where the report has the bits of a component's greatest magnitude. */
static inline uint32_t brine_magnitude_slot(uint32_t tile, uint32_t component) {
    return 1 + 3 * tile + component;
}
