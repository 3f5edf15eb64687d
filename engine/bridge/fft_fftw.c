#include "engine/bridge/fft.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

struct brine_fft {
    size_t mode_count;
    fftwf_complex *modes;
    float *values;
    fftwf_plan plan;
};

brine_fft *brine_fft_create(int size) {
    brine_fft *fft = calloc(1, sizeof *fft);
    if (!fft)
        return NULL;
    fft->mode_count = (size_t)size * (size_t)(size / 2 + 1);
    fft->modes = fftwf_alloc_complex(fft->mode_count);
    fft->values = fftwf_alloc_real((size_t)size * (size_t)size);
    fftwf_make_planner_thread_safe();
    /* A measured plan would round differently from run to run. */
    if (fft->modes && fft->values)
        fft->plan = fftwf_plan_dft_c2r_2d(size, size, fft->modes, fft->values, FFTW_ESTIMATE);
    if (fft->plan)
        return fft;
    brine_fft_destroy(fft);
    return NULL;
}

void brine_fft_destroy(brine_fft *fft) {
    if (!fft)
        return;
    if (fft->plan)
        fftwf_destroy_plan(fft->plan);
    fftwf_free(fft->modes);
    fftwf_free(fft->values);
    free(fft);
}

brine_complex *brine_fft_clear(brine_fft *fft) {
    return memset(fft->modes, 0, fft->mode_count * sizeof *fft->modes);
}

const float *brine_fft_synthesize(brine_fft *fft) {
    fftwf_execute(fft->plan);
    return fft->values;
}
