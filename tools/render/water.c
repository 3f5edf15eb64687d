#include "tools/render/water.h"

#include "tools/render/optics.h"

#define FORWARDNESS 0.6
#define LEAST_SCATTERING 1e-6 /* per metre, so that even clear water has a colour at last */

static rgb root_of(rgb a) {
    return (rgb){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), 1};
}

render_water render_water_of(const render_material *material, const render_sky *sky) {
    render_water water = {.scattering = rgb_max(material->scattering, grey(LEAST_SCATTERING))};
    water.extinction = water.scattering + material->absorption;
    water.sight = 6 * strongest(1 / water.extinction);

    double square = material->ior * material->ior;
    render_lobes fork =
        render_specular_lobes(scale(sky->sun, -1), (vec3){0, 1, 0}, 1 / material->ior);
    water.sun = normalize(scale(fork.refracted, -1));
    double height = larger(water.sun.y, 1e-3);
    water.sunlight =
        sky->sunlight * (float)((1 - fork.reflectance) * saturate(sky->sun.y) / height / square);
    water.sun_fading = water.extinction / (float)height;

    rgb lost = 1.3F * material->absorption;
    rgb turned = water.scattering * (float)(0.75 * (1 - FORWARDNESS));
    water.stream_fading = root_of(lost * (lost + 2 * turned));
    water.returned = turned / (turned + lost + water.stream_fading);
    float window = (float)(0.934 / square); /* of the upward stream, the share that gets out */
    water.sky_stream = sky->skylight * window / (1 - (1 - window) * water.returned);
    water.sun_stream = water.sunlight * (float)(height / M_PI);
    return water;
}

render_glow render_water_glow(const render_water *water, vec3 direction, double depth,
                              double distance) {
    float length = (float)smaller(distance, 3 * water->sight), top = (float)depth;
    float bottom = (float)larger(depth - direction.y * length, 0);
    rgb through = water->extinction * length, scattered = water->scattering * length;
    rgb stream =
        mean_transmittance(water->stream_fading * top, water->stream_fading * bottom + through);
    rgb beam = mean_transmittance(water->sun_fading * top, water->sun_fading * bottom + through);
    rgb down = water->sky_stream * stream + water->sun_stream * rgb_max(stream - beam, grey(0));
    rgb lean = rgb_mix(water->returned, grey(1), 0.5 + 0.75 * FORWARDNESS * direction.y);
    float phase = (float)render_phase_function(dot(direction, water->sun), FORWARDNESS);
    return (render_glow){scattered * down * lean, scattered * water->sunlight * beam * phase};
}
