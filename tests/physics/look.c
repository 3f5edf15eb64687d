/* The quick form of each case of `tools/validate look`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("look", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("slab", test_case),
        CASE("foam", test_long_case),
        CASE("drops_to_volume", test_case),
        CASE("draft_to_final", test_long_case),
        CASE("flicker", test_long_case),
        CASE("horizon", test_long_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
