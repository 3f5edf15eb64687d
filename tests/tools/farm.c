/* Frames in steps and chunks, and the jobs of a farm, which a stand-in for sbatch runs at once. */
#include "tests/support/check.h"

#include "tools/cli/ranks.h"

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

static void test_skipping_an_outdated_frame_gives_a_warning(void **state) {
    baked("--frames 1-2 --skip-existing");
    outcome result = run_command("cp out/0001.obj old; " BAKE
                                 "--frames 1-3 --skip-existing --width 1 && cmp old out/0001.obj");
    assert_contains(result.err, "have changed since 2 of the skipped frames were made");
    assert_int_equal(result.status, 0);
}

/* Runs a farm's one task, and tells which frames it made. Those that are there are marked first. */
static const char *made_by_farm(const char *flags) {
    static outcome result;
    result = run_ok(text("find made -name '*.csv' -exec touch -d 2001-01-01 {} + && brine farm "
                         "g.lua -o tasks --frames 1-3 --chunk-size 3 --bake 'made/#.csv' %s >log "
                         "&& SLURM_ARRAY_TASK_ID=1 sh tasks/bake.sh && "
                         "find made -name '*.csv' -mtime -1 | tr -dc '0-9\\n' | sort | xargs",
                         flags));
    return result.out;
}

static void test_a_farm_makes_again_just_what_has_changed(void **state) {
    static const char *const steps[][4] = {
        /* an edit, the farm's flags, the bake's, and the frames that it must make */
        {"echo from an older farm >made/2.csv", "", "", "1 2 3\n"},
        {":", "", "", "\n"},
        {"echo '-- a comment' >>g.lua", "--threads 1 --memory-limit 900", "", "\n"},
        {"echo 'return 0.6' >size.lua", "", "", "1 2 3\n"},
        {"sed -i s/0.25/0.2/ g.lua", "", "", "1 2 3\n"},
        {"echo 2,0,0 >>p1.csv", "", "", "1 2\n"},
        {"echo 2,0,0 >>p3.csv", "", "", "3\n"},
        {"mv p1.csv p0.csv", "", "", "1 2\n"},
        {"cp p3.csv p1.csv", "", "", "1 2\n"},
        {"rm made/1.csv; : >made/3.csv", "", "", "1 3\n"},
        {"brine bake g.lua --set x=9 --frame 2 -o made/2.csv", "", "", "2\n"},
        {":", "--set x=5", "", "1 2 3\n"},
        {":", "--set x=5", "--width 0.1", "1 2 3\n"},
        {":", "--set=x=5", "--width=.1", "\n"},
    };
    write_file("g.lua", "local b = require 'brine' return b.sphere { radius = require 'size' + "
                        "b.param('x', 0) / 9 } | b.points { path = 'p#.csv', missing = 'hold' }"
                        ":surface_points { radius = 0.5, voxel = 0.25 }\n");
    run_ok(
        "mkdir made; echo 'return 0.5' >size.lua; printf 'x,y,z\\n0,0,0\\n' | tee p1.csv >p3.csv");
    for (size_t i = 0; i < BRINE_COUNT_OF(steps); i++) {
        run_ok(steps[i][0]);
        assert_string_equal(made_by_farm(text("%s -- --voxel 0.4 %s", steps[i][1], steps[i][2])),
                            steps[i][3]);
    }
}

/* The solver's frames are there already, so the task reads its input only to find them. */
static void test_a_farm_sees_a_change_behind_a_solver(void **state) {
    write_file(
        "g.lua",
        "local b = require 'brine' return b.particle_solver { emission = 999 * "
        "b.points { path = 'q#.csv' }:surface_points { radius = 0.5, voxel = 0.25 }:mask {} }");
    run_ok("rm -rf made; mkdir made; printf 'x,y,z\\n0,0,0\\n' | tee q1.csv q2.csv >q3.csv; "
           "brine sim g.lua --frames 3");
    assert_string_equal(made_by_farm(""), "1 2 3\n");
    assert_string_equal(made_by_farm(""), "\n");
    run_ok("echo 2,0,0 >>q2.csv");
    assert_contains(made_by_farm(""), "2 3\n");
}

static void test_a_frame_is_outdated_by_a_file_that_arrives(void **state) {
    write_file("g.lua",
               "local b = require 'brine' return b.points { path = 'r#.csv' }:set_attribute("
               "'h', b.ocean { spectrum = b.buoy_spectrum { path = '46002w2012.txt' } }.height)");
    write_file("46002w2012.txt", "#YY MM DD hh mm .14 .15 .16\n2012 03 04 05 00 0 5 0\n");
    static const char *const arrivals[] = {"printf 'x,y,z\\n0,0,0\\n' >r1.csv",
                                           "sed 's/0 5 0$/9 9 9/' 46002w2012.txt >46002d2012.txt",
                                           "printf 'x,y,z\\n5,0,0\\n' >'r#.csv'"};
    for (size_t i = 0; i < BRINE_COUNT_OF(arrivals); i++)
        run_ok(text("%s && brine bake g.lua -o kept.csv --skip-unchanged 2>said && "
                    "brine bake g.lua -o new.csv 2>said && cmp kept.csv new.csv",
                    arrivals[i]));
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

/* As version 0.1 wrote them. */
static void write_old_farm(void) {
    run_ok("rm -rf old; mkdir old");
    write_file("old/sim1.sh",
               "#!/bin/sh\ncd '/shots' || exit\nexec mpirun -n 2 --bind-to none '/bin/brine' sim "
               "--set='n=it'\\''s' --cache='c' --memory-limit=500 "
               "--threads=\"${SLURM_CPUS_PER_TASK:-0}\" --frames=1-4 --solver=1 -- 'g.lua'\n");
    write_file("old/render.sh",
               "#!/bin/sh\ncd '/shots' || exit\nexec '/bin/brine' render "
               "--threads=\"${SLURM_CPUS_PER_TASK:-0}\" --frames=1-4 --step=2 "
               "--chunk=\"$SLURM_ARRAY_TASK_ID/2\" --skip-existing -o 'a.####.png' '--samples' '2' "
               "-- 'g.lua'\n");
    write_file(
        "old/submit.sh",
        "#!/bin/sh\n# Submits the jobs. Arguments go to sbatch. Finished frames are skipped.\n"
        "set -e\ncd -- \"$(dirname -- \"$0\")\"\nsim1=$(sbatch --parsable --job-name=sim1 "
        "--cpus-per-task=2 --ntasks=2 --output=sim1-%j.log '--time=6' \"$@\" sim1.sh)\n"
        "echo \"sim1: job $sim1\"\nrender=$(sbatch --parsable --job-name=render "
        "--kill-on-invalid-dep=yes --dependency=afterok:\"${sim1%;*}\" --array=1-2 "
        "--output=render-%A-%a.log \"$@\" render.sh)\necho \"render: job $render\"\n");
}

#define FARM "brine farm g.lua -o old --frames 1-2 "

static void test_a_reused_folder_loses_only_the_farms_own_outdated_scripts(void **state) {
    write_file("g.lua", "return require 'brine'.sphere {}");
    write_old_farm();
    assert_string_equal(
        run_ok("echo mine >old/sim2.sh; " FARM "--bake 'f#.obj' >log; ls old | xargs").out,
        "bake.sh sim2.sh submit.sh\n");
    assert_string_equal(run_ok(FARM "--render 'f#.png' >log; ls old | xargs").out,
                        "render.sh sim2.sh submit.sh\n");
    assert_string_equal(
        run_ok("echo date >>old/render.sh; " FARM "--bake 'f#.obj' >log; ls old | xargs").out,
        "bake.sh render.sh sim2.sh submit.sh\n");
    write_old_farm();
    assert_contains(
        run_command("sed -i '1a module load brine' old/render.sh; " FARM "--render 'f#.png'").err,
        "old/render.sh was not written by brine, or has been changed");
    assert_contains(
        run_command("sed -i 's/--parsable/& -p gpu/' old/submit.sh; " FARM "--bake 'f#.obj'").err,
        "old/submit.sh was not");
}

/* Runs a command as the task of a Slurm step of two, under a stand-in for the step's daemon. The
 * variables are those that Slurm 22.05 leaves to a step, and to a job that is submitted from one.
 */
static bool is_rank(const char *step, const char *around, const char *command) {
    write_file("g.lua", "return require 'brine'.sphere {}");
    write_file("task.sh",
               text("%s \"$BRINE_PROGRAM\" bake g.lua --voxel 0.5 -o r.obj; exit", command));
    write_file("start.sh", "SLURM_TASK_PID=$$ exec sh task.sh");
    write_file("daemon.sh",
               text("export SLURM_STEP_NUM_TASKS=2 SLURM_NTASKS=2 SLURM_PROCID=0 SLURM_STEP_ID=0 "
                    "SLURM_PTY_PORT=9 PMI_SIZE=2 PMI_RANK=0 PMI_FD=10; "
                    "exec -a 'slurmstepd: [7.%s]' bash -c 'sh start.sh; exit'",
                    step));
    outcome result = run_command(text("%s 'bash daemon.sh' 2>&1", around));
    assert_true(result.status == 0 || strstr(result.out, "only brine sim runs across ranks"));
    return result.status != 0;
}

static void test_inherited_variables_make_no_rank(void **state) {
    const char *detached = "setsid -w sh -c", *in_terminal = "script /dev/null -qec";
    const char *mpirun = "OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0 PMIX_NAMESPACE=5";
    assert_true(is_rank("0", detached, ""));
    assert_false(is_rank("batch", detached, ""));
    assert_false(is_rank("batch", detached, "exec"));
    assert_true(is_rank("batch", detached, mpirun));
    assert_true(is_rank("batch", detached, "PMI_FD=6"));
    assert_false(is_rank("batch", text("%s %s", mpirun, detached), ""));
    assert_false(is_rank("0", in_terminal, ""));
    assert_true(is_rank("0", in_terminal, "exec"));
    assert_true(is_rank("0", in_terminal, mpirun));
    run_ok("SLURM_STEP_NUM_TASKS=4 PMI_SIZE=4 OMPI_COMM_WORLD_SIZE=4 \"$BRINE_PROGRAM\" bake g.lua "
           "--voxel 0.5 -o r.obj");
}

static void test_ranks_share_the_cpus_that_they_may_use(void **state) {
    const int four_of_eight[] = {1, 1, 1, 1, 0, 0, 0, 0}, six[] = {1, 1, 1, 1, 1, 1, 0, 0};
    assert_int_equal(cli_cpu_share(four_of_eight, (int[]){2, 2, 2, 2, 0, 0, 0, 0}, 8), 2);
    assert_int_equal(cli_cpu_share(four_of_eight, (int[]){1, 1, 1, 1, 3, 3, 3, 3}, 8), 4);
    assert_int_equal(cli_cpu_share(four_of_eight, (int[]){9, 9, 9, 9, 0, 0, 0, 0}, 8), 1);
    assert_int_equal(cli_cpu_share(six, (int[]){3, 3, 3, 3, 3, 3, 0, 0}, 8), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_steps_and_chunks_divide_the_frames),
        cmocka_unit_test(test_finished_frames_are_skipped_on_request),
        cmocka_unit_test(test_skipping_an_outdated_frame_gives_a_warning),
        cmocka_unit_test(test_a_farm_makes_again_just_what_has_changed),
        cmocka_unit_test(test_a_farm_sees_a_change_behind_a_solver),
        cmocka_unit_test(test_a_frame_is_outdated_by_a_file_that_arrives),
        cmocka_unit_test(test_bakes_side_by_side_share_one_cache),
        cmocka_unit_test(test_a_farm_runs_in_order_and_keeps_text_as_text),
        cmocka_unit_test(test_a_farm_refuses_what_its_jobs_would),
        cmocka_unit_test(test_a_reused_folder_loses_only_the_farms_own_outdated_scripts),
        cmocka_unit_test(test_inherited_variables_make_no_rank),
        cmocka_unit_test(test_ranks_share_the_cpus_that_they_may_use),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
