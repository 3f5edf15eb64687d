/* How light meets a boundary, or a cloud of small things. Directions are unit vectors, and a normal
 * faces the side that the viewer is on. A `ratio` is the index of refraction on that side over that
 * on the far side.
 *
 * Radiance is divided by the square of the index throughout, so refraction does not change it. */
#pragma once

#include "tools/render/sequence.h"
#include "tools/render/vector.h"

/* The share of unpolarised light that is reflected. `*refracted_cosine` is 0 if that is all. */
double render_fresnel(double cosine, double ratio, double *refracted_cosine);

/* What becomes of a ray at a smooth boundary. */
typedef struct render_fork {
    double reflectance;
    vec3 reflected, refracted;
} render_fork;

render_fork render_fork_at(vec3 direction, vec3 normal, double ratio);

/* A rough boundary is facets whose slopes are Gaussian, with this variance along each axis. */
typedef struct render_facets {
    vec3 normal;
    double variance, ratio;
} render_facets;

/* At a random facet, each as often as the ray would meet it. */
render_fork render_rough_fork(const render_facets *facets, vec3 direction, render_pair random);
/* The radiance that the ray finds, per unit of irradiance from `sun`, on either side. `blur` is the
 * angle over which the sun is spread. */
double render_glint(const render_facets *facets, vec3 direction, vec3 sun, double blur);

/* Per steradian, of a sun that is spread over the angle `blur`, at this cosine from its middle. */
double render_sun_spread(double cosine, double blur);

/* Henyey and Greenstein's phase function, per steradian. */
double render_phase(double cosine, double forwardness);
vec3 render_scatter(vec3 direction, double forwardness, render_pair random);
/* Lambert's distribution about a normal. */
vec3 render_diffuse_direction(vec3 normal, render_pair random);
