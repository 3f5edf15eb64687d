#include "tests/support/assets.h"

const brine_geometry *played;
static field playing;

static void close_playing(void) {
    if (played)
        field_close(&playing);
    played = NULL;
}

field *play(const char *node, double time) {
    close_playing();
    playing = open_geometry(text("b.%s", node), &(field_options){.time = time - 1.0 / 24}, &played);
    return &playing;
}

int stop_playing(void **state) {
    close_playing();
    return leave_scratch_folder(state);
}

void assert_triple(const double actual[3], double x, double y, double z, double tolerance) {
    assert_near(actual[0], x, tolerance);
    assert_near(actual[1], y, tolerance);
    assert_near(actual[2], z, tolerance);
}

void assert_played(const char *attribute, size_t point, double x, double y, double z,
                   double tolerance) {
    double actual[3];
    for (int c = 0; c < 3; c++)
        actual[c] = attribute_at(played, attribute, c, point);
    assert_triple(actual, x, y, z, tolerance);
}

void assert_bounds(const double corners[6], double tolerance) {
    brine_box box = brine_geometry_bounds(played);
    assert_triple(box.low, corners[0], corners[1], corners[2], tolerance);
    assert_triple(box.high, corners[3], corners[4], corners[5], tolerance);
}

brine_camera camera_at(const char *members, double time) {
    field field = field_compile(
        text("return { ball = b.sphere {}, scene = { camera = { %s } } }", members), NULL);
    brine_camera camera;
    if (!brine_graph_camera(field.graph, 2, NULL, &(double){time - 1.0 / 24}, 1, &camera,
                            &field.error))
        fail_msg("%s", field.error.message);
    field_close(&field);
    return camera;
}

double fov_of(brine_camera camera) {
    return atan(camera.half_width) * 360 / BRINE_PI;
}
