#include "engine/bridge/fft.h"

#include <kiss_fftr.h>

struct brine_fft {
    size_t size, columns;
    kiss_fft_cfg down;
    kiss_fftr_cfg across;
    float *values;
    kiss_fft_cpx modes[]; /* followed by room for one column */
};

brine_fft *brine_fft_create(int size) {
    size_t rows = (size_t)size, columns = rows / 2 + 1;
    brine_fft *fft = malloc(sizeof *fft + rows * (columns + 1) * sizeof *fft->modes);
    if (!fft)
        return NULL;
    *fft = (brine_fft){rows, columns, kiss_fft_alloc(size, 1, NULL, NULL),
                       kiss_fftr_alloc(size, 1, NULL, NULL), calloc(rows * rows, sizeof(float))};
    if (fft->down && fft->across && fft->values)
        return fft;
    brine_fft_destroy(fft);
    return NULL;
}

void brine_fft_destroy(brine_fft *fft) {
    if (!fft)
        return;
    kiss_fft_free(fft->down);
    kiss_fftr_free(fft->across);
    free(fft->values);
    free(fft);
}

brine_complex *brine_fft_clear(brine_fft *fft) {
    return memset(fft->modes, 0, fft->size * fft->columns * sizeof *fft->modes);
}

const float *brine_fft_synthesize(brine_fft *fft) {
    kiss_fft_cpx *column = fft->modes + fft->size * fft->columns;
    for (size_t x = 0; x < fft->columns; x++) {
        kiss_fft_stride(fft->down, fft->modes + x, column, (int)fft->columns);
        for (size_t y = 0; y < fft->size; y++)
            fft->modes[y * fft->columns + x] = column[y];
    }
    for (size_t y = 0; y < fft->size; y++)
        kiss_fftri(fft->across, fft->modes + y * fft->columns, fft->values + y * fft->size);
    return fft->values;
}
