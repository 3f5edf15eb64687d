/* A `camera` node at a time, and nodes that are told of a camera. */
#pragma once

#include "engine/graph/keys.h"
#include "engine/nodekit/playback.h"

/* A channel that is NaN is not set by this key. */
typedef struct brine_camera_key {
    BRINE_KEY_MEMBERS;
    double position[3], look_at[3], fov, focal_length, roll, focus, aperture;
} brine_camera_key;

typedef struct brine_camera_settings {
    BRINE_PLAYBACK_MEMBERS;
    double position[3], look_at[3], velocity[3], roll, fov, focal_length, film, shift_x, shift_y,
        aperture, focus;
    double exposure, glare, shutter_open, shutter_close, filter;
    brine_rows keys; /* of brine_camera_key */
    int interpolation, turn;
} brine_camera_settings;

/* Its inputs. */
enum {
    BRINE_CAMERA_AIM,
    BRINE_CAMERA_CARRIER
};

/* Whether it leaves its place or its aim to a subject. */
bool brine_camera_frames(const brine_node *camera);
/* `subject` may be NULL, and it is then a failure if the camera needs one. */
bool brine_camera_at(const brine_setup *setup, const brine_node *node, double aspect,
                     const brine_box *subject, brine_camera *camera, brine_error *error);

/* ---- Nodes that take a camera: as their last input, or else by the parameters of a `view` ---- */

/* clang-format off */
#define BRINE_VIEW_PARAMETER(record, member, its_type) \
    .name = #member, .type = (its_type), .offset = offsetof(record, view.member)
#define BRINE_CAMERA_INPUT \
    {"camera", BRINE_SETTINGS, "A `b.camera`, which may move, in place of `position`, `look_at` and `fov`.", \
     BRINE_OPTIONAL | BRINE_UNSAMPLED}
#define BRINE_CAMERA_PARAMETERS(record) \
    {BRINE_VIEW_PARAMETER(record, position, BRINE_TRIPLE), .unit = "m", .doc = "The camera's.", \
     .flags = BRINE_OPEN, .minimum = -1e9, .maximum = 1e9}, \
    {BRINE_VIEW_PARAMETER(record, look_at, BRINE_TRIPLE), .unit = "m", \
     .doc = "The middle of its picture.", .minimum = -1e9, .maximum = 1e9}, \
    {BRINE_VIEW_PARAMETER(record, fov, BRINE_NUMBER), .unit = "degrees", .doc = "From side to side.", \
     .initial = {50}, .minimum = 0.01, .maximum = 170}, \
    {BRINE_VIEW_PARAMETER(record, aspect, BRINE_NUMBER), .doc = "The picture's width over its height.", \
     .initial = {16.0 / 9}, .minimum = 0.1, .maximum = 10}
/* clang-format on */

typedef struct brine_view {
    double position[3], look_at[3], fov, aspect;
} brine_view;

/* The node's camera; or NULL if it has only the parameters. */
const brine_node *brine_camera_input(const brine_node *node);
/* That a node's last input is a camera. */
bool brine_check_camera(const brine_node *node, brine_error *error);
bool brine_check_view(const brine_node *node, const brine_view *view, brine_error *error);
bool brine_check_aim(const double position[3], const double look_at[3], brine_error *error);
brine_camera brine_camera_of_view(const brine_view *view);
/* Of its input if it has one, and else of the view. */
bool brine_view_camera(const brine_setup *setup, const brine_view *view, brine_camera *camera,
                       brine_error *error);
