/* The quick form of each case of `tools/validate storage`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("storage", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("compact", test_case),
        CASE("kills", test_long_case),
        CASE("view", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
