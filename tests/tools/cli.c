/* The program, as a user runs it. */
#include "tests/support/check.h"

#include "engine/io/asset/import.h"
#include "engine/io/geometry_file.h"

#include <stdlib.h>
#include <string.h>

static void write_graph(const char *path, const char *script) {
    write_file(path, text("local b = require 'brine' return %s", script));
}

static void test_sample_prints_csv(void **state) {
    write_graph("g.lua",
                "{ surface = b.sphere {}, flow = b.position() * b.time(), ['=a,\"b'] = 1 / 3 }");
    assert_string_equal(run_ok("printf '3 0 0\\n0 0.5 0' | brine sample g.lua --gradient").out,
                        "surface,surface.dx,surface.dy,surface.dz\n2,1,0,0\n-0.5,0,1,0\n");
    assert_string_equal(
        run_ok("echo 1 2 3 > p.txt; brine sample g.lua --points p.txt --output flow --frame 49")
            .out,
        "flow.x,flow.y,flow.z\n2,4,6\n");
    assert_string_equal(run_ok("echo 0 0 0 | brine sample g.lua --output '=a,\"b'").out,
                        "\"'=a,\"\"b\"\n0.333333343\n");
    assert_string_equal(run_ok("brine sample g.lua").out, "surface\n");
}

static void test_points_are_read_as_people_save_them(void **state) {
    static const char *const same[] = {
        "1.5,2,-3",
        "1.5\t2\t-3\r\n",
        "  1.5   2 -3  \n\n",
        "\xef\xbb\xbfx,y,z\r1.5, 2, -3,,\r,,\r",
        "1,5;2;-3,0",
        "My points\n# made today\nid,Z,Y,X (m)\n7,-3,2,1.5",
        "\"1,5\",\"2\",\"-3\"",
        "+15e-1 2. -3",
    };
    static const char *const refused[][2] = {
        {"1 2", "line 1: expected x y z, but found 2"},
        {"1 2 3 4", "found 4 values"},
        {"0 0 0\n1 nan 3", "line 2: 'nan' is not a finite"},
        {"1,234;2;3", "ambiguous"},
        {"1,,3", "y is missing"},
        {"1 2 3\ntotal 2 3", "line 2"},
        {"hello", "no rows"},
        {"1,2,3\n#N/A,1,2", "line 2: '#N/A'"},
        {"#DIV/0!,#N/A,#N/A\n1,2,3", "line 1"},
        {"1e13 0 0", "not within"},
    };
    write_graph("g.lua", "b.position()");
    for (size_t i = 0; i < BRINE_COUNT_OF(same); i++) {
        write_file("p.csv", same[i]);
        assert_string_equal(run_ok("brine sample g.lua --points p.csv").out,
                            "surface.x,surface.y,surface.z\n1.5,2,-3\n");
    }
    for (size_t i = 0; i < BRINE_COUNT_OF(refused); i++) {
        write_file("p.csv", refused[i][0]);
        assert_contains(run_command("brine sample g.lua --points p.csv").err, refused[i][1]);
    }
}

static void test_a_baked_sea_is_sparse_and_reads_back(void **state) {
    write_graph("g.lua", "b.ocean { wind_speed = 5, fetch = 10e3, min_wavelength = 1 }");
    run_ok("brine bake g.lua -o deep/er/sea.####.vdb --frames 2-3 --voxel 0.05 --bounds "
           "-2,-40,-2,2,40,2");
    run_ok("test $(wc -c < deep/er/sea.0003.vdb) -lt 1000000"); /* dense, it would be 42 MB */
    field_options options = {.time = 2. / 24};
    field baked = field_open("b.vdb { path = 'deep/er/sea.####.vdb' }", &options);
    field sea =
        field_open("b.ocean { wind_speed = 5, fetch = 10e3, min_wavelength = 1 }", &options);
    for (int i = 0; i < 5000; i++) {
        double x = 0.05 * round(40 * next_random()), z = 0.05 * round(40 * next_random());
        double y = 0.05 * round((i % 2 ? 8 : 800) * next_random());
        assert_near(field_at(&baked, x, y, z), brine_clamp(field_at(&sea, x, y, z), -0.15, 0.15),
                    1e-6);
    }
    field_close(&baked);
    field_close(&sea);
}

static void test_a_baked_density_keeps_its_values(void **state) {
    write_graph("g.lua", "b.sphere { radius = 3 }:mask { feather = 0.5 }:as_density() * 2");
    run_ok("brine bake g.lua -o fog.vdb --voxel 0.05");
    assert_contains(run_ok("brine info fog.vdb").out, "class: fog volume");
    assert_near(value_of("b.vdb { path = 'fog.vdb' }", 0, 0, 0), 2, 0);
    assert_near(value_of("b.vdb { path = 'fog.vdb' }", 2.75, 0, 0), 1, 1e-5);
}

static void test_a_mesh_is_closed_outward_and_the_same_on_any_threads(void **state) {
    write_graph("g.lua", "b.sphere { center = { 1e5, 0, 0 } }");
    run_ok("brine bake g.lua -o a.obj --voxel 0.04 --threads 1 && brine bake g.lua -o b.obj "
           "--voxel 0.04 --threads 4 && cmp a.obj b.obj && brine bake g.lua -o a.ply --voxel 0.04");
    /* The divergence theorem gives the volume; Euler's formula, V - E + F = 2, holds for a closed
     * sphere. */
    outcome result =
        run_ok("awk '$1 == \"v\" { n++; x[n] = $2 - 1e5; y[n] = $3; z[n] = $4 } $1 == \"f\" { "
               "faces++; for (i = 3; i < NF; i++) { a = $2 + 0; b = $i + 0; c = $(i + 1) + 0; "
               "volume += (x[a] "
               "+ x[b] + x[c]) / 6 * ((y[b] - y[a]) * (z[c] - z[a]) - (z[b] - z[a]) * (y[c] - "
               "y[a])) } } END { print volume, n - faces }' a.obj");
    char *rest = NULL;
    assert_near(strtod(result.out, &rest), 4 * BRINE_PI / 3, 0.01);
    assert_string_equal(rest, " 2\n");
    brine_geometry *mesh = brine_mesh_read("a.ply", NULL);
    assert_true(mesh->point_count > 7000);
    for (size_t i = 0; i < mesh->point_count; i++)
        assert_near(
            hypot(hypot(mesh->position[0][i] - 1e5, mesh->position[1][i]), mesh->position[2][i]), 1,
            1e-3);
    brine_geometry_destroy(mesh);
}

static void test_a_mesh_is_cut_off_at_its_bounds(void **state) {
    write_graph("g.lua", "b.plane { center = { 0, 0.03, 0 } }");
    run_ok("brine bake g.lua -o flat.csv --voxel 0.1 --bounds -1.02,-1,-1.02,1.02,1,1.02");
    assert_string_equal(run_ok("awk -F, 'NR > 1 { n++; if ($2 < 0.0299 || $2 > 0.0301) off++ } END "
                               "{ print n, off + 0 }' flat.csv")
                            .out,
                        "484 0\n");
}

static void test_nothing_bakes_to_a_valid_empty_frame(void **state) {
    write_graph("g.lua", "b.sphere {} & b.sphere { center = 9 }");
    outcome result = run_command(
        "brine bake g.lua -o none.vdb && brine bake g.lua -o none.ply && brine info none.ply");
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "none.vdb is empty");
    assert_true(
        read_once("b.vdb { path = 'none.vdb' }", &(field_options){.true_distance = true}, 0, 0, 0)
            .value[0] > 0);
}

static void test_bad_input_gives_one_line_and_leaves_the_output_alone(void **state) {
    static const char *const cases[][3] = {
        {"b.sphere { radios = 1 }", "", "unknown parameter 'radios'"},
        {"b.sphere { radius = {} }", "", "must be a number"},
        {"b.sphere { radius = 0 / 0 }", "", "NaN"},
        {"b.vdb { path = 'absent.vdb' }", "", "g.lua:1: vdb: absent.vdb: No such file"},
        {"b.vdb { path = 'cut.vdb' }", "", "cut.vdb: the file is truncated"},
        {"b.vdb { path = 'g.lua' }", "", "not an OpenVDB file"},
        {"b.vdb { path = 'two.####.vdb', grid = 1 }", "--frame 5", "frame 5 is missing"},
        {"b.vdb { path = 'two.####.vdb' }", "",
         "has 2 grids; set 'grid' to a name or a number: 1 = 'a' (float), 2 = 'b'"},
        {"b.vdb { path = 'two.####.vdb', grid = 'c' }", "", "has no grid 'c'; set 'grid'"},
        {"(function() while true do end end)()", "--instruction-limit 1e6", "endless loop"},
        {"b.ocean {}", "", "has no end along x; give it bounds"},
        {"b.sphere { radius = 100 }", "--voxel 0.0001", "GB of memory"},
        {"b.ocean {}", "--voxel 0.01 --bounds -1e4,-9,-1e4,1e4,9,1e4", "GB of memory"},
        {"b.exp(b.position().x * 99) ^ 1 * 1e30", "--bounds 0,0,0,1,1,1", "not finite"},
        {"b.sphere {}", "--output surfase", "did you mean 'surface'?"},
    };
    write_graph("g.lua", "{ a = b.sphere {}, b = b.box {} }");
    run_ok("brine bake g.lua -o two.0001.vdb --voxel 0.1 --output a --output b && head -c -100 "
           "two.0001.vdb > cut.vdb");
    run_ok("mkdir out && echo precious > out/kept.vdb");
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_graph("g.lua", cases[i][0]);
        outcome result = run_command(text("brine bake g.lua -o out/kept.vdb %s", cases[i][1]));
        assert_contains(result.err, cases[i][2]);
        assert_int_equal(result.status, 1);
        assert_string_equal(strchr(result.err, '\n'), "\n");
        assert_string_equal(run_ok("ls out; cat out/kept.vdb").out, "kept.vdb\nprecious\n");
    }
}

static void test_a_failed_write_leaves_the_output_alone(void **state) {
    static const char *const commands[][2] = {{"bake --voxel 0.05", "vdb"},
                                              {"bake --voxel 0.05", "ply"},
                                              {"render --size 96x64", "png"},
                                              {"render --size 96x64", "exr"}};
    write_graph("g.lua", "b.sphere {}");
    for (size_t i = 0; i < BRINE_COUNT_OF(commands); i++) {
        const char *path = text("full%zu/kept.%s", i, commands[i][1]);
        outcome result =
            run_command(text("mkdir full%zu; echo precious > %s; ulimit -f 2; brine %s g.lua -o %s",
                             i, path, commands[i][0], path));
        assert_contains(result.err, "cannot write");
        assert_int_equal(result.status, 1);
        assert_string_equal(run_ok(text("cat full%zu/*", i)).out, "precious\n");
    }
}

static void test_bad_usage_exits_with_2(void **state) {
    static const char *const cases[][2] = {
        {"smaple", "did you mean 'sample'?"},
        {"sample", "usage"},
        {"sample g.lua --widht 1", "did you mean '--width'?"},
        {"bake g.lua", "-o FILE is missing"},
        {"publish g.lua --frames 1", "-o FOLDER is missing"},
        {"farm g.lua -o jobs", "--frames A-B is missing"},
        {"check g.lua --frames 1-", "needs A-B"},
        {"bake g.lua -o a.vdb --voxel nan", "--voxel must be"},
        {"bake g.lua -o a.vdb --bounds 1,2,3", "--bounds needs"},
        {"bake g.lua -o a.vdb --frames 1-3", "####"},
        {"sample g.lua --time 1 --frame 2", "only one of"},
        {"sample g.lua --time", "--time needs"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        outcome result = run_command(text("brine %s", cases[i][0]));
        assert_contains(result.err, cases[i][1]);
        assert_int_equal(result.status, 2);
    }
}

static void test_check_and_nodes(void **state) {
    write_graph("g.lua",
                "{ surface = b.box {}, flow = b.curl_noise {}, lines = b.curves { points = {} } }");
    assert_string_equal(run_ok("brine check g.lua --frames 1-2").out,
                        "surface: surface\nflow: vec3\nlines: geometry\n");
    assert_contains(run_ok("brine nodes").out, "wave_displace");
    assert_contains(run_ok("brine nodes ocean").out, "wind_speed: keyable number (m/s) = 10");
    assert_contains(run_ok("brine nodes sphere --json").out, "\"default\": [0, 0, 0]");
    assert_contains(run_command("brine nodes ocaen").err, "did you mean 'ocean'?");
}

static void test_info_flags_a_level_set_that_is_not_one(void **state) {
    const char *facts =
        text("brine info %s", test_data("blender/blender341_liquid_half_resumable_0012.vdb"));
    assert_contains(run_ok(facts).out, "not a true level set: its background is 0");
    assert_contains(run_ok(facts).out, "values are not distances");
    facts = text("brine info %s", test_data("blender/splash_repaired_levelset.vdb"));
    assert_contains(run_ok(facts).out, "crop = true");
    assert_null(strstr(run_ok(facts).out, "not a true"));
    assert_null(strstr(run_ok(text("brine info %s", test_data("vdb/gaffer_sphere.vdb"))).out,
                       "not a true"));
    assert_contains(run_ok(text("brine info --json %s", test_data("vdb/gaffer_points.vdb"))).out,
                    "\"type\": \"points\"");
}

static void test_the_demo_graph_renders_the_same_on_any_threads(void **state) {
    run_ok("cp \"$BRINE_SOURCE\"/graphs/*.lua . && brine bake crown_splash.lua -o "
           "cache/splash.####.vdb --voxel 0.05 && brine render splash_in_ocean.lua -o a.png --size "
           "64x36 --threads 1 && brine render splash_in_ocean.lua -o b.png --size 64x36 --threads "
           "3 && cmp a.png b.png");
    assert_string_equal(run_ok("head -c 4 a.png | tail -c 3").out, "PNG");
}

/* A bake into a pipe lasts until that is read, however fast the machine is. */
static void test_long_work_reports_progress_off_a_terminal(void **state) {
    write_graph("g.lua", "b.liquid { initial = b.sphere {}, voxel = 0.25 }");
    run_ok("BRINE_PROGRESS=3600 brine bake g.lua -o short.ply --voxel 0.25");
    outcome slow = run_command("mkfifo pipe.ply && { (sleep 2; cat pipe.ply >/dev/null) & } && "
                               "BRINE_PROGRESS=0.4 brine bake g.lua -o pipe.ply --voxel 0.25");
    assert_int_equal(slow.status, 0);
    assert_contains(slow.err, "] baking pipe.ply\n");
    outcome busy = run_command("BRINE_PROGRESS=1e-9 brine sample g.lua --frame 4 </dev/null");
    assert_contains(busy.err, "] liquid: frame 3 of 4, ");
    assert_null(strpbrk(busy.err, "\r\033"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sample_prints_csv),
        cmocka_unit_test(test_points_are_read_as_people_save_them),
        cmocka_unit_test(test_a_baked_sea_is_sparse_and_reads_back),
        cmocka_unit_test(test_a_baked_density_keeps_its_values),
        cmocka_unit_test(test_a_mesh_is_closed_outward_and_the_same_on_any_threads),
        cmocka_unit_test(test_a_mesh_is_cut_off_at_its_bounds),
        cmocka_unit_test(test_nothing_bakes_to_a_valid_empty_frame),
        cmocka_unit_test(test_bad_input_gives_one_line_and_leaves_the_output_alone),
        cmocka_unit_test(test_a_failed_write_leaves_the_output_alone),
        cmocka_unit_test(test_bad_usage_exits_with_2),
        cmocka_unit_test(test_check_and_nodes),
        cmocka_unit_test(test_long_work_reports_progress_off_a_terminal),
        cmocka_unit_test(test_info_flags_a_level_set_that_is_not_one),
        cmocka_unit_test(test_the_demo_graph_renders_the_same_on_any_threads),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
