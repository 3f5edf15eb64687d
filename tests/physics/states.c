/* The quick form of each case of `tools/validate states`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("states", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("split", test_long_case),        CASE("split_sizes", test_long_case),
        CASE("fall", test_long_case),         CASE("wind", test_case),
        CASE("ballistic", test_case),         CASE("cloud", test_case),
        CASE("collisions", test_case),        CASE("tendrils", test_long_case),
        CASE("runs", test_long_case),         CASE("sweetener", test_long_case),
        CASE("blender", test_case_with_data), CASE("thresholds", test_long_case),
        CASE("conservation", test_case),      CASE("return", test_case),
        CASE("splash", test_long_case),       CASE("dry_floor", test_long_case),
        CASE("calm", test_long_case),         CASE("pocket", test_case),
        CASE("surface_drag", test_long_case), CASE("airspeed", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
