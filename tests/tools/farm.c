/* Frames in steps and chunks, and the jobs of a farm, which a stand-in for sbatch runs at once. */
#include "tests/support/check.h"

#include <string.h>

#define BAKE "brine bake g.lua --voxel 0.5 -o 'out/####.obj' "

static const char *baked(const char *flags) {
    static outcome result;
    write_file("g.lua", "return require 'brine'.sphere {}");
    result =
        run_ok(text("rm -rf out; mkdir out; " BAKE "%s && ls out | tr -d '.obj' | xargs", flags));
    return result.out;
}

static void test_steps_and_chunks_divide_the_frames(void **state) {
    assert_string_equal(baked("--frames 1-8 --step 3"), "0001 0004 0007\n");
    assert_string_equal(baked("--frames 11-20 --step 2 --chunk 1/2"), "0011 0013\n");
    assert_string_equal(baked("--frames 11-20 --step 2 --chunk 2/2"), "0015 0017 0019\n");
    assert_string_equal(baked("--frames 1-2 --chunk 1/3"), "\n");
    assert_contains(run_command(BAKE "--frames 1-2 --chunk 3/2").err, "no chunk 3 of 2");
    assert_contains(run_command(BAKE "--step 2").err, "need --frames");
}

static void test_finished_frames_are_skipped_on_request(void **state) {
    baked("--frames 1-3");
    run_ok("echo mine > out/0001.obj; : > out/0002.obj; " BAKE "--frames 1-3 --skip-existing && "
           "grep -q mine out/0001.obj && cmp out/0002.obj out/0003.obj");
    run_ok(BAKE "--frames 1-3 && cmp out/0001.obj out/0003.obj");
}

#define SHOT                                                                                       \
    "local b = require 'brine' assert(b.option('note', '') == [[a 'b' \"c\" $(touch hit); `d` \\ " \
    "*]]) "                                                                                        \
    "local first = b.particle_solver { emission = 9 * b.sphere {}:mask {}, label = 'a\\ntouch "    \
    "hit' } "                                                                                      \
    "local other = b.particle_solver { emission = 8 * b.sphere {}:mask {} } "                      \
    "return b.merge { other, b.particle_solver { emission = 99 * b.sphere {}:mask {}, "            \
    "death = -first:surface_points { radius = 0.2, voxel = 0.1 } } }"

static void prepare_shot(void) {
    write_file("my $shot.lua", SHOT);
    write_file("note", "note=a 'b' \"c\" $(touch hit); `d` \\ *");
    run_ok("rm -rf cache 'a; b' it* alone; mkdir -p bin");
}

static void test_bakes_side_by_side_share_one_cache(void **state) {
    prepare_shot();
    run_ok("go() { brine bake 'my $shot.lua' --set \"$(cat note)\" --frames 1-6 \"$@\"; }; "
           "go -o 'it/#.csv' --chunk 2/2 & a=$!; go -o 'it/#.csv' & b=$!; go -o 'it/#.csv' --chunk "
           "1/2 && "
           "wait $a && wait $b && go -o 'alone/#.csv' --cache alone/cache && rm -r alone/cache && "
           "diff -r it alone");
}

static void test_a_farm_runs_in_order_and_keeps_text_as_text(void **state) {
    prepare_shot();
    write_file(
        "bin/sbatch",
        "#!/bin/sh\necho \"$*\" >> calls\ntasks=1\n"
        "for word; do case $word in --array=*) tasks=${word##*-};; esac; done\n"
        "for task in $(seq $tasks); do SLURM_ARRAY_TASK_ID=$task sh $word >> log || exit; done\n"
        "echo \"$(wc -l < calls);cluster\"\n");
    run_ok("chmod +x bin/sbatch; PATH=$PWD/bin:$PATH; brine farm 'my $shot.lua' -o 'a; b' --frames "
           "1-9 --step 2 "
           "--set \"$(cat note)\" --bake \"it's #.csv\" --chunk-size 2 --sbatch '--comment=x $y' "
           "--submit");
    assert_string_equal(run_ok("ls it*; find . -name hit").out,
                        "it's 1.csv\nit's 3.csv\nit's 5.csv\nit's 7.csv\nit's 9.csv\n");
    assert_string_equal(
        run_ok("grep -o 'name=[a-z0-9]*\\|afterok[:0-9]*\\|array=[-0-9]*' 'a; b/calls' | xargs")
            .out,
        "name=sim1 name=sim2 name=sim3 afterok:2 name=bake afterok:1:2:3 array=1-3\n");
    assert_contains(run_ok("cat 'a; b/calls'").out, "--comment=x $y");
}

static void test_a_farm_refuses_what_its_jobs_would(void **state) {
    static const char *const refused[][2] = {
        {"--render a.png", "needs ####"},
        {"--render 'a#.tif'", "must end in .png"},
        {"--render 'a#.png' -- --voxel 1", "unknown flag '--voxel'"},
        {"--render 'a#.png' -- --chunk 1/2", "go before it"},
        {"--bake 'a#.obj' -- --set a=1", "go before it"},
        {"--render 'a#.png' --bake 'a#.obj'", "only one of"},
        {"", "has no solver"},
    };
    write_file("g.lua", "return require 'brine'.sphere {}");
    for (size_t i = 0; i < BRINE_COUNT_OF(refused); i++)
        assert_contains(
            run_command(text("brine farm g.lua -o jobs --frames 1-4 %s", refused[i][0])).err,
            refused[i][1]);
    run_ok("test ! -e jobs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_steps_and_chunks_divide_the_frames),
        cmocka_unit_test(test_finished_frames_are_skipped_on_request),
        cmocka_unit_test(test_bakes_side_by_side_share_one_cache),
        cmocka_unit_test(test_a_farm_runs_in_order_and_keeps_text_as_text),
        cmocka_unit_test(test_a_farm_refuses_what_its_jobs_would),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
