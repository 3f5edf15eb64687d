#include "tools/render/trace.h"

#define FAINTEST 0.06       /* a ray that weighs less is not traced, only guessed at */
#define DEEPEST 4.0         /* attenuation lengths; nothing is seen beyond */
#define SPREAD_PER_BOUNCE 8 /* curved water fans a pixel's rays out */

enum {
    MOST_BOUNCES = 6
};

typedef struct hit {
    vec3 position, direction; /* of the ray that arrives */
    vec3 normal;              /* toward the side that it arrives on */
    double clearance;         /* a step along the normal that surely leaves the surface */
    float width, spread;
    bool is_first;
} hit;

double render_fresnel(double cosine, double ratio, double *refracted_cosine) {
    double square = 1 - ratio * ratio * (1 - cosine * cosine);
    *refracted_cosine = square > 0 ? sqrt(square) : 0;
    if (square <= 0)
        return 1;
    double across = (ratio * cosine - *refracted_cosine) / (ratio * cosine + *refracted_cosine);
    double along = (cosine - ratio * *refracted_cosine) / (cosine + ratio * *refracted_cosine);
    return (across * across + along * along) / 2;
}

static void gather(render_tracer *tracer, const render_path *path, vec3 radiance, double share) {
    vec3 *light = &tracer->light[path->sample];
    *light = add_scaled(*light, multiply(path->weight, radiance), share);
}

/* The mean square slope of the waves that a filter hides, were this a wind sea. */
static double hidden_roughness(double width) {
    return 0.00005 + fmin(0.005 * log1p(width / 0.05), 0.03);
}

/* The angle that a ray stands for, having left a surface with this width; or the eye, with none. */
static double blur_of(double width, double spread) {
    return spread + (width > 0 ? sqrt(2 * hidden_roughness(width)) : 0);
}

/* The sun's disc, blurred over `blur` radians with its light kept. */
static vec3 sun_seen(const render_scene *scene, vec3 direction, double blur) {
    double variance = 1e-4 + blur * blur, exponent = (1 - dot(direction, scene->sun)) / variance;
    return scale(scene->sunlight, exponent < 20 ? exp(-exponent) / (2 * M_PI * variance) : 0);
}

/* What lies along a ray that meets nothing more. */
static void escape(render_tracer *tracer, const render_path *path, vec3 direction, double blur) {
    const render_scene *scene = tracer->scene;
    if (path->submerged) {
        gather(tracer, path, scene->deep_water, scene->ior * scene->ior);
        return;
    }
    gather(tracer, path, render_sky(scene, direction, blur), 1);
    gather(tracer, path, sun_seen(scene, direction, blur), 1);
}

/* Both media put their own colour in place of what they take away. */
static void cross_medium(render_tracer *tracer, render_path *path, vec3 direction,
                         double distance) {
    const render_scene *scene = tracer->scene;
    vec3 kept = scale(scene->absorption, -distance),
         own = scale(scene->deep_water, scene->ior * scene->ior);
    if (path->submerged) {
        kept = (vec3){exp(kept.x), exp(kept.y), exp(kept.z)};
    } else {
        kept.x = kept.y = kept.z = exp(-scene->haze * distance);
        own = render_sky(scene, normalize((vec3){direction.x, 0, direction.z}), 1);
    }
    gather(tracer, path, add_scaled(own, multiply(own, kept), -1), 1);
    path->weight = multiply(path->weight, kept);
}

/* For a ray that is not traced: one that rises reaches the sky, through whatever water is in its
 * way. */
static void guess(render_tracer *tracer, render_path path, vec3 direction, double blur) {
    double ior = tracer->scene->ior;
    path.weight = scale(path.weight, path.submerged ? ior * ior : 1);
    path.submerged = false;
    if (direction.y < 0)
        gather(tracer, &path, tracer->scene->deep_water, 1);
    else
        escape(tracer, &path, direction, blur);
}

static void send(render_tracer *tracer, render_wave *next, render_path path, const hit *hit,
                 vec3 direction, double side) {
    const render_scene *scene = tracer->scene;
    double brightness = fmax(path.weight.x, fmax(path.weight.y, path.weight.z));
    double spread = fmin(SPREAD_PER_BOUNCE * hit->spread, 0.03);
    if (!next || next->count == RENDER_MAX_PATHS ||
        brightness < (hit->is_first ? FAINTEST / 4 : FAINTEST)) {
        guess(tracer, path, side < 0 && path.submerged ? hit->direction : direction,
              blur_of(hit->width, spread));
        return;
    }
    path.clearance = scale(hit->normal, side * hit->clearance);
    vec3 origin = add_scaled(hit->position, path.clearance, 1);
    double clearest = fmin(scene->absorption.x, fmin(scene->absorption.y, scene->absorption.z));
    next->rays[next->count] = (brine_ray){{origin.x, origin.y, origin.z},
                                          {direction.x, direction.y, direction.z},
                                          path.submerged ? DEEPEST / clearest : INFINITY,
                                          hit->width,
                                          (float)spread,
                                          .trust_distance = scene->is_distance};
    next->paths[next->count++] = path;
}

/* Of the hidden waves, a glancing ray sees mostly the faces that lean toward it. */
static vec3 visible_normal(const hit *hit) {
    double slope = sqrt(hidden_roughness(hit->width)),
           cosine = saturate(-dot(hit->direction, hit->normal));
    return normalize(add_scaled(hit->normal, hit->direction, -slope * slope / (slope + cosine)));
}

static void split(render_tracer *tracer, render_wave *next, const render_path *path,
                  const hit *hit) {
    double ratio = path->submerged ? tracer->scene->ior : 1 / tracer->scene->ior;
    vec3 normal = visible_normal(hit);
    double cosine = saturate(-dot(hit->direction, normal)), refracted_cosine = 0;
    double reflectance = render_fresnel(cosine, ratio, &refracted_cosine);
    render_path reflected = *path,
                refracted = {scale(path->weight, (1 - reflectance) * ratio * ratio), path->sample,
                             !path->submerged};
    reflected.weight = scale(path->weight, reflectance);
    send(tracer, next, reflected, hit, add_scaled(hit->direction, normal, 2 * cosine), 1);
    if (reflectance < 1)
        send(tracer, next, refracted, hit,
             add_scaled(scale(hit->direction, ratio), normal, ratio * cosine - refracted_cosine),
             -1);
}

/* A ray that entered a sheet thinner than its clearance starts beyond it, so it is moved back. */
static bool stay_in_thin_sheets(render_tracer *tracer, render_wave *wave) {
    size_t count = 0;
    for (size_t i = 0; i < wave->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            tracer->hits[axis][count] = wave->rays[i].origin[axis];
        tracer->widths[count] = wave->rays[i].width;
        count += wave->paths[i].submerged;
    }
    brine_batch batch = {count,           tracer->hits[0], tracer->hits[1],
                         tracer->hits[2], tracer->widths,  NULL};
    if (!brine_sample(tracer->shape, &batch, &(brine_result){tracer->values, NULL}, &tracer->error))
        return false;
    for (size_t i = 0, next = 0; i < wave->count; i++) {
        if (!wave->paths[i].submerged || tracer->values[next++] < 0)
            continue;
        double *origin = wave->rays[i].origin;
        vec3 back = add_scaled(vec3_of(origin), wave->paths[i].clearance, -0.8);
        origin[0] = back.x;
        origin[1] = back.y;
        origin[2] = back.z;
    }
    return true;
}

static bool find_hits(render_tracer *tracer, const render_wave *wave) {
    if (!brine_raycast(tracer->shape, 0, wave->rays, wave->count, tracer->distances,
                       &tracer->error))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < wave->count; i++) {
        const brine_ray *ray = &wave->rays[i];
        if (isinf(tracer->distances[i]))
            continue;
        for (int axis = 0; axis < 3; axis++)
            tracer->hits[axis][count] =
                ray->origin[axis] + ray->direction[axis] * tracer->distances[i];
        tracer->widths[count++] = ray->width + ray->spread * (float)tracer->distances[i];
    }
    brine_batch batch = {count,           tracer->hits[0], tracer->hits[1],
                         tracer->hits[2], tracer->widths,  NULL};
    return brine_sample(tracer->normals, &batch,
                        &(brine_result){tracer->values, tracer->gradients[0]}, &tracer->error);
}

static hit hit_at(const render_tracer *tracer, size_t index, const brine_ray *ray, bool submerged) {
    const float *g = tracer->gradients[index];
    vec3 gradient = {g[0], g[1], g[2]};
    double width = tracer->widths[index];
    double miss = fabsf(tracer->values[index]) / fmax(sqrt(dot(gradient, gradient)), 0.1);
    return (hit){{tracer->hits[0][index], tracer->hits[1][index], tracer->hits[2][index]},
                 vec3_of(ray->direction),
                 scale(normalize(gradient), submerged ? -1 : 1),
                 fmin(2 * miss, width) + width / 2 + 1e-5,
                 (float)width,
                 ray->spread,
                 ray->width == 0};
}

static void shade(render_tracer *tracer, render_wave *wave, render_wave *next) {
    for (size_t i = 0, hits = 0; i < wave->count; i++) {
        const brine_ray *ray = &wave->rays[i];
        render_path *path = &wave->paths[i];
        if (isinf(tracer->distances[i])) {
            escape(tracer, path, vec3_of(ray->direction), blur_of(ray->width, ray->spread));
            continue;
        }
        hit hit = hit_at(tracer, hits++, ray, path->submerged);
        cross_medium(tracer, path, hit.direction, tracer->distances[i]);
        split(tracer, next, path, &hit);
    }
}

bool render_trace(render_tracer *tracer) {
    for (int bounce = 0; bounce <= MOST_BOUNCES; bounce++) {
        render_wave *wave = &tracer->waves[bounce % 2], *next = &tracer->waves[(bounce + 1) % 2];
        next->count = 0;
        if ((bounce > 0 && !stay_in_thin_sheets(tracer, wave)) || !find_hits(tracer, wave))
            return false;
        shade(tracer, wave, bounce < MOST_BOUNCES ? next : NULL);
    }
    return true;
}
