/* What a wave of paths meets first, and what it is like there. */
#include "tools/render/trace.h"

#include "tools/render/patterns.h"

static double reach_of(const render_tracer *tracer, size_t index) {
    const render_element *medium = render_medium(tracer->scene, tracer->wave->paths[index].inside);
    return smaller(tracer->hits[index].contact.distance, medium ? medium->water.sight : INFINITY);
}

static void intersect_geometry(render_tracer *tracer, int index) {
    const render_scene *scene = tracer->scene;
    const render_element *element = &scene->elements[index];
    for (size_t i = 0; element->primitives && i < tracer->wave->count; i++) {
        const render_path *path = &tracer->wave->paths[i];
        render_hit *hit = &tracer->hits[i];
        render_line line = {path->origin, path->direction, reach_of(tracer, i), path->time};
        double before = hit->contact.distance;
        if ((element->form == RENDER_POINTS &&
             !render_is_present(element, render_medium(scene, path->inside))) ||
            !render_primitives_hit(element->primitives, &line, &hit->contact))
            continue;
        hit->element = index;
        hit->is_in_cloud = false;
        hit->room = before - hit->contact.distance;
        hit->position = add_scaled(path->origin, path->direction, hit->contact.distance);
        hit->clearance =
            2e-6 * (length_of(subtract(hit->position, scene->camera.eye)) + hit->contact.distance);
    }
}

static void recall_first_hits(render_tracer *tracer, const render_element *element) {
    for (size_t i = 0; i < tracer->wave->count; i++) {
        double distance = element->first_hits[tracer->pixels[tracer->wave->paths[i].slot]];
        tracer->batch.distances[i] = distance <= tracer->batch.rays[i].reach ? distance : INFINITY;
    }
}

static bool intersect_surface(render_tracer *tracer, int index) {
    const render_element *element = &tracer->scene->elements[index];
    render_batch *batch = &tracer->batch;
    for (size_t i = 0; i < tracer->wave->count; i++) {
        const render_path *path = &tracer->wave->paths[i];
        batch->rays[i] = (brine_ray){{path->origin.x, path->origin.y, path->origin.z},
                                     {path->direction.x, path->direction.y, path->direction.z},
                                     reach_of(tracer, i),
                                     path->width,
                                     path->spread,
                                     path->time,
                                     element->is_distance,
                                     (path->inside >> index) & 1 ? -1 : 1};
        if (path->bounces == 0 && element->starts)
            batch->rays[i].start = element->starts[tracer->pixels[path->slot]];
    }
    if (element->first_hits && !tracer->wave->paths->bounces)
        recall_first_hits(tracer, element);
    else if (!brine_raycast(render_sampler(tracer, element, RENDER_SHAPE), 0, batch->rays,
                            tracer->wave->count, batch->distances, &tracer->error))
        return false;
    for (size_t i = 0; i < tracer->wave->count; i++) {
        const render_path *path = &tracer->wave->paths[i];
        if (batch->distances[i] < tracer->hits[i].contact.distance)
            tracer->hits[i] =
                (render_hit){{batch->distances[i]},
                             add_scaled(path->origin, path->direction, batch->distances[i]),
                             .element = index};
    }
    return true;
}

/* Geometry is quicker, and shortens the rays for the rest. Soap must know what is behind it. */
bool render_intersect(render_tracer *tracer) {
    const render_scene *scene = tracer->scene;
    for (size_t i = 0; i < tracer->wave->count; i++)
        tracer->hits[i] = render_end_of_flight(&tracer->wave->paths[i]);
    for (int index = 0; index < scene->element_count; index++)
        if (!render_is_soap(&scene->elements[index]))
            intersect_geometry(tracer, index);
    for (int index = 0; index < scene->element_count; index++)
        if (scene->elements[index].form == RENDER_SURFACE && !intersect_surface(tracer, index))
            return false;
    for (int index = 0; index < scene->element_count; index++)
        if (render_is_soap(&scene->elements[index]))
            intersect_geometry(tracer, index);
    return true;
}

/* ---- Implicit surfaces' normals and channels ---- */

typedef bool hit_test(const render_path *path, const render_hit *hit);

static bool is_any(const render_path *path, const render_hit *hit) {
    return true;
}

/* Whitecaps are dear, and change little once a path has been scattered widely. */
static bool is_sharp(const render_path *path, const render_hit *hit) {
    return path->scatterings == 0;
}

static bool has_whitecaps(const render_path *path, const render_hit *hit) {
    return hit->contact.whitecaps > 1e-3;
}

/* Samples a field at those hits on an element that pass a test. The batch is left empty if there is
 * no such field. */
static bool sample_view(render_tracer *tracer, int element, const render_view *view,
                        hit_test *passes, const brine_result *results) {
    brine_sampler *sampler = view->samplers ? view->samplers[tracer->worker] : NULL;
    render_batch *batch = &tracer->batch;
    batch->count = 0;
    for (size_t i = 0; sampler && i < tracer->wave->count; i++) {
        const render_path *path = &tracer->wave->paths[i];
        const render_hit *hit = &tracer->hits[i];
        if (hit->element != element || !passes(path, hit))
            continue;
        batch->owners[batch->count] = (uint32_t)i;
        batch->positions[0][batch->count] = hit->position.x;
        batch->positions[1][batch->count] = hit->position.y;
        batch->positions[2][batch->count] = hit->position.z;
        batch->widths[batch->count] = path->width + path->spread * (float)hit->contact.distance;
        batch->times[batch->count++] = path->time;
    }
    if (view->foreseen->values && !tracer->wave->paths->bounces) {
        for (size_t i = 0; i < batch->count; i++)
            render_recall(view, (size_t)tracer->pixels[tracer->wave->paths[batch->owners[i]].slot],
                          results, i);
        return true;
    }
    brine_batch samples = {batch->count,        batch->positions[0], batch->positions[1],
                           batch->positions[2], batch->widths,       batch->times};
    return !batch->count || brine_sample(sampler, &samples, results, &tracer->error);
}

static bool sample_hits(render_tracer *tracer, int element, render_aspect aspect, hit_test *passes,
                        const brine_result *results) {
    return sample_view(tracer, element, &tracer->scene->elements[element].views[aspect], passes,
                       results);
}

/* One of Newton's steps puts it there, so that a short step clears the surface. */
void render_settle(render_hit *hit, float value, const float gradient[3], float width) {
    vec3 slope = vec3_of_floats(gradient), normal = normalize(slope);
    double most = width + 1e-4,
           miss = smaller(larger(value / larger(length_of(slope), 1e-3), -most), most);
    hit->position = add_scaled(hit->position, normal, -miss);
    hit->clearance = 0.1 * width + 0.3 * fabs(miss) + 2e-5;
    hit->contact.normal = hit->contact.face_normal = normal;
}

static bool describe_shape(render_tracer *tracer, int element) {
    render_batch *batch = &tracer->batch;
    bool has_color =
        brine_program_has(tracer->scene->elements[element].views[RENDER_SHADING].program, 2);
    const brine_result results[] = {{batch->values, *batch->vectors},
                                    {batch->more_values},
                                    {has_color ? *batch->more_vectors : NULL}};
    if (!sample_hits(tracer, element, RENDER_SHADING, is_any, results))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        render_hit *hit = &tracer->hits[batch->owners[i]];
        const float *color = batch->more_vectors[i];
        render_settle(hit, batch->values[i], batch->vectors[i], batch->widths[i]);
        hit->contact.roughness = batch->more_values[i];
        hit->contact.color = has_color ? (rgb){color[0], color[1], color[2]} : grey(1);
    }
    return true;
}

#define LUMPINESS 0.7 /* the slopes of thick foam */

/* The lace and its lumps are drawn where the water rests, so that it rides the waves. */
static bool describe_whitecaps(render_tracer *tracer, int element) {
    render_batch *batch = &tracer->batch;
    double amount = tracer->scene->elements[element].material.whitecaps;
    if (!sample_hits(tracer, element, RENDER_WHITECAPS, is_sharp, &(brine_result){batch->values}))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        tracer->hits[batch->owners[i]].contact.whitecaps = saturate(amount * batch->values[i]);
    const brine_result results[] = {{batch->values}, {*batch->vectors}};
    if (!sample_hits(tracer, element, RENDER_LACE, has_whitecaps, results))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        render_hit *hit = &tracer->hits[batch->owners[i]];
        vec3 rest = subtract(hit->position, vec3_of_floats(batch->vectors[i]));
        double width = batch->widths[i], slopes[2] = {0},
               unevenness = render_fractal(0.9 * rest.x, 0.9 * rest.z, 0.9 * width, 4);
        for (int axis = 0; batch->values[i] > 0 && axis < 2; axis++)
            slopes[axis] = LUMPINESS * batch->values[i] *
                           render_fractal(9 * rest.x + 40 * axis, 9 * rest.z, 9 * width, 4);
        hit->contact.churn = smoothstep(0, 1, hit->contact.whitecaps * (1 + 1.2 * unevenness));
        hit->contact.whitecaps = batch->values[i];
        hit->contact.lumps = (vec3){slopes[0], 0, slopes[1]};
    }
    return true;
}

static bool describe_dampness(render_tracer *tracer, int element) {
    render_batch *batch = &tracer->batch;
    if (!sample_view(tracer, element, &tracer->scene->damp, is_sharp,
                     &(brine_result){batch->values}))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        tracer->hits[batch->owners[i]].contact.dampness = saturate(batch->values[i]);
    return true;
}

bool render_describe_hits(render_tracer *tracer) {
    for (int index = 0; index < tracer->scene->element_count; index++) {
        const render_element *element = &tracer->scene->elements[index];
        if (element->form == RENDER_SURFACE &&
            !(describe_shape(tracer, index) && describe_whitecaps(tracer, index)))
            return false;
        if (element->material.kind == RENDER_SOLID && !describe_dampness(tracer, index))
            return false;
    }
    return true;
}

bool render_add_velocities(render_tracer *tracer) {
    render_batch *batch = &tracer->batch;
    for (int element = 0; element < tracer->scene->element_count; element++) {
        if (!sample_hits(tracer, element, RENDER_VELOCITY, is_any,
                         &(brine_result){*batch->vectors}))
            return false;
        for (size_t i = 0; i < batch->count; i++)
            tracer->hits[batch->owners[i]].contact.velocity = vec3_of_floats(batch->vectors[i]);
    }
    return true;
}
