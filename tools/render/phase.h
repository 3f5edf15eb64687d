/* Phase functions, as tables. That of a drop or a bubble comes from tracing rays through a sphere,
 * with no diffraction: so spray has a rainbow, and looks the same as a cloud and as spheres. */
#pragma once

#include "tools/render/color.h"
#include "tools/render/optics.h"

enum {
    RENDER_PHASE_STEPS = 256
};

/* Both tables go by the chord between the two directions, which is from 0 to 2. */
typedef struct render_phase {
    rgb values[RENDER_PHASE_STEPS];       /* per steradian */
    float chords[RENDER_PHASE_STEPS + 1]; /* the quantiles */
    float anisotropy;                     /* the mean cosine */
} render_phase;

/* `ratio` is the index of refraction around the sphere over that within it. A share of the light is
 * `diffuse`, and goes every way alike. */
void render_phase_of_spheres(render_phase *phase, double ratio, double diffuse);
/* Henyey and Greenstein's. */
void render_phase_of_anisotropy(render_phase *phase, double anisotropy);

rgb render_phase_at(const render_phase *phase, double cosine);
vec3 render_phase_sample(const render_phase *phase, vec3 direction, render_pair random);
