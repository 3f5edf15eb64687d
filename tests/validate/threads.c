/* tools/validate builds this with ThreadSanitizer. */
#include "tests/support/queries.h"

static int make_caches(void **state) {
    return enter_scratch_folder(state) || bake_splash();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_sixteen_threads_share_a_snapshot)};
    return cmocka_run_group_tests(tests, make_caches, leave_scratch_folder);
}
