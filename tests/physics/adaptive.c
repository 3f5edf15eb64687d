/* The quick form of most cases of `tools/validate adaptive`, and what such a liquid refuses. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("adaptive", name, test)

static void test_what_cannot_be_refined_is_refused(void **state) {
    static const char *const cases[][2] = {
        {"initial = pool, refine = 0.5", "'refine' needs a 'max_voxel'"},
        {"initial = pool, max_voxel = 1, ambient_density = 1", "does not go with"},
        {"draft = pool", "'draft' must be a b.liquid itself"},
        {"draft = draft.velocity.x", "'draft' must be a b.liquid itself"},
        {"draft = draft, guide = pool", "but not both"},
        {"draft = draft, ambient_density = 1", "does not go with"},
        {"initial = pool, max_voxel = 1, refine = b.near_camera { b.sky {}, voxel = 1, reach = 1 }",
         "must be a b.camera"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(text("local pool, tank = b.plane {}, b.box { size = 2 } "
                            "local draft = b.liquid { initial = pool, domain = tank, voxel = 0.5 } "
                            "return b.liquid { domain = tank, voxel = 0.25, %s }",
                            cases[i][0]),
                       NULL, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_cannot_be_refined_is_refused),
        CASE("still_pool", test_long_case),
        CASE("on_the_centres", test_long_case),
        CASE("slosh", test_long_case),
        CASE("no_pits", test_long_case),
        CASE("drifting_ball", test_case),
        CASE("refiners", test_case),
        CASE("droplets", test_case),
        CASE("narrow_pipe", test_long_case),
        CASE("viscous", test_long_case),
        CASE("laplace", test_long_case),
        CASE("solids", test_long_case),
        CASE("beds", test_long_case),
        CASE("slivers", test_long_case),
        CASE("small_things", test_case),
        CASE("deep_things", test_long_case),
        CASE("walls", test_long_case),
        CASE("texture", test_long_case),
        CASE("sources", test_long_case),
        CASE("guided", test_long_case),
        CASE("guided_by_a_draft", test_long_case),
        CASE("resume", test_long_case),
        CASE("partitions", test_long_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
