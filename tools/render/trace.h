/* Following rays through water and air, many at a time. */
#pragma once

#include "tools/render/scene.h"

enum {
    RENDER_TILE = 16,    /* pixels along an edge */
    RENDER_TOGETHER = 4, /* samples of each pixel that are traced at once */
    RENDER_SAMPLES = RENDER_TOGETHER * RENDER_TILE * RENDER_TILE,
    RENDER_MAX_PATHS = 8 * RENDER_SAMPLES,
};

typedef struct render_path {
    vec3 weight; /* of what the ray finds, in its pixel */
    int sample;  /* where in `light` */
    bool submerged;
    vec3 clearance; /* from the surface that it left to its origin */
} render_path;

typedef struct render_wave {
    brine_ray rays[RENDER_MAX_PATHS];
    render_path paths[RENDER_MAX_PATHS];
    size_t count;
} render_wave;

/* One thread's working memory. */
typedef struct render_tracer {
    const render_scene *scene;
    brine_sampler *shape, *normals; /* the same surface, without and with its gradient */
    vec3 light[RENDER_SAMPLES];
    render_wave waves[2];
    double distances[RENDER_MAX_PATHS], hits[3][RENDER_MAX_PATHS];
    float widths[RENDER_MAX_PATHS], values[RENDER_MAX_PATHS], gradients[RENDER_MAX_PATHS][3];
    brine_error error;
    bool failed;
} render_tracer;

/* Follows the rays of waves[0] and all that they split into, and adds what they find to `light`. */
bool render_trace(render_tracer *tracer);

/* The share of unpolarised light that is reflected. `ratio` is the index of refraction on the near
 * side over that on the far side. `*refracted_cosine` is 0 for total reflection. */
double render_fresnel(double cosine, double ratio, double *refracted_cosine);
