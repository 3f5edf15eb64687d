/* The quick form of each case of `tools/validate particles`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("particles", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("walls_for_drops", test_case),     CASE("walls_for_whitewater", test_long_case),
        CASE("walls_for_soap", test_long_case), CASE("walls_for_the_bulk", test_long_case),
        CASE("walls_for_smoke", test_case),     CASE("other_rates", test_long_case),
        CASE("soap_stiffness", test_long_case), CASE("rates", test_long_case),
        CASE("walls_at_a_corner", test_case),   CASE("small_source", test_long_case),
        CASE("mist_across_tiles", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
