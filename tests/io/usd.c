/* USD. All but the first of these are skipped until `tools/setup usd` has been run. */
#include "tests/support/assets.h"

#include <stdlib.h>

#define HEAD "#usda 1.0\n(\nmetersPerUnit = 1\ntimeCodesPerSecond = 48\n)\n"

static void write_stage(const char *path, const char *content) {
    write_file(path, content);
    if (strstr(run_command(text("brine info %s", path)).err, "tools/setup usd")) {
        assert_null(getenv("BRINE_NEEDS_USD"));
        skip();
    }
}

static void test_without_openusd_one_line_says_so(void **state) {
    write_file("a.usda", HEAD);
    assert_contains(run_command("BRINE_USD_PYTHON=./absent brine info a.usda").err,
                    "./absent cannot be run: run tools/setup usd");
}

static void test_other_programs_stages(void **state) {
    write_stage("a.usda", HEAD);
    play(text("mesh { path = '%s' }", test_data("animated/cesium_man.usdz")), 10.0 / 24);
    assert_int_equal(played->point_count, 3273);
    assert_bounds((const double[]){-0.2792, 0.0116, -0.3402, 0.1805, 1.5125, 0.2941}, 1e-4);
}

static void test_composition_and_instances(void **state) {
    write_stage("prop.usda",
                HEAD "def Xform \"prop\" {\ndef Cube \"box\" {\ndouble size = 1\n}\n"
                     "def Sphere \"stand_in\" {\nuniform token purpose = \"proxy\"\n}\n}\n");
    write_file("set.usda", HEAD
               "def Xform \"crate\" (\ninstanceable = true\nreferences = @prop.usda@</prop>\n) {\n"
               "double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 48: (6, 0, 0) }\nuniform "
               "token[] xformOpOrder = [\"xformOp:translate\"]\n}\n"
               "def PointInstancer \"balls\" {\npoint3f[] positions = [(0, 5, 0), (0, 9, 0), (0, "
               "20, 0)]\nint[] protoIndices = [0, 0, 0]\n"
               "int64[] invisibleIds = [2]\nrel prototypes = [</balls/ball>]\ndef Sphere \"ball\" "
               "{\n}\n}\n");
    play("mesh { path = 'set.usda', object = 'crate' }", 0.5);
    assert_bounds((const double[]){2.5, -0.5, -0.5, 3.5, 0.5, 0.5}, 1e-6);
    assert_played("velocity", 0, 6, 0, 0, 1e-4);
    assert_near(enclosed_volume(played), 1, 1e-6);
    play("mesh { path = 'set.usda', object = 'balls' }", 0);
    assert_bounds((const double[]){-1, 4, -1, 1, 10, 1}, 1e-6);
    assert_near(enclosed_volume(played), 2 * 4 * M_PI / 3, 0.05);
    run_ok("echo \"return require 'brine'.mesh { path = 'set.usda' }\" > g.lua && brine publish "
           "g.lua -o shot --frames 1-2 >said && "
           "rm prop.usda && brine check shot/shot.yaml");
    assert_refused("b.mesh { path = 'set.usda' }", NULL, "prop.usda");
}

static void test_value_clips_are_published(void **state) {
    write_stage("clip.usda", HEAD "def Points \"drop\" {\npoint3f[] points.timeSamples = { 0: [(0, "
                                  "0, 0)], 48: [(0, 8, 0)] }\n}\n");
    write_file("a.usda",
               HEAD "def Points \"drop\" (\nclips = {\ndictionary default = {\nasset[] assetPaths "
                    "= [@./clip.usda@]\n"
                    "string primPath = \"/drop\"\ndouble2[] active = [(0, 0)]\n}\n}\n) {\n}\n");
    run_ok("echo \"return require 'brine'.points { path = 'a.usda' }\" > g.lua && brine publish "
           "g.lua -o clipped --frames 1-2 >said && rm clip.usda");
    play("points { path = 'clipped/data/1/a.usda' }", 0.5);
    assert_played("position", 0, 0, 4, 0, 1e-6);
    assert_refused("b.points { path = 'a.usda' }", NULL, "clip.usda");
}

static void test_points_between_their_samples(void **state) {
    write_stage("a.usda", HEAD "def Points \"drops\" {\npoint3f[] points.timeSamples = { 0: [(0, "
                               "0, 0)], 24: [(9, 9, 9), (0, 1, 0)] }\n"
                               "int64[] ids.timeSamples = { 0: [4], 24: [5, 4] }\nfloat[] widths = "
                               "[0.2] (\ninterpolation = \"constant\"\n)\n}\n");
    play("points { path = 'a.usda' }", 0.2);
    assert_played("position", 0, 0, 0.4, 0, 1e-6);
    assert_played("velocity", 0, 0, 2, 0, 1e-6);
    assert_near(attribute_at(played, "radius", 0, 0), 0.1, 1e-7);
}

/* OpenUSD 25.11's Gf.Frustum puts (1, 2, 0.5) at these pixels of a picture 1920 wide, from its
 * middle. */
static void test_a_zooming_camera(void **state) {
    write_stage(
        "a.usda",
        "#usda 1.0\n(\nupAxis = \"Z\"\n)\ndef Camera \"eye\" {\nfloat focalLength.timeSamples = { "
        "1: 20, 21: 80 }\n"
        "float horizontalAperture = 36\nfloat verticalAperture = 18\nfloat "
        "horizontalApertureOffset = 3\n"
        "double3 xformOp:translate.timeSamples = { 1: (0, -9, 2), 21: (5, -7, 3) }\n"
        "float3 xformOp:rotateXYZ.timeSamples = { 1: (80, 0, 0), 21: (75, 20, 25) }\n"
        "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:rotateXYZ\"]\n}\n");
    static const double expected[][3] = {
        {1, -63.846, 41.627}, {8.5, 67.648, 85.940}, {21, 271.833, 142.893}};
    for (size_t i = 0; i < BRINE_COUNT_OF(expected); i++) {
        brine_camera eye = camera_at("path = 'a.usda'", expected[i][0] / 24);
        double way[] = {0.01 - eye.position[0], 0.005 - eye.position[1], -0.02 - eye.position[2]};
        for (int axis = 0; axis < 2; axis++)
            assert_near((brine_dot(way, axis ? eye.up : eye.right) / brine_dot(way, eye.forward) -
                         eye.shift[axis]) /
                            eye.half_width * 960,
                        expected[i][1 + axis], 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_without_openusd_one_line_says_so),
        cmocka_unit_test(test_other_programs_stages),
        cmocka_unit_test(test_composition_and_instances),
        cmocka_unit_test(test_value_clips_are_published),
        cmocka_unit_test(test_points_between_their_samples),
        cmocka_unit_test(test_a_zooming_camera),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, stop_playing);
}
