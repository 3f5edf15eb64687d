/* A GPU needs far more samples at once than a tile has. A flipbook has one ray for each pixel,
 * known beforehand, so it casts them all first, and samples each surface where they hit. The tiles
 * then recall those results in place of sampling. */
#include "tools/render/trace.h"

#include <stdlib.h>

enum {
    BAND = 1 << 19,      /* pixels at a time */
    SAMPLES_PER_RAY = 20 /* roughly */
};

/* The hits of a band of pixels. */
typedef struct band {
    brine_ray rays[BAND];
    size_t count;
    size_t pixels[BAND];
    double positions[3][BAND];
    float widths[BAND], times[BAND];
    float values[RENDER_MAX_FIELDS][3 * BAND], gradients[3 * BAND];
} band;

static const size_t field_counts[] = {
    [RENDER_SHADING] = 3, [RENDER_WHITECAPS] = 1, [RENDER_LACE] = 2};

static size_t components_of(const render_view *view, size_t field) {
    return brine_program_kind(view->program, field) == BRINE_VEC3 ? 3 : 1;
}

static void copy_sample(const render_view *view, const brine_result *to, size_t place,
                        const brine_result *from, size_t source) {
    for (size_t field = 0; field < RENDER_MAX_FIELDS && view->foreseen[field].values; field++) {
        size_t count = components_of(view, field);
        if (to[field].values)
            memcpy(to[field].values + count * place, from[field].values + count * source,
                   count * sizeof(float));
        if (to[field].gradients && from[field].gradients)
            memcpy(to[field].gradients + 3 * place, from[field].gradients + 3 * source,
                   3 * sizeof(float));
    }
}

void render_recall(const render_view *view, size_t pixel, const brine_result *results,
                   size_t sample) {
    copy_sample(view, results, sample, view->foreseen, pixel);
}

static void add_hit(band *hits, size_t pixel, vec3 position, float width, float time) {
    hits->pixels[hits->count] = pixel;
    hits->positions[0][hits->count] = position.x;
    hits->positions[1][hits->count] = position.y;
    hits->positions[2][hits->count] = position.z;
    hits->widths[hits->count] = width;
    hits->times[hits->count++] = time;
}

static vec3 position_of(const band *hits, size_t i) {
    return (vec3){hits->positions[0][i], hits->positions[1][i], hits->positions[2][i]};
}

static bool cast(const render_scene *scene, int index, size_t first, size_t count, band *hits,
                 brine_error *error) {
    const render_element *element = &scene->elements[index];
    float time = render_resting_time(scene);
    render_camera camera = render_camera_at(&scene->sweep, time);
    for (size_t i = 0; i < count; i++) {
        size_t row = (first + i) / (size_t)scene->width,
               column = (first + i) % (size_t)scene->width;
        vec3 eye, ahead = render_camera_ray(&camera, (double)column + 0.5, (double)row + 0.5,
                                            (render_pair){0}, &eye);
        hits->rays[i] = (brine_ray){{eye.x, eye.y, eye.z},
                                    {ahead.x, ahead.y, ahead.z},
                                    INFINITY,
                                    0,
                                    (float)scene->camera.filter,
                                    time,
                                    true,
                                    (scene->around_eye >> index) & 1 ? -1 : 1};
    }
    double *distances = element->first_hits + first;
    if (!brine_snapshot_raycast(element->views[RENDER_SHAPE].snapshot, 0, hits->rays, count,
                                distances, error))
        return false;
    hits->count = 0;
    for (size_t i = 0; i < count; i++) {
        const brine_ray *ray = &hits->rays[i];
        if (isfinite(distances[i]))
            add_hit(hits, first + i,
                    add_scaled(vec3_of(ray->origin), vec3_of(ray->direction), distances[i]),
                    ray->spread * (float)distances[i], time);
    }
    return true;
}

static bool sample(const render_view *view, band *hits, brine_error *error) {
    const brine_result results[] = {
        {hits->values[0], view->foreseen->gradients ? hits->gradients : NULL},
        {hits->values[1]},
        {hits->values[2]}};
    brine_batch batch = {hits->count,        hits->positions[0], hits->positions[1],
                         hits->positions[2], hits->widths,       hits->times};
    if (!view->samplers || !hits->count)
        return true;
    if (!brine_snapshot_sample(view->snapshot, &batch, results, error))
        return false;
    for (size_t i = 0; i < hits->count; i++)
        copy_sample(view, view->foreseen, hits->pixels[i], results, i);
    return true;
}

/* As render_describe_hits goes. Lace is wanted only where there are whitecaps. */
static bool describe(const render_element *element, band *hits, brine_error *error) {
    size_t count = hits->count;
    if (!sample(&element->views[RENDER_SHADING], hits, error))
        return false;
    hits->count = 0;
    for (size_t i = 0; i < count; i++) {
        render_hit hit = {.position = position_of(hits, i)};
        render_settle(&hit, hits->values[0][i], hits->gradients + 3 * i, hits->widths[i]);
        add_hit(hits, hits->pixels[i], hit.position, hits->widths[i], hits->times[i]);
    }
    if (!sample(&element->views[RENDER_WHITECAPS], hits, error))
        return false;
    hits->count = 0;
    for (size_t i = 0; i < count; i++)
        if (hits->values[0][i] > 0)
            add_hit(hits, hits->pixels[i], position_of(hits, i), hits->widths[i], hits->times[i]);
    return sample(&element->views[RENDER_LACE], hits, error);
}

static bool allocate(render_element *element, size_t pixels) {
    bool ok =
        (element->first_hits = calloc(pixels, sizeof *element->first_hits)) &&
        (element->views[RENDER_SHADING].foreseen->gradients = calloc(pixels, 3 * sizeof(float)));
    for (int aspect = RENDER_SHADING; aspect <= RENDER_LACE; aspect++) {
        render_view *view = &element->views[aspect];
        for (size_t field = 0; ok && view->samplers && field < field_counts[aspect]; field++)
            ok = (view->foreseen[field].values =
                      calloc(pixels, components_of(view, field) * sizeof(float)));
    }
    return ok;
}

bool render_foresee(render_scene *scene, brine_error *error) {
    size_t pixels = (size_t)scene->width * (size_t)scene->height;
    band *hits = NULL;
    bool ok = true;
    for (int index = 0; ok && index < scene->element_count; index++) {
        render_element *element = &scene->elements[index];
        if (element->form != RENDER_SURFACE || !element->is_distance ||
            !brine_snapshot_uses_gpu(element->views[RENDER_SHAPE].snapshot,
                                     pixels * SAMPLES_PER_RAY))
            continue;
        ok = ((hits || (hits = malloc(sizeof *hits))) && allocate(element, pixels)) ||
             render_fail_memory(error);
        for (size_t first = 0; ok && first < pixels; first += BAND)
            ok = cast(scene, index, first, pixels - first < BAND ? pixels - first : BAND, hits,
                      error) &&
                 describe(element, hits, error);
    }
    free(hits);
    return ok;
}
