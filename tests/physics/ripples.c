/* The quick form of each case of `tools/validate wave_curves`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("wave_curves", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("speeds", test_case),
        CASE("ring", test_long_case),
        CASE("decay", test_case),
        CASE("spacing", test_long_case),
        CASE("kelvin", test_long_case),
        CASE("currents", test_long_case),
        CASE("effective_gravity", test_case),
        CASE("folds", test_case),
        CASE("flow_around", test_case),
        CASE("emission", test_long_case),
        CASE("rain", test_case),
        CASE("runs", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
