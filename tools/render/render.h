/* A path tracer for water. It is a host like any other, and sees only brine.h. */
#pragma once

#include "brine.h"
#include "tools/render/color_management.h"

enum {
    RENDER_MAX_ELEMENTS = 64
};

/* Each array goes by pixel, from the top row down. */
typedef struct render_image {
    int width, height;
    float *pixels; /* linear red, green and blue */
    float *alpha;  /* the share of the pixel that outputs cover */
    /* Three each, of what the camera meets first. They are filtered as the pixels are. */
    float *albedo, *normals;
    /* For each pixel's middle, if asked for: depth along the camera's axis, normal and velocity. */
    float *layers;
    /* If those are asked for: the share that each output covers. The names last as the graph and
     * the request do. */
    float *mattes;
    const char *matte_names[RENDER_MAX_ELEMENTS];
    int matte_count;
    double exposure, glare;
    double daylight;  /* about the radiance of a white card */
    bool has_sky;     /* if not, the pixels are premultiplied by their alpha */
    bool has_shadows; /* in its alpha, which is then noisy too */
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
    bool flipbook; /* one quick sample a pixel, with no noise and no shadows but those of clouds */
    /* It gives red, green, blue and alpha from the top left, to be freed; or else NULL. */
    float *(*read_environment)(const brine_graph *graph, size_t size[2], brine_error *error);

    /* If not NULL, sees the picture after each pass, and may fail. */
    bool (*after_pass)(void *user, const render_image *image, const render_statistics *statistics,
                       brine_error *error);
    void *user;
} render_request;

/* The image must be released even if this fails. */
bool render(const render_request *request, render_image *image, brine_error *error);
void render_image_release(render_image *image);
/* A failure leaves the image whole. */
bool render_denoise(const brine_context *context, render_image *image, brine_error *error);

/* A picture as a display takes it. */
typedef struct render_bytes {
    int width, height;
    int channels; /* 3, or 4 for an alpha that the colours are not multiplied by */
    unsigned char *values;
} render_bytes;

/* Fills the values: exposed, with glare, and through the view. */
bool render_display(const render_image *image, render_view_choice view, const render_bytes *bytes,
                    brine_error *error);
/* Writes a frame's number in the lower left corner. */
void render_burn_in(const render_bytes *bytes, long frame);
bool render_write_png(const char *path, const render_bytes *bytes, brine_error *error);

typedef struct render_movie {
    int width, height;
    double rate; /* frames a second */
    long frame_count;
    bool is_hurried;
    /* Fills the bytes, of three channels. `place` is from 0. */
    bool (*make_frame)(const void *user, long place, const render_bytes *bytes, brine_error *error);
    const void *user;
} render_movie;

/* As H.264, through ffmpeg. */
bool render_write_movie(const char *path, const render_movie *movie, brine_error *error);

/* These return false. */
bool render_fail(brine_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
static inline bool render_fail_memory(brine_error *error) {
    render_fail(error, "out of memory");
    return false;
}
