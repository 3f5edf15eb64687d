/* Quick shading, with no noise. A ray stops at the first surface, which reflects the sky and shows
 * level water beneath it. Only clouds are seen through that, and only they shade themselves. But a
 * ray goes straight on through clear things that end. */
#include "tools/render/trace.h"
#include "tools/render/voxelize.h"

#define GLINT 0.06 /* the RMS slope that spreads the sun */
#define SEEPAGE                                                                                    \
    0.3F /* the power that stands for the light which finds its way round a cloud's shadow */

enum {
    MOST_LAYERS = 12
};

/* Each cloud is lit where it has stopped half of what it stops, and they are laid on in their
 * order. */
static void cross_clouds(render_tracer *tracer, render_path *path, double reach) {
    const render_scene *scene = tracer->scene;
    const render_element *medium = render_medium(scene, path->inside);
    for (render_set left = scene->clouds; left; left &= left - 1) {
        int index = __builtin_ctzll(left);
        const render_cloud *cloud = &scene->elements[index].cloud;
        float strength = cloud->strengths[medium != NULL] *
                         0.5F; /* as half of the light goes almost straight on */
        if (strength == 0)
            continue;
        render_march march = {path->origin, path->direction, reach,
                              5 / strength, 0.3F / strength, 0.5F};
        float stopped = 1 - expf(-strength * render_octree_march(&cloud->tree, &march).depth);
        march.depth = -logf(1 - stopped / 2) / strength;
        double distance =
            stopped > 2e-3F ? render_octree_march(&cloud->tree, &march).distance : INFINITY;
        if (isinf(distance))
            continue;
        render_path lit = *path;
        render_advance(scene, &lit, distance);
        lit.collisions = RENDER_TRUE_COLLISIONS;
        lit.cover *= stopped;
        lit.weight *=
            stopped * cloud->albedo *
            (medium ? transmittance(medium->water.extinction * (float)(distance + lit.depth + 2))
                    : grey(1));
        if (path->bounces ||
            render_note_hit(tracer, &lit, &(render_hit){.element = index, .is_in_cloud = true}))
            render_add_radiance(
                tracer, &lit,
                0.7F * scene->sky.skylight +
                    render_sun_at(scene, &lit).irradiance * 0.16F *
                        powf(render_cloud_transmittance(scene, &lit, 0.5), SEEPAGE));
        path->weight *= 1 - stopped;
        path->cover *= 1 - stopped;
    }
}

static void look_beneath(render_tracer *tracer, render_path path, const render_hit *hit,
                         vec3 direction) {
    const render_element *element = &tracer->scene->elements[hit->element];
    if (element->form != RENDER_POINTS) {
        path.direction = normalize(direction);
        path.inside ^= (render_set)1 << hit->element;
        path.depth = 0;
    }
    path.bounces++;
    if (render_medium(tracer->scene, path.inside))
        cross_clouds(tracer, &path, render_medium(tracer->scene, path.inside)->water.sight);
    render_add_radiance(tracer, &path, render_guess(tracer->scene, &path));
}

static void pass_through(render_tracer *tracer, render_path path, const render_hit *hit) {
    vec3 face = hit->contact.face_normal;
    path.origin =
        add_scaled(hit->position, face, copysign(hit->clearance, dot(face, path.direction)));
    path.inside ^= (render_set)1 << hit->element;
    path.weight *= (rgb){0.88F, 0.93F, 0.96F}; /* or it would hardly show */
    path.bounces++;
    tracer->next->paths[tracer->next->count++] = path;
}

static void shade(render_tracer *tracer, render_path path, const render_hit *hit) {
    const render_scene *scene = tracer->scene;
    const render_element *element = &scene->elements[hit->element];
    const render_material *material = &element->material;
    const render_contact *contact = &hit->contact;
    vec3 normal = scale(contact->normal, dot(contact->face_normal, path.direction) < 0 ? 1 : -1);
    render_facets facets = {
        normal, (pow(contact->roughness, 2) + pow(material->roughness, 2) + GLINT * GLINT) / 2,
        render_medium(scene, path.inside & ~scene->refractors) ? material->ior : 1 / material->ior};
    render_lobes lobes = render_sample_bsdf(&facets, path.direction, (render_pair){1 - 1e-9, 0});
    render_sun sun = render_sun_at(scene, &path);
    double diffuse =
        element->form == RENDER_POINTS ? larger(material->diffuse, 0.6) : material->diffuse;
    float matt = (float)(1 - (1 - diffuse) * (1 - saturate(contact->whitecaps)));
    render_add_radiance(
        tracer, &path,
        matt * render_matt_color(material, contact) *
            (scene->sky.skylight * (float)(0.6 + 0.4 * normal.y) +
             sun.irradiance * (float)(saturate(dot(normal, sun.direction)) / M_PI)));
    if (matt == 1)
        return;
    path.weight *= 1 - matt;
    render_path mirrored = path;
    mirrored.direction = lobes.reflected;
    mirrored.blur = 0.1F;
    render_add_radiance(tracer, &path,
                        render_guess(scene, &mirrored) * (float)lobes.reflectance +
                            sun.irradiance * (float)render_evaluate_bsdf(&facets, path.direction,
                                                                         sun.direction, 0));
    path.weight *= (float)(1 - lobes.reflectance);
    if (scene->refractors >> hit->element & 1 && path.bounces < MOST_LAYERS)
        pass_through(tracer, path, hit);
    else
        look_beneath(tracer, path, hit, lobes.refracted);
}

static bool flip_wave(render_tracer *tracer) {
    const render_scene *scene = tracer->scene;
    if (!render_intersect(tracer) || !render_describe_hits(tracer))
        return false;
    for (size_t i = 0; i < tracer->wave->count; i++) {
        render_path *path = &tracer->wave->paths[i];
        const render_hit *hit = &tracer->hits[i];
        const render_element *medium = render_medium(scene, path->inside);
        cross_clouds(tracer, path, smaller(hit->contact.distance, RENDER_CLOUD_REACH));
        if (!path->bounces && !render_note_hit(tracer, path, hit))
            continue;
        if (hit->element == RENDER_NOTHING) {
            render_add_radiance(tracer, path,
                                medium || scene->has_sky ? render_guess(scene, path) : grey(0));
            continue;
        }
        if (medium) {
            render_glow glow = render_water_glow(&medium->water, path->direction, path->depth,
                                                 hit->contact.distance);
            render_add_radiance(tracer, path, glow.ambient + glow.sunlit);
            path->weight *= transmittance(medium->water.extinction * (float)hit->contact.distance);
        }
        render_advance(scene, path, hit->contact.distance);
        shade(tracer, *path, hit);
    }
    return true;
}

bool render_flip(render_tracer *tracer) {
    return render_each_wave(tracer, flip_wave);
}
