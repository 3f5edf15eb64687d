/* A painted sky: sunlight that air and haze scatter once, a guess at the rest, and fair-weather
 * clouds. A white card under a high sun has a radiance of about 2. */
#include "tools/render/optics.h"
#include "tools/render/patterns.h"
#include "tools/render/settings.h"
#include "tools/render/sky.h"

#define SUN_IN_SPACE 7.0F
#define DUST 0.035F /* its optical depth, straight up */

static const rgb air = {0.045F, 0.1F, 0.235F, 0.1F}, ozone = {0.024F, 0.026F, 0.002F};

enum {
    CLOUD_SLICES = 10
};

/* How many times the air overhead a ray crosses. */
static float air_mass(double height) {
    return (float)(1 / (height + 0.025 * expf((float)(-11 * height))));
}

void render_atmosphere_start(render_sky *sky, const brine_graph *graph) {
    double azimuth = render_setting(graph, "sky", "sun_azimuth") * RADIANS_PER_DEGREE;
    double elevation = render_setting(graph, "sky", "sun_elevation") * RADIANS_PER_DEGREE;
    sky->sun = (vec3){cos(elevation) * cos(azimuth), sin(elevation), cos(elevation) * sin(azimuth)};
    sky->clouds = render_setting(graph, "sky", "clouds");
    sky->sunlight = SUN_IN_SPACE * fading((0.8F * air + DUST) * air_mass(sky->sun.y)) *
                    (float)(1 - 0.9 * smoothstep(0.7, 1, sky->clouds));
}

static rgb clear_sky(const render_sky *sky, vec3 direction) {
    double cosine = dot(direction, sky->sun);
    float mass = air_mass(direction.y), sun_mass = air_mass(sky->sun.y);
    rgb depth = air + DUST, opacity = 1 - fading(depth * mass * 0.55F);
    rgb scattering = air * (float)(3 / (16 * M_PI) * (1 + cosine * cosine)) +
                     DUST * (float)(0.7 * render_phase(cosine, 0.6) + 0.08 * render_phase(cosine, 0.93));
    /* The lower a ray looks, the more air its light has crossed. */
    rgb arriving = fading((depth * (0.12F + 0.5F * opacity[1]) + 0.6F * ozone) * sun_mass);
    rgb again = (rgb){0.5F, 0.72F, 1} * (float)(0.012 + 0.05 * sqrt(sky->sun.y));
    return SUN_IN_SPACE * opacity * (1.1F * arriving * scattering / depth + again * (0.5F + 0.5F * opacity[1]));
}

/* Above 0 where there is cloud, and more where it is taller. The cloud base is at a height of 1. */
static double cloud_at(const render_sky *sky, double x, double z, double footprint, int octaves) {
    return render_fractal(0.55 * x + 11.3, 0.55 * z - 4.1, 0.55 * footprint, octaves) +
           1.25 * (sky->clouds - 0.55);
}

/* Level slices through the clouds, from their bases up. */
static rgb add_clouds(const render_sky *sky, vec3 direction, double blur, rgb behind) {
    double reach = 1 / (direction.y + 0.06), cosine = dot(direction, sky->sun), clear = 1;
    double footprint = blur * reach * sqrt(reach), thickness = smaller(1.2 * sqrt(reach), 3);
    double glow = 0.17 + 0.3 * render_phase(cosine, 0.65);
    rgb sunlight = SUN_IN_SPACE * fading((0.7F * air + DUST / 2) * air_mass(sky->sun.y)), sum = {0};
    rgb shade = (rgb){0.4F, 0.5F, 0.68F} * (float)(0.25 + 0.75 * sqrt(sky->sun.y));
    for (int slice = 0; slice < CLOUD_SLICES && clear > 0.02; slice++) {
        double up = (slice + 0.5) / CLOUD_SLICES, distance = reach * (1 + 0.3 * up);
        double x = direction.x * distance, z = direction.z * distance, least = 0.4 * up * up;
        double coarse = cloud_at(sky, x, z, footprint, 3) - least;
        double inside = coarse > -0.15 ? cloud_at(sky, x, z, footprint, 7) - least : 0;
        if (inside <= 0)
            continue;
        double sunward = cloud_at(sky, x + 0.22 * sky->sun.x, z + 0.22 * sky->sun.z, footprint, 5);
        double shadow = 2.5 * larger(sunward - least, 0) + 2.2 * inside * (1 - up);
        double stopped = clear * (1 - expf((float)(-thickness * smaller(12 * inside * inside + inside, 2))));
        sum += (shade * (float)(0.75 + 0.4 * up) + sunlight * (float)(glow / (1 + 2 * shadow + 2 * shadow * shadow))) *
               (float)stopped;
        clear -= stopped;
    }
    double seen = expf((float)(-0.09 * reach)) * smoothstep(0, 0.06, direction.y);
    return rgb_mix(behind, sum + behind * (float)clear, saturate(1.15 * seen));
}

/* Below the horizon is a dim, far sea. */
rgb render_atmosphere(const render_sky *sky, vec3 direction, double blur) {
    rgb color = clear_sky(sky, (vec3){direction.x, fabs(direction.y), direction.z});
    if (direction.y <= 0)
        return color * (float)(1 - 0.75 * smoothstep(0, 0.4, -direction.y));
    return sky->clouds > 0 ? add_clouds(sky, direction, blur, color) : color;
}
