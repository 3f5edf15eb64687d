/* Next-event estimation: the sun is sampled with a shadow ray from each place where a path
 * scatters. What water does to the sunlight within it is counted by depth, and by the caustics. */
#include "tools/render/trace.h"

render_sun render_sun_at(const render_scene *scene, const render_path *path) {
    const render_water *water = render_water_above(scene, path->inside);
    if (!water)
        return (render_sun){scene->sky.sun, scene->sky.sunlight};
    float focus =
        path->scatterings ? 1 : render_caustics_at(&scene->caustics, path->origin, path->depth);
    return (render_sun){water->sun,
                        water->sunlight * transmittance(water->sun_fading * path->depth) * focus};
}

static bool is_faint(const render_scene *scene, rgb light) {
    return strongest(light) <= 2e-3F * luminance(scene->sky.skylight);
}

void render_next_event(render_tracer *tracer, const render_path *path, rgb radiance) {
    const render_scene *scene = tracer->scene;
    rgb light = path->weight * radiance;
    if (scene->clouds && !is_faint(scene, light))
        light *= render_cloud_transmittance(scene, path, render_random(path, RENDER_USE_SUN).v);
    render_send_shadow(tracer, path, light);
}

void render_send_shadow(render_tracer *tracer, const render_path *path, rgb light) {
    const render_scene *scene = tracer->scene;
    const render_water *water = render_water_above(scene, path->inside);
    float limit = scene->brightest;
    light *= strongest(light) > limit ? limit / strongest(light) : 1;
    if (!scene->shadow_casters || is_faint(scene, light) ||
        tracer->shadow_count == RENDER_MAX_SHADOWS) {
        tracer->light[path->slot] += light;
        return;
    }
    render_pair random = render_random(path, RENDER_USE_SUN);
    vec3 sun = water ? water->sun : scene->sky.sun;
    vec3 direction =
        add_scaled(sun, render_diffuse_direction(sun, random), water ? 0.06 : RENDER_SUN_RADIUS);
    tracer->shadows[tracer->shadow_count++] =
        (render_shadow){light,           path->origin, normalize(direction),
                        path->width,     path->time,   water ? path->depth : -1,
                        (float)random.u, path->slot,   path->has_photons};
}

void render_light_matt(render_tracer *tracer, render_path path, vec3 normal, bool is_solid) {
    const render_scene *scene = tracer->scene;
    render_sun sun = render_sun_at(scene, &path);
    path.collisions +=
        RENDER_TRUE_COLLISIONS; /* so light that clouds turn a little still counts as the sun's */
    path.has_photons = is_solid && scene->refractors && !(path.inside & scene->liquids);
    render_next_event(tracer, &path,
                      sun.irradiance * (float)(saturate(dot(normal, sun.direction)) / M_PI));
    if (path.has_photons)
        render_add_radiance(tracer, &path,
                            render_photon_irradiance(&scene->photons, path.origin, normal) *
                                (float)M_1_PI);
}

/* What a sphere scatters is counted at the sphere. Only a thin wall lets the sun go straight on. */
static float light_kept(const render_element *element, const render_shadow *shadow) {
    const render_material *material = &element->material;
    bool is_wall = render_is_gas(material->kind) && shadow->depth < 0;
    if (render_is_clear_solid(material->kind) ||
        (render_is_liquid(material->kind) && material->diffuse == 0))
        return 0;
    if (material->catches_shadows && render_is_caught(shadow->slot))
        return 1;
    return material->kind == RENDER_SOLID || (element->form == RENDER_POINTS && !is_wall)
               ? 0
               : (float)(0.8 - 0.6 * material->diffuse);
}

/* The stretch of a shadow's ray where the element can be. */
static brine_interval stretch_for(const render_shadow *shadow, const render_element *element) {
    double under_water = shadow->depth >= 0 ? shadow->depth / larger(shadow->direction.y, 0.1) : 0;
    bool has_inside = element->form == RENDER_SURFACE || element->form == RENDER_MESH;
    return (brine_interval){has_inside || render_is_present(element, true) ? 0 : under_water,
                            has_inside || render_is_present(element, false) ? 1e4 : under_water};
}

static bool may_block(const render_scene *scene, const render_element *element,
                      const render_shadow *shadow) {
    return strongest(shadow->light) > 0 &&
           (shadow->has_photons || !(scene->refractors >> (element - scene->elements) & 1));
}

static void block_by_geometry(render_tracer *tracer, const render_element *element) {
    for (render_shadow *shadow = tracer->shadows; shadow < tracer->shadows + tracer->shadow_count;
         shadow++) {
        brine_interval stretch = stretch_for(shadow, element);
        render_line line = {add_scaled(shadow->origin, shadow->direction, stretch.low),
                            shadow->direction, stretch.high - stretch.low, shadow->time};
        if (!may_block(tracer->scene, element, shadow))
            continue;
        if (render_is_soap(element))
            shadow->light *= render_soap_transmittance(element->primitives, line, shadow->random);
        else if (render_primitives_block(element->primitives, &line))
            shadow->light *= light_kept(element, shadow);
    }
}

static bool block_by_field(render_tracer *tracer, const render_element *element) {
    render_batch *batch = &tracer->batch;
    batch->count = 0;
    for (size_t i = 0; i < tracer->shadow_count; i++) {
        const render_shadow *shadow = &tracer->shadows[i];
        brine_interval stretch = stretch_for(shadow, element);
        if (!(may_block(tracer->scene, element, shadow) && stretch.high > stretch.low))
            continue;
        batch->owners[batch->count] = (uint32_t)i;
        batch->rays[batch->count++] =
            (brine_ray){{shadow->origin.x, shadow->origin.y, shadow->origin.z},
                        {shadow->direction.x, shadow->direction.y, shadow->direction.z},
                        stretch.high,
                        shadow->width,
                        0.02F,
                        shadow->time,
                        element->is_distance,
                        0,
                        stretch.low};
    }
    if (!brine_raycast(render_sampler(tracer, element, RENDER_SHAPE), 0, batch->rays, batch->count,
                       batch->distances, &tracer->error))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        render_shadow *shadow = &tracer->shadows[batch->owners[i]];
        shadow->light *= isfinite(batch->distances[i]) ? light_kept(element, shadow) : 1;
    }
    return true;
}

bool render_trace_shadows(render_tracer *tracer) {
    const render_scene *scene = tracer->scene;
    for (int index = 0; index < scene->element_count; index++) {
        const render_element *element = &scene->elements[index];
        if (!(((scene->shadow_casters | scene->refractors) >> index) & 1))
            continue;
        if (element->primitives)
            block_by_geometry(tracer, element);
        else if (!element->geometry && !block_by_field(tracer, element))
            return false;
    }
    for (size_t i = 0; i < tracer->shadow_count; i++)
        tracer->light[tracer->shadows[i].slot] += tracer->shadows[i].light;
    tracer->rays += tracer->shadow_count;
    return true;
}
