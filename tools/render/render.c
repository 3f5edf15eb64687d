/* Tiles of pixels, spread over threads. */
#include "tools/render/trace.h"

#include <stdio.h>
#include <stdlib.h>

#define BRIGHTEST 12.0 /* one sample's limit, so that a glint does not become a hard square */

typedef struct rendering {
    const render_request *request;
    render_image *image;
    render_scene scene;
    brine_program *programs[2]; /* without and with the gradient */
    brine_snapshot *snapshots[2];
    render_tracer *tracers;
    int tracer_count, columns;
} rendering;

bool render_fail(brine_error *error, const char *message, const char *detail) {
    snprintf(error->message, sizeof error->message, "%s%s", message, detail);
    return false;
}

/* A Fibonacci lattice over the pixel. */
static vec3 direction_through(const rendering *job, int x, int y, int sample) {
    const render_request *request = job->request;
    double across = (sample + 0.5) / request->samples, down = fmod(0.5 + sample * 0.618033989, 1);
    vec3 direction =
        add_scaled(job->scene.forward, job->scene.right, x + across - request->width / 2.0);
    return normalize(add_scaled(direction, job->scene.down, y + down - request->height / 2.0));
}

/* Some samples of every pixel in a tile. */
typedef struct portion {
    int left, top, first_sample;
} portion;

/* False if the slot of `light` is beyond the image or its samples. */
static bool locate(const rendering *job, portion portion, int slot, int *x, int *y, int *sample) {
    *sample = portion.first_sample + slot % RENDER_TOGETHER;
    *x = portion.left + slot / RENDER_TOGETHER % RENDER_TILE;
    *y = portion.top + slot / RENDER_TOGETHER / RENDER_TILE;
    return *sample < job->request->samples && *x < job->request->width && *y < job->request->height;
}

static void start_rays(const rendering *job, render_tracer *tracer, portion portion) {
    const render_scene *scene = &job->scene;
    render_wave *wave = &tracer->waves[0];
    float spread = (float)(scene->pixel_angle / fmin(sqrt(job->request->samples), 4));
    wave->count = 0;
    for (int slot = 0, x = 0, y = 0, sample = 0; slot < RENDER_SAMPLES; slot++) {
        if (!locate(job, portion, slot, &x, &y, &sample))
            continue;
        vec3 eye = scene->eye, d = direction_through(job, x, y, sample);
        tracer->light[slot] = (vec3){0};
        wave->rays[wave->count] = (brine_ray){{eye.x, eye.y, eye.z},
                                              {d.x, d.y, d.z},
                                              INFINITY,
                                              0,
                                              spread,
                                              .trust_distance = scene->is_distance};
        wave->paths[wave->count++] = (render_path){{1, 1, 1}, slot, scene->submerged};
    }
}

static void add_light(const rendering *job, const render_tracer *tracer, portion portion) {
    for (int slot = 0, x = 0, y = 0, sample = 0; slot < RENDER_SAMPLES; slot++) {
        if (!locate(job, portion, slot, &x, &y, &sample))
            continue;
        vec3 light = tracer->light[slot];
        light = scale(light, fmin(1, BRIGHTEST / fmax(light.x, light.z)) / job->request->samples);
        float *pixel = job->image->pixels + 3 * ((size_t)y * (size_t)job->image->width + (size_t)x);
        pixel[0] += (float)light.x;
        pixel[1] += (float)light.y;
        pixel[2] += (float)light.z;
    }
}

static void render_tile(void *user, size_t tile, int worker) {
    const rendering *job = user;
    render_tracer *tracer = &job->tracers[worker];
    portion portion = {(int)tile % job->columns * RENDER_TILE,
                       (int)tile / job->columns * RENDER_TILE, 0};
    for (; portion.first_sample < job->request->samples && !tracer->failed;
         portion.first_sample += RENDER_TOGETHER) {
        start_rays(job, tracer, portion);
        tracer->failed = !render_trace(tracer);
        add_light(job, tracer, portion);
    }
}

static bool prepare_surface(rendering *job, brine_error *error) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = job->request->time;
    for (int gradient = 0; gradient < 2; gradient++) {
        brine_request request = {job->request->output, gradient, .true_distance = true};
        if (!(job->programs[gradient] =
                  brine_program_compile(job->request->graph, &request, 1, error)))
            return false;
        if (brine_program_kind(job->programs[0], 0) != BRINE_FLOAT ||
            brine_program_role(job->programs[0], 0) == BRINE_DENSITY)
            return render_fail(error,
                               "only a surface can be rendered, not vectors, geometry or a density "
                               "(surface_points and mesh_sdf make one; as_surface(0.5 - density) "
                               "outlines a density): output ",
                               job->request->output);
        if (!(job->snapshots[gradient] =
                  brine_snapshot_create(job->programs[gradient], &options, error)))
            return false;
    }
    return true;
}

static bool prepare_tracers(rendering *job, brine_error *error) {
    int count = brine_context_threads(job->request->context);
    job->tracers = calloc((size_t)count, sizeof *job->tracers);
    job->image->pixels =
        calloc((size_t)job->image->width * (size_t)job->image->height, 3 * sizeof(float));
    if (!job->tracers || !job->image->pixels)
        return render_fail(error, "out of memory", "");
    while (job->tracer_count < count) {
        render_tracer *tracer = &job->tracers[job->tracer_count++];
        tracer->scene = &job->scene;
        if (!(tracer->shape = brine_sampler_create(job->snapshots[0], error)) ||
            !(tracer->normals = brine_sampler_create(job->snapshots[1], error)))
            return false;
    }
    return render_scene_read(&job->scene, job->request, job->tracers->normals, error);
}

bool render(const render_request *request, render_image *image, brine_error *error) {
    double exposure[3] = {0};
    brine_graph_setting(request->graph, "camera", "exposure", exposure);
    *image = (render_image){request->width, request->height, NULL, exposure[0]};
    rendering job = {request, image, .columns = (request->width + RENDER_TILE - 1) / RENDER_TILE};
    int tiles = job.columns * ((request->height + RENDER_TILE - 1) / RENDER_TILE);
    bool ok = prepare_surface(&job, error) && prepare_tracers(&job, error);
    if (ok)
        brine_parallel_for(request->context, (size_t)tiles, render_tile, &job);
    for (int i = 0; i < job.tracer_count; i++) {
        if (job.tracers[i].failed)
            ok = render_fail(error, job.tracers[i].error.message, "");
        brine_sampler_destroy(job.tracers[i].shape);
        brine_sampler_destroy(job.tracers[i].normals);
    }
    for (int i = 0; i < 2; i++) {
        brine_snapshot_destroy(job.snapshots[i]);
        brine_program_destroy(job.programs[i]);
    }
    free(job.tracers);
    return ok;
}
