/* The quick form of each case of `tools/validate textures`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("textures", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("thrown", test_case),        CASE("turned", test_long_case),
        CASE("sloshing", test_long_case), CASE("cover", test_long_case),
        CASE("half_edges", test_case),    CASE("runs", test_long_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
