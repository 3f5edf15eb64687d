/* All that a picture shows. */
#pragma once

#include "tools/render/camera.h"
#include "tools/render/caustics.h"
#include "tools/render/photons.h"

typedef uint64_t render_set; /* of elements, a bit for each */

typedef struct render_scene {
    render_element elements[RENDER_MAX_ELEMENTS];
    int element_count;
    render_set liquids, gases, foams, glasses, ices; /* of those that have an inside */
    render_set shadow_casters;                       /* apart from clouds */
    render_set refractors; /* clear things that end, if there is a solid for them to shade, or in a
                              flipbook */
    brine_box refractor_bounds;
    render_set clouds;
    vec3 drift; /* the velocity of the frame that the clouds are in */
    bool is_flipbook, has_catchers;
    bool has_sky; /* the camera sees it, and the picture is not for a plate */

    render_camera camera;
    render_sweep sweep;
    int width, height;
    brine_interval shutter;
    render_set around_eye;
    double eye_depth;

    render_sky sky;
    float brightest; /* what the sun may add to one sample */
    render_caustics caustics;
    render_photon_map photons;
    const char *damp_output; /* NULL if there is none */
    render_view damp;
} render_scene;

/* Loads the elements and sets the camera. The scene must be zeroed, and released in any case. */
bool render_scene_load(render_scene *scene, const render_request *request, brine_error *error);
/* Adds what tracing needs. */
bool render_scene_light(render_scene *scene, const render_request *request, brine_error *error);
void render_scene_release(render_scene *scene);

/* The time offset of a ray that has none drawn for it. */
static inline float render_resting_time(const render_scene *scene) {
    return (float)smaller(larger(0, scene->shutter.low), scene->shutter.high);
}

/* What fills a place that is inside these elements: the one whose water, glass or ice it is, or
 * NULL for air. */
static inline const render_element *render_medium(const render_scene *scene, render_set inside) {
    render_set liquid = inside & scene->liquids, foam = inside & scene->foams;
    render_set solid = inside & (inside & scene->glasses ? scene->glasses : scene->ices);
    if (solid)
        return &scene->elements[__builtin_ctzll(solid)];
    if (liquid)
        return foam || (inside & scene->gases) ? NULL : &scene->elements[__builtin_ctzll(liquid)];
    return foam ? &scene->elements[__builtin_ctzll(foam)] : NULL;
}

/* The water that the sun's light has crossed to get there, or NULL. */
static inline const render_water *render_water_above(const render_scene *scene, render_set inside) {
    render_set liquid = inside & scene->liquids;
    return liquid ? &scene->elements[__builtin_ctzll(liquid)].water : NULL;
}

/* Spray and mist are not there under water, and aeration is only there. */
static inline bool render_is_present(const render_element *element, bool is_submerged) {
    return is_submerged ? !render_is_liquid(element->material.kind)
                        : element->material.kind != RENDER_AERATION;
}
