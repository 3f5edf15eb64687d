/* Passes over the picture, each with more samples, in tiles that are spread over threads. */
#include "tools/render/film.h"
#include "tools/render/settings.h"
#include "tools/render/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LEAST_SAMPLES = 2 * RENDER_BATCH, /* before a pixel's noise is judged */
    COARSEST = 8, /* in a hurry, the first pass takes one pixel in a block this wide */
};

typedef struct rendering {
    const render_request *request;
    render_image *image;
    render_scene scene;
    render_film film;
    render_tracer *tracers;
    render_tile *tiles;
    render_statistics statistics;
    double start;
    int columns, tile_count;
    int block, samples; /* this pass brings one pixel of each block up to this many samples */
} rendering;

bool render_fail(brine_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The first pass always ends. */
static bool is_late(const rendering *job) {
    return job->request->seconds > 0 && job->block < COARSEST &&
           now() - job->start > job->request->seconds;
}

/* ---- Tiles ---- */

/* From -1 to 1, under a tent. */
static double film_offset(double random) {
    return random < 0.5 ? sqrt(2 * random) - 1 : 1 - sqrt(2 - 2 * random);
}

/* Without a sample's index, it goes through the middle of the pixel and of the lens. */
static void start_path(const rendering *job, render_tracer *tracer, int pixel, int index) {
    const render_scene *scene = &job->scene;
    const render_element *medium = render_medium(scene, scene->around_eye);
    brine_interval shutter = scene->shutter;
    render_path *path = &tracer->wave->paths[tracer->wave->count];
    *path = (render_path){grey(medium ? medium->material.ior * medium->material.ior : 1),
                          .inside = scene->around_eye,
                          .spread = (float)scene->camera.filter,
                          .time = render_resting_time(scene),
                          .depth = (float)scene->eye_depth,
                          .blur = (float)smaller(scene->camera.pixel_angle, 0.0019),
                          .seed = render_hash((uint32_t)pixel, 0),
                          .index = (uint32_t)index,
                          .cover = 1,
                          .slot = (uint16_t)tracer->wave->count++,
                          .sees_sun = true};
    render_pair film = index < 0 ? (render_pair){0.5, 0.5} : render_random(path, RENDER_USE_FILM),
                lens = {0};
    if (index >= 0 && scene->camera.aperture > 0)
        lens = render_random(path, RENDER_USE_LENS);
    if (index >= 0 && shutter.high > shutter.low)
        path->time = (float)(shutter.low +
                             (shutter.high - shutter.low) * render_random(path, RENDER_USE_TIME).u);
    int row = pixel / job->film.width, column = pixel % job->film.width;
    render_camera camera = render_camera_at(&scene->sweep, path->time);
    path->direction = render_camera_ray(&camera, column + 0.5 + film_offset(film.u),
                                        row + 0.5 + film_offset(film.v), lens, &path->origin);
    tracer->light[path->slot] = tracer->light[path->slot + RENDER_SLOTS] = grey(0);
    tracer->samples[path->slot] = (render_sample){0};
    tracer->pixels[path->slot] = pixel;
}

/* Lists a tile's pixels in an order that keeps neighbours together, and returns how many. */
static int list_pixels(const rendering *job, size_t tile, int pixels[RENDER_TILE * RENDER_TILE]) {
    int count = 0;
    for (int i = 0; i < RENDER_TILE * RENDER_TILE; i++) {
        int x = (int)tile % job->columns * RENDER_TILE + (i & 3) + (i >> 2 & 12) + (i >> 4 & 16);
        int y =
            (int)tile / job->columns * RENDER_TILE + (i >> 2 & 3) + (i >> 4 & 12) + (i >> 5 & 16);
        if (x < job->film.width && y < job->film.height && (x | y) % job->block == 0)
            pixels[count++] = y * job->film.width + x;
    }
    return count;
}

static void expose(const rendering *job, render_tracer *tracer) {
    size_t count = tracer->wave->count;
    tracer->failed =
        tracer->failed || !(job->request->flipbook ? render_flip : render_trace)(tracer);
    tracer->wave->count = 0;
    for (size_t slot = 0; slot < count; slot++)
        render_pixel_add(&job->film.pixels[tracer->pixels[slot]], tracer->light[slot],
                         &tracer->samples[slot], tracer->light[slot + RENDER_SLOTS]);
}

/* A beam costs about as much as it saves two rays, and an open shutter needs three. */
static bool beams_pay(const rendering *job) {
    return job->request->samples > (job->scene.shutter.high > job->scene.shutter.low ? 6 : 2);
}

static void expose_tile(void *user, size_t index, int worker) {
    const rendering *job = user;
    render_tracer *tracer = &job->tracers[worker];
    int pixels[RENDER_TILE * RENDER_TILE], count = list_pixels(job, index, pixels);
    tracer->tile = &job->tiles[index];
    if (job->block == 1 && beams_pay(job) && !tracer->tile->has_beams && !tracer->failed &&
        !is_late(job)) {
        tracer->failed =
            !render_aim_beams(tracer, *pixels % job->film.width, *pixels / job->film.width);
        tracer->tile->has_beams = true;
    }
    for (int i = 0; i < count && !tracer->failed; i++) {
        const render_pixel *pixel = &job->film.pixels[pixels[i]];
        if (!tracer->wave->count && is_late(job))
            return;
        for (int sample = pixel->count; !pixel->is_done && sample < job->samples; sample++) {
            start_path(job, tracer, pixels[i], job->request->flipbook ? -1 : sample);
            if (tracer->wave->count == RENDER_SLOTS)
                expose(job, tracer);
        }
    }
    expose(job, tracer);
}

static void store_vector(float *to, vec3 vector) {
    to[0] = (float)vector.x;
    to[1] = (float)vector.y;
    to[2] = (float)vector.z;
}

static void fill_layers(void *user, size_t index, int worker) {
    const rendering *job = user;
    render_tracer *tracer = &job->tracers[worker];
    int pixels[RENDER_TILE * RENDER_TILE], count = list_pixels(job, index, pixels);
    for (int i = 0; i < count; i++)
        start_path(job, tracer, pixels[i], -1);
    tracer->failed = tracer->failed || !render_intersect(tracer) || !render_describe_hits(tracer) ||
                     !render_add_velocities(tracer);
    for (int i = 0; i < count && !tracer->failed; i++) {
        const render_contact *contact = &tracer->hits[i].contact;
        float *layers = job->image->layers + RENDER_LAYER_CHANNELS * (size_t)pixels[i];
        layers[0] = (float)(contact->distance *
                            dot(tracer->wave->paths[i].direction, job->scene.camera.forward));
        if (tracer->hits[i].element == RENDER_NOTHING)
            continue;
        store_vector(layers + 1, contact->normal);
        store_vector(layers + 4, contact->velocity);
    }
    tracer->wave->count = 0;
}

/* ---- Passes ---- */

static bool run_pass(rendering *job, brine_task *task, brine_error *error) {
    brine_parallel_for(job->request->context, (size_t)job->tile_count, task, job);
    for (int i = 0; i < brine_context_threads(job->request->context); i++) {
        job->statistics.rays += job->tracers[i].rays;
        job->tracers[i].rays = 0;
        if (job->tracers[i].failed)
            return render_fail(error, "%s", job->tracers[i].error.message);
    }
    return true;
}

static bool finish_pass(rendering *job, brine_error *error) {
    const render_request *request = job->request;
    size_t count = (size_t)request->width * (size_t)request->height;
    if (job->samples >= LEAST_SAMPLES && !is_late(job))
        job->statistics.noisy =
            (double)render_film_judge(&job->film, job->image->exposure, request->noise) /
            (double)count;
    job->statistics.samples = 0;
    for (size_t i = 0; i < count; i++)
        job->statistics.samples += (uint64_t)job->film.pixels[i].count;
    job->statistics.seconds = now() - job->start;
    render_film_develop(&job->film, job->image);
    return !request->after_pass ||
           request->after_pass(request->user, job->image, &job->statistics, error);
}

static bool run_passes(rendering *job, brine_error *error) {
    const render_request *request = job->request;
    job->block = 1;
    if (request->layers && !run_pass(job, fill_layers, error))
        return false;
    job->samples = 1;
    for (job->block = COARSEST; request->seconds > 0 && job->block > 1; job->block /= 2)
        if (!run_pass(job, expose_tile, error))
            return false;
    job->block = 1;
    for (int wanted = request->seconds > 0 ? 1 : RENDER_BATCH;;
         wanted += wanted < 16 ? wanted : 16) {
        job->samples = wanted < request->samples ? wanted : request->samples;
        if (!run_pass(job, expose_tile, error) || !finish_pass(job, error))
            return false;
        if (job->samples == request->samples || job->statistics.noisy == 0 || is_late(job))
            return true;
    }
}

static bool allocate_layers(rendering *job, size_t pixels) {
    render_image *image = job->image;
    image->matte_count = job->scene.element_count;
    for (int i = 0; i < image->matte_count; i++)
        image->matte_names[i] = job->scene.elements[i].name;
    image->layers = calloc(pixels, RENDER_LAYER_CHANNELS * sizeof(float));
    image->mattes = calloc(pixels, (size_t)image->matte_count * sizeof(float));
    job->film.mattes = calloc(pixels, (size_t)image->matte_count * sizeof(float));
    return image->layers && image->mattes && job->film.mattes;
}

static bool allocate(rendering *job, brine_error *error) {
    const render_request *request = job->request;
    size_t count = (size_t)request->width * (size_t)request->height;
    int workers = brine_context_threads(request->context);
    render_image *image = job->image;
    job->film = (render_film){request->width, request->height, calloc(count, sizeof(render_pixel))};
    image->pixels = calloc(count, 3 * sizeof(float));
    image->alpha = calloc(count, sizeof(float));
    image->albedo = calloc(count, 3 * sizeof(float));
    image->normals = calloc(count, 3 * sizeof(float));
    job->tracers = calloc((size_t)workers, sizeof *job->tracers);
    job->tiles = calloc((size_t)job->tile_count, sizeof *job->tiles);
    if (!job->film.pixels || !image->pixels || !image->alpha || !image->albedo || !image->normals ||
        !job->tracers || !job->tiles || (request->layers && !allocate_layers(job, count)))
        return render_fail_memory(error);
    for (int worker = 0; worker < workers; worker++) {
        render_tracer *tracer = &job->tracers[worker];
        tracer->scene = &job->scene;
        tracer->worker = worker;
        tracer->film = &job->film;
        tracer->wave = &tracer->waves[0];
        tracer->next = &tracer->waves[1];
    }
    return true;
}

bool render(const render_request *request, render_image *image, brine_error *error) {
    *image = (render_image){request->width, request->height,
                            .exposure = render_setting(request, "camera", "exposure"),
                            .glare = render_setting(request, "camera", "glare")};
    rendering job = {request, image, .statistics.noisy = 1, .start = now(),
                     .columns = (request->width + RENDER_TILE - 1) / RENDER_TILE};
    job.tile_count = job.columns * ((request->height + RENDER_TILE - 1) / RENDER_TILE);
    bool ok = render_scene_load(&job.scene, request, error) && allocate(&job, error) &&
              render_scene_light(&job.scene, request, error);
    ok = ok && render_shoot_photons(&job.scene, job.tracers, request->context, error);
    ok = ok && (!request->flipbook || render_foresee(&job.scene, error));
    image->has_sky = job.scene.has_sky;
    image->has_shadows = job.scene.has_catchers;
    image->daylight = larger(luminance(job.scene.sky.skylight + job.scene.sky.sunlight / 6), 1e-6);
    job.statistics.setup_seconds = now() - job.start;
    ok = ok && run_passes(&job, error);
    render_scene_release(&job.scene);
    free(job.film.pixels);
    free(job.film.mattes);
    free(job.tracers);
    free(job.tiles);
    return ok;
}

void render_image_release(render_image *image) {
    free(image->pixels);
    free(image->alpha);
    free(image->albedo);
    free(image->normals);
    free(image->layers);
    free(image->mattes);
}
