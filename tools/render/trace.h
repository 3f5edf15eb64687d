/* A wavefront path tracer (Laine, Karras and Aila, Megakernels Considered Harmful, 2013): it
 * follows thousands of paths at a time, so that the graph is always sampled in batches.
 *
 * A path forks at each boundary. A faint fork plays Russian roulette, with a guess at its radiance
 * as a control variate: the forks that are traced correct the guess, so the mean is right. */
#pragma once

#include "tools/render/optics.h"
#include "tools/render/scene.h"

enum {
    RENDER_TILE = 16,    /* pixels along an edge */
    RENDER_SLOTS = 1024, /* samples that are traced together */
    RENDER_MAX_PATHS = 4 * RENDER_SLOTS,
    RENDER_MAX_SHADOWS = 3 * RENDER_MAX_PATHS,
    RENDER_NOTHING = -1,
};

typedef struct render_path {
    rgb weight; /* the throughput: how much of the radiance it finds reaches its sample */
    vec3 origin, direction;
    render_set inside;
    float width, spread; /* of the ray cone, as in brine_ray */
    float time;
    float depth;          /* of its origin, below the water's surface */
    float blur;           /* the angle that it stands for, in looking up lights */
    uint32_t seed, index; /* of its random numbers */
    uint16_t slot;
    uint8_t bounces, scatterings; /* the second counts only diffuse ones */
    bool has_sun;  /* the sunlight that would be refracted into it has been counted already */
    bool sees_sun; /* nothing has turned it, so no glint stands for the sun's disc */
} render_path;

typedef struct render_hit {
    render_contact contact; /* an infinite distance for a miss */
    vec3 position;
    double clearance; /* a step along the face's normal that surely leaves it */
    int element;
    double room; /* in soap: how much further it is to anything else */
} render_hit;

/* A shadow ray, with the sunlight that counts if nothing is in its way. */
typedef struct render_shadow {
    rgb light;
    vec3 origin, direction;
    float width, time, depth; /* the last is below 0 in the air */
    float random;
    uint16_t slot;
} render_shadow;

typedef struct render_wave {
    render_path paths[RENDER_MAX_PATHS];
    size_t count;
} render_wave;

/* Room for one call of brine.h. */
typedef struct render_batch {
    size_t count;
    uint32_t owners[RENDER_MAX_SHADOWS]; /* the path or shadow that each entry is for */
    brine_ray rays[RENDER_MAX_SHADOWS];
    double distances[RENDER_MAX_SHADOWS];
    double positions[3][RENDER_MAX_PATHS];
    float widths[RENDER_MAX_PATHS], times[RENDER_MAX_PATHS];
    float values[RENDER_MAX_PATHS], more_values[RENDER_MAX_PATHS];
    float vectors[RENDER_MAX_PATHS][3], more_vectors[RENDER_MAX_PATHS][3];
} render_batch;

/* What a tile has learnt so far. */
typedef struct render_tile {
    bool has_beams;
    /* Of the first forks that were traced in air and in water, how many met something. */
    uint32_t forks[2], surprises[2];
} render_tile;

/* One thread's working memory. */
typedef struct render_tracer {
    const render_scene *scene;
    int worker;
    render_tile *tile;
    int pixels[RENDER_SLOTS];
    rgb light[RENDER_SLOTS];
    render_wave waves[2], *wave, *next;
    render_hit hits[RENDER_MAX_PATHS]; /* of the wave's paths */
    render_shadow shadows[RENDER_MAX_SHADOWS];
    size_t shadow_count;
    render_batch batch;
    uint64_t rays;
    brine_error error;
    bool failed;
} render_tracer;

static inline brine_sampler *render_sampler(const render_tracer *tracer,
                                            const render_element *element, render_aspect aspect) {
    brine_sampler **samplers = element->views[aspect].samplers;
    return samplers ? samplers[tracer->worker] : NULL;
}

/* A pair of a path's random numbers. Each use takes another. */
typedef enum render_use {
    RENDER_USE_FILM,
    RENDER_USE_LENS,
    RENDER_USE_TIME,
    RENDER_USE_FACET,
    RENDER_USE_DIFFUSE,
    RENDER_USE_ROULETTE,
    RENDER_USE_CHOICE,
    RENDER_USE_WATER,
    RENDER_USE_SUN,
    RENDER_USE_FOG, /* and two for each element after it */
} render_use;

static inline render_pair render_random(const render_path *path, uint32_t use) {
    return render_sequence(path->index, render_hash(path->seed, use));
}

static inline void render_add_radiance(render_tracer *tracer, const render_path *path,
                                       rgb radiance) {
    tracer->light[path->slot] += path->weight * radiance;
}

/* ---- trace.c ---- */

/* Follows the wave's paths and all that they fork into, and adds what they find to `light`. */
bool render_trace(render_tracer *tracer);
/* What a path would find if there were only level water and sky. */
rgb render_guess(const render_scene *scene, const render_path *path);
/* Continues a path in the next wave, as one of its forks, which are numbered. */
void render_send(render_tracer *tracer, render_path path, uint32_t fork);
/* The same for a path whose direction was drawn from a diffuse BSDF or a phase function. */
void render_send_diffuse(render_tracer *tracer, render_path path, uint32_t fork);

/* ---- beams.c ---- */

/* Fills the elements' `starts` for the tile with this corner. */
bool render_aim_beams(render_tracer *tracer, int left, int top);

/* ---- intersect.c ---- */

/* Finds where each path meets a surface, a point or a mesh. */
bool render_intersect(render_tracer *tracer);
/* Completes the hits on implicit surfaces. */
bool render_describe_hits(render_tracer *tracer);
bool render_add_velocities(render_tracer *tracer);

/* ---- fog.c ---- */

/* Splits each path that crosses a density into one that gets through and one that scatters. */
bool render_cross_fogs(render_tracer *tracer);
/* The optical depth along each of the batch's rays, as its distance. */
bool render_measure_fog(render_tracer *tracer, const render_element *element);
void render_shade_fog(render_tracer *tracer, const render_path *path, const render_hit *hit);

/* ---- sunlight.c ---- */

typedef struct render_sun {
    vec3 direction;
    rgb irradiance;
} render_sun;

/* The sun as it arrives at a path's origin, with nothing but water in its way. */
render_sun render_sun_at(const render_scene *scene, const render_path *path);
/* Next-event estimation: adds this radiance from the sun, unless a shadow ray is blocked. */
void render_next_event(render_tracer *tracer, const render_path *path, rgb radiance);
bool render_trace_shadows(render_tracer *tracer);

/* ---- surface.c, ball.c and soap.c. The path has been moved to the hit. ---- */

void render_shade_surface(render_tracer *tracer, const render_path *path, const render_hit *hit);
void render_shade_ball(render_tracer *tracer, const render_path *path, const render_hit *hit);
void render_shade_soap(render_tracer *tracer, const render_path *path, const render_hit *hit);
/* The transmittance of soap foam for sunlight. */
float render_soap_transmittance(const render_primitives *bubbles, render_line line, double random);
