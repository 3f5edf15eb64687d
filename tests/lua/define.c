/* Nodes that are defined in Lua. */
#include "tests/support/check.h"

#include "engine/graph/context.h"

static const char *with_grow(const char *use) {
    return text(
        "b.define { name = 'grow', doc = 'Swells it.', inputs = { { name = 'surface', type = "
        "'float' } }, "
        "parameters = { { name = 'by', default = 1, minimum = 0, unit = 'm', doc = 'How far.' }, "
        "{ name = 'way', choices = { 'out', 'in' }, default = 'out' }, { name = 'move', default = "
        "{ 0, 0, 0 } } }, "
        "build = function(given) return given.surface:offset(given.way == 'out' and given.by or "
        "-given.by)"
        ":transform { translate = given.move } end }\nreturn %s",
        use);
}

static void test_it_is_called_as_a_built_in_is(void **state) {
    assert_near(value_of(with_grow("b.grow { surface = b.sphere {} }"), 5, 0, 0), 3, 0);
    assert_near(value_of(with_grow("b.grow(b.sphere {}, 2)"), 5, 0, 0), 2, 0);
    assert_near(value_of(with_grow("b.sphere {}:grow { 0.5, way = 'in' }"), 5, 0, 0), 4.5, 0);
    assert_near(
        value_of(with_grow("b.sphere {}:grow { by = 2 * b.param('p', 1), move = { 1, 0, 0 } }"), 5,
                 0, 0),
        1, 0);
    const char *labelled = with_grow("b.sphere {}:grow { label = 'fat' } + 100");
    assert_near(read_once(labelled, &(field_options){.outputs = {"fat"}}, 5, 0, 0).value[0], 3, 0);
}

static void test_its_arguments_are_checked_at_the_callers_line(void **state) {
    static const char *const cases[][2] = {
        {"b.sphere {}:grow { bye = 1 }",
         "test.lua:2: grow: unknown parameter 'bye' (did you mean 'by'?)"},
        {"b.sphere {}:grow { by = -1 }", "test.lua:2: grow: 'by'"},
        {"b.sphere {}:grow { way = 'up' }", "test.lua:2: grow: 'way'"},
        {"b.sphere {}:grow { move = { 1, 2 } }", "test.lua:2: grow: 'move'"},
        {"b.grow { by = 1 }", "test.lua:2: grow: 'surface'"},
        {"b.grid {}:grow {}", "test.lua:2: grow: 'surface'"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(with_grow(cases[i][0]), NULL, cases[i][1]);
}

/* A script that was written for the first release may have used any name that came after it. */
static void test_a_newer_type_can_be_shadowed(void **state) {
    for (const char *const *name = brine_added_types; *name; name++) {
        assert_near(value_of(text("b.define { name = '%s', build = function() return b.sphere {} "
                                  "end } return b.%s {}",
                                  *name, *name),
                             8, 0, 0),
                    7, 0);
        assert_near(
            value_of(
                text("b.define { name = 'egg', outputs = { { name = '%s' } }, build = function() "
                     "return b.box {}, { %s = b.sphere {} } end } return b.egg {}.%s",
                     *name, *name, *name),
                8, 0, 0),
            7, 0);
    }
}

static void test_a_bad_definition_is_refused(void **state) {
    static const char *const cases[][2] = {
        {"name = 'sphere', build = print", "already a node type"},
        {"name = 'mine'", "needs a function 'build'"},
        {"name = 'my node', build = print", "not a name"},
        {"name = 'mine', build = print, params = {}", "unknown entry 'params'"},
        {"name = 'mine', build = print, parameters = { size = 1 }", "in a list"},
        {"name = 'mine', build = print, parameters = { { name = 'a' }, { name = 'a' } }",
         "declared twice"},
        {"name = 'mine', build = print, parameters = { { name = 'a', default = 0, minimum = 1 } }",
         "mine: 'a'"},
        {"name = 'mine', build = function() end", "must return a node"},
        {"name = 'mine', build = print, outputs = { { name = 'points' } }", "would be hidden"},
        {"name = 'mine', build = b.sphere, outputs = { { name = 'core' } }",
         "with the node 'core'"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(text("b.define { %s } {}", cases[i][0]), NULL, cases[i][1]);
}

static void test_the_prompt_has_it_and_its_help(void **state) {
    write_file("g.lua", text("local b = require 'brine' %s", with_grow("b.sphere {}")));
    outcome said = run_ok(
        "printf '%s\\n' 'help \"grow\"' 'sample(surface:grow(7), { 0, 0, 0 })' | brine repl g.lua");
    assert_contains(said.out, "Swells it.");
    assert_contains(said.out, "by: number (m) = 1, at least 0\n      How far.");
    assert_contains(said.out, "\n-8\n");
    assert_contains(run_ok("echo 'tree(surface:grow(7))' | brine repl g.lua").out,
                    "grow = transform");
}

static void test_it_hides_no_output(void **state) {
    const char *script = "b.define { name = 'height', inputs = { { name = 's' } }, build = "
                         "function(given) return given.s * 2 end }\n"
                         "return b.sphere {}:height() + 0 * b.ocean {}.height";
    assert_near(value_of(script, 0, 0, 0), -2, 0);
}

static void test_it_may_have_outputs(void **state) {
    write_file(
        "g.lua",
        "local b = require 'brine' b.define { name = 'egg', outputs = { { name = 'yolk' } }, "
        "build = function() return b.sphere {}, { yolk = b.sphere { radius = 0.5 } } end }\n"
        "local egg = b.egg { label = 'one' } return { surface = egg, inner = egg.yolk }");
    assert_string_equal(run_ok("echo 0 0 0 | brine sample g.lua --output inner").out,
                        "inner\n-0.5\n");
    assert_contains(run_ok("echo 'sample(surface.yolk, { 0, 0, 0 })' | brine repl g.lua").out,
                    "-0.5\n");
    write_file("g.yaml", "brine: 1\nnodes:\n  ball: { node: to_mesh, input: { node: sphere, "
                         "radius: 0.02 }, voxel: 0.004 }\n"
                         "  wet: { node: wetness, mesh: ball }\noutputs: { drops: wet.centers }");
    run_ok("brine bake g.yaml -o drops.csv && test $(wc -l <drops.csv) -gt 50");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_is_called_as_a_built_in_is),
        cmocka_unit_test(test_its_arguments_are_checked_at_the_callers_line),
        cmocka_unit_test(test_a_newer_type_can_be_shadowed),
        cmocka_unit_test(test_a_bad_definition_is_refused),
        cmocka_unit_test(test_the_prompt_has_it_and_its_help),
        cmocka_unit_test(test_it_hides_no_output),
        cmocka_unit_test(test_it_may_have_outputs),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
