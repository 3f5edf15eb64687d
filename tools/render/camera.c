#include "tools/render/camera.h"

#include "tools/render/settings.h"

brine_interval render_shutter(const brine_graph *graph) {
    double fps = render_setting(graph, "settings", "fps");
    return (brine_interval){render_setting(graph, "camera", "shutter_open") / fps,
                            render_setting(graph, "camera", "shutter_close") / fps};
}

bool render_camera_frames(const brine_graph *graph) {
    double unused[3];
    return !brine_graph_setting(graph, "camera", "position", unused) ||
           !brine_graph_setting(graph, "camera", "look_at", unused);
}

static vec3 velocity_of(const brine_graph *graph) {
    double values[3] = {0};
    brine_graph_setting(graph, "camera", "velocity", values);
    return vec3_of(values);
}

static vec3 place_or(const render_request *request, const char *name, vec3 otherwise) {
    double values[3];
    return brine_graph_setting(request->graph, "camera", name, values)
               ? add_scaled(vec3_of(values), velocity_of(request->graph), request->time)
               : otherwise;
}

/* Returns the radius of a sphere around the subject. */
static double enclose(const brine_box *box, vec3 *center) {
    double middle[3], half[3];
    for (int axis = 0; axis < 3; axis++) {
        bool bounded = isfinite(box->high[axis] - box->low[axis]);
        middle[axis] = bounded ? (box->low[axis] + box->high[axis]) / 2 : 0;
        half[axis] = bounded ? (box->high[axis] - box->low[axis]) / 2 : 4;
    }
    *center = vec3_of(middle);
    return fmax(length_of(vec3_of(half)), 1e-3);
}

render_camera render_camera_of(const render_request *request, const brine_box *subject) {
    const brine_graph *graph = request->graph;
    double half_width = tan(render_setting(graph, "camera", "fov") * RADIANS_PER_DEGREE / 2);
    double narrowest = atan(half_width * fmin(1, (double)request->height / request->width));
    vec3 center;
    double distance = enclose(subject, &center) / sin(narrowest);
    vec3 target = place_or(request, "look_at", center);
    render_camera camera = {
        place_or(request, "position", add_scaled(target, normalize((vec3){0.4, 0.2, 1}), distance)),
        .velocity = velocity_of(graph),
        .pixel_angle = 2 * half_width / request->width,
        .middle = {request->width / 2.0, request->height / 2.0},
        .aperture = render_setting(graph, "camera", "aperture"),
        .focus = render_setting(graph, "camera", "focus")};
    camera.forward = normalize(subtract(target, camera.eye));
    bool vertical = fabs(camera.forward.y) > 1 - 1e-12;
    camera.right = vertical ? (vec3){1, 0, 0} : normalize(cross(camera.forward, (vec3){0, 1, 0}));
    camera.up = cross(camera.right, camera.forward);
    camera.filter = camera.pixel_angle * render_setting(graph, "camera", "filter");
    if (camera.focus == 0)
        camera.focus = fmax(length_of(subtract(target, camera.eye)), 1e-6);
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
