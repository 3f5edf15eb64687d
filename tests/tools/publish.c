/* Starting a shot from a template, and packing one up. */
#include "tests/support/check.h"

#include <stdlib.h>

static void test_every_template_loads_at_every_quality(void **state) {
    assert_string_equal(
        run_ok("for name in $(brine new | cut -d' ' -f1); do brine new $name \"a $name\" >said && "
               "for quality in draft medium final; do brine cache \"a $name/shot.lua\" --set "
               "quality=$quality >said || exit; done; echo $name; "
               "grep -o '^-- \\(Inputs\\|Ocean\\|Simulation\\|Secondaries\\|Composite\\|Scene\\)' "
               "\"a $name/shot.lua\" | cut -c4-6 | tr -d '\\n' | grep -qx InpOceSimSecComSce || "
               "exit; done | xargs")
            .out,
        "open_ocean boat_wake breach underwater character_wet wade waterfall beach river flood "
        "pour "
        "foreign_cache\n");
    assert_contains(run_command("brine check 'a breach/shot.lua' --set quality=best").err,
                    "draft, medium, final");
}

/* The spectrum's integral is 0.25 m², so the surface's RMS height is 0.5 m. */
static void test_the_open_ocean_has_a_buoys_waves(void **state) {
    run_ok("brine new open_ocean measured");
    write_file("measured/buoy.txt", "0.1 0\n0.15 5\n0.2 0\n");
    outcome said = run_ok(
        "awk 'BEGIN { for (i = 0; i < 4096; i++) print 37 * (i % 64), 0, 37 * int(i / 64) }' | "
        "brine sample measured/shot.lua --set record=buoy.txt --output surface.height | "
        "awk 'NR > 1 { sum += $1 * $1 } END { print sqrt(sum / 4096) }'");
    assert_near(atof(said.out), 0.5, 0.05);
}

static void test_a_foreign_cache_may_start_late(void **state) {
    write_file("pool.lua",
               "local b = require 'brine' return b.box { size = 2, center = { 0, -1, 0 } }");
    run_ok(
        "brine new foreign_cache late && brine bake pool.lua -o 'late/pool.####.vdb' --voxel 0.2 "
        "--frames 1001-1002");
    const char *check = "brine check late/shot.lua --set 'cache=pool.####.vdb' --set grid=surface "
                        "--set up=y --set offset=0 --set radius=0.7";
    assert_contains(run_command(text("%s --frame 1002", check)).err, "needs start = 1001");
    run_ok(text("%s --set start=1001", check));
}

static void test_a_shot_is_never_overwritten(void **state) {
    run_ok("mkdir mine && echo work >mine/shot.lua");
    assert_contains(run_command("brine new breach mine").err, "is there already");
    assert_string_equal(run_ok("cat mine/shot.lua").out, "work\n");
    assert_contains(run_command("brine new breech other").err, "'breach'");
    assert_int_equal(run_command("brine new breach").status, 2);
}

static void write_shot(void) {
    run_ok("rm -rf source out* moved; mkdir -p 'source/my meshes'");
    write_file("source/rock.lua",
               "local b = require 'brine' return b.box { size = 0.3 }:transform { "
               "keys = { { time = 0, translate = 0 }, { time = 1, translate = { 1, 0, 0 } } } }");
    write_file("source/shot.lua",
               "local b = require 'brine' local rock = b.mesh { path = 'my meshes/rock.##.obj' } "
               "local water = b.liquid { initial = b.sphere { radius = b.param('size', 0.4) }, "
               "voxel = 0.1, "
               "collider = rock:mesh_sdf { voxel = 0.1 } } "
               "return { surface = water, rock = rock, settings = { fps = 30 }, "
               "scene = { camera = { position = 2, look_at = 0, shutter_close = 0.5 } } }");
    run_ok("brine bake source/rock.lua -o 'source/my meshes/rock.##.obj' --frames 1-9 --voxel 0.1");
}

#define LOOK " --frame 4 --size 24x16 --samples 2"

static void test_a_published_shot_renders_alike_after_a_move(void **state) {
    write_shot();
    run_ok("brine sim source/shot.lua --frame 4 --partitions 2 --set size=0.5 && "
           "brine render source/shot.lua --set size=0.5 -o before.png" LOOK " && "
           "brine publish source/shot.lua --set size=0.5 -o out --frames 3-4 && rm -r source && mv "
           "out moved && "
           "BRINE_CACHE=elsewhere brine render moved/shot.yaml -o after.png" LOOK
           " && cmp before.png after.png");
    assert_string_equal(
        run_ok("cd moved; ls data/* cache/* | grep -v : | xargs").out,
        "frame.0003.part1.vdb frame.0003.part2.vdb frame.0003.txt frame.0004.part1.vdb "
        "frame.0004.part2.vdb frame.0004.txt inputs.txt published.txt rock.01.obj rock.02.obj "
        "rock.03.obj rock.04.obj "
        "rock.05.obj\n");
}

static void test_a_published_shot_never_simulates(void **state) {
    static const char *const cases[][2] = {
        {"check out/shot.yaml --frame 2", "frozen: it was published for frames 3 to 3"},
        {"sim out/shot.yaml", "frozen, so it does not simulate"},
        {"check out/shot.yaml --set size=0.3", "frozen: a param"},
        {"cache out/shot.yaml --clear", "is frozen"}};
    write_shot();
    assert_contains(run_ok("brine publish source/shot.lua -o out --frames 3 --set size=0.5").out,
                    "frames 3 to 3 of source/shot.lua, with --set size=0.5");
    run_ok("find out >before && brine check out/shot.yaml");
    assert_contains(run_ok("echo 'frame()' | brine repl out/shot.yaml").out, "3\n");
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_contains(run_command(text("brine %s", cases[i][0])).err, cases[i][1]);
    run_ok("find out | cmp - before && brine publish out/shot.yaml -o out2 --frames 3-3 && diff -r "
           "out out2");
    assert_contains(run_command("rm out/data/*/rock.02.obj; brine check out/shot.yaml").err,
                    "rock.02.obj lost");
}

static void test_a_failure_leaves_nothing(void **state) {
    write_shot();
    assert_contains(run_command("brine publish source/shot.lua -o out --frames 8-10").err,
                    "rock.10.obj");
    assert_contains(run_command("brine publish source/shot.lua -o source --frames 1-1").err,
                    "is there already");
    assert_string_equal(run_ok("find . -name 'out*'").out, "");
}

static void test_an_empty_folder_is_filled(void **state) {
    write_shot();
    run_ok("mkdir out && brine publish source/shot.lua -o out/ --frames 2 && "
           "brine check out/shot.yaml");
    assert_contains(run_command("brine render out -o out.png").err, "name the graph in it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_template_loads_at_every_quality),
        cmocka_unit_test(test_the_open_ocean_has_a_buoys_waves),
        cmocka_unit_test(test_a_foreign_cache_may_start_late),
        cmocka_unit_test(test_a_shot_is_never_overwritten),
        cmocka_unit_test(test_a_published_shot_renders_alike_after_a_move),
        cmocka_unit_test(test_a_published_shot_never_simulates),
        cmocka_unit_test(test_a_failure_leaves_nothing),
        cmocka_unit_test(test_an_empty_folder_is_filled),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
