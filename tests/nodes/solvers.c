/* What all solvers share, and the smaller solvers. The liquid's physics is in physics/liquid.c. */
#include "tests/support/check.h"

#include <stdlib.h>

/* The fall of a body after n substeps, when each moves it before it speeds it up. */
static double fallen(double seconds, double steps) {
    return 0.5 * BRINE_GRAVITY * seconds * seconds * (1 - 1 / steps);
}

static double printed(const char *lua) {
    write_file("ask.lua", lua);
    return strtod(run_ok("brine run ask.lua").out, NULL);
}

#define BALL "initial = b.sphere {}, voxel = 0.2"

static void test_the_clock(void **state) {
    field field = field_open("return { settings = { fps = 50 }, surface = b.liquid { " BALL
                             ", start = 1001, preroll = 5, min_substeps = 2 } }",
                             NULL);
    assert_near(field_at(&field, 0, 1, 0), 0, 0.02); /* held until it begins */
    field_move(&field, 1000 / 50.0);
    assert_near(field_at(&field, 0, 1, 0), fallen(0.1, 10), 0.02);
    field_move(&field, 1020 / 50.0);
    double top = 1 - fallen(0.5, 50), before = field_at(&field, 0, top, 0);
    assert_near(before, 0, 0.03);
    field_move(&field, 1020.4 / 50);
    assert_near(field_at(&field, 0, top, 0) - before, BRINE_GRAVITY * 0.5 * 0.4 / 50, 0.004);
    field_close(&field);
    assert_string_equal(
        run_ok("ls cache/*/frame.*.vdb | sed -n '1p;$p' | cut -d. -f2; rm -r cache").out,
        "0996\n1021\n");
}

static void test_a_host_simulates_only_if_it_asks(void **state) {
    write_file(
        "host.lua",
        "return require 'brine'.liquid { initial = require 'brine'.sphere {}, voxel = 0.2 }");
    brine_error error;
    brine_context *context = brine_context_create(NULL, &error);
    brine_graph *graph = brine_graph_load(context, "host.lua", NULL, &error);
    brine_program *program = brine_program_compile(graph, &(brine_request){0}, 1, &error);
    assert_null(brine_snapshot_create(program, NULL, &error));
    assert_contains(error.message, "host.lua:1: liquid: frame 1 is not in cache/liquid-");
    run_ok("test ! -e cache && brine sim host.lua --frame 2 && printf x >>$(ls "
           "cache/*/frame.0002.vdb)");
    brine_snapshot *snapshot = brine_snapshot_create(program, NULL, &error);
    assert_non_null(snapshot);
    brine_snapshot_destroy(snapshot);
    brine_snapshot_options later = brine_snapshot_defaults();
    later.time = 1.0 / 24;
    assert_null(brine_snapshot_create(program, &later, &error));
    assert_contains(error.message, "frame 2 is damaged");
    brine_program_destroy(program);
    brine_graph_destroy(graph);
    brine_context_destroy(context);
    assert_contains(run_ok("brine info cache/*/frame.0001.vdb; rm -r cache").out,
                    "class: level set");
}

static void test_keys_follow_content(void **state) {
    const char *list =
        "brine sim %s/g.lua --frame 4 >said && cd %s/cache/* && stat -c '%%n %%i' *.vdb";
    run_ok("mkdir one && echo 'return require \"brine\".sphere { center = { 0, -2, 0 } }' "
           ">rock.lua && "
           "brine bake rock.lua -o 'one/rock.####.vdb' --frames 1-4 --voxel 0.2");
    write_file("one/g.lua", "local b = require 'brine' return b.liquid { " BALL
                            ", sink = b.vdb { path = 'rock.####.vdb' } }");
    outcome first = run_ok(text(list, "one", "one"));
    run_ok("mv one two && cp two/rock.0002.vdb copy && mv copy two/rock.0002.vdb && cp "
           "two/rock.0004.vdb two/rock.0005.vdb");
    assert_string_equal(run_ok(text(list, "two", "two")).out, first.out);
    run_ok("brine bake rock.lua -o two/rock.0003.vdb --voxel 0.1 && ln two/cache/*/*.vdb .");
    outcome changed = run_ok(text(list, "two", "two"));
    size_t kept = (size_t)(strstr(first.out, "frame.0003") - first.out);
    assert_memory_equal(changed.out, first.out, kept);
    assert_string_not_equal(changed.out + kept, first.out + kept);
}

static void test_pruning_takes_only_our_files(void **state) {
    write_file("g.lua", "local b = require 'brine' return b.liquid { initial = b.sphere {}, voxel "
                        "= b.param('voxel', 0.2) }");
    run_ok("brine sim g.lua --frame 2 --set voxel=0.3 && cd cache && touch mine "
           "$(ls)/frame.0001.png && mkdir other && "
           "touch other/frame.0001.vdb && ln -s $(ls -d liquid-*) link && cd .. && brine sim g.lua "
           "--frame 3");
    outcome listed = run_ok("brine cache g.lua --prune");
    assert_contains(listed.out, "g.lua --set voxel=0.3\n");
    assert_null(strstr(listed.out, "removed"));
    run_ok("sed -i 's/sphere {}/sphere { radius = 0.9 }/' g.lua");
    listed = run_ok("brine cache g.lua --set voxel=0.3");
    assert_contains(listed.out, "stale ");
    assert_contains(listed.out, "liquid, 3 frames from 1 to 3");
    assert_contains(run_ok("brine cache g.lua --set voxel=0.3 --prune").out, "removed ");
    assert_string_equal(run_ok("find cache -name '*.vdb' | wc -l").out, "4\n");
    assert_string_equal(run_ok("brine cache cache --clear >said; find cache ! -type d -printf "
                               "'%f\\n' | sort; rm -r cache")
                            .out,
                        "frame.0001.png\nframe.0001.vdb\nlink\nmine\n");
}

static void test_refusals(void **state) {
    static const char *const cases[][2] = {
        {"b.liquid { initial = b.sphere {}, voxel = 1e-4 }", "4.2e+12 cells"},
        {"b.liquid { initial = b.plane {}, voxel = 0.1 }", "the liquid is endless"},
        {"b.liquid { voxel = 0.1 }", "it needs an 'initial'"},
        {"b.liquid { guide = b.plane {}, voxel = 0.1 }", "needs a 'domain'"},
        {"b.liquid { " BALL " }.composite", "only a liquid with a 'guide'"},
        {"b.liquid { " BALL ", attributes = 'dye' }", "'dye' is not a channel"},
        {"b.liquid { " BALL ", force = b.exp(99 + b.position()) * 1e30 }", "not finite at"},
        {"b.liquid { " BALL ", viscosity = b.state 'heat' }", "has no state 'heat'"},
        {"b.state 'surface'", "only in the inputs of a solver"},
        {"b.particle_solver { emission = 1 }", "'emission' is endless"},
        {"b.buoyancy { b.plane {}, b.plane {} }", "an inside, and an end"},
        {"b.box {}:follow { b.grid {}:cull { where = 1 } }", "has no points"},
        {"b.whitewater {}.foam", "it needs 'water'"},
        {"b.whitewater { b.plane {}, air = 0.01 }", "without end: give a 'region'"},
        {"b.whitewater { b.plane {}, foam = 0.5 }", "'foam' is endless"},
        {"b.whitewater { b.plane {}, air = b.sphere {} }", "a share from 0 to 1, not a surface"},
        {"b.whitewater { b.plane {}, voxel = 0.001 }", "too small for bubbles"},
        {"b.whitewater { b.plane {}, life = -1 }", "'life' must be at least 0"},
        {"b.liquid { " BALL " }.foam", "only a liquid with states"},
        {"b.liquid { " BALL ", states = { b.grid {} } }", "'states' takes"},
        {"b.spray_state {}", "it only describes a state"},
        {"b.liquid { " BALL ", states = { b.mist_state {} } }", "mist comes from spray"},
        {"b.liquid { " BALL ", states = { b.air_state {}, b.air_state {} } }",
         "two of b.air_state"},
        {"b.spray_state { where = b.sphere {} }", "'where' is a surface"},
        {"b.spray_state { min_count = 40 }", "but 'max_count' is 32"},
        {"b.airborne { b.plane {}, voxel = 0.1 }", "without end: give a 'region'"},
        {"b.airborne { b.sphere {}, voxel = 0.1, states = { b.spray_state { initial = b.grid {} } "
         "} }",
         "'radius'"},
        {"b.grid {}:set_attribute('radius', -1):split {}", "has a radius of -1"},
        {"b.grid {}:split {}", "set_attribute can give them one"},
        {"b.plane {}:entrainment { onset = 20 }", "must be below 'full'"},
        {"b.wave_curves { b.plane {}, min_wavelength = 1 }", "but 'max_wavelength' is"},
        {"b.wave_curves { b.plane {}, emission = b.sphere {} }", "give a shape as 'region'"},
        {"b.wave_curves { b.plane {}, initial = b.grid {} }", "'initial' must be wave curves"},
        {"b.flow_around { 1, b.sphere {}, voxel = 1 }", "not a plain number"},
        {"b.flow_around { { 1, 0, 0 }, b.plane {}, voxel = 1 }", "'collider' is endless"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(cases[i][0], NULL, cases[i][1]);
}

/* Under a drag of k, the speed is g (1 - exp(-k t)) / k. */
static void test_a_force_reads_the_live_state(void **state) {
    assert_near(printed("local water = b.liquid { " BALL
                        ", min_substeps = 4, force = -3 * b.state 'velocity' }\n"
                        "print(step(water, 12).top_speed)"),
                BRINE_GRAVITY * (1 - exp(-1.5)) / 3, 0.05);
}

/* A field that stands still is sampled once on each tile, and must give what a moving one does. */
static void test_a_still_force_is_reused(void **state) {
    const char *script =
        "print(step(b.liquid { " BALL ", min_substeps = 3, force = 20 * b.curl_noise {} * "
        "b.clamp(%s) }, 6).kinetic_energy)";
    assert_near(printed(text(script, "1")), printed(text(script, "1 + b.time()")), 0);
}

static void test_attributes_ride_with_the_liquid(void **state) {
    assert_near(printed("local ball = b.sphere {}:with_channel('rest', "
                        "b.position()):with_channel('velocity', { 2, 0, 0 })\n"
                        "local water = b.liquid { initial = ball, voxel = 0.1, gravity = 0, "
                        "attributes = 'rest:vec3' }\n"
                        "frame(25) print(sample(water:channel 'rest', { 2.85, 0, 0 })[1])"),
                0.85, 0.04);
}

/* With no air, the pressure is known only up to a constant. */
static void test_a_sealed_tank_moves_as_one(void **state) {
    assert_near(printed("local tank = b.box {}:transform { keys = { { time = 0, translate = 0 }, { "
                        "time = 1, translate = { 1, 0, 0 } } } }\n"
                        "local water = b.liquid { initial = b.box { size = 9 }, domain = tank, "
                        "voxel = 0.0625 }\n"
                        "frame(7) print(sample(water.velocity, { 0.3, 0.2, 0 })[1])"),
                1, 0.02);
}

/* A river that overhangs is no height field. Guiding draws its still water to the guide's speed. */
static void test_guiding(void **state) {
    const char *script =
        "local pipe = b.capsule { from = { -99, 0, 0 }, to = { 99, 0, 0 }, radius = 1 }\n"
        "local water = b.liquid { guide = pipe:with_channel('velocity', b.vector(0.2 * "
        "b.cos(math.pi * b.position().y), 0, 0)),\n"
        "initial = pipe, domain = b.box { size = 6 }, voxel = 0.125, gravity = 0, depth = 2, edge "
        "= 0.5,\n"
        "guiding = 24, guiding_size = %g }\n"
        "frame(9) print(sample(water.velocity, { 0, 0.0625, 0 })[1] - sample(water.velocity, { 0, "
        "0.6875, 0 })[1])";
    double swing = 0.2 * (cos(BRINE_PI * 0.0625) - cos(BRINE_PI * 0.6875));
    assert_near(printed(text(script, 0.0)), swing, 0.15 * swing);
    assert_near(printed(text(script, 8.0)), 0, 0.15 * swing);
}

#define FOUNTAIN                                                                                   \
    "local source = (4000 * b.box {}:mask {}):with_channel('heat', 5)\n"                           \
    "local points = b.particle_solver { emission = source, force = { 0, -10, 0 }, drag = 2, flow " \
    "= { 3, 0, 0 },\n"                                                                             \
    "death = b.attribute 'age' - 1, attributes = 'heat', rates = { -2 } }\n"                       \
    "frame(37) local found = statistics(points) local all = found.attributes\n"

/* Ages are even from 0 to 1, over which 1 - exp(-2 t) has this mean. */
static void test_the_particle_solver(void **state) {
    double settled = 1 - (1 - exp(-2)) / 2;
    assert_near(printed(FOUNTAIN "print(found.points)"), 4000, 4 * sqrt(4000));
    assert_near(printed(FOUNTAIN "print(all.velocity.y.mean)"), -5 * settled, 0.1);
    assert_near(printed(FOUNTAIN "print(all.velocity.x.mean)"), 3 * settled, 0.06);
    assert_near(printed(FOUNTAIN "print(all.heat.mean)"), 4, 0.04);
}

/* A raft that is small beside a wave rides it, and tilts with its slope. */
static void test_a_raft_rides_a_wave(void **state) {
    write_file(
        "raft.lua",
        "local b = require 'brine'\n"
        "local sea = b.ocean { wind_speed = 0, layers = b.gerstner_wave { height = 1, wavelength = "
        "80 } }\n"
        "local raft = b.box { size = { 2, 0.2, 2 }, center = { 0, 0.5, 0 } }\n"
        "local motion = b.buoyancy { raft, sea, voxel = 0.25, drag = 8, label = '=raft, one' }\n"
        "return { surface = raft:follow { motion }, height = sea.height, motion = motion }");
    const char *script =
        "local g = open 'raft.lua' frame(44.5) local at = spreadsheet(g.motion)[1].position\n"
        "local function gap(x) return raycast(g.surface, { at[1] + x, 9, 0 }, { 0, -1, 0 "
        "}).position[2] - sample(g.height, { at[1] + x, 0, 0 }) end\n"
        "print(%s)";
    assert_near(printed(text(script, "gap(0)")), 0.1, 0.01);
    assert_near(printed(text(script, "gap(0.9) - gap(-0.9)")), 0,
                0.01); /* of 0.07, if it stayed level */
    outcome table = run_ok("brine sim raft.lua --frame 2 --stats raft.csv >said; cat raft.csv");
    assert_contains(table.out, "solver,frame,time,translate_x,translate_y,translate_z,rotate_x");
    assert_contains(table.out, "\n\"'=raft, one\",2,0.04166666667,");
}

/* The ball is 60 voxels above the sea. */
static void test_a_composite_is_the_liquid_high_above_its_guide(void **state) {
    const char *sources[] = {"initial", "emitter"};
    for (size_t i = 0; i < 2; i++) {
        field field = field_open(
            text("b.liquid { guide = b.plane {}, %s = b.sphere { center = { 0, 6, 0 }, radius = "
                 "0.5 }, "
                 "domain = b.box { size = { 4, 16, 4 } }, edge = 0.5, voxel = 0.1 }.composite",
                 sources[i]),
            NULL);
        for (int k = 0; k < 20000; k++) {
            double p[] = {1.2 * next_random(), 1.2 * next_random(), 1.2 * next_random()};
            double distance = hypot(p[0], hypot(p[1], p[2])) - 0.5,
                   value = field_at(&field, p[0], 6 + p[1], p[2]);
            if (fabs(distance) < 0.1)
                assert_near(value, distance, 0.03);
            else
                assert_true(value * distance > 0);
        }
        field_close(&field);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_clock),
        cmocka_unit_test(test_a_host_simulates_only_if_it_asks),
        cmocka_unit_test(test_keys_follow_content),
        cmocka_unit_test(test_pruning_takes_only_our_files),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_a_force_reads_the_live_state),
        cmocka_unit_test(test_a_still_force_is_reused),
        cmocka_unit_test(test_attributes_ride_with_the_liquid),
        cmocka_unit_test(test_a_sealed_tank_moves_as_one),
        cmocka_unit_test(test_guiding),
        cmocka_unit_test(test_the_particle_solver),
        cmocka_unit_test(test_a_raft_rides_a_wave),
        cmocka_unit_test(test_a_composite_is_the_liquid_high_above_its_guide),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
