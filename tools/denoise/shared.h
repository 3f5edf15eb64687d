/* What brine and brine-denoise share: a file in memory, which is the second's standard input. */
#pragma once

#include <stddef.h>

typedef struct denoise_job {
    size_t width, height;
    int threads;
    float scale; /* brings a white card's radiance to about 1; it is fixed, so nothing flickers */
    char message[512]; /* why it failed */
    /* Three floats a pixel of the colour, then of the albedo and the normal. The first is replaced.
     */
    float pictures[];
} denoise_job;

enum {
    DENOISE_PICTURES = 3
};

/* Exit statuses. */
enum {
    DENOISE_DONE,
    DENOISE_FAILED,
    DENOISE_ABSENT /* Open Image Denoise is not installed */
};
