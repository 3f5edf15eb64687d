/* BSDFs for boundaries, and the phase function for clouds of small things. Directions are unit
 * vectors, and a normal faces the side that the viewer is on. A `ratio` is the index of refraction
 * on that side over that on the far side.
 *
 * Radiance is divided by the square of the index throughout, so refraction does not change it. */
#pragma once

#include "tools/render/sequence.h"
#include "tools/render/vector.h"

/* The Fresnel reflectance for unpolarised light. `*refracted_cosine` is 0 under total internal
 * reflection. */
double render_fresnel(double cosine, double ratio, double *refracted_cosine);

/* The two lobes of a smooth dielectric's BSDF. */
typedef struct render_lobes {
    double reflectance;
    vec3 reflected, refracted;
} render_lobes;

render_lobes render_specular_lobes(vec3 direction, vec3 normal, double ratio);

/* A rough boundary is microfacets with Beckmann's distribution: their slopes are Gaussian, with
 * this variance along each axis. */
typedef struct render_facets {
    vec3 normal;
    double variance, ratio;
} render_facets;

/* Samples the BSDF: the lobes at a random facet, drawn from the visible normals. */
render_lobes render_sample_bsdf(const render_facets *facets, vec3 direction, render_pair random);
/* Evaluates the BSDF times the cosine: the radiance that the ray finds, per unit of irradiance from
 * `sun`, on either side. `blur` is the angle over which the sun is spread. */
double render_evaluate_bsdf(const render_facets *facets, vec3 direction, vec3 sun, double blur);

/* Per steradian, of a sun that is spread over the angle `blur`, at this cosine from its middle. */
double render_sun_spread(double cosine, double blur);

/* Henyey and Greenstein's phase function, per steradian. */
double render_phase_function(double cosine, double anisotropy);
/* The direction at this cosine from an axis, and this many turns round it. */
vec3 render_direction_around(vec3 axis, double cosine, double turns);
/* Samples Lambert's BSDF: a cosine-weighted direction about a normal. */
vec3 render_diffuse_direction(vec3 normal, render_pair random);
