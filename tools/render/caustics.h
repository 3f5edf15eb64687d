/* How waves focus the sun, at a few depths. The pattern is traced over a small square of the
 * surface near the camera, and a large one around that. Beyond both, the light is even. */
#pragma once

#include "tools/render/element.h"

typedef struct render_caustics {
    float *slices; /* NULL if there are none */
    int size;      /* texels along a side, a power of 2 */
    vec3 middle;   /* of the squares, at the water's level */
    vec3 sun;      /* under water */
} render_caustics;

/* `middle` lies at the water's level. They are finer for a camera that `is_submerged`. The caller
 * frees the slices, even if this fails. */
bool render_caustics_trace(render_caustics *caustics, const render_request *request,
                           const render_element *water, vec3 sun, vec3 middle, bool is_submerged,
                           brine_error *error);

/* The sunlight at a place, over what level water would let through. */
float render_caustics_at(const render_caustics *caustics, vec3 position, double depth);
