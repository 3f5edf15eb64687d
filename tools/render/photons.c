#include "tools/render/photons.h"

#include "tools/render/sequence.h"
#include <stdlib.h>

/* Of the cell that holds a place, or of one of the next: `steps` has a bit for each axis. */
static uint32_t hash_at(const render_photon_map *map, vec3 position, int steps) {
    const double parts[] = {position.x, position.y, position.z};
    uint32_t hash = 0;
    for (int axis = 0; axis < 3; axis++)
        hash = render_hash(hash, (uint32_t)((int64_t)floor(parts[axis] / (2 * map->radius)) +
                                            (steps >> axis & 1)));
    return hash & (map->hashes - 1);
}

bool render_photon_map_build(render_photon_map *map, const render_photon *photons, size_t count) {
    for (map->hashes = 1; map->hashes < count;)
        map->hashes *= 2;
    map->photons = calloc(count, sizeof *photons);
    map->starts = calloc(map->hashes + 2, sizeof *map->starts);
    if (!map->photons || !map->starts)
        return false;
    for (size_t i = 0; i < count; i++)
        map->starts[hash_at(map, photons[i].position, 0) + 2] += strongest(photons[i].power) > 0;
    for (size_t hash = 2; hash < map->hashes + 2; hash++)
        map->starts[hash] += map->starts[hash - 1];
    for (size_t i = 0; i < count; i++)
        if (strongest(photons[i].power) > 0)
            map->photons[map->starts[hash_at(map, photons[i].position, 0) + 1]++] = photons[i];
    return true;
}

void render_photon_map_release(render_photon_map *map) {
    free(map->photons);
    free(map->starts);
}

/* With Epanechnikov's kernel. */
rgb render_photon_irradiance(const render_photon_map *map, vec3 position, vec3 normal) {
    double square = map->radius * map->radius;
    vec3 corner = add_scaled(position, (vec3){1, 1, 1}, -map->radius);
    rgb sum = {0};
    for (int steps = 0; steps < 8; steps++) {
        const uint32_t *start = map->starts + hash_at(map, corner, steps);
        for (const render_photon *photon = map->photons + start[0];
             photon < map->photons + start[1]; photon++) {
            vec3 away = subtract(photon->position, position);
            if (dot(away, away) < square && dot(photon->normal, normal) > 0.3)
                sum += photon->power * (float)(1 - dot(away, away) / square);
        }
    }
    return sum * (float)(2 / (M_PI * square));
}
