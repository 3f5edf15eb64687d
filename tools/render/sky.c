#include "tools/render/sky.h"

#include "tools/render/settings.h"
#include <stdlib.h>

static rgb exact_radiance(const render_sky *sky, vec3 direction, double blur) {
    return (sky->picture ? render_environment(sky, direction)
                         : render_atmosphere(sky, direction, blur)) *
           (float)sky->intensity;
}

/* A square's corners reach into the other hemisphere, so blurring meets no edge. */
static vec3 direction_at(int size, size_t row, int column) {
    double x = (2.0 * column + 1) / size - 1, z = (2.0 * (int)(row % (size_t)size) + 1) / size - 1;
    double share = 2 / (1 + x * x + z * z);
    return (vec3){x * share, row < (size_t)size ? share - 1 : 1 - share, z * share};
}

/* A photograph may have lights that are smaller than a texel. */
static void paint_row(void *user, size_t row, int worker) {
    const render_sky *sky = user;
    int size = sky->map_size, fine = sky->picture ? 3 : 1;
    for (int column = 0; column < size; column++) {
        rgb sum = {0};
        for (int i = 0; i < fine * fine; i++) {
            vec3 direction = direction_at(size * fine, row * (size_t)fine + (size_t)(i / fine),
                                          column * fine + i % fine);
            sum += exact_radiance(sky, direction, 2.0 / size);
        }
        sky->maps[0][row * (size_t)size + (size_t)column] = sum / (float)(fine * fine);
    }
}

static void halve(rgb *to, const rgb *from, size_t size) {
    for (size_t row = 0; row < 2 * size; row++) {
        for (size_t column = 0; column < size; column++) {
            const rgb *corner = from + 4 * row * size + 2 * column;
            to[row * size + column] =
                (corner[0] + corner[1] + corner[2 * size] + corner[2 * size + 1]) / 4;
        }
    }
}

static rgb mean_from_above(const rgb *map, int size) {
    rgb sum = {0};
    double total = 0;
    for (int i = 0; i < size * size; i++) {
        double height = direction_at(size, (size_t)(i / size), i % size).y;
        double weight = larger(height, 0) * (1 + height) * (1 + height);
        sum += map[i] * (float)weight;
        total += weight;
    }
    return sum / (float)total;
}

bool render_sky_start(render_sky *sky, const render_request *request, brine_error *error) {
    const char *path = brine_graph_setting_text(request->graph, "sky", "environment");
    *sky = (render_sky){.haze = render_setting(request, "sky", "haze"),
                        .intensity = render_setting(request, "sky", "intensity"),

                        .map_size = request->width > 400 && !request->flipbook ? 512 : 128};
    if (!path)
        render_atmosphere_start(sky, request);
    else if (!render_environment_start(sky, request, path, error))
        return false;
    sky->sunlight *= (float)sky->intensity;
    for (size_t size = (size_t)sky->map_size; size >= 8; size /= 2) {
        rgb *map = sky->maps[sky->level_count++] = malloc(2 * size * size * sizeof *map);
        if (!map)
            return render_fail_memory(error);
        if (sky->level_count == 1)
            brine_parallel_for(request->context, 2 * size, paint_row, sky);
        else
            halve(map, sky->maps[sky->level_count - 2], size);
    }
    sky->skylight = mean_from_above(sky->maps[sky->level_count - 3], 32);
    return true;
}

void render_sky_release(render_sky *sky) {
    for (int level = 0; level < sky->level_count; level++)
        free(sky->maps[level]);
    free(sky->picture);
}

rgb render_sky_radiance(const render_sky *sky, vec3 direction, double blur) {
    if (blur < 0.002)
        return exact_radiance(sky, direction, blur);
    int level = 0, size = sky->map_size;
    for (; level + 1 < sky->level_count && blur * size > 6; level++)
        size /= 2;
    double stretch = 0.5 * size / (1 + fabs(direction.y)), middle = 0.5 * (size - 1);
    double x = smaller(larger(middle + direction.x * stretch, 0), size - 1.001);
    double z = smaller(larger(middle + direction.z * stretch, 0), size - 1.001);
    int column = (int)x, row = (int)z;
    const rgb *corner = &sky->maps[level][(row + (direction.y < 0) * size) * size + column];
    return rgb_mix(rgb_mix(corner[0], corner[1], x - column),
                   rgb_mix(corner[size], corner[size + 1], x - column), z - row);
}
