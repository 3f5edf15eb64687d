/* Looking at animated files. Times are the file's own, in a shot at 24 frames a second. */
#pragma once

#include "tests/support/geometry.h"

/* What was played last. It lasts until the next, or until stop_playing. */
extern const brine_geometry *played;

/* Of a node, like "mesh { path = 'a.abc' }". */
field *play(const char *node, double time);
int stop_playing(void **state);

void assert_triple(const double actual[3], double x, double y, double z, double tolerance);
void assert_played(const char *attribute, size_t point, double x, double y, double z,
                   double tolerance);
void assert_bounds(const double corners[6], double tolerance);

/* Of the members of a scene.camera, for a picture twice as wide as it is high. */
brine_camera camera_at(const char *members, double time);
double fov_of(brine_camera camera);
