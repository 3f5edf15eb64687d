/* A thin lens, which may move and zoom while its shutter is open. */
#pragma once

#include "tools/render/render.h"
#include "tools/render/sequence.h"
#include "tools/render/vector.h"

enum {
    RENDER_CAMERA_SPANS = 8 /* of the shutter, within each of which it moves steadily */
};

typedef struct render_camera {
    vec3 eye, forward, right, up;  /* the last three are unit vectors */
    double pixel_angle, middle[2]; /* the second is where its axis is, in pixels */
    double filter;                 /* a ray's width over its length */
    double aperture, focus;
} render_camera;

typedef struct render_sweep {
    brine_interval shutter;
    render_camera moments[RENDER_CAMERA_SPANS + 1];
    double travel, swing; /* the most that the eye moves, and that a ray turns, in one span */
} render_sweep;

/* The interval in which the shutter is open, in seconds from the request's time. */
brine_interval render_shutter(const render_request *request);

/* At the request's time, and through its shutter. `subject` is as for brine_graph_camera. */
bool render_camera_load(const render_request *request, const brine_box *subject,
                        render_camera *camera, render_sweep *sweep, brine_error *error);
render_camera render_camera_at(const render_sweep *sweep, double time_offset);

/* The direction through a place in the picture, in pixels from its top left. */
vec3 render_camera_ray(const render_camera *camera, double x, double y, render_pair lens,
                       vec3 *origin);
