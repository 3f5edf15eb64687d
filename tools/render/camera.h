/* A thin lens. */
#pragma once

#include "tools/render/render.h"
#include "tools/render/sequence.h"
#include "tools/render/vector.h"

typedef struct render_camera {
    vec3 eye, forward, right, up;  /* the last three are unit vectors */
    vec3 velocity;                 /* of the eye, while the shutter is open */
    double pixel_angle, middle[2]; /* the second in pixels */
    double filter;                 /* a ray's width over its length */
    double aperture, focus;
} render_camera;

/* The interval in which the shutter is open, in seconds. */
brine_interval render_shutter(const brine_graph *graph);

/* Whether the camera frames a subject, and so must be given one. */
bool render_camera_frames(const brine_graph *graph);
/* Open sides of the subject are taken to lie near the origin. */
render_camera render_camera_of(const render_request *request, const brine_box *subject);

/* The direction through a place in the picture, in pixels from its top left. */
vec3 render_camera_ray(const render_camera *camera, double x, double y, render_pair lens,
                       vec3 *origin);
