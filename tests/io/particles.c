/* Particle files: other programs', our own, and damaged ones. */
#include "tests/fuzz/readers.h"
#include "tests/support/geometry.h"

#include "engine/io/file.h"

#include <stdlib.h>
#include <string.h>

static const brine_geometry *points;

static const char *points_from(const char *path, const char *parameters) {
    return text("b.points { path = '%s', %s }", path, parameters);
}

static const char *seed(const char *name) {
    return text("%s/tests/fuzz/seeds/%s", getenv("BRINE_SOURCE"), name);
}

/* The counts are those in the files' names or headers; for OpenVDB's, see tests/nodes/vdb.cc. */
static void test_other_programs_files(void **state) {
    static const struct {
        const char *path;
        size_t count;
        const char *attribute;
        int component;
        double last;
    } files[] = {
        {"particles/partio_test.geo", 5, "life_0", 0, 2.8},
        {"particles/partio_test.bgeo", 5, "position", 2, 0.6},
        {"particles/partio_scatter.bgeo", 25, "color", 2, 0.83478},
        {"particles/splashsurf_cube_8_particles.vtk", 8, "position", 1, 0.9995095},
        {"particles/splashsurf_dam_break_frame_23_24389_particles.bgeo", 24389, "id", 0, 24388},
        {"particles/splashsurf_double_dam_break_frame_26_4732_particles.vtk", 4732, "velocity", 2,
         NAN},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(files); i++) {
        field field = open_geometry(points_from(test_data(files[i].path), ""), NULL, &points);
        double last =
            attribute_at(points, files[i].attribute, files[i].component, files[i].count - 1);
        assert_int_equal(points->point_count, files[i].count);
        assert_true(isnan(files[i].last) || fabs(last - files[i].last) < 1e-5);
        field_close(&field);
    }
    assert_refused(points_from(test_data("particles/splashsurf_fluid_250_particles.vtu"), ""), NULL,
                   ".vtu");
    assert_refused(points_from(test_data("vdb/gaffer_sphere.vdb"), ""), NULL, "only volumes");
}

static void check_the_two_points(const char *script) {
    field field = open_geometry(script, NULL, &points);
    assert_int_equal(points->point_count, 2);
    size_t first = points->position[0][0] > 5; /* OpenVDB sorts them */
    for (int c = 0; c < 3; c++) {
        assert_near(points->position[c][first], 1 + c, 1e-6);
        assert_near(attribute_at(points, "velocity", c, first), 4 + c, 0);
    }
    assert_near(attribute_at(points, "radius", 0, !first), 0.5, 0);
    assert_near(attribute_at(points, "id", 0, !first), 1, 0);
    field_close(&field);
}

static void test_formats_are_told_by_content_and_names_are_mapped(void **state) {
    static const char *const names[] = {"points.geo", "points.vtk", "points.csv"};
    for (size_t i = 0; i < BRINE_COUNT_OF(names); i++) {
        check_the_two_points(points_from(seed(names[i]), ""));
        run_ok(text("gzip < '%s' > wrong.ply", seed(names[i])));
        check_the_two_points(points_from("wrong.ply", ""));
    }
    write_file("plain", "2\n4 5 6 1 2 3 0.25\n0 -1 0 7 8 9 0.5\n");
    check_the_two_points(points_from("plain", "columns = 'vx vy vz x y z radius'"));
    assert_refused(points_from("plain", ""), NULL, "name the columns");
    write_file("paraview", "\"Points:0\",\"Points:1\",\"Points:2\",\"Velocity:0\",\"Velocity:1\","
                           "\"Velocity:2\",\"Radius\"\n1,2,3,4,5,6,0.25\n7,8,9,0,-1,0,0.5\n");
    check_the_two_points(points_from("paraview", ""));
    write_file("blender",
               "x y z vx vy vz pscale\n100 -300 200 200 -300 250 25\n700 -900 800 0 0 -50 50\n");
    check_the_two_points(points_from("blender", "up = 'z', unit = 0.01, velocity_scale = 2"));
}

/* Its 192 bytes would also be 16 binary points. */
static void test_a_text_xyz_of_32_rows(void **state) {
    run_ok("for i in $(seq 32); do echo 1 2 3; done > a.xyz");
    assert_int_equal(count_points(points_from("a.xyz", "")), 32);
    write_file("titled.csv", "Spray\nx,y,z\n1,2,3\n");
    assert_int_equal(count_points(points_from("titled.csv", "")), 1);
    write_file("nothing.bgeo", "");
    assert_refused(points_from("nothing.bgeo", ""), NULL, "the file is empty");
}

static void test_what_we_write_reads_back(void **state) {
    static const char *const paths[] = {"o.vdb", "o.ply", "o.bgeo", "o.csv"};
    write_file("two.lua",
               text("return require 'brine'.points { path = '%s' }", seed("points.geo")));
    write_file("far.lua", "local b = require 'brine' return b.scatter { b.box { size = 0.2, center "
                          "= 500 } }:set_attribute('=a b', { 1, 2, 3 })");
    const brine_geometry *written = NULL;
    field original =
        open_geometry("b.scatter { b.box { size = 0.2, center = 500 } }", NULL, &written);
    assert_true(attribute_mean(written, "id", 0, 1) > 0x1p32);
    for (size_t i = 0; i < BRINE_COUNT_OF(paths); i++) {
        run_ok(text("brine bake two.lua -o %s", paths[i]));
        check_the_two_points(points_from(paths[i], ""));
        run_ok(text("brine bake far.lua -o %s", paths[i]));
        field field = open_geometry(points_from(paths[i], ""), NULL, &points);
        assert_near(attribute_mean(points, "id", 0, 1), attribute_mean(written, "id", 0, 1), 0);
        assert_near(attribute_mean(points, "position", 0, 1),
                    attribute_mean(written, "position", 0, 1), 4e-5);
        assert_near(
            attribute_mean(points, (const char *[]){"_a_b", "=a_b", "=a b", "'=a b"}[i], 2, 1), 3,
            0);
        field_close(&field);
        write_file("none.lua",
                   "return require 'brine'.points { path = 'none', missing = 'empty' }");
        run_ok(text("brine bake none.lua -o %s", paths[i]));
        assert_int_equal(count_points(points_from(paths[i], "")), 0);
    }
    field_close(&original);
}

static void test_subframes_use_the_velocity(void **state) {
    write_file("p.0002.csv", "x,y,z,vx,vy,vz\n1,0,0,24,0,0\n");
    static const double frames[][2] = {{2, 1}, {1.75, 0.75}, {2.25, 1.25}, {7, 1}};
    for (size_t i = 0; i < BRINE_COUNT_OF(frames); i++) {
        field field = open_geometry(points_from("p.####.csv", "missing = 'hold'"),
                                    &(field_options){.time = (frames[i][0] - 1) / 24}, &points);
        assert_near(points->position[0][0], frames[i][1], 1e-9);
        field_close(&field);
    }
    assert_refused(points_from("p.####.csv", ""), NULL, "frame 1 is missing");
}

static void test_bad_files_are_refused_by_name(void **state) {
    static const char *const cases[][2] = {
        {"[\"fileversion\",\"19.5\"]", "JSON"},
        {"\x7fNSJb[", "JSON .bgeo"},
        {"x,y,z\n0,0,0\n1,nan,0\n", "point 2 has a position that is NaN"},
        {"x,y,z,pscale\n0,0,0,\n", "line 2: pscale is missing"},
        {"3\n0 0 0\n", "promises 3 rows"},
        {"ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float "
         "x\nend_header\n",
         "too short for 4000000000"},
        {"PGEOMETRY V5\nNPoints 2000000000 NPrims 0 NPointGroups 0 NPrimGroups 0 NPointAttrib 0 "
         "NVertexAttrib 0 NPrimAttrib 0 NAttrib 0\n",
         "too short"},
        {"# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 99999999999 float\n",
         "too short"},
        {"# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 3 float\n1.0 2.0 3.0 "
         "4.0\n",
         "truncated"},
        {"# vtk DataFile Version 3.0\nt\nASCII\nDATASET STRUCTURED_POINTS\n", "is a volume"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("bad", cases[i][0]);
        assert_refused(points_from("bad", ""), NULL, cases[i][1]);
    }
    write_file("bad", "x,y,z\nnan,0,0\n1,2,0\n");
    field field = open_geometry(points_from("bad", "drop_invalid = true"), NULL, &points);
    assert_int_equal(points->point_count, 1);
    assert_near(attribute_at(points, "id", 0, 0), 1, 0);
    field_close(&field);
    run_ok("head -c 24 /dev/zero > bad");
    assert_refused(points_from("bad", ""), NULL, "it is binary");
}

/* Laid out as VTK's own writer does: bits from the top of each byte, a length before each binary
 * string, and a blank line for an empty string or a component with no name. */
static void test_vtk_arrays_that_are_not_numbers(void **state) {
    static const char *const files[] = {
        "ASCII\\nDATASET POLYDATA\\nFIELD FieldData 3\\nsource 1 2 string\\n\\ntank%%20run\\n\\n"
        "NULL_ARRAY\\nany 1 1 variant\\n13 POINTS\\nPOINTS 2 char\\n1 2 3 4 5 6\\nMETADATA\\n"
        "COMPONENT_NAMES\\n\\nup\\n\\nINFORMATION 0\\n\\nPOINT_DATA 2\\nPEDIGREE_IDS who "
        "string\\na\\nb\\n"
        "SCALARS wet bit\\nLOOKUP_TABLE default\\n0 1\\nVECTORS P char\\n0 0 0 0 0 0\\n"
        "FIELD more 1\\nparticle%%20age 1 2 char\\n7 8\\n",
        "BINARY\\nDATASET POLYDATA\\nPOINTS 2 char\\n\\1\\2\\3\\4\\5\\6\\nPOINT_DATA 2\\nFIELD f "
        "4\\n"
        "who 1 2 string\\n\\302\\n\\n\\200\\100%064d\\nwet 1 2 bit\\n\\100\\nwide 600 2 "
        "bit\\n%0150d\\n"
        "particle%%20age 1 2 char\\n\\7\\10\\n",
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(files); i++) {
        run_ok(text("printf '# vtk DataFile Version 4.2\\nt\\n%s' > arrays.vtk", files[i]));
        field field = open_geometry(points_from("arrays.vtk", ""), NULL, &points);
        assert_int_equal(points->point_count, 2);
        assert_near(points->position[2][1], 6, 0);
        assert_near(attribute_at(points, "wet", 0, 0), 0, 0);
        assert_near(attribute_at(points, "wet", 0, 1), 1, 0);
        assert_near(attribute_at(points, "particle age", 0, 1), 8, 0);
        field_close(&field);
    }
}

/* Every cut, and many changes of a byte. The sanitizers watch for what the target does not. */
static void damage(const char *path) {
    size_t size = 0;
    uint8_t *content = (uint8_t *)brine_read_file(path, &size, NULL);
    assert_non_null(content);
    for (size_t cut = 0; cut <= size; cut++)
        assert_int_equal(LLVMFuzzerTestOneInput(content, cut), 0);
    for (size_t i = 0; i < 8 * size; i++) {
        uint8_t held = content[i / 8];
        content[i / 8] = (const uint8_t[]){0, 0x7f, 0xff, '9', '-', ' ', '\n', '"'}[i % 8];
        assert_int_equal(LLVMFuzzerTestOneInput(content, size), 0);
        content[i / 8] = held;
    }
    free(content);
}

static void test_damaged_files_never_crash(void **state) {
    static const char *const names[] = {"mesh.ply",   "points.geo", "points.vtk",
                                        "points.csv", "buoy.txt",   "mesh.obj"};
    for (size_t i = 0; i < BRINE_COUNT_OF(names); i++)
        damage(seed(names[i]));
    write_file("two.lua",
               text("return require 'brine'.points { path = '%s' }", seed("points.geo")));
    run_ok("brine bake two.lua -o o.bgeo && brine bake two.lua -o o.ply && brine bake two.lua -o "
           "o.vdb && head -c -9 o.vdb > cut.vdb");
    damage("o.bgeo");
    damage("o.ply");
    assert_refused(points_from("cut.vdb", ""), NULL, "truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_other_programs_files),
        cmocka_unit_test(test_formats_are_told_by_content_and_names_are_mapped),
        cmocka_unit_test(test_a_text_xyz_of_32_rows),
        cmocka_unit_test(test_what_we_write_reads_back),
        cmocka_unit_test(test_subframes_use_the_velocity),
        cmocka_unit_test(test_bad_files_are_refused_by_name),
        cmocka_unit_test(test_vtk_arrays_that_are_not_numbers),
        cmocka_unit_test(test_damaged_files_never_crash),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
