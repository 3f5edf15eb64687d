/* The language, its messages and its sandbox. */
#include "tests/support/check.h"

static void test_ways_to_call_a_constructor(void **state) {
    static const char *const scripts[] = {
        "b.union { b.sphere {}, b.box {} }",
        "b.union(b.sphere {}, b.box {})",
        "b.sphere {}:union { b.box {} }",
        "b.sphere {}:union(b.box {})",
        "b.sphere() | b.box()",
        "b.union { surfaces = { b.sphere {}, b.box {} } }",
        "b.sphere {} * 2 / 2 - b.box {}",
        "b.sphere { radius = 2 }:offset { distance = -1 }",
        "2 + b.sphere {} - 2",
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(scripts); i++)
        assert_near(value_of(scripts[i], 3, 0, 0), 2, 0);
}

static void test_params_and_options(void **state) {
    const char *script = "local size = b.param('size', 2) local center = b.param('center', { 0, 0, "
                         "0 }) return b.sphere { center = center + { size, 0, 0 }, radius = size / "
                         "2 } + (b.option('big', false) and -10 or 0)";
    assert_near(value_of(script, 0, 0, 0), 1, 0);
    assert_near(read_once(script, &(field_options){.override = "size=6"}, 0, 0, 0).value[0], 3, 0);
    assert_near(read_once(script, &(field_options){.override = "center=1,4,0"}, 0, 0, 0).value[0],
                4, 0);
    assert_near(read_once(script, &(field_options){.override = "big=true"}, 0, 0, 0).value[0], -9,
                0);
    assert_refused(script, &(field_options){.override = "sise=1"}, "did you mean 'size'?");
    assert_refused(script, &(field_options){.override = "size=nan"}, "--set size needs a number");
    assert_refused(script, &(field_options){.override = "size=-1"}, "'radius' must be above 0");
    assert_refused("b.option('size', 'small', { choices = { 'small', 'large' } })",
                   &(field_options){.override = "size=larg"}, "did you mean 'large'?");
    assert_refused("b.param('size', 1, { units = 'm' })", NULL, "did you mean 'unit'?");
    assert_refused("b.param('size', 1, { min = 2, max = 1 })", NULL, "'min' must be below 'max'");
    assert_near(value_of("b.sphere { center = { b.param('x', 1e9) + 0.001, 0, 0 } }", 1e9, 0, 0),
                -0.999, 1e-6);
}

static void test_outputs_and_settings(void **state) {
    field field = field_open("return { zebra = 1, surface = 2, apple = { 1, 2, 3 }, settings = { "
                             "fps = 30 }, scene = { camera = { position = { 1, 2, 3 } } } }",
                             NULL);
    double values[3];
    assert_int_equal(brine_graph_output_count(field.graph), 3);
    assert_string_equal(brine_graph_output_name(field.graph, 0), "surface");
    assert_string_equal(brine_graph_output_name(field.graph, 1), "apple");
    assert_near(brine_graph_frame_time(field.graph, 16), 0.5, 0);
    assert_int_equal(brine_graph_setting(field.graph, "camera", "position", values), 3);
    assert_near(values[2], 3, 0);
    assert_int_equal(brine_graph_setting(field.graph, "camera", "look_at", values), 0);
    field_close(&field);
}

static void check_refusals(const char *const cases[][2], size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_refused(cases[i][0], NULL, cases[i][1]);
}

static void test_mistakes_name_their_line_node_and_fix(void **state) {
    static const char *const cases[][2] = {
        {"\n\n\nreturn b.ocean { windspeed = 1 }",
         "test.lua:4: ocean: unknown parameter 'windspeed' (did you mean 'wind_speed'?)"},
        {"b.sphere { radius = 'big' }",
         "test.lua:1: sphere: 'radius' must be a number, not the text 'big'"},
        {"b.sphere { radius = 0 / 0 }", "'radius' must be finite, not NaN"},
        {"b.sphere { center = { 0, 1 / 0, 0 } }", "'center' must be finite"},
        {"b.sphere { center = { 0, 1 } }", "'center' must be three numbers"},
        {"b.sphere { radius = b.noise {}, label = 'ball' }",
         "sphere 'ball': 'radius' must be a number, or keys or arithmetic on the time, not a "
         "'noise' node"},
        {"b.sphere {} + 0 / 0", "add: 'b' must be finite, not NaN"},
        {"b.noise { octaves = 1.5 }", "must be a whole number"},
        {"b.ocean { spectrum = 'jonswop' }", "did you mean 'jonswap'?"},
        {"b.shpere {}", "unknown node type 'shpere' (did you mean 'sphere'?)"},
        {"b.ocean {}.hieght", "did you mean 'height'?"},
        {"local radius = 1 return b.sphere { radius = raduis }",
         "unknown variable 'raduis' (did you mean 'radius'?)"},
        {"b.blend { base = 1, mask = 1 }", "'layer' is missing"},
        {"b.sphere {}:blend { base = 1 }", "'base' is given twice"},
        {"b.union { b.box {}, nil, b.sphere {} }", "a list has a nil in it"},
        {"b.sphere(2)", "its parameters need their names"},
        {"b:sphere {}", "write b.sphere, with a dot"},
        {"b.union { { b.box {}, b.sphere {} } }", "table.unpack"},
        {"b.blend { 1, 2, b.box {} }", "'mask' is a surface"},
        {"return { surface = 1, camera = {} }", "belongs in the table 'scene'"},
        {"b.union {}", "'surfaces' is missing"},
        {"b.length(b.position)", "call it, as in b.position()"},
        {"local p = b.position()\nlocal s = p | b.box {}\nreturn s",
         "test.lua:2: union: 'surfaces' must be a float field, not a vec3 field"},
        {"b.sphere {}:wave_displace { b.box {} }", "'curves' must be geometry"},
        {"b.sphere {} < 1", "use b.less or b.greater"},
        {"b.sphere {}:transform { keys = { { time = 1 }, { time = 0 } } }",
         "row 2 must come later"},
        {"b.sphere {}:transform { keys = { { time = 1, rotat = 0 } } }",
         "'keys' row 1: unknown parameter 'rotat'"},
        {"b.sphere {}:transform { scale = { 1, 0, 1 } }", "'scale' must not be 0"},
        {"local t = {} t[1] = t return b.union(t)", "nest too deeply"},
        {"return", "must end by returning"},
        {"return { b.sphere {} }", "each output needs a name"},
        {"return { surface = 1, name = 'shot' }", "the output 'name' must be a node"},
        {"return { surface = 1, scene = { camra = {} } }", "did you mean 'camera'?"},
        {"return { surface = 1, settings = { fps = 0 } }", "'fps' must be at least"},
        {"error 'two\\nlines'", "two lines"},
        {"return (", "test.lua:1:"},
    };
    check_refusals(cases, BRINE_COUNT_OF(cases));
}

static void test_the_sandbox_withholds_the_machine(void **state) {
    static const char *const cases[][2] = {
        {"os.execute 'touch made'", "sandbox, which has no 'os'"},
        {"io.open('made', 'w')", "sandbox, which has no 'io'"},
        {"dofile 'other.lua'", "sandbox, which has no 'dofile'"},
        {"package.loadlib('libc.so', '*')", "sandbox, which has no 'package'"},
        {"load 'return os.time()' ()", "global 'os'"},
        {"string.dump(print)", "dump"},
        {"assert(load '\\27Lua')", "binary chunk"},
        {"require 'os'", "there is no os.lua"},
        {"require 'core'", "there is no core.lua"},
        {"require '../secret'", "is not a module name"},
        {"require 'compiled'", "compiled Lua is not allowed"},
        {"require 'escape'", "sandbox, which has no 'io'"},
        {"setmetatable({}, { __gc = function() while true do end end })", "__gc is not allowed"},
    };
    write_file("compiled.lua", "\033LuaT");
    write_file("escape.lua", "return io.open('made', 'w')");
    check_refusals(cases, BRINE_COUNT_OF(cases));
    run_ok("test ! -e made");
}

static void test_modules_come_from_beside_the_graph_and_from_the_path(void **state) {
    run_ok("mkdir -p shot/lib studio && echo 'return 3' > shot/lib/near.lua && echo 'return 4' > "
           "studio/far.lua && printf '\\357\\273\\277return require \"lib.near\" * require "
           "\"far\"\\r\\n' > shot/graph.lua");
    assert_string_equal(
        run_ok("export BRINE_PATH=absent:studio; echo 0 0 0 | brine sample shot/graph.lua").out,
        "surface\n12\n");
}

static void test_limits_stop_endless_scripts(void **state) {
    static const char *const cases[][2] = {
        {"while true do end", "endless loop"},
        {"while true do pcall(function() while true do end end) end", "endless loop"},
        {"xpcall(error, function() while true do end end)", "endless loop"},
        {"while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
         "endless loop"},
        {"while true do require 'brine'.sphere {} end", "endless loop"},
        {"string.rep('', 1 << 62)", "endless loop"},
        {"table.move({}, 1, 1 << 62, 1)", "endless loop"},
        {"local s = 'x' while true do s = s .. s end", "--memory-limit"},
        {"local function f() return 1 + f() end f()", "endless.lua"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("endless.lua", cases[i][0]);
        outcome result =
            run_command("brine check endless.lua --instruction-limit 1e7 --memory-limit 16");
        assert_int_equal(result.status, 1);
        assert_contains(result.err, cases[i][1]);
    }
}

static void test_flags_raise_the_limits(void **state) {
    write_file("long.lua", "local t = {} for i = 1, 1e6 do t[i] = i end return #t");
    assert_int_equal(run_command("brine check long.lua --instruction-limit 1e6").status, 1);
    assert_int_equal(run_command("brine check long.lua --memory-limit 8").status, 1);
    run_ok("brine check long.lua --instruction-limit 1e7 --memory-limit 64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ways_to_call_a_constructor),
        cmocka_unit_test(test_params_and_options),
        cmocka_unit_test(test_outputs_and_settings),
        cmocka_unit_test(test_mistakes_name_their_line_node_and_fix),
        cmocka_unit_test(test_the_sandbox_withholds_the_machine),
        cmocka_unit_test(test_modules_come_from_beside_the_graph_and_from_the_path),
        cmocka_unit_test(test_limits_stop_endless_scripts),
        cmocka_unit_test(test_flags_raise_the_limits),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
