/* Frames and published shots outlive the solvers that made them. tests/fixtures/solvers1 holds the
 * first release's, with the values that it read from them. */
#include "tests/support/check.h"

#include "engine/eval/program.h"
#include "engine/graph/context.h"
#include "engine/solve/solver.h"

#include <stdio.h>
#include <stdlib.h>

#define FIXTURE "\"$BRINE_SOURCE/tests/fixtures/solvers1\""
#define LIST "find cache published -type f | sort | xargs cksum"

enum {
    SOLVERS = 10
};

static int unpack(void **state) {
    run_ok("rm -rf ./* && cp " FIXTURE "/shot.lua " FIXTURE "/values.txt . && tar xf " FIXTURE
           "/stored.tar.xz && " LIST " >before");
    return 0;
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* ---- A later release ---- */

typedef struct release {
    int raise;         /* added to solvers' versions */
    const char *only;  /* the type whose version rises; NULL for all */
    bool is_relowered; /* their lowered nodes change too */
    bool simulates;
    const char *override;
    brine_context *context;
    brine_graph *graph;
    char said[8192];
    brine_error error;
} release;

static void listen(void *user, brine_log_level level, const char *line) {
    release *self = user;
    size_t used = strlen(self->said);
    if (level == BRINE_LOG_WARNING)
        snprintf(self->said + used, sizeof self->said - used, "%s\n", line);
}

static void open_release(release *self, const char *path) {
    brine_context_options options = brine_context_defaults();
    options.log = listen;
    options.user = self;
    options.simulate = self->simulates;
    brine_load_options load = brine_load_defaults();
    load.overrides = &self->override;
    load.override_count = self->override != NULL;
    assert_non_null(self->context = brine_context_create(&options, NULL));
    assert_non_null(self->graph = brine_graph_load(self->context, path, &load, NULL));
}

static void close_release(release *self) {
    brine_graph_destroy(self->graph);
    brine_context_destroy(self->context);
}

static brine_program *compile_in(const release *self, const char *output) {
    brine_program *program = brine_program_compile(self->graph, &(brine_request){output}, 1, NULL);
    assert_non_null(program);
    brine_nodes *nodes = &program->builder.nodes;
    for (size_t i = 0; i < nodes->all.count; i++) {
        brine_simulation *simulation = (brine_simulation *)brine_simulation_of(nodes->all.items[i]);
        if (!simulation || (self->only && strcmp(simulation->type->name, self->only) != 0))
            continue;
        brine_solver_type *later = brine_arena_copy(&nodes->arena, simulation->type, sizeof *later);
        later->version += self->raise;
        simulation->type = later;
        nodes->all.items[i]->parameters_key.words[0] += self->is_relowered;
    }
    return program;
}

static void sample_as_the_script(brine_snapshot *snapshot, double values[4]) {
    static const double places[3][3] = {{0.1, 0.2, 0}, {0, 0.55, 0.1}, {0.3, 1, 0}};
    brine_sampler *sampler = brine_sampler_create(snapshot, NULL);
    for (int i = 0; i < 3; i++) {
        float value = 0;
        assert_true(brine_sample_one(sampler, places[i], 0, &(brine_result){&value}, NULL));
        values[i] = value;
    }
    brine_sampler_destroy(sampler);
}

static void average(const brine_geometry *points, double values[4]) {
    size_t count = brine_geometry_layout(points).point_count;
    values[0] = (double)count;
    for (size_t i = 0; i < count; i++) {
        double at[3];
        assert_true(brine_geometry_read(points, "position", i, 1, BRINE_DOUBLE, at, 0, NULL));
        for (int axis = 0; axis < 3; axis++)
            values[1 + axis] += at[axis] / (double)count;
    }
}

/* As values.sh does. */
static bool read_output(release *self, const char *output, int frame, double values[4]) {
    brine_program *program = compile_in(self, output);
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = brine_graph_frame_time(self->graph, frame);
    brine_snapshot *snapshot = brine_snapshot_create(program, &options, &self->error);
    memset(values, 0, 4 * sizeof *values);
    if (snapshot && brine_program_kind(program, 0) == BRINE_GEOMETRY)
        average(brine_snapshot_geometry(snapshot, 0, NULL), values);
    else if (snapshot)
        sample_as_the_script(snapshot, values);
    brine_snapshot_destroy(snapshot);
    brine_program_destroy(program);
    return snapshot;
}

static void assert_output(release *self, const char *output) {
    char *expected = strdup(run_ok(text("sed -n 's/^%s //p' values.txt", output)).out),
         *next = expected;
    double values[4];
    if (!read_output(self, output, 3, values))
        fail_msg("%s", self->error.message);
    assert_true(strlen(expected) > 10);
    for (int i = 0; i < 4; i++)
        assert_near(values[i], strtod(next, &next), 1e-6);
    free(expected);
}

static void assert_all_outputs(release *self, const char *path) {
    open_release(self, path);
    assert_int_equal(brine_graph_output_count(self->graph), 11);
    for (size_t i = 0; i < brine_graph_output_count(self->graph); i++)
        assert_output(self, brine_graph_output_name(self->graph, i));
    close_release(self);
}

/* ---- The first release's ---- */

static void test_its_published_shot_opens_under_any_version(void **state) {
    for (int raise = 0; raise < 2; raise++) {
        release later = {raise};
        assert_all_outputs(&later, "published/shot.yaml");
        assert_string_equal(later.said, "");
    }
    run_ok(LIST " | cmp - before");
}

static void test_its_cache_opens_under_any_version(void **state) {
    for (int raise = 0; raise < 2; raise++) {
        release later = {raise, .simulates = true};
        assert_all_outputs(&later, "shot.lua");
        assert_int_equal(count_of(later.said, "\n"), SOLVERS);
        assert_int_equal(count_of(later.said, "an older solver left"), SOLVERS);
        assert_int_equal(count_of(later.said, "could have missed"), 2); /* those with the paddle */
    }
    run_ok(LIST " | cmp - before");
}

static void test_its_published_shot_opens_when_keys_are_lost(void **state) {
    release later = {1, .is_relowered = true}, overridden = later;
    double values[4];
    open_release(&later, "published/shot.yaml");
    assert_output(&later, "smoke");
    assert_output(&later, "bubbles");
    assert_contains(later.said, "as published");
    close_release(&later);
    overridden.override = "size=0.5";
    open_release(&overridden, "published/shot.yaml");
    assert_false(read_output(&overridden, "smoke", 3, values));
    assert_output(&overridden, "raft");
    close_release(&overridden);
}

static void test_asking_for_more_simulates_beside_it(void **state) {
    outcome said = run_command("brine sim shot.lua --output surface --frames 1-3");
    assert_int_equal(count_of(said.err, "\n"), 1);
    assert_contains(said.err, "--fresh");
    run_ok(LIST " | cmp - before");
    run_ok("brine bake shot.lua --output particles --frames 2-4 -o 'p.#.csv'");
    assert_string_equal(run_ok("ls -d cache/liquid-* | wc -l").out, "3\n");
    run_ok("brine check shot.lua --output surface --frame 1");
    run_ok("brine check shot.lua --output raft --frame 2 --fresh");
    assert_string_equal(run_ok("ls -d cache/buoyancy-* | wc -l").out, "2\n");
    run_ok(LIST " >after && ! grep -vxFf after before");
}

/* The bubbles were made from the older liquid, so they cannot be shown with a new one. */
static void test_older_frames_go_with_older_inputs(void **state) {
    run_ok("brine sim shot.lua --output surface --frame 4 && "
           "brine check shot.lua --output bubbles --frame 3");
    assert_string_equal(run_ok("ls -d cache/whitewater-* | wc -l").out, "2\n");
}

static void test_a_new_solver_reads_older_frames(void **state) {
    run_ok("sed -i 's/size_ratio = 2/size_ratio = 3/' shot.lua");
    assert_int_equal(run_command("brine sim shot.lua --output bubbles --frame 3").status, 0);
    assert_string_equal(run_ok("ls -d cache/liquid-* cache/whitewater-* | wc -l").out, "4\n");
    run_ok("sed -i 's/b.whitewater { water,/b.whitewater { water:time_shift(0.04),/' shot.lua");
    assert_int_equal(run_command("brine sim shot.lua --output bubbles --frame 3").status, 0);
    assert_string_equal(run_ok("ls -d cache/liquid-* | wc -l").out, "3\n");
}

static void test_an_edit_is_not_covered_by_older_frames(void **state) {
    run_ok("cp paddle.1.obj paddle.3.obj");
    assert_contains(run_command("brine check shot.lua --output surface --frame 2").err, "older");
    run_ok("brine check shot.lua --output surface --frame 3");
}

static void test_its_work_can_be_published_again(void **state) {
    assert_int_equal(run_command("brine publish shot.lua -o one --frames 3").status, 0);
    run_ok("brine publish published/shot.yaml -o two --frames 3 && " LIST " | cmp - before");
    assert_all_outputs(&(release){1, .is_relowered = true}, "one/shot.yaml");
    assert_all_outputs(&(release){1, .is_relowered = true}, "two/shot.yaml");
}

static void test_pruning_keeps_it_while_it_is_of_use(void **state) {
    run_ok("sed -i \"s|^graph |graph $PWD/shot.lua|\" cache/*/brine-cache.txt");
    assert_int_equal(count_of(run_ok("brine cache shot.lua --prune").out, "in use"), SOLVERS);
    assert_int_equal(
        count_of(run_ok("mv paddle.1.obj away && brine cache shot.lua --prune").out, "removed"), 0);
    outcome said = run_ok("mv away paddle.1.obj && brine sim shot.lua --output raft --frame 3 "
                          "--fresh >said && brine cache shot.lua --prune");
    assert_int_equal(count_of(said.out, "unsure"), 1); /* another graph may use it unrecorded */
    assert_int_equal(count_of(said.out, "removed"), 0);
}

static void test_what_was_made_from_it_is_outdated_by_new_frames(void **state) {
    run_ok("brine bake shot.lua --output raft --frame 3 -o raft.csv --skip-unchanged 2>said && "
           "ls -i raft.csv >made && ln raft.csv kept");
    const char *is_kept = "brine bake shot.lua --output raft --frame 3 -o raft.csv "
                          "--skip-unchanged 2>said && ls -i raft.csv | cmp -s - made";
    assert_int_equal(run_command(is_kept).status, 0);
    run_ok("brine sim shot.lua --output raft --frame 3 --fresh");
    assert_int_equal(run_command(is_kept).status, 1);
}

/* ---- This release's ---- */

static void test_our_own_frames_outlive_a_version(void **state) {
    double before[4], after[4];
    release now = {.simulates = true}, later = {1, "liquid", true, true}, shot = later;
    run_ok("rm -r cache published && brine publish shot.lua -o published --frames 3 && " LIST
           " >before");
    open_release(&now, "shot.lua");
    open_release(&later, "shot.lua");
    open_release(&shot, "published/shot.yaml");
    for (const char *const *name = (const char *const[]){"surface", "splash", "bubbles", NULL};
         *name; name++) {
        assert_true(read_output(&now, *name, 3, before));
        assert_true(read_output(&later, *name, 3, after));
        assert_memory_equal(before, after, sizeof before);
        assert_true(read_output(&shot, *name, 3, after));
        assert_memory_equal(before, after, sizeof before);
    }
    assert_string_equal(now.said, "");
    assert_string_equal(shot.said, "");
    assert_int_equal(count_of(later.said, "an older solver left"), 3); /* bubbles follow */
    run_ok(LIST " | cmp - before");
    assert_true(read_output(&later, "bubbles", 4, after));
    assert_string_equal(run_ok("ls -d cache/liquid-* cache/whitewater-* | wc -l").out, "5\n");
    close_release(&now);
    close_release(&later);
    close_release(&shot);
}

/* ---- Each format's defaults ---- */

#define SHOTS "\"$BRINE_SOURCE/tests/fixtures/shots\""
#define VALUES "PATH=\"$BRINE_BUILD:$PATH\" " SHOTS "/values.sh"

static void unpack_shot(int format) {
    run_ok(text("rm -rf ./* && tar xf " SHOTS "/%d.tar.xz && cp " SHOTS "/%d.txt values.txt",
                format, format));
}

static void assert_values(const char *graph) {
    assert_string_equal(run_ok(text(VALUES " %s", graph)).out, run_ok("cat values.txt").out);
}

static void test_a_published_shot_keeps_the_defaults_of_its_format(void **state) {
    for (int format = 1; format <= 2; format++) {
        unpack_shot(format);
        assert_values("published/shot.yaml");
        run_ok("brine convert published/shot.yaml -o published/new.yaml --set mask=1 && "
               "brine publish published/new.yaml -o again --frames 4");
        assert_values("again/shot.yaml");
    }
}

static void test_a_cache_of_each_format_is_found(void **state) {
    for (int format = 1; format <= 2; format++) {
        unpack_shot(format);
        if (format == 1) /* the changelog's step */
            run_ok("mkdir later && sed -i 's/drag = 1/drag = 1, start = 1/' shot.lua && "
                   "sed -i 's/grid = .surface./&, detect_vectors = false/' shot.lua");
        run_ok(VALUES " shot.lua 2>said | grep ^sparks | grep -qxFf - values.txt");
        assert_string_equal(run_ok("ls cache | wc -l").out, "1\n");
    }
}

static void test_frames_that_began_before_the_shot_are_pointed_out(void **state) {
    unpack_shot(1);
    run_ok("mkdir later && sed -i \"s|^graph .*|graph $PWD/shot.lua|\" cache/*/brine-cache.txt");
    assert_contains(run_command("brine sim shot.lua --frame 4").err, "give it start = 1");
    assert_null(strstr(run_ok("brine cache shot.lua --prune").out, "removed"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_its_published_shot_opens_under_any_version, unpack),
        cmocka_unit_test_setup(test_its_cache_opens_under_any_version, unpack),
        cmocka_unit_test_setup(test_its_published_shot_opens_when_keys_are_lost, unpack),
        cmocka_unit_test_setup(test_asking_for_more_simulates_beside_it, unpack),
        cmocka_unit_test_setup(test_older_frames_go_with_older_inputs, unpack),
        cmocka_unit_test_setup(test_a_new_solver_reads_older_frames, unpack),
        cmocka_unit_test_setup(test_an_edit_is_not_covered_by_older_frames, unpack),
        cmocka_unit_test_setup(test_its_work_can_be_published_again, unpack),
        cmocka_unit_test_setup(test_pruning_keeps_it_while_it_is_of_use, unpack),
        cmocka_unit_test_setup(test_what_was_made_from_it_is_outdated_by_new_frames, unpack),
        cmocka_unit_test_setup(test_our_own_frames_outlive_a_version, unpack),
        cmocka_unit_test(test_a_published_shot_keeps_the_defaults_of_its_format),
        cmocka_unit_test(test_frames_that_began_before_the_shot_are_pointed_out),
        cmocka_unit_test(test_a_cache_of_each_format_is_found),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
