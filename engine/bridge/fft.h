/* The inverse Fourier transform of a square, real field, by FFTW or by KISS FFT. */
#pragma once

#include <stdbool.h>

typedef struct brine_complex {
    float real, imaginary;
} brine_complex;

typedef struct brine_fft brine_fft;

/* For `size` by `size` values; `size` is even. One thread may use it at a time. */
brine_fft *brine_fft_create(int size);
void brine_fft_destroy(brine_fft *fft);

/* `size` rows of size / 2 + 1 modes, all set to 0, for the caller to fill. */
brine_complex *brine_fft_clear(brine_fft *fft);
/* The sum of mode * exp(+i k.x), unscaled, as `size` rows. It lasts until the next call. */
const float *brine_fft_synthesize(brine_fft *fft);
