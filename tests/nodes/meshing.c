/* Fields made into meshes and level sets. */
#include "tests/support/geometry.h"

#include "engine/base/affine.h"
#include "engine/geometry/faces.h"
#include "engine/graph/context.h"

#define BALL (4 * BRINE_PI / 3)

static const brine_geometry *mesh;

/* ---- Meshing ---- */

static void test_meshes_are_watertight_however_steep_the_field(void **state) {
    static const char *const balls[] = {"b.sphere {}", "b.sphere {} * 1000", "b.sphere {} * 1e-4",
                                        "b.sphere { center = { 2e5, 7, -3 } }",
                                        "b.clamp(b.sphere {} * 20, -0.5, 0.5)"};
    for (size_t i = 0; i < BRINE_COUNT_OF(balls); i++)
        assert_near(volume_of(balls[i], 0.03), BALL, 0.005 * BALL);
    assert_true(volume_of("b.box { size = 2 } + b.noise { size = 0.2, amplitude = 0.4 }", 0.03) >
                0);
}

/* Each is under three voxels wide, and far from the next. */
static void test_small_drops_are_not_missed(void **state) {
    const char *drops = "b.scatter { b.box { size = 4 }, spacing = 1, jitter = 0.8 }";
    double one = BALL * pow(0.028, 3);
    assert_near(volume_of(text("%s:blobbies { radius = 0.028 }", drops), 0.005) / one, 64, 2.5);
    field field = open_geometry(
        text("%s:blobbies { radius = 0.028 }:to_mesh { voxel = 0.02 }", drops), NULL, &mesh);
    /* Euler: a closed mesh of quads has two more points than faces for each ball. */
    assert_int_equal(mesh->point_count - mesh->elements.count, 2 * 64);
    field_close(&field);
}

static void test_adaptivity_saves_faces(void **state) {
    const char *script = "b.box { size = 1.93 }:to_mesh { voxel = 0.04, adaptivity = %g }";
    size_t even = count_points(text(script, 0.0));
    field field = open_geometry(text(script, 0.2), NULL, &mesh);
    assert_true(4 * mesh->point_count < even && is_watertight(mesh));
    assert_near(enclosed_volume(mesh), pow(1.93, 3), 0.03);
    field_close(&field);
}

static void test_a_mesh_has_normals_and_channels(void **state) {
    field field = open_geometry("b.sphere {}:with_channel('foam', b.position().x):to_mesh { voxel "
                                "= 0.05, channels = { 'foam' } }",
                                NULL, &mesh);
    assert_null(brine_geometry_find(mesh, "velocity"));
    for (size_t i = 0; i < mesh->point_count; i++) {
        assert_near(attribute_at(mesh, "normal", 2, i), mesh->position[2][i], 1e-3);
        assert_near(attribute_at(mesh, "foam", 0, i), mesh->position[0][i], 1e-6);
    }
    field_close(&field);
}

/* The RMS distance from the surface a step later, of the vertices moved by their velocity, over
 * that of those left still. */
static double miss_after(double step, const char *script, const char *meshing) {
    field later = field_open(script, &(field_options){.time = step, .true_distance = true});
    field now = open_geometry(text("%s:to_mesh { %s }", script, meshing), NULL, &mesh);
    double squares[2] = {0}, p[3];
    for (size_t i = 0; i < mesh->point_count; i++) {
        for (int moved = 0; moved < 2; moved++) {
            for (int c = 0; c < 3; c++)
                p[c] = mesh->position[c][i] + moved * step * attribute_at(mesh, "velocity", c, i);
            squares[moved] +=
                pow(field_at(&later, p[0], p[1], p[2]), 2) / (double)mesh->point_count;
        }
    }
    print_message("%.2f mm RMS if moved, and %.1f mm if not\n", 1e3 * sqrt(squares[1]),
                  1e3 * sqrt(squares[0]));
    field_close(&later);
    field_close(&now);
    return sqrt(squares[1] / squares[0]);
}

static void test_a_moved_vertex_lies_on_the_next_surface(void **state) {
    write_file("spin.lua",
               "local b = require 'brine' return b.scatter { b.box {}, spacing = 0.05 "
               "}:set_attribute('velocity', b.cross({ 0, 2, 0 }, b.position()) + { 0, 2, 0 })");
    run_ok("brine bake spin.lua -o spin.1.bgeo");
    assert_near(miss_after(0.02,
                           "b.points { path = 'spin.#.bgeo' }:surface_points { radius = 0.05, "
                           "voxel = 0.02, method = 'anisotropic' }",
                           "voxel = 0.02"),
                0, 0.05);
    /* The water's acceleration, some 2 m/s^2, alone would add 0.4 mm in that time. */
    assert_near(miss_after(0.01, "b.ocean { min_wavelength = 0.3 }",
                           "voxel = 0.02, bounds = { { -2, -2, -2 }, { 2, 2, 2 } }"),
                0, 0.05);
}

static void test_meshes_are_the_same_on_any_threads(void **state) {
    write_file("g.lua", "local b = require 'brine' local sea = b.ocean {} return sea | b.scatter { "
                        "b.sphere {} }:surface_points { method = 'anisotropic' } | "
                        "b.torus { center = 1 }:to_mesh { voxel = 0.1 }:mesh_sdf { voxel = 0.05 "
                        "}:smooth { voxel = 0.05 }");
    for (int adaptive = 0; adaptive < 2; adaptive++)
        run_ok(
            text("for n in 1 4; do brine bake g.lua -o $n.ply --threads $n --voxel 0.04 --bounds "
                 "-3,-3,-3,3,3,3 --channel whitecaps --adaptivity 0.%d || exit 1; done; "
                 "cmp 1.ply 4.ply && brine info 1.ply | grep -q whitecaps",
                 adaptive));
}

/* ---- Level sets ---- */

static void test_voxelizing_keeps_values_and_kinds(void **state) {
    assert_near(value_of("b.sphere {}:voxelize { voxel = 0.1 }", 1.1, 0.2, 0), sqrt(1.25) - 1,
                1e-6);
    assert_near(
        value_of("b.position():voxelize { voxel = 0.1, bounds = { { 0, 0, 0 }, { 1, 1, 1 } } }.y",
                 0.5, 0.73, 0.5),
        0.73, 1e-6);
    assert_near(
        volume_of("b.plane {}:voxelize { voxel = 0.05, bounds = { { 1, 1, 1 }, { -1, -1, -1 } } }",
                  0.05),
        4, 0.1);
    assert_near(
        value_of("b.sphere {}:with_channel('foam', 3):voxelize { voxel = 0.1 }:channel 'foam'", 0,
                 0, 0),
        3, 0);
    assert_refused("b.ocean {}:voxelize { voxel = 0.1 }", NULL, "give it bounds");
}

static void test_redistancing_gives_distance_and_leaves_the_surface(void **state) {
    field field = field_open(
        "((b.length(b.position()) ^ 2 - 1) * (30 + 20 * b.sin(b.position().x))):redistance { voxel "
        "= 0.05, bounds = { { -2, -2, -2 }, { 2, 2, 2 } } }",
        NULL);
    for (int i = 0; i < 2000; i++) {
        double p[] = {next_random(), next_random(), next_random()}, distance = 0.09 * next_random(),
               scale = (1 + distance) / brine_length(p);
        assert_near(field_at(&field, p[0] * scale, p[1] * scale, p[2] * scale), distance, 0.005);
    }
    field_close(&field);
}

/* A Gaussian blur of variance s^2 shrinks a ball by s^2 / radius, and scales a wave by exp(-(k s)^2
 * / 2). */
static void test_smoothing_is_a_gaussian_blur(void **state) {
    double plain = volume_of("b.sphere {}:voxelize { voxel = 0.1 }", 0.1);
    assert_near(
        1 - cbrt(volume_of("b.sphere {}:smooth { voxel = 0.1, iterations = 8 }", 0.1) / plain),
        0.04, 0.004);
    assert_near(
        volume_of("b.sphere {}:smooth { voxel = 0.1, iterations = 8, keep_volume = true }", 0.1) /
            plain,
        1, 0.01);
    const char *wavy = "(b.plane {} - 0.02 * b.cos(b.position().x * math.pi * 2)):smooth { voxel = "
                       "0.1, bounds = { { -3, -1, -3 }, { 3, 1, 3 } } }";
    assert_near(value_of(wavy, 0, 0, 0), -0.02 * exp(-pow(2 * BRINE_PI, 2) * 0.02 / 2), 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_meshes_are_watertight_however_steep_the_field),
        cmocka_unit_test(test_small_drops_are_not_missed),
        cmocka_unit_test(test_adaptivity_saves_faces),
        cmocka_unit_test(test_a_mesh_has_normals_and_channels),
        cmocka_unit_test(test_a_moved_vertex_lies_on_the_next_surface),
        cmocka_unit_test(test_meshes_are_the_same_on_any_threads),
        cmocka_unit_test(test_voxelizing_keeps_values_and_kinds),
        cmocka_unit_test(test_redistancing_gives_distance_and_leaves_the_surface),
        cmocka_unit_test(test_smoothing_is_a_gaussian_blur),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
