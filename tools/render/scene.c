#include "tools/render/scene.h"

static double number(const brine_graph *graph, const char *group, const char *name) {
    double values[3] = {0};
    brine_graph_setting(graph, group, name, values);
    return values[0];
}

static vec3 triple(const brine_graph *graph, const char *group, const char *name, vec3 otherwise) {
    double values[3];
    return brine_graph_setting(graph, group, name, values) ? vec3_of(values) : otherwise;
}

/* A sphere around the surface. An endless one is seen around the origin. */
static bool frame_subject(brine_sampler *sampler, vec3 *center, double *radius,
                          brine_error *error) {
    brine_box box;
    if (!brine_bounds(sampler, 0, 0, &box, error))
        return false;
    double middle[3], half[3];
    for (int axis = 0; axis < 3; axis++) {
        bool bounded = isfinite(box.high[axis] - box.low[axis]);
        middle[axis] = bounded ? (box.low[axis] + box.high[axis]) / 2 : 0;
        half[axis] = bounded ? (box.high[axis] - box.low[axis]) / 2 : 4;
    }
    *center = vec3_of(middle);
    *radius = fmax(sqrt(dot(vec3_of(half), vec3_of(half))), 1e-3);
    return true;
}

static bool read_camera(render_scene *scene, const render_request *request, brine_sampler *sampler,
                        brine_error *error) {
    const brine_graph *graph = request->graph;
    double half_width = tan(number(graph, "camera", "fov") * RADIANS_PER_DEGREE / 2), radius = 0,
           unused[3];
    vec3 center = {0};
    bool placed = brine_graph_setting(graph, "camera", "position", unused) &&
                  brine_graph_setting(graph, "camera", "look_at", unused);
    if (!placed && !frame_subject(sampler, &center, &radius, error))
        return false;
    vec3 target = triple(graph, "camera", "look_at", center);
    double distance =
        radius / sin(atan(half_width * fmin(1, (double)request->height / request->width)));
    scene->eye = triple(graph, "camera", "position",
                        add_scaled(target, normalize((vec3){0.4, 0.2, 1}), distance));
    scene->forward = normalize(add_scaled(target, scene->eye, -1));
    scene->pixel_angle = 2 * half_width / request->width;
    bool vertical = fabs(scene->forward.y) > 1 - 1e-12;
    vec3 right = vertical ? (vec3){1, 0, 0} : normalize(cross(scene->forward, (vec3){0, 1, 0}));
    scene->right = scale(right, scene->pixel_angle);
    scene->down = cross(scene->forward, scene->right);
    return true;
}

static void read_light(render_scene *scene, const brine_graph *graph) {
    double azimuth = number(graph, "sky", "sun_azimuth") * RADIANS_PER_DEGREE;
    double elevation = number(graph, "sky", "sun_elevation") * RADIANS_PER_DEGREE;
    scene->sun =
        (vec3){cos(elevation) * cos(azimuth), sin(elevation), cos(elevation) * sin(azimuth)};
    double air = 1 / (scene->sun.y + 0.06); /* crossed by sunlight, against that overhead */
    scene->sunlight = scale((vec3){exp(-0.06 * air), exp(-0.11 * air), exp(-0.2 * air)}, 6);
    scene->clouds = number(graph, "sky", "clouds");
    scene->haze = number(graph, "sky", "haze");
    scene->ior = number(graph, "material", "ior");
    scene->absorption = triple(graph, "material", "absorption", (vec3){0});
    vec3 daylight = add_scaled((vec3){0.4, 0.5, 0.65}, scene->sunlight, scene->sun.y / M_PI);
    scene->deep_water = multiply(triple(graph, "material", "color", (vec3){0}), daylight);
}

bool render_scene_read(render_scene *scene, const render_request *request, brine_sampler *sampler,
                       brine_error *error) {
    read_light(scene, request->graph);
    if (!read_camera(scene, request, sampler, error))
        return false;
    /* Of a few places, in case one happens to be steep. */
    scene->is_distance = false;
    for (int step = 3; step >= 0; step--) {
        vec3 p = add_scaled(scene->eye, scene->forward, step * 0.4);
        float distance = 0, slope[3];
        if (!brine_sample_one(sampler, (const double[]){p.x, p.y, p.z}, 0,
                              &(brine_result){&distance, slope}, error))
            return false;
        scene->is_distance |= hypotf(hypotf(slope[0], slope[1]), slope[2]) < 1.3F;
        scene->submerged = distance < 0;
    }
    return true;
}
