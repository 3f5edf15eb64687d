#include "tests/support/cases.h"

#include <string.h>

/* Other suites run meanwhile, so a second thread would only wait. */
void test_case(void **state) {
    const char *script = *state, *name = strchr(script, ' ');
    outcome result = run_command(
        text("brine run \"$BRINE_SOURCE/tests/validate/\"%.*s --cache frames --threads 1 quick %s",
             (int)(name - script), script, name));
    if (result.status != 0 || strstr(result.out, ",fail") || !strstr(result.out, ",pass"))
        fail_msg("%s%s", result.out, result.err);
}

void test_long_case(void **state) {
    skip_if_sanitized();
    test_case(state);
}

void test_case_with_data(void **state) {
    test_data("blender/blender341_liquid_half_resumable_0012.vdb");
    test_long_case(state);
}
