/* Keys, the time scale, and cameras that move. */
#include "tests/support/assets.h"
#include "tests/support/pictures.h"

#define GROWING "b.keys { { frame = 1, value = 1 }, { frame = 25, value = 3 }%s }"
#define FRAME(number) ((number) / 24.0)

static reading read_at(const char *script, double time, double x) {
    return read_once(script, &(field_options){.time = time}, x, 0, 0);
}

static void test_a_shapes_size_is_keyed_and_gives_it_a_velocity(void **state) {
    assert_near(read_at(text("b.sphere { radius = " GROWING " }", ""), 0.25, 0).value[0], -1.5,
                1e-6);
    assert_near(read_at(text("b.sphere { radius = " GROWING " }", ""), 5, 0).value[0], -3, 1e-6);
    assert_near(
        read_at(text("b.sphere { radius = " GROWING " }", ", interpolation = 'ease'"), 0.25, 0)
            .value[0],
        -1 - 2 * (3.0 / 16 - 2.0 / 64), 1e-6);
    assert_near(
        read_at(text("b.sphere { radius = " GROWING " }", ", interpolation = 'step'"), 0.9, 0)
            .value[0],
        -1, 1e-6);
    assert_near(read_at("b.box { size = 2 + b.time() }", 1, 2).value[0], 0.5, 1e-6);
    reading speed = read_at(
        text("b.sphere { center = b.vector(0, 4 * b.time(), 0), radius = " GROWING " }.velocity",
             ""),
        0, 1);
    assert_triple((const double[]){speed.value[0], speed.value[1], speed.value[2]}, 2, 4, 0, 1e-3);
    assert_near(read_at("b.keys { { 1, 0 }, { 25, 2 }, { 49, 0 } }", 1.5, 0).value[0], 1, 1e-6);
    assert_refused(text("b.grid { resolution = " GROWING " }", ""), NULL, "resolution");
}

static double rms_height(const char *wind, double time) {
    field sea = field_open(text("b.ocean { wind_speed = %s, min_wavelength = 1 }.height", wind),
                           &(field_options){.time = time});
    double sum = 0;
    for (int i = 0; i < 4096; i++)
        sum += pow(field_at(&sea, 37.3 * (i & 63), 0, 41.7 * (i >> 6)), 2);
    field_close(&sea);
    return sqrt(sum / 4096);
}

static void test_a_keyed_wind_gives_the_sea_of_that_wind(void **state) {
    const char *wind = "b.keys { { time = 0, value = 5 }, { time = 2, value = 13 } }";
    assert_near(rms_height(wind, 0) / rms_height("5", 0), 1, 0.1);
    assert_near(rms_height(wind, 1) / rms_height("9", 1), 1, 0.1);
}

/* The scale falls from 1 to 0.25 over 12 frames, whose mean is 0.625. */
static void test_a_keyed_time_scale_is_integrated(void **state) {
    field shot = field_compile("return { ball = b.sphere {}, settings = { time_scale = b.keys { { "
                               "frame = 13, value = 1 }, { frame = 25, value = 0.25 } } } }",
                               NULL);
    assert_near(brine_graph_frame_time(shot.graph, 13), 0.5, 1e-12);
    assert_near(brine_graph_frame_time(shot.graph, 49), 0.5 + 0.5 * 0.625 + 0.25, 1e-9);
    assert_near(brine_graph_time_frame(shot.graph, 0.5 + 0.5 * 0.625), 25, 1e-6);
    field_close(&shot);
}

static void test_a_published_part_of_a_slow_shot_keeps_its_times(void **state) {
    write_file("slow.lua",
               "return { t = require 'brine'.time(), settings = { time_scale = 0.25 } }");
    assert_contains(run_ok("brine publish slow.lua --frames 25-26 -o part >said && echo 0 0 0 | "
                           "brine sample part/shot.yaml --frame 25")
                        .out,
                    "0.25");
}

static void test_check_loads_the_camera(void **state) {
    write_file(
        "lost.lua",
        "return { ball = require 'brine'.sphere {}, scene = { camera = { path = 'lost.abc' } } }");
    assert_contains(run_command("brine check lost.lua").err, "lost.abc");
}

static void test_a_camera_has_keys_a_roll_and_a_film_back(void **state) {
    brine_camera camera =
        camera_at("film = 24, shift_y = 0.1, look_at = 0, keys = { { frame = 1, position = { 0, 0, "
                  "2 }, roll = 0, focal_length = 20 }, "
                  "{ frame = 11, position = { 0, 0, 6 }, roll = 60, focal_length = 60 } }",
                  FRAME(6));
    assert_triple(camera.position, 0, 0, 4, 1e-9);
    assert_triple(camera.up, -0.5, sqrt(0.75), 0, 1e-9);
    assert_near(camera.half_width, 12.0 / 40, 1e-9);
    assert_near(camera.shift[1], 2.4 / 40, 1e-9);
    assert_near(camera.focus, 4, 1e-9);
}

static void test_a_camera_follows_and_aims_at_what_moves(void **state) {
    const char *raft = "b.grid {}:transform { translate = b.vector(3 * b.time(), 0, 0) }";
    brine_camera camera = camera_at(text("position = { 0, 0, 4 }, look_at = %s", raft), FRAME(25));
    assert_triple(camera.forward, 0.6, 0, -0.8, 1e-6);
    camera = camera_at(text("position = { 0, 3, 4 }, follow = %s", raft), FRAME(25));
    assert_triple(camera.position, 3, 3, 4, 1e-6);
    assert_triple(camera.forward, 0, -0.6, -0.8, 1e-6);
}

static void test_shapes_in_one_field_follow_their_own_motions(void **state) {
    const char *both = "b.sphere {}:follow { b.grid { center = { 5, 0, 0 } } } | b.box {}:follow { "
                       "b.grid { center = { -5, 0, 0 } } }";
    assert_near(value_of(both, 5, 0, 0), -1, 1e-6);
    assert_near(value_of(both, -5, 0, 0), -0.5, 1e-6);
}

/* After a second it is 8 m up over x = 5, looks down, and sees 90 degrees. */
#define DRONE                                                                                      \
    "b.camera { position = { 0, 8, 0 }, look_at = 0, velocity = { 5, 0, 0 }, fov = 50 + 40 * "     \
    "b.time(), roll = 90 * b.time() }"

static void test_nodes_see_through_the_camera(void **state) {
    const field_options later = {.time = 1};
    assert_near(read_once("b.frustum { camera = " DRONE ", aspect = 2 }", &later, 5, 0, 9).value[0],
                M_SQRT1_2, 1e-5);
    assert_near(read_once("b.frustum { camera = " DRONE ", aspect = 2 }", &later, 9, 0, 0).value[0],
                0, 1e-5);
    assert_near(read_once("b.frustum { camera = " DRONE ", reach = 6 }", &later, 5, 0, 0).value[0],
                2, 1e-5);
    play("plane {}:camera_mesh { camera = " DRONE ", aspect = 2, margin = 0, resolution = 100 }",
         FRAME(25));
    assert_bounds((const double[]){1, 0, -8, 9, 0, 8}, 0.5);
    play("camera_grid { camera = " DRONE ", aspect = 2, margin = 0 }", FRAME(25));
    brine_box box = brine_geometry_bounds(played);
    assert_true(box.low[0] < 1 && box.high[0] > 9 && box.low[2] < -8 && box.high[2] > 8);
    assert_refused("b.frustum { camera = b.camera {} }", NULL, "needs a 'position'");
}

/* The columns of a row in which a black ball hides a white sky: wholly, and at all. */
static void count_dark(const char *camera, int row, int counts[2]) {
    render_image image = picture_of(text("return { ball = b.sphere { center = b.vector(240 * "
                                         "b.time(), 0, 0) }, scene = { camera = { %s }, "
                                         "sky = { environment = 'white.exr', haze = 0 }, materials "
                                         "= { ball = { kind = 'solid', color = 0, ior = 1 } } } }",
                                         camera),
                                    64, 32, 32);
    counts[0] = counts[1] = 0;
    for (int x = 0; x < image.width; x++) {
        counts[0] += green_at(&image, x, row) < 0.1;
        counts[1] += green_at(&image, x, row) < 0.9;
    }
    render_image_release(&image);
}

static float white(double across, double down) {
    return 1;
}

/* The ball is 6.4 pixels wide, and crosses 16 while the shutter is open. */
static void test_the_renderer_pans_with_the_camera(void **state) {
    int counts[2];
    write_environment("white.exr", white);
    count_dark("position = { 0, 0, 20 }, look_at = 0, focal_length = 36, shutter_close = 0.5", 16,
               counts);
    assert_true(counts[0] == 0 && counts[1] > 14);
    count_dark("position = { 0, 0, 20 }, look_at = b.vector(240 * b.time(), 0, 0), focal_length = "
               "36, shutter_close = 0.5, shift_y = 0.125",
               24, counts);
    assert_true(counts[0] >= 4 && counts[1] <= 8);
}

static void test_the_hand_off_has_the_cameras_motion(void **state) {
    write_file("g.lua", "local b = require 'brine' return { ball = b.sphere {}, scene = { camera = "
                        "{ position = { 0, 0, 5 }, look_at = 0, "
                        "velocity = { 24, 0, 0 }, shutter_close = 0.5 } } }");
    outcome said = run_ok("brine handoff g.lua -o out --size 32x16 >said && grep '\"position\"' "
                          "out/scene.json | tail -n 1");
    assert_contains(said.out, "[0.5, 0, 5]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_shapes_size_is_keyed_and_gives_it_a_velocity),
        cmocka_unit_test(test_a_keyed_wind_gives_the_sea_of_that_wind),
        cmocka_unit_test(test_a_keyed_time_scale_is_integrated),
        cmocka_unit_test(test_a_published_part_of_a_slow_shot_keeps_its_times),
        cmocka_unit_test(test_check_loads_the_camera),
        cmocka_unit_test(test_a_camera_has_keys_a_roll_and_a_film_back),
        cmocka_unit_test(test_a_camera_follows_and_aims_at_what_moves),
        cmocka_unit_test(test_shapes_in_one_field_follow_their_own_motions),
        cmocka_unit_test(test_nodes_see_through_the_camera),
        cmocka_unit_test(test_the_renderer_pans_with_the_camera),
        cmocka_unit_test(test_the_hand_off_has_the_cameras_motion),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, stop_playing);
}
