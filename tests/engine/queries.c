/* Bounds, shutters, very large graphs, and bad calls. */
#include "tests/support/check.h"

static brine_box bounds_of(const char *script) {
    field field = field_open(script, NULL);
    brine_box box;
    assert_true(brine_bounds(field.sampler, 0, 0, &box, NULL));
    field_close(&field);
    return box;
}

static void test_bounds(void **state) {
    brine_box box = bounds_of("b.sphere { center = { 100, 2, 3 }, radius = 0.5 }");
    assert_near(box.low[0], 99.5 - 1e-3, 1e-3);
    assert_near(box.high[2], 3.5 + 1e-3, 1e-3);
    box = bounds_of("b.box { size = 2 }:transform { rotate = { 0, 45, 0 } }");
    assert_near(box.high[0], sqrt(2) + 0.1, 0.1);
    box = bounds_of("b.ocean {}");
    assert_true(isinf(box.low[0]) && isinf(box.high[2]));
    assert_near(box.high[1], 4, 3);
    box = bounds_of("b.box { size = 2 }:mask { feather = 0.5 }");
    assert_near(box.low[1], -1 - 1e-3, 1e-3);
    box = bounds_of("b.sphere {} & b.sphere { center = 5 }");
    assert_true(box.low[0] > box.high[0]);
}

static void test_samples_move_within_a_shutter(void **state) {
    field field = field_open("b.sphere {}:transform { keys = { { 0, translate = 0 }, { 2, "
                             "translate = { 20, 0, 0 } } } } + b.time()",
                             &(field_options){.time = 1, .shutter = {0, 0.1}});
    const double x[] = {15, 15, 15}, zeros[3] = {0};
    float offsets[] = {0, 0.033F, 0.1F}, values[3];
    brine_batch batch = {3, x, zeros, zeros, NULL, offsets};
    assert_true(brine_sample(field.sampler, &batch, &(brine_result){values}, NULL));
    for (int i = 0; i < 3; i++)
        assert_near(values[i], 15 - 10 * (1 + offsets[i]) - 1 + (1 + offsets[i]), 1e-5);
    offsets[1] = -0.01F;
    assert_false(brine_sample(field.sampler, &batch, &(brine_result){values}, &field.error));
    assert_contains(field.error.message, "outside the shutter");
    field_close(&field);
}

static void test_chains_of_100000_nodes(void **state) {
    static const struct {
        const char *link;
        double value; /* of a unit sphere after it, at (0, 3, 0) */
    } chains[] = {
        {"x + 1 / 1024", 2 + 1e5 / 1024},
        {"x:transform { translate = { 0, 1e-5, 0 } }", 1},
        {"x | b.sphere { center = { i, 3, 0 }, radius = 0.25 }", 0.75},
        {"b.blend { x, b.constant(i), b.less(b.position().y, i) * b.greater(b.position().y, i - 2) "
         "}",
         4},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(chains); i++) {
        const char *script = text("local x = b.sphere {}:with_channel('velocity', { 7, 0, 0 }) for "
                                  "i = 1, 100000 do x = %s end return x",
                                  chains[i].link);
        assert_near(read_once(script, &(field_options){.gradient = true}, 0, 3, 0).value[0],
                    chains[i].value, 1e-5);
        if (i == 0 || (i == 1 && is_thorough()))
            assert_near(read_once(script, &(field_options){{"surface.velocity"}}, 0, 3, 0).value[0],
                        7, 0);
    }
}

static void test_a_graph_that_doubles_without_end_is_refused(void **state) {
    assert_refused(
        "local x = b.sphere {} for i = 1, 60 do x = x | x:transform { translate = i } end return x",
        NULL, "operations per sample");
}

static void test_bad_calls_are_refused(void **state) {
    field field = field_open("b.sphere {}", NULL);
    brine_error *error = &field.error;
    double x[40] = {0}, zeros[40] = {0}, distance = 0;
    float widths[40] = {0}, values[120];
    for (int bad = 0; bad < 40; bad += 13) {
        x[bad] = bad % 2 ? NAN : INFINITY;
        assert_false(brine_sample(field.sampler, &(brine_batch){40, x, zeros, zeros},
                                  &(brine_result){values}, error));
        assert_contains(error->message, "the position");
        x[bad] = 0;
        widths[bad] = bad % 2 ? NAN : -1;
        assert_false(brine_sample(field.sampler, &(brine_batch){40, x, x, x, widths},
                                  &(brine_result){values}, error));
        assert_contains(error->message, "a width must be");
        widths[bad] = 0;
    }
    assert_false(brine_sample_one(field.sampler, x, 0, &(brine_result){values, values}, error));
    assert_contains(error->message, "without its gradient");
    assert_false(brine_raycast(field.sampler, 0, &(brine_ray){.reach = 1}, 1, &distance, error));
    assert_contains(error->message, "direction");
    assert_false(brine_raycast(field.sampler, 1, NULL, 0, NULL, error));
    assert_contains(error->message, "no output 1");
    assert_null(brine_snapshot_create(field.program, &(brine_snapshot_options){0}, error));
    assert_contains(error->message, "brine_snapshot_defaults");
    field_close(&field);
    assert_refused("1", &(field_options){.time = NAN}, "the time must be");
    assert_refused("1", &(field_options){.instruction_set = "neon9"}, "no instruction set 'neon9'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bounds),
        cmocka_unit_test(test_samples_move_within_a_shutter),
        cmocka_unit_test(test_chains_of_100000_nodes),
        cmocka_unit_test(test_a_graph_that_doubles_without_end_is_refused),
        cmocka_unit_test(test_bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
