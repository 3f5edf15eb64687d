/* How waves focus the sun, at a few depths. The pattern is traced over a square of the surface near
 * the camera, and repeats beyond it. */
#pragma once

#include "tools/render/element.h"

typedef struct render_caustics {
    float *slices; /* NULL if there are none */
    int size;      /* texels along a side, a power of 2 */
    vec3 corner;   /* of the square, at the water's level */
    vec3 sun;      /* under water */
} render_caustics;

/* `middle` lies at the water's level. The caller frees the slices, even if this fails. */
bool render_caustics_trace(render_caustics *caustics, const render_request *request,
                           const render_element *water, vec3 sun, vec3 middle, brine_error *error);

/* The sunlight at a place, over what level water would let through. */
float render_caustics_at(const render_caustics *caustics, vec3 position, double depth);
