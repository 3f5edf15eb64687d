/* The quick form of each case of `tools/validate ranks`. Open MPI leaks, so none is sanitized. */
#include "tests/support/cases.h"

#define CASE(name) CASE_OF("ranks", name, test_long_case)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("dam_break"),   CASE("migration"),       CASE("states"),  CASE("viscous"),
        CASE("second_pass"), CASE("resume"),          CASE("failure"), CASE("killed"),
        CASE("any_axis"),    CASE("little_upstream"),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
