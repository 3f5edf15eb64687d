/* The quick form of each case of `tools/validate whitewater`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("whitewater", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("rise", test_case),
        CASE("sizes", test_long_case),
        CASE("momentum", test_long_case),
        CASE("plume", test_long_case),
        CASE("plume_in_a_liquid", test_case),
        CASE("whitecaps", test_long_case),
        CASE("topping_up", test_case),
        CASE("between_frames", test_case),
        CASE("bursting", test_long_case),
        CASE("cohesion", test_case),
        CASE("trail", test_long_case),
        CASE("still_water", test_long_case),
        CASE("rerun", test_long_case),
        CASE("blender", test_case_with_data),
        CASE("runs", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
