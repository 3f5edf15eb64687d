/* What goes beyond docs/limits.md is refused with its cause, in seconds and under a cap on memory.
 */
#include "tests/support/check.h"

#include "engine/graph/nodes.h"

#include <string.h>

static void assert_stops(const char *flags, const char *part) {
    skip_if_sanitized(); /* its shadow memory does not fit under any cap */
    outcome result =
        run_command(text("ulimit -v 3000000; timeout 20 \"$BRINE_PROGRAM\" %s --threads 2", flags));
    if (result.status < 1 || result.status > 2 || !strstr(result.err, part))
        fail_msg("'%s' was wanted, but it ended with %d: %s", part, result.status, result.err);
}

#define LIST(count, item) "local all = {} for i = 1, " #count " do all[i] = " item " end "

static void test_graphs_beyond_a_limit_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"while true do end", "instruction-limit"},
        {"local all = {} for i = 1, 1e9 do all[i] = ('x'):rep(1e6) .. i end", "memory"},
        {"local function f() return 1 + f() end f()", "stack overflow"},
        {"local t = {} for i = 1, 20 do t = { t } end return b.transform { b.sphere {}, keys = t }",
         "nest too deeply"},
        {"local x = b.sphere {} for i = 1, 30 do x = x:transform { rotate = i } | x:transform { "
         "translate = i } end return x",
         "operations per sample"},
        {"local x = b.grid {} for i = 1, 200 do x = b.merge { x } end return x", "over 100 deep"},
        {LIST(99, "b.wave_spectrum { seed = i }") "return b.ocean { layers = all }", "at most"},
        {LIST(30, "'a' .. i") "return b.particle_solver { emission = b.sphere {}:mask {}, "
                              "attributes = all }",
         "24"},
        {"local x = b.grid {} " LIST(
             33, "'a' .. i") "for _, name in ipairs(all) do x = "
                             "x:set_attribute(name, 1) end return b.grid {}:transfer { from = x, "
                             "attributes = all, distance = 1 }",
         "up to 32 attributes"},
        {"return b.buoyancy { shape = b.sphere {}, water = b.plane {}, voxel = 1e-3 }",
         "1e+07 is the most"},
        {"return b.vdb { path = ('a/'):rep(3000) .. 'x.vdb' }", "too long"},
        {"return b.particle_solver { emission = 1e12 * b.sphere {}:mask {}, preroll = 1 }",
         "clamp it"},
        {"return b.liquid { initial = b.sphere { center = 1e4 }, voxel = 1e-5 }",
         "too many voxels"},
        {"return b.scatter { b.sphere {}, spacing = 2e-4 }", "memory"},
        {"return b.soap_fill { b.sphere { radius = 9 } }", "memory"},
        {"return b.sphere {}:voxelize { voxel = 1e-5 }", "memory"},
        {"return b.sphere {}:to_mesh { voxel = 1e-5 }", "memory"},
        {"return b.liquid { initial = b.sphere {}, voxel = 1e-4 }", "try a 'voxel'"},
        {"return b.smoke { initial = b.sphere {}:mask {}, voxel = 0.01 }", "less 'detail'"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("g.lua", text("local b = require 'brine' %s", cases[i][0]));
        assert_stops("check g.lua --instruction-limit 1e8 --memory-limit 200", cases[i][1]);
    }
}

static void test_files_beyond_a_limit_are_refused(void **state) {
    static const char *const cases[][3] = {
        {"(printf 'brine: 1\\noutputs: '; yes [ | head -n 9999 | tr -d '\\n') >g.yaml", "g.yaml",
         "nested over 64"},
        {"(echo 'brine: 1'; echo 'a0: &a0 [1, 1]'; for i in $(seq 40); do "
         "echo \"a$i: &a$i [*a$((i - 1)), *a$((i - 1))]\"; done) >g.yaml",
         "g.yaml", "alias"},
        {"(printf x,y,z; seq -f ,a%g 999 | tr -d '\\n'; echo; seq -s, 1002) >data", "points.lua",
         "over 256"},
        {"printf 'ply\\nformat binary_little_endian 1.0\\nelement vertex 4000000000\\nproperty "
         "float x\\n"
         "property float y\\nproperty float z\\nend_header\\n' >data",
         "points.lua", "data"},
        {"(printf '#YY MM DD hh mm '; seq -s' ' 0.001 0.001 0.9; printf '2020 06 08 03 50 '; seq "
         "-s' ' 900) >data",
         "buoy.lua", "over 256 frequencies"},
    };
    write_file("points.lua", "return require 'brine'.points { path = 'data' }");
    write_file("buoy.lua", "local b = require 'brine' return b.ocean { spectrum = b.buoy_spectrum "
                           "{ path = 'data' } }");
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        run_ok(cases[i][0]);
        assert_stops(text("check %s", cases[i][1]), cases[i][2]);
    }
}

static void test_commands_beyond_a_limit_are_refused(void **state) {
    write_file("g.lua", "local b, all = require 'brine', {} for i = 1, 65 do all['a' .. i] = "
                        "b.sphere { radius = i } end return all");
    write_file("sim.lua",
               "local b = require 'brine' return b.liquid { initial = b.sphere {}, voxel = 1 }");
    assert_stops("render g.lua -o a.png", "at most 64 outputs");
    assert_stops("render g.lua -o a.png --size 20000x9", "16384");
    assert_stops("render g.lua -o a.png --output a1 --size 16384x16384", "memory");
    assert_stops("check g.lua $(seq -f --output=a%g 300)", "over 256 times");
    assert_stops("sim sim.lua --frame 2e7", "the limit is 10000000");
    assert_stops("check g.lua --time 2e9", "to 1e+09");
    run_ok("(seq -f 'v %g 0 0' 300; echo f $(seq 300)) >face.obj");
    write_file("face.lua", "return require 'brine'.mesh { path = 'face.obj' }");
    assert_stops("bake face.lua -o face.ply", "over 255 corners");
    write_file("far", "1e13 0 0");
    assert_stops("sample g.lua --points far", "1e+12");
    assert_stops("sim sim.lua --partitions 300", "256");
}

static void test_a_long_message_keeps_both_ends(void **state) {
    for (int shift = 0; shift < 3; shift++) {
        write_file("g.lua", text("return require 'brine'.points { path = ('x'):rep(%d) .. "
                                 "('\\u{6C34}/'):rep(700) .. ('x'):rep(%d) .. '.ply' }",
                                 shift, shift));
        outcome said = run_command("\"$BRINE_PROGRAM\" check g.lua 2>&1 | iconv -f utf-8 -t utf-8");
        assert_int_equal(said.status, 0);
        assert_contains(said.out, "g.lua:1: points: there is no file");
        assert_contains(said.out, ".ply\n");
    }
}

/* Comparing each point with all the others would take a minute. */
static void test_coincident_points_are_surfaced_quickly(void **state) {
    skip_if_sanitized();
    write_file("g.lua", "return require 'brine'.points { path = 'heap.csv' }"
                        ":surface_points { radius = 0.01, voxel = 0.01, method = 'anisotropic' }");
    run_ok("yes 0,0,0 | head -n 300000 >heap.csv && ulimit -t 10 && brine check g.lua");
}

/* A tail call leaves its node without a line. */
static void test_a_message_names_its_node_once(void **state) {
    brine_error error = {"out of memory"};
    for (int i = 0; i < 2; i++)
        brine_error_at(&error, &(struct brine_origin){.file = "g.lua", .type_name = "to_mesh"});
    assert_string_equal(error.message, "g.lua: to_mesh: out of memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_graphs_beyond_a_limit_are_refused),
        cmocka_unit_test(test_files_beyond_a_limit_are_refused),
        cmocka_unit_test(test_commands_beyond_a_limit_are_refused),
        cmocka_unit_test(test_a_long_message_keeps_both_ends),
        cmocka_unit_test(test_a_message_names_its_node_once),
        cmocka_unit_test(test_coincident_points_are_surfaced_quickly),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
