/* Next-event estimation: the sun is sampled with a shadow ray from each place where a path
 * scatters. Clear water casts no shadow: what it does to sunlight is counted by depth, and by the
 * caustics. */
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

void render_next_event(render_tracer *tracer, const render_path *path, rgb radiance) {
    const render_scene *scene = tracer->scene;
    const render_water *water = render_water_above(scene, path->inside);
    rgb light = path->weight * radiance;
    float limit = scene->brightest;
    light *= strongest(light) > limit ? limit / strongest(light) : 1;
    if (!scene->shadow_casters || strongest(light) < 2e-3F * luminance(scene->sky.skylight) ||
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
                        (float)random.u, path->slot};
}

/* Spheres and foam pass much of the light on, at a small angle. */
static float light_kept(const render_element *element) {
    return element->material.kind == RENDER_SOLID ? 0
                                                  : (float)(0.7 - 0.5 * element->material.diffuse);
}

/* The stretch of a shadow's ray where the element can be. */
static brine_interval stretch_for(const render_shadow *shadow, const render_element *element) {
    double under_water = shadow->depth >= 0 ? shadow->depth / larger(shadow->direction.y, 0.1) : 0;
    bool has_inside = element->form == RENDER_SURFACE || element->form == RENDER_MESH;
    return (brine_interval){has_inside || render_is_present(element, true) ? 0 : under_water,
                            has_inside || render_is_present(element, false) ? 1e4 : under_water};
}

static void block_by_geometry(render_tracer *tracer, const render_element *element) {
    for (render_shadow *shadow = tracer->shadows; shadow < tracer->shadows + tracer->shadow_count;
         shadow++) {
        brine_interval stretch = stretch_for(shadow, element);
        render_line line = {add_scaled(shadow->origin, shadow->direction, stretch.low),
                            shadow->direction, stretch.high - stretch.low, shadow->time};
        if (!(strongest(shadow->light) > 0))
            continue;
        if (render_is_soap(element))
            shadow->light *= render_soap_transmittance(element->primitives, line, shadow->random);
        else if (render_primitives_block(element->primitives, &line))
            shadow->light *= light_kept(element);
    }
}

static bool block_by_field(render_tracer *tracer, const render_element *element) {
    render_batch *batch = &tracer->batch;
    batch->count = 0;
    for (size_t i = 0; i < tracer->shadow_count; i++) {
        const render_shadow *shadow = &tracer->shadows[i];
        brine_interval stretch = stretch_for(shadow, element);
        if (!(strongest(shadow->light) > 0 && stretch.high > stretch.low))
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
    bool is_fog = element->form == RENDER_DENSITY;
    if (is_fog ? !render_measure_fog(tracer, element)
               : !brine_raycast(render_sampler(tracer, element, RENDER_SHAPE), 0, batch->rays,
                                batch->count, batch->distances, &tracer->error))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        tracer->shadows[batch->owners[i]].light *= is_fog ? expf((float)-batch->distances[i])
                                                   : isfinite(batch->distances[i])
                                                       ? light_kept(element)
                                                       : 1;
    return true;
}

bool render_trace_shadows(render_tracer *tracer) {
    const render_scene *scene = tracer->scene;
    for (int index = 0; index < scene->element_count; index++) {
        const render_element *element = &scene->elements[index];
        if (!((scene->shadow_casters >> index) & 1))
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
