/* The samples that each pixel has taken, and whether it needs more. */
#pragma once

#include "tools/render/color.h"
#include "tools/render/render.h"

/* Samples are spread better than by chance, so noise is judged between batches of them. */
enum {
    RENDER_BATCH = 8
};

typedef struct render_pixel {
    rgb sum;
    float batch, squares; /* the current batch's mean luminance, and the squares of those before */
    int count;
    float error; /* the variance of its mean, as displayed */
    bool is_done;
} render_pixel;

typedef struct render_film {
    int width, height;
    render_pixel *pixels;
} render_film;

static inline void render_pixel_add(render_pixel *pixel, rgb light) {
    light = rgb_select(light * 0 == 0, light, grey(0)); /* in case a field has no value there */
    pixel->sum += light;
    pixel->batch += luminance(light) / RENDER_BATCH;
    if (++pixel->count % RENDER_BATCH)
        return;
    pixel->squares += pixel->batch * pixel->batch;
    pixel->batch = 0;
}

/* Marks the pixels that are smooth enough, with their neighbours, and returns how many are not. */
size_t render_film_judge(const render_film *film, double exposure, double noise);

/* A pixel with no samples takes those of the corner of its block of 2, 4 or 8. */
void render_film_develop(const render_film *film, render_image *image);

/* From exposed light to the display's values, from 0 to 1. */
float render_tone(float light);
