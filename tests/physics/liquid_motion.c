/* The quick form of the cases of `tools/validate liquid` on motion and solids. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("liquid", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("carried_cup", test_long_case),
        CASE("current", test_long_case),
        CASE("carried_splash", test_long_case),
        CASE("free_fall", test_case),
        CASE("weightless_drop", test_long_case),
        CASE("standing_wave", test_long_case),
        CASE("travelling_wave", test_long_case),
        CASE("rough_water", test_long_case),
        CASE("dam_on_an_obstacle", test_long_case),
        CASE("friction", test_case),
        CASE("age_and_vorticity", test_case),
        CASE("seed", test_case),
        CASE("slow_motion", test_case),
        CASE("thin_cup", test_case),
        CASE("narrow_tank", test_case),
        CASE("piston", test_long_case),
        CASE("moving_sheet", test_long_case),
        CASE("no_velocity", test_case),
        CASE("fast_with_no_velocity", test_long_case),
        CASE("puddle_on_a_sheet", test_case),
        CASE("hull_on_the_lattice", test_case),
        CASE("hull_with_corners", test_long_case),
        CASE("awkward_meshes", test_case),
        CASE("glass", test_long_case),
        CASE("squashed_fin", test_case),
        CASE("open_boat", test_long_case),
        CASE("hull_in_a_tank", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
