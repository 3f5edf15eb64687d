#include "tools/render/trace.h"

#define FAINT 0.15 /* a path with less throughput plays Russian roulette */

enum {
    MOST_BOUNCES = 14,
    MOST_SCATTERINGS = 5,
    SHAFT_STEPS = 12,
};

/* ---- What lies along a path ---- */

static rgb haze_color(const render_sky *sky, vec3 direction) {
    return render_sky_radiance(sky, normalize((vec3){direction.x, 0.01, direction.z}), 0.02);
}

rgb render_guess(const render_scene *scene, const render_path *path) {
    const render_element *medium = render_medium(scene, path->inside);
    if (!medium)
        return render_sky_radiance(&scene->sky, path->direction, larger(path->blur, 0.01));
    double distance = path->direction.y > 0 ? path->depth / path->direction.y : INFINITY;
    render_glow glow = render_water_glow(&medium->water, path->direction, path->depth, distance);
    rgb kept = transmittance(medium->water.extinction * (float)smaller(distance, 1e20));
    return glow.ambient + glow.sunlit + kept * scene->sky.skylight;
}

/* Moves a path along itself, without changing its weight. */
static void advance(const render_scene *scene, render_path *path, double distance) {
    path->origin = add_scaled(path->origin, path->direction, distance);
    path->width += path->spread * (float)distance;
    if (path->inside & scene->liquids)
        path->depth = (float)larger(path->depth - path->direction.y * distance, 0);
}

/* Single scattering of the sun in water. One place along the path is tested for shadow, and several
 * for caustics. */
static void add_shafts(render_tracer *tracer, const render_path *path, const render_water *water,
                       double distance, rgb sunlit) {
    const render_scene *scene = tracer->scene;
    bool has_shafts =
        scene->caustics.slices && path->bounces <= !(scene->around_eye & scene->liquids);
    if (!has_shafts && (!scene->shadow_casters || path->scatterings)) {
        render_add_radiance(tracer, path, sunlit);
        return;
    }
    double rate = larger(water->extinction[1] - water->sun_fading[1] * path->direction.y, 0.02);
    double seen = 1 - exp(-rate * distance), focus = 0;
    render_pair random = render_random(path, RENDER_USE_WATER);
    for (int step = 0; has_shafts && step < SHAFT_STEPS; step++) {
        double along = -logf((float)(1 - seen * (step + random.u) / SHAFT_STEPS) + 1e-9F) / rate;
        focus +=
            render_caustics_at(&scene->caustics, add_scaled(path->origin, path->direction, along),
                               larger(path->depth - path->direction.y * along, 0));
    }
    render_path lit = *path;
    advance(scene, &lit, -log(1 - seen * random.v) / rate);
    render_next_event(tracer, &lit, sunlit * (has_shafts ? (float)focus / SHAFT_STEPS : 1));
}

static void add_sky(render_tracer *tracer, const render_path *path) {
    const render_sky *sky = &tracer->scene->sky;
    render_add_radiance(tracer, path, render_sky_radiance(sky, path->direction, path->blur));
    double radius = larger(RENDER_SUN_RADIUS, path->blur);
    if (path->sees_sun && 2 * (1 - dot(path->direction, sky->sun)) < radius * radius)
        render_add_radiance(tracer, path, sky->sunlight / (float)(M_PI * radius * radius));
}

/* Water and haze both attenuate the path, and add the light that they scatter into it. */
static void cross_medium(render_tracer *tracer, render_path *path, double distance) {
    const render_scene *scene = tracer->scene;
    const render_element *medium = render_medium(scene, path->inside);
    if (medium) {
        render_glow glow =
            render_water_glow(&medium->water, path->direction, path->depth, distance);
        render_add_radiance(tracer, path, glow.ambient);
        add_shafts(tracer, path, &medium->water, distance, glow.sunlit);
        path->weight *= transmittance(medium->water.extinction * (float)smaller(distance, 1e20));
    } else if (isinf(distance)) {
        add_sky(tracer, path);
    } else if (scene->sky.haze * distance > 1e-3) {
        float kept = expf((float)(-scene->sky.haze * distance));
        render_add_radiance(tracer, path, haze_color(&scene->sky, path->direction) * (1 - kept));
        path->weight *= kept;
    }
}

/* ---- Forks ---- */

/* How far off the guess at a path tends to be, from 0 to 1. Water is dark, so it risks less. */
static float doubt(const render_tracer *tracer, const render_path *path) {
    int medium = render_medium(tracer->scene, path->inside) != NULL;
    const render_tile *tile = tracer->tile;
    return path->bounces ? 1
                         : sqrtf((medium ? 0.002F : 0.06F) + (float)(tile->surprises[medium] + 1) /
                                                                 (float)(tile->forks[medium] + 1));
}

static void learn(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    int medium = render_medium(tracer->scene, path->inside) != NULL;
    tracer->tile->forks[medium]++;
    tracer->tile->surprises[medium] += hit->element != RENDER_NOTHING;
}

void render_send(render_tracer *tracer, render_path path, uint32_t fork) {
    if (!(strongest(path.weight) > 1e-6F))
        return;
    double chance = smaller(strongest(path.weight) * doubt(tracer, &path) / FAINT, 1);
    path.seed = render_hash(path.seed, 1000 + fork);
    if (++path.bounces > MOST_BOUNCES || path.scatterings > MOST_SCATTERINGS ||
        tracer->next->count == RENDER_MAX_PATHS)
        chance = 0;
    if (chance < 1) {
        bool is_traced = render_random(&path, RENDER_USE_ROULETTE).u < chance;
        render_add_radiance(tracer, &path,
                            render_guess(tracer->scene, &path) *
                                (float)(is_traced ? 1 - 1 / chance : 1));
        if (!is_traced)
            return;
        path.weight /= (float)chance;
    }
    tracer->next->paths[tracer->next->count++] = path;
}

/* The last of many scatterings stands for those that would follow, which would find the sun too. */
void render_send_diffuse(render_tracer *tracer, render_path path, uint32_t fork) {
    path.blur = 0.3F;
    path.spread = 0.05F;
    path.has_sun = true;
    path.sees_sun = false;
    if (++path.scatterings > MOST_SCATTERINGS) {
        render_sun sun = render_sun_at(tracer->scene, &path);
        render_add_radiance(tracer, &path, sun.irradiance * (float)(1 / (4 * M_PI)));
    }
    render_send(tracer, path, fork);
}

static void shade(render_tracer *tracer, render_path *path, const render_hit *hit) {
    if (path->bounces == 1)
        learn(tracer, path, hit);
    cross_medium(tracer, path, hit->contact.distance);
    if (hit->element == RENDER_NOTHING)
        return;
    advance(tracer->scene, path, hit->contact.distance);
    path->origin = hit->position;
    const render_element *element = &tracer->scene->elements[hit->element];
    bool is_ball = element->form == RENDER_POINTS && element->material.kind != RENDER_SOLID;
    (element->form == RENDER_DENSITY                                          ? render_shade_fog
     : render_is_soap(element) && !render_medium(tracer->scene, path->inside) ? render_shade_soap
     : is_ball                                                                ? render_shade_ball
               : render_shade_surface)(tracer, path, hit);
}

bool render_trace(render_tracer *tracer) {
    while (tracer->wave->count) {
        render_wave *wave = tracer->wave;
        tracer->next->count = tracer->shadow_count = 0;
        tracer->rays += wave->count;
        if (!render_intersect(tracer) || !render_describe_hits(tracer) ||
            !render_cross_fogs(tracer))
            return false;
        for (size_t i = 0; i < wave->count; i++)
            shade(tracer, &wave->paths[i], &tracer->hits[i]);
        if (!render_trace_shadows(tracer))
            return false;
        tracer->wave = tracer->next;
        tracer->next = wave;
    }
    return true;
}
