/* A painted sky: sunlight that air and haze scatter once, a guess at the rest, and fair-weather
 * clouds. A white card under a high sun has a radiance of about 2. */
#include "tools/render/optics.h"
#include "tools/render/patterns.h"
#include "tools/render/settings.h"
#include "tools/render/sky.h"

#define DUST 0.025F /* its optical depth, straight up */

static const rgb sun_in_space = {6.5F, 7, 8}; /* so that a high sun is white on the ground */
static const rgb air = {0.045F, 0.1F, 0.235F, 0.1F}, ozone = {0.024F, 0.026F, 0.002F};

enum {
    CLOUD_SLICES = 16,
    CLOUD_STOREYS = 4,
};

/* How many times the air overhead a ray crosses. */
static float air_mass(double height) {
    return (float)(1 / (height + 0.025 * expf((float)(-11 * height))));
}

void render_atmosphere_start(render_sky *sky, const render_request *request) {
    double azimuth = render_setting(request, "sky", "sun_azimuth") * RADIANS_PER_DEGREE;
    double elevation = render_setting(request, "sky", "sun_elevation") * RADIANS_PER_DEGREE;
    sky->sun = (vec3){cos(elevation) * cos(azimuth), sin(elevation), cos(elevation) * sin(azimuth)};
    sky->clouds = render_setting(request, "sky", "clouds");
    sky->sunlight = sun_in_space * transmittance((0.8F * air + DUST) * air_mass(sky->sun.y)) *
                    (float)(1 - 0.9 * smoothstep(0.7, 1, sky->clouds));
}

static rgb clear_sky(const render_sky *sky, vec3 direction) {
    double cosine = dot(direction, sky->sun);
    float mass = air_mass(direction.y), sun_mass = air_mass(sky->sun.y);
    rgb depth = air + DUST, opacity = 1 - transmittance(depth * mass * 0.55F);
    double aureole =
        0.5 * render_phase_function(cosine, 0.6) + 0.1 * render_phase_function(cosine, 0.92);
    rgb scattering = air * (float)(3 / (16 * M_PI) * (1 + cosine * cosine)) + DUST * (float)aureole;
    /* The lower a ray looks, the more air its light has crossed. */
    rgb arriving = transmittance((depth * (0.1F + 0.95F * opacity[1]) + 0.7F * ozone) * sun_mass);
    rgb again = (rgb){0.48F, 0.72F, 0.95F} * (float)(0.012 + 0.06 * sqrt(sky->sun.y));
    return sun_in_space * opacity *
           (arriving * scattering / depth + again * (0.7F + 0.3F * opacity[1]));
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
    rgb sunlight = sun_in_space * transmittance((0.9F * air + DUST / 2) * air_mass(sky->sun.y)),
        sum = {0};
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
    rgb color = clear_sky(sky, (vec3){direction.x, fabs(direction.y), direction.z});
    if (direction.y <= 0)
        return color * (float)(1 - 0.75 * smoothstep(0, 0.4, -direction.y));
    return sky->clouds > 0 ? add_clouds(sky, direction, blur, color) : color;
}
