/* The quick form of each case of `tools/validate smoke`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("smoke", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("mass", test_long_case),      CASE("accounts", test_case),
        CASE("sources", test_case),        CASE("slotted_disc", test_long_case),
        CASE("grain", test_long_case),     CASE("diffusion", test_long_case),
        CASE("expansion", test_long_case), CASE("buoyancy", test_long_case),
        CASE("vast", test_long_case),      CASE("runs", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
