/* The quick form of each case of `tools/validate soap`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("soap", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("pair", test_case),
        CASE("fill", test_long_case),
        CASE("hollow", test_case),
        CASE("cohesion", test_long_case),
        CASE("tearing", test_case),
        CASE("wobble", test_long_case),
        CASE("plasticity", test_long_case),
        CASE("fast", test_case),
        CASE("carried", test_case),
        CASE("floating", test_case),
        CASE("bursting", test_case),
        CASE("scum", test_case),
        CASE("runs", test_long_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
