#include "tools/render/trace.h"

#define FAINT 0.15            /* a path with less throughput plays Russian roulette */
#define FAINT_AND_BLURRED 0.6 /* the same, once it has been scattered widely */

enum {
    MOST_BOUNCES = 250,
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

void render_advance(const render_scene *scene, render_path *path, double distance) {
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
    if (!has_shafts && (!(scene->shadow_casters | scene->clouds) || path->scatterings)) {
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
    render_advance(scene, &lit, -log(1 - seen * random.v) / rate);
    render_next_event(tracer, &lit, sunlit * (has_shafts ? (float)focus / SHAFT_STEPS : 1));
}

static void add_sky(render_tracer *tracer, const render_path *path) {
    const render_sky *sky = &tracer->scene->sky;
    if (!path->bounces && !tracer->scene->has_sky)
        return;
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

void render_end_with_guess(render_tracer *tracer, const render_path *path) {
    render_add_radiance(tracer, path,
                        render_guess(tracer->scene, path) +
                            render_sun_at(tracer->scene, path).irradiance *
                                (float)(1 / (4 * M_PI)));
}

void render_send_flight(render_tracer *tracer, render_path path) {
    double chance = smaller(strongest(path.weight) * doubt(tracer, &path) /
                                (path.scatterings ? FAINT_AND_BLURRED : FAINT),
                            1);
    if (!(chance > 1e-6))
        return;
    path.seed = render_hash(path.seed, 999);
    if (++path.bounces > MOST_BOUNCES || tracer->next->count == RENDER_MAX_PATHS)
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

void render_send(render_tracer *tracer, render_path path, uint32_t fork) {
    path.seed = render_hash(path.seed, 1000 + fork);
    path.flight.distance = 0;
    render_send_flight(tracer, path);
}

render_path render_blurred(render_path path) {
    path.blur = 0.3F;
    path.spread = 0.05F;
    path.has_sun = true;
    path.sees_sun = false;
    path.scatterings += path.scatterings < UINT8_MAX;
    return path;
}

void render_send_diffuse(render_tracer *tracer, render_path path, uint32_t fork) {
    path.collisions =
        path.collisions > RENDER_TRUE_COLLISIONS ? path.collisions : RENDER_TRUE_COLLISIONS;
    render_send(tracer, render_blurred(path), fork);
}

static void shade(render_tracer *tracer, render_path *path, const render_hit *hit) {
    if (path->bounces == 1 && !path->scatterings)
        learn(tracer, path, hit);
    if (!path->bounces && !render_note_hit(tracer, path, hit))
        return;
    if (hit->element == RENDER_NOTHING) {
        cross_medium(tracer, path, INFINITY);
        return;
    }
    const render_element *element = &tracer->scene->elements[hit->element];
    if (element->material.catches_shadows && render_is_caught(path->slot)) {
        add_sky(tracer, path); /* the plate has the shadows that catchers cast on each other */
        return;
    }
    cross_medium(tracer, path, hit->contact.distance);
    render_advance(tracer->scene, path, hit->contact.distance);
    path->origin = hit->position;
    bool is_ball = element->form == RENDER_POINTS && element->material.kind != RENDER_SOLID;
    (hit->is_in_cloud                                                         ? render_shade_cloud
     : render_is_soap(element) && !render_medium(tracer->scene, path->inside) ? render_shade_soap
     : is_ball                                                                ? render_shade_ball
               : render_shade_surface)(tracer, path, hit);
}

static bool trace_wave(render_tracer *tracer) {
    render_draw_flights(tracer);
    if (!render_intersect(tracer) || !render_describe_hits(tracer))
        return false;
    render_split_camera_paths(tracer);
    for (size_t i = 0; i < tracer->wave->count; i++)
        shade(tracer, &tracer->wave->paths[i], &tracer->hits[i]);
    return render_trace_shadows(tracer);
}

bool render_each_wave(render_tracer *tracer, bool (*follow)(render_tracer *tracer)) {
    while (tracer->wave->count) {
        render_wave *wave = tracer->wave;
        tracer->next->count = tracer->shadow_count = 0;
        tracer->rays += wave->count;
        if (!follow(tracer))
            return false;
        tracer->wave = tracer->next;
        tracer->next = wave;
    }
    return true;
}

bool render_trace(render_tracer *tracer) {
    return render_each_wave(tracer, trace_wave);
}
