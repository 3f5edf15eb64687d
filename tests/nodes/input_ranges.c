/* Numbers outside the ranges of field inputs. */
#include "tests/support/geometry.h"

#include "engine/graph/context.h"
#include "engine/graph/graph.h"

#include <stdio.h>

#define POINTS "b.grid {}"
#define SKIN "b.sphere { radius = 0.02 }:to_mesh { voxel = 0.004 }"

typedef struct ranged {
    const char *call, *input; /* the call lacks its closing brace */
    double low, high;
    bool excludes_low;
} ranged;

static const ranged inputs[] = {
    {"b.ocean {", "mask", 0, 1},
    {"b.wave_spectrum {", "mask", 0, 1},
    {"b.gerstner_wave { height = 0.1, wavelength = 10,", "mask", 0, 1},
    {"b.stokes_wave { height = 0.1, wavelength = 10,", "mask", 0, 1},
    {"b.buoy_spectrum { path = 'buoy.txt',", "mask", 0, 1},
    {"b.blend { 1, 2,", "mask", 0, 1},
    {"b.sphere {}:scatter {", "density", 0, 1},
    {POINTS ":cull {", "fraction", 0, 1},
    {POINTS ":cull {", "min_neighbours", 0, INFINITY},
    {POINTS ":cull {", "max_neighbours", 0, INFINITY},
    {POINTS ":adjust_radius {", "scale", 0, INFINITY},
    {POINTS ":adjust_radius {", "min", 0, INFINITY},
    {POINTS ":adjust_radius {", "max", 0, INFINITY},
    {POINTS ":count_neighbours {", "distance", 0, INFINITY, true},
    {POINTS ":transfer { from = " POINTS ", attributes = 'id',", "distance", 0, INFINITY, true},
    {POINTS ":coalesce {", "radius", 0, INFINITY, true},
    {POINTS ":surface_points {", "radius", 0, INFINITY, true},
    {POINTS ":blobbies {", "radius", 0, INFINITY, true},
    {POINTS ":fog {", "radius", 0, INFINITY, true},
    {"b.sphere {}:instance { " POINTS ",", "radius", 0, INFINITY, true},
    {POINTS ":fluid_texture {", "radius", 0, INFINITY, true},
    {"b.liquid { initial = b.sphere {}, voxel = 1,", "viscosity", 0, INFINITY},
    {"b.whitewater { b.plane {},", "air", 0, 1},
    {"b.whitewater { b.plane {},", "foam", 0, 1},
    {"b.whitewater { b.plane {},", "life", 0, INFINITY},
    {"b.wave_curves { b.plane {},", "emission", 0, INFINITY},
    {"b.smoke { voxel = 1, emission = b.sphere {}:mask {},", "initial", 0, INFINITY},
    {"b.smoke { voxel = 1, initial = b.sphere {}:mask {},", "emission", 0, INFINITY},
    {"b.particle_solver {", "emission", 0, INFINITY},
    {"b.particle_solver { emission = 1,", "drag", 0, INFINITY},
    {SKIN ":thin_film { b.plane {},", "thickness", 0, 3},
    {SKIN ":wetness {", "droplets", 0, 1},
    {SKIN ":wetness {", "starts", 0, 1},
    {SKIN ":wetness {", "reveal", 0, 1},
    {SKIN ":wetness {", "detail", -0.0015, 0.0015},
};

/* The message, which is empty if the node can be made. */
static const char *refusal(brine_context *context, const ranged *input, const char *value) {
    brine_error error = {""};
    const char *script = text("local b = require 'brine' local _ = %s %s = %s } return b.sphere {}",
                              input->call, input->input, value);
    brine_graph_destroy(brine_graph_load_text(context, script, "test.lua", NULL, &error));
    return text("%s", error.message);
}

static void check_end(brine_context *context, const ranged *input, double inside, double outside,
                      const char *rule) {
    char message[128];
    snprintf(message, sizeof message, "'%s' must be %s, not %g", input->input, rule, outside);
    assert_string_equal(refusal(context, input, text("%g", inside)), "");
    assert_contains(refusal(context, input, text("%g", outside)), message);
    assert_contains(refusal(context, input, text("b.param('p', %g) / 2", 2 * outside)), message);
    assert_string_equal(refusal(context, input, text("%g + b.time()", outside)), "");
}

static void test_a_number_or_param_outside_the_range_is_refused(void **state) {
    brine_context *context = brine_context_create(NULL, NULL);
    for (const ranged *input = inputs; input < inputs + BRINE_COUNT_OF(inputs); input++) {
        if (input->excludes_low)
            check_end(context, input, 0.01, 0, "above 0");
        else
            check_end(context, input, input->low, input->low - 0.01,
                      text("at least %g", input->low));
        if (isfinite(input->high))
            check_end(context, input, input->high, input->high + 0.01,
                      text("at most %g", input->high));
    }
    brine_context_destroy(context);
}

static void test_the_message_has_the_line_and_set_is_checked(void **state) {
    assert_refused("b.ocean { mask = b.param('calm', 1) }", &(field_options){.override = "calm=2"},
                   "test.lua:1: ocean: 'mask' must be at most 1, not 2");
}

static void test_a_field_that_varies_is_clamped(void **state) {
    assert_near(value_of("b.blend { 3, 5, b.position().x }", 2, 0, 0), 5, 0);
    assert_int_equal(
        count_points("b.box { size = 1 }:scatter { jitter = 0, density = 5 + b.time() }"), 1000);
}

static void test_the_reference_states_the_range(void **state) {
    assert_contains(run_ok("brine nodes ocean").out, "mask: float = 1, from 0 to 1\n");
    assert_contains(run_ok("brine nodes liquid").out, "viscosity: float = 0, at least 0\n");
    assert_contains(run_ok("brine nodes fog").out, "radius: float, optional, above 0\n");
    assert_contains(run_ok("brine nodes thin_film").out, "thickness: float = 2, from 0 to 3\n");
}

static void test_a_definition_may_give_its_inputs_ranges(void **state) {
    static const char script[] =
        "b.define { name = 'mine', build = function(given) return b.sphere {} end, inputs = { "
        "{ name = 'size', optional = true, above = 0 }, { name = 'tints', optional = true, "
        "repeats = true, minimum = 1, maximum = 2 }, %s } }\nreturn b.mine { %s }";
    assert_near(value_of(text(script, "", ""), 0, 0, 0), -1, 0);
    assert_near(value_of(text(script, "", "5, 1, 2"), 0, 0, 0), -1, 0);
    assert_refused(text(script, "", "0"), NULL, "test.lua:2: mine: 'size' must be above 0, not 0");
    assert_refused(text(script, "", "5, 1, b.vector { 1, 3, 1 }"), NULL,
                   "'tints' must be at most 2, not 3");
    assert_refused("b.define { name = 'mine', build = print, inputs = { { name = 'a', default = 2, "
                   "maximum = 1 } } }",
                   NULL, "mine: 'a' must be at most 1, not 2");
}

static void test_a_graph_of_format_1_keeps_its_numbers(void **state) {
    brine_context *context = brine_context_create(NULL, NULL);
    brine_graph *graph = brine_graph_create(context, "shot.yaml", NULL);
    const brine_value mask = {"mask", BRINE_VALUE_NUMBER, .number = 2};
    assert_null(brine_nodes_add(&graph->nodes, "wave_spectrum", &mask, 1, NULL));
    graph->nodes.format = 1;
    const brine_node *sea = brine_nodes_add(&graph->nodes, "wave_spectrum", &mask, 1, NULL);
    assert_non_null(sea);
    assert_near(sea->inputs[0]->value[0], 2, 0);
    brine_graph_destroy(graph);
    brine_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_number_or_param_outside_the_range_is_refused),
        cmocka_unit_test(test_the_message_has_the_line_and_set_is_checked),
        cmocka_unit_test(test_a_field_that_varies_is_clamped),
        cmocka_unit_test(test_the_reference_states_the_range),
        cmocka_unit_test(test_a_definition_may_give_its_inputs_ranges),
        cmocka_unit_test(test_a_graph_of_format_1_keeps_its_numbers),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
