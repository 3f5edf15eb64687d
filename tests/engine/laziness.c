/* What is not needed does not run, and what is shared runs once. */
#include "tests/support/check.h"

#include "engine/eval/sampler.h"

enum {
    COUNT = 1000
};

static float values[2][3 * COUNT];

/* Along x from -5 to 5; 200 of them lie within 1 of the origin. */
static void sample_line(field *field) {
    static double x[COUNT], zeros[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = (i + 0.5) / 100 - 5;
    assert_true(brine_sample(field->sampler, &(brine_batch){COUNT, x, zeros, zeros},
                             (const brine_result[]){{values[0]}, {values[1]}}, NULL));
}

static size_t loads(const field *field) {
    return brine_cache_measure(field->context->cache).loads;
}

static void test_a_file_behind_an_unrequested_output_is_never_opened(void **state) {
    /* Opening a pipe that nobody writes to would hang. */
    run_ok("mkfifo pipe.vdb pipe.ply");
    const char *script = "return { surface = b.sphere {}, cache = b.vdb { path = 'pipe.vdb' }, "
                         "ripples = b.plane {}:wave_displace { b.curves { path = 'pipe.ply' } } }";
    field field = field_open(script, NULL);
    assert_int_equal(loads(&field), 0);
    field_close(&field);
    assert_refused(script, &(field_options){{"cache"}}, "pipe.vdb: not a file");
}

static void test_only_the_grids_that_are_needed_are_read(void **state) {
    write_file(
        "ball.lua",
        "local b = require 'brine' return { surface = b.sphere {}, velocity = { 1, 0, 0 } }");
    run_ok("brine bake ball.lua -o ball.0001.vdb --voxel 0.2 --output surface --output velocity");
    assert_near(value_of("b.vdb { path = 'ball.####.vdb', grid = 'surface' }.velocity", 1, 0, 0), 1,
                0);
    assert_refused("b.vdb { path = 'ball.####.vdb', grid = 'surface', velocity = 'vel' }", NULL,
                   "no grid 'vel'");
    const char *script =
        "b.vdb { path = 'ball.####.vdb', grid = 'surface', velocity = 'velocity' }";
    for (int between_frames = 0; between_frames < 2; between_frames++) {
        field field = field_open(script, &(field_options){.time = 0.01 * between_frames});
        assert_int_equal(loads(&field), 1 + between_frames);
        field_close(&field);
    }
}

/* 1,000 samples in 25 columns, which must be what each is alone. */
static void test_a_sea_is_sampled_by_column(void **state) {
    static double at[3][COUNT];
    static float slopes[3 * COUNT];
    for (int i = 0; i < COUNT; i++) {
        at[0][i] = 0.3 * floor(i / 200.0);
        at[1][i] = 0.05 * floor(i % 200 / 5.0) - 1;
        at[2][i] = 0.3 * (i % 5);
    }
    for (const char *const *output = (const char *const[]){"", ".height", NULL}; *output;
         output++) {
        field field = field_open(text("b.ocean { min_wavelength = 1, mask = b.sphere { radius = 2 "
                                      "}:mask { feather = 2 } }%s",
                                      *output),
                                 &(field_options){.gradient = true});
        assert_true(brine_sample(field.sampler, &(brine_batch){COUNT, at[0], at[1], at[2]},
                                 &(brine_result){values[0], slopes}, NULL));
        assert_in_range(brine_sampler_count(field.sampler, "ocean"), 25, 100);
        for (size_t i = 0; i < COUNT; i++) {
            reading alone = field_read(&field, at[0][i], at[1][i], at[2][i], 0);
            assert_near(values[0][i], alone.value[0], 0);
            for (size_t axis = 0; axis < 3; axis++)
                assert_near(slopes[3 * i + axis], alone.gradient[0][axis], 0);
        }
        field_close(&field);
    }
}

static const char blend[] = "local sea = b.plane { label = 'sea' } local ball = b.sphere { label = "
                            "'ball' } local water = b.blend { sea, ball, b.box { size = 2 }:mask { "
                            "feather = 0.5 } } return { surface = water, sea = sea }";

static void test_a_layer_runs_only_under_its_mask(void **state) {
    for (int prunes = 0; prunes < 2; prunes++) {
        field field = field_open(blend, NULL);
        field.sampler->prunes = prunes;
        sample_line(&field);
        assert_int_equal(brine_sampler_count(field.sampler, "ball"), 200);
        assert_int_equal(brine_sampler_count(field.sampler, "sea"), COUNT - 100);
        field_at(&field, 3, 0, 0);
        assert_int_equal(brine_sampler_count(field.sampler, "ball"), 200);
        field_close(&field);
    }
}

static void test_a_shared_node_runs_once_per_sample(void **state) {
    static const char *const scripts[] = {
        "return { a = s + s * 2, b = s | b.box {} }",
        "return { a = b.blend { s, s + 1, b.box { size = 2 }:mask { feather = 1 } }, b = 0 }",
        "return { a = b.select(b.position().x, s, 1), b = s }",
        "return { a = b.noise { size = 2 } + b.noise { size = 2 }, b = 0 }",
        "local t = (b.as_surface(s) | b.box {}:with_channel('velocity', { 1, 0, 0 })):transform { "
        "rotate = 5 } return { a = t, b = t.velocity }",
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(scripts); i++) {
        field field = field_open(text("local s = b.noise { size = 2 } %s", scripts[i]),
                                 &(field_options){{"a", "b"}});
        field.sampler->prunes = false;
        sample_line(&field);
        assert_int_equal(brine_sampler_count(field.sampler, "noise"), COUNT);
        field_close(&field);
    }
}

static void test_a_channel_costs_nothing_until_it_is_asked_for(void **state) {
    field field = field_open("b.sphere {}:with_channel('foam', b.noise {}) | b.box {}", NULL);
    sample_line(&field);
    assert_int_equal(brine_sampler_count(field.sampler, "noise"), 0);
    field_close(&field);
}

static void test_ranges_prune_distant_shapes(void **state) {
    field field = field_open("local t = {} for i = 1, 100 do t[i] = b.sphere { center = { i, 0, 0 "
                             "}, radius = 0.4 } end return b.union(t)",
                             NULL);
    assert_near(field_at(&field, 2.25, 0, 0), -0.15, 1e-6);
    assert_in_range(brine_sampler_count(field.sampler, "sphere"), 1, 3);
    field_close(&field);
}

static void test_a_region_of_interest_leaves_other_data_unloaded(void **state) {
    const char *script =
        "b.blend { b.plane {}, b.vdb { path = 'absent.vdb', type = 'surface' }, b.box {}:mask {} }";
    assert_refused(script, NULL, "there is no file absent.vdb");
    field field =
        field_open(script, &(field_options){.region = &(brine_box){{5, -1, -1}, {6, 1, 1}}});
    assert_near(field_at(&field, 5.5, 0.5, 0), 0.5, 0);
    assert_false(brine_sample_one(field.sampler, (const double[]){0, 0, 0}, 0,
                                  &(brine_result){values[0]}, &field.error));
    assert_contains(field.error.message, "outside the snapshot's region");
    field_close(&field);
}

static size_t loads_after_two_snapshots(size_t budget) {
    brine_context_options options = brine_context_defaults();
    options.cache_bytes = budget;
    brine_context *context = brine_context_create(&options, NULL);
    for (int reload = 0; reload < 2; reload++) {
        brine_graph *graph =
            brine_graph_load_text(context, "return require 'brine'.ocean {}", "a.lua", NULL, NULL);
        brine_program *program = brine_program_compile(graph, &(brine_request){0}, 1, NULL);
        brine_snapshot_destroy(brine_snapshot_create(program, NULL, NULL));
        brine_program_destroy(program);
        brine_graph_destroy(graph);
    }
    brine_cache_usage usage = brine_cache_measure(context->cache);
    assert_true(usage.bytes <= budget);
    brine_context_destroy(context);
    return usage.loads;
}

static void test_a_reload_reuses_data_within_the_budget(void **state) {
    /* The spectrum once; its texels are not worth keeping. */
    assert_int_equal(loads_after_two_snapshots((size_t)1 << 30), 3);
    assert_int_equal(loads_after_two_snapshots(1000), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_file_behind_an_unrequested_output_is_never_opened),
        cmocka_unit_test(test_only_the_grids_that_are_needed_are_read),
        cmocka_unit_test(test_a_sea_is_sampled_by_column),
        cmocka_unit_test(test_a_layer_runs_only_under_its_mask),
        cmocka_unit_test(test_a_shared_node_runs_once_per_sample),
        cmocka_unit_test(test_a_channel_costs_nothing_until_it_is_asked_for),
        cmocka_unit_test(test_ranges_prune_distant_shapes),
        cmocka_unit_test(test_a_region_of_interest_leaves_other_data_unloaded),
        cmocka_unit_test(test_a_reload_reuses_data_within_the_budget),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
