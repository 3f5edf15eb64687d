/* glTF's and FBX's animation. The two rigs among the fuzzer's seeds each have the triangle (0, x,
 * y), and clips that last a second. */
#include "tests/support/assets.h"

#include "engine/graph/context.h"

#include <stdlib.h>

static const char *rig(const char *extension, const char *more) {
    return text("path = '%s/tests/fuzz/seeds/rig.%s', %s", getenv("BRINE_SOURCE"), extension, more);
}

static void play_rig(const char *extension, const char *more, double time) {
    play(text("mesh { %s }", rig(extension, more)), time);
}

/* The corner at y goes with an elbow at x, which turns by a right angle; and a morph lifts the
 * first by 2 along z. */
static void test_a_gltf_skin_and_morph(void **state) {
    const double angle = M_PI_2 / 3;
    play_rig("gltf", "object = 'skin'", 1.0 / 3);
    assert_played("position", 0, 0, 0, 2.0 / 3, 1e-6);
    assert_played("velocity", 0, 0, 0, 2, 1e-5);
    assert_played("position", 2, 1 - cos(angle) - sin(angle), cos(angle) - sin(angle), 0, 1e-6);
    assert_played("velocity", 2, M_PI_2 * (sin(angle) - cos(angle)),
                  -M_PI_2 * (sin(angle) + cos(angle)), 0, 1e-5);
    play_rig("gltf", "object = 'skin', still = true", 0.5);
    assert_played("position", 2, 50, 1, 0, 0);
}

static void test_gltf_clips(void **state) {
    play_rig("gltf", "object = 'skin', clip = 'hop'", 0.99);
    assert_played("position", 1, 1, 0, 0, 0);
    play_rig("gltf", "object = 'skin', clip = 2", 1);
    assert_played("position", 1, 1, 1.5, 0, 0);
    play_rig("gltf", "object = 'prop'", 0.25); /* the parabola 4 t (1 - t) */
    assert_played("position", 0, 0, 0.75, 0, 1e-6);
    assert_played("velocity", 0, 0, 2, 0, 1e-5);
    run_ok(
        "sed 's/\"hop\"/\"a|aAction\"/' \"$BRINE_SOURCE/tests/fuzz/seeds/rig.gltf\" > takes.gltf");
    play("mesh { path = 'takes.gltf', object = 'skin' }", 1);
    assert_played("position", 1, 1, 1.5, 0, 0);
    assert_refused(text("b.mesh { %s }", rig("gltf", "clip = 'trow'")), NULL, "'throw'");
    assert_refused("b.mesh { path = 'a.obj', loop = true }", NULL, "'loop' is for one file");
}

/* glTF states the height of its view, in radians. */
static void test_a_gltf_camera_zooms(void **state) {
    brine_camera camera = camera_at(rig("gltf", ""), 0.5);
    assert_near(camera.half_width, 2 * tan(0.75 / 2), 1e-6);
    assert_triple(camera.position, 0, 0, 5, 0);
    assert_triple(camera.forward, 0, 0, -1, 0);
}

/* It turns about x = 1 by a cubic from 0 to 90 degrees, with slopes of 90 and -90. The hinge itself
 * goes to z = 3 and then 4 by in-between shapes. It is hidden at the end. */
static void test_an_fbx_rig(void **state) {
    const double angle = (45 + 180.0 / 8) * M_PI / 180;
    play_rig("fbx", "", 0.5);
    assert_played("position", 0, 1 - cos(angle), -sin(angle), 0, 1e-6);
    play_rig("fbx", "", 0.25);
    assert_played("position", 1, 1, 0, 1.5, 1e-6);
    play_rig("fbx", "", 0.75);
    assert_played("position", 1, 1, 0, 3.5, 1e-6);
    assert_played("velocity", 1, 0, 0, 2, 1e-4);
    play_rig("fbx", "", 1);
    assert_int_equal(played->point_count, 0);
    brine_camera camera = camera_at(rig("fbx", ""), 0.5);
    assert_near(camera.half_width, 0.5 / 1.5, 1e-6);
    assert_triple(camera.forward, 1, 0, 0, 1e-12);
}

static void test_mayas_character_on_frame_9(void **state) {
    const brine_geometry *maya = NULL;
    field export = open_geometry(
        text("b.mesh { path = '%s', unit = 0.01 }", test_data("animated/character_frame9.obj")),
        NULL, &maya);
    play(text("mesh { path = '%s' }", test_data("animated/character.fbx")), 9.0 / 24);
    assert_int_equal(played->point_count, maya->point_count);
    for (size_t i = 0; i < maya->point_count; i++)
        assert_played("position", i, maya->position[0][i], maya->position[1][i],
                      maya->position[2][i], 1e-5);
    field_close(&export);
}

static void test_a_velocity_is_the_rate_of_the_position(void **state) {
    const char *file = test_data("animated/fox.glb");
    double places[2][3];
    for (int k = 0; k < 3; k++) {
        play(text("mesh { path = '%s', clip = 'Run', unit = 0.01, speed = 1.5 }", file),
             0.31 + (k < 2 ? 2e-4 * k : 1e-4));
        if (k < 2)
            brine_point_position(played, 100, places[k]);
    }
    assert_played("velocity", 100, (places[1][0] - places[0][0]) / 2e-4,
                  (places[1][1] - places[0][1]) / 2e-4, (places[1][2] - places[0][2]) / 2e-4, 1e-3);
}

static size_t loads_of(const field *opened) {
    return brine_cache_measure(opened->context->cache).loads;
}

/* Each later time loads only the point that the grid follows. */
static void test_a_rigid_object_is_voxelised_once(void **state) {
    field opened = field_open(text("b.mesh { %s }:transform { translate = { 0, 0, 1 } }:mesh_sdf { "
                                   "thickness = 0.2, voxel = 0.05 }",
                                   rig("gltf", "object = 'prop'")),
                              NULL);
    size_t before = loads_of(&opened);
    field_move(&opened, 0.5 - 1.0 / 24);
    assert_int_equal(loads_of(&opened), before + 1);
    assert_near(field_at(&opened, 0.25, 1.25, 1.15), 0.05, 2e-3);
    field_close(&opened);
    reading moving = read_once(text("b.mesh { %s }:mesh_solid {}.velocity", rig("gltf", "")),
                               &(field_options){.time = 0.25 - 1.0 / 24}, 0, 1.7, 0);
    assert_near(moving.value[1], 2, 1e-4);
}

static void test_a_stored_graph_of_format_1_stays_still(void **state) {
    run_ok("cp \"$BRINE_SOURCE/tests/fuzz/seeds/rig.gltf\" . && printf 'brine: 1\\noutputs: { m: { "
           "node: mesh, path: rig.gltf } }' > old.yaml && "
           "brine bake old.yaml --frame 1 -o a.obj && brine bake old.yaml --frame 12 -o b.obj && "
           "cmp a.obj b.obj && grep -q '^v 51' b.obj");
}

static void test_info_lists_what_a_file_has(void **state) {
    outcome said = run_ok("brine info \"$BRINE_SOURCE/tests/fuzz/seeds/rig.fbx\"");
    static const char *const parts[] = {"unit: 1\n", "frames: [0, 24]", "name: /door",
                                        "name: swing", "fov: 53.13"};
    for (size_t i = 0; i < BRINE_COUNT_OF(parts); i++)
        assert_contains(said.out, parts[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_gltf_skin_and_morph),
        cmocka_unit_test(test_gltf_clips),
        cmocka_unit_test(test_a_gltf_camera_zooms),
        cmocka_unit_test(test_an_fbx_rig),
        cmocka_unit_test(test_mayas_character_on_frame_9),
        cmocka_unit_test(test_a_velocity_is_the_rate_of_the_position),
        cmocka_unit_test(test_a_rigid_object_is_voxelised_once),
        cmocka_unit_test(test_a_stored_graph_of_format_1_stays_still),
        cmocka_unit_test(test_info_lists_what_a_file_has),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, stop_playing);
}
