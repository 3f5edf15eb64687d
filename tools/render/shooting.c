/* Shooting photons from the sun at the scene's clear things. */
#include "tools/render/trace.h"

#include <stdlib.h>

#define GATHERED 3.0 /* the radius that photons are gathered from, in their spacings */

enum {
    MOST_BOUNCES = 24
};

typedef struct shooting {
    render_tracer *tracers;
    render_photon *photons;
    vec3 middle, across, along; /* of the rectangle that they start from, and its sides */
    double spacing;
} shooting;

static void start_photons(const shooting *job, render_tracer *tracer, size_t batch) {
    const render_scene *scene = tracer->scene;
    tracer->wave->count = RENDER_SLOTS;
    for (size_t slot = 0; slot < RENDER_SLOTS; slot++) {
        render_path *path = &tracer->wave->paths[slot];
        *path = (render_path){scene->sky.sunlight * (float)(job->spacing * job->spacing),
                              .width = (float)job->spacing,
                              .index = (uint32_t)(batch * RENDER_SLOTS + slot),
                              .slot = (uint16_t)slot,
                              .bounces = 1,
                              .scatterings = 1};
        render_pair place = render_random(path, RENDER_USE_FILM);
        path->time = (float)(scene->shutter.low + (scene->shutter.high - scene->shutter.low) *
                                                      render_random(path, RENDER_USE_TIME).u);
        path->origin = add_scaled(add_scaled(job->middle, job->across, place.u - 0.5), job->along,
                                  place.v - 0.5);
        path->direction = scale(scene->sky.sun, -1);
    }
}

/* Light that reaches a solid straight from the sun, or under water, is counted by shadow rays. */
static void land(render_tracer *tracer, render_path path, const render_hit *hit) {
    const render_scene *scene = tracer->scene;
    const render_element *element = &scene->elements[hit->element],
                         *medium = render_medium(scene, path.inside);
    if (medium)
        path.weight *= transmittance(medium->water.extinction * (float)hit->contact.distance);
    path.origin = hit->position;
    vec3 normal = hit->contact.face_normal;
    if (element->material.kind == RENDER_SOLID && path.bounces > 1 &&
        !(path.inside & scene->liquids))
        tracer->photons[path.slot] = (render_photon){
            path.weight, hit->position, scale(normal, dot(normal, path.direction) < 0 ? 1 : -1)};
    if (!(scene->refractors >> hit->element & 1) || ++path.bounces > MOST_BOUNCES)
        return;
    path.seed = render_hash(path.seed, 0);
    tracer->next->paths[tracer->next->count++] = render_turn_photon(scene, &path, hit);
}

static bool follow(render_tracer *tracer) {
    if (!render_intersect(tracer) || !render_describe_hits(tracer))
        return false;
    for (size_t i = 0; i < tracer->wave->count; i++)
        if (tracer->hits[i].element != RENDER_NOTHING)
            land(tracer, tracer->wave->paths[i], &tracer->hits[i]);
    return true;
}

static void shoot(void *user, size_t batch, int worker) {
    const shooting *job = user;
    render_tracer *tracer = &job->tracers[worker];
    tracer->photons = job->photons + batch * RENDER_SLOTS;
    start_photons(job, tracer, batch);
    tracer->failed = tracer->failed || !render_each_wave(tracer, follow);
    tracer->wave->count = 0;
}

static double width_along(vec3 sides, vec3 axis) {
    return fabs(sides.x * axis.x) + fabs(sides.y * axis.y) + fabs(sides.z * axis.z);
}

bool render_shoot_photons(render_scene *scene, render_tracer *tracers, brine_context *context,
                          brine_error *error) {
    if (!scene->refractors || scene->is_flipbook)
        return true;
    vec3 low = vec3_of(scene->refractor_bounds.low),
         sides = subtract(vec3_of(scene->refractor_bounds.high), low);
    vec3 sun = scene->sky.sun, across = normalize(cross(sun, (vec3){1e-9, 1, 0})),
         along = cross(sun, across);
    size_t batches = 8 + (size_t)scene->width * (size_t)scene->height / RENDER_SLOTS,
           count = batches * RENDER_SLOTS;
    shooting job = {tracers, calloc(count, sizeof(render_photon)),
                    add_scaled(add_scaled(low, sides, 0.5), sun, 10 * length_of(sides)),
                    scale(across, width_along(sides, across)),
                    scale(along, width_along(sides, along))};
    job.spacing = sqrt(length_of(job.across) * length_of(job.along) / (double)count);
    scene->photons.radius = GATHERED * job.spacing + 1e-9;
    if (job.photons)
        brine_parallel_for(context, batches, shoot, &job);
    bool ok = job.photons && render_photon_map_build(&scene->photons, job.photons, count);
    free(job.photons);
    return ok || render_fail_memory(error);
}
