/* Most of a camera ray's steps are the same for all of a pixel's rays. So a beam that holds them
 * all is traced once, from where that of a block of pixels ended, and they start from its hit. */
#include "tools/render/trace.h"

#define PIXEL_RADIUS 1.5 /* of all its rays, in pixels, with a margin for fields that are steep */

enum {
    BLOCK = 4, /* pixels along an edge */
    MOMENTS = 3,
};

/* Through the middle of a square of pixels, from its corner. */
static brine_ray beam_through(const render_scene *scene, int index, int x, int y, int side) {
    const render_camera *camera = &scene->camera;
    const render_element *element = &scene->elements[index];
    vec3 eye,
        ahead = render_camera_ray(camera, x + side / 2.0, y + side / 2.0, (render_pair){0}, &eye);
    double lens = 0.6 * camera->aperture;
    double motion =
        element->motion + length_of(camera->velocity) * (scene->shutter.high - scene->shutter.low);
    return (brine_ray){{eye.x, eye.y, eye.z},
                       {ahead.x, ahead.y, ahead.z},
                       INFINITY,
                       0,
                       (float)camera->filter,
                       .trust_distance = true,
                       .side = (scene->around_eye >> index) & 1 ? -1 : 1,
                       .radius = (float)(lens + motion / (2 * (MOMENTS - 1))),
                       .flare = (float)(camera->pixel_angle * (PIXEL_RADIUS + 0.8 * (side - 1)) +
                                        lens / camera->focus)};
}

static void set_moment(render_batch *batch, const render_camera *camera, double time_offset) {
    vec3 eye = add_scaled(camera->eye, camera->velocity, time_offset);
    for (brine_ray *ray = batch->rays; ray < batch->rays + batch->count; ray++) {
        ray->origin[0] = eye.x;
        ray->origin[1] = eye.y;
        ray->origin[2] = eye.z;
        ray->time_offset = (float)time_offset;
    }
}

/* Leaves the nearest hit of each of the batch's beams over the shutter. */
static bool trace_beams(render_tracer *tracer, const render_element *element, float *nearest) {
    render_batch *batch = &tracer->batch;
    brine_interval shutter = tracer->scene->shutter;
    for (int moment = 0; moment < (shutter.high > shutter.low ? MOMENTS : 1); moment++) {
        set_moment(batch, &tracer->scene->camera,
                   moment + 1 == MOMENTS
                       ? shutter.high
                       : shutter.low + (shutter.high - shutter.low) * moment / (MOMENTS - 1));
        if (!brine_raycast(render_sampler(tracer, element, RENDER_SHAPE), 0, batch->rays,
                           batch->count, batch->distances, &tracer->error))
            return false;
        for (size_t i = 0; i < batch->count; i++)
            nearest[i] = (float)smaller(moment ? nearest[i] : INFINITY, batch->distances[i]);
    }
    return true;
}

static bool aim_at(render_tracer *tracer, int index, int left, int top) {
    enum {
        ACROSS = RENDER_TILE / BLOCK
    };
    const render_scene *scene = tracer->scene;
    render_batch *batch = &tracer->batch;
    float blocks[ACROSS * ACROSS], pixels[RENDER_TILE * RENDER_TILE];
    batch->count = 0;
    for (int i = 0; i < ACROSS * ACROSS; i++)
        batch->rays[batch->count++] =
            beam_through(scene, index, left + i % ACROSS * BLOCK, top + i / ACROSS * BLOCK, BLOCK);
    if (!trace_beams(tracer, &scene->elements[index], blocks))
        return false;
    batch->count = 0;
    for (int i = 0; i < RENDER_TILE * RENDER_TILE; i++) {
        int x = i % RENDER_TILE, y = i / RENDER_TILE;
        if (left + x >= scene->width || top + y >= scene->height)
            continue;
        batch->owners[batch->count] = (uint32_t)((top + y) * scene->width + left + x);
        batch->rays[batch->count] = beam_through(scene, index, left + x, top + y, 1);
        batch->rays[batch->count++].start = blocks[y / BLOCK * ACROSS + x / BLOCK];
    }
    if (!trace_beams(tracer, &scene->elements[index], pixels))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        scene->elements[index].starts[batch->owners[i]] = pixels[i];
    return true;
}

bool render_aim_beams(render_tracer *tracer, int left, int top) {
    for (int index = 0; index < tracer->scene->element_count; index++)
        if (tracer->scene->elements[index].starts && !aim_at(tracer, index, left, top))
            return false;
    return true;
}
