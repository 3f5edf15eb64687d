/* The camera, sky and material that a graph asks for. */
#pragma once

#include "tools/render/render.h"
#include "tools/render/vector.h"

typedef struct render_scene {
    vec3 eye, forward;
    vec3 right, down;   /* one pixel's worth, at a metre's distance */
    double pixel_angle; /* radians */
    bool is_distance;   /* the field is not plainly steeper than one */
    bool submerged;     /* the eye is in the water */

    vec3 sun, sunlight; /* toward it; and what it gives a surface that faces it */
    double clouds, haze;

    double ior;
    vec3 absorption, deep_water; /* per metre; and the radiance of an endless depth */
} render_scene;

/* The sampler must give gradients. */
bool render_scene_read(render_scene *scene, const render_request *request, brine_sampler *sampler,
                       brine_error *error);

/* Radiance from a unit direction, without the sun itself. Detail under `blur` radians is left out.
 */
vec3 render_sky(const render_scene *scene, vec3 direction, double blur);
