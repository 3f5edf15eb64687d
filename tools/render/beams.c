/* Most of a camera ray's steps are the same for all of a pixel's rays. So a beam that holds them
 * all is traced once, from where that of a block of pixels ended, and they start from its hit. */
#include "tools/render/trace.h"

#define PIXEL_RADIUS 1.5 /* of all its rays, in pixels, with a margin for fields that are steep */

enum {
    BLOCK = 4, /* pixels along an edge */
    MOMENTS = 3,
};

/* A square of pixels, by its corner, and how far its beam is known to be clear. */
typedef struct square {
    int x, y, side;
    float start;
} square;

/* It holds the rays of the times nearer to this one than to the other moments. */
static brine_ray beam_through(const render_scene *scene, int index, square square,
                              double time_offset) {
    const double spans = RENDER_CAMERA_SPANS / (2.0 * (MOMENTS - 1));
    render_camera camera = render_camera_at(&scene->sweep, time_offset);
    vec3 eye, ahead = render_camera_ray(&camera, square.x + square.side / 2.0,
                                        square.y + square.side / 2.0, (render_pair){0}, &eye);
    double lens = 0.6 * camera.aperture;
    return (brine_ray){
        {eye.x, eye.y, eye.z},
        {ahead.x, ahead.y, ahead.z},
        INFINITY,
        0,
        (float)camera.filter,
        .time_offset = (float)time_offset,
        .start = square.start,
        .trust_distance = true,
        .side = (scene->around_eye >> index) & 1 ? -1 : 1,
        .radius = (float)(lens + scene->elements[index].motion / (2 * (MOMENTS - 1)) +
                          spans * scene->sweep.travel),
        .flare = (float)(camera.pixel_angle * (PIXEL_RADIUS + 0.8 * (square.side - 1)) +
                         lens / camera.focus + spans * scene->sweep.swing)};
}

/* Leaves the nearest hit of each square's beam over the shutter. */
static bool trace_beams(render_tracer *tracer, int index, const square *squares, size_t count,
                        float *nearest) {
    render_batch *batch = &tracer->batch;
    brine_interval shutter = tracer->scene->shutter;
    for (int moment = 0; moment < (shutter.high > shutter.low ? MOMENTS : 1); moment++) {
        double time = moment + 1 == MOMENTS
                          ? shutter.high
                          : shutter.low + (shutter.high - shutter.low) * moment / (MOMENTS - 1);
        for (size_t i = 0; i < count; i++)
            batch->rays[i] = beam_through(tracer->scene, index, squares[i], time);
        if (!brine_raycast(render_sampler(tracer, &tracer->scene->elements[index], RENDER_SHAPE), 0,
                           batch->rays, count, batch->distances, &tracer->error))
            return false;
        for (size_t i = 0; i < count; i++)
            nearest[i] = (float)smaller(moment ? nearest[i] : INFINITY, batch->distances[i]);
    }
    return true;
}

static bool aim_at(render_tracer *tracer, int index, int left, int top) {
    enum {
        ACROSS = RENDER_TILE / BLOCK
    };
    const render_scene *scene = tracer->scene;
    square squares[RENDER_TILE * RENDER_TILE];
    float blocks[ACROSS * ACROSS], pixels[RENDER_TILE * RENDER_TILE];
    size_t count = 0;
    for (int i = 0; i < ACROSS * ACROSS; i++)
        squares[count++] = (square){left + i % ACROSS * BLOCK, top + i / ACROSS * BLOCK, BLOCK};
    if (!trace_beams(tracer, index, squares, count, blocks))
        return false;
    count = 0;
    for (int y = 0; y < RENDER_TILE && top + y < scene->height; y++)
        for (int x = 0; x < RENDER_TILE && left + x < scene->width; x++)
            squares[count++] =
                (square){left + x, top + y, 1, blocks[y / BLOCK * ACROSS + x / BLOCK]};
    if (!trace_beams(tracer, index, squares, count, pixels))
        return false;
    for (size_t i = 0; i < count; i++)
        scene->elements[index].starts[squares[i].y * scene->width + squares[i].x] = pixels[i];
    return true;
}

bool render_aim_beams(render_tracer *tracer, int left, int top) {
    for (int index = 0; index < tracer->scene->element_count; index++)
        if (tracer->scene->elements[index].starts && !aim_at(tracer, index, left, top))
            return false;
    return true;
}
