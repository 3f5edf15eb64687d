/* A wavefront path tracer (Laine, Karras and Aila, Megakernels Considered Harmful, 2013): it
 * follows thousands of paths at a time, so that the graph is always sampled in batches.
 *
 * A path forks at each boundary. A faint fork plays Russian roulette, with a guess at its radiance
 * as a control variate: the forks that are traced correct the guess, so the mean is right. */
#pragma once

#include "tools/render/film.h"
#include "tools/render/optics.h"
#include "tools/render/scene.h"

enum {
    RENDER_TILE = 32,    /* pixels along an edge */
    RENDER_SLOTS = 4096, /* samples that are traced together */
    RENDER_MAX_PATHS = 4 * RENDER_SLOTS,
    RENDER_MAX_SHADOWS = 2 * RENDER_MAX_PATHS,
    RENDER_NOTHING = -1,
    RENDER_TRUE_COLLISIONS = 5, /* in clouds, before a path is taken to go every way alike */
};

/* How far a path goes before a cloud scatters it, if it meets no surface. */
typedef struct render_flight {
    float distance;  /* 0 until it has been drawn; infinite if no cloud stops it */
    float clearance; /* at its end, as in render_node */
    int cloud;       /* an element */
} render_flight;

typedef struct render_path {
    rgb weight; /* the throughput: how much of the radiance it finds reaches its sample */
    vec3 origin, direction;
    render_set inside;
    float width, spread; /* of the ray cone, as in brine_ray */
    float time;
    float depth;          /* of its origin, below the water's surface */
    float blur;           /* the angle that it stands for, in looking up lights */
    uint32_t seed, index; /* of its random numbers */
    render_flight flight;
    float cover; /* of a camera's path: the share of its sample that it stands for */
    uint16_t slot, collisions;
    uint8_t bounces, scatterings; /* the second counts only diffuse ones */
    bool has_photons;             /* as for its shadow rays */
    bool has_sun;  /* the sunlight that would be refracted into it has been counted already */
    bool sees_sun; /* nothing has turned it, so no glint stands for the sun's disc */
} render_path;

typedef struct render_hit {
    render_contact contact; /* an infinite distance for a miss */
    vec3 position;
    double clearance; /* a step along the face's normal that surely leaves it */
    int element;
    bool is_in_cloud;
    double room; /* in soap: how much further it is to anything else */
} render_hit;

/* A shadow ray, with the sunlight that counts if nothing is in its way. */
typedef struct render_shadow {
    rgb light;
    vec3 origin, direction;
    float width, time, depth; /* the last is below 0 in the air */
    float random;
    uint16_t slot;
    bool has_photons; /* they bring it the light that comes through clear things */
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
    render_sample samples[RENDER_SLOTS];
    /* What each slot's paths have found; then what those from its shadow catchers have. */
    rgb light[2 * RENDER_SLOTS];
    render_film *film;
    render_photon *photons; /* by slot, while they are being shot */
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
    RENDER_USE_CLOUD, /* and one for each element after it */
} render_use;

static inline render_pair render_random(const render_path *path, uint32_t use) {
    return render_sequence(path->index, render_hash(path->seed, use));
}

static inline render_hit render_end_of_flight(const render_path *path) {
    double distance = path->flight.distance > 0 ? path->flight.distance : INFINITY;
    if (isinf(distance))
        return (render_hit){{INFINITY}, .element = RENDER_NOTHING};
    return (render_hit){{distance},
                        add_scaled(path->origin, path->direction, distance),
                        .element = path->flight.cloud,
                        .is_in_cloud = true};
}

static inline bool render_is_caught(uint16_t slot) {
    return slot >= RENDER_SLOTS;
}

static inline void render_add_radiance(render_tracer *tracer, const render_path *path,
                                       rgb radiance) {
    tracer->light[path->slot] += path->weight * radiance;
}

/* ---- trace.c ---- */

/* Follows one wave after another, each of which fills the next, until one is empty. */
bool render_each_wave(render_tracer *tracer, bool (*follow)(render_tracer *tracer));
/* Follows the wave's paths and all that they fork into, and adds what they find to `light`. */
bool render_trace(render_tracer *tracer);
/* What a path would find if there were only level water and sky. */
rgb render_guess(const render_scene *scene, const render_path *path);
/* Moves a path along itself, without changing its weight. */
void render_advance(const render_scene *scene, render_path *path, double distance);
/* A path as it is once something has scattered it widely. */
render_path render_blurred(render_path path);
/* Adds a guess at all that a path which has been scattered widely would find, the sun included. */
void render_end_with_guess(render_tracer *tracer, const render_path *path);
/* Continues a path in the next wave, on the flight that it has. */
void render_send_flight(render_tracer *tracer, render_path path);
/* Continues a path in the next wave, as one of its forks, which are numbered. */
void render_send(render_tracer *tracer, render_path path, uint32_t fork);
/* The same for a path whose direction was drawn from a diffuse BSDF. */
void render_send_diffuse(render_tracer *tracer, render_path path, uint32_t fork);

/* ---- beams.c ---- */

/* Fills the elements' `starts` for the tile with this corner. */
bool render_aim_beams(render_tracer *tracer, int left, int top);

/* ---- foresight.c ---- */

/* For a flipbook: has the GPU, if it is in use, find and sample all of the picture's first hits. */
bool render_foresee(render_scene *scene, brine_error *error);
/* Gives the results of one sample from what was foreseen of a pixel. */
void render_recall(const render_view *view, size_t pixel, const brine_result *results,
                   size_t sample);

/* ---- intersect.c ---- */

/* Puts a hit on an implicit surface, given the field's value and gradient there. */
void render_settle(render_hit *hit, float value, const float gradient[3], float width);
/* Finds where each path meets a surface, a point or a mesh. */
bool render_intersect(render_tracer *tracer);
/* Completes the hits on implicit surfaces. */
bool render_describe_hits(render_tracer *tracer);
bool render_add_velocities(render_tracer *tracer);

/* ---- scatter.c ---- */

/* Gives a flight to each path that has none, other than the camera's. */
void render_draw_flights(render_tracer *tracer);
/* Splits each of those that crosses a cloud into one that gets through and one that scatters. */
void render_split_camera_paths(render_tracer *tracer);
/* The share of the sun that the clouds let through to a path's origin. */
float render_cloud_transmittance(const render_scene *scene, const render_path *path, double random);
void render_shade_cloud(render_tracer *tracer, const render_path *path, const render_hit *hit);

/* ---- sunlight.c ---- */

typedef struct render_sun {
    vec3 direction;
    rgb irradiance;
} render_sun;

/* The sun as it arrives at a path's origin, with nothing but water in its way. */
render_sun render_sun_at(const render_scene *scene, const render_path *path);
/* Next-event estimation: adds this radiance from the sun, unless a shadow ray is blocked. */
void render_next_event(render_tracer *tracer, const render_path *path, rgb radiance);
/* The same for light that has the path's weight and the clouds' shadows in it already. */
void render_send_shadow(render_tracer *tracer, const render_path *path, rgb light);
/* Adds the sun's light, for a path that has the albedo of a matt surface in its weight. */
void render_light_matt(render_tracer *tracer, render_path path, vec3 normal, bool is_solid);
bool render_trace_shadows(render_tracer *tracer);

/* ---- shooting.c ---- */

/* Fills the scene's photon map, if it has refractors. A tracer may fail meanwhile. */
bool render_shoot_photons(render_scene *scene, render_tracer *tracers, brine_context *context,
                          brine_error *error);

/* ---- flipbook.c ---- */

/* In place of render_trace. */
bool render_flip(render_tracer *tracer);

/* ---- layers.c ---- */

/* Notes what a camera's path has met, for the layers. False if the picture must not show it. */
bool render_note_hit(render_tracer *tracer, const render_path *path, const render_hit *hit);

/* ---- surface.c, ball.c and soap.c. The path has been moved to the hit. ---- */

void render_shade_surface(render_tracer *tracer, const render_path *path, const render_hit *hit);
/* A photon goes only one way on. */
render_path render_turn_photon(const render_scene *scene, const render_path *path,
                               const render_hit *hit);
void render_shade_ball(render_tracer *tracer, const render_path *path, const render_hit *hit);
void render_shade_soap(render_tracer *tracer, const render_path *path, const render_hit *hit);
/* The transmittance of soap foam for sunlight. */
float render_soap_transmittance(const render_primitives *bubbles, render_line line, double random);
