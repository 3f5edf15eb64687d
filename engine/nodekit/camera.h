/* For nodes that are told of a camera, in the words of the table 'scene.camera'. */
#pragma once

#include "brine_node.h"

/* clang-format off */
#define BRINE_CAMERA_PARAMETERS(record) \
    {BRINE_PARAMETER(record, position, BRINE_TRIPLE), .unit = "m", .doc = "The camera's.", \
     .flags = BRINE_REQUIRED, .minimum = -1e9, .maximum = 1e9}, \
    {BRINE_PARAMETER(record, look_at, BRINE_TRIPLE), .unit = "m", \
     .doc = "The middle of its picture.", .minimum = -1e9, .maximum = 1e9}, \
    {BRINE_PARAMETER(record, fov, BRINE_NUMBER), .unit = "degrees", .doc = "From side to side.", \
     .initial = {50}, .minimum = 0.01, .maximum = 170}, \
    {BRINE_PARAMETER(record, aspect, BRINE_NUMBER), .doc = "The picture's width over its height.", \
     .initial = {16.0 / 9}, .minimum = 0.1, .maximum = 10}
/* clang-format on */

static inline bool brine_check_camera(const double position[3], const double look_at[3],
                                      brine_error *error) {
    return position[0] != look_at[0] || position[1] != look_at[1] || position[2] != look_at[2] ||
           brine_fail(error, "'position' and 'look_at' must differ");
}
