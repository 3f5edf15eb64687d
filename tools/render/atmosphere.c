/* The air's daylight, with fair-weather clouds in front of it. A white card under a high sun has a
 * radiance of about 2. */
#include "tools/render/optics.h"
#include "tools/render/patterns.h"
#include "tools/render/settings.h"
#include "tools/render/sky.h"

#define CLOUD_HEIGHT 1200 /* metres */

/* The white balance: a high sun is about white at sea level. */
static const rgb sun_in_space = {6.6F, 7.05F, 7.9F};

enum {
    CLOUD_SLICES = 16,
    CLOUD_STOREYS = 4,
};

void render_atmosphere_start(render_sky *sky, const render_request *request) {
    double azimuth = render_setting(request, "sky", "sun_azimuth") * RADIANS_PER_DEGREE;
    double elevation = render_setting(request, "sky", "sun_elevation") * RADIANS_PER_DEGREE;
    sky->sun = (vec3){cos(elevation) * cos(azimuth), sin(elevation), cos(elevation) * sin(azimuth)};
    sky->clouds = render_setting(request, "sky", "clouds");
    render_air_start(&sky->air, sky->sun, render_setting(request, "sky", "aerosol"));
    sky->sunlight = sun_in_space * render_air_transmittance(&sky->air, 0) *
                    (float)(1 - 0.9 * smoothstep(0.7, 1, sky->clouds));
    sky->sunlight_on_clouds = sun_in_space * render_air_transmittance(&sky->air, CLOUD_HEIGHT);
}

/* Above 0 within a cloud. The layer's base is at a height of 1, and `up` goes from 0 to 1 through
 * it. The detail is another at each of a few heights, so that the sides billow. */
static double cloud_at(double cover, vec3 place, double up, double footprint, int octaves) {
    double x = 0.62 * place.x + 11.3, z = 0.62 * place.z - 4.1;
    double body = render_fractal(x, z, 0.62 * footprint, 3) + 1.3 * (cover - 0.55) - 0.4 * up * up;
    int storey = (int)(CLOUD_STOREYS * up);
    double share = CLOUD_STOREYS * up - storey;
    for (int i = 0; i < 2 && body > -0.2; i++)
        body += 0.3 * (i ? share : 1 - share) *
                render_fractal(6 * x + 17.3 * (storey + i), 6 * z, 3.7 * footprint, octaves);
    return body;
}

/* Level slices through the clouds, from their bases up. Each ray shifts them, or they would show.
 * They are fewer overhead, where they would turn the sea grey. */
static rgb add_clouds(const render_sky *sky, vec3 direction, double blur, rgb behind) {
    double reach = 1 / (direction.y + 0.05), cosine = dot(direction, sky->sun), clear = 1;
    double footprint = blur * reach, thickness = smaller(1.6 * sqrt(reach), 4);
    double cover = sky->clouds - 0.45 * (1 - sky->clouds) * smoothstep(0.15, 0.6, direction.y);
    double glow = 0.24 + 0.4 * render_phase_function(cosine, 0.65);
    double shift = render_fraction(
        render_hash((uint32_t)(1e9 * (direction.x + 1)), (uint32_t)(1e9 * direction.y)));
    rgb sunlight = sky->sunlight_on_clouds, sum = {0};
    rgb shade = (rgb){0.3F, 0.42F, 0.64F} * (float)(0.2 + 0.8 * sqrt(sky->sun.y));
    for (int slice = 0; slice < CLOUD_SLICES && clear > 0.02; slice++) {
        double up = (slice + shift) / CLOUD_SLICES;
        vec3 place = scale(direction, reach * (1 + 0.33 * up));
        double inside = cloud_at(cover, place, up, footprint, 4);
        if (inside <= 0)
            continue;
        double sunward = cloud_at(cover, add_scaled(place, sky->sun, 0.12), up + 0.35 * sky->sun.y,
                                  footprint, 2);
        double shadow = 6 * larger(sunward, 0) + 2 * inside * (1 - up);
        double stopped =
            clear *
            (1 - expf((float)(-thickness * smaller(9 * inside * inside + 0.3 * inside, 1))));
        sum += (shade * (float)(0.75 + 0.4 * up) +
                sunlight * (float)(glow / (1 + shadow + 1.5 * shadow * shadow))) *
               (float)stopped;
        clear -= stopped;
    }
    double seen = expf((float)(-0.08 * reach)) * smoothstep(0, 0.05, direction.y);
    return rgb_mix(behind, sum + behind * (float)clear, saturate(1.15 * seen));
}

/* Below the horizon is a dim, far sea. */
rgb render_atmosphere(const render_sky *sky, vec3 direction, double blur) {
    rgb color = sun_in_space *
                render_air_radiance(&sky->air, (vec3){direction.x, fabs(direction.y), direction.z});
    if (direction.y <= 0)
        return color * (float)(1 - 0.75 * smoothstep(0, 0.4, -direction.y));
    return sky->clouds > 0 ? add_clouds(sky, direction, blur, color) : color;
}
