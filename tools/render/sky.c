/* A painted sky: a gradient, a glow around the sun, and one layer of cloud. */
#include "tools/render/scene.h"

static double lattice_value(uint32_t x, uint32_t y) {
    uint32_t hash = (x * 0x9e3779b1U ^ y * 0x85ebca77U) * 0x2c1b3c6dU;
    return (int32_t)((hash ^ hash >> 15) * 0x297a2d39U) * 0x1p-31;
}

static double value_noise(double x, double y) {
    x += 4096; /* so that casts round down */
    y += 4096;
    uint32_t column = (uint32_t)x, row = (uint32_t)y;
    double s = smoothstep(0, 1, x - column), t = smoothstep(0, 1, y - row);
    return (1 - t) * ((1 - s) * lattice_value(column, row) + s * lattice_value(column + 1, row)) +
           t * ((1 - s) * lattice_value(column, row + 1) + s * lattice_value(column + 1, row + 1));
}

/* From about -1 to 1. Octaves smaller than `footprint` fade out. */
static double cloud_noise(double x, double y, double footprint) {
    double sum = 0, amplitude = 0.6;
    for (int octave = 0; octave < 6 && footprint < 1; octave++) {
        sum += amplitude * saturate(2 - 2 * footprint) * value_noise(x, y);
        double turned = 1.7 * x - 1.2 * y + 5.3;
        y = 1.2 * x + 1.7 * y + 1.9;
        x = turned;
        amplitude *= 0.52;
        footprint *= 2.1;
    }
    return sum;
}

vec3 render_sky(const render_scene *scene, vec3 direction, double blur) {
    static const vec3 zenith = {0.1, 0.24, 0.62}, horizon = {0.8, 0.88, 0.98};
    double height = fabs(direction.y), toward_sun = saturate(dot(direction, scene->sun));
    double thickness = 0.11 / (height + 0.11);
    vec3 color = mix(zenith, horizon, thickness * (0.6 + 0.4 * thickness));
    color = add_scaled(color, scene->sunlight, 0.004 * toward_sun / (1.02 - toward_sun));
    if (direction.y <= 0)
        return scale(color, 1 - 0.7 * smoothstep(0, 0.5, height));
    double reach = 1.3 / (height + 0.1), x = direction.x * reach, y = direction.z * reach;
    double density = cloud_noise(x, y, blur * reach * reach) + 1.4 * (scene->clouds - 0.5);
    double cover =
        smoothstep(0, 0.45, density) * smoothstep(0, 0.08, height) * saturate(20 * scene->clouds);
    vec3 lit = add_scaled((vec3){0.5, 0.55, 0.62}, scene->sunlight, 0.16 + 0.1 * toward_sun);
    return mix(color, mix(lit, (vec3){0.55, 0.6, 0.7}, 0.8 * smoothstep(0.25, 0.8, density)),
               cover);
}
