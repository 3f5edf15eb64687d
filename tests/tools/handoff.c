/* What `brine handoff` writes. tools/validate has Cycles render it. */
#include "tests/support/check.h"

#include "engine/io/asset/import.h"
#include "engine/io/geometry_file.h"

static const char shot[] = "local b = require 'brine' local drops = b.scatter { b.sphere { center "
                           "= { 0, 2, 0 }, radius = 0.5 } }"
                           ":set_attribute('velocity', { 0, 3, 0 }) return { surface = b.ocean { "
                           "wind_speed = 6, min_wavelength = 0.5 }, "
                           "['my \"spray\"/ö'] = drops, mist = drops:fog {}, hidden = drops, scene "
                           "= { materials = { hidden = false }, "
                           "camera = { position = { 0, 3, 9 }, look_at = { 0, 1, 0 }, fov = 2 * "
                           "math.deg(math.atan(0.5)) } } }";

static void test_the_mesh_lies_on_the_sea_and_coarsens_with_depth(void **state) {
    write_file("g.lua", shot);
    run_ok("brine handoff g.lua -o out --size 100x60 --detail 2");
    brine_geometry *mesh = brine_mesh_read("out/1_surface.ply", NULL);
    const brine_attribute *widths = brine_geometry_find(mesh, "width"),
                          *normals = brine_geometry_find(mesh, "normal");
    field sea = field_open("b.ocean { wind_speed = 6, min_wavelength = 0.5 }", NULL);
    double furthest = 0, area = 0;
    for (size_t i = 0; i < mesh->point_count; i += 7) {
        double p[3], width = brine_attribute_get(widths, 0, i);
        brine_point_position(mesh, i, p);
        double depth = (2 * (3 - p[1]) + 9 * (9 - p[2])) / sqrt(85);
        assert_near(field_read(&sea, p[0], p[1], p[2], width).value[0], 0, 0.2 * width);
        assert_near(width, (depth + 0.12 * sqrt(85)) / 50,
                    1e-3 * width); /* the margin moves the apex back */
        assert_true(brine_attribute_get(normals, 1, i) > 0.5);
        furthest = fmax(furthest, depth);
    }
    for (const uint32_t *c = mesh->elements.corners; c < mesh->elements.corners + 4000; c += 4)
        area += (mesh->position[2][c[1]] - mesh->position[2][c[0]]) *
                    (mesh->position[0][c[2]] - mesh->position[0][c[0]]) -
                (mesh->position[0][c[1]] - mesh->position[0][c[0]]) *
                    (mesh->position[2][c[2]] - mesh->position[2][c[0]]);
    assert_true(area > 0 && furthest > 9000);
    assert_true(brine_geometry_find(mesh, "velocity") && brine_geometry_find(mesh, "whitecaps"));
    brine_geometry_destroy(mesh);
    field_close(&sea);
}

static void test_meshes_have_their_lace_and_damp(void **state) {
    write_file(
        "g.lua",
        "local b = require 'brine' return { surface = b.plane {}:with_channel('whitecaps', 0.4), "
        "rock = b.sphere {}, damp = b.clamp(b.position().x), scene = { "
        "materials = { rock = 'solid' }, camera = { position = { 0, 6, 3 }, look_at = 0 } } }");
    run_ok("brine handoff g.lua -o laced --size 200x200 --detail 2");
    brine_geometry *sea = brine_mesh_read("laced/1_surface.ply", NULL),
                   *rock = brine_mesh_read("laced/2_rock.ply", NULL);
    double mean = 0, least = 1;
    for (size_t i = 0; i < sea->point_count; i++) {
        double lace = brine_attribute_get(brine_geometry_find(sea, "lace"), 0, i);
        mean += lace / (double)sea->point_count;
        least = fmin(least, lace);
    }
    assert_near(mean, 0.4, 0.06);
    assert_near(least, 0, 0);
    for (size_t i = 0; i < rock->point_count; i++)
        assert_near(brine_attribute_get(brine_geometry_find(rock, "damp"), 0, i),
                    fmax(rock->position[0][i], 0), 0.01);
    brine_geometry_destroy(sea);
    brine_geometry_destroy(rock);
}

static void test_each_frame_lists_its_elements(void **state) {
    write_file("g.lua", shot);
    run_ok("brine handoff g.lua -o 'f.##' --frames 1-2 --size 64x36");
    outcome said = run_ok("PYTHONIOENCODING=utf-8 python3 -c \"import json; s = "
                          "json.load(open('f.02/scene.json', 'rb')); "
                          "print(round(s['time'] * 24), *(e[k] for e in s['elements'] for k in "
                          "('name', 'file', 'form', 'kind')))\"");
    assert_string_equal(said.out, "1 surface 1_surface.ply mesh water mist 2_mist.vdb fog mist "
                                  "my \"spray\"/ö 3_my__spray____.ply points spray\n");
    said = run_ok(
        "echo \"return require 'brine'.vdb { path = 'f.02/2_mist.vdb', grid = 'velocity' }.y\" "
        ">v.lua && "
        "echo 0 2 0 | brine sample v.lua | tail -1 && grep -ac 'property float vy' f.02/3_*");
    assert_string_equal(said.out, "3\n1\n");
    run_ok("cmp f.01/import_blender.py \"$BRINE_SOURCE/tools/handoff/import_blender.py\"");
}

static void test_a_failure_leaves_no_scene(void **state) {
    write_file("g.lua", shot);
    run_ok("brine handoff g.lua -o out --size 64x36");
    write_file("g.lua", "return { fog = require 'brine'.noise {}:as_density() }");
    assert_contains(run_command("brine handoff g.lua -o out").err, "bounds");
    run_ok("test ! -e out/scene.json");
}

/* Version 0.1 wrote the same files, and no records. */
static void test_a_folder_with_no_records_is_reused(void **state) {
    write_file("g.lua", shot);
    run_ok("brine handoff g.lua -o old --size 64x36 && rm -r old/.brine && cp -r old edited && "
           "echo mine >old/1_surface.vdb && brine handoff g.lua -o old --size 64x36 --output mist "
           "&& brine handoff g.lua -o old --size 64x36 && grep -q mine old/1_surface.vdb");
    assert_contains(run_command("sed -i '2a comment Created by Blender' edited/1_surface.ply; "
                                "brine handoff g.lua -o edited")
                        .err,
                    "edited/1_surface.ply was not written by brine");
}

static void test_fog_is_kept_to_its_own_side_of_the_water(void **state) {
    write_file("g.lua", "local b = require 'brine' local fog = b.sphere {}:mask {}:as_density() "
                        "return { surface = b.plane {}, aeration = fog, mist = fog }");
    run_ok("brine handoff g.lua -o out --size 200x100");
    for (int side = -1; side <= 1; side += 2) {
        assert_near(
            value_of("b.vdb { path = 'out/2_aeration.vdb', grid = 'density' }", 0, 0.5 * side, 0),
            side < 0, 1e-6);
        assert_near(
            value_of("b.vdb { path = 'out/3_mist.vdb', grid = 'density' }", 0, 0.5 * side, 0),
            side > 0, 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_mesh_lies_on_the_sea_and_coarsens_with_depth),
        cmocka_unit_test(test_meshes_have_their_lace_and_damp),
        cmocka_unit_test(test_each_frame_lists_its_elements),
        cmocka_unit_test(test_a_failure_leaves_no_scene),
        cmocka_unit_test(test_a_folder_with_no_records_is_reused),
        cmocka_unit_test(test_fog_is_kept_to_its_own_side_of_the_water),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
