/* Multiple scattering in clouds, by random walks. A walk stays here for as long as its flights are
 * sure to meet no surface; the first that may do so goes to the next wave, with its length.
 *
 * After a few collisions a path has forgotten its direction, and goes on in a similar medium that
 * scatters evenly and is thinner by 1 - g (Wyman, Patterson and Wilson, Similarity Relations for
 * Anisotropic Scattering in Monte Carlo Simulations, 1989). */
#include "tools/render/trace.h"
#include "tools/render/voxelize.h"

#define SELDOM 0.15   /* a camera's path that is scattered less than this forks only now and then */
#define OPAQUE 9.0F   /* an optical depth */
#define SHADOWED 5.5F /* another, for the sun */
#define LEAST_CHANCE 0.1F /* that a collision looks for the sun */
#define WEAK 0.2F         /* a walk with less throughput plays Russian roulette */

enum {
    MOST_COLLISIONS = 20000,
};

static bool is_similar(const render_path *path) {
    return path->collisions >= RENDER_TRUE_COLLISIONS;
}

static float thinning(const render_cloud *cloud, const render_path *path, bool is_submerged) {
    return is_similar(path) ? 1 - cloud->phases[is_submerged].anisotropy : 1;
}

static float strength(const render_cloud *cloud, const render_path *path, bool is_submerged) {
    return cloud->strengths[is_submerged] * thinning(cloud, path, is_submerged);
}

static render_march march_along(const render_scene *scene, const render_path *path, double reach) {
    return (render_march){add_scaled(path->origin, scene->drift, -path->time), path->direction,
                          reach};
}

/* Both depths are of the cloud at this strength. */
static render_stop march_to(const render_cloud *cloud, render_march march, float strength,
                            float depth, float tolerance) {
    if (strength == 0)
        return (render_stop){INFINITY};
    march.depth = depth / strength;
    march.tolerance = tolerance / strength;
    render_stop stop = render_octree_march(&cloud->tree, &march);
    stop.depth *= strength;
    return stop;
}

/* The cloud that last scattered a path comes first, since it is likely to spare the others'
 * marches. */
static int take_cloud(render_set *left, int likeliest) {
    int index = *left >> likeliest & 1 ? likeliest : __builtin_ctzll(*left);
    *left &= ~((render_set)1 << index);
    return index;
}

/* ---- Free flights ---- */

static void draw_flight(const render_scene *scene, render_path *path) {
    const render_element *medium = render_medium(scene, path->inside);
    render_march march =
        march_along(scene, path, medium ? medium->water.sight : RENDER_CLOUD_REACH);
    int likeliest = path->flight.cloud;
    path->flight = (render_flight){INFINITY, .cloud = likeliest};
    for (render_set left = scene->clouds; left;) {
        int index = take_cloud(&left, likeliest);
        const render_cloud *cloud = &scene->elements[index].cloud;
        if (cloud->strengths[medium != NULL] == 0)
            continue;
        render_pair random = render_random(path, RENDER_USE_CLOUD + (uint32_t)index);
        march.jitter = (float)random.v;
        render_stop stop =
            march_to(cloud, march, strength(cloud, path, medium), -logf((float)random.u), 0.5F);
        if (stop.distance < march.reach) {
            march.reach = stop.distance;
            path->flight = (render_flight){(float)stop.distance + 1e-12F, stop.clearance, index};
        }
    }
}

void render_draw_flights(render_tracer *tracer) {
    for (render_path *path = tracer->wave->paths; path < tracer->wave->paths + tracer->wave->count;
         path++)
        if (path->bounces && path->flight.distance == 0)
            draw_flight(tracer->scene, path);
}

/* ---- Camera paths, whose transmittance is worked out and not left to chance ---- */

static void split(render_tracer *tracer, size_t index, int element) {
    const render_scene *scene = tracer->scene;
    const render_cloud *cloud = &scene->elements[element].cloud;
    render_wave *wave = tracer->wave;
    render_path *path = &wave->paths[index];
    const render_element *medium = render_medium(scene, path->inside);
    render_pair random = render_random(path, RENDER_USE_CLOUD + (uint32_t)element);
    render_march march = march_along(scene, path,
                                     smaller(tracer->hits[index].contact.distance,
                                             medium ? medium->water.sight : RENDER_CLOUD_REACH));
    march.jitter = (float)random.v;
    float own = cloud->strengths[medium != NULL];
    render_stop stop = march_to(cloud, march, own, OPAQUE, 0.1F);
    double scattered = isinf(stop.distance) ? 1 - expf(-stop.depth) : 1;
    double share = wave->count < RENDER_MAX_PATHS ? larger(scattered, SELDOM) : 1;
    if (random.u * share >= scattered)
        return;
    march.wants_outward = true;
    stop = march_to(cloud, march, own, -logf((float)(1 - random.u * share)), 0.1F);
    if (isinf(stop.distance))
        return;
    size_t place = share < 1 ? wave->count++ : index;
    render_path fork = *path;
    fork.weight *= (float)share;
    fork.cover *= (float)share;
    fork.seed = render_hash(fork.seed, 2000 + (uint32_t)element);
    fork.flight = (render_flight){(float)stop.distance + 1e-12F, stop.clearance, element};
    path->weight *= (float)(1 - share);
    path->cover *= (float)(1 - share);
    wave->paths[place] = fork;
    tracer->hits[place] = render_end_of_flight(&fork);
    tracer->hits[place].contact.normal = scale(stop.outward, scattered);
}

/* The forks from one cloud cross the next, as far as they go. */
void render_split_camera_paths(render_tracer *tracer) {
    for (render_set left = tracer->scene->clouds; left; left &= left - 1)
        for (size_t i = 0, count = tracer->wave->count; i < count; i++)
            if (!tracer->wave->paths[i].bounces)
                split(tracer, i, __builtin_ctzll(left));
}

/* ---- Sunlight ---- */

float render_cloud_transmittance(const render_scene *scene, const render_path *path,
                                 double random) {
    const render_water *water = render_water_above(scene, path->inside);
    render_march march = march_along(scene, path, 0);
    march.jitter = (float)random;
    float depth = 0;
    for (int is_submerged = water != NULL; is_submerged >= 0; is_submerged--) {
        march.origin = add_scaled(march.origin, march.direction, march.reach);
        march.direction = is_submerged ? water->sun : scene->sky.sun;
        march.reach = is_submerged ? path->depth / larger(water->sun.y, 0.1) : RENDER_CLOUD_REACH;
        for (render_set left = scene->clouds; left;) {
            const render_cloud *cloud =
                &scene->elements[take_cloud(&left, path->flight.cloud)].cloud;
            render_stop stop =
                march_to(cloud, march, strength(cloud, path, is_submerged), SHADOWED - depth, 0.7F);
            if (isfinite(stop.distance))
                return 0;
            depth += stop.depth;
        }
    }
    return expf(-depth);
}

/* One shadow ray serves a whole walk. It starts at a collision that is drawn by its share of the
 * sunlight. */
typedef struct reservoir {
    rgb light;
    render_path chosen;
    float brightness; /* the transmittance that was last found. In the dark, few collisions look for
                         the sun */
} reservoir;

static void gather_sun(const render_scene *scene, const render_path *path,
                       const render_phase *phase, reservoir *reservoir) {
    uint32_t bits = render_hash(path->seed, path->index);
    float chance = is_similar(path) ? fminf(LEAST_CHANCE + 2 * reservoir->brightness, 0.6F) : 1;
    if (render_fraction(render_hash(bits, 0)) > chance)
        return;
    render_sun sun = render_sun_at(scene, path);
    rgb light = path->weight * sun.irradiance / chance *
                (phase ? render_phase_at(phase, dot(path->direction, sun.direction))
                       : grey(1 / (4 * M_PI)));
    if (!(strongest(light) > 0))
        return;
    light *= reservoir->brightness =
        render_cloud_transmittance(scene, path, (bits & 0xffff) * 0x1p-16);
    reservoir->light += light;
    if (luminance(light) > (float)(bits >> 16) * 0x1p-16F * luminance(reservoir->light))
        reservoir->chosen = *path;
}

/* ---- Walks ---- */

/* One collision in the similar medium absorbs what those that it stands for would. */
static rgb albedo_at(const render_cloud *cloud, float thinning) {
    rgb albedo = cloud->albedo;
    return thinning == 1 ? albedo : albedo * thinning / (1 - albedo * (1 - thinning));
}

static void collide(const render_scene *scene, render_path *path, reservoir *reservoir) {
    const render_cloud *cloud = &scene->elements[path->flight.cloud].cloud;
    bool is_submerged = render_medium(scene, path->inside);
    const render_phase *phase = is_similar(path) ? NULL : &cloud->phases[is_submerged];
    path->weight *= albedo_at(cloud, thinning(cloud, path, is_submerged));
    path->collisions++;
    path->seed = render_hash(path->seed, 3000);
    gather_sun(scene, path, phase, reservoir);
    render_pair random = render_random(path, RENDER_USE_DIFFUSE);
    path->direction = phase ? render_phase_sample(phase, path->direction, random)
                            : render_direction_around((vec3){0, 1, 0}, 2 * random.u - 1, random.v);
}

/* A surface that lay between the ends of a flight would be near one of them. */
static bool is_clear(const render_scene *scene, const render_path *path, float clearance) {
    const render_flight *flight = &path->flight;
    if (!(clearance * flight->clearance > 0 &&
          fabsf(clearance + flight->clearance) > 0.3F * flight->distance))
        return false;
    render_line line = {path->origin, path->direction, flight->distance, path->time};
    for (const render_element *element = scene->elements;
         element < scene->elements + scene->element_count; element++)
        if (element->primitives && render_primitives_block(element->primitives, &line))
            return false;
    return true;
}

/* Beside the cloud's scattering, the water's own counts for nothing. False if the walk ends. */
static bool fly(const render_scene *scene, render_path *path) {
    const render_element *medium = render_medium(scene, path->inside);
    if (medium)
        path->weight *= transmittance(medium->material.absorption * path->flight.distance);
    render_advance(scene, path, path->flight.distance);
    float chance = strongest(path->weight) / WEAK;
    if (chance >= 1 || !is_similar(path))
        return true;
    path->weight /= chance;
    return render_random(path, RENDER_USE_ROULETTE).v < chance;
}

void render_shade_cloud(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    const render_scene *scene = tracer->scene;
    render_path walker = render_blurred(*path);
    reservoir reservoir = {.chosen = walker, .brightness = 1};
    for (bool goes_on = true; goes_on;) {
        float clearance = walker.flight.clearance;
        collide(scene, &walker, &reservoir);
        if (walker.collisions > MOST_COLLISIONS) {
            render_end_with_guess(tracer, &walker);
            break;
        }
        draw_flight(scene, &walker);
        if (!is_clear(scene, &walker, clearance)) {
            walker.spread *=
                isinf(walker.flight.distance) ? 1 : 0; /* short rays then share their bounds */
            render_send_flight(tracer, walker);
            break;
        }
        goes_on = fly(scene, &walker);
    }
    render_send_shadow(tracer, &reservoir.chosen, reservoir.light);
}
