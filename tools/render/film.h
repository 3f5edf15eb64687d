/* The samples that each pixel has taken, and whether it needs more. */
#pragma once

#include "tools/render/color.h"
#include "tools/render/render.h"

/* Samples are spread better than by chance, so noise is judged between batches of them. */
enum {
    RENDER_BATCH = 4
};

/* What a camera's ray meets first, over all its forks. */
typedef struct render_sample {
    rgb albedo, normal;
    float alpha;
    /* The share that met a shadow catcher, and the luminance that would be there with no shadows.
     */
    float caught, unshadowed;
} render_sample;

typedef struct render_pixel {
    rgb sum;
    render_sample first;  /* summed */
    float shadowed;       /* the luminance that its shadow catchers have */
    float batch, squares; /* the current batch's mean luminance, and the squares of those before */
    int count;
    float error; /* the variance of its mean, as displayed */
    bool is_done;
} render_pixel;

typedef struct render_film {
    int width, height;
    render_pixel *pixels;
    float *mattes; /* summed, with one for each element in each pixel; may be NULL */
} render_film;

static inline void render_pixel_add(render_pixel *pixel, rgb light, const render_sample *first,
                                    rgb caught) {
    pixel->first.albedo += first->albedo;
    pixel->first.normal += first->normal;
    pixel->first.alpha += first->alpha;
    pixel->first.caught += first->caught;
    pixel->first.unshadowed += first->unshadowed;
    pixel->shadowed += luminance(caught);
    light = rgb_select(light * 0 == 0, light, grey(0)); /* in case a field has no value there */
    pixel->sum += light;
    pixel->batch += luminance(light + caught) / RENDER_BATCH;
    if (++pixel->count % RENDER_BATCH)
        return;
    pixel->squares += pixel->batch * pixel->batch;
    pixel->batch = 0;
}

/* Marks the pixels that are smooth enough, with their neighbours, and returns how many are not. */
size_t render_film_judge(const render_film *film, double exposure, double noise);

/* A pixel with no samples takes those of the corner of its block of 2, 4 or 8. */
void render_film_develop(const render_film *film, render_image *image);

/* About what the default view makes of exposed light, from 0 to 1. Noise is judged by it. */
float render_tone(float light);
