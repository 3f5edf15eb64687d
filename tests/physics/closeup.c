/* The quick form of each case of `tools/validate closeup`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("closeup", name, test)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("nusselt", test_long_case),   CASE("coat", test_long_case),
        CASE("presets", test_case),        CASE("lift", test_long_case),
        CASE("ways_out", test_long_case),  CASE("ordinary_shots", test_case),
        CASE("memory", test_long_case),    CASE("changing_faces", test_case),
        CASE("any_frame", test_long_case), CASE("bending", test_long_case),
        CASE("downhill", test_case),       CASE("attraction", test_case),
        CASE("masks", test_case),          CASE("cross_section", test_case),
        CASE("heads", test_case),          CASE("coalesce", test_case),
        CASE("rise", test_long_case),      CASE("split_and_merge", test_long_case),
        CASE("current", test_long_case),   CASE("vent", test_case),
        CASE("burst", test_long_case),     CASE("surfacing", test_long_case),
        CASE("runs", test_long_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
