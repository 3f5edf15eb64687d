/* The rough dielectric follows Walter et al., Microfacet Models for Refraction through Rough
 * Surfaces, 2007, with an approximate sampling of the visible normals. */
#include "tools/render/optics.h"

double render_fresnel(double cosine, double ratio, double *refracted_cosine) {
    double square = 1 - ratio * ratio * (1 - cosine * cosine);
    *refracted_cosine = square > 0 ? sqrt(square) : 0;
    if (square <= 0)
        return 1;
    double across = (ratio * cosine - *refracted_cosine) / (ratio * cosine + *refracted_cosine);
    double along = (cosine - ratio * *refracted_cosine) / (cosine + ratio * *refracted_cosine);
    return (across * across + along * along) / 2;
}

render_lobes render_specular_lobes(vec3 direction, vec3 normal, double ratio) {
    double cosine = saturate(-dot(direction, normal)), refracted = 0;
    double reflectance = render_fresnel(cosine, ratio, &refracted);
    return (render_lobes){reflectance, add_scaled(direction, normal, 2 * cosine),
                          add_scaled(scale(direction, ratio), normal, ratio * cosine - refracted)};
}

/* A glancing ray meets mostly the facets that lean toward it. The mean, variance and skew of their
 * slopes are made right at both grazing and normal incidence. */
static vec3 visible_facet(const render_facets *facets, vec3 direction, render_pair random) {
    double cosine = saturate(-dot(direction, facets->normal)), square = 1 - cosine * cosine;
    vec3 toward = square > 1e-9
                      ? scale(add_scaled(direction, facets->normal, cosine), -1 / sqrt(square))
                      : any_tangent(facets->normal);
    double slope = sqrt(facets->variance), rise = cosine / sqrt(square + 1e-9);
    double steepness = rise * rise / facets->variance;
    float radius = sqrtf(-2 * logf((float)random.u)), angle = (float)(2 * M_PI * random.v);
    double normal = radius * cosf(angle),
           skewed = normal + 0.21 / (2 + steepness) * (normal * normal - 1);
    double along = slope * (1 / sqrt(steepness + 2 / M_PI) +
                            skewed * sqrt((steepness + 0.84) / (steepness + 2)));
    vec3 facet = add_scaled(facets->normal, toward, larger(along, -0.9 * rise));
    return normalize(
        add_scaled(facet, cross(facets->normal, toward), slope * radius * sinf(angle)));
}

/* Of the facets that face a direction, as it sees them, per unit of the boundary's area. */
static double facing_area(double cosine, double variance) {
    return sqrt(cosine * cosine + variance / (2 * M_PI));
}

/* A low reflection may meet another facet, which is steeper, and so reflects less. */
render_lobes render_sample_bsdf(const render_facets *facets, vec3 direction, render_pair random) {
    if (facets->variance < 1e-12)
        return render_specular_lobes(direction, facets->normal, facets->ratio);
    render_lobes fork =
        render_specular_lobes(direction, visible_facet(facets, direction, random), facets->ratio);
    double rise = saturate(dot(fork.reflected, facets->normal));
    double escapes = rise / facing_area(rise, facets->variance);
    fork.reflectance *= escapes + (1 - escapes) * fork.reflectance * fork.reflectance;
    return fork;
}

/* Per steradian of facet normal. */
static double facet_density(double cosine, double variance) {
    double square = cosine * cosine, exponent = (1 - square) / (2 * variance * square);
    return cosine > 0 && exponent < 20
               ? expf((float)-exponent) / (2 * M_PI * variance * square * square)
               : 0;
}

double render_evaluate_bsdf(const render_facets *facets, vec3 direction, vec3 sun, double blur) {
    bool reflects = dot(sun, facets->normal) > 0;
    double ratio = reflects ? 1 : facets->ratio, unused = 0;
    vec3 half = add_scaled(sun, direction, -ratio);
    double square = dot(half, half); /* the less it is, the further a facet must turn */
    half = scale(half, copysign(1 / sqrt(square + 1e-18), dot(half, facets->normal)));
    double variance = facets->variance + blur * blur / (reflects ? 4 : larger(square, 0.01));
    double density = facet_density(dot(half, facets->normal), variance);
    double in = -dot(direction, half), out = dot(sun, half);
    if (density == 0 || in <= 0 || (out > 0) != reflects)
        return 0;
    double area = facing_area(dot(direction, facets->normal), variance);
    double reflectance = render_fresnel(in, facets->ratio, &unused);
    return density / area * (reflects ? reflectance / 4 : (1 - reflectance) * in * -out / square);
}

double render_sun_spread(double cosine, double blur) {
    double variance = blur * blur, exponent = (1 - cosine) / variance;
    return exponent < 20 ? expf((float)-exponent) / (2 * M_PI * variance) : 0;
}

double render_phase_function(double cosine, double anisotropy) {
    double base = 1 + anisotropy * (anisotropy - 2 * cosine);
    return (1 - anisotropy * anisotropy) / (4 * M_PI * base * sqrt(base));
}

vec3 render_direction_around(vec3 axis, double cosine, double turns) {
    vec3 tangent = any_tangent(axis);
    double sine = sqrt(saturate(1 - cosine * cosine));
    float angle = (float)(2 * M_PI * turns);
    return normalize(add_scaled(add_scaled(scale(axis, cosine), tangent, sine * cosf(angle)),
                                cross(axis, tangent), sine * sinf(angle)));
}

vec3 render_diffuse_direction(vec3 normal, render_pair random) {
    return render_direction_around(normal, sqrt(random.u), random.v);
}
