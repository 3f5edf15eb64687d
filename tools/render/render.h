/* A path tracer for water. It is a host like any other, and sees only brine.h. */
#pragma once

#include "brine.h"

typedef struct render_image {
    int width, height;
    float *pixels; /* linear red, green and blue, from the top row down */
    /* For each pixel's middle, if asked for: depth along the camera's axis, normal and velocity. */
    float *layers;
    double exposure, glare;
} render_image;

enum {
    RENDER_LAYER_CHANNELS = 7
};

typedef struct render_statistics {
    double seconds, setup_seconds; /* the first includes the second */
    uint64_t samples, rays;
    double noisy; /* the share of pixels that were still above the target */
} render_statistics;

typedef struct render_request {
    brine_context *context;
    const brine_graph *graph;
    const char *const *outputs; /* with none, all that can be seen */
    size_t output_count;
    double time;
    int width, height;
    int samples;    /* the most that a pixel takes */
    double noise;   /* a pixel stops at this standard error, as a share of the display's white */
    double seconds; /* 0 for no limit */
    bool breakdown, layers;
    /* Gives red, green, blue and alpha from the top left, to be freed; or else NULL. */
    float *(*read_environment)(const brine_graph *graph, size_t size[2], brine_error *error);
    /* If not NULL, sees the picture after each pass, and may fail. */
    bool (*after_pass)(void *user, const render_image *image, const render_statistics *statistics,
                       brine_error *error);
    void *user;
} render_request;

/* The image must be released even if this fails. */
bool render(const render_request *request, render_image *image, brine_error *error);
void render_image_release(render_image *image);

/* Three bytes a pixel: exposed, with glare, tone-mapped and sRGB. */
bool render_display(const render_image *image, unsigned char *bytes, brine_error *error);
bool render_write_png(const char *path, const render_image *image, brine_error *error);

/* These return false. */
bool render_fail(brine_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
static inline bool render_fail_memory(brine_error *error) {
    render_fail(error, "out of memory");
    return false;
}
