/* What a release has promised: its names stay, and what it stored still opens. */
#include "tests/support/check.h"

#include <stdlib.h>

#define FIXTURES "\"$BRINE_SOURCE/tests/fixtures\""
#define PAIRS "awk '{ print $1, $2; for (i = 3; i <= NF; i++) print $1, $2, $i }' | sort"

static void list_names(void) {
    run_ok("cat " FIXTURES "/names.txt | " PAIRS " >promised; " FIXTURES
           "/names.sh \"$BRINE_BUILD\" | " PAIRS " >present");
}

static void test_no_name_has_gone(void **state) {
    list_names();
    assert_string_equal(run_ok("comm -23 promised present").out, "");
}

/* To mend a failure, write what names.sh prints to names.txt. */
static void test_every_name_is_listed(void **state) {
    list_names();
    assert_string_equal(run_ok("comm -13 promised present").out, "");
}

static double surface_at(const char *point, int frame) {
    return atof(
        run_ok(text("echo %s | brine sample format1/shot.yaml --frame %d | tail -1", point, frame))
            .out);
}

/* A ball of radius 0.5 m, in voxels of 0.25 m, which then falls freely at 25 frames a second. */
static void test_format_1_opens_and_resumes(void **state) {
    run_ok("cp -r " FIXTURES "/format1 . && ls -i format1/cache/*/frame.* >before");
    assert_near(surface_at("1.5 1 1", 1), 0, 0.06);
    assert_near(atof(run_ok("brine bake format1/shot.yaml --output particles --frame 3 -o p.csv && "
                            "awk -F, 'NR == 1 { while ($++v != \"vy\" && v < NF); } NR == 2 { "
                            "print $v }' p.csv")
                         .out),
                -9.81 * 2 / 25, 1e-3);
    run_ok("ls -i format1/cache/*/frame.0001.* | cmp - before");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_name_has_gone),
        cmocka_unit_test(test_every_name_is_listed),
        cmocka_unit_test(test_format_1_opens_and_resumes),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
