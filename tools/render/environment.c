/* A photographed sky. Its sun is taken out of the picture and made a light of its own, which rays
 * would otherwise find only by luck. */
#include "tools/render/settings.h"
#include "tools/render/sky.h"

#include <stdlib.h>

#define SUN_CONTRAST 30 /* how many times the mean a pixel of the sun exceeds */
#define SUN_COSINE 0.99 /* ... and how near the brightest one it lies */

static rgb pixel_at(const render_sky *sky, size_t index) {
    const float *pixel = sky->picture + 4 * index;
    return (rgb){pixel[0], pixel[1], pixel[2]};
}

/* Its length is the pixel's solid angle. */
static vec3 direction_of(const render_sky *sky, size_t index) {
    size_t row = index / sky->picture_size[0], column = index % sky->picture_size[0];
    double across = 2 * M_PI / (double)sky->picture_size[0],
           down = M_PI / (double)sky->picture_size[1];
    double azimuth = ((double)column + 0.5) * across + sky->rotation,
           polar = ((double)row + 0.5) * down;
    vec3 direction = {sin(polar) * cos(azimuth), cos(polar), sin(polar) * sin(azimuth)};
    return scale(direction, across * down * sin(polar));
}

static void extract_sun(render_sky *sky) {
    size_t count = sky->picture_size[0] * sky->picture_size[1], brightest = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        float own = luminance(pixel_at(sky, i));
        sum += log(own + 1e-3); /* so that the sun itself counts for little */
        brightest = own > luminance(pixel_at(sky, brightest)) ? i : brightest;
    }
    vec3 peak = normalize(direction_of(sky, brightest)), pull = {0};
    float limit = (float)(SUN_CONTRAST * exp(sum / (double)count));
    for (size_t i = 0; i < count; i++) {
        rgb pixel = pixel_at(sky, i);
        if (luminance(pixel) <= limit || dot(normalize(direction_of(sky, i)), peak) < SUN_COSINE)
            continue;
        rgb excess = pixel * (1 - limit / luminance(pixel));
        sky->sunlight += excess * (float)length_of(direction_of(sky, i));
        pull = add_scaled(pull, direction_of(sky, i), luminance(excess));
        for (int c = 0; c < 3; c++)
            sky->picture[4 * i + (size_t)c] -= excess[c];
    }
    sky->sun = normalize(pull);
}

bool render_environment_start(render_sky *sky, const render_request *request, const char *path,
                              brine_error *error) {
    if (!request->read_environment)
        return render_fail(error, "%s: this program cannot read an environment", path);
    brine_error cause;
    if (!(sky->picture = request->read_environment(request->graph, sky->picture_size, &cause)))
        return render_fail(error, "sky: 'environment': %s", cause.message);
    sky->rotation = (90 + render_setting(request, "sky", "azimuth")) * RADIANS_PER_DEGREE;
    for (size_t i = 0; i < 4 * sky->picture_size[0] * sky->picture_size[1]; i++)
        sky->picture[i] = sky->picture[i] > 0 ? fminf(sky->picture[i], 1e6F) : 0;
    extract_sun(sky);
    return true;
}

rgb render_environment(const render_sky *sky, vec3 direction) {
    size_t width = sky->picture_size[0], height = sky->picture_size[1];
    double turns = (atan2(direction.z, direction.x) - sky->rotation) / (2 * M_PI);
    double x = (turns - floor(turns) + 1) * (double)width - 0.5;
    double y = larger(acos(smaller(larger(direction.y, -1), 1)) / M_PI * (double)height - 0.5, 0);
    size_t column = (size_t)x, row = (size_t)y;
    rgb rows[2];
    for (size_t i = 0; i < 2; i++) {
        size_t first = (row + i < height ? row + i : height - 1) * width;
        rows[i] = rgb_mix(pixel_at(sky, first + column % width),
                          pixel_at(sky, first + (column + 1) % width), x - (double)column);
    }
    return rgb_mix(rows[0], rows[1], y - (double)row);
}
