/* What brine.h offers a host, beyond samples and rays. */
#include "tests/support/queries.h"

#include <stdio.h>

static void test_strided_samples_in_a_hosts_records(void **state) {
    static struct record {
        float position[3], width, value[3], gradient[9];
        double precise[3];
    } records[2500];
    field field = field_open("b.position() * (2 + b.width())", &(field_options){.gradient = true});
    for (int i = 0; i < 2500; i++)
        records[i] = (struct record){{(float)i, 1, 2}, (float)(i % 3), .precise = {0, i, 0}};
    brine_strided_batch batch = {2500,
                                 BRINE_SINGLE,
                                 records->position,
                                 sizeof *records,
                                 &records->width,
                                 sizeof *records,
                                 NULL,
                                 0,
                                 records->value,
                                 sizeof *records,
                                 records->gradient,
                                 sizeof *records};
    assert_true(brine_sample_strided(field.sampler, 0, &batch, NULL));
    for (int i = 0; i < 2500; i++) {
        assert_near(records[i].value[0], i * (2 + i % 3), 0);
        assert_near(records[i].gradient[8], 2 + i % 3, 0);
    }
    batch.precision = BRINE_DOUBLE;
    batch.positions = records->precise;
    batch.widths = &(float){8};
    batch.width_stride = 0;
    assert_true(brine_sample_strided(field.sampler, 0, &batch, NULL));
    assert_near(records[2499].value[1], 24990, 0);
    batch.value_stride = 4;
    assert_false(brine_sample_strided(field.sampler, 0, &batch, &field.error));
    assert_contains(field.error.message, "stride");
    field_close(&field);
}

static void test_motion_over_a_one_sided_shutter(void **state) {
    field field =
        field_open("b.sphere {}:with_channel('velocity', b.position() * 10)",
                   &(field_options){{"surface.velocity", "surface"}, .shutter = {0.01, 0.02}});
    brine_region region = {{{1, -3, -1}, {2, -2, 1}}};
    brine_box motion;
    assert_true(brine_motion_over(field.sampler, 0, &region, &motion, NULL));
    const double expected[] = {0, -0.6, -0.2, 0.4, 0, 0.2};
    for (int axis = 0; axis < 3; axis++) {
        assert_near(motion.low[axis], expected[axis], 1e-5);
        assert_near(motion.high[axis], expected[axis + 3], 1e-5);
    }
    assert_false(brine_motion_over(field.sampler, 1, &region, &motion, &field.error));
    assert_contains(field.error.message, "not a velocity");
    field_close(&field);
}

/* Replaces the field's program and snapshot. */
static const brine_geometry *request_geometry(field *field, brine_request request) {
    brine_sampler_destroy(field->sampler);
    brine_snapshot_destroy(field->snapshot);
    brine_program_destroy(field->program);
    field->sampler = NULL;
    assert_non_null(field->program = brine_program_compile(field->graph, &request, 1, NULL));
    assert_non_null(field->snapshot = brine_snapshot_create(field->program, NULL, NULL));
    return brine_snapshot_geometry(field->snapshot, 0, &field->error);
}

static const char copies[] =
    "local points = b.points { positions = { { 1e6, 0, 0 }, { 0, 5, 0 }, { 0, 0, 7 } } }"
    ":set_attribute('velocity', { 0, 3, 0 })\n"
    "return { surface = 1, points = points, copies = b.grid { size = 2, resolution = 2 }"
    ":instance { points, radius = 2, rotate = { 0, 0, 90 } } }";

static void test_points_are_read_in_chunks(void **state) {
    field field = field_open(copies, NULL);
    assert_null(request_geometry(&field, (brine_request){"surface"}));
    assert_contains(field.error.message, "not geometry");
    const brine_geometry *points =
        request_geometry(&field, (brine_request){"points", .instances = true});
    brine_layout layout = brine_geometry_layout(points);
    assert_true(layout.point_count == 3 && !layout.face_count && !layout.prototype);
    assert_string_equal(brine_geometry_attribute(points, 0), "position");
    assert_int_equal(brine_geometry_components(points, "velocity"), 3);
    float chunk[2][4] = {{0, 0, 0, 9}};
    assert_true(
        brine_geometry_read(points, "position", 1, 2, BRINE_SINGLE, chunk, sizeof *chunk, NULL));
    assert_true(chunk[0][1] == 5 && chunk[0][3] == 9 && chunk[1][2] == 7);
    assert_false(
        brine_geometry_read(points, "position", 2, 2, BRINE_SINGLE, chunk, 16, &field.error));
    assert_contains(field.error.message, "there are 3 points");
    assert_false(
        brine_geometry_read(points, "velocty", 0, 1, BRINE_SINGLE, chunk, 16, &field.error));
    assert_contains(field.error.message, "did you mean 'velocity'?");
    field_close(&field);
}

/* The turn takes x to y, so the model's corner (-1, 0, -1) goes to (0, -2, -2) from its point. */
static void test_copies_as_instances_or_as_one_mesh(void **state) {
    field field = field_open(copies, NULL);
    const brine_geometry *placed =
        request_geometry(&field, (brine_request){"copies", .instances = true});
    double axis[3], corner[3];
    assert_int_equal(brine_geometry_layout(brine_geometry_layout(placed).prototype).face_count, 1);
    assert_true(brine_geometry_read(placed, "axis_x", 2, 1, BRINE_DOUBLE, axis, 0, NULL));
    assert_near(hypot(axis[0], hypot(axis[1] - 2, axis[2])), 0, 1e-6);
    for (size_t i = 0; brine_geometry_attribute(placed, i); i++)
        assert_true(brine_geometry_attribute(placed, i)[0] != ' ');
    const brine_geometry *mesh = request_geometry(&field, (brine_request){"copies"});
    brine_layout layout = brine_geometry_layout(mesh);
    assert_true(layout.point_count == 12 && layout.face_count == 3 &&
                layout.corners[layout.starts[2]] == 8);
    assert_true(brine_geometry_read(mesh, "position", 4, 1, BRINE_DOUBLE, corner, 0, NULL));
    assert_near(hypot(corner[0], hypot(corner[1] - 3, corner[2] + 2)), 0, 1e-6);
    assert_true(brine_geometry_read(mesh, "velocity", 11, 1, BRINE_DOUBLE, corner, 0, NULL));
    assert_near(corner[1], 3, 0);
    field_close(&field);
}

static void test_optional_channels_and_settings(void **state) {
    field field = field_open("return { ['a.b'] = b.ocean {}, c = 1, scene = { materials = { "
                             "['a.b'] = { 'spray', ior = 1.5 } } } }",
                             NULL);
    const brine_request requests[] = {{"a.b.whitecaps", .optional = true},
                                      {"a.b.heat", .optional = true},
                                      {"none.heat", .optional = true}};
    brine_program *program = brine_program_compile(field.graph, requests, 2, NULL);
    assert_true(brine_program_has(program, 0) && !brine_program_has(program, 1));
    brine_program_destroy(program);
    assert_null(brine_program_compile(field.graph, requests, 3, NULL));
    double ior[3];
    assert_true(brine_graph_setting(field.graph, "materials.a.b", "ior", ior) && *ior == 1.5);
    assert_true(brine_graph_setting(field.graph, "materials.c", "ior", ior) && *ior == 1.333);
    assert_string_equal(brine_graph_setting_text(field.graph, "materials.a.b", "kind"), "spray");
    assert_null(brine_graph_setting_text(field.graph, "sky", "environment"));
    field_close(&field);
    assert_refused("return { surface = 1, scene = { materials = { surfce = false } } }", NULL,
                   "did you mean 'surface'?");
    assert_refused("return { surface = 1, scene = { materials = { surface = 'fom' } } }", NULL,
                   "did you mean 'foam'?");
}

typedef struct listener {
    brine_context *context;
    char heard[2000];
    double done;
    const char *cancels_at;
} listener;

static void hear_line(void *user, brine_log_level level, const char *line) {
    char *heard = ((listener *)user)->heard;
    snprintf(heard + strlen(heard), 300, "%d %s\n", level, line);
}

static void hear_progress(void *user, const char *node, double done) {
    listener *self = user;
    assert_true(done >= self->done && done <= 1);
    self->done = done;
    brine_context_cancel(self->context, strcmp(node, self->cancels_at) == 0);
}

static void test_log_progress_and_cancelling(void **state) {
    listener listener = {.cancels_at = "cache"};
    brine_context_options options = brine_context_defaults();
    options.log = hear_line;
    options.progress = hear_progress;
    options.user = &listener;
    field job = {listener.context = brine_context_create(&options, NULL)};
    job.graph = brine_graph_load_text(job.context,
                                      "print 'hello' return require 'brine'.vdb { path = "
                                      "'splash.0001.vdb', grid = 'surface', label = 'cache' }",
                                      "g.lua", NULL, NULL);
    job.program = brine_program_compile(job.graph, &(brine_request){0}, 1, NULL);
    assert_null(brine_snapshot_create(job.program, NULL, &job.error));
    assert_contains(job.error.message, "cancelled");
    listener.cancels_at = "nothing";
    listener.done = 0;
    assert_non_null(job.snapshot = brine_snapshot_create(job.program, NULL, NULL));
    assert_near(listener.done, 1, 0);
    assert_contains(listener.heard, "1 hello\n0 g.lua:1: vdb 'cache': uses splash.0001.vdb\n");
    field_close(&job);
}

static void test_options_from_an_older_or_newer_header(void **state) {
    brine_context_options options = brine_context_defaults();
    brine_error error;
    options.threads = 3;
    options.instruction_set = "never read";
    options.size = offsetof(brine_context_options, instruction_set);
    brine_context *context = brine_context_create(&options, NULL);
    assert_int_equal(brine_context_threads(context), 3);
    brine_context_destroy(context);
    options.size = sizeof options + 8;
    assert_null(brine_context_create(&options, &error));
    assert_contains(error.message, "no newer than ABI");
}

static int make_caches(void **state) {
    return enter_scratch_folder(state) || bake_splash();
}

static void test_a_limit_of_one_thread_starts_none(void **state) {
    write_file(
        "g.lua",
        "local b = require 'brine' return b.vdb { path = 'splash.0001.vdb', grid = 'surface' }"
        ":to_mesh { voxel = 0.1 }:set_attribute('heat', 1):mesh_sdf { voxel = 0.1 }");
    write_file(
        "s.lua",
        "local function count() return io.open '/proc/self/status':read 'a':match "
        "'Threads:%s*(%d+)' end\n"
        "local before = count() open 'g.lua' sample(nil, { 0, 0, 0 }) print(count() - before)");
    assert_string_equal(run_ok("brine run s.lua --threads 1").out, "0\n");
}

static void test_fields_and_geometry_in_one_program(void **state) {
    field field = field_open(copies, &(field_options){{"points", "surface"}});
    assert_non_null(field.sampler = brine_sampler_create(field.snapshot, NULL));
    float value = 0;
    assert_true(
        brine_sample_one(field.sampler, (double[3]){0}, 0, (brine_result[]){{0}, {&value}}, NULL));
    assert_near(value, 1, 0);
    assert_false(brine_sample_one(field.sampler, (double[3]){0}, 0, (brine_result[]){{&value}, {0}},
                                  &field.error));
    assert_contains(field.error.message, "'points' is geometry");
    assert_non_null(brine_snapshot_geometry(field.snapshot, 0, NULL));
    assert_null(brine_graph_load(field.context, NULL, NULL, NULL));
    assert_null(brine_sampler_create(
        brine_snapshot_create(brine_program_compile(NULL, NULL, 1, NULL), NULL, NULL),
        &field.error));
    assert_contains(field.error.message, "not NULL");
    field_close(&field);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_strided_samples_in_a_hosts_records),
        cmocka_unit_test(test_motion_over_a_one_sided_shutter),
        cmocka_unit_test(test_points_are_read_in_chunks),
        cmocka_unit_test(test_copies_as_instances_or_as_one_mesh),
        cmocka_unit_test(test_optional_channels_and_settings),
        cmocka_unit_test(test_sixteen_threads_share_a_snapshot),
        cmocka_unit_test(test_log_progress_and_cancelling),
        cmocka_unit_test(test_options_from_an_older_or_newer_header),
        cmocka_unit_test(test_a_limit_of_one_thread_starts_none),
        cmocka_unit_test(test_fields_and_geometry_in_one_program),
    };
    return cmocka_run_group_tests(tests, make_caches, leave_scratch_folder);
}
