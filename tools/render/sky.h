/* The light that comes from far away: a sun, and a physical sky or a photographed one. */
#pragma once

#include "tools/render/air.h"
#include "tools/render/render.h"
#include "tools/render/vector.h"

#define RENDER_SUN_RADIUS 0.0047 /* radians */

enum {
    RENDER_SKY_LEVELS = 9
};

typedef struct render_sky {
    vec3 sun;     /* the direction toward the sun */
    rgb sunlight; /* its irradiance, square on. The sky's radiance leaves it out */
    rgb skylight; /* the radiance of an even sky that would light the ground alike */
    double clouds, haze, intensity;

    render_air air;
    rgb sunlight_on_clouds;

    float *picture; /* NULL for a physical sky */
    size_t picture_size[2];
    double rotation;

    /* Blurred copies: the upper and then the lower hemisphere, each a stereographic square. */
    rgb *maps[RENDER_SKY_LEVELS];
    int map_size, level_count;
} render_sky;

/* The sky must be released even if this fails. */
bool render_sky_start(render_sky *sky, const render_request *request, brine_error *error);
void render_sky_release(render_sky *sky);

/* `blur` is an angle. */
rgb render_sky_radiance(const render_sky *sky, vec3 direction, double blur);

/* The two sources. Each sets the sun, and then gives the radiance. */
void render_atmosphere_start(render_sky *sky, const render_request *request);
rgb render_atmosphere(const render_sky *sky, vec3 direction, double blur);
bool render_environment_start(render_sky *sky, const render_request *request, const char *path,
                              brine_error *error);
rgb render_environment(const render_sky *sky, vec3 direction);
