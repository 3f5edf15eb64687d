/* What the camera meets first: alpha, mattes, and the albedo and normal that guide the denoiser. */
#include "tools/render/trace.h"

#define WATER_ALBEDO 0.06 /* about what the sea sends back from overhead */

/* Clear things show what they reflect, and so are as bright as Fresnel's formula makes them. */
static rgb albedo_of(const render_element *element, const render_path *path,
                     const render_hit *hit) {
    const render_material *material = &element->material;
    const render_contact *contact = &hit->contact;
    if (hit->is_in_cloud)
        return element->cloud.albedo;
    double unused = 0, cosine = fabs(dot(contact->normal, path->direction));
    double clear = element->form == RENDER_POINTS
                       ? 1
                       : WATER_ALBEDO + (1 - WATER_ALBEDO) *
                                            render_fresnel(cosine, 1 / material->ior, &unused);
    double matt = 1 - (1 - material->diffuse) * (1 - saturate(contact->whitecaps));
    return rgb_mix(grey(clear), render_matt_color(material, contact), matt);
}

/* The catcher is lit as a white, matt surface: once by paths, and once as if it were alone. */
static void catch_shadows(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    const render_scene *scene = tracer->scene;
    double side = dot(hit->contact.face_normal, path->direction) < 0 ? 1 : -1;
    vec3 normal = scale(hit->contact.face_normal, side);
    render_path lit = *path;
    render_advance(scene, &lit, hit->contact.distance);
    lit.origin = add_scaled(hit->position, normal, hit->clearance);
    lit.direction = render_diffuse_direction(normal, render_random(path, RENDER_USE_DIFFUSE));
    lit.weight = grey(path->cover);
    lit.slot += RENDER_SLOTS;
    render_sun sun = render_sun_at(scene, &lit);
    rgb sunlit = sun.irradiance * (float)(saturate(dot(normal, sun.direction)) / M_PI);
    render_path blurred = render_blurred(lit);
    tracer->samples[path->slot].caught += path->cover;
    tracer->samples[path->slot].unshadowed +=
        path->cover * luminance(sunlit + render_guess(scene, &blurred));
    render_light_matt(tracer, lit, normal, true);
    render_send_diffuse(tracer, lit, 0);
}

bool render_note_hit(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    const render_scene *scene = tracer->scene;
    render_sample *sample = &tracer->samples[path->slot];
    if (hit->element == RENDER_NOTHING) {
        rgb behind = scene->has_sky || render_medium(scene, path->inside)
                         ? render_guess(scene, path)
                         : grey(0);
        sample->albedo += path->cover * behind / (1 + behind);
        sample->alpha += render_medium(scene, path->inside) ? path->cover : 0;
        return true;
    }
    const render_element *element = &scene->elements[hit->element];
    vec3 normal = add_scaled(hit->contact.normal, hit->contact.lumps, hit->contact.whitecaps);
    if (tracer->film->mattes)
        tracer->film->mattes[(size_t)tracer->pixels[path->slot] * (size_t)scene->element_count +
                             (size_t)hit->element] += path->cover;
    if (element->material.catches_shadows && !hit->is_in_cloud && !scene->is_flipbook)
        catch_shadows(tracer, path, hit);
    if (element->material.is_holdout || element->material.catches_shadows)
        return false;
    sample->albedo += path->cover * albedo_of(element, path, hit);
    sample->normal += path->cover * (rgb){(float)normal.x, (float)normal.y, (float)normal.z};
    sample->alpha += path->cover;
    return true;
}
