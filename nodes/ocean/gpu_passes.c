/* The passes of synthesis.c, as tasks. Each does one mode or one line, and the lowest part of its
 * index goes along the rows in memory. */
#include "engine/device/task.h"
#include "nodes/ocean/gpu_synthesis.h"

static vcomplex load(brine_complex item) {
    return (vcomplex){vsplat(item.real), vsplat(item.imaginary)};
}

static brine_complex narrow(vcomplex item) {
    return (brine_complex){item.real[0], item.imaginary[0]};
}

BRINE_TASK(advance_modes, brine_synthesis_job) {
    uint32_t column = index % BRINE_MODE_COLUMNS,
             tile = index / BRINE_MODE_COLUMNS / BRINE_MODE_ROWS;
    int row = (int)(index / BRINE_MODE_COLUMNS % BRINE_MODE_ROWS) - BRINE_MODE_COLUMNS;
    const brine_band *band = &job->cascade->bands[tile / 2];
    vcomplex values[3];
    brine_advance_modes(
        &(brine_tile_order){job->cascade, band, &band->tiles[tile % 2], &job->recipe},
        job->tables.gains, row, column, values);
    for (int c = 0; c < 3; c++)
        job->lines[tile].items[c][row & (BRINE_FFT_SIZE - 1)][column] = narrow(values[c]);
}

BRINE_TASK(transform_columns, brine_synthesis_job) {
    uint32_t column = index % BRINE_MODE_COLUMNS, rest = index / BRINE_MODE_COLUMNS;
    brine_complex(*items)[BRINE_MODE_COLUMNS] = job->lines[rest / 3].items[rest % 3];
    vcomplex line[BRINE_FFT_SIZE];
    for (int row = -BRINE_MODE_COLUMNS; row < BRINE_MODE_COLUMNS; row++)
        line[row & (BRINE_FFT_SIZE - 1)] = load(items[row & (BRINE_FFT_SIZE - 1)][column]);
    brine_fft(line, &job->tables.roots);
    for (size_t position = 0; position < BRINE_FFT_SIZE; position++)
        items[position][column] = narrow(line[brine_fft_place(position)]);
}

/* With its copies in the border. */
static void write_pair(float *texels, size_t row, size_t position, brine_complex pair) {
    for (size_t y = row; y < BRINE_TILE_PITCH; y += BRINE_TILE_SIZE)
        for (size_t x = position; x < BRINE_TILE_PITCH; x += BRINE_TILE_SIZE)
            memcpy(texels + 4 * (y * BRINE_TILE_PITCH + x), &pair, sizeof pair);
}

/* A texel's first two components share a transform, and its third has one to itself. */
BRINE_TASK(transform_rows, brine_synthesis_job) {
    uint32_t position = index % BRINE_FFT_SIZE, half = index / BRINE_FFT_SIZE % 2,
             tile = index / BRINE_FFT_SIZE / 2;
    vcomplex pair[2][BRINE_MODE_COLUMNS], line[BRINE_FFT_SIZE];
    for (size_t column = 0; column < BRINE_MODE_COLUMNS; column++) {
        pair[0][column] = load(job->lines[tile].items[half ? 2 : 0][position][column]);
        pair[1][column] =
            load(half ? (brine_complex){0} : job->lines[tile].items[1][position][column]);
    }
    brine_fft_pair(pair[0], pair[1], line, &job->tables.roots);
    vfloat most[2] = {{0}};
    for (size_t row = 0; row < BRINE_TILE_SIZE; row++) {
        vcomplex texel = line[brine_fft_place(row)];
        most[0] = vmax(most[0], vabs(texel.real));
        most[1] = vmax(most[1], vabs(texel.imaginary));
        write_pair(job->texels + (size_t)tile * BRINE_TILE_FLOATS + (half ? 2 : 0), row, position,
                   narrow(texel));
    }
    brine_task_report(brine_magnitude_slot(tile, 2 * half), ((vuint)most[0])[0]);
    if (!half)
        brine_task_report(brine_magnitude_slot(tile, 1), ((vuint)most[1])[0]);
}
