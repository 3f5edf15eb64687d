/* The quick form of most cases of `tools/validate shore`, and what its two solvers refuse. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("shore", name, test)

#define BAY "bed = b.position().x / 8, region = b.box { size = 40 }"

static void test_bad_shores_are_refused(void **state) {
    static const char *const cases[][2] = {
        {BAY, "it has no water"},
        {"b.plane {}, walls = true, " BAY, "'walls' would shut the sea out"},
        {"b.plane {}, edge = 1, " BAY, "at least 4 cells"},
        {"b.plane {}, edge = 25, " BAY, "leaves nothing within a rim"},
        {"b.noise {}, " BAY, "'sea' must be a surface"},
        {"b.plane {}, cell = 1e-4, " BAY, "try a 'cell' of"},
        {"b.plane {}, bed = b.position().y + 1, region = b.box { size = 9 }", "use as_surface"},
        {"b.plane {}, bed = -1, region = b.plane {}", "'region' must have an end"},
        {"b.plane {}, bed = -1, region = b.box {} & b.box { center = 9 }", "'region' is empty"},
        {"b.plane {}, bed = -1, region = b.box {}:transform { translate = b.vector(b.time(), 0, 0) "
         "}",
         "must stand still"},
        {"b.plane {}, settle = 1, max_substeps = 1, cell = 0.2, " BAY, "'max_substeps'"},
        {"initial = b.plane {}, breakers = { { at = 0, frame = 1 } }, " BAY, "need a 'sea'"},
        {"b.plane {}, breakers = { { at = 90, frame = 1 } }, " BAY, "not within the region's rim"},
        {"b.plane {}, breakers = { { at = 5, frame = 1 } }, " BAY, "under a cell deep"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(text("b.shore { %s }", cases[i][0]), NULL, cases[i][1]);
}

static void test_a_shore_warns_of_what_cannot_be_meant(void **state) {
    static const char *const cases[][2] = {
        {"initial = b.plane { center = { 0, -9, 0 } }", "it starts dry"},
        {"initial = b.plane {}", "will pour out"},
        {"b.plane {}, cell = 1, breakers = { { at = -12, frame = 1, period = 4, height = 0.05 } }",
         "too low to break"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("g.lua",
                   text("local b = require 'brine' return b.shore { %s, " BAY " }", cases[i][0]));
        assert_contains(run_command("brine sim g.lua --frame 1").err, cases[i][1]);
    }
}

static void test_bad_wakes_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"", "nothing makes its waves"},
        {"collider = b.plane { center = { 0, -5, 0 } }", "'collider' must have an end"},
        {"collider = b.noise {}", "'collider' must be a surface"},
        {"liquid = b.sphere {}", "must be the `composite`"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(text("b.wake_waves { b.plane {}, %s }", cases[i][0]), NULL, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bad_shores_are_refused),
        cmocka_unit_test(test_a_shore_warns_of_what_cannot_be_meant),
        cmocka_unit_test(test_bad_wakes_are_refused),
        CASE("phase_speed", test_long_case),
        CASE("shoaling", test_long_case),
        CASE("refraction", test_long_case),
        CASE("diffraction", test_long_case),
        CASE("velocity_at_depth", test_long_case),
        CASE("open_edge", test_long_case),
        CASE("continues_the_sea", test_long_case),
        CASE("steep_swell", test_long_case),
        CASE("deep_ocean", test_long_case),
        CASE("shelter", test_long_case),
        CASE("rising_sea", test_long_case),
        CASE("lake_near_the_edge", test_case),
        CASE("blunt_hull", test_long_case),
        CASE("deep_bed", test_long_case),
        CASE("breaking_depth", test_long_case),
        CASE("run_up", test_long_case),
        CASE("directed", test_long_case),
        CASE("reef", test_long_case),
        CASE("guides_a_liquid", test_long_case),
        CASE("carries_other_solvers", test_long_case),
        CASE("lake_at_rest", test_case),
        CASE("lake_stays_calm", test_long_case),
        CASE("conserves_water", test_long_case),
        CASE("dam_break", test_long_case),
        CASE("river", test_long_case),
        CASE("rain", test_long_case),
        CASE("draining", test_case),
        CASE("tide", test_long_case),
        CASE("beds", test_case),
        CASE("shore_runs", test_long_case),
        CASE("kelvin", test_long_case),
        CASE("submerged_sphere", test_long_case),
        CASE("current", test_long_case),
        CASE("sparse", test_long_case),
        CASE("leaves_a_liquid", test_long_case),
        CASE("wake_runs", test_long_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
