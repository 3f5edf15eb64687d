/* The quick form of each case of `tools/validate liquid`. */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("liquid", name, test)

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
        CASE("drifting_box", test_long_case),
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
