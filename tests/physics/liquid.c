/* The quick form of each case of `tools/validate liquid`. */
#include "tests/support/check.h"

static void run_case(const char *name) {
    outcome result = run_command(text(
        "brine run \"$BRINE_SOURCE/tests/validate/liquid.lua\" --cache frames quick %s", name));
    if (result.status != 0 || strstr(result.out, ",fail") || !strstr(result.out, ",pass"))
        fail_msg("%s%s", result.out, result.err);
}

static void test_case(void **name) {
    run_case(*name);
}

static void test_long_case(void **name) {
    skip_if_sanitized();
    run_case(*name);
}

#define CASE(name, test)                                                                           \
    { name, test, .initial_state = (void *)(name) }

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("still_pool", test_case),
        CASE("slosh", test_long_case),
        CASE("dam_break", test_long_case),
        CASE("poiseuille", test_case),
        CASE("laplace", test_case),
        CASE("rayleigh", test_long_case),
        CASE("sessile", test_long_case),
        CASE("rotation", test_long_case),
        CASE("floating_box", test_long_case),
        CASE("sloshing_volume", test_long_case),
        CASE("plate", test_long_case),
        CASE("flux", test_long_case),
        CASE("tap", test_long_case),
        CASE("trickles", test_long_case),
        CASE("follows_the_ocean", test_long_case),
        CASE("reflection", test_long_case),
        CASE("partitions", test_case),
        CASE("resume", test_long_case),
        CASE("staleness", test_case),
        CASE("divergence", test_case),
        CASE("fast_jet", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
