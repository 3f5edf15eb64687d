/* What a solver stores, and what it recomputes. */
#include "tests/support/check.h"

#include <stdlib.h>

#define B "local b = require 'brine' "
#define DROP                                                                                       \
    B "local water = b.liquid { initial = b.sphere { radius = 0.4 }, voxel = 0.2, "                \
      "domain = b.box { size = { 3, 1.2, 1.2 } } } "
#define MADE "stat -c '%n %i %y' cache/*/frame.????.txt cache/*/frame.????.vdb"

static int start_over(void **state) {
    run_ok("rm -rf ./*");
    write_file("g.lua", DROP "return water");
    write_file("all.lua", DROP "return { surface = water, pressure = water.pressure, "
                               "particles = water.particles }");
    return 0;
}

static void assert_prints(const char *command, const char *expected) {
    assert_string_equal(run_ok(command).out, expected);
}

/* The frames of one kind of file. */
static void assert_stored(const char *ending, const char *frames) {
    assert_prints(text("find cache -name 'frame.*.%s' | cut -d. -f2 | sort -u | xargs", ending),
                  frames);
}

static void test_only_what_the_outputs_read_is_stored(void **state) {
    run_ok("brine sim g.lua --frame 3 && brine sim all.lua --frame 3 --cache all");
    assert_prints("cd cache/*; ls frame.0002.* | xargs", "frame.0002.txt frame.0002.vdb\n");
    assert_prints("cd all/*; ls frame.0002.* | xargs",
                  "frame.0002.grid-pressure.vdb frame.0002.points frame.0002.txt frame.0002.vdb\n");
    assert_contains(run_ok("brine info all/*/frame.0002.grid-pressure.vdb").out, "pressure");
}

static void test_any_command_stores_what_all_the_outputs_read(void **state) {
    run_ok("brine check all.lua --output surface --frame 2");
    assert_stored("points", "0001 0002\n");
}

static void test_checkpoints_are_kept_now_and_then(void **state) {
    run_ok(
        "brine sim g.lua --frame 10 && brine sim g.lua --frame 40 && brine sim g.lua --frame 75");
    assert_stored("state", "0037 0073 0075\n");
}

#define READ                                                                                       \
    "brine bake g.lua --frame 39 --output surface.particles --cache %s -o %s.csv && "              \
    "echo 1 -0.5 0 | brine sample g.lua --frame 39 --output surface.pressure --cache %s >>%s.csv"

static void test_the_rest_is_recomputed_to_the_same_bits(void **state) {
    for (int ranks = 1; ranks <= 2; ranks++) {
        run_ok(text("rm -rf cache all && brine sim g.lua --frame 45 --partitions %d && "
                    "brine sim all.lua --frame 45 --partitions %d --cache all",
                    ranks, ranks));
        run_ok("cat cache/*/frame.*.txt cache/*/frame.*.vdb | cksum >before");
        run_ok(text(READ, "cache", "recomputed", "cache", "recomputed"));
        run_ok(text(READ, "all", "stored", "all", "stored"));
        run_ok("cmp recomputed.csv stored.csv && rm cache/*/*grid-* && "
               "cat cache/*/frame.*.txt cache/*/frame.*.vdb | cksum | cmp - before");
        assert_true(atof(run_ok("tail -1 stored.csv").out) > 100); /* Pa */
        assert_stored("points", "0038 0039\n");
    }
}

static void test_a_new_output_is_added_to_the_frames(void **state) {
    run_ok("brine sim g.lua --frame 4 && " MADE " >before && brine sim all.lua --frame 4 && " MADE
           " | cmp - before");
    assert_stored("grid-pressure.vdb", "0001 0002 0003 0004\n");
}

static void test_a_host_that_does_not_simulate_still_recomputes(void **state) {
    run_ok("brine sim g.lua --frame 2");
    brine_error error;
    brine_context *context = brine_context_create(NULL, &error);
    brine_graph *graph = brine_graph_load(context, "g.lua", NULL, &error);
    brine_program *program =
        brine_program_compile(graph, &(brine_request){"surface.particles"}, 1, &error);
    brine_snapshot *snapshot = brine_snapshot_create(program, NULL, &error);
    assert_non_null(snapshot);
    double count =
        (double)brine_geometry_layout(brine_snapshot_geometry(snapshot, 0, NULL)).point_count;
    assert_near(count, 8 * 4 * BRINE_PI / 3 * pow(0.4 / 0.2, 3), 40);
    brine_snapshot_destroy(snapshot);
    brine_program_destroy(program);
    brine_graph_destroy(graph);
    brine_context_destroy(context);
}

static void test_other_rounding_never_changes_frames_that_are_only_read(void **state) {
#ifdef BRINE_ONLY_ISA
    skip();
#endif
    if (!__builtin_cpu_supports("avx2"))
        skip();
    run_ok("BRINE_ISA=baseline brine sim g.lua --frame 8 && " MADE " >before");
    outcome said = run_command("BRINE_ISA=avx2 brine check all.lua --frame 8");
    assert_int_equal(said.status, 0);
    assert_contains(said.err, "differs a little from what is stored");
    run_ok(MADE " | cmp - before");
}

static void test_a_damaged_checkpoint_gives_way_to_an_earlier_one(void **state) {
    run_ok(
        "brine sim all.lua --frame 40 && brine sim all.lua --frame 42 --cache whole && "
        "printf spoilt | dd of=$(ls cache/*/frame.0040.state) bs=1 seek=2000 conv=notrunc 2>said");
    assert_contains(run_command("brine sim all.lua --frame 42").err, "frame 40 is damaged");
    run_ok("cmp cache/*/frame.0042.state whole/*/frame.0042.state");
}

static void test_a_published_shot_has_no_checkpoints(void **state) {
    run_ok("brine publish all.lua -o out --frames 3 && brine publish g.lua -o bare --frames 3");
    assert_prints("cd out/cache/*; ls frame.* | xargs",
                  "frame.0003.grid-pressure.vdb frame.0003.points frame.0003.txt frame.0003.vdb\n");
    assert_contains(run_command("brine check bare/shot.yaml --output surface.pressure").err,
                    "a published shot has only what its outputs read");
}

static void test_sim_forecasts_the_disk(void **state) {
    write_file("sea.lua", B "return b.liquid { guide = b.ocean { min_wavelength = 1 }, "
                            "domain = b.box { size = 6 }, voxel = 0.125 }");
    outcome said = run_command("BRINE_PROGRESS=1000 brine sim sea.lua --frame 12");
    assert_contains(said.err, "liquid: frames 2 to 12 need about ");
    double forecast = atof(strstr(said.err, "about ") + strlen("about "));
    double taken = atof(run_ok("du -sb cache").out) / 1e6;
    assert_true(taken / 2 < forecast && forecast < 2 * taken);
}

/* Halves have neither the range for the one, nor the precision for the other. */
static void test_extreme_scales_keep_their_precision(void **state) {
    for (int is_large = 0; is_large < 2; is_large++) {
        double size = is_large ? 100 : 1e-4;
        write_file(
            "g.lua",
            text(B
                 "local size = %g local water = b.liquid { initial = b.plane {}, voxel = size / 4, "
                 "domain = b.box { size = 2 * size } } "
                 "return { surface = water / size, pressure = water.pressure / size }",
                 size));
        double pressure = atof(
            run_ok(
                text(
                    "echo 0 %g 0 | brine sample g.lua --output pressure --frame 2 2>said | tail -1",
                    -size / 2))
                .out);
        double height = atof(
            run_ok(text("echo 0 %g 0 | brine sample g.lua --output surface | tail -1", size / 8))
                .out);
        assert_near(pressure, 1000 * BRINE_GRAVITY / 2, 50);
        assert_near(height, 1.0 / 8, 1e-4);
    }
}

#define FIXTURE "\"$BRINE_SOURCE/tests/fixtures/frames3\""
#define VALUES "PATH=\"$BRINE_BUILD:$PATH\" " FIXTURE "/values.sh"

static void assert_opens(const char *folder, int solvers) {
    run_ok(text("here=%s && cp \"$here/shot.lua\" . && tar xf \"$here/stored.tar.xz\" && " VALUES
                " published/shot.yaml | cmp - \"$here/values.txt\" && " VALUES
                " shot.lua 2>said | cmp - \"$here/values.txt\"",
                folder));
    assert_prints("ls cache | wc -l", text("%d\n", solvers));
}

static void test_format_3_opens(void **state) {
    assert_opens(FIXTURE, 1);
}

static void test_format_3_opens_with_levels(void **state) {
    assert_opens(FIXTURE "/levels", 1);
}

static void test_format_3_opens_with_sheets(void **state) {
    assert_opens(FIXTURE "/sheets", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_only_what_the_outputs_read_is_stored, start_over),
        cmocka_unit_test_setup(test_any_command_stores_what_all_the_outputs_read, start_over),
        cmocka_unit_test_setup(test_checkpoints_are_kept_now_and_then, start_over),
        cmocka_unit_test_setup(test_the_rest_is_recomputed_to_the_same_bits, start_over),
        cmocka_unit_test_setup(test_a_new_output_is_added_to_the_frames, start_over),
        cmocka_unit_test_setup(test_a_host_that_does_not_simulate_still_recomputes, start_over),
        cmocka_unit_test_setup(test_other_rounding_never_changes_frames_that_are_only_read,
                               start_over),
        cmocka_unit_test_setup(test_a_damaged_checkpoint_gives_way_to_an_earlier_one, start_over),
        cmocka_unit_test_setup(test_a_published_shot_has_no_checkpoints, start_over),
        cmocka_unit_test_setup(test_sim_forecasts_the_disk, start_over),
        cmocka_unit_test_setup(test_extreme_scales_keep_their_precision, start_over),
        cmocka_unit_test_setup(test_format_3_opens, start_over),
        cmocka_unit_test_setup(test_format_3_opens_with_levels, start_over),
        cmocka_unit_test_setup(test_format_3_opens_with_sheets, start_over),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
