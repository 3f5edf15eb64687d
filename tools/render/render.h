/* A ray tracer for water. It is a host like any other, and sees only brine.h. */
#pragma once

#include "brine.h"

typedef struct render_request {
    brine_context *context;
    const brine_graph *graph;
    const char *output;
    double time;
    int width, height, samples;
} render_request;

typedef struct render_image {
    int width, height;
    float *pixels;   /* linear red, green and blue, from the top row down; the caller frees them */
    double exposure; /* stops */
} render_image;

bool render(const render_request *request, render_image *image, brine_error *error);

/* Three bytes a pixel: exposed, tone-mapped and sRGB. */
void render_display(const render_image *image, unsigned char *bytes);

/* PNG is as displayed; EXR is linear. */
bool render_write_png(const char *path, const render_image *image, brine_error *error);
bool render_write_exr(const char *path, const render_image *image, brine_error *error);

/* Returns false. */
bool render_fail(brine_error *error, const char *message, const char *detail);
