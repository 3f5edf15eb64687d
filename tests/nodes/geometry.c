/* Geometry nodes: files, grids and the deformer. */
#include "tests/support/geometry.h"

#include "engine/base/affine.h"

/* The y of twice the area vector of a face's first three corners. */
static double upward_area(const brine_geometry *mesh, size_t face) {
    double p[3][3];
    for (size_t c = 0; c < 3; c++)
        brine_point_position(mesh, mesh->elements.corners[mesh->elements.starts[face] + c], p[c]);
    return (p[1][2] - p[0][2]) * (p[2][0] - p[0][0]) - (p[1][0] - p[0][0]) * (p[2][2] - p[0][2]);
}

static void test_a_grid_covers_its_square(void **state) {
    const brine_geometry *grid = NULL;
    field field =
        open_geometry("b.grid { size = 6, resolution = 4, center = { 1, 2, 3 } }", NULL, &grid);
    brine_box box = brine_geometry_bounds(grid);
    assert_memory_equal(&box, (&(brine_box){{-2, 2, 0}, {4, 2, 6}}), sizeof box);
    assert_int_equal(grid->elements.count, 9);
    for (size_t face = 0; face < 9; face++)
        assert_near(upward_area(grid, face), 4, 1e-12);
    field_close(&field);
}

static void test_a_deformed_grid_lies_on_the_ocean(void **state) {
    const field_options options = {.time = 2};
    const brine_geometry *mesh = NULL;
    field preview = open_geometry(
        "b.grid { size = 80, center = { 1e5, 0, 0 } }:deform { b.ocean {} }", &options, &mesh);
    field sea = field_open("b.ocean {}", &options);
    assert_int_equal(mesh->elements.count, 127 * 127);
    for (size_t i = 0; i < mesh->point_count; i++)
        assert_near(
            field_at(&sea, mesh->position[0][i], mesh->position[1][i], mesh->position[2][i]), 0,
            3e-3);
    brine_box box = brine_geometry_bounds(mesh);
    assert_true(box.high[1] - box.low[1] > 1);
    field_close(&preview);
    field_close(&sea);
}

/* This camera looks along -z, 10 degrees down, so it has the horizon in its picture. */
static void test_a_camera_grid_fills_the_picture(void **state) {
    const double pitch = 10 * BRINE_PI / 180, half_width = tan(30 * BRINE_PI / 180);
    const brine_geometry *grid = NULL;
    field field = open_geometry("b.camera_grid { position = { 0, 5, 0 }, look_at = { 0, 0, -5 / "
                                "math.tan(math.rad(10)) }, fov = 60, aspect = 2, margin = 0, "
                                "resolution = 65, reach = 5000 }",
                                NULL, &grid);
    const double top = tan(pitch - atan(5.0 / 5000)), bottom = -half_width / 2;
    for (size_t i = 0; i < grid->point_count; i++) {
        double p[3];
        brine_point_position(grid, i, p);
        size_t row = i / 65, column = i % 65;
        double depth = 5 * sin(pitch) - p[2] * cos(pitch), up = -5 * cos(pitch) - p[2] * sin(pitch);
        assert_near(p[0] / depth, half_width * ((double)column / 32 - 1), 1e-9);
        assert_near(up / depth, top + (bottom - top) * (double)row / 64, 1e-9);
    }
    for (size_t face = 0; face < grid->elements.count; face++)
        assert_true(upward_area(grid, face) > 0);
    field_close(&field);
    assert_refused("b.camera_grid { position = { 0, 5, 0 }, look_at = { 0, 50, 1 } }", NULL,
                   "sees nothing");
}

static void test_a_camera_grid_leaves_out_what_it_cannot_show(void **state) {
    const brine_geometry *mesh = NULL;
    field field =
        open_geometry("b.camera_grid { position = { 0, 5, 40 }, resolution = 128 }:deform { "
                      "b.ocean {} }",
                      NULL, &mesh);
    assert_near(mesh->position[1][64], 0, 0);
    assert_true(fabs(mesh->position[1][mesh->point_count - 64]) > 0);
    field_close(&field);
    field = open_geometry(
        "b.camera_grid { position = { 3, 50, 0 }, look_at = { 3, 0, 0 }, resolution = 9 }", NULL,
        &mesh);
    assert_near(mesh->position[0][40], 3, 1e-9);
    assert_near(mesh->position[2][40], 0, 1e-9);
    field_close(&field);
}

/* The shear y += x takes the plane y = 0 to the one whose normal is (-1, 1, 0). */
static void test_a_deformer_turns_normals_and_keeps_attributes(void **state) {
    write_file("p.ply",
               "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
               "property float z\nproperty float nx\nproperty float ny\nproperty float nz\n"
               "property int id\nend_header\n2 0 1 0 1 0 7\n");
    const brine_geometry *points = NULL;
    field field = open_geometry("b.points { path = 'p.ply' }:deform { { 0, b.position().x, 0 } }",
                                NULL, &points);
    const brine_attribute *normal = brine_geometry_find(points, "normal");
    assert_near(points->position[1][0], 2, 0);
    assert_near(brine_attribute_get(normal, 0, 0), -sqrt(0.5), 1e-6);
    assert_near(brine_attribute_get(normal, 1, 0), sqrt(0.5), 1e-6);
    assert_near(brine_attribute_get(brine_geometry_find(points, "id"), 0, 0), 7, 0);
    field_close(&field);
    assert_refused("b.grid {}:deform { b.sphere {} }", NULL, "no channel 'displacement'");
}

static void test_a_mesh_keeps_its_faces(void **state) {
    write_file("m.obj", "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nv 2 0 0\nf 1 2 3 4\nf 4 3 5\n");
    const brine_geometry *mesh = NULL;
    field field = open_geometry("b.mesh { path = 'm.obj' }:deform { { 0, 3, 0 } }", NULL, &mesh);
    assert_int_equal(mesh->point_count, 5);
    assert_int_equal(mesh->elements.count, 2);
    assert_int_equal(mesh->elements.starts[1], 4);
    assert_near(mesh->position[1][4], 3, 0);
    assert_near(upward_area(mesh, 1), 1, 0);
    field_close(&field);
    write_file("m.obj", "v 0 0 0\nf 1 2 3\n");
    assert_refused("b.mesh { path = 'm.obj' }", NULL, "m.obj: ");
}

static void test_an_obj_file_may_be_saved_in_any_usual_way(void **state) {
    static const char *const files[] = {
        "v 0 0 0\r\nv 0 0 1.5\r\nv 1 0 0\r\nf 1 2 3\r\n",
        "v 0 0 0\rv 0 0 1.5\rv 1 0 0\rf 1 2 3\r",
        "\xef\xbb\xbfv 0 0 0\nv 0 0 1.5\nv 1 0 0\nf 1 2 3",
        "# Title\n\nv\t0\t0\t0\n\nv  0  0  1.5 \nv 1 0 0\n\nf 1 2 3\n\n",
        "v 0 0 0\nv 0 0 1,5\nv 1 0 0\nf 1 2 3\n",
        "  V 0 0 0\n\tV 0 0 1.5\n V 1 0 0 # a corner\nV 5 5 5\n F 1 2 3\n",
        "# from C:\\work\\\nv .0 -.0 0 1 1 1 1\nv 0 0 \\\n1.5\nv 1 0 0\nv 5 5 5\nf 1 2\\\n 3\n",
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(files); i++) {
        write_file("M.OBJ", files[i]);
        const brine_geometry *mesh = NULL;
        field field = open_geometry("b.mesh { path = 'M.OBJ' }", NULL, &mesh);
        assert_int_equal(mesh->elements.count, 1);
        assert_near(upward_area(mesh, 0), 1.5, 0);
        field_close(&field);
    }
    write_file("m.obj", "v 0 0 0\nv 0;0;1\nv 1 0 0\nv 5 5 5\nf 1 2 3\n");
    assert_refused("b.mesh { path = 'm.obj' }", NULL, "m.obj: line 2: '0;0;1' is not a number");
    write_file("m.obj", "v 0 0 0\nv 0 1\nv 1 0 0\nv 5 5 5\nf 1 2 3\n");
    assert_refused("b.mesh { path = 'm.obj' }", NULL, "line 2: a vertex needs three numbers");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_grid_covers_its_square),
        cmocka_unit_test(test_a_deformed_grid_lies_on_the_ocean),
        cmocka_unit_test(test_a_camera_grid_fills_the_picture),
        cmocka_unit_test(test_a_camera_grid_leaves_out_what_it_cannot_show),
        cmocka_unit_test(test_a_deformer_turns_normals_and_keeps_attributes),
        cmocka_unit_test(test_a_mesh_keeps_its_faces),
        cmocka_unit_test(test_an_obj_file_may_be_saved_in_any_usual_way),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
