/* Participating media, by ray marching. A ray's spans are laid end to end and sampled in even
 * steps, from a random start. */
#include "tools/render/trace.h"

#define FURTHEST 1e4 /* metres */
#define SELDOM 0.15  /* a path that is scattered less than this forks only now and then */

enum {
    MOST_SPANS = 24,
    MOST_STEPS = 48,
    FEW_STEPS = 10,                        /* for shadows and diffuse paths */
    GROUP = RENDER_MAX_PATHS / MOST_STEPS, /* rays whose samples make one batch */
};

typedef struct march {
    size_t first, count; /* among the batch's samples */
    double step;
    double distances[MOST_STEPS];
} march;

/* With more spans than there is room for, the last runs on to the end of those beyond. */
static bool find_spans(render_tracer *tracer, brine_sampler *sampler, brine_ray ray,
                       brine_ray_span spans[MOST_SPANS], size_t *count) {
    if (!brine_ray_spans(sampler, 0, &ray, 1, spans, MOST_SPANS, count, &tracer->error))
        return false;
    for (size_t more = *count; more == MOST_SPANS;) {
        brine_ray_span rest[MOST_SPANS];
        ray.start = spans[MOST_SPANS - 1].end;
        if (!brine_ray_spans(sampler, 0, &ray, 1, rest, MOST_SPANS, &more, &tracer->error))
            return false;
        spans[MOST_SPANS - 1].end = more ? rest[more - 1].end : ray.start;
    }
    return true;
}

/* Adds the ray's samples to the batch. */
static bool plan_march(render_tracer *tracer, brine_sampler *sampler, const brine_ray *ray,
                       int most_steps, double random, march *march) {
    brine_ray_span spans[MOST_SPANS];
    size_t count = 0;
    if (!find_spans(tracer, sampler, *ray, spans, &count))
        return false;
    double length = 0, detail = 0.25;
    for (size_t i = 0; i < count; i++) {
        length += spans[i].end - spans[i].start;
        detail = smaller(detail,
                         larger(spans[i].feature_size, ray->width + ray->spread * spans[i].start));
    }
    march->count = length > 0 ? (size_t)smaller(length / larger(detail, 1e-6) + 2, most_steps) : 0;
    march->step = length / larger((double)march->count, 1);
    render_batch *batch = &tracer->batch;
    double passed = 0;
    for (size_t i = 0, span = 0; i < march->count; i++) {
        double along = ((double)i + random) * march->step;
        for (; span + 1 < count && along - passed > spans[span].end - spans[span].start; span++)
            passed += spans[span].end - spans[span].start;
        double distance = march->distances[i] = spans[span].start + along - passed;
        for (int axis = 0; axis < 3; axis++)
            batch->positions[axis][march->first + i] =
                ray->origin[axis] + ray->direction[axis] * distance;
        batch->widths[march->first + i] = ray->width + ray->spread * (float)distance;
        batch->times[march->first + i] = ray->time_offset;
    }
    return true;
}

/* Turns the densities into optical depths, each from the start of its ray. */
static bool run_marches(render_tracer *tracer, const render_element *element, const march *marches,
                        size_t count) {
    render_batch *batch = &tracer->batch;
    brine_batch samples = {marches[count - 1].first + marches[count - 1].count,
                           batch->positions[0],
                           batch->positions[1],
                           batch->positions[2],
                           batch->widths,
                           batch->times};
    if (!brine_sample(render_sampler(tracer, element, RENDER_SHAPE), &samples,
                      &(brine_result){batch->values}, &tracer->error))
        return false;
    for (const march *march = marches; march < marches + count; march++) {
        float *depths = batch->values + march->first, sum = 0;
        for (size_t i = 0; i < march->count; i++)
            depths[i] = sum +=
                (float)(larger(depths[i], 0) * march->step * element->material.density);
    }
    return true;
}

static double depth_of(const render_tracer *tracer, const march *march) {
    return march->count ? tracer->batch.values[march->first + march->count - 1] : 0;
}

bool render_measure_fog(render_tracer *tracer, const render_element *element) {
    render_batch *batch = &tracer->batch;
    for (size_t first = 0; first < batch->count; first += GROUP) {
        size_t count = batch->count - first < GROUP ? batch->count - first : GROUP;
        march marches[GROUP];
        for (size_t i = 0, used = 0; i < count; used += marches[i++].count) {
            marches[i].first = used;
            if (!plan_march(tracer, render_sampler(tracer, element, RENDER_SHAPE),
                            &batch->rays[first + i], FEW_STEPS,
                            tracer->shadows[batch->owners[first + i]].random, &marches[i]))
                return false;
        }
        if (!run_marches(tracer, element, marches, count))
            return false;
        for (size_t i = 0; i < count; i++)
            batch->distances[first + i] = depth_of(tracer, &marches[i]);
    }
    return true;
}

/* Where the light that reaches the path's origin was scattered, given that it was. */
static double scattering_distance(const render_tracer *tracer, const march *march, double share) {
    const float *depths = tracer->batch.values + march->first;
    double wanted = -log(1 - share);
    size_t i = 0;
    while (i + 1 < march->count && depths[i] < wanted)
        i++;
    return march->distances[i];
}

static void split(render_tracer *tracer, size_t index, int element, const march *march) {
    render_wave *wave = tracer->wave;
    render_path *path = &wave->paths[index];
    double scattered = 1 - exp(-depth_of(tracer, march));
    if (!march->count || scattered < 1e-5)
        return;
    bool has_room = wave->count < RENDER_MAX_PATHS;
    double share = has_room && path->scatterings == 0 ? larger(scattered, SELDOM) : 1;
    double luck = render_random(path, RENDER_USE_FOG + 2 * (uint32_t)element + 1).u * share;
    if (luck >= scattered)
        return;
    size_t place = share < 1 ? wave->count++ : index;
    render_path fork = *path;
    fork.weight *= (float)share;
    fork.seed = render_hash(fork.seed, 2000 + (uint32_t)element);
    path->weight *= (float)(1 - share);
    wave->paths[place] = fork;
    double distance = scattering_distance(tracer, march, luck);
    tracer->hits[place] = (render_hit){
        {distance}, add_scaled(fork.origin, fork.direction, distance), .element = element};
}

static bool cross_fog(render_tracer *tracer, int index, size_t first, size_t count) {
    const render_element *element = &tracer->scene->elements[index];
    march marches[GROUP];
    for (size_t i = 0, used = 0; i < count; used += marches[i++].count) {
        const render_path *path = &tracer->wave->paths[first + i];
        const render_element *medium = render_medium(tracer->scene, path->inside);
        marches[i].first = used;
        marches[i].count = 0;
        double reach = smaller(tracer->hits[first + i].contact.distance,
                               medium ? medium->water.sight : FURTHEST);
        brine_ray ray = {{path->origin.x, path->origin.y, path->origin.z},
                         {path->direction.x, path->direction.y, path->direction.z},
                         reach,
                         path->width,
                         path->spread,
                         path->time};
        if (render_is_present(element, medium) &&
            !plan_march(tracer, render_sampler(tracer, element, RENDER_SHAPE), &ray,
                        path->scatterings ? FEW_STEPS : MOST_STEPS / (1 + (path->bounces > 0)),
                        render_random(path, RENDER_USE_FOG + 2 * (uint32_t)index).u, &marches[i]))
            return false;
    }
    if (!run_marches(tracer, element, marches, count))
        return false;
    for (size_t i = 0; i < count; i++)
        split(tracer, first + i, index, &marches[i]);
    return true;
}

/* The forks from one fog cross the next, as far as they go. */
bool render_cross_fogs(render_tracer *tracer) {
    for (int index = 0; index < tracer->scene->element_count; index++) {
        size_t count =
            tracer->scene->elements[index].form == RENDER_DENSITY ? tracer->wave->count : 0;
        for (size_t first = 0; first < count; first += GROUP)
            if (!cross_fog(tracer, index, first, count - first < GROUP ? count - first : GROUP))
                return false;
    }
    return true;
}

/* Drops and bubbles scatter mostly forward; foam has scattered many times within one step. */
void render_shade_fog(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    const render_material *material = &tracer->scene->elements[hit->element].material;
    double anisotropy =
        material->kind == RENDER_FOAM || material->kind == RENDER_SOLID ? 0.1 : 0.55;
    anisotropy /= 1 + path->scatterings;
    render_sun sun = render_sun_at(tracer->scene, path);
    render_path next = *path;
    next.weight *= material->color;
    render_next_event(tracer, &next,
                      sun.irradiance * (float)render_phase_function(
                                           dot(path->direction, sun.direction), anisotropy));
    next.direction = render_sample_phase_function(path->direction, anisotropy,
                                                  render_random(path, RENDER_USE_DIFFUSE));
    render_send_diffuse(tracer, next, 0);
}
