/* Sunlight that has come through clear things to solids in the air, by photon mapping (Jensen,
 * Global Illumination using Photon Maps, 1996). Those things then cast full shadows on them. */
#pragma once

#include "tools/render/color.h"
#include "tools/render/vector.h"

#include <stddef.h>

typedef struct render_photon {
    rgb power; /* 0 if it was lost */
    vec3 position, normal;
} render_photon;

typedef struct render_photon_map {
    render_photon *photons; /* sorted by the hash of their cell; NULL if there are none */
    uint32_t *starts;       /* of each hash */
    uint32_t hashes;        /* a power of 2 */
    double radius;          /* that they are gathered from. A cell is twice as wide */
} render_photon_map;

/* Fills a map that has its radius. It must be released even if memory runs out, which gives false.
 */
bool render_photon_map_build(render_photon_map *map, const render_photon *photons, size_t count);
void render_photon_map_release(render_photon_map *map);
rgb render_photon_irradiance(const render_photon_map *map, vec3 position, vec3 normal);
