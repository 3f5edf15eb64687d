#include "tools/render/camera.h"

#include "tools/render/settings.h"

static double shutter_time(const render_request *request, const char *name) {
    double frames = render_setting(request, "camera", name),
           frame = brine_graph_time_frame(request->graph, request->time);
    return frames != 0 ? brine_graph_frame_time(request->graph, frame + frames) - request->time : 0;
}

brine_interval render_shutter(const render_request *request) {
    if (request->flipbook)
        return (brine_interval){0};
    return (brine_interval){shutter_time(request, "shutter_open"),
                            shutter_time(request, "shutter_close")};
}

static render_camera camera_of(const render_request *request, const brine_camera *source) {
    double pixel_angle = 2 * source->half_width / request->width;
    return (render_camera){vec3_of(source->position),
                           vec3_of(source->forward),
                           vec3_of(source->right),
                           vec3_of(source->up),
                           pixel_angle,
                           {request->width / 2.0 - source->shift[0] / pixel_angle,
                            request->height / 2.0 + source->shift[1] / pixel_angle},
                           pixel_angle * render_setting(request, "camera", "filter") *
                               (request->flipbook ? 2 : 1),
                           source->aperture,
                           source->focus};
}

/* Of the rays through the picture's corners, edges and middle. */
static double widest_turn(const render_request *request, const render_camera *from,
                          const render_camera *to) {
    double widest = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double x = request->width * column / 2.0, y = request->height * row / 2.0;
            vec3 eye, before = render_camera_ray(from, x, y, (render_pair){0}, &eye);
            widest = larger(
                widest,
                length_of(subtract(render_camera_ray(to, x, y, (render_pair){0}, &eye), before)));
        }
    }
    return widest;
}

bool render_camera_load(const render_request *request, const brine_box *subject,
                        render_camera *camera, render_sweep *sweep, brine_error *error) {
    brine_interval shutter = render_shutter(request);
    double times[RENDER_CAMERA_SPANS + 2] = {request->time};
    brine_camera sources[RENDER_CAMERA_SPANS + 2];
    for (int i = 0; i <= RENDER_CAMERA_SPANS; i++)
        times[i + 1] =
            request->time + shutter.low + (shutter.high - shutter.low) * i / RENDER_CAMERA_SPANS;
    bool is_open = shutter.high > shutter.low;
    if (!brine_graph_camera(request->graph, (double)request->width / request->height, subject,
                            times, is_open ? RENDER_CAMERA_SPANS + 2 : 2, sources, error))
        return false;
    *camera = camera_of(request, sources);
    *sweep = (render_sweep){shutter, {camera_of(request, sources + 1)}};
    for (int i = 1; i <= RENDER_CAMERA_SPANS; i++) {
        const render_camera *before = &sweep->moments[i - 1];
        sweep->moments[i] = is_open ? camera_of(request, sources + i + 1) : *before;
        sweep->travel = larger(sweep->travel, length_of(subtract(before[1].eye, before->eye)));
        sweep->swing = larger(sweep->swing, widest_turn(request, before, before + 1));
    }
    return true;
}

static vec3 between(vec3 from, vec3 to, double share) {
    return add_scaled(from, subtract(to, from), share);
}

render_camera render_camera_at(const render_sweep *sweep, double time_offset) {
    if (sweep->travel == 0 && sweep->swing == 0)
        return *sweep->moments;
    double place = RENDER_CAMERA_SPANS * (time_offset - sweep->shutter.low) /
                   (sweep->shutter.high - sweep->shutter.low);
    int span = (int)smaller(larger(place, 0), RENDER_CAMERA_SPANS - 1);
    const render_camera *from = &sweep->moments[span], *to = from + 1;
    render_camera camera = *from;
    camera.eye = between(from->eye, to->eye, place - span);
    camera.forward = between(from->forward, to->forward, place - span);
    camera.right = between(from->right, to->right, place - span);
    camera.up = between(from->up, to->up, place - span);
    camera.pixel_angle += (to->pixel_angle - from->pixel_angle) * (place - span);
    for (int axis = 0; axis < 2; axis++)
        camera.middle[axis] += (to->middle[axis] - from->middle[axis]) * (place - span);
    return camera;
}

vec3 render_camera_ray(const render_camera *camera, double x, double y, render_pair lens,
                       vec3 *origin) {
    double across = (x - camera->middle[0]) * camera->pixel_angle;
    double up = (camera->middle[1] - y) * camera->pixel_angle;
    vec3 direction = add_scaled(add_scaled(camera->forward, camera->right, across), camera->up, up);
    *origin = camera->eye;
    if (camera->aperture > 0) {
        double radius = camera->aperture / 2 * sqrt(lens.u), angle = 2 * M_PI * lens.v;
        vec3 shift =
            add_scaled(scale(camera->right, radius * cos(angle)), camera->up, radius * sin(angle));
        *origin = add_scaled(camera->eye, shift, 1);
        direction = add_scaled(direction, shift, -1 / camera->focus);
    }
    return normalize(direction);
}
